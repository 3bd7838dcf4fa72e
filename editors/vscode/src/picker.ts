// The QuickPick that searches as you type.
import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import { ErrorCodes, ResponseError } from "vscode-languageclient/node";
import type { History } from "./history";
import { report } from "./messages";
import { narrow } from "./narrowing";
import { show, targetOf } from "./navigation";
import { withPastedLines } from "./pasting";
import { Preview } from "./preview";
import { createList, type Item, itemsOf } from "./quickpick";
import type { Results } from "./results";
import { infoRow, queryRow, type Row, rowsOf, type Search } from "./rows";
import type { Server } from "./server";
import { inert } from "./text";

const PLACEHOLDER = "Describe the code, or name it. Narrow with path:src, -path:tests, lang:go or in:docs";
const REFRESH_WHILE_INDEXING_MS = 500;
const TYPING_PAUSE_MS = 200;
const SLOW_ANSWER_MS = 200;
/** Beside the input, the buttons need no title bar, which would cover one more line of the preview. */
const INLINE = { location: 2 };
const DEEP = button("telescope", `Deep Search (${process.platform === "darwin" ? "Cmd" : "Ctrl"}+Enter)`, INLINE);
const KEEP = button("list-tree", "Keep Results in the Panel", INLINE);
const BESIDE = button("split-horizontal", "Open to the Side");

function button(icon: string, tooltip: string, more = {}): vscode.QuickInputButton {
  return { iconPath: new vscode.ThemeIcon(icon), tooltip, ...more };
}

function isIndexing(search: Search | undefined): boolean {
  return search?.result.notices.some((notice) => notice.code === "FC_INDEXING") ?? false;
}

