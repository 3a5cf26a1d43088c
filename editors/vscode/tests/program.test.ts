// A package without the binary: where the program comes from, and whose interpreter counts.

import assert from "node:assert/strict";
import * as fs from "node:fs";
import * as path from "node:path";
import { after } from "node:test";
import { built, launch } from "./launch.ts";

/** A program that leaves a trace beside itself, and then is the real one. */
const traced = `#!/bin/sh\n: > "$0.ran"\nexec '${built}/versicode' "$@"\n`;

const code = await launch({
  vsix: "no-binary.vsix",
  asksForTrust: true,
  files: {
    "requirements.txt": "numpy\n",
    "app.py": "import numpy as np\n\nnp.NaN\n",
    ".vscode/settings.json": JSON.stringify({ "versicode.path": "tools/versicode" }),
    "tools/versicode": traced,
    ".venv/bin/versicode": traced,
    "bin/versicode": traced,
    "chosen/pyvenv.cfg": "version = 3.11.0\n",
    "chosen/lib/python3.11/site-packages/numpy-1.26.4.dist-info/METADATA": "Name: numpy\n",
  },
  prepare: (project) => ({ PATH: `bin:${project}/bin:/usr/bin:/bin` }),
  standIns: [
    {
      source: "python.ts",
      manifest: {
        publisher: "ms-python",
        name: "python",
        capabilities: { untrustedWorkspaces: { supported: true } },
        contributes: { commands: [{ command: "python.choose", title: "Choose the interpreter" }] },
      },
    },
  ],
});

after(code.close);

function programsThatRan(): string[] {
  const hasRun = (folder: string) =>
    fs.existsSync(path.join(code.project, folder, "versicode.ran"));
  return ["tools", ".venv/bin", "bin"].filter(hasRun);
}

code.step("an untrusted workspace supplies no program", async () => {
  await code.open("app.py");
  await code.expectNotification("program was not found. Install it");
  await code.expectStatus("VersiCode");
  assert.deepEqual(programsThatRan(), []);
});

code.step("once it is trusted, its setting counts", async () => {
  await code.see('[id="status.workspaceTrust"]').click();
  await code.see(".workspace-trust-editor .monaco-button", /^Trust/).click();
  await code.see('[id="status.workspaceTrust"]').waitFor({ state: "hidden" });
  await code.see('.monaco-modal-editor-block [aria-label^="Close Modal"]').click();
  await code.open("app.py");
  await code.expectSquiggles(1);
  assert.ok(programsThatRan().includes("tools"));
});

code.step("the Python extension's interpreter decides the release", async () => {
  await code.command("Choose the interpreter");
  await code.expectSquiggles(0);
  await code.expectStatus("requirements.txt");
});
