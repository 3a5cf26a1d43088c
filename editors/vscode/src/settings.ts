// The user's settings, in the form that the server takes.

import * as os from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";
import type { Interpreters } from "./python.ts";

/** A setting that names a file. It may start with `~` or at the first workspace folder. */
export function pathSetting(name: "path" | "environment"): string | undefined {
  const text = vscode.workspace.getConfiguration("versicode").get(name, "").trim();
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? os.homedir();
  const expanded = text
    .replace(/^(~|\$\{userHome\})(?=[\\/])/, () => os.homedir())
    .replace("${workspaceFolder}", () => folder);
  return text ? path.resolve(folder, expanded) : undefined;
}

/** The settings that are known at once. */
export function plainSettings(): object {
  const settings = vscode.workspace.getConfiguration("versicode");
  return {
    // Null leaves it to the server, which offers it once.
    autoSync: vscode.workspace.isTrusted && settings.get("autoSync"),
    completion: settings.get("completion"),
    codeLens: settings.get("codeLens"),
    diagnosticMode: settings.get("diagnosticMode"),
    logLevel: settings.get("logLevel"),
  };
}

/** The settings that may have to wait for the Python extension. */
export async function environmentSettings(interpreters: Interpreters): Promise<object> {
  const environment = pathSetting("environment");
  if (environment) {
    return { environment, environments: {} };
  }
  const loose = vscode.workspace.workspaceFolders ? undefined : await interpreters.prefix();
  return { environment: loose ?? "", environments: await interpreters.byFolder() };
}
