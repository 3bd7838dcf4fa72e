const UNPRINTABLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;
const LINE_END = "⏎";

/** One line in which VS Code finds no `$(icon)` and no `[link](command:…)`. */
export function inert(text: string): string {
  return text.replace(UNPRINTABLE, "\ufffd").replace(/([$\]])\(/g, "$1\u200b(");
}

export function messageOf(error: unknown): string {
  return inert(error instanceof Error ? error.message : String(error));
}

/** An input box holds one line, so a mark stands for each line end. */
export function onOneLine(text: string): string {
  return text
    .trim()
    .replace(/\r\n?|\n/g, LINE_END)
    .replaceAll("\t", " ");
}

export function withLines(typed: string): string {
  return typed.replaceAll(LINE_END, "\n");
}
