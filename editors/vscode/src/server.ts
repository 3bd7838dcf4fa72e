// The language server's life. It starts on first use, and again on the next use after it has died.
import { homedir } from "node:os";
import * as vscode from "vscode";
import { CloseAction, ErrorAction, LanguageClient } from "vscode-languageclient/node";
import { findServer } from "./executable";
import type { SearchResult, Status } from "./protocol";

export type Health = Status | "idle" | "starting" | "stopped";

/** The user has already been told, through `onDied`. */
export class ServerDied extends Error {}

class QuietClient extends LanguageClient {
  /** Log only: the library's own messages do not say what to do. */
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

export class Server {
  private readonly healthChanged = new vscode.EventEmitter<Health>();
  private readonly died = new vscode.EventEmitter<void>();
  readonly onHealth = this.healthChanged.event;
  readonly onDied = this.died.event;
  private running?: Promise<LanguageClient>;
  private stopping: Promise<void> = Promise.resolve();

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  client(): Promise<LanguageClient> {
    if (!this.running) {
      const running: Promise<LanguageClient> = this.start(() => {
        if (this.forget(running, "stopped")) this.died.fire();
      });
      running.catch(() => this.forget(running, "idle"));
      this.running = running;
    }
    return this.running;
  }

  async request<Result>(method: string, params: object, token?: vscode.CancellationToken): Promise<Result> {
    const running = this.client();
    const client = await running;
    try {
      return await (token
        ? client.sendRequest<Result>(method, params, token)
        : client.sendRequest<Result>(method, params));
    } catch (error) {
      throw this.running === running ? error : new ServerDied("The server stopped.");
    }
  }

  search(method: "fc/search" | "fc/related", params: object, token?: vscode.CancellationToken): Promise<SearchResult> {
    const limit = vscode.workspace.getConfiguration("fc-lsp").get<number>("limit");
    return this.request(method, { limit, ...params }, token);
  }

  execute(command: string): Promise<unknown> {
    return this.request("workspace/executeCommand", { command });
  }

  stop(): Promise<void> {
    const running = this.running;
    if (running) {
      this.forget(running, "idle");
      // One that never started, or will not answer, is ended by the library.
      this.stopping = running.then((client) => client.dispose()).catch(() => undefined);
    }
    return this.stopping;
  }

  private forget(running: Promise<LanguageClient>, health: Health): boolean {
    if (this.running !== running) return false;
    this.running = undefined;
    this.healthChanged.fire(health);
    return true;
  }

  private async start(onDeath: () => void): Promise<LanguageClient> {
    // Two clients cannot register the server's commands at once.
    await this.stopping;
    const command = await findServer(this.context);
    this.log.info(`Starting ${command}`);
    this.healthChanged.fire("starting");
    const settings = vscode.workspace.getConfiguration("fc-lsp").get<object>("settings");
    const client = new QuietClient(
      "fc-lsp",
      "fc-lsp",
      // In the workspace, a version manager's shim would let the repository choose the Python.
      { command, options: { cwd: homedir() } },
      {
        documentSelector: [{ scheme: "file" }],
        initializationOptions: { ...settings, workspaceSymbols: false },
        initializationFailedHandler: () => false,
        outputChannel: this.log,
        errorHandler: {
          error: () => ({ action: ErrorAction.Continue, handled: true }),
          closed: () => {
            onDeath();
            return { action: CloseAction.DoNotRestart, handled: true };
          },
        },
      },
    );
    client.onNotification("fc/statusChanged", (status: Status) => this.healthChanged.fire(status));
    try {
      await client.start();
    } catch (error) {
      onDeath();
      throw new ServerDied("The server did not start.", { cause: error });
    }
    return client;
  }
}
