// Installs the copy of the server that is packaged with the extension.
import { execFile } from "node:child_process";
import { mkdir, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { type ExtensionContext, type LogOutputChannel, ProgressLocation, window } from "vscode";
import { findProgram, ownEnvironment } from "./executable";

type Run = (program: string, ...args: string[]) => Promise<void>;

const PYTHONS = ["python3", "python", "py", "python3.13", "python3.12", "python3.11"];

/** False if the user cancelled. */
export function install(context: ExtensionContext, log: LogOutputChannel): Thenable<boolean> {
  const { root, scripts } = ownEnvironment(context);
  const [cwd, python, source] = [dirname(root), join(scripts, "python"), context.asAbsolutePath("dist/server")];
  const options = { location: ProgressLocation.Notification, title: "Installing fc-lsp", cancellable: true };
  return window.withProgress(options, async (_, token) => {
    const abort = new AbortController();
    token.onCancellationRequested(() => abort.abort());
    const run: Run = async (program, ...args) => {
      log.info([program, ...args].join(" "));
      const { stdout, stderr } = await promisify(execFile)(program, args, { cwd, signal: abort.signal });
      log.info(stdout + stderr);
    };
    await rm(cwd, { recursive: true, force: true });
    await mkdir(cwd, { recursive: true });
    const uv = await findProgram("uv");
    const base = uv ?? (await findPython(run));
    try {
      if (uv) {
        await run(uv, "venv", "--python", ">=3.11", root);
        await run(uv, "pip", "install", "--python", root, source);
      } else {
        await run(base, "-m", "venv", root);
        await run(python, "-m", "pip", "install", source);
      }
      return true;
    } catch (error) {
      await rm(root, { recursive: true, force: true, maxRetries: 3 });
      if (token.isCancellationRequested) return false;
      log.error(String(error));
      throw new Error("Installing fc-lsp failed. The log has the installer's output.", { cause: error });
    }
  });
}

async function findPython(run: Run): Promise<string> {
  const check = "import ensurepip, sys; sys.exit(sys.version_info < (3, 11))";
  for (const python of await Promise.all(PYTHONS.map((name) => findProgram(name)))) {
    if (!python) continue;
    try {
      await run(python, "-c", check);
      return python;
    } catch {
      // Too old, or without venv: the next may do.
    }
  }
  throw new Error("Installing fc-lsp needs uv, or Python 3.11 or later with venv. Install either, then try again.");
}
