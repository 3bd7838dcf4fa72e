// Moves kept hits along with the edits to their files.
import type { TextDocument, TextDocumentContentChangeEvent } from "vscode";
import { lineOf } from "./navigation";
import type { Hit } from "./protocol";

/** Returns whether the hit's row has changed. With no changes, it finds the hit in a file that has just been opened. */
export function follow(hit: Hit, document: TextDocument, changes: readonly TextDocumentContentChangeEvent[]): boolean {
  const { start, end } = hit.selectionRange;
  const before = start.line;
  let isRetyped = false;
  for (const { range, text } of changes) {
    const added = text.split("\n");
    const isAbove = range.end.line < start.line;
    if (isAbove || (range.end.line === start.line && range.end.character <= start.character)) {
      if (!isAbove) {
        const moved =
          (added.length > 1 ? 0 : range.start.character) + (added.at(-1)?.length ?? 0) - range.end.character;
        start.character += moved;
        end.character += moved;
      }
      start.line += added.length - 1 - (range.end.line - range.start.line);
    }
    isRetyped ||= range.isSingleLine && added.length === 1 && range.start.line === start.line;
  }
  // Reloading a file replaces whole stretches of it, which says nothing of where one line went.
  end.line = start.line = isRetyped ? Math.min(start.line, document.lineCount - 1) : lineOf(hit, document);
  const { text } = document.lineAt(start.line);
  if (!isRetyped || text === hit.line) return start.line !== before;
  hit.line = text;
  hit.row.code = [text.trim()];
  return true;
}
