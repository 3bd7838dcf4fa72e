// Installs the copy of the server that is packaged with the extension.
import { execFile } from "node:child_process";
import { mkdir, readdir, readlink, rm, symlink } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { type ExtensionContext, type LogOutputChannel, ProgressLocation, window } from "vscode";
import { findProgram, ownEnvironment, scriptsOf } from "./executable";

type Run = (program: string, ...args: string[]) => Promise<void>;

const PYTHONS = ["python3", "python", "py", "python3.13", "python3.12", "python3.11"];

/** False if the user cancelled. The environment is made beside the old one, and linked to once it works. */
export function install(context: ExtensionContext, log: LogOutputChannel): Thenable<boolean> {
  const link = ownEnvironment(context);
  const [cwd, root, source] = [dirname(link), `${link}-${Date.now()}`, context.asAbsolutePath("dist/server")];
  const options = { location: ProgressLocation.Notification, title: "Installing fc-lsp", cancellable: true };
  return window.withProgress(options, async (_, token) => {
    const abort = new AbortController();
    token.onCancellationRequested(() => abort.abort());
    const run: Run = async (program, ...args) => {
      log.info([program, ...args].join(" "));
      const { stdout, stderr } = await promisify(execFile)(program, args, { cwd, signal: abort.signal });
      log.info(stdout + stderr);
    };
    await mkdir(cwd, { recursive: true });
    const uv = await findProgram("uv");
    const base = uv ?? (await findPython(run));
    try {
      if (uv) {
        await run(uv, "venv", "--python", ">=3.11", root);
        await run(uv, "pip", "install", "--python", root, source);
      } else {
        await run(base, "-m", "venv", root);
        await run(join(scriptsOf(root), "python"), "-m", "pip", "install", source);
      }
      await run(join(scriptsOf(root), "fc-lsp"), "--version");
      await rm(link, { recursive: true, force: true });
      await symlink(root, link, "junction");
      return true;
    } catch (error) {
      await rm(root, { recursive: true, force: true, maxRetries: 3 });
      if (token.isCancellationRequested) return false;
      log.error(String(error));
      throw new Error("Installing fc-lsp failed. The log has the installer's output.", { cause: error });
    }
  });
}

export async function removeOldInstalls(context: ExtensionContext): Promise<void> {
  const link = ownEnvironment(context);
  const inUse = [link, resolve(await readlink(link))];
  const all = (await readdir(dirname(link))).map((name) => join(dirname(link), name));
  // Windows keeps one that another window still runs.
  await Promise.allSettled(all.filter((path) => !inUse.includes(path)).map((path) => rm(path, { recursive: true })));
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
