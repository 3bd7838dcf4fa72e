// Notifications. Those of a failure have buttons for what to do about it.
import { commands, window } from "vscode";
import { chosenPath, MissingServer } from "./executable";
import { ServerDied } from "./server";
import { inert, messageOf } from "./text";

const INSTALL = { title: "Install", command: "fc-lsp.install", args: [] };
const SET_PATH = { title: "Set Path", command: "workbench.action.openSettings", args: ["fc-lsp.path"] };
const CLEAR_PATH = { title: "Clear Setting", command: "fc-lsp.forgetPath", args: [] };
const SHOW_LOG = { title: "Show Log", command: "fc-lsp.showLog", args: [] };

/** Without a button, VS Code would cut the message to one line. */
export function tell(message: string): void {
  void window.showInformationMessage(inert(message), "OK");
}

export function report(error: unknown): void {
  if (error instanceof ServerDied) return;
  if (!(error instanceof MissingServer)) void offer(messageOf(error), SHOW_LOG);
  // The setting would win over an install.
  else void offer(messageOf(error), chosenPath() ? CLEAR_PATH : INSTALL, SET_PATH);
}

export function reportUnusedInstall(): void {
  void offer("fc-lsp is installed, but the setting fc-lsp.path names another program.", CLEAR_PATH, SET_PATH);
}

export function reportDeath(): void {
  void offer("The fc-lsp server stopped. The next search starts it again. If this repeats, see the log.", SHOW_LOG);
}

async function offer(message: string, ...remedies: { title: string; command: string; args: string[] }[]) {
  const remedy = await window.showErrorMessage(message, ...remedies);
  if (remedy) await commands.executeCommand(remedy.command, ...remedy.args);
}
