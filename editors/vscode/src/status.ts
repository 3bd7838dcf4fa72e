// The server's status, in the status bar and in words.
import { basename } from "node:path";
import { ProgressLocation, type StatusBarItem, StatusBarAlignment, ThemeColor, window, workspace } from "vscode";
import { tell } from "./messages";
import { activeUri } from "./navigation";
import type { Status } from "./protocol";
import { type Health, SCHEMES, type Server } from "./server";
import { inert } from "./text";

const WITHOUT_STATUS = {
  idle: ["$(search) fc-lsp", "Search code"],
  starting: ["$(sync~spin) fc-lsp", "Starting"],
  stopped: ["$(error) fc-lsp", "The server stopped. The next search starts it again."],
} as const;

export function statusBarItem(server: Server): StatusBarItem {
  const item = window.createStatusBarItem("status", StatusBarAlignment.Right);
  item.name = "fc-lsp";
  item.command = "fc-lsp.search";
  const show = (health: Health) => {
    [item.text, item.tooltip] = typeof health === "string" ? WITHOUT_STATUS[health] : [brief(health), describe(health)];
    item.backgroundColor = health === "stopped" ? new ThemeColor("statusBarItem.errorBackground") : undefined;
  };
  server.onHealth(show);
  show("idle");
  item.show();
  return item;
}

function describe(status: Status): string {
  return inert(status.sentences.join(" "));
}

function brief(status: Status): string {
  if (status.state === "ready") return `$(${status.notices.length ? "warning" : "search"}) fc-lsp`;
  const pending = status.folders.reduce((sum, folder) => sum + folder.pending, 0);
  // Each edit makes one file pending for a moment, and the status bar should not flicker as the user types.
  if (!status.notices.length && status.model.state !== "loading") return WITHOUT_STATUS.idle[0];
  return `$(sync~spin) fc-lsp${pending ? `: ${pending.toLocaleString()} to index` : ""}`;
}

export async function showStatus(server: Server): Promise<void> {
  const uri = activeUri();
  const isSearchable = uri && SCHEMES.includes(uri.scheme);
  const status = await server.request<Status>("fc/status", isSearchable ? { uri: uri.toString() } : {});
  tell(describe(status) + (uri && !isSearchable ? ` ${basename(uri.path)} is no file, so it is not indexed.` : ""));
}

export async function reindex(server: Server): Promise<void> {
  const progress = { location: ProgressLocation.Notification, title: "Rebuilding the index" };
  const { folders } = await window.withProgress(progress, async () => {
    await server.execute("fc.reindex");
    // The status of a path is given once the index has caught up.
    return server.request<Status>("fc/status", { uri: workspace.workspaceFolders?.[0]?.uri.toString() });
  });
  tell(`The index is rebuilt. Files: ${folders.reduce((sum, folder) => sum + folder.files, 0).toLocaleString()}.`);
}
