// Moving to another release: what it would break, the migration, and the way back.

import * as vscode from "vscode";
import { projectUri } from "./documents.ts";
import { pickFinding } from "./findings.ts";
import { counted, whilePreviewing } from "./preview.ts";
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

function notify(text: string, isWarning: boolean, buttons: string[] = []): Thenable<unknown> {
  // Without a button, VS Code cuts the text off after one line.
  const shown = buttons.length > 0 ? buttons : ["OK"];
  return isWarning
    ? vscode.window.showWarningMessage(text, ...shown)
    : vscode.window.showInformationMessage(text, ...shown);
}

export async function undo(server: Server, request: { id?: string } = {}): Promise<void> {
  const { message, kept } = await server.run("undo", request);
  void notify(message, kept.length > 0);
}

async function announce(server: Server, migration: Migration): Promise<void> {
  const { id, message, notes, left, unchecked, applied } = migration;
  const [show, back] = ["Show what is left", "Undo"];
  const buttons = [...(left.length > 0 ? [show] : []), ...(applied ? [back] : [])];
  const text = [message, ...notes.map((note) => `Note: ${note}.`)].join(" ");
  const choice = await notify(text, unchecked.length > 0, buttons);
  if (choice === back) {
    await undo(server, { id });
  } else if (choice === show) {
    await vscode.commands.executeCommand("workbench.panel.markers.view.focus");
  }
}

/** Short enough for a row of a list. */
function outcome({ files, left, unchecked }: Migration): string {
  const gaps = unchecked.length > 0 ? ", but not everything was checked" : "";
  return `changes ${counted(files.length, "file")} and leaves ${counted(left.length, "finding")}${gaps}`;
}

async function offer(
  server: Server,
  request: MigrationRequest,
  migration: Migration,
): Promise<void> {
  const title = titleOf(request);
  const { id, files, left } = migration;
  if (files.length === 0 && left.length === 0) {
    return announce(server, migration);
  }
  const label = files.length > 0 ? "$(check) Apply" : "$(list-unordered) List in Problems";
  const apply = { label, description: outcome(migration) };
  const unsafe = {
    label: "$(warning) Include unsafe fixes",
    description: `${migration.unsafeFixes} more, which can change behaviour`,
  };
  const choices = migration.unsafeFixes > 0 && !request.unsafeFixes ? [apply, unsafe] : [apply];
  const choice = await whilePreviewing(title, migration, () =>
    vscode.window.showQuickPick([...choices, { label: "$(close) Cancel" }], {
      placeHolder: "Apply this migration?",
      ignoreFocusOut: true,
    }),
  );
  if (choice === unsafe) {
    return migrate(server, { ...request, unsafeFixes: true });
  }
  if (choice !== apply) {
    return;
  }
  const latest = await server.runLong(title, "migrate", { ...request, apply: true, id });
  if (latest.id === id) {
    return announce(server, latest);
  }
  void vscode.window.showWarningMessage("The files have changed, so this is a new preview.");
  return offer(server, request, latest);
}

function titleOf({ to }: MigrationRequest): string {
  return `Migration to ${to.join(", ")}`;
}

export async function migrate(server: Server, request?: MigrationRequest): Promise<void> {
  if (!request) {
    const picked = await pickRelease(server, "Migrate to another release");
    if (!picked) {
      return;
    }
    request = { uri: picked.uri, to: [`${picked.library}==${picked.release}`] };
  }
  return offer(server, request, await server.runLong(titleOf(request), "migrate", request));
}
