// Deep search runs in the background and fills the tree view, so the user can work on meanwhile.
import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { LSPErrorCodes, ProgressType, ResponseError, WorkDoneProgress } from "vscode-languageclient/node";
import type { History } from "./history";
import { tell } from "./messages";
import { withPastedLines } from "./pasting";
import { NO_RESULT, type SearchResult } from "./protocol";
import type { Results } from "./results";
import type { Search } from "./rows";
import type { Server } from "./server";
import { inert } from "./text";

const LOCAL_HITS = new ProgressType<SearchResult>();

export class DeepSearch {
  private running?: vscode.CancellationTokenSource;

  constructor(
    private readonly server: Server,
    private readonly history: History,
    private readonly results: Results,
  ) {}

  cancel(): void {
    this.running?.cancel();
  }

  async run(query: string): Promise<void> {
    await this.server.client();
    this.cancel();
    const job = new vscode.CancellationTokenSource();
    this.setRunning(job);
    const search: Search = { title: `Deep search: ${query}`, query, result: NO_RESULT };
    this.history.add(search);
    void this.results.add(search, "searching…");
    const options = { location: vscode.ProgressLocation.Notification, title: "Deep search", cancellable: true };
    try {
      search.result = await vscode.window.withProgress(options, async (progress, button) => {
        button.onCancellationRequested(() => job.cancel());
        this.server.consent = undefined;
        const result = await this.request(search, progress, job.token);
        // The server waits only so long for an answer, but the question stays.
        const isRefused = result.notices.some((notice) => notice.code === "FC_CONSENT_REQUIRED");
        const isAllowed = isRefused && (await Promise.resolve<boolean | undefined>(this.server.consent));
        return isAllowed ? this.request(search, progress, job.token) : result;
      });
      const { hits, notices } = search.result;
      this.results.update(search, `${hits.filter((hit) => hit.source === "remote").length} deep`);
      // Why the service was not used matters too much to leave below the hits.
      if (notices[0] && hits.every((hit) => hit.source === "local")) {
        tell(notices.map((notice) => notice.message).join(" "));
      }
    } catch (error) {
      const cancelled = error instanceof ResponseError && error.code === LSPErrorCodes.RequestCancelled;
      this.results.update(search, cancelled ? "cancelled" : "failed");
      if (!cancelled) throw error;
    } finally {
      if (this.running === job) this.setRunning(undefined);
    }
  }

  private async request(
    search: Search,
    progress: vscode.Progress<{ message: string }>,
    token: vscode.CancellationToken,
  ) {
    const client = await this.server.client();
    const [workDoneToken, partialResultToken] = [randomUUID(), randomUUID()];
    const listeners = vscode.Disposable.from(
      client.onProgress(WorkDoneProgress.type, workDoneToken, ({ message }) => {
        if (message) progress.report({ message: inert(message) });
      }),
      client.onProgress(LOCAL_HITS, partialResultToken, (local) => {
        search.result = local;
        this.results.update(search, "local hits so far…");
      }),
    );
    try {
      const params = { query: search.query, mode: "hybrid", wait: true, workDoneToken, partialResultToken };
      return await this.server.search("fc/search", params, token);
    } finally {
      listeners.dispose();
    }
  }

  private setRunning(job: vscode.CancellationTokenSource | undefined): void {
    this.running = job;
    void vscode.commands.executeCommand("setContext", "fc-lsp.deepRunning", job !== undefined);
  }
}

export function askDeepQuery(value = ""): Promise<string | undefined> {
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
