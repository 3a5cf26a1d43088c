// Finds the `versicode` program.

import * as fs from "node:fs";
import * as path from "node:path";
import * as vscode from "vscode";
import type { Interpreters } from "./python.ts";
import { pathSetting } from "./settings.ts";

const IS_WINDOWS = process.platform === "win32";
const NAME = IS_WINDOWS ? "versicode.exe" : "versicode";

function isProgram(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

function workspacePaths(): string[] {
  return (vscode.workspace.workspaceFolders ?? []).map((folder) => folder.uri.fsPath);
}

function isWithin(folder: string, file: string): boolean {
  const relative = path.relative(folder, file);
  return relative.split(path.sep)[0] !== ".." && !path.isAbsolute(relative);
}

/** Even the user's own setting or `PATH` may lead into an untrusted workspace. */
function mayRun(file: string): boolean {
  const holdsIt = (folder: string): boolean =>
    isWithin(folder, file) ||
    (fs.existsSync(folder) && isWithin(fs.realpathSync(folder), fs.realpathSync(file)));
  return isProgram(file) && (vscode.workspace.isTrusted || !workspacePaths().some(holdsIt));
}

/** Gives the program's path, or throws an error that says what to do. */
export async function findProgram(extension: string, interpreters: Interpreters): Promise<string> {
  const configured = pathSetting("path");
  if (configured && mayRun(configured)) {
    return configured;
  }
  if (configured && !isProgram(configured)) {
    throw new Error(
      `The setting versicode.path names ${configured}, which is not a program. Correct it or clear it.`,
    );
  }
  const bundled = path.join(extension, "dist", NAME);
  if (isProgram(bundled)) {
    return bundled;
  }
  const environments = [
    pathSetting("environment") ?? [],
    Object.values(await interpreters.byFolder()),
    workspacePaths().flatMap((folder) => [".venv", "venv"].map((name) => path.join(folder, name))),
  ].flat();
  const folders = [
    ...environments.map((prefix) => path.join(prefix, IS_WINDOWS ? "Scripts" : "bin")),
    ...(process.env.PATH ?? "").split(path.delimiter).filter((folder) => path.isAbsolute(folder)),
  ];
  const found = folders.map((folder) => path.join(folder, NAME)).find(mayRun);
  if (found) {
    return found;
  }
  const trust = vscode.workspace.isTrusted
    ? ""
    : " To use a copy inside this workspace, trust the workspace.";
  throw new Error(
    "The versicode program was not found. Install it with “uv tool install .” in a checkout of " +
      `its repository, or give its path in the setting versicode.path.${trust}`,
  );
}
