// The commands for a name's history and for syncing.

import * as vscode from "vscode";
import { activeUri, projectUri } from "./documents.ts";
import { page } from "./pages.ts";
import type { Server } from "./server.ts";

/** Shows the history of the name at the cursor, or asks for a name. */
export async function showHistory(server: Server): Promise<void> {
  const uri = projectUri();
  const editor = vscode.window.activeTextEditor;
  let history = null;
  if (editor && editor.document.uri === activeUri()) {
    const { line, character } = editor.selection.active;
    history = await server.run("history", { uri, position: { line, character } });
  }
  if (!history) {
    const name = await vscode.window.showInputBox({
      title: "Show an API's history",
      prompt: "A dotted name that starts with the import name.",
      placeHolder: "pandas.DataFrame.append",
    });
    history = name?.trim() ? await server.run("history", { uri, name: name.trim() }) : null;
  }
  if (history) {
    const text = page(vscode.Uri.file(`/${history.name}.md`), "history", history.markdown);
    await vscode.commands.executeCommand("markdown.showPreviewToSide", text);
  }
}

export async function sync(server: Server, request: object = { uri: projectUri() }): Promise<void> {
  const { message, libraries } = await server.runLong("Syncing libraries", "sync", request);
  if (libraries.some(({ error }) => error)) {
    void vscode.window.showWarningMessage(message);
  } else {
    void vscode.window.showInformationMessage(message);
  }
}
