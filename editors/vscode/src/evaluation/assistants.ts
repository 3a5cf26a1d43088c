// The assistants that can be evaluated: extensions' ghost text, and chat models.

import * as vscode from "vscode";
import type { Answer, EvaluationRequest, Question } from "../protocol.ts";
import { messageOf } from "../server.ts";
import { askGhostText } from "./ghostText.ts";

export type Answerer = (question: Question, token: vscode.CancellationToken) => Promise<Answer>;

export interface Assistant extends vscode.QuickPickItem {
  provider: EvaluationRequest["provider"];
  answer: Answerer;
}

interface Manifest {
  displayName?: string;
  categories?: string[];
}

function ghostText(label: string, extensionId?: string): Assistant {
  return {
    label,
    description: "ghost text",
    provider: { name: `${extensionId ?? "VS Code"} (ghost text)`, style: "inline" },
    answer: (question, token) => askGhostText(extensionId, question, token),
  };
}

/** VS Code does not say which extensions give ghost text, so their categories are the guide. */
function ghostTexts(): Assistant[] {
  const likely = vscode.extensions.all.flatMap(({ id, packageJSON }) => {
    const { displayName = id, categories = [] } = packageJSON as Manifest;
    return categories.includes("AI") ? [ghostText(displayName, id)] : [];
  });
  return [ghostText("Whichever extension answers"), ...likely];
}

async function askModel(
  model: vscode.LanguageModelChat,
  { prompt }: Question,
  token: vscode.CancellationToken,
): Promise<Answer> {
  try {
    const messages = [vscode.LanguageModelChatMessage.User(prompt)];
    const justification = "VersiCode sends the model the tasks of the evaluation that you started.";
    const response = await model.sendRequest(messages, { justification }, token);
    let text = "";
    for await (const part of response.text) {
      text += part;
    }
    return token.isCancellationRequested ? { failure: "no answer in time" } : { text };
  } catch (error) {
    // Without consent or quota, or without the model, every later request would fail too.
    const fatal =
      error instanceof vscode.LanguageModelError &&
      ["NoPermissions", "Blocked", "NotFound"].includes(error.code);
    return { failure: messageOf(error), fatal };
  }
}

async function assistants(): Promise<Assistant[]> {
  const models = (await vscode.lm.selectChatModels()).map((model): Assistant => ({
    label: model.name,
    description: `chat model from ${model.vendor}`,
    provider: { name: `${model.vendor}/${model.id}`, style: "chat" },
    answer: (question, token) => askModel(model, question, token),
  }));
  return [...ghostTexts(), ...models];
}

export async function pickAssistant(title: string): Promise<Assistant | undefined> {
  const options = { title, placeHolder: "Pick an assistant", matchOnDescription: true };
  return vscode.window.showQuickPick(assistants(), options);
}
