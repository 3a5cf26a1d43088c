// A migration as a new user meets it: most files are not open, and a notebook stays closed.

import assert from "node:assert/strict";
import { after } from "node:test";
import { launch } from "./launch.ts";
import { until } from "./workbench.ts";

function notebook(...sources: string[]): string {
  const cells = sources.map((source) => ({
    cell_type: "code",
    source: source.split(/(?<=\n)/),
    metadata: {},
    outputs: [],
    execution_count: null,
  }));
  const metadata = { language_info: { name: "python" } };
  return JSON.stringify({ cells, metadata, nbformat: 4, nbformat_minor: 4 }, null, 1);
}

const FRAME = "import pandas as pd\nsales = pd.DataFrame()\n";
const files = {
  "requirements.txt": "pandas==1.5.3\n",
  "versicode.toml": 'rules = { broken-dependency = "ignore" }\n',
  "report.py": `${FRAME}rows = sales.iteritems()\nsales.corr()\n`,
  "kinds.py": "import pandas as pd\nkind = pd.Int64Index\n",
  "closed.ipynb": notebook(FRAME, "sales.iteritems()", "pd.Float64Index"),
  "open.ipynb": notebook(FRAME, "list(sales.iteritems())"),
};
const code = await launch({ files });
const { keyboard } = code.page;

const AT_FIRST = [/^open\.ipynb/, /iteritems` was deprecated/];
const IN_NOTEBOOK = [/^closed\.ipynb/, /cell 3: .*Float64Index/];
const IN_CELL = [/^closed\.ipynb/, /^`pandas\.Float64Index/];
const CHANGED = [/^report\.py/, /sales\.corr.*1\.5\.3.*changed-behaviour/];
const removedAt = (line: number): RegExp[] => [/^kinds\.py/, new RegExp(`Int64Index.*Ln ${line},`)];

after(code.close);

async function preview(): Promise<void> {
  await code.command("VersiCode: Migrate to another release");
  await code.pick("Pick a library", "pandas");
  await code.pick("Pick a release of pandas", "2.2.3");
  await code.row("Apply").waitFor();
}

code.step("the forecast has a change of behaviour", async () => {
  await code.open("requirements.txt");
  await code.expectStatus("requirements.txt");
  await code.command("VersiCode: Show what another release would break");
  await code.pick("Pick a library", "pandas");
  await code.pick("Pick a release of pandas", "2.2.3");
  await code.row(/report\.py:4.*changed-behaviour/).waitFor();
  await keyboard.press("Escape");
});

code.step("the preview has its whole summary, and no false problems", async () => {
  await code.open("open.ipynb");
  await code.see(".notebook-editor .squiggly-warning").waitFor();
  await preview();
  const summary = code
    .row("changes 4 files and leaves 3 findings")
    .locator(".monaco-icon-label-container");
  assert.ok(await summary.first().evaluate((row) => row.scrollWidth <= row.clientWidth));
  await code.see(".multiDiffEditor .view-line", /kinds\.py:2/).waitFor();
  await code.screenshot("summary");
  await until(async () => {
    await code.see(".multiDiffEditor").hover({ position: { x: 20, y: 300 } });
    await code.page.mouse.wheel(0, 120);
    await code.see(".multiDiffEditor .view-line", /^sales\.items\(\)/).waitFor({ timeout: 1000 });
  });
  // Only a page that is taken for JSON gets JSON's errors.
  assert.equal(await code.page.locator('.multiDiffEditor [data-mode-id^="json"]').count(), 0);
  await code.see('.multiDiffEditor [data-mode-id="python"]', /#\s%%\scell/).waitFor();
});

code.step("both notebooks are migrated", async () => {
  await code.pick("Apply this migration?", "Apply");
  await until(() => {
    assert.equal(code.read("closed.ipynb"), files["closed.ipynb"].replace("iteritems", "items"));
    assert.match(code.read("open.ipynb"), /list\(sales\.items\(\)\)/);
    assert.equal(code.read("requirements.txt"), "pandas==2.2.3\n");
  });
});

code.step("what is left is in Problems, and nothing else", async () => {
  await code.pressInNotification("left 3 findings", "Show what is left");
  await code.expectProblems([...IN_NOTEBOOK, ...removedAt(2), ...CHANGED]);
});

code.step("it follows an edit, and stays when its file is closed", async () => {
  await code.open("kinds.py");
  await code.replaceLine("import pandas", "import pandas as pd\n# Kinds", "# Kinds");
  await code.expectProblems([...IN_NOTEBOOK, ...removedAt(3), ...CHANGED]);
  await code.command("File: Save All Files");
  await until(() => {
    assert.match(code.read("kinds.py"), /# Kinds/);
  });
  await code.closeTab("kinds.py");
  await code.expectProblems([...IN_NOTEBOOK, ...removedAt(3), ...CHANGED]);
});

code.step("an undo restores every file and keeps a later edit", async () => {
  await code.open("report.py");
  await code.replaceLine("rows = ", "columns = sales.items()  # by name");
  await code.command("VersiCode: Undo the last migration");
  await code.pressInNotification("Your later edits in report.py are kept", "OK");
  assert.match(code.read("report.py"), /^columns = sales\.iteritems\(\) {2}# by name$/m);
  assert.match(code.read("open.ipynb"), /list\(sales\.iteritems\(\)\)/);
  assert.equal(code.read("closed.ipynb"), files["closed.ipynb"]);
  assert.equal(code.read("requirements.txt"), files["requirements.txt"]);
  await code.closeTab("report.py");
  await code.expectProblems(AT_FIRST);
});

code.step("the notification has Undo", async () => {
  await preview();
  await code.pick("Apply this migration?", "Apply");
  await code.expectNotification("left 3 findings");
  assert.equal(code.read("requirements.txt"), "pandas==2.2.3\n");
  await code.screenshot("notification");
  await code.pressInNotification("left 3 findings", "Undo");
  await until(() => {
    assert.equal(code.read("closed.ipynb"), files["closed.ipynb"]);
    assert.equal(code.read("requirements.txt"), files["requirements.txt"]);
  });
  await code.expectProblems(AT_FIRST);
});

code.step("what is left outlives the server", async () => {
  await preview();
  await code.pick("Apply this migration?", "Apply");
  await code.expectProblems([...IN_NOTEBOOK, ...removedAt(3), ...CHANGED]);
  await code.command("Notifications: Clear All Notifications");
  await code.command("VersiCode: Restart server");
  await code.command("VersiCode: Show logs");
  await code.page
    .locator(".panel .view-line", { hasText: /Starting\s/ })
    .nth(1)
    .waitFor();
  await code.command("Problems: Focus on Problems View");
  await code.expectProblems([...IN_NOTEBOOK, ...removedAt(3), ...CHANGED]);
});

code.step("a change of behaviour has its fix, and then goes", async () => {
  await code.open("report.py");
  await code.showQuickFixes("corr", "numeric_only");
  await code.screenshot("fix for a change of behaviour");
  await keyboard.press("Enter");
  await code.line("sales.corr(numeric_only=True)").waitFor();
  await code.expectProblems([...IN_NOTEBOOK, ...removedAt(3)]);
});

code.step("the notebook opens as migrated, with its finding in its cell", async () => {
  await code.open("closed.ipynb");
  await code.see(".notebook-editor .view-line", /^sales\.items\(\)/).waitFor();
  await code.expectProblems([...IN_CELL, ...removedAt(3)]);
});

code.step("a dismissal leaves only the findings of open files", async () => {
  await code.command("VersiCode: Dismiss what migrations have left");
  await code.expectProblems(IN_CELL);
});
