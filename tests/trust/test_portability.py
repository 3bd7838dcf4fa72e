"""Paths, URIs and files as Windows and macOS have them, as far as any system can show it."""

import ntpath
import os
import random
from types import SimpleNamespace

import pytest

from fc_lsp.files import locations, spelling
from tests.support.sandbox import codes
from tests.trust.common import answers, fresh_answers, indexed, inject, linux_only, marked, posix_only, project

# Windows lets nobody delete or replace a file that is mapped, or that another process is reading.
WINDOWS_LOCKS = """
import itertools
refusals = itertools.cycle([True, False])
def unlink(path, real=os.unlink, **options):
    if str(path).endswith(".segment"):
        raise PermissionError(13, "in use")
    real(path, **options)
def replace(draft, path, real=os.replace):
    if os.path.exists(path) and (str(path).endswith(".segment") or str(path).endswith("program") and next(refusals)):
        raise PermissionError(13, "in use")
    real(draft, path)
os.unlink, os.replace = unlink, replace
"""


@pytest.mark.parametrize(
    ("uri", "path"),
    [
        ("file:///C%3A/x/a%20b.py", r"c:\x\a b.py"),
        ("file:///c:/x/100%25.py", r"c:\x\100%.py"),
        ("FILE:/C:/x/", r"c:\x"),
        ("file://localhost/C:/x", r"c:\x"),
        ("file://server/share/x.py", r"\\server\share\x.py"),
        ("untitled:1", None),
    ],
)
def test_windows_uris(monkeypatch, uri, path):
    monkeypatch.setattr(locations, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(locations, "os", SimpleNamespace(path=ntpath))
    assert locations.path_of(uri) == path


@posix_only
def test_a_document_is_the_same_under_any_spelling_of_its_uri(box):
    editor = box.serve({"a b/c#/100%;é.py": "zebra = 1\n"})
    plain = editor.uri("a b/c#/100%;é.py")
    for number, uri in enumerate(
        (
            plain.replace("file://", "file:"),
            plain.replace("file://", "file://localhost"),
            plain.replace("%C3%A9", "é").replace("%3B", ";").replace("%20", " "),
            plain.replace("%C3%A9", "%c3%a9").replace("/c%23", "/x/..//%63%23"),
        )
    ):
        editor.notify("textDocument/didOpen", {"textDocument": {"uri": uri, "text": f"koala = {number}\n"}})
        hits = editor.search("koala zebra")["hits"]
        assert [(hit["location"]["uri"], hit["preview"]) for hit in hits] == [(plain, f"koala = {number}")]
        editor.close_document("a b/c#/100%;é.py")
        assert editor.paths("koala") == []


def test_other_uris_are_ignored(box):
    editor = box.serve(marked("a.py"))
    others = ("output:1", f"git:{box.root}/b.py", "file:b.py", "file://[", "file:///%00", "file:///\ud800", "")
    for uri in others:
        editor.notify("textDocument/didOpen", {"textDocument": {"uri": uri, "text": "marker = 1\n"}})
        editor.notify("textDocument/didSave", {"textDocument": {"uri": uri}})
    assert indexed(editor) == {"a.py"}


@linux_only
def test_a_name_takes_the_case_and_accents_that_the_disk_has(tmp_path, monkeypatch):
    (tmp_path / "Src").mkdir()
    (tmp_path / "Src/Cafe\u0301.py").touch()
    asked = str(tmp_path / "src/café.PY")
    assert spelling.spelt_as_on_disk(asked) == asked
    # On a disk that ignores case, every spelling exists.
    monkeypatch.setattr(spelling, "os", SimpleNamespace(**vars(os) | {"lstat": lambda path: None}))
    assert spelling.spelt_as_on_disk(asked) == str(tmp_path / "Src/Cafe\u0301.py")
    assert spelling.spelt_as_on_disk(str(tmp_path / "SRC/New.py")) == str(tmp_path / "Src/New.py")


def test_a_rename_that_changes_only_case_is_followed(box):
    editor = box.serve(marked("src/util.py"))
    (box.root / "src/util.py").rename(box.root / "src/Util.py")
    (box.root / "src").rename(box.root / "Src")
    assert indexed(editor) == {"Src/Util.py"}


def test_the_cache_is_saved_where_files_in_use_cannot_be_replaced(box):
    inject(box, server=WINDOWS_LOCKS)
    for seed in (0, 1, 0):
        editor = box.serve(project(random.Random(seed), 10))
        assert codes(editor.search("retry")) == []
    assert answers(editor) == fresh_answers(box)


def test_the_sandbox_holds_every_folder_of_the_users(box):
    del box.env["FC_LSP_CACHE_DIR"]
    box.configure("max_results = 5")
    assert "max_results" in box.run("search", "marker").stderr
    box.write(marked("a.py"))
    for command in (("remote", "allow"), ("status",)):
        assert box.run(*command).returncode == 0
    assert list(box.home.rglob("*.segment")) and list(box.home.rglob("consent*"))
