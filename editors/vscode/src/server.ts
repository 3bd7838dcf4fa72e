// The language server's life. It starts on first use, and again on the next use after it has died.
import { realpath } from "node:fs/promises";
import { homedir } from "node:os";
import * as vscode from "vscode";
import {
  CloseAction,
  ErrorAction,
  type InitializeParams,
  LanguageClient,
  ShowMessageRequest,
  type ShowMessageRequestParams,
} from "vscode-languageclient/node";
import { findServer, MissingServer } from "./executable";
import { CAPABILITIES, type SearchResult, type Status } from "./protocol";
import { withLines } from "./text";

export const SCHEMES = ["file", "untitled"];

export type Health = Status | "idle" | "starting" | "stopped";

/** The user has already been told, through `onDied`. */
export class ServerDied extends Error {}

export function serverSettings(): object {
  return vscode.workspace.getConfiguration("fc-lsp").get("settings", {});
}

class Client extends LanguageClient {
  protected override fillInitializeParams(params: InitializeParams): void {
    super.fillInitializeParams(params);
    params.capabilities.experimental = { fc: CAPABILITIES };
  }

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
  /** The latest question about consent. True once the user has allowed deep search. */
  consent?: Thenable<boolean>;
  private running?: Promise<LanguageClient>;
  private program?: string;
  private replacing?: Promise<boolean>;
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

  async search(
    method: "fc/search" | "fc/related" | "fc/uses",
    params: Record<string, unknown> & { query?: string },
    token?: vscode.CancellationToken,
  ): Promise<SearchResult> {
    const query = params.query && withLines(params.query);
    // Uses are not ranked, so the first few would not do.
    const isRanked = method !== "fc/uses" && !query?.includes("uses:");
    const limit = isRanked ? vscode.workspace.getConfiguration("fc-lsp").get<number>("limit") : undefined;
    const result = await this.request<SearchResult>(method, { limit, ...params, query }, token);
    // Kept lists are stored, and nothing shows these.
    for (const hit of result.hits) Reflect.deleteProperty(hit, "preview");
    return result;
  }

  sendSettings(): void {
    this.running
      ?.then((client) =>
        client.sendNotification("workspace/didChangeConfiguration", { settings: { "fc-lsp": serverSettings() } }),
      )
      .catch(() => undefined);
  }

  /** Runs one install at a time. Meanwhile the old server goes on, and a search that finds none waits. */
  async replace(install: () => Thenable<boolean>): Promise<boolean> {
    if (this.replacing) return false;
    this.replacing = Promise.resolve(install()).finally(() => (this.replacing = undefined));
    return this.replacing;
  }

  /** Goes over to the program that would be found now, unless that is the one running. */
  async renew(): Promise<void> {
    await this.running?.catch(() => undefined);
    if (this.program !== (await realpath(await findServer(this.context)))) await this.stop();
    await this.client();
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
    const command = await findServer(this.context).catch(async (error: unknown) => {
      if (!this.replacing) throw error;
      await this.replacing.catch(() => undefined);
      return findServer(this.context);
    });
    this.program = await realpath(command);
    this.log.info(`Starting ${command}`);
    this.healthChanged.fire("starting");
    const client = new Client(
      "fc-lsp",
      "fc-lsp",
      // In the workspace, a version manager's shim would let the repository choose the Python.
      { command, options: { cwd: homedir() } },
      {
        documentSelector: SCHEMES.map((scheme) => ({ scheme })),
        initializationOptions: () => ({ "fc-lsp": serverSettings(), workspaceSymbols: false }),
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
    client.onRequest(ShowMessageRequest.type, (question) => this.askConsent(question));
    try {
      await client.start();
    } catch (error) {
      onDeath();
      throw new ServerDied("The server did not start.", { cause: error });
    }
    const offered = client.initializeResult?.capabilities.experimental as { fc?: { rows?: boolean } } | undefined;
    if (!offered?.fc?.rows) {
      void this.stop();
      await client.dispose();
      throw new MissingServer(`The server at ${command} is older than this extension. Update it, or install ours.`);
    }
    return client;
  }

  /** A notification would hide itself after some seconds. */
  private async askConsent({ message, actions = [] }: ShowMessageRequestParams) {
    const buttons = actions.map(({ title }, index) => ({ title, isCloseAffordance: index === 0 }));
    const answer = vscode.window.showWarningMessage("Allow deep search?", { modal: true, detail: message }, ...buttons);
    this.consent = answer.then((choice) => choice?.isCloseAffordance === false);
    const choice = await answer;
    return choice ? { title: choice.title } : null;
  }
}
