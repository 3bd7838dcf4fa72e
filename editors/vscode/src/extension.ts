// Wires the commands to the parts.
import * as vscode from "vscode";
import { offerToAgents } from "./agents";
import { aboutCursor } from "./cursor";
import { askDeepQuery, DeepSearch } from "./deep";
import { chosenPath } from "./executable";
import { History } from "./history";
import { install, removeOldInstalls } from "./install";
import { report, reportDeath, reportUnusedInstall, tell } from "./messages";
import { show, targetOf } from "./navigation";
import { clipboardText, selectedText, terminalText } from "./pasting";
import { Picker } from "./picker";
import { registerPreviews } from "./preview";
import type { Hit } from "./protocol";
import { Results } from "./results";
import type { Search } from "./rows";
import { Server } from "./server";
import { reindex, showStatus, statusBarItem } from "./status";
import { onOneLine } from "./text";

let stopServer: (() => Promise<void>) | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("fc-lsp", { log: true });
  const server = new Server(context, log);
  const history = new History(context.workspaceState);
  const results = new Results(context.workspaceState);
  const deep = new DeepSearch(server, history, results);
  let path = chosenPath();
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
    status: () => showStatus(server),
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
      if (chosenPath()) {
        reportUnusedInstall();
        return;
      }
      await server.renew();
      await removeOldInstalls(context);
      tell("fc-lsp is installed. Run “fc-lsp: Search Code” to search.");
    },
    async forgetPath() {
      await vscode.workspace.getConfiguration("fc-lsp").update("path", undefined, true);
      await server.client();
    },
    showLog: () => log.show(),
  };

  context.subscriptions.push(
    log,
    results,
    statusBarItem(server),
    registerPreviews(),
    ...offerToAgents(context),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (path !== chosenPath()) void server.stop();
      else if (change.affectsConfiguration("fc-lsp.settings")) server.sendSettings();
      path = chosenPath();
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
