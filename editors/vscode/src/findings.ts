// A list of findings to pick from.

import * as vscode from "vscode";
import type { Finding } from "./protocol.ts";

const ICONS = ["error", "warning", "info", "info"];

export interface Choice extends vscode.QuickPickItem {
  choose: () => Promise<void>;
}

async function reveal({ uri, cell, range: { start, end } }: Finding): Promise<void> {
  let target = vscode.Uri.parse(uri);
  if (cell) {
    target = (await vscode.workspace.openNotebookDocument(target)).cellAt(cell - 1).document.uri;
  }
  const selection = new vscode.Range(start.line, start.character, end.line, end.character);
  await vscode.commands.executeCommand("vscode.open", target, { selection });
}

export function placeOf({ uri, cell, range }: Finding): string {
  const target = vscode.Uri.parse(uri);
  const open = vscode.workspace.notebookDocuments
    .flatMap((notebook) => notebook.getCells())
    .find(({ document }) => document.uri.toString() === target.toString());
  const number = open ? open.index + 1 : cell;
  const line = range.start.line + 1;
  const file = vscode.workspace.asRelativePath(target.path);
  return number ? `${file}, cell ${number}, line ${line}` : `${file}:${line}`;
}

function asChoice(finding: Finding): Choice {
  return {
    iconPath: new vscode.ThemeIcon(ICONS[(finding.severity ?? 1) - 1] ?? "info"),
    label: placeOf(finding),
    description: String(finding.code),
    detail: finding.message,
    choose: () => reveal(finding),
  };
}

/** Goes to the finding that the user picks, or does one of the `others`. */
export async function pickFinding(
  title: string,
  findings: Finding[],
  others: Choice[] = [],
): Promise<void> {
  const choice = await vscode.window.showQuickPick([...findings.map(asChoice), ...others], {
    title,
    placeHolder: findings.length > 0 ? "Pick a finding to go to it" : undefined,
    matchOnDetail: true,
  });
  await choice?.choose();
}
