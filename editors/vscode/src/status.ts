// The status bar item: which pin file is in force, and how many libraries are unchecked.

import * as path from "node:path";
import * as vscode from "vscode";
import { activeUri } from "./documents.ts";
import type { Status } from "./protocol.ts";
import { messageOf, type Server } from "./server.ts";

/** Diagnostics change in bursts, from every extension. */
const DELAY_MS = 300;

function label({ pinFiles, unchecked }: Status): string {
  const [first, ...others] = pinFiles;
  const file = first ? path.basename(vscode.Uri.parse(first).fsPath) : "No pin file";
  const more = others.length > 0 ? ` +${others.length}` : "";
  const count = unchecked.length > 0 ? ` · ${unchecked.length} unchecked` : "";
  return `$(versions) ${file}${more}${count}`;
}

function details(status: Status): string {
  const files = status.pinFiles.map((uri) =>
    vscode.workspace.asRelativePath(vscode.Uri.parse(uri)),
  );
  return [
    files.length > 0
      ? `VersiCode reads the pins in ${files.join(", ")}.`
      : "VersiCode found no pin file, so it checks only installed libraries.",
    `Python ${status.python}, environment: ${status.environment ?? "none"}`,
    ...status.unchecked.map(({ name, reason }) => `${name}: ${reason}`),
  ].join("\n");
}

export function showStatus(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Right, 99);
  item.name = "VersiCode";
  item.command = "versicode.showMenu";
  let timer: NodeJS.Timeout | undefined;

  async function update(): Promise<void> {
    const uri = activeUri()?.toString();
    if (!uri) {
      item.hide();
      return;
    }
    const status = await server.run("status", { uri }).catch(messageOf);
    if (uri !== activeUri()?.toString()) {
      return;
    }
    const hasFailed = typeof status === "string";
    item.text = hasFailed ? "$(error) VersiCode" : label(status);
    item.tooltip = hasFailed ? status : details(status);
    item.backgroundColor = hasFailed
      ? new vscode.ThemeColor("statusBarItem.errorBackground")
      : undefined;
    item.show();
  }

  function schedule(): void {
    timer ??= setTimeout(() => {
      timer = undefined;
      void update();
    }, DELAY_MS);
  }

  return vscode.Disposable.from(
    item,
    server.onDidChange(schedule),
    vscode.window.onDidChangeActiveTextEditor(schedule),
    vscode.window.onDidChangeActiveNotebookEditor(schedule),
    vscode.languages.onDidChangeDiagnostics(schedule),
    vscode.workspace.onDidSaveTextDocument(schedule),
    new vscode.Disposable(() => {
      clearTimeout(timer);
    }),
  );
}
