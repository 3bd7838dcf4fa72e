// How a result reads, in the picker and in the tree alike.
import { ThemeIcon, Uri, workspace } from "vscode";
import { SymbolKind } from "vscode-languageclient/node";
import type { Hit, SearchResult } from "./protocol";
import { inert } from "./text";

/** Choosing a row opens its hit or searches for its query. A row with neither only informs. */
export interface Row {
  label: string;
  description?: string;
  iconPath: ThemeIcon;
  hit?: Hit;
  query?: string;
}

/** A result under a name. One that came from typing has its query. */
export interface Search {
  title: string;
  query?: string;
  result: SearchResult;
}

const KIND_ICONS = new Map(
  Object.entries(SymbolKind).map(([name, kind]) => [kind, new ThemeIcon(`symbol-${name.toLowerCase()}`)]),
);

export function rowsOf({ hits, notices, followUp }: SearchResult): Row[] {
  return [
    ...(hits.length ? hits.map(hitRow) : [infoRow("No hits.")]),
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

function hitRow(hit: Hit, index: number): Row {
  const source = hit.source === "remote" ? "deep" : "local";
  // With several workspace folders, this starts with the folder's name.
  const path = workspace.asRelativePath(Uri.parse(hit.location.uri));
  return {
    label: `${index + 1}. ${inert(hit.title)}`,
    description: `${inert(path)}:${hit.selectionRange.start.line + 1} · ${source}`,
    iconPath: KIND_ICONS.get(hit.kind) ?? ThemeIcon.File,
    hit,
  };
}
