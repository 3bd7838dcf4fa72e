"""The real Helix in a terminal of its own."""

import re
import subprocess

from tests.support.sandbox import eventually

_PICKER_HEADER = "│   kind "
_PICKER_ROW = re.compile(r"│ [> ] \w+ +(?P<name>\S.*?) +(?P<container>fc-lsp|deep|FC_\w+) +(?P<path>\S+) *│")


class Helix:
    def __init__(self, box, file, size=(230, 30)):
        # A socket's path may be only about 100 bytes long, so this one is relative to the home folder.
        self._tmux = ["tmux", "-u", "-f", "/dev/null", "-S", "tmux.socket"]
        self._box = box
        self._run("new-session", "-d", "-c", box.root, "-x", size[0], "-y", size[1], "hx", file)
        self.wait_for(file)

    def _run(self, *arguments):
        command = [*self._tmux, *map(str, arguments)]
        return subprocess.run(
            command, env=self._box.env, cwd=self._box.home, check=True, capture_output=True, encoding="utf-8"
        ).stdout

    def screen(self, *options):
        return self._run("capture-pane", "-p", *options)

    def type(self, text):
        self._run("send-keys", "-l", "--", text)

    def press(self, *keys):
        self._run("send-keys", *keys)

    def command(self, line):
        self.type(f":{line}\r")

    def until(self, condition):
        try:
            return eventually(condition)
        except AssertionError as error:
            raise AssertionError(f"Helix shows:\n{self.screen()}") from error

    def wait_for(self, text):
        self.until(lambda: text in self.screen())

    def search(self, query):
        self.type(f" S{query}")

    def glimpse(self, query, condition):
        """Whether a search soon meets the condition. Safe to call while no server has started."""
        self.type(" S")
        self.until(lambda: re.search(f"{_PICKER_HEADER}|No configured language server", self.screen()))
        if _PICKER_HEADER not in self.screen():
            # Replace the message, so that the next try does not read this one.
            self.command("echo waiting")
            self.wait_for("\nwaiting")
            return False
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

    def close(self):
        self._run("kill-server")
