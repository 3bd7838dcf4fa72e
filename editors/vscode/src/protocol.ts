// The parts of fc-lsp's protocol that the extension reads.
import type { Location, Range, SymbolKind } from "vscode-languageclient/node";

export interface Hit {
  location: Location;
  selectionRange: Range;
  title: string;
  kind: SymbolKind;
  preview: string;
  source: "local" | "remote";
}

export interface Notice {
  code: string;
  message: string;
}

export interface SearchResult {
  hits: Hit[];
  notices: Notice[];
  followUp: string[];
}

export interface Status {
  state: "indexing" | "ready";
  folders: { pending: number }[];
  model: { state: "loading" | "loaded" | "missing" };
  notices: Notice[];
  sentences: string[];
}

export const NO_RESULT: SearchResult = { hits: [], notices: [], followUp: [] };
