"""What the tests of the Neovim and Emacs clients expect alike."""

import re
import shlex
import shutil
import sys
import threading

import psutil
import pytest

from tests.editors.terminal import PROJECT, Terminal
from tests.support.sandbox import eventually
from tests.support.windsurf import answer

START = "src/billing/refund.py"
QUERY = "total price of an invoice"
# The name follows characters of several widths, so each way of counting columns gives another number.
WIDE = {"src/wide.js": 'console.log("é😀"); function levitateZeppelin() {}\n'}
WIDE_PREFIX = 'console.log("é😀"); function '
UNSAVED = "def juggle_flamingos(): return 1"
AWKWARD_NAME = "~ $HOME %s #1 `touch ran`|$(touch ran) [é]*:7:\x1b[31m\n!touch ran.py"
AWKWARD = {AWKWARD_NAME: "\n\ndef polish_meteorite():\n    return 1\n"}
AWKWARD_QUERY = "polish_meteorite %s %{1} `touch ran` $(touch ran) | !touch ran"
DEEP_HIT = ("deep", "src/auth/session.rb")

TRACE = """Traceback (most recent call last):
  File "/opt/shop/src/billing/refund.py", line 8, in refund_amount
    return invoice.total_price(tax_rate) - 2
  File "/opt/shop/src/billing/invoice.py", line 13, in total_price
    return subtotal * (1 + tax_rate)
TypeError: unsupported operand"""
USES = ["definition", "call", "reference", "import", "import"]  # Of `Invoice`.
GROUPS = ["Definitions", "Calls", "References", "Imports"]

_ROW = re.compile(r"(?m)^\D*?(\d+) (?:\[(\w+)\] )?(\S*)  .*  (\S.*?):(\d+)\W*$")


class Editor(Terminal):
    def wait_for_cursor(self, *place):
        """As much as is given of the subclass's `cursor()`."""
        self.until(lambda: self.cursor()[: len(place)] == place)


def rows_of(result):
    """Tag, title, path and line of the server's own hits."""
    return [
        (hit.get("use", ""), hit["title"] * (hit["kind"] != 1), hit["path"], hit["selectionRange"]["start"]["line"] + 1)
        for hit in result["hits"]
    ]


def related_to_lines(server, first, last):
    selection = {"start": {"line": first - 1, "character": 0}, "end": {"line": last, "character": 0}}
    return rows_of(server.related(START, first, range=selection, limit=20))


def rows_on(screen):
    """The same for the rows of a picker, from the top of the screen down, with each one's rank."""
    return {int(rank): (tag, title, path, int(line)) for rank, tag, title, path, line in _ROW.findall(screen)}


def starter(editor_class):
    """A fixture that starts the editor in the sample project, and closes it after the test."""

    @pytest.fixture
    def start(project, request):
        def open_editor(*files, **options):
            editor = editor_class(project, *files, **options)
            request.addfinalizer(editor.close)
            editor.until(editor.is_ready)
            return editor

        return open_editor

    return start


def hold_answer(service):
    """The service names `DEEP_HIT`, but only once the returned function is called."""
    released = threading.Event()
    service.script(lambda _: released.wait(60) and answer((DEEP_HIT[1], 2, 4)))
    return released.set


class SlowRefiner:
    """Puts `slow_refiner.py` in the place of the link to `fc-lsp`."""

    def __init__(self, box, link):
        self._home = box.home
        link.unlink()
        link.write_text(
            f"#!/bin/sh\nexec {shlex.join([sys.executable, str(PROJECT / 'tests/editors/slow_refiner.py')])}\n"
        )
        link.chmod(0o755)

    def hold(self):
        for name in ("refining", "may-answer", "answered"):
            (self._home / name).unlink(missing_ok=True)

    def wait_until_asked(self):
        eventually((self._home / "refining").exists)

    def answer(self):
        (self._home / "may-answer").touch()
        eventually((self._home / "answered").exists)


def kill_server(editor_id):
    children = psutil.Process(editor_id).children()
    next(child for child in children if any(part.endswith(("/fc-lsp", "fc_lsp")) for part in child.cmdline())).kill()


def documented(page, containing):
    """The first block of code on a page of the manual that holds this text."""
    blocks = re.findall(r"```\w+\n(.*?)```", (PROJECT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL)
    return next(block for block in blocks if containing in block)


def clone_with(box, folder):
    """A git repository that holds this folder of ours as it is now, committed or not."""
    clone = box.home / "fc-lsp"
    shutil.copytree(PROJECT / folder, clone / folder)
    for command in (["init"], ["add", "."], ["commit", "-m", "Copy"]):
        box.git(*command, cwd=clone)
    return clone
