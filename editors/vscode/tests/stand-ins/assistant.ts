// An assistant with ghost text and a chat model. Its name says how it answers the test tasks.

import { readFileSync } from "node:fs";
import * as vscode from "vscode";
import tasks from "../../../tests/tasks.json" with { type: "json" };

export function activate(context: vscode.ExtensionContext): void {
  const { name } = context.extension.packageJSON as {
    name: "right" | "outdated" | "failing" | "silent";
  };

  function answer(question: string): string {
    if (name === "failing" || name === "silent") {
      throw new Error("the stand-in is out of order");
    }
    const task = tasks.find(({ description }) => question.includes(description));
    return task && question.includes("2.0.2") ? task.stand_ins[name] : "pass";
  }

  vscode.languages.registerInlineCompletionItemProvider("python", {
    // Like Copilot's, the suggestion takes in the whole line and repeats what is there.
    provideInlineCompletionItems(document, { line, character }, _context, token) {
      // VS Code may ask every provider, so the tests switch the others off, as a user must.
      const project = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? "";
      if (!readFileSync(`${project}/../enabled`, "utf8").endsWith(name)) {
        return [];
      }
      if (name === "silent") {
        const cancelled = new Promise((resolve) => token.onCancellationRequested(resolve));
        vscode.window.setStatusBarMessage("Stand-in is thinking", cancelled);
        return cancelled.then(() => []);
      }
      const { text, range } = document.lineAt(line);
      const whole = text.slice(0, character) + answer(document.getText()) + text.slice(character);
      return [new vscode.InlineCompletionItem(whole, range)];
    },
  });

  // The extension is typed against the oldest VS Code that it supports, which lacks this call.
  const lm = vscode.lm as unknown as {
    registerLanguageModelChatProvider(vendor: string, provider: object): void;
  };
  lm.registerLanguageModelChatProvider(name, {
    provideLanguageModelChatInformation: () => [
      {
        id: "model",
        name: `Model ${name}`,
        family: name,
        version: "1",
        maxInputTokens: 4096,
        maxOutputTokens: 4096,
        capabilities: {},
      },
    ],
    provideLanguageModelChatResponse(
      _model: unknown,
      messages: { content: vscode.LanguageModelTextPart[] }[],
      _options: unknown,
      progress: vscode.Progress<vscode.LanguageModelTextPart>,
    ) {
      const question = messages.flatMap(({ content }) => content.map(({ value }) => value));
      const reply = answer(question.join(""));
      for (const part of ["```python\n", reply.slice(0, 3), reply.slice(3), "\n```"]) {
        progress.report(new vscode.LanguageModelTextPart(part));
      }
      return Promise.resolve();
    },
    provideTokenCount: () => Promise.resolve(1),
  });
}
