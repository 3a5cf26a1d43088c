// "Evaluate AI completions": the server runs the benchmark, and asks here for each completion.

import { readFile } from "node:fs/promises";
import * as vscode from "vscode";
import { projectUri } from "../documents.ts";
import type { Answer, EvaluationRequest, Plan, Report } from "../protocol.ts";
import { messageOf, type Server } from "../server.ts";
import { type Answerer, pickAssistant } from "./assistants.ts";

const title = "Evaluate AI completions";

type Tasks = Pick<EvaluationRequest, "tasks" | "pinned" | "sample">;

async function pickSource(): Promise<Tasks | undefined> {
  const starter = { label: "The starter suite", description: "built in, model-written" };
  const pinned = { label: "The starter suite, for this project's pins" };
  const files = { label: "Task files…", description: "such as the VersiCode benchmark" };
  const options = { title, placeHolder: "Pick the tasks" };
  const choice = await vscode.window.showQuickPick([starter, pinned, files], options);
  if (choice !== files) {
    return choice && { pinned: choice === pinned };
  }
  const chosen = await vscode.window.showOpenDialog({
    title: "Task files",
    canSelectMany: true,
    filters: { Tasks: ["json", "jsonl", "zip"] },
  });
  return chosen && { tasks: chosen.map((uri) => uri.fsPath) };
}

async function pickTasks(): Promise<Tasks | undefined> {
  const source = await pickSource();
  const count =
    source &&
    (await vscode.window.showInputBox({
      title,
      prompt: "How many tasks, at most? Leave it empty for all of them.",
      value: "30",
      validateInput: (text) =>
        /^\s*([1-9]\d{0,8})?\s*$/.test(text) ? null : "Give a whole number.",
    }));
  return count === undefined ? undefined : { ...source, sample: Number(count) || undefined };
}

/** Says what the run will cost. Gives whether to resume, or nothing if the user declines. */
async function confirm(server: Server, request: EvaluationRequest): Promise<boolean | undefined> {
  const plan = (await server.runLong(title, "evaluate", { ...request, plan: true })) as Plan;
  const detail =
    request.provider.style === "inline"
      ? "Each task opens in a scratch editor, which must keep the focus until the run ends. " +
        "A task without a suggestion is asked twice. " +
        "Disable other extensions that give ghost text, or they may answer in this one's place. " +
        "The assistant may read your other open editors, as it does when you type."
      : undefined;
  const buttons = plan.saved > 0 ? ["Resume", "Start again"] : ["Start"];
  const options = { modal: true, detail };
  const choice = await vscode.window.showInformationMessage(plan.message, options, ...buttons);
  return choice === undefined ? undefined : choice === "Resume";
}

/** Runs the evaluation. A request that the server has given up is cancelled before the next. */
async function run(server: Server, request: EvaluationRequest, answer: Answerer): Promise<Report> {
  let current = new vscode.CancellationTokenSource();
  let last: Promise<Answer> | undefined;
  server.answerer = (question) => {
    current.cancel();
    const { token } = (current = new vscode.CancellationTokenSource());
    last = Promise.resolve(request.provider.style === "inline" ? last : undefined)
      .then(() => answer(question, token))
      .catch((error: unknown) => ({ failure: messageOf(error) }));
    return last;
  };
  try {
    const progress = `Evaluating ${request.provider.name}`;
    return (await server.runLong(progress, "evaluate", request)) as Report;
  } finally {
    current.cancel();
    server.answerer = undefined;
  }
}

async function show(name: string, report: Report): Promise<void> {
  // The page holds a model's output, so it gets no scripts and no files.
  const panel = vscode.window.createWebviewPanel(
    "versicode.report",
    `Evaluation of ${name}`,
    vscode.ViewColumn.Active,
    { enableFindWidget: true, localResourceRoots: [] },
  );
  panel.webview.html = await readFile(report.html, "utf8");
  const { message, failures, json } = report;
  const button = "Open the JSON report";
  const choice = await (failures > 0
    ? vscode.window.showWarningMessage(message, button)
    : vscode.window.showInformationMessage(message, button));
  if (choice) {
    await vscode.window.showTextDocument(vscode.Uri.file(json));
  }
}

export async function evaluate(server: Server): Promise<void> {
  const uri = projectUri();
  const assistant = await pickAssistant(title);
  const tasks = assistant && (await pickTasks());
  if (!tasks) {
    return;
  }
  const settings = vscode.workspace.getConfiguration("versicode.evaluation");
  const samples = settings.get("samples", 1);
  const request: EvaluationRequest = {
    ...tasks,
    uri,
    provider: assistant.provider,
    samples,
    k: [...new Set([1, samples])],
    seed: settings.get("seed", 0),
    timeout: settings.get("timeout", 60),
    execute: settings.get("execute", false),
  };
  const resume = await confirm(server, request);
  if (resume === undefined) {
    return;
  }
  if (server.answerer) {
    throw new Error("An evaluation is already running. Wait for it, or cancel it.");
  }
  const report = await run(server, { ...request, resume }, assistant.answer);
  server.log.info(`${report.summary}\nThe report is in ${report.html}`);
  await show(assistant.provider.name, report);
}
