// Bundles the extension, and beside it the server's source, from which "Install Server" installs.
import { cpSync, rmSync } from "node:fs";
import { buildSync } from "esbuild";

rmSync("dist", { recursive: true, force: true });
buildSync({
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.js",
  bundle: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
});
for (const name of ["pyproject.toml", "README.md", "LICENSE", "fc_lsp"]) {
  cpSync(`../../${name}`, `dist/server/${name}`, { recursive: true, filter: (path) => !path.endsWith("__pycache__") });
}
