// Which documents the server hears of, and which one the user means.

import * as vscode from "vscode";

const PIN_FILES = [
  "*{requirement,reqs,constraints}*.{txt,in,pip,lock}",
  "requirements/**/*.{txt,in}",
  "{pyproject,versicode,pixi,uv,pylock,pylock.*}.toml",
  "{uv,poetry,pdm,pixi,Pipfile,conda-*}.lock",
  "{Pipfile,setup.cfg}",
  "*{environment,conda}*.{yml,yaml}",
];

export const DOCUMENTS = [
  ...["file", "untitled", "vscode-notebook-cell"].map((scheme) => ({ scheme, language: "python" })),
  ...PIN_FILES.map((name) => ({ scheme: "file", pattern: `**/${name}` })),
];

/** The active Python file, pin file or notebook. */
export function activeUri(): vscode.Uri | undefined {
  const document = vscode.window.activeTextEditor?.document;
  if (document && vscode.languages.match(DOCUMENTS, document) > 0) {
    return document.uri;
  }
  const notebook = vscode.window.activeNotebookEditor?.notebook;
  const isPython = notebook?.getCells().some((cell) => cell.document.languageId === "python");
  return isPython ? notebook?.uri : undefined;
}

/** Stands for the project that a command is about. The server's default is the first folder. */
export function projectUri(): string | undefined {
  const other = vscode.window.activeTextEditor?.document.uri;
  return (activeUri() ?? (other && vscode.workspace.getWorkspaceFolder(other)?.uri))?.toString();
}
