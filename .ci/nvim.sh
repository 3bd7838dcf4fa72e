# Sourced by .ci/run: installs Neovim and its linters in $tools, puts Neovim on PATH and lints the plugin.
[ -x "$tools/nvim/bin/selene" ] ||
    micromamba create --yes --quiet -p "$tools/nvim" -c conda-forge nvim=0.12.2 selene stylua
command -v tmux >/dev/null || { apt-get update --quiet && apt-get install --yes --quiet tmux; }
mkdir -p "$tools/nvim-bin"
ln -sf "$tools/nvim/bin/nvim" "$tools/nvim-bin"
export PATH="$tools/nvim-bin:$PATH"

(cd editors/nvim && "$tools/nvim/bin/selene" . && "$tools/nvim/bin/stylua" --check .)
