// Evaluates stand-in assistants, through their ghost text and as chat models.

import assert from "node:assert/strict";
import { after } from "node:test";
import tasks from "../../tests/tasks.json" with { type: "json" };
import { launch, writeFiles } from "./launch.ts";
import { BRIEFLY, until } from "./workbench.ts";

const app = "import numpy as np\n\nnp.float(1)\n";

const code = await launch({
  files: {
    "requirements.txt": "numpy==1.26.4\n",
    "app.py": app,
    "tasks.json": JSON.stringify(tasks),
  },
  standIns: ["right", "outdated", "failing", "silent"].map((name) => ({
    source: "assistant.ts",
    manifest: {
      publisher: "stand-in",
      name,
      displayName: `Assistant ${name}`,
      categories: ["AI"],
      activationEvents: ["*"],
      contributes: { languageModelChatProviders: [{ vendor: name, displayName: name }] },
    },
  })),
});

after(code.close);

/** Goes through the command's questions, up to the start of the run. */
async function start(assistant: string, count: string, file?: string): Promise<void> {
  writeFiles(code.project, { "../enabled": assistant });
  await code.command("Notifications: Clear All Notifications");
  await until(async () => {
    await code.command("VersiCode: Evaluate AI completions");
    await code.row(assistant).waitFor(BRIEFLY);
  });
  await code.pick("Pick an assistant", assistant);
  await code.pick("Pick the tasks", file ? "Task files" : "The starter suite");
  if (file) {
    await code.row(file).click();
  }
  await code.see(".quick-input-message", "How many tasks").waitFor();
  await code.see(".quick-input-box input").fill(count);
  await code.page.keyboard.press("Enter");
  await code.see(".monaco-dialog-box", /\d+ requests?/).waitFor();
  await code.screenshot("plan");
  await code.see(".monaco-dialog-box .monaco-button", "Start").click();
}

async function expectTabs(count: number): Promise<void> {
  await until(async () => {
    assert.equal(await code.page.locator(".tab").count(), count);
  });
}

/** The text of the report's panel, which must be the only editor that the run leaves. */
async function report(provider: string): Promise<string> {
  const text = await code.webviewText(provider);
  await code.screenshot(`report of ${provider.replace("/", " ")}`);
  await expectTabs(2);
  await code.see(".tab", "Evaluation of").locator(".codicon-close").click();
  await code.see(".tab", "Evaluation of").waitFor({ state: "hidden" });
  return text;
}

const EXPECTED = {
  right: /EM@1\s+100\.0%.*2 valid/s,
  outdated: /EM@1\s+0\.0%.*2 removed/s,
  failing: /failed to give 2 completions.*No scores/s,
};

code.step("the user's file is open", async () => {
  await code.open("app.py");
  await code.expectSquiggles(1);
});

for (const [name, expected] of Object.entries(EXPECTED)) {
  code.step(`ghost text that is ${name}`, async () => {
    await start(`Assistant ${name}`, "", "tasks.json");
    assert.match(await report(`stand-in.${name}`), expected);
  });

  code.step(`a chat model that is ${name}`, async () => {
    await start(`Model ${name}`, "", "tasks.json");
    assert.match(await report(`${name}/model`), expected);
  });
}

code.step("the starter suite", async () => {
  await start("Assistant right", "3");
  assert.match(await report("stand-in.right"), /3 tasks, 3 answers.*model-written/s);
});

code.step("a run is cancelled", async () => {
  await start("Assistant silent", "3");
  await code.see(".statusbar-item", "Stand-in is thinking").waitFor();
  await code.expectNotification("Evaluating stand-in.silent");
  await code.screenshot("a run");
  await code.see(".notification-list-item", "Evaluating").getByText("Cancel").click();
  await code.see(".statusbar-item", "Stand-in is thinking").waitFor({ state: "hidden" });
  await expectTabs(1);
});

code.step("going to another editor stops the run", async () => {
  await start("Assistant silent", "3");
  await code.see(".statusbar-item", "Stand-in is thinking").waitFor();
  await code.see(".tab", "app.py").click();
  assert.match(await report("stand-in.silent"), /stopped early: .*lost the focus/);
});

code.step("the user's file is untouched", async () => {
  assert.equal(await code.page.locator(".tab.dirty").count(), 0);
  assert.equal(code.read("app.py"), app);
});
