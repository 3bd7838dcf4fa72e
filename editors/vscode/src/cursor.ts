// Searches about the place where the cursor is.
import { basename } from "node:path";
import * as vscode from "vscode";
import type { Search } from "./rows";
import type { Server } from "./server";

export async function aboutCursor(server: Server, method: "fc/related" | "fc/uses"): Promise<Search> {
  const editor = vscode.window.activeTextEditor;
  if (!editor) throw new Error("Open a file, and put the cursor in the code to ask about.");
  const { document, selection } = editor;
  const convert = (await server.client()).code2ProtocolConverter;
  const textDocument = convert.asTextDocumentIdentifier(document);
  let title = `Related to ${basename(document.fileName)}:${selection.start.line + 1}`;
  let params: Record<string, unknown> = { textDocument, range: convert.asRange(selection), wait: true };
  if (method === "fc/uses") {
    const word = selection.isEmpty ? document.getWordRangeAtPosition(selection.active) : selection;
    if (!word) throw new Error("Put the cursor on a name, or select one.");
    // By name, it also works in a notebook's cell or a diff.
    const name = document.getText(word).trim();
    [title, params] = [`Uses of ${name}`, { name, wait: true }];
  }
  const progress = { location: vscode.ProgressLocation.Window, title };
  const result = await vscode.window.withProgress(progress, () => server.search(method, params));
  return { title, request: { method, params }, result };
}
