// Finds programs. Nothing here looks in the workspace or reads its settings.
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import { type ExtensionContext, workspace } from "vscode";
import which from "which";

/** An editor started from the desktop often lacks these on its PATH. */
const USUAL_FOLDERS = [join(homedir(), ".local", "bin"), "/opt/homebrew/bin", "/usr/local/bin"];

export class MissingServer extends Error {}

export async function findProgram(name: string, ...lastFolders: string[]): Promise<string | null> {
  const folders = [...(process.env.PATH ?? "").split(delimiter), ...USUAL_FOLDERS, ...lastFolders];
  for (const folder of folders.filter(isAbsolute)) {
    const found = await which(join(folder, name), { nothrow: true });
    if (found) return found;
  }
  return null;
}

export async function findServer(context: ExtensionContext): Promise<string> {
  // The setting has machine scope, so VS Code ignores a workspace's value.
  const chosen = workspace.getConfiguration("fc-lsp").get("path", "").trim();
  if (chosen) {
    const path = chosen.replace(/^~(?=[/\\])/, homedir);
    const found = isAbsolute(path) && (await which(path, { nothrow: true }));
    if (!found) throw new MissingServer(`The setting fc-lsp.path is not the absolute path of a program: ${chosen}`);
    return found;
  }
  const found = await findProgram("fc-lsp", ownEnvironment(context).scripts);
  if (!found)
    throw new MissingServer("The fc-lsp server is not installed. Install it, or give its path in fc-lsp.path.");
  return found;
}

/** The virtual environment of "Install Server". Each version of the extension has its own. */
export function ownEnvironment(context: ExtensionContext): { root: string; scripts: string } {
  const { version } = context.extension.packageJSON as { version: string };
  const root = join(context.globalStorageUri.fsPath, "server", version);
  return { root, scripts: join(root, process.platform === "win32" ? "Scripts" : "bin") };
}
