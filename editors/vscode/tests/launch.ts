// Starts code-server with a fresh profile and project, and opens it in Chromium.
// .ci/editors sets CODE_SERVER to its folder, and EDITOR_TESTS to the one with the packages.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { buildSync } from "esbuild";
import { chromium } from "playwright-core";
import { PATIENCE_MS, RELOAD, until, Workbench } from "./workbench.ts";

export const built = process.env.EDITOR_TESTS ?? assert.fail("run this through .ci/editors");
const entry = path.join(process.env.CODE_SERVER ?? "", "out/node/entry.js");

export interface StandIn {
  source: string;
  manifest: { publisher: string; name: string } & Record<string, unknown>;
}

interface Options {
  files: Record<string, string>;
  vsix?: string;
  standIns?: StandIn[];
  asksForTrust?: boolean;
  /** Runs before VS Code starts, and gives variables for its environment. */
  prepare?: (project: string) => NodeJS.ProcessEnv;
}

const SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.colorTheme": "Default Dark Modern",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.tips.enabled": false,
  "workbench.reduceMotion": "on",
  "editor.minimap.enabled": false,
  "files.autoSave": "off",
  "versicode.evaluation.timeout": 600,
  "telemetry.telemetryLevel": "off",
  "git.enabled": false,
  "extensions.ignoreRecommendations": true,
  "security.workspace.trust.startupPrompt": "never",
};

export function writeFiles(folder: string, files: Record<string, string>): void {
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), text, { mode: 0o755 });
  }
}

/** Has pip find the library `acme` 1.0 in a folder, so that syncing needs no network. */
export function indexWithAcme(project: string): NodeJS.ProcessEnv {
  const wheels = path.join(project, "../wheels");
  writeFiles(wheels, {
    "acme/__init__.py": "def found():\n    pass\n",
    "acme-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: acme\nVersion: 1.0\n",
    "acme-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nTag: py3-none-any\n",
  });
  const zip = ["-m", "zipfile", "-c", "acme-1.0-py3-none-any.whl", "acme", "acme-1.0.dist-info"];
  execFileSync("python3", zip, { cwd: wheels });
  return { PIP_NO_INDEX: "1", PIP_FIND_LINKS: wheels };
}

function installStandIn(extensions: string, { source, manifest }: StandIn): void {
  const folder = path.join(extensions, `${manifest.publisher}.${manifest.name}-1.0.0`);
  const basics = { version: "1.0.0", engines: { vscode: "^1.104.0" }, main: "main.js" };
  writeFiles(folder, { "package.json": JSON.stringify({ ...basics, ...manifest }) });
  buildSync({
    entryPoints: [path.join(import.meta.dirname, "stand-ins", source)],
    outfile: path.join(folder, basics.main),
    bundle: true,
    platform: "node",
    external: ["vscode"],
  });
}

/** Leaves out what would give VS Code another versicode, or the server another environment. */
function cleanEnvironment(home: string): NodeJS.ProcessEnv {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  return {
    ...process.env,
    VIRTUAL_ENV: undefined,
    CONDA_PREFIX: undefined,
    HOME: home,
    XDG_CONFIG_HOME: home,
    XDG_DATA_HOME: home,
    PATH: folders.filter((one) => !fs.existsSync(path.join(one, "versicode"))).join(path.delimiter),
    EXTENSIONS_GALLERY: "{}",
    VERSICODE_CACHE_DIR: path.join(home, "cache"),
  };
}

export async function launch(options: Options): Promise<Workbench> {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), "versicode-"));
  const [project, extensions] = [path.join(home, "shop"), path.join(home, "extensions")];
  writeFiles(project, options.files);
  writeFiles(`${home}/profile/User`, {
    "settings.json": JSON.stringify(SETTINGS),
    "keybindings.json": JSON.stringify([{ key: RELOAD, command: "workbench.action.reloadWindow" }]),
  });
  for (const standIn of options.standIns ?? []) {
    installStandIn(extensions, standIn);
  }
  const env = { ...cleanEnvironment(home), ...options.prepare?.(project) };
  const command = [entry, `--user-data-dir=${home}/profile`, `--extensions-dir=${extensions}`];
  const vsix = path.join(built, options.vsix ?? "versicode.vsix");
  execFileSync(process.execPath, [...command, "--install-extension", vsix], { env });

  const browser = await chromium.launch({
    executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    args: ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    timeout: PATIENCE_MS,
  });
  const flags = ["--auth=none", "--bind-addr=127.0.0.1:0", "--disable-telemetry"];
  flags.push("--disable-update-check", "--disable-proxy");
  flags.push(...(options.asksForTrust ? [] : ["--disable-workspace-trust"]));
  // In a process group of its own, it can be ended together with its extension host.
  const server = spawn(process.execPath, [...command, ...flags], { env, detached: true });
  const ended = once(server, "exit");
  let output = "";
  for (const stream of [server.stdout, server.stderr]) {
    stream.on("data", (chunk: Buffer) => (output += chunk.toString()));
  }

  async function close(): Promise<void> {
    await browser.close();
    if (server.pid && server.exitCode === null) {
      process.kill(-server.pid, "SIGKILL");
    }
    await ended;
    for (const log of fs.globSync(`${home}/profile/logs/**/VersiCode.log`)) {
      fs.appendFileSync(path.join(built, "vscode.log"), fs.readFileSync(log));
    }
    fs.rmSync(home, { recursive: true, force: true, maxRetries: 10 });
  }

  try {
    const address = await until(
      () => /http:\/\/127\.0\.0\.1:\d+/.exec(output) ?? assert.fail(output),
    );
    const page = await browser.newPage({ viewport: { width: 1200, height: 720 } });
    page.setDefaultTimeout(PATIENCE_MS);
    await until(async () => {
      await page.goto(`${address[0]}/?folder=${project}`, { waitUntil: "commit" });
      // This item comes last, once the window has finished starting.
      await page.locator('[id="status.problems"]').waitFor({ timeout: PATIENCE_MS * 0.6 });
    });
    return new Workbench(page, project, path.join(built, "screenshots"), close);
  } catch (error) {
    await close();
    throw error;
  }
}
