// The command that says why a place has a finding or none.

import * as vscode from "vscode";
import { page } from "./pages.ts";
import type { Server } from "./server.ts";

export async function explain(server: Server): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.languageId !== "python") {
    throw new Error("Put the cursor in a Python file.");
  }
  const { line, character } = editor.selection.active;
  const uri = editor.document.uri.toString();
  const { markdown } = await server.run("explain", { uri, position: { line, character } });
  const text = page(vscode.Uri.file("/Explanation.md"), "explain", markdown);
  await vscode.commands.executeCommand("markdown.showPreviewToSide", text);
}
