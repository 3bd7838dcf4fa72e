"""A program in a terminal of its own, to be typed at and read from the screen."""

import subprocess
from pathlib import Path

from tests.editors.conftest import require
from tests.support.sandbox import eventually

PROJECT = Path(__file__).resolve().parents[2]


class Terminal:
    def __init__(self, box, command, size=(190, 40), folder=""):
        # A socket's path may be only about 100 bytes long, so it is given relative to the home folder.
        self._tmux = [require("tmux"), "-u", "-f", "/dev/null", "-S", "tmux.socket"]
        self.box = box
        self._control("new-session", "-d", "-c", box.root / folder, "-x", size[0], "-y", size[1], *command)

    def run_at_home(self, *command):
        done = subprocess.run(
            list(map(str, command)),
            env=self.box.env | {"LANG": "C.UTF-8"},
            cwd=self.box.home,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=30,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def _control(self, *arguments):
        return self.run_at_home(*self._tmux, *arguments)

    def screen(self, *options):
        return self._control("capture-pane", "-p", *options)

    def paste(self, text):
        """As a terminal does, in brackets."""
        self._control("set-buffer", "--", text)
        self._control("paste-buffer", "-p")

    def type(self, text):
        self._control("send-keys", "-l", "--", text)

    def press(self, *keys):
        """Keys as tmux names them, such as `C-o` and `Down`."""
        self._control("send-keys", *keys)

    def until(self, condition):
        try:
            return eventually(condition)
        except (AssertionError, subprocess.TimeoutExpired) as error:
            raise AssertionError(f"The screen shows:\n{self.screen()}") from error

    def wait_for(self, text):
        """The text may be wrapped between its words."""
        self.until(lambda: text in " ".join(self.screen().split()))

    def close(self):
        self._control("kill-server")
