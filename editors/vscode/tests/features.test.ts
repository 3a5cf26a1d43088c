// One window goes through the features in turn, so each test starts where the last one ended.

import assert from "node:assert/strict";
import { after } from "node:test";
import { indexWithAcme, launch } from "./launch.ts";
import { BRIEFLY, PATIENCE_MS, until } from "./workbench.ts";

const notebook = {
  nbformat: 4,
  nbformat_minor: 4,
  metadata: { language_info: { name: "python" } },
  cells: ["import numpy as np", "np.asscalar(np.ones(1))"].map((source) => ({
    cell_type: "code",
    source,
    metadata: {},
    outputs: [],
    execution_count: null,
  })),
};

const code = await launch({
  files: {
    // A lens above the first line can end up scrolled out of view.
    "requirements.txt": "# The shop\n\nnumpy==1.26.4\nacme==1.0\n",
    "app.py":
      "import acme\nimport numpy as np\n\né = np.float(1)\nnp.trapezoid([é])\nacme.lost()\n",
    "totals.py": "import numpy as np\n\nmissing = np.NaN\nnp.lookfor('sum')\n",
    "study.ipynb": JSON.stringify(notebook),
  },
  prepare: indexWithAcme,
});
const { keyboard } = code.page;

after(code.close);

code.step("squiggles and the status item", async () => {
  await code.open("app.py");
  await code.expectSquiggles(2);
  await code.expectStatus("requirements.txt · 1 unchecked");
});

code.step("the offer to sync automatically can be declined", async () => {
  await code.pressInNotification("no data for acme==1.0", "No");
});

code.step("a hover", async () => {
  await until(async () => {
    await code.pointAt("trapezoid");
    await code.see(".monaco-hover", "numpy.trapezoid").locator("table, ul").waitFor(BRIEFLY);
  });
  assert.match(await code.see(".monaco-hover", "numpy.trapezoid").innerText(), /2\.0/);
});

code.step("a finding's code opens its rule's page, rendered", async () => {
  await until(async () => {
    await code.pointAt("trapezoid");
    await code.see(".monaco-hover a", "not-yet-added").click(BRIEFLY);
  });
  assert.doesNotMatch(await code.webviewText("What to do"), /## What to do/);
  await code.closeTab("not-yet-added.md");
});

code.step("a quick fix changes the text", async () => {
  await code.showQuickFixes("float", "float");
  await code.screenshot("quick fixes");
  await keyboard.press("Enter");
  await code.line("é = float(1)").waitFor();
  await code.expectSquiggles(1);
});

code.step("an unsaved pin clears a finding", async () => {
  await code.open("requirements.txt");
  await code.replaceLine("numpy==1.26.4", "numpy==2.0.2");
  await code.open("app.py");
  await code.line("trapezoid").waitFor();
  await code.expectSquiggles(0);
  await code.open("requirements.txt");
  await code.replaceLine("numpy==2.0.2", "numpy==1.26.4");
  await code.open("app.py");
  await code.expectSquiggles(1);
});

code.step("a sync checks a library that was unchecked", async () => {
  await code.command("VersiCode: Sync unchecked libraries");
  await code.expectNotification("Read acme 1.0.");
  await code.command("Notifications: Clear All Notifications");
  await code.expectSquiggles(2);
  await code.expectStatus(/requirements\.txt\s*$/);
});

code.step("a finding in a notebook cell", async () => {
  await code.open("study.ipynb");
  await code.see(".notebook-editor .squiggly-error").waitFor();
  await until(async () => {
    await code.pointAt("asscalar");
    await code.see(".monaco-hover", "was removed in numpy 1.23").waitFor(BRIEFLY);
  });
});

code.step("a lens lists what an upgrade would break", async () => {
  await code.open("requirements.txt");
  await until(async () => {
    await code.see(".codelens-decoration a", "new error").click(BRIEFLY);
    await code.row("totals.py:3").waitFor({ timeout: PATIENCE_MS / 3 });
  });
  await code.screenshot("impact");
  await code.pick("Pick a finding", "totals.py:3");
  await code.line("missing = np.NaN").waitFor();
});

code.step("a migration is previewed and then applied", async () => {
  await code.command("VersiCode: Migrate to another release");
  await code.pick("Pick a library", "numpy");
  await code.pick("Pick a release of numpy", "2.0.2");
  await code.see(".multiDiffEditor .view-line", /np\.nan/).waitFor();
  await code.row("Apply").waitFor();
  await code.screenshot("preview");
  assert.match(code.read("totals.py"), /np\.NaN/);
  await code.pick("Apply this migration?", "Apply");
  await until(() => {
    assert.match(code.read("totals.py"), /missing = np\.nan/);
    assert.match(code.read("requirements.txt"), /^numpy==2\.0\.2$/m);
  });
  await code.expectNotification("Migrating to numpy==2.0.2 changed");
  await code.command("Notifications: Clear All Notifications");
  await code.see(".tab", "Migration to").waitFor({ state: "hidden" });
});

code.step("a restart, and the log", async () => {
  await code.open("app.py");
  await code.command("VersiCode: Restart server");
  await code.command("VersiCode: Show logs");
  const starts = code.page.locator(".panel .view-line", { hasText: /Starting\s/ });
  await starts.nth(1).waitFor();
  await code.expectSquiggles(1);
  await code.command("View: Toggle Panel Visibility");
});

code.step("an explanation", async () => {
  await code.clickOn("trapezoid");
  await code.command("VersiCode: Explain the code at the cursor");
  assert.match(await code.webviewText("Judged by"), /numpy 2\.0\.2.*the release has this/s);
});

code.step("a name's history", async () => {
  await code.clickOn("trapezoid");
  await code.command("VersiCode: Show an API's history");
  assert.match(await code.webviewText("numpy.trapezoid"), /2\.0/);
});
