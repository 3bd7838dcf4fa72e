// Wires the commands to the parts.
import { basename } from "node:path";
import * as vscode from "vscode";
import { offerToAgents } from "./agents";
import { DeepSearch } from "./deep";
import { chosenPath } from "./executable";
import { History } from "./history";
import { install, removeOldInstalls } from "./install";
import { report, reportDeath, reportUnusedInstall, tell } from "./messages";
import { activeUri, show, targetOf } from "./navigation";
import { clipboardText, selectedText, terminalText, withPastedLines } from "./pasting";
import { Picker } from "./picker";
import { registerPreviews } from "./preview";
import type { Hit, Status } from "./protocol";
import { Results } from "./results";
import type { Search } from "./rows";
import { SCHEMES, Server } from "./server";
import { describe, statusBarItem } from "./status";
import { onOneLine } from "./text";

let stopServer: (() => Promise<void>) | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("fc-lsp", { log: true });
  const server = new Server(context, log);
  const history = new History(context.workspaceState);
  const results = new Results(context.workspaceState);
  const deep = new DeepSearch(server, history, results);
  let picker: Picker | undefined;
  stopServer = () => server.stop();
  server.onDied(reportDeath);

  async function pick(start: string | Search, activeRow?: number) {
    await picker?.close();
    picker = new Picker(server, history, results, start, activeRow);
  }

  // A key binding may pass a query. Menus pass other things.
  const commands: Record<string, (argument: unknown) => unknown> = {
    search: (query) => pick(typeof query === "string" ? onOneLine(query) : selectedText()),
    searchClipboard: async () => pick(await clipboardText()),
    searchTerminalSelection: async () => pick(await terminalText()),
    resume: () => pick(history.last?.search ?? history.queries[0] ?? "", history.last?.activeRow),
    closePicker: () => picker?.close(),
    openHit: async (hit) => show(await targetOf(hit as Hit), { preview: true }),
    related: async () => pick(await aboutCursor(server, "fc/related")),
    uses: async () => pick(await aboutCursor(server, "fc/uses")),
    async deepSearch(given) {
      const open = picker?.isOpen ? picker : undefined;
      const typed = typeof given === "string" ? onOneLine(given) : open?.query;
      await open?.close();
      const query = typed || (await askDeepQuery(selectedText() || history.queries[0]));
      if (query) await deep.run(query);
    },
    cancel: () => deep.cancel(),
    clearResults: () => results.clear(),
    async status() {
      const uri = activeUri();
      const isSearchable = uri && SCHEMES.includes(uri.scheme);
      const status = await server.request<Status>("fc/status", isSearchable ? { uri: uri.toString() } : {});
      tell(describe(status) + (uri && !isSearchable ? ` ${basename(uri.path)} is no file, so it is not indexed.` : ""));
    },
    reindex: () => reindex(server),
    async allowConsent() {
      tell((await server.request<{ message: string }>("fc/consent", {})).message);
    },
    async revokeConsent() {
      await server.execute("fc.revokeRemote");
      tell("Deep search will ask again before it sends code from this workspace.");
    },
    restart: () => server.stop().then(() => server.client()),
    async install() {
      if (!(await server.replace(() => install(context, log)))) return;
      if (chosenPath()) return reportUnusedInstall();
      await server.renew();
      await removeOldInstalls(context);
      tell("fc-lsp is installed. Run “fc-lsp: Search Code” to search.");
    },
    forgetPath: () => vscode.workspace.getConfiguration("fc-lsp").update("path", undefined, true),
    showLog: () => log.show(),
  };

  context.subscriptions.push(
    log,
    results,
    statusBarItem(server),
    registerPreviews(),
    ...offerToAgents(context),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("fc-lsp.path")) void server.stop();
      else if (change.affectsConfiguration("fc-lsp.settings")) server.sendSettings();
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

function askDeepQuery(value = ""): Promise<string | undefined> {
  const box = vscode.window.createInputBox();
  const prompt = "Ask a question about this code. Deep search sends code to a model, once you have allowed it.";
  Object.assign(box, { title: "Deep Search", prompt, value });
  box.onDidChangeValue(async (after) => {
    const mended = await withPastedLines(value, (value = after));
    if (mended && value === after) box.value = value = mended;
  });
  box.show();
  return new Promise<string | undefined>((resolve) => {
    box.onDidAccept(() => resolve(box.value.trim()));
    box.onDidHide(() => resolve(undefined));
  }).finally(() => box.dispose());
}

async function aboutCursor(server: Server, method: "fc/related" | "fc/uses"): Promise<Search> {
  const editor = vscode.window.activeTextEditor;
  if (!editor) throw new Error("Open a file, and put the cursor in the code to ask about.");
  const { document, selection } = editor;
  const convert = (await server.client()).code2ProtocolConverter;
  const textDocument = convert.asTextDocumentIdentifier(document);
  let title = `Related to ${basename(document.fileName)}:${selection.start.line + 1}`;
  let params: Record<string, unknown> = { textDocument, range: convert.asRange(selection), wait: true };
  if (method === "fc/uses") {
    const word = selection.isEmpty ? document.getWordRangeAtPosition(selection.active) : selection;
    if (!word) throw new Error("Put the cursor on a name, or select one.");
    // By name, it also works in a notebook's cell or a diff.
    const name = document.getText(word).trim();
    [title, params] = [`Uses of ${name}`, { name, wait: true }];
  }
  const progress = { location: vscode.ProgressLocation.Window, title };
  const result = await vscode.window.withProgress(progress, () => server.search(method, params));
  return { title, request: { method, params }, result };
}

async function reindex(server: Server): Promise<void> {
  const progress = { location: vscode.ProgressLocation.Notification, title: "Rebuilding the index" };
  const { folders } = await vscode.window.withProgress(progress, async () => {
    await server.execute("fc.reindex");
    // The status of a path is given once the index has caught up.
    return server.request<Status>("fc/status", { uri: vscode.workspace.workspaceFolders?.[0]?.uri.toString() });
  });
  tell(`The index is rebuilt. Files: ${folders.reduce((sum, folder) => sum + folder.files, 0).toLocaleString()}.`);
}
