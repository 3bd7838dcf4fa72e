// How a result reads, in the picker and in the tree alike.
import { ThemeIcon } from "vscode";
import { SymbolKind } from "vscode-languageclient/node";
import type { Hit, SearchResult } from "./protocol";
import { inert } from "./text";

export type Span = [start: number, end: number];

/** Choosing a row opens its hit or searches for its query. A row with neither only informs. */
export interface Row {
  label: string;
  description?: string;
  detail?: string;
  /** The words of `detail` that matched. */
  marks?: Span[];
  iconPath: ThemeIcon;
  hit?: Hit;
  query?: string;
}

/** A result under a name. One that came from typing has its query, and one about a place has its request. */
export interface Search {
  title: string;
  query?: string;
  request?: { method: "fc/related" | "fc/uses"; params: Record<string, unknown> };
  result: SearchResult;
}

const KIND_ICONS = new Map(
  Object.entries(SymbolKind).map(([name, kind]) => [kind, new ThemeIcon(`symbol-${name.toLowerCase()}`)]),
);

export function rowsOf({ hits, notices, followUp, total = 0 }: SearchResult): Row[] {
  return [
    ...(hits.length ? hits.map(hitRow) : [infoRow("No hits.")]),
    ...(total > hits.length ? [infoRow(`${hits.length} of ${total} uses. Narrow them with path: or lang:`)] : []),
    ...notices.map((notice) => infoRow(notice.message)),
    ...followUp.map((term) => queryRow(term, "search", "search next")),
  ];
}

export function infoRow(message: string): Row {
  return { label: inert(message), iconPath: new ThemeIcon("info") };
}

export function queryRow(query: string, icon: string, description: string): Row {
  return { label: inert(query), description, iconPath: new ThemeIcon(icon), query };
}

function hitRow(hit: Hit): Row {
  const line = hit.cell ? `, cell ${hit.cell}, line ${hit.cellLine}` : `:${hit.selectionRange.start.line + 1}`;
  const place = inert(hit.shownPath) + line;
  const marks: Span[] = [];
  let code = "";
  for (const [index, piece] of hit.row.code.entries()) {
    const start = code.length;
    code = inert(code + piece);
    if (index % 2) marks.push([start, code.length]);
  }
  return {
    label: inert(hit.row.title) || place,
    description: [hit.source === "remote" && "deep", hit.row.title && place].filter(Boolean).join(" · "),
    detail: code,
    marks,
    iconPath: KIND_ICONS.get(hit.kind) ?? ThemeIcon.File,
    hit,
  };
}
