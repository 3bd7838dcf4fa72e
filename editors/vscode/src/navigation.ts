// Shows hits in the editor: for good, or for as long as a picker is open.
import * as vscode from "vscode";
import type { Range } from "vscode-languageclient/node";
import type { Hit } from "./protocol";

/** Opening a file for every list that flashes by would slow typing down. */
const PREVIEW_DELAY_MS = 150;
const LINES_BEFORE_CURSOR = 8;

function rangeOf({ start, end }: Range): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}

/** The arguments of `vscode.open` that put the cursor on a hit. */
export function target(hit: Hit): [vscode.Uri, vscode.TextDocumentShowOptions] {
  const { start } = rangeOf(hit.selectionRange);
  return [vscode.Uri.parse(hit.location.uri), { selection: new vscode.Range(start, start) }];
}

function tabs(): vscode.Tab[] {
  return vscode.window.tabGroups.all.flatMap((group) => group.tabs);
}

function uriOf(tab: vscode.Tab): string | undefined {
  return tab.input instanceof vscode.TabInputText ? tab.input.uri.toString() : undefined;
}

export class Preview {
  private readonly origin = vscode.window.activeTextEditor;
  private readonly selection = this.origin?.selection;
  private readonly visible = this.origin?.visibleRanges[0];
  private readonly alreadyOpen = new Set(tabs().map(uriOf));
  private readonly previewed = new Set<string | undefined>();
  private readonly highlight = vscode.window.createTextEditorDecorationType({
    backgroundColor: new vscode.ThemeColor("editor.rangeHighlightBackground"),
    isWholeLine: true,
  });
  private timer?: NodeJS.Timeout;
  private showing = Promise.resolve();

  show(hit: Hit | undefined): void {
    clearTimeout(this.timer);
    if (!hit) return;
    this.timer = setTimeout(() => {
      // A file that cannot be shown is reported if the user chooses it.
      this.showing = this.showing.then(() => this.reveal(hit)).catch(() => undefined);
    }, PREVIEW_DELAY_MS);
  }

  /** Leaves the last previewed file in front. */
  async end(): Promise<void> {
    clearTimeout(this.timer);
    await this.showing;
    this.highlight.dispose();
  }

  /** Puts the editor back as it was, so that Go Back from a chosen hit returns there and not to a preview. */
  async undo(): Promise<void> {
    await this.end();
    if (!this.previewed.size) return;
    if (this.origin) {
      const options = { viewColumn: this.origin.viewColumn, selection: this.selection };
      const editor = await vscode.window.showTextDocument(this.origin.document, options);
      if (this.visible) editor.revealRange(this.visible);
    }
    const opened = tabs().filter((tab) => this.previewed.has(uriOf(tab)) && !this.alreadyOpen.has(uriOf(tab)));
    await vscode.window.tabGroups.close(
      opened.filter((tab) => !tab.isDirty),
      true,
    );
    this.previewed.clear();
  }

  private async reveal(hit: Hit): Promise<void> {
    const [uri] = target(hit);
    this.previewed.add(uri.toString());
    const editor = await vscode.window.showTextDocument(uri, { preview: true, preserveFocus: true });
    editor.setDecorations(this.highlight, [rangeOf(hit.location.range)]);
    // The picker covers the upper half of the editor, so the hit should start below the middle.
    const top = Math.max(hit.location.range.start.line, hit.selectionRange.start.line - LINES_BEFORE_CURSOR);
    const middle = Math.max(0, top - 2);
    editor.revealRange(new vscode.Range(middle, 0, middle, 0), vscode.TextEditorRevealType.InCenter);
  }
}
