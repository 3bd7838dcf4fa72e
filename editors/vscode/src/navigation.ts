// Shows hits in the editor: for good, or for as long as a picker is open.
import * as vscode from "vscode";
import type { Range } from "vscode-languageclient/node";
import type { Hit } from "./protocol";

/** Opening a file for every list that flashes by would slow typing down. */
const PREVIEW_DELAY_MS = 150;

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

  /** Puts the editor back as it was, so that Go Back from a chosen hit returns there and not to a preview. */
  async end(): Promise<void> {
    clearTimeout(this.timer);
    await this.showing;
    this.highlight.dispose();
    if (!this.previewed.size) return;
    const ours = (tab: vscode.Tab) => this.previewed.has(uriOf(tab)) && !this.alreadyOpen.has(uriOf(tab));
    // The picker also closes when the user clicks on another file, which must then stay in front.
    if (this.origin && this.previewed.has(vscode.window.activeTextEditor?.document.uri.toString())) {
      const options = { viewColumn: this.origin.viewColumn, selection: this.selection, preserveFocus: true };
      const editor = await vscode.window.showTextDocument(this.origin.document, options);
      if (this.visible) editor.revealRange(this.visible, vscode.TextEditorRevealType.Default);
    }
    await vscode.window.tabGroups.close(tabs().filter((tab) => ours(tab) && !tab.isDirty));
  }

  private async reveal(hit: Hit): Promise<void> {
    const [uri] = target(hit);
    this.previewed.add(uri.toString());
    const editor = await vscode.window.showTextDocument(uri, { preview: true, preserveFocus: true });
    editor.setDecorations(this.highlight, [rangeOf(hit.location.range)]);
    // The picker covers the top of the editor.
    editor.revealRange(rangeOf(hit.selectionRange), vscode.TextEditorRevealType.InCenter);
  }
}