export class Picker {
  private readonly pick = createList();
  private readonly preview = new Preview();
  /** A list that typing narrows, in place of searching. */
  private readonly fixed?: Search;
  private shown?: Search;
  /** The typed text that the rows belong to. */
  private answered?: string;
  private asking?: Promise<void>;
  private improving?: vscode.Disposable;
  private hasMoved = false;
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
    this.fixed = typeof start !== "string" && start.request ? start : undefined;
    pick.placeholder = this.fixed ? `${inert(this.fixed.title)}. Type words or filters to narrow` : PLACEHOLDER;
    pick.buttons = [DEEP, KEEP];
    pick.value = this.typed = typeof start === "string" ? start : (start.query ?? "");
    pick.onDidChangeValue((value) => this.edit(value).catch(report));
    pick.onDidChangeActive(([item]) => {
      this.hasMoved ||= this.activeRow() > 0;
      this.preview.show(item?.hit);
    });
    pick.onDidAccept(() => this.accept().catch(report));
    pick.onDidTriggerItemButton(({ item }) => this.choose(item, vscode.ViewColumn.Beside).catch(report));
    pick.onDidTriggerButton((pressed) =>
      pressed === DEEP ? vscode.commands.executeCommand("fc-lsp.deepSearch") : this.keep().catch(report),
    );
    pick.onDidHide(() => this.close());
    if (typeof start === "string") this.ask();
    else this.showSearch(start, this.query, activeRow);
    // Files may have changed since a typed search was made.
    if (typeof start !== "string" && start.title === start.query) this.improve(0);
    void vscode.commands.executeCommand("setContext", "fc-lsp.picking", true);
    pick.show();
  }

  get query(): string {
    return this.typed.trim();
  }

  get isOpen(): boolean {
    return !this.hidden;
  }

  /** The preview goes first, so that VS Code can give the focus back to whatever had it. */
  async close(): Promise<void> {
    if (this.hidden) return this.preview.end();
    this.hidden = true;
    this.improving?.dispose();
    if (this.shown) this.history.add(this.shown, this.activeRow());
    void vscode.commands.executeCommand("setContext", "fc-lsp.picking", false);
    await this.preview.end().finally(() => this.pick.dispose());
  }

  private async edit(value: string): Promise<void> {
    const before = this.typed;
    this.setQuery(value);
    const mended = await withPastedLines(before, value);
    if (mended && this.typed === value && !this.hidden) this.setQuery((this.pick.value = mended));
  }

  private setQuery(value: string): void {
    if (value === this.typed) return;
    this.typed = value;
    this.hasMoved = false;
    this.preview.show(undefined);
    this.ask();
  }

  /** One request at a time, each for the newest text: there is no delay to wait out, and no queue can build up. */
  private ask(): void {
    this.improving?.dispose();
    this.asking ??= this.catchUp()
      .catch((error: unknown) => {
        report(error);
        return this.close();
      })
      .finally(() => (this.asking = undefined));
  }

  private async catchUp(): Promise<void> {
    // Each change to the picker is a message to the window and a redraw there, so a quick answer shows no progress.
    const slow = setTimeout(() => (this.pick.busy = true), SLOW_ANSWER_MS);
    try {
      do await this.answer(this.query);
      while (this.answered !== this.query && !this.hidden);
    } finally {
      clearTimeout(slow);
    }
    if (this.pick.busy) this.pick.busy = false;
    if (this.shown?.query && !this.shown.result.refined) this.improve(TYPING_PAUSE_MS);
  }

  private async answer(query: string): Promise<void> {
    if (!query && !this.fixed) {
      const earlier = this.history.queries.map((each) => queryRow(each, "history", "earlier"));
      this.showRows(earlier, query);
      // Indexing can begin while the user thinks.
      await this.server.client();
      return;
    }
    try {
      this.showSearch(await (this.fixed ? narrow(this.server, this.fixed, query) : this.search(query)), query);
    } catch (error) {
      if (!(error instanceof ResponseError && error.code === ErrorCodes.InvalidParams)) throw error;
      // Such as a filter that is half typed.
      this.showRows([infoRow(error.message)], query);
    }
  }

  private async search(query: string, refine = false, token?: vscode.CancellationToken): Promise<Search> {
    return { title: query, query, result: await this.server.search("fc/search", { query, refine }, token) };
  }

  /** Asks again, for the hits that indexing has added or else for the refined order, until the user types or moves. */
  private improve(delay: number): void {
    const job = new vscode.CancellationTokenSource();
    const [query, refine] = [this.query, !isIndexing(this.shown)];
    const isWanted = () => !this.hasMoved && !this.hidden && !job.token.isCancellationRequested;
    const askAgain = async () => {
      if (!isWanted()) return;
      const search = await this.search(query, refine, job.token);
      if (!isWanted()) return;
      this.showSearch(search, query);
      if (!refine) this.improve(0);
    };
    // The rows that are there stand if this fails.
    const timer = setTimeout(() => void askAgain().catch(() => undefined), refine ? delay : REFRESH_WHILE_INDEXING_MS);
    this.improving = new vscode.Disposable(() => {
      clearTimeout(timer);
      job.cancel();
    });
  }

  private showSearch(search: Search, query: string, activeRow = 0): void {
    // Redrawing the list is the dearest part of a keystroke.
    if (isDeepStrictEqual({ ...search.result, refined: 0 }, { ...this.shown?.result, refined: 0 })) {
      [this.shown, this.answered] = [search, query];
      this.hasMoved ||= this.activeRow() > 0;
      this.preview.show(this.rows()[this.activeRow()]?.hit);
      return;
    }
    this.showRows(rowsOf(search.result), query, search);
    this.hasMoved = activeRow > 0;
    // The list itself activates its first row.
    if (this.hasMoved) this.pick.activeItems = this.rows().slice(activeRow, activeRow + 1);
    this.preview.show(search.result.hits[activeRow]);
  }

  private showRows(rows: Row[], query: string, search?: Search): void {
    if (this.hidden) return;
    [this.shown, this.answered] = [search, query];
    // The notice that says so is below the hits.
    const title = isIndexing(search) ? "Indexing: hits may be missing" : undefined;
    if (this.pick.title !== title) this.pick.title = title;
    this.pick.items = itemsOf(rows, [BESIDE]);
  }

  private rows(): Item[] {
    return this.pick.items.filter((item) => item.kind !== vscode.QuickPickItemKind.Separator);
  }

  private activeRow(): number {
    return Math.max(
      0,
      this.rows().findIndex((item) => item === this.pick.activeItems[0]),
    );
  }

  private async accept(): Promise<void> {
    // Enter can come before the hits for the last keystroke.
    if (!this.hasMoved && this.answered !== this.query) await this.asking;
    const item = this.rows()[this.activeRow()];
    if (item && !this.hidden) await this.choose(item);
  }

  private async choose({ hit, query }: Item, viewColumn?: vscode.ViewColumn): Promise<void> {
    if (hit) {
      await this.close();
      await show(await targetOf(hit), { viewColumn, preview: false });
    } else if (query && this.fixed) {
      await vscode.commands.executeCommand("fc-lsp.search", query);
    } else if (query) {
      if (this.shown) this.history.add(this.shown);
      this.setQuery((this.pick.value = query));
    }
  }

  private async keep(): Promise<void> {
    await this.asking;
    if (!this.shown) return;
    await this.close();
    await this.results.add(this.shown);
  }
}
