// Read-only documents that exist only in memory, for previews.

import * as vscode from "vscode";

const SCHEME = "versicode";
const texts = new Map<string, string>();
const changed = new vscode.EventEmitter<vscode.Uri>();

export function servePages(): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    onDidChange: changed.event,
    provideTextDocumentContent: (uri) => texts.get(uri.toString()) ?? "",
  });
}

/** Gives the URI of a page that is named like `file`. It replaces an earlier one in that role. */
export function page(file: vscode.Uri, role: string, text: string): vscode.Uri {
  const uri = file.with({ scheme: SCHEME, query: role });
  texts.set(uri.toString(), text);
  changed.fire(uri);
  return uri;
}
