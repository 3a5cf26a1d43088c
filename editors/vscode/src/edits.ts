// Applies the server's edits, which are migrations and their undoing.

import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";

type Result = lsp.ApplyWorkspaceEditResult;

function textDocument(uri: string): vscode.TextDocument | undefined {
  const wanted = vscode.Uri.parse(uri).toString();
  return vscode.workspace.textDocuments.find((document) => document.uri.toString() === wanted);
}

/** What must be saved for an edit of this document to reach the disk. */
function fileOf(document: vscode.TextDocument): vscode.TextDocument | vscode.NotebookDocument {
  const has = (notebook: vscode.NotebookDocument): boolean =>
    notebook.getCells().some((cell) => cell.document === document);
  return vscode.workspace.notebookDocuments.find(has) ?? document;
}

/** VS Code's own saving of a refactoring leaves out notebooks, and an edit of a single file. */
async function save(documents: vscode.TextDocument[]): Promise<void> {
  const isWanted = vscode.workspace
    .getConfiguration("files")
    .get<boolean>("refactoring.autoSave", true);
  // A closed notebook is edited as JSON, which the notebook editor would not see unsaved.
  const isJson = ({ uri }: vscode.TextDocument): boolean =>
    uri.scheme === "file" && uri.path.toLowerCase().endsWith(".ipynb");
  const files = new Set(documents.filter((one) => isWanted || isJson(one)).map(fileOf));
  const unsaved = [...files].filter((file) => file.isDirty && !file.isUntitled);
  await Promise.all(unsaved.map(async (file) => file.save()));
}

export async function applyEdit(
  params: lsp.ApplyWorkspaceEditParams,
  apply: () => lsp.HandlerResult<Result, void>,
): Promise<Result | lsp.ResponseError> {
  const changes = params.edit.documentChanges ?? [];
  const targets = changes.flatMap((one) => (lsp.TextDocumentEdit.is(one) ? one.textDocument : []));
  // Without a version, the edit is for the text on disk.
  const unknown = targets.find(
    ({ uri, version }) => version === null && textDocument(uri)?.isDirty,
  );
  if (unknown) {
    const name = vscode.workspace.asRelativePath(vscode.Uri.parse(unknown.uri));
    return { applied: false, failureReason: `save ${name} first.` };
  }
  const result = await apply();
  if ("applied" in result && result.applied) {
    await save(targets.flatMap(({ uri }) => textDocument(uri) ?? []));
  }
  return result;
}
