# Sourced by .ci/run: installs Emacs in $tools, puts it on PATH and lints the package.
[ -x "$tools/emacs/bin/emacs" ] || micromamba create --yes --quiet -p "$tools/emacs" -c conda-forge emacs=30.2
command -v tmux >/dev/null || { apt-get update --quiet && apt-get install --yes --quiet tmux; }
mkdir -p "$tools/emacs-bin"
ln -sf "$tools"/emacs/bin/{emacs,emacsclient} "$tools/emacs-bin"
export PATH="$tools/emacs-bin:$PATH"

emacs -Q --batch --eval '
  (progn
    (setq byte-compile-error-on-warn t
          byte-compile-dest-file-function (lambda (_) (make-temp-file "fc-lsp" nil ".elc")))
    (checkdoc-file "editors/emacs/fc-lsp.el")
    (kill-emacs (if (and (not (get-buffer "*Warnings*")) (byte-compile-file "editors/emacs/fc-lsp.el")) 0 1)))'
