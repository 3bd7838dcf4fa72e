// The tree view that keeps searches, newest first.
import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { target } from "./navigation";
import { NO_RESULT } from "./protocol";
import { type Row, rowsOf, type Search } from "./rows";
import { inert } from "./text";

const VIEW = "fc-lsp.results";
const KEPT_SEARCHES = 20;

type Node = Search | Row;

export class Results implements vscode.TreeDataProvider<Node>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<Node | undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = vscode.window.createTreeView(VIEW, { treeDataProvider: this, showCollapseAll: true });
  private searches: Search[] = [];
  private readonly states = new WeakMap<Search, { id: string; note?: string }>();

  /** Shows the view, but leaves the focus where it is. */
  async add(search: Search, note?: string): Promise<void> {
    this.searches = [...new Set([search, ...this.searches])].slice(0, KEPT_SEARCHES);
    this.states.set(search, { id: randomUUID(), note });
    this.changed.fire(undefined);
    await vscode.commands.executeCommand(`${VIEW}.focus`, { preserveFocus: true });
  }

  /** Redraws a search whose result has changed, with a note on how it stands. */
  update(search: Search, note?: string): void {
    const state = this.states.get(search);
    if (state) state.note = note;
    this.changed.fire(undefined);
  }

  clear(): void {
    this.searches = [];
    this.changed.fire(undefined);
  }

  dispose(): void {
    this.view.dispose();
  }

  getChildren(node?: Node): Node[] {
    if (!node) return this.searches;
    return "result" in node && node.result !== NO_RESULT ? rowsOf(node.result) : [];
  }

  getTreeItem(node: Node): vscode.TreeItem {
    if ("result" in node) {
      const { id, note } = this.states.get(node) ?? {};
      const heading = new vscode.TreeItem(inert(node.title), vscode.TreeItemCollapsibleState.Expanded);
      return Object.assign(heading, { id, description: note });
    }
    const { label, description, iconPath, hit, query } = node;
    const item = Object.assign(new vscode.TreeItem(label), { description, iconPath, tooltip: hit?.preview });
    if (hit) item.command = { title: "Open", command: "vscode.open", arguments: target(hit) };
    if (query) item.command = { title: "Search", command: "fc-lsp.search", arguments: [query] };
    return item;
  }
}
