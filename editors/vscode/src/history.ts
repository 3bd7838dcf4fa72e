import type { Memento } from "vscode";
import type { Search } from "./rows";

const KEPT_QUERIES = 30;

/** Earlier queries, which are kept for each workspace, and the search to resume. */
export class History {
  private resumable?: { search: Search; activeRow: number };

  constructor(private readonly storage: Memento) {}

  get queries(): string[] {
    return this.storage.get("queries", []);
  }

  get last() {
    return this.resumable;
  }

  add(search: Search, activeRow = 0): void {
    this.resumable = { search, activeRow };
    if (search.query) {
      void this.storage.update("queries", [...new Set([search.query, ...this.queries])].slice(0, KEPT_QUERIES));
    }
  }
}
