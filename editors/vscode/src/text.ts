const UNPRINTABLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

/** One line in which VS Code finds no `$(icon)` and no `[link](command:…)`. */
export function inert(text: string): string {
  return text.replace(UNPRINTABLE, "\ufffd").replace(/([$\]])\(/g, "$1\u200b(");
}

export function messageOf(error: unknown): string {
  return inert(error instanceof Error ? error.message : String(error));
}
