// Wires the commands to the parts.
import { basename } from "node:path";
import * as vscode from "vscode";
import { DeepSearch } from "./deep";
import { History } from "./history";
import { install } from "./install";
import { Picker } from "./picker";
import { report, reportDeath, tell } from "./messages";
import type { Status } from "./protocol";
import { Results } from "./results";
import type { Search } from "./rows";
import { Server } from "./server";
import { describe, statusBarItem } from "./status";

const LONGEST_SEED = 300;

let stopServer: (() => Promise<void>) | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("fc-lsp", { log: true });
  const server = new Server(context, log);
  const history = new History(context.workspaceState);
  const results = new Results();
  const deep = new DeepSearch(server, history, results);
  let picker: Picker | undefined;
  let installing: Thenable<boolean> | undefined;
  stopServer = () => server.stop();
  server.onDied(reportDeath);

  async function pick(start: string | Search, activeRow?: number) {
    if (picker?.isOpen) await picker.close();
    picker = new Picker(server, history, results, start, activeRow);
  }

  // A key binding may pass a query. Menus pass other things.
  const commands: Record<string, (argument: unknown) => unknown> = {
    search: (query) => pick(typeof query === "string" ? query : selectedText()),
    resume: () => pick(history.last?.search ?? history.queries[0] ?? "", history.last?.activeRow),
    undoPreview: () => picker?.close(),
    related: async () => pick(await related(server)),
    async deepSearch(given) {
      const open = picker?.isOpen ? picker : undefined;
      const typed = typeof given === "string" ? given : open?.query;
      await open?.close();
      const query = typed || (await askDeepQuery(selectedText() || history.queries[0]));
      if (query) await deep.run(query);
    },
    cancel: () => deep.cancel(),
    clearResults: () => results.clear(),
    async status() {
      const uri = vscode.window.activeTextEditor?.document.uri;
      const status = await server.request<Status>("fc/status", uri?.scheme === "file" ? { uri: uri.toString() } : {});
      tell(describe(status));
    },
    reindex: () => server.execute("fc.reindex"),
    async revokeConsent() {
      await server.execute("fc.revokeRemote");
      tell("Deep search will ask again before it sends code from this workspace.");
    },
    restart: () => server.stop().then(() => server.client()),
    async install() {
      if (installing) return;
      try {
        installing = server.stop().then(() => install(context, log));
        if (!(await installing)) return;
      } finally {
        installing = undefined;
      }
      await server.client();
      tell("fc-lsp is installed. Run “fc-lsp: Search Code” to search.");
    },
    showLog: () => log.show(),
  };

  context.subscriptions.push(
    log,
    results,
    statusBarItem(server),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (["fc-lsp.path", "fc-lsp.settings"].some((name) => change.affectsConfiguration(name))) void server.stop();
    }),
    ...Object.entries(commands).map(([name, run]) =>
      vscode.commands.registerCommand(`fc-lsp.${name}`, (argument) =>
        Promise.resolve(argument).then(run).catch(report),
      ),
    ),
  );
}

export function deactivate(): Promise<void> | undefined {
  return stopServer?.();
}

function selectedText(): string {
  const editor = vscode.window.activeTextEditor;
  return editor?.document.getText(editor.selection).replace(/\s+/g, " ").trim().slice(0, LONGEST_SEED) ?? "";
}

async function askDeepQuery(value: string | undefined): Promise<string | undefined> {
  const prompt = "Ask a question about this code. Deep search sends code to Windsurf, once you have allowed it.";
  return (await vscode.window.showInputBox({ title: "Deep Search", prompt, value }))?.trim();
}

async function related(server: Server): Promise<Search> {
  const editor = vscode.window.activeTextEditor;
  if (!editor) throw new Error("Open a file, and put the cursor in the code to compare with.");
  const { document, selection } = editor;
  const convert = (await server.client()).code2ProtocolConverter;
  const params = {
    textDocument: convert.asTextDocumentIdentifier(document),
    range: convert.asRange(selection),
    wait: true,
  };
  const result = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: "Finding related code" },
    () => server.search("fc/related", params),
  );
  return { title: `Related to ${basename(document.fileName)}:${selection.start.line + 1}`, result };
}
