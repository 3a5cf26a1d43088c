// Builds the .vsix. Usage: npm run package [-- --binary PATH | --no-binary] [--out FILE]

import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";
import { parseArgs } from "node:util";
import { createVSIX } from "@vscode/vsce";
import { build, type Metafile } from "esbuild";
import manifest from "../package.json" with { type: "json" };

const extension = path.dirname(import.meta.dirname);
const repository = path.resolve(extension, "../..");
const staging = path.join(extension, "dist");
const programName = process.platform === "win32" ? "versicode.exe" : "versicode";

/** npm runs scripts in the package's folder, but the user's paths start where they typed. */
function fromCaller(file: string): string {
  return path.resolve(process.env.INIT_CWD ?? ".", file);
}

function buildProgram(): string {
  const target = path.resolve(repository, process.env.CARGO_TARGET_DIR ?? "target");
  const options = ["--locked", "--release", "--target-dir", target];
  execFileSync("cargo", ["build", ...options], { cwd: repository, stdio: "inherit" });
  return path.join(target, "release", programName);
}

/** The project's licences, and those of the packages that went into the bundle. */
function licences(bundle: Metafile): string {
  const packages = Object.keys(bundle.inputs).flatMap(
    (file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? [],
  );
  const folders = [repository, ...new Set(packages.map((name) => path.join(extension, name)))];
  const texts = folders.flatMap((folder) => {
    const owner = folder === repository ? manifest.name : path.basename(folder);
    const files = fs.readdirSync(folder).filter((name) => /^licen[cs]e/i.test(name));
    return files.map(
      (name) => `== ${owner}\n\n${fs.readFileSync(path.join(folder, name), "utf8")}`,
    );
  });
  return texts.join("\n\n");
}

const { values: options } = parseArgs({
  options: {
    binary: { type: "string" },
    "no-binary": { type: "boolean", default: false },
    out: { type: "string" },
  },
});

fs.rmSync(staging, { recursive: true, force: true });
const { metafile } = await build({
  absWorkingDir: extension,
  entryPoints: ["src/extension.ts"],
  outfile: path.join(staging, path.basename(manifest.main)),
  bundle: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
  metafile: true,
});
fs.writeFileSync(path.join(staging, "LICENSE.txt"), licences(metafile));
if (!options["no-binary"]) {
  const program = options.binary === undefined ? buildProgram() : fromCaller(options.binary);
  fs.copyFileSync(program, path.join(staging, programName));
}
await createVSIX({
  cwd: extension,
  packagePath: options.out ? fromCaller(options.out) : path.join(extension, "versicode.vsix"),
  // With a platform named, VS Code refuses the package where its binary would not run.
  target: options["no-binary"] ? undefined : `${process.platform}-${process.arch}`,
  dependencies: false,
  allowMissingRepository: true,
  skipLicense: true,
});
