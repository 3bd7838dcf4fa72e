// Shows a hit while a picker is open. It shows a read-only copy in a tab of its own, so that the user's tabs keep their
// cursors, their scroll and their place in the history.
import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { show, targetOf } from "./navigation";
import type { Hit } from "./protocol";

const SCHEME = "fc-lsp-preview";
/** Opening a file for every list that flashes by would slow typing down. */
const DELAY_MS = 150;
/** Blank lines after the copy, and before it if the hit could not otherwise be scrolled clear of the picker. */
const MARGIN = 40;
/** The picker covers about this many lines of the editor, or this share of a tall one. */
const COVERED = { lines: 19, share: 0.58 };
const LINES_BELOW_CURSOR = 5;
/** A shorter editor borrows height from the panel, in steps of about three lines. */
const SHORTEST_EDITOR = 20;
const LINES_PER_STEP = 3;

const copies = new Map<string, string>();
const emptied = new vscode.EventEmitter<vscode.Uri>();

/** The user's line numbers, while they are off because blank lines would make them wrong. */
let numbering: vscode.TextEditorLineNumbersStyle | undefined;

export function registerPreviews(): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: (uri) => copies.get(uri.toString()) ?? "",
      onDidChange: emptied.event,
    }),
    // The next document in the same editor inherits the option.
    vscode.window.onDidChangeVisibleTextEditors((editors) => {
      for (const editor of editors) {
        const isOff = editor.options.lineNumbers === vscode.TextEditorLineNumbersStyle.Off;
        // A padded copy and a notebook's cell have a fragment, and the Output panel has no column.
        if (!numbering || !isOff || editor.document.uri.fragment || !editor.viewColumn) continue;
        editor.options = { lineNumbers: numbering };
        numbering = undefined;
      }
    }),
  );
}

async function closeCopies(except?: vscode.Uri): Promise<void> {
  const spent = [...copies.keys()].filter((uri) => uri !== except?.toString());
  const isSpent = ({ input }: vscode.Tab) =>
    input instanceof vscode.TabInputText && spent.includes(input.uri.toString());
  await vscode.window.tabGroups.close(vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs).filter(isSpent), true);
  // VS Code keeps a closed document for minutes, and other language servers would list its symbols.
  for (const uri of spent) {
    copies.delete(uri);
    emptied.fire(vscode.Uri.parse(uri));
  }
}

async function copyOf(source: vscode.TextDocument, padding: number): Promise<vscode.TextDocument> {
  const [query, fragment] = [randomUUID(), padding ? "padded" : ""];
  const uri = vscode.Uri.from({ scheme: SCHEME, path: source.uri.path, query, fragment });
  copies.set(uri.toString(), "\n".repeat(padding) + source.getText() + "\n".repeat(MARGIN));
  return vscode.languages.setTextDocumentLanguage(await vscode.workspace.openTextDocument(uri), source.languageId);
}

function heightOf({ visibleRanges }: vscode.TextEditor): number {
  return visibleRanges.reduce((sum, { start, end }) => sum + end.line - start.line + 1, 0);
}

async function repeat(command: string, times: number): Promise<void> {
  await Promise.all(Array.from({ length: times }, () => vscode.commands.executeCommand(command)));
}

export class Preview {
  private readonly group = vscode.window.tabGroups.activeTabGroup;
  private readonly origin = this.group.tabs.findIndex((tab) => tab.isActive);
  private readonly highlight = vscode.window.createTextEditorDecorationType({
    backgroundColor: new vscode.ThemeColor("editor.findMatchHighlightBackground"),
    isWholeLine: true,
  });
  private readonly clicks = vscode.window.onDidChangeTextEditorSelection((event) => this.enter(event));
  private shown?: { source: vscode.TextDocument; editor: vscode.TextEditor; padding: number };
  private borrowedSteps?: number;
  private timer?: NodeJS.Timeout;
  private showing = Promise.resolve();
  private ending?: Promise<void>;

  show(hit: Hit | undefined): void {
    clearTimeout(this.timer);
    if (!hit || this.ending) return;
    this.timer = setTimeout(() => {
      // A file that cannot be shown is reported if the user chooses it.
      this.showing = this.showing.then(() => this.reveal(hit)).catch(() => undefined);
    }, DELAY_MS);
  }

  end(): Promise<void> {
    clearTimeout(this.timer);
    return (this.ending ??= this.showing.then(() => this.close()));
  }

  private async close(): Promise<void> {
    const isInFront = this.group.isActive && vscode.window.activeTextEditor === this.shown?.editor;
    await repeat("workbench.action.decreaseViewHeight", this.borrowedSteps ?? 0);
    await closeCopies();
    const returnsByItself = vscode.workspace.getConfiguration("workbench.editor").get("focusRecentEditorAfterClose");
    if (this.shown && isInFront && !returnsByItself && this.origin >= 0) {
      await vscode.commands.executeCommand("workbench.action.openEditorAtIndex", this.origin);
    }
    this.highlight.dispose();
    this.clicks.dispose();
  }

  /** A click in the copy opens the file itself. */
  private enter({ textEditor, kind, selections }: vscode.TextEditorSelectionChangeEvent): void {
    if (textEditor !== this.shown?.editor || kind !== vscode.TextEditorSelectionChangeKind.Mouse) return;
    const { line, character } = selections[0]?.active ?? textEditor.selection.active;
    const target = {
      document: this.shown.source,
      cursor: new vscode.Position(Math.max(0, line - this.shown.padding), character),
    };
    void this.end().then(() => show(target, { preview: false }));
  }

  private async reveal(hit: Hit): Promise<void> {
    const { document: source, cursor } = await targetOf(hit);
    const padding = cursor.line < COVERED.lines ? MARGIN : 0;
    if (source !== this.shown?.source || padding !== this.shown.padding) {
      // As a preview tab, it would replace the user's own.
      const options = { preview: false, preserveFocus: true, viewColumn: this.group.viewColumn };
      const editor = await vscode.window.showTextDocument(await copyOf(source, padding), options);
      if (padding) {
        numbering ||= editor.options.lineNumbers;
        editor.options = { lineNumbers: vscode.TextEditorLineNumbersStyle.Off };
      }
      this.shown = { source, editor, padding };
      await closeCopies(editor.document.uri);
    }
    const { editor } = this.shown;
    const line = cursor.line + padding;
    editor.setDecorations(this.highlight, [new vscode.Range(line, 0, line, 0)]);
    if (this.borrowedSteps === undefined) {
      this.borrowedSteps = Math.max(0, Math.ceil((SHORTEST_EDITOR - heightOf(editor)) / LINES_PER_STEP));
      // With wrapped lines or editors above one another, the count says nothing of the panel.
      const wraps = vscode.workspace.getConfiguration("editor", editor.document).get("wordWrap") !== "off";
      if (wraps || vscode.window.tabGroups.all.length > 1) this.borrowedSteps = 0;
      await repeat("workbench.action.increaseViewHeight", this.borrowedSteps);
    }
    const height = heightOf(editor);
    const above = Math.min(height - LINES_BELOW_CURSOR, Math.max(COVERED.lines, height * COVERED.share));
    const middle = Math.max(0, Math.round(line - above + height / 2));
    editor.revealRange(new vscode.Range(middle, 0, middle, 0), vscode.TextEditorRevealType.InCenter);
  }
}
