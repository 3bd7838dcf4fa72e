// Where a hit is now, and going there.
import * as vscode from "vscode";
import type { Hit } from "./protocol";

export interface Target {
  document: vscode.TextDocument;
  cursor: vscode.Position;
}

export async function targetOf(hit: Hit): Promise<Target> {
  const uri = vscode.Uri.parse(hit.location.uri);
  const { start, end } = hit.selectionRange;
  if (hit.cell && hit.cellLine) {
    const { document } = (await vscode.workspace.openNotebookDocument(uri)).cellAt(hit.cell - 1);
    const line = document.lineAt(Math.min(hit.cellLine, document.lineCount) - 1);
    // The hit's columns are those of the notebook's JSON.
    const column = line.text.indexOf(hit.line.slice(start.character, end.character));
    return { document, cursor: line.range.start.translate(0, Math.max(0, column)) };
  }
  const document = await vscode.workspace.openTextDocument(uri);
  return { document, cursor: new vscode.Position(lineOf(hit, document), start.character) };
}

/** The nearest line that holds the hit's text, since the file may have changed after the search. */
export function lineOf(hit: Hit, document: vscode.TextDocument): number {
  const last = document.lineCount - 1;
  const expected = Math.min(hit.selectionRange.start.line, last);
  for (let distance = 0; distance <= last; distance++) {
    for (const line of [expected + distance, expected - distance]) {
      if (line >= 0 && line <= last && document.lineAt(line).text === hit.line) return line;
    }
  }
  return expected;
}

export async function show({ document, cursor }: Target, options: vscode.TextDocumentShowOptions): Promise<void> {
  const selected = { ...options, selection: new vscode.Range(cursor, cursor) };
  const notebook = vscode.workspace.notebookDocuments.find((each) =>
    each.getCells().some((cell) => cell.document === document),
  );
  if (!notebook) {
    await vscode.window.showTextDocument(document, selected);
    return;
  }
  // On its own, a cell would give the tab its name.
  const { viewColumn } = await vscode.window.showNotebookDocument(notebook, {
    viewColumn: options.viewColumn,
    preview: options.preview,
  });
  await vscode.commands.executeCommand("vscode.open", document.uri, { ...selected, viewColumn });
}

/** The file in front, whatever kind of editor shows it. */
export function activeUri(): vscode.Uri | undefined {
  const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input as
    { uri?: vscode.Uri; modified?: vscode.Uri } | undefined;
  return input?.uri ?? input?.modified;
}
