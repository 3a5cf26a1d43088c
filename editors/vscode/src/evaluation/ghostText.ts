// Reads another extension's inline suggestion. VS Code has no call that returns one, so this opens
// a scratch document, accepts the suggestion there, and sees what was inserted.

import * as vscode from "vscode";
import type { Answer, Question } from "../protocol.ts";

const { executeCommand } = vscode.commands;

/** VS Code now and then drops a suggestion for an editor that has only just opened. */
const ATTEMPTS = 2;

const LOST_FOCUS: Answer = { failure: "the scratch editor lost the focus", fatal: true };

const scratches = new WeakSet<vscode.TextDocument>();

export function isScratch(document: vscode.TextDocument | vscode.Uri): boolean {
  return !(document instanceof vscode.Uri) && scratches.has(document);
}

/** A suggestion may also replace the indentation before the cursor, and the rest of its line. */
function insertion(text: string, { prefix, suffix }: Question): Answer {
  const lf = (part: string): string => part.replaceAll("\r\n", "\n");
  const heads = [lf(prefix), lf(prefix).replace(/[ \t]+$/, "")];
  const tails = [lf(suffix), lf(suffix).replace(/^.*/, "")];
  const head = heads.find((part) => lf(text).startsWith(part));
  const rest = lf(text).slice(head?.length);
  const tail = tails.find((part) => rest.endsWith(part));
  if (head === undefined || tail === undefined) {
    return { failure: "the suggestion changed the text around the cursor" };
  }
  return { text: rest.slice(0, rest.length - tail.length) };
}

/** Reverting the active editor could hit the user's. An empty scratch closes without a question. */
async function close(document: vscode.TextDocument): Promise<void> {
  const edit = new vscode.WorkspaceEdit();
  edit.delete(document.uri, new vscode.Range(0, 0, document.lineCount, 0));
  await vscode.workspace.applyEdit(edit);
  const tabs = vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .filter(
      ({ input }) => input instanceof vscode.TabInputText && input.uri.path === document.uri.path,
    );
  await vscode.window.tabGroups.close(tabs);
}

async function accept(
  document: vscode.TextDocument,
  question: Question,
  extensionId: string | undefined,
  token: vscode.CancellationToken,
): Promise<Answer> {
  const cursor = document.positionAt(question.prefix.length);
  await vscode.window.showTextDocument(document, { selection: new vscode.Range(cursor, cursor) });
  await executeCommand("workbench.action.focusActiveEditorGroup");
  const { version } = document;
  const isActive = (): boolean => vscode.window.activeTextEditor?.document === document;
  const cancelled = new Promise((resolve) => token.onCancellationRequested(resolve));
  const options = extensionId ? { providerId: `${extensionId}:*` } : undefined;
  for (let attempt = 0; attempt < ATTEMPTS && isActive(); attempt++) {
    await Promise.race([executeCommand("editor.action.inlineSuggest.trigger", options), cancelled]);
    if (token.isCancellationRequested) {
      return { failure: "no answer in time" };
    }
    // The next command acts on whichever editor is active, which must not be the user's.
    if (!isActive()) {
      return LOST_FOCUS;
    }
    if (document.version !== version) {
      return { failure: "something typed in the scratch editor" };
    }
    await executeCommand("editor.action.inlineSuggest.commit");
    if (document.version !== version) {
      return insertion(document.getText(), question);
    }
  }
  // VS Code hides a provider's errors, so silence may mean that it is signed out or offline.
  return isActive() && vscode.window.state.focused ? { failure: "no suggestion" } : LOST_FOCUS;
}

/** Asks one extension, or without an id whichever answers. */
export async function askGhostText(
  extensionId: string | undefined,
  question: Question,
  token: vscode.CancellationToken,
): Promise<Answer> {
  const document = await vscode.workspace.openTextDocument({
    language: question.languageId,
    content: question.prefix + question.suffix,
  });
  scratches.add(document);
  try {
    return await accept(document, question, extensionId, token);
  } finally {
    if (!document.isClosed) {
      await close(document);
    }
  }
}
