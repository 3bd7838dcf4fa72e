// Finds programs. Nothing here looks in the workspace or reads its settings.
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import { type ExtensionContext, workspace } from "vscode";
import which from "which";

/** An editor started from the desktop often lacks these on its PATH. */
const USUAL_FOLDERS = [join(homedir(), ".local", "bin"), "/opt/homebrew/bin", "/usr/local/bin"];

export class MissingServer extends Error {}

export async function findProgram(name: string, ...firstFolders: string[]): Promise<string | null> {
  const folders = [...firstFolders, ...(process.env.PATH ?? "").split(delimiter), ...USUAL_FOLDERS];
  for (const folder of folders.filter(isAbsolute)) {
    const found = await which(join(folder, name), { nothrow: true });
    if (found) return found;
  }
  return null;
}

/** The setting has machine scope, so VS Code ignores a workspace's value. */
export function chosenPath(): string {
  return workspace.getConfiguration("fc-lsp").get("path", "").trim();
}

export async function findServer(context: ExtensionContext): Promise<string> {
  const chosen = chosenPath();
  if (chosen) {
    const path = chosen.replace(/^~(?=[/\\])/, homedir);
    const found = isAbsolute(path) && (await which(path, { nothrow: true }));
    if (!found) throw new MissingServer(`The setting fc-lsp.path is not the absolute path of a program: ${chosen}`);
    return found;
  }
  const found = await findProgram("fc-lsp", scriptsOf(ownEnvironment(context)));
  if (!found)
    throw new MissingServer("The fc-lsp server is not installed. Install it, or give its path in fc-lsp.path.");
  return found;
}

/** A link to the virtual environment of "Install Server". Each version of the extension has its own. */
export function ownEnvironment(context: ExtensionContext): string {
  const { version } = context.extension.packageJSON as { version: string };
  return join(context.globalStorageUri.fsPath, "server", version);
}

export function scriptsOf(environment: string): string {
  return join(environment, process.platform === "win32" ? "Scripts" : "bin");
}
