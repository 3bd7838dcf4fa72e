# Sourced by .ci/run. Installs VS Code's workbench and a browser for it, then lints and packages the extension.
[ -x "$tools/code-server/bin/code-server" ] ||
    micromamba create --yes --quiet --prefix "$tools/code-server" --channel conda-forge code-server=4.114.0
command -v chromium >/dev/null || { apt-get update -qq && apt-get install -y -qq --no-install-recommends chromium fonts-dejavu-core; }
export PATH="$PATH:$tools/code-server/bin"

npm --prefix editors/vscode ci --ignore-scripts --no-audit --no-fund --loglevel=error
npm --prefix editors/vscode run lint
npm --prefix editors/vscode run package
