// The interpreters that the user chose in the Python extension, where that is installed.

import type { PythonExtension } from "@vscode/python-extension";
import * as vscode from "vscode";

export class Interpreters implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private listener: vscode.Disposable | undefined;
  private readonly log: vscode.LogOutputChannel;

  constructor(log: vscode.LogOutputChannel) {
    this.log = log;
  }

  /** The folder of the chosen environment, by the URI of each workspace folder. */
  async byFolder(): Promise<Record<string, string>> {
    const chosen: Record<string, string> = {};
    for (const folder of vscode.workspace.workspaceFolders ?? []) {
      const prefix = await this.prefix(folder);
      if (prefix) {
        chosen[folder.uri.toString()] = prefix;
      }
    }
    return chosen;
  }

  /** The folder of the environment for a workspace folder, or for a window without one. */
  async prefix(folder?: vscode.WorkspaceFolder): Promise<string | undefined> {
    const extension = vscode.extensions.getExtension<PythonExtension>("ms-python.python");
    // The Python extension may run an interpreter to resolve it.
    if (!extension || !vscode.workspace.isTrusted) {
      return undefined;
    }
    try {
      const { environments } = await extension.activate();
      this.listener ??= environments.onDidChangeActiveEnvironmentPath(() => {
        this.changed.fire();
      });
      const chosen = environments.getActiveEnvironmentPath(folder);
      return (await environments.resolveEnvironment(chosen))?.executable.sysPrefix;
    } catch (error) {
      this.log.warn("The Python extension did not say which interpreter is chosen.", error);
      return undefined;
    }
  }

  dispose(): void {
    this.listener?.dispose();
    this.changed.dispose();
  }
}
