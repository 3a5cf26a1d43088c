// The Python extension's API for environments. Its command chooses the project's folder `chosen`.

import * as vscode from "vscode";

export function activate(): object {
  const changed = new vscode.EventEmitter<void>();
  let isChosen = false;
  vscode.commands.registerCommand("python.choose", () => {
    isChosen = true;
    changed.fire();
  });
  return {
    environments: {
      onDidChangeActiveEnvironmentPath: changed.event,
      getActiveEnvironmentPath: (folder: vscode.WorkspaceFolder) => ({
        path: `${folder.uri.fsPath}/chosen`,
      }),
      resolveEnvironment: ({ path }: { path: string }) =>
        Promise.resolve(isChosen ? { executable: { sysPrefix: path } } : undefined),
    },
  };
}
