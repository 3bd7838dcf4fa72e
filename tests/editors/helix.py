"""The real Helix in a terminal of its own."""

import re

from tests.editors.terminal import Terminal
from tests.support.sandbox import eventually

_PICKER_HEADER = "│   kind "
_PICKER_ROW = re.compile(
    r"│ [> ] \w+ +(?P<name>\S.*?) +(?P<container>fc-lsp|deep|FC_\w+|definition|call|reference|import) +(?P<path>\S+) *│"
)


class Helix(Terminal):
    def __init__(self, box, file, size=(230, 30), folder=""):
        super().__init__(box, ["hx", file], size, folder)
        self.wait_for("NOR")

    def command(self, line):
        self.type(f":{line}\r")

    def search(self, query):
        self.type(f" S{query}")

    def glimpse(self, query, condition):
        """Whether a search soon meets the condition. Safe to call while no server has started."""
        # With no picker to take it, `v` changes the mode. Helix's own message would go when a server's progress ends.
        self.type(" Sv")
        self.until(lambda: re.search(f"{_PICKER_HEADER}| SEL ", self.screen()))
        if _PICKER_HEADER not in self.screen():
            self.type("v")
            self.wait_for("NOR")
            return False
        self.press("BSpace")
        self.type(query)
        try:
            return eventually(condition, timeout=1)
        except AssertionError:
            return False
        finally:
            self.close_picker()

    def close_picker(self):
        """Escape would join the next key into an Alt chord."""
        self.press("C-c")
        self.until(lambda: _PICKER_HEADER not in self.screen())

    def rows(self):
        """The name, container and path of each of fc-lsp's rows in the symbol picker."""
        return [row.groups() for row in _PICKER_ROW.finditer(self.screen())]

    def wait_for_cursor(self, path, line, column):
        self.until(lambda: re.search(rf"NOR +\S? +{re.escape(path)} .* {line}:{column}\b", self.screen()))
