// The QuickPick that searches as you type.
import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import { ErrorCodes, ResponseError } from "vscode-languageclient/node";
import type { History } from "./history";
import { Preview, target } from "./navigation";
import { report } from "./messages";
import type { Results } from "./results";
import { infoRow, queryRow, type Row, rowsOf, type Search } from "./rows";
import type { Server } from "./server";
import { inert } from "./text";

type Item = Row & vscode.QuickPickItem;

const TITLE = "Search Code";
const REFRESH_WHILE_INDEXING_MS = 500;
const SLOW_ANSWER_MS = 200;
const DEEP = button("telescope", `Deep Search (${process.platform === "darwin" ? "Cmd" : "Ctrl"}+Enter)`);
const KEEP = button("list-tree", "Keep Results in the Panel");
const BESIDE = button("split-horizontal", "Open to the Side");

function button(icon: string, tooltip: string): vscode.QuickInputButton {
  return { iconPath: new vscode.ThemeIcon(icon), tooltip };
}

function isIndexing(search: Search | undefined): boolean {
  return search?.result.notices.some((notice) => notice.code === "FC_INDEXING") ?? false;
}

export class Picker {
  private readonly pick = vscode.window.createQuickPick<Item>();
  private readonly preview = new Preview();
  private shown?: Search;
  private asking?: Promise<void>;
  private refresh?: NodeJS.Timeout;
  private hidden = false;
  private typed: string;

  /** Starts from a query, or from an earlier search and the row that was active in it. */
  constructor(
    private readonly server: Server,
    private readonly history: History,
    private readonly results: Results,
    start: string | Search,
    activeRow = 0,
  ) {
    const pick = this.pick;
    pick.title = TITLE;
    pick.placeholder = "Describe the code, or name it. Narrow with path:src, -path:tests, lang:go or in:docs";
    pick.buttons = [DEEP, KEEP];
    pick.value = this.typed = typeof start === "string" ? start : (start.query ?? "");
    // Otherwise rows whose label holds the typed text move to the top. The property is not yet in the stable API.
    Reflect.set(pick, "sortByLabel", false);
    pick.onDidChangeValue((value) => this.setQuery(value));
    pick.onDidChangeActive(([item]) => this.preview.show(item?.hit));
    pick.onDidAccept(() => this.accept().catch(report));
    pick.onDidTriggerItemButton(({ item }) => this.choose(item, vscode.ViewColumn.Beside).catch(report));
    pick.onDidTriggerButton((pressed) =>
      pressed === DEEP ? vscode.commands.executeCommand("fc-lsp.deepSearch") : this.keep().catch(report),
    );
    // After a click elsewhere the focus must stay there. Escape has a key binding that also undoes the preview.
    pick.onDidHide(() => this.hide());
    if (typeof start !== "string") this.showSearch(start, activeRow);
    // Files may have changed since a typed search was made.
    if (typeof start === "string" || start.title === start.query) this.ask();
    void vscode.commands.executeCommand("setContext", "fc-lsp.picking", true);
    pick.show();
  }

  get query(): string {
    return this.typed.trim();
  }

  get isOpen(): boolean {
    return !this.hidden;
  }

  /** Hides the picker and puts the editor back as it was. */
  close(): Promise<void> {
    this.hide();
    return this.preview.undo();
  }

  private hide(): void {
    if (this.hidden) return;
    this.hidden = true;
    clearTimeout(this.refresh);
    if (this.shown) this.history.add(this.shown, this.activeRow());
    void vscode.commands.executeCommand("setContext", "fc-lsp.picking", false);
    void this.preview.end();
    this.pick.dispose();
  }

  private setQuery(value: string): void {
    if (value === this.typed) return;
    this.typed = value;
    this.preview.show(undefined);
    this.ask();
  }

  /** One request at a time, each for the newest text: there is no delay to wait out, and no queue can build up. */
  private ask(): void {
    clearTimeout(this.refresh);
    this.asking ??= this.catchUp()
      .catch((error: unknown) => {
        report(error);
        this.hide();
      })
      .finally(() => (this.asking = undefined));
  }

  private async catchUp(): Promise<void> {
    // Each change to the picker is a message to the window and a redraw there, so a quick answer shows no progress.
    const slow = setTimeout(() => (this.pick.busy = true), SLOW_ANSWER_MS);
    let query;
    do {
      query = this.query;
      await this.answer(query);
    } while (query !== this.query && !this.hidden);
    clearTimeout(slow);
    const indexing = isIndexing(this.shown);
    if (this.pick.busy !== indexing) this.pick.busy = indexing;
    if (indexing && !this.hidden) this.refresh = setTimeout(() => this.ask(), REFRESH_WHILE_INDEXING_MS);
  }

  private async answer(query: string): Promise<void> {
    if (!query) {
      this.showRows(this.history.queries.map((earlier) => queryRow(earlier, "history", "earlier")));
      // Indexing can begin while the user thinks.
      await this.server.client();
      return;
    }
    try {
      const search = { title: query, query, result: await this.server.search("fc/search", { query }) };
      if (isDeepStrictEqual(search.result, this.shown?.result) && this.shown?.title === this.shown?.query) {
        // Redrawing the list is the dearest part of a keystroke.
        this.shown = search;
        this.preview.show(this.hidden ? undefined : search.result.hits[this.activeRow()]);
        return;
      }
      this.showSearch(search, query === this.shown?.query ? this.activeRow() : 0);
    } catch (error) {
      if (!(error instanceof ResponseError && error.code === ErrorCodes.InvalidParams)) throw error;
      // Such as a filter that is half typed.
      this.showRows([infoRow(error.message)]);
    }
  }

  private showSearch(search: Search, activeRow: number): void {
    this.showRows(rowsOf(search.result), search);
    // The list itself activates its first row.
    if (activeRow > 0) this.pick.activeItems = this.pick.items.slice(activeRow, activeRow + 1);
    this.preview.show(this.hidden ? undefined : search.result.hits[activeRow]);
  }

  private showRows(rows: Row[], search?: Search): void {
    if (this.hidden) return;
    this.shown = search;
    const title = search && search.title !== search.query ? inert(search.title) : TITLE;
    // The notice that says so is below the hits.
    this.pick.title = isIndexing(search) ? `${title} (indexing: hits may be missing)` : title;
    this.pick.items = rows.map((row) => ({ ...row, alwaysShow: true, buttons: row.hit ? [BESIDE] : [] }));
  }

  private activeRow(): number {
    return Math.max(
      0,
      this.pick.items.findIndex((item) => item === this.pick.activeItems[0]),
    );
  }

  private async accept(): Promise<void> {
    // Enter can come before the hits for the last keystroke.
    if (this.query && this.shown?.query !== this.query) await this.asking;
    const item = this.pick.items[this.activeRow()];
    if (item && !this.hidden) await this.choose(item);
  }

  private async choose({ hit, query }: Item, viewColumn?: vscode.ViewColumn): Promise<void> {
    if (hit) {
      await this.close();
      const [uri, options] = target(hit);
      await vscode.window.showTextDocument(uri, { ...options, viewColumn, preview: false });
    } else if (query) {
      if (this.shown) this.history.add(this.shown);
      this.pick.value = query;
      this.setQuery(query);
    }
  }

  private async keep(): Promise<void> {
    await this.asking;
    if (!this.shown) return;
    await this.close();
    await this.results.add(this.shown);
  }
}
