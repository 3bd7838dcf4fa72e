// The tree view that keeps searches, newest first, from one start of VS Code to the next.
import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { follow } from "./following";
import { type Hit, NO_RESULT } from "./protocol";
import { type Row, rowsOf, type Search } from "./rows";
import { inert } from "./text";

const VIEW = "fc-lsp.results";
const KEPT_SEARCHES = 20;
const STORAGE_KEY = "kept";

interface Kept {
  id: string;
  search: Search;
  note?: string;
}

interface Group {
  name: string;
  rows: Row[];
}

type Node = Kept | Group | Row;

export class Results implements vscode.TreeDataProvider<Node>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly parts = vscode.Disposable.from(
    vscode.window.createTreeView(VIEW, { treeDataProvider: this, showCollapseAll: true }),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => this.follow(document, contentChanges)),
    vscode.workspace.onDidOpenTextDocument((document) => this.follow(document, [])),
    vscode.workspace.onDidRenameFiles(({ files }) => files.forEach((file) => this.rename(file.oldUri, file.newUri))),
  );
  private kept: Kept[];
  /** The hits that can follow edits, by their file's URI. */
  private hits = new Map<string, Hit[]>();

  constructor(private readonly storage: vscode.Memento) {
    this.kept = storage.get<Search[]>(STORAGE_KEY, []).map((search) => ({ id: randomUUID(), search }));
    this.index();
    for (const document of vscode.workspace.textDocuments) this.follow(document, []);
  }

  /** Shows the view, but leaves the focus where it is. */
  async add(search: Search, note?: string): Promise<void> {
    const others = this.kept.filter((each) => each.search !== search);
    this.kept = [{ id: randomUUID(), search }, ...others].slice(0, KEPT_SEARCHES);
    this.update(search, note);
    await vscode.commands.executeCommand(`${VIEW}.focus`, { preserveFocus: true });
  }

  /** Redraws a search whose result has changed, with a note on how it stands. */
  update(search: Search, note?: string): void {
    for (const each of this.kept) if (each.search === search) each.note = note;
    this.index();
    this.save();
  }

  clear(): void {
    this.kept = [];
    this.index();
    this.save();
  }

  dispose(): void {
    this.parts.dispose();
  }

  getChildren(node?: Node): Node[] {
    if (!node) return this.kept;
    if ("rows" in node) return node.rows;
    if (!("search" in node) || node.search.result === NO_RESULT) return [];
    const rows = rowsOf(node.search.result);
    const names = new Set(rows.flatMap((row) => row.hit?.row.group ?? []));
    const groups = [...names].map((name) => ({ name, rows: rows.filter((row) => row.hit?.row.group === name) }));
    return [...groups, ...rows.filter((row) => !row.hit?.row.group)];
  }

  getTreeItem(node: Node): vscode.TreeItem {
    return Object.assign(new vscode.TreeItem(""), this.describe(node));
  }

  private describe(node: Node): Partial<vscode.TreeItem> {
    const collapsibleState = vscode.TreeItemCollapsibleState.Expanded;
    if ("search" in node)
      return { id: node.id, label: inert(node.search.title), description: node.note, collapsibleState };
    if ("rows" in node) return { label: node.name, description: String(node.rows.length), collapsibleState };
    const { label, description, detail = "", marks = [], iconPath, hit, query } = node;
    if (!hit) {
      const command = query ? { title: "Search", command: "fc-lsp.search", arguments: [query] } : undefined;
      return { label, description, iconPath, command };
    }
    const lead = `${label} · `;
    const highlights = marks.map(([start, end]): [number, number] => [lead.length + start, lead.length + end]);
    const command = { title: "Open", command: "fc-lsp.openHit", arguments: [hit] };
    return { label: { label: lead + detail, highlights }, description, iconPath, command };
  }

  private index(): void {
    this.hits = new Map();
    for (const hit of new Set(this.kept.flatMap(({ search }) => search.result.hits))) {
      const uri = vscode.Uri.parse(hit.location.uri).toString();
      this.hits.set(uri, [...(this.hits.get(uri) ?? []), hit]);
    }
  }

  private save(): void {
    this.changed.fire(undefined);
    const searches = this.kept.map(({ search }) => search).filter(({ result }) => result !== NO_RESULT);
    void this.storage.update(STORAGE_KEY, searches);
  }

  private follow(document: vscode.TextDocument, changes: readonly vscode.TextDocumentContentChangeEvent[]): void {
    const hits = this.hits.get(document.uri.toString()) ?? [];
    if (hits.filter((hit) => follow(hit, document, changes)).length) this.save();
  }

  private rename(from: vscode.Uri, to: vscode.Uri): void {
    const before = from.toString();
    for (const [uri, hits] of this.hits) {
      for (const hit of `${uri}/`.startsWith(`${before}/`) ? hits : []) {
        hit.location.uri = to.toString() + uri.slice(before.length);
        hit.shownPath = vscode.workspace.asRelativePath(vscode.Uri.parse(hit.location.uri));
      }
    }
    this.index();
    this.save();
  }
}
