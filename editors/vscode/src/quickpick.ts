// A QuickPick that shows rows as they are given. The stable API would sort them, and cannot mark words.
import * as vscode from "vscode";
import type { Row } from "./rows";

export type Item = Partial<Row> & vscode.QuickPickItem;

interface Change {
  items?: { handle?: number; highlights?: object }[];
}

export function createList(): vscode.QuickPick<Item> {
  const pick = vscode.window.createQuickPick<Item>();
  Reflect.set(pick, "sortByLabel", false);
  // This sends each change to the window. In a build without it, the rows go unmarked.
  const send = (Reflect.get(pick, "update") as ((change: object) => void) | undefined)?.bind(pick);
  send?.({ matchOnLabel: false });
  Reflect.set(pick, "update", (change: Change) => {
    for (const [index, sent] of change.items?.entries() ?? []) {
      sent.highlights = { detail: pick.items[index]?.marks?.map(([start, end]) => ({ start, end })) };
    }
    send?.(change);
  });
  return pick;
}

/** With a heading above each group of uses. */
export function itemsOf(rows: Row[], buttons: vscode.QuickInputButton[]): Item[] {
  return rows.flatMap((row, index) => {
    const item = { ...row, alwaysShow: true, buttons: row.hit ? buttons : [] };
    const group = row.hit?.row.group;
    if (!group || group === rows[index - 1]?.hit?.row.group) return [item];
    return [{ label: group, kind: vscode.QuickPickItemKind.Separator }, item];
  });
}
