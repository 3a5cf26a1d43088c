// From an unchecked import to automatic syncing. Each test starts where the last one ended.

import assert from "node:assert/strict";
import { after } from "node:test";
import { indexWithAcme, launch } from "./launch.ts";
import { BRIEFLY, until } from "./workbench.ts";

const code = await launch({
  files: {
    "requirements.txt": "acme==9.0\n",
    "app.py": "# The shop\n\n\n\nimport acme\n\nacme.lost()\n",
  },
  prepare: indexWithAcme,
});

after(code.close);

code.step("the import is marked, and its message names no command", async () => {
  await code.open("app.py");
  await code.see(".squiggly-info").waitFor();
  await until(async () => {
    await code.pointAt("acme");
    await code.see(".monaco-hover", "no data for acme 9.0").waitFor(BRIEFLY);
  });
  assert.doesNotMatch(await code.see(".monaco-hover", "no data").innerText(), /db sync/);
});

code.step("the offer is accepted, and a failure is said once", async () => {
  await code.pressInNotification("automatically", "Always");
  const failure = code.page.locator(".notification-list-item", { hasText: "Cannot sync" });
  await code.expectNotification("Cannot sync");
  assert.equal(await failure.count(), 1);
  assert.equal((await failure.innerText()).match(/no such release/g)?.length, 1);
  assert.match(code.read("../versicode/versicode.toml"), /^sync = true$/m);
  await code.command("Notifications: Clear All Notifications");
});

code.step("a saved pin is synced, and what was read is named", async () => {
  await code.open("requirements.txt");
  await code.replaceLine("acme==9.0", "acme==1.0");
  await code.page.keyboard.press("Control+s");
  await code.expectNotification("Read acme 1.0.");
  await code.open("app.py");
  await code.expectSquiggles(1);
});
