"""A repository is data: nothing in it runs, and none of its text is taken for a command."""

import json
import os
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from benchmarks.harness.client import RpcError
from tests.support.sandbox import write_files
from tests.trust.common import MARKED, indexed, marked, posix_only

pytestmark = posix_only

TRICKS = "\x1b]0;title\x07\x1b[2J\x9b1m\r\n\u202e\u2028$(zap)[x](command:quit)"
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e\u2028]")
TRICKY_FILES = {f"a{TRICKS}.py": f"def marker():  # {TRICKS.replace(chr(10), '')}\n    pass\n", "b.py": MARKED}
TRICKY_FILES["c.md"] = "# marker \x1b[2J $(zap) [x](command:quit)\n"


def on_a_terminal(box, *arguments):
    reader, terminal = os.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    with subprocess.Popen([*box.command, *arguments], env=box.env, cwd=box.root, **streams):
        os.close(terminal)
        shown = b""
        with suppress(OSError):
            while piece := os.read(reader, 4096):
                shown += piece
    os.close(reader)
    return shown.decode()


def test_the_command_prints_no_control_code_of_anothers(box):
    root = write_files(box.root / TRICKS, TRICKY_FILES)
    for arguments in (
        ("search", f"marker {TRICKS}", root, "--content", "all", "--explain"),
        ("search", f"marker lang:{TRICKS}"),
        ("search", "marker", f"missing{TRICKS}"),
        ("search", "marker", root, TRICKS),
        ("related", f"{TRICKS}:1"),
        ("status", root),
        ("status", root, "--json"),
        ("status", root, "--why", f"a{TRICKS}.py"),
        ("remote", "allow", root),
        ("doctor", root),
        ("cache", "clear", root),
    ):
        done = box.run(*arguments)
        assert "zap" in done.stdout + done.stderr or "Unknown language" in done.stderr
        assert not CONTROL.search(done.stdout + done.stderr), arguments
    assert len(box.run("search", "marker", "--vimgrep").stdout.splitlines()) == 2
    printed = box.run("search", "marker", root, "--json").stdout
    assert not CONTROL.search(printed)
    assert {hit["path"] for hit in json.loads(printed)["hits"]} == {f"a{TRICKS}.py", "b.py"}


def test_a_terminal_gets_only_our_colours(box):
    box.write(TRICKY_FILES)
    shown = on_a_terminal(box, "search", "marker", "--content", "all")
    assert "\x1b[35m" in shown and "zap" in shown
    assert not CONTROL.search(re.sub(r"\x1b\[[\d;]*m|\x1b\[A|\r", "", shown))


def test_what_an_editor_displays_is_inert(box):
    box.write(TRICKY_FILES)
    editor = box.serve(folders=[box.root, box.home / TRICKS], initializationOptions={TRICKS: 1})
    editor.wait_until(lambda: len(editor.received("window/showMessage")) == 2)
    shown = [each["message"] for each in editor.received("window/showMessage")]
    shown += [symbol["name"] for symbol in editor.request("workspace/symbol", {"query": "marker"})]
    at = {"line": 0, "character": 0}
    where = {"textDocument": {"uri": editor.uri("b.py")}, "range": {"start": at, "end": at}}
    shown += [action["title"] for action in editor.request("textDocument/codeAction", where)]
    with pytest.raises(RpcError) as raised:
        editor.execute("fc.related", TRICKS, 1)
    shown.append(raised.value.message)
    assert sum("zap" in text for text in shown) >= 4
    assert [text for text in shown if CONTROL.search(text) or re.search(r"\n|\$\(|\]\(", text)] == []


def test_opening_a_repository_runs_nothing_from_it(box):
    alarm = box.home / "ran"
    script = f"#!/bin/sh\necho $0 >> {alarm}\n"
    module = f"open({str(alarm)!r}, 'a').write(__name__)\n"
    box.write(marked("a.py", "gen/kept.py") | {".gitignore": "gen/", ".gitattributes": "* filter=x diff=x"})
    box.git("init")
    box.git("add", "--force", ".")
    hooks = [f".git/hooks/{name}" for name in ("post-index-change", "fsmonitor-watchman", "reference-transaction")]
    box.write(dict.fromkeys(("git", "run", "python", *hooks), script))
    for path in ("git", "run", "python", *hooks):
        (box.root / path).chmod(0o755)
    names = ("numpy.py", "pickle.py", "sitecustomize.py", "fc_lsp/__init__.py", "semble/__init__.py", "conftest.py")
    box.write(dict.fromkeys(names, module))
    for key in ("core.fsmonitor", "core.pager", "core.sshCommand", "core.askPass", "filter.x.clean", "diff.x.command"):
        box.git("config", key, box.root / "run")
    box.git("config", "pager.ls-files", box.root / "run")
    box.write({"gen/kept.py": MARKED + "\n"})
    box.env["PATH"] = os.pathsep.join((".", "", box.env["PATH"]))
    installed = Path(sys.executable).with_name("fc-lsp")
    box.command = [str(installed)] if installed.exists() else box.command
    assert indexed(box.serve()) == {"a.py", "gen/kept.py"}
    assert "a.py" in on_a_terminal(box, "search", "marker")
    assert box.run("doctor").returncode == 0
    assert not alarm.exists()


def test_a_folder_named_as_the_default_model_is_not_loaded(box, model):
    del box.env["SEMBLE_MODEL_NAME"]
    write_files(box.root / "minishlab/potion-code-16M-v2", {path.name: path.read_bytes() for path in model.iterdir()})
    assert box.serve().wait_ready()["model"]["state"] == "missing"
