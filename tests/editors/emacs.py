"""The real Emacs, typed at through its terminal and asked about its state through its socket."""

import json
import os
from pathlib import Path

from tests.editors.conftest import give_up, require
from tests.editors.terminal import PROJECT
from tests.editors.thin_clients import Editor, documented, rows_on
from tests.support.sandbox import write_files

WITH_PACKAGE = f"(load {json.dumps(str(PROJECT / 'editors/emacs/fc-lsp.el'))} nil t)"
_QUIET = """
(setq package-archives nil package-check-signature nil
      native-comp-jit-compilation nil native-comp-enable-subr-trampolines nil
      inhibit-startup-screen t auto-save-default nil suggest-key-bindings nil completions-max-height 25)
"""
_LISTEN = """
(require 'server)
(setq server-use-tcp t server-host "127.0.0.1" server-auth-dir "~/server")
(add-hook 'window-setup-hook #'server-start)
"""


def with_consult(*modes):
    """FC_LSP_EMACS_PACKAGES names a folder that holds Consult, Vertico and Compat."""
    folders = list(Path(os.environ.get("FC_LSP_EMACS_PACKAGES", os.devnull)).glob("*"))
    if not folders:
        give_up("set FC_LSP_EMACS_PACKAGES as .ci/emacs.sh does")
    paths = "".join(f"(add-to-list 'load-path {json.dumps(str(folder))})" for folder in folders)
    setup = '(autoload (quote vertico-mode) "vertico")' + "".join(f"({mode})" for mode in modes)
    return paths + setup + WITH_PACKAGE + documented("emacs.md", "keymap-global-set")


def eglot_with(command):
    """Eglot manages Python buffers with this server."""
    program = " ".join(map(json.dumps, command))
    return f"""(require 'eglot)
        (setq eglot-server-programs '((python-mode {program})))
        (add-hook 'python-mode-hook #'eglot-ensure)"""


class Emacs(Editor):
    def __init__(self, box, *files, init=WITH_PACKAGE, **terminal):
        write_files(box.home / ".emacs.d", {"early-init.el": _QUIET, "init.el": init + _LISTEN})
        super().__init__(box, [require("emacs"), "--no-site-file", "-nw", *files], **terminal)

    def is_ready(self):
        return (self.box.home / "server/server").exists()

    def get(self, form):
        """The value of a form in the selected window's buffer. Lists must be vectors."""
        value = f"(with-current-buffer (window-buffer) (json-serialize (vector {form}) :null-object nil))"
        call = f"(let ((coding-system-for-write 'utf-8)) (write-region {value} nil \"~/value.json\" nil 'quiet))"
        self.run_at_home("emacsclient", "--server-file", self.box.home / "server/server", "--eval", call)
        return json.loads((self.box.home / "value.json").read_bytes())[0]

    def command(self, name):
        self.press("M-x")
        self.type(f"{name}\r")

    def ask(self, command, query):
        self.command(command)
        self.type(f"{query}\r")

    def hits(self, prompt):
        """Tag, title, path and line of the listed rows, from the top down, once the prompt shows."""
        self.wait_for(prompt)
        return list(self.until(lambda: rows_on(self.screen())).values())

    def search(self, query):
        self.ask("fc-lsp-search", query)
        return self.hits(f"Hits for {query[:30]}")

    def quit(self):
        """C-g would also drop the keys that follow it."""
        self.press("C-]")
        self.until(lambda: self.get("(minibuffer-depth)") == 0)

    def cursor(self):
        """The file, the line, and the text before point."""
        file = f"(and buffer-file-name (file-relative-name buffer-file-name {json.dumps(str(self.box.root))}))"
        return tuple(self.get(f"(vector {file} (line-number-at-pos) (buffer-substring (pos-bol) (point)))"))
