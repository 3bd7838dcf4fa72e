"""The real Neovim, typed at through its terminal and asked about its state through its socket."""

import json
import re

from tests.editors.conftest import OTHER_SERVER, require
from tests.editors.terminal import PROJECT
from tests.editors.thin_clients import Editor
from tests.support.sandbox import write_files

WITH_PLUGIN = f"vim.opt.runtimepath:append([[{PROJECT / 'editors/nvim'}]])\n"
WITH_OTHER_SERVER = f"""
vim.lsp.config("other", {{ cmd = vim.json.decode([[{json.dumps(OTHER_SERVER)} ]]), filetypes = {{ "python" }} }})
vim.lsp.enable("other")
"""
_TEXT = re.compile(r"(?:\[(\w+)\] )?(?:(\S+)(?:  |$))?")
_LISTEN = """
local folder = vim.fn.chdir(vim.env.HOME)
vim.fn.serverstart("./nvim.socket")
vim.fn.chdir(folder)
"""


class Neovim(Editor):
    def __init__(self, box, *files, init=WITH_PLUGIN, **terminal):
        write_files(box.home / ".config/nvim", {"init.lua": _LISTEN + init})
        super().__init__(box, [require("nvim"), "-n", "--", *files], **terminal)

    def is_ready(self):
        return (self.box.home / "nvim.socket").exists() and self.get("vim.v.vim_did_enter")

    def get(self, expression):
        """The value of a Lua expression. Neovim does not answer while a prompt waits for Enter."""
        call = "luaeval('vim.json.encode({{ {} }})')".format(expression.replace("'", "''"))
        values = json.loads(self.run_at_home("nvim", "--clean", "--server", "./nvim.socket", "--remote-expr", call))
        return values[0] if values else None

    def command(self, line):
        self.type(f":{line}\r")

    def quickfix(self):
        """Tag, title, path and line of each entry."""
        entries = self.get("vim.fn.getqflist()")
        return [(*_TEXT.match(each["text"]).groups(""), each["module"], each["lnum"]) for each in entries]

    def wait_for_list(self, title):
        self.until(lambda: self.get("vim.fn.getqflist({ title = 0 }).title") == title)
        return self.quickfix()

    def search(self, query):
        self.command(f"Fc search {query}")
        return self.wait_for_list(f"Fc search {query}")

    def cursor(self):
        """The file, the line, and the text before the cursor."""
        before = "vim.fn.getline('.'):sub(1, vim.fn.col('.') - 1)"
        return tuple(self.get(f"{{ vim.fn.expand('%:.'), vim.fn.line('.'), {before} }}"))
