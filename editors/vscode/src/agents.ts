// Offers `fc-lsp mcp` to VS Code's agents. The API came with VS Code 1.101, and the extension also runs without it.
import { homedir } from "node:os";
import * as vscode from "vscode";
import { findServer } from "./executable";
import { serverSettings } from "./server";

interface Definition {
  command: string;
  cwd?: vscode.Uri;
}

interface Api {
  McpStdioServerDefinition: new (label: string, command: string, args: string[]) => Definition;
  lm?: { registerMcpServerDefinitionProvider?: (id: string, provider: object) => vscode.Disposable };
}

export function offerToAgents(context: vscode.ExtensionContext): vscode.Disposable[] {
  const api = vscode as unknown as Api;
  const changed = new vscode.EventEmitter<void>();
  const registration = api.lm?.registerMcpServerDefinitionProvider?.("fc-lsp", {
    onDidChangeMcpServerDefinitions: changed.event,
    provideMcpServerDefinitions() {
      const folders = (vscode.workspace.workspaceFolders ?? []).filter(({ uri }) => uri.scheme === "file");
      // That server reads only config.toml, and must not send what the editor's settings hold back.
      const isNarrowed = Object.keys(serverSettings()).some((name) => /^(remote|exclude)$/i.test(name));
      const args = ["mcp", ...(isNarrowed ? ["--no-external"] : []), ...folders.map(({ uri }) => uri.fsPath)];
      return folders.length ? [new api.McpStdioServerDefinition("fc-lsp", "fc-lsp", args)] : [];
    },
    async resolveMcpServerDefinition(definition: Definition) {
      return Object.assign(definition, { command: await findServer(context), cwd: vscode.Uri.file(homedir()) });
    },
  });
  if (!registration) return [];
  return [
    registration,
    vscode.workspace.onDidChangeWorkspaceFolders(() => changed.fire()),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("fc-lsp") && changed.fire()),
  ];
}
