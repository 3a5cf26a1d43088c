// Shows a migration before it is applied.

import * as vscode from "vscode";
import { placeOf } from "./findings.ts";
import { page } from "./pages.ts";
import type { Migration } from "./protocol.ts";

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** Breaks a text at spaces, since the preview's editors do not wrap. */
function wrapped(text: string, indent = ""): string {
  const lines = text.match(/\S.{0,66}(?=\s|$)|\S+/g) ?? [];
  return lines.map((line) => `${indent}${line}\n`).join("");
}

/** All that the list of choices has no room for. */
function summary({ message, notes, left }: Migration): string {
  const parts = [message, ...notes.map((note) => `Note: ${note}.`)].map((text) => wrapped(text));
  const findings = left.map((one) => `${placeOf(one)}\n${wrapped(one.message, "    ")}`);
  return [...parts, ...(left.length > 0 ? [`Left to fix:\n${findings.join("")}`] : [])].join("\n");
}

/** Shows the summary and the changed files for as long as `ask` takes. */
export async function whilePreviewing<T>(
  title: string,
  migration: Migration,
  ask: () => Thenable<T>,
): Promise<T> {
  const changes = migration.files.map(({ uri, before, after }) => {
    const file = vscode.Uri.parse(uri);
    // A notebook is shown as its code, which under its own name would be checked as JSON.
    const named = file.with({ path: file.path.replace(/\.ipynb$/i, "$&.py") });
    // With the real file on one side, closing the preview would ask to save or discard its edits.
    return [named, page(named, "before", before), page(named, "after", after)];
  });
  const first = page(vscode.Uri.file("/Summary"), "summary", summary(migration));
  await vscode.commands.executeCommand("vscode.changes", title, [
    [first, undefined, first],
    ...changes,
  ]);
  const answer = await ask();
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  await vscode.window.tabGroups.close(tabs.filter((tab) => tab.label.startsWith(title)));
  return answer;
}
