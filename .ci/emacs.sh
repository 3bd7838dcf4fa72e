# Sourced by .ci/run: installs Emacs, Consult and Vertico in $tools, puts Emacs on PATH and lints the package.
[ -x "$tools/emacs/bin/emacs" ] || micromamba create --yes --quiet -p "$tools/emacs" -c conda-forge emacs=30.2
command -v tmux >/dev/null || { apt-get update --quiet && apt-get install --yes --quiet tmux; }
mkdir -p "$tools/emacs-bin"
ln -sf "$tools"/emacs/bin/{emacs,emacsclient} "$tools/emacs-bin"
export PATH="$tools/emacs-bin:$PATH"

# Only unpacked, since installing them would bring Debian's own Emacs.
export FC_LSP_EMACS_PACKAGES=$tools/emacs-packages
[ -d "$FC_LSP_EMACS_PACKAGES" ] || (
    cd "$(mktemp -d)" && apt-get update --quiet && apt-get download --quiet elpa-{consult,vertico,compat} &&
        for package in *.deb; do dpkg --extract "$package" .; done &&
        mv usr/share/emacs/site-lisp/elpa-src "$FC_LSP_EMACS_PACKAGES"
)

emacs -Q --batch -L editors/emacs --eval '
  (let ((files (directory-files "editors/emacs" t "\\.el$")))
    (setq byte-compile-error-on-warn t
          byte-compile-dest-file-function (lambda (_) (make-temp-file "fc-lsp" nil ".elc")))
    (mapc (function checkdoc-file) files)
    (kill-emacs (if (and (not (get-buffer "*Warnings*")) (seq-every-p (function byte-compile-file) files)) 0 1)))'
