// Text of many lines, such as a stack trace, on its way into a query.
import { commands, env, window } from "vscode";
import { onOneLine } from "./text";

/** An edit that adds fewer characters is taken for typing, and the clipboard is left alone. */
const SHORTEST_PASTE = 24;

export function selectedText(): string {
  const editor = window.activeTextEditor;
  return onOneLine(editor?.document.getText(editor.selection) ?? "");
}

export async function clipboardText(): Promise<string> {
  return onOneLine(await env.clipboard.readText());
}

/** Only the clipboard can tell an extension what is selected in a terminal. */
export async function terminalText(): Promise<string> {
  const kept = await env.clipboard.readText();
  await commands.executeCommand("workbench.action.terminal.copySelection");
  const text = await clipboardText();
  await env.clipboard.writeText(kept);
  return text;
}

/** An input box turns the line ends of pasted text into spaces. This gives the new value with them back, if so. */
export async function withPastedLines(before: string, after: string): Promise<string | undefined> {
  let [start, end] = [0, after.length];
  while (start < end && before[start] === after[start]) start++;
  while (start < end && before[before.length - after.length + end - 1] === after[end - 1]) end--;
  if (end - start < SHORTEST_PASTE) return undefined;
  const copied = (await env.clipboard.readText()).trim();
  const flattened = copied.replace(/\r\n?|\n/g, " ");
  return flattened !== copied && after.includes(flattened)
    ? after.replace(flattened, () => onOneLine(copied))
    : undefined;
}
