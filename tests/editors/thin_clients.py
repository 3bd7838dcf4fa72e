"""What the tests of the Neovim and Emacs clients expect alike."""

import re
import shutil
import threading

import psutil
import pytest

from tests.editors.terminal import PROJECT, Terminal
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

_ROW = re.compile(r"(\d+) (local|deep) +(\S.*?)  +(\S+):(\d+)")


class Editor(Terminal):
    def wait_for_cursor(self, *place):
        """As much as is given of the subclass's `cursor()`."""
        self.until(lambda: self.cursor()[: len(place)] == place)


def rows_of(result):
    """Source, title, path and line of the server's own hits."""
    return [("local", hit["title"], hit["path"], hit["selectionRange"]["start"]["line"] + 1) for hit in result["hits"]]


def related_to_lines(server, first, last):
    selection = {"start": {"line": first - 1, "character": 0}, "end": {"line": last, "character": 0}}
    return rows_of(server.related(START, first, range=selection, limit=20))


def rows_on(screen):
    """The same for the rows of a picker, from the top of the screen down, with each one's rank."""
    return {int(rank): (source, title, path, int(line)) for rank, source, title, path, line in _ROW.findall(screen)}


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


def kill_server(editor_id):
    children = psutil.Process(editor_id).children()
    next(child for child in children if any(part.endswith("/fc-lsp") for part in child.cmdline())).kill()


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
