// Moving to another release: what it would break, and the migration with its preview.

import * as vscode from "vscode";
import { projectUri } from "./documents.ts";
import { pickFinding } from "./findings.ts";
import { page } from "./pages.ts";
import type { ImpactRequest, Migration, MigrationRequest } from "./protocol.ts";
import type { Server } from "./server.ts";

async function pickRelease(
  server: Server,
  title: string,
): Promise<(ImpactRequest & { release: string }) | undefined> {
  const uri = projectUri();
  const { libraries } = await server.run("status", { uri });
  const items = libraries
    .filter(({ releases }) => releases.length > 0)
    .sort((one, other) => Number(other.isDirect) - Number(one.isDirect))
    .map((library) => ({ label: library.name, description: library.specifier, library }));
  if (items.length === 0) {
    throw new Error("This project pins no library with known releases. Pin one, or sync it.");
  }
  const picked = await vscode.window.showQuickPick(items, { title, placeHolder: "Pick a library" });
  if (!picked) {
    return undefined;
  }
  const { name, release: current, releases } = picked.library;
  const release = await vscode.window.showQuickPick(
    releases.map((label) => ({ label, description: label === current ? "current" : undefined })),
    { title, placeHolder: `Pick a release of ${name}` },
  );
  return release && { uri, library: name, release: release.label };
}

export async function showImpact(server: Server, request?: ImpactRequest): Promise<void> {
  request ??= await pickRelease(server, "Show what another release would break");
  if (!request) {
    return;
  }
  const { uri } = request;
  const impact = await server.runLong(`Checking ${request.library}`, "impact", request);
  await pickFinding(impact.message, impact.findings, [
    {
      label: `$(replace-all) Migrate to ${impact.library} ${impact.to}…`,
      choose: () => migrate(server, { uri, to: [`${impact.library}==${impact.to}`] }),
    },
  ]);
}

function textAfter(document: vscode.TextDocument, edits: vscode.TextEdit[]): string {
  const before = document.getText();
  let [after, offset] = ["", 0];
  for (const { range, newText } of edits.toSorted((a, b) =>
    a.range.start.compareTo(b.range.start),
  )) {
    after += before.slice(offset, document.offsetAt(range.start)) + newText;
    offset = document.offsetAt(range.end);
  }
  return after + before.slice(offset);
}

/** Shows the changed files side by side for as long as `ask` takes. */
async function whilePreviewing<T>(
  title: string,
  edit: vscode.WorkspaceEdit | undefined,
  ask: () => Thenable<T>,
): Promise<T> {
  const changes = [];
  for (const [uri, edits] of edit?.entries() ?? []) {
    const document = await vscode.workspace.openTextDocument(uri);
    // With the real file on one side, closing the preview would ask to save or discard its edits.
    const before = page(uri, "before", document.getText());
    changes.push([uri, before, page(uri, "after", textAfter(document, edits))]);
  }
  if (changes.length > 0) {
    await vscode.commands.executeCommand("vscode.changes", title, changes);
  }
  const answer = await ask();
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  await vscode.window.tabGroups.close(tabs.filter((tab) => tab.label.startsWith(title)));
  return answer;
}

async function announce(message: string, { notes, left }: Migration): Promise<void> {
  const buttons = left.length > 0 ? ["Show what is left"] : [];
  if (await vscode.window.showInformationMessage([message, ...notes].join(" "), ...buttons)) {
    await pickFinding("Left after the migration", left);
  }
}

export async function migrate(server: Server, request?: MigrationRequest): Promise<void> {
  if (!request) {
    const picked = await pickRelease(server, "Migrate to another release");
    if (!picked) {
      return;
    }
    request = { uri: picked.uri, to: [`${picked.library}==${picked.release}`] };
  }
  const converter = (await server.client()).protocol2CodeConverter;
  const target = request.to.join(", ");
  const title = `Migration to ${target}`;
  const migration = await server.runLong(title, "migrate", request);
  const edit = await converter.asWorkspaceEdit(migration.edit);
  const apply = { label: "$(check) Apply" };
  const unsafe = {
    label: "$(warning) Include unsafe fixes",
    description: `${migration.unsafeFixes} more, which can change behaviour in unusual cases`,
  };
  const choices = [
    ...(edit ? [apply] : []),
    ...(migration.unsafeFixes > 0 && !request.unsafeFixes ? [unsafe] : []),
  ];
  if (choices.length === 0) {
    return announce(migration.message, migration);
  }
  const choice = await whilePreviewing(title, edit, () =>
    vscode.window.showQuickPick([...choices, { label: "$(close) Cancel" }], {
      placeHolder: migration.message,
      ignoreFocusOut: true,
    }),
  );
  if (choice === unsafe) {
    return migrate(server, { ...request, unsafeFixes: true });
  }
  if (choice !== apply || !edit) {
    return;
  }
  if ((await server.runLong(title, "migrate", request)).diff !== migration.diff) {
    void vscode.window.showWarningMessage("The files have changed, so this is a new preview.");
    return migrate(server, request);
  }
  if (!(await vscode.workspace.applyEdit(edit, { isRefactoring: true }))) {
    throw new Error("VS Code could not apply the migration. Check that the files are writable.");
  }
  return announce(`Migrated to ${target}.`, migration);
}
