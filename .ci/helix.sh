# Sourced by .ci/run. Installs Helix and tmux for tests/editors/test_helix.py.
[ -x "$tools/helix/bin/hx" ] || micromamba create --yes --quiet --prefix "$tools/helix" --channel conda-forge helix=25.07.1
command -v tmux >/dev/null || { apt-get update -qq && apt-get install -y -qq tmux; }
export PATH="$PATH:$tools/helix/bin"
