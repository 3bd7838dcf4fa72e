// The parts of fc-lsp's protocol that the extension reads.
import type { Location, Range, SymbolKind } from "vscode-languageclient/node";

export interface Hit {
  location: Location;
  selectionRange: Range;
  shownPath: string;
  line: string;
  kind: SymbolKind;
  source: "local" | "remote";
  /** `code` is the line in pieces, of which every second one matched. */
  row: { title: string; code: string[]; group?: string };
  cell?: number;
  cellLine?: number;
}

export interface Notice {
  code: string;
  message: string;
}

export interface SearchResult {
  hits: Hit[];
  notices: Notice[];
  followUp: string[];
  refined?: boolean;
  total?: number;
}

export interface Status {
  state: "indexing" | "ready";
  folders: { files: number; pending: number }[];
  model: { state: "loading" | "loaded" | "missing" };
  notices: Notice[];
  sentences: string[];
}

export const NO_RESULT: SearchResult = { hits: [], notices: [], followUp: [] };

export const CAPABILITIES = {
  rows: true,
  commands: { "fc.allowRemote": "fc-lsp: Allow Deep Search", "fc.reindex": "fc-lsp: Rebuild Index" },
};
