// Shows a hit while a picker is open. It shows a read-only copy in a tab of its own, so that the user's tabs keep their
// cursors, their scroll and their place in the history.
import * as vscode from "vscode";
import { show, targetOf } from "./navigation";
import type { Hit } from "./protocol";

const SCHEME = "fc-lsp-preview";
/** Opening a file for every list that flashes by would slow typing down. */
const DELAY_MS = 150;
/** Blank lines around the copy, so that a file's first lines can be scrolled clear of the picker. */
const MARGIN = 40;
/** The picker covers about this many lines of the editor, or this share of a tall one. */
const COVERED = { lines: 19, share: 0.58 };
const LINES_BELOW_CURSOR = 5;
/** A shorter editor borrows height from the panel, in steps of about three lines. */
const SHORTEST_EDITOR = 20;
const LINES_PER_STEP = 3;

const copies = new Map<string, string>();

export function registerPreviews(): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    provideTextDocumentContent: (uri) => copies.get(uri.toString()),
  });
}

function closeCopies(except?: vscode.Uri): Thenable<unknown> {
  const isSpent = ({ input }: vscode.Tab) =>
    input instanceof vscode.TabInputText && input.uri.scheme === SCHEME && input.uri.toString() !== except?.toString();
  return vscode.window.tabGroups.close(vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs).filter(isSpent), true);
}

async function copyOf(source: vscode.TextDocument): Promise<vscode.TextDocument> {
  const query = JSON.stringify([source.uri.scheme, source.uri.fragment, source.version, Date.now()]);
  const uri = vscode.Uri.from({ scheme: SCHEME, path: source.uri.path, query });
  const margin = "\n".repeat(MARGIN);
  copies.set(uri.toString(), margin + source.getText() + margin);
  try {
    const copy = await vscode.workspace.openTextDocument(uri);
    return await vscode.languages.setTextDocumentLanguage(copy, source.languageId);
  } finally {
    copies.delete(uri.toString());
  }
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
  private shown?: { source: vscode.TextDocument; editor: vscode.TextEditor };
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
    const target = { document: this.shown.source, cursor: new vscode.Position(Math.max(0, line - MARGIN), character) };
    void this.end().then(() => show(target, { preview: false }));
  }

  private async reveal(hit: Hit): Promise<void> {
    const { document: source, cursor } = await targetOf(hit);
    if (source !== this.shown?.source) {
      // As a preview tab, it would replace the user's own.
      const options = { preview: false, preserveFocus: true, viewColumn: this.group.viewColumn };
      const editor = await vscode.window.showTextDocument(await copyOf(source), options);
      editor.options = { lineNumbers: vscode.TextEditorLineNumbersStyle.Off };
      this.shown = { source, editor };
      await closeCopies(editor.document.uri);
    }
    const { editor } = this.shown;
    const line = cursor.line + MARGIN;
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
