"""The watcher under strain. Most tests also run with the recursive watcher of macOS and Windows."""

import os
import shutil
import signal
import sys
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from fc_lsp.files.watch import recursive
from tests.support.sandbox import codes, eventually, write_files
from tests.trust.common import (
    MARKED,
    folder_status,
    indexed,
    inject,
    linux_only,
    marked,
    obey_file_modes,
    posix_only,
    stamps,
)

RECURSIVE = """
import fc_lsp.files.watch.watcher, fc_lsp.files.watch.recursive
fc_lsp.files.watch.watcher.start_watcher = fc_lsp.files.watch.recursive.RecursiveWatcher
"""
WATCH_LIMIT = """
import ctypes, errno
from watchdog.observers import inotify_c
def add_watch(queue, path, mask, real=inotify_c.inotify_add_watch):
    if b"toomany" not in path:
        return real(queue, path, mask)
    ctypes.set_errno(errno.ENOSPC)
    return -1
inotify_c.inotify_add_watch = add_watch
"""


@pytest.fixture(params=[pytest.param("", id="inotify", marks=linux_only), pytest.param(RECURSIVE, id="recursive")])
def watched(request, box):
    inject(box, server=request.param)
    box.watcher_code = request.param
    return box


def settles_on(editor, *paths):
    """With no waiting search, which could scan the folder itself."""
    eventually(lambda: editor.request("fc/status", {})["folders"][0]["contents"]["code"] == len(paths))
    eventually(lambda: indexed(editor, wait=False) == set(paths))


def watches(editor):
    count = 0
    for file in Path(f"/proc/{editor.process.pid}/fdinfo").iterdir():
        # The server may close a file after it was listed.
        with suppress(FileNotFoundError):
            count += file.read_text().count("inotify wd:")
    return count


def test_every_way_of_saving_is_seen(watched):
    root = watched.root
    editor = watched.serve({"a.py": "x = 1\n", "src/b.py": "x = 1\n", ".gitignore": "*.tmp\n*~\n"})
    watched.write(marked("a.tmp"))
    (root / "a.tmp").replace(root / "a.py")
    (root / "src/b.py").rename(root / "src/b.py~")
    watched.write(marked("src/b.py"))
    settles_on(editor, "a.py", "src/b.py")
    (root / "src").rename(root / "lib")
    write_files(watched.home / "new", marked("deep/c.py")).rename(root / "src")
    settles_on(editor, "a.py", "lib/b.py", "src/deep/c.py")
    watched.write(marked("lib/d.py", "src/deep/e.py") | {".gitignore": "a.py\nb.py\n*~"})
    settles_on(editor, "lib/d.py", "src/deep/c.py", "src/deep/e.py")
    watched.write({".gitignore": "src\n*~"})
    settles_on(editor, "a.py", "lib/b.py", "lib/d.py")


@posix_only
@pytest.mark.parametrize("pause", [True, False])
@pytest.mark.parametrize("loss", ["deleted", "renamed", "parent renamed"])
def test_a_lost_root_is_noticed_and_watched_again(watched, loss, pause):
    root = write_files(watched.root / "outer/root", marked("old/a.py"))
    editor = watched.serve(folders=[root])
    if loss == "deleted":
        shutil.rmtree(root)
    else:
        (root if loss == "renamed" else root.parent).rename(watched.root / "elsewhere")
    if pause:
        result = editor.search("marker")
        assert (result["hits"], result["complete"], codes(result)) == ([], False, ["FC_FOLDER_UNUSABLE"])
    write_files(root, marked("b.py"))
    assert indexed(editor) == {"b.py"}
    write_files(root, marked("old/c.py"))
    settles_on(editor, "b.py", "old/c.py")
    assert folder_status(editor)["watcher"]["state"] == "watching"


@posix_only
def test_a_file_that_becomes_readable_is_indexed(watched):
    obey_file_modes(watched)
    (watched.write(marked("a.py")) / "a.py").chmod(0)
    editor = watched.serve()
    assert indexed(editor, wait=False) == set()
    (watched.root / "a.py").chmod(0o600)
    settles_on(editor, "a.py")


def test_a_root_that_appears_later_is_indexed(watched):
    editor = watched.serve(folders=[watched.root / "later"])
    watched.write(marked("later/a.py"))
    settles_on(editor, "a.py")


@linux_only
def test_a_queue_overflow_loses_nothing(watched):
    capacity = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    if capacity > 100_000:
        pytest.skip("this system's queue takes too long to fill")
    editor = watched.serve(marked("gone.py") | {"src/a.py": "x = 1\n", "one.log": "", "two.log": ""})
    editor.process.send_signal(signal.SIGSTOP)
    for number in range(capacity + 10):
        (watched.root / ("one.log", "two.log")[number % 2]).touch()
        (watched.root / ("one.log", "two.log")[number % 2]).write_text("")
    (watched.root / "gone.py").unlink()
    watched.write(marked("src/a.py", "new/b.py"))
    editor.process.send_signal(signal.SIGCONT)
    settles_on(editor, "src/a.py", "new/b.py")


@linux_only
def test_ignored_trees_use_no_watches_and_folders_use_no_threads(box):
    box.git("init")
    editor = box.serve(marked("a.py") | {".gitignore": "out/"})
    watched, threads = watches(editor), psutil.Process(editor.process.pid).num_threads()
    box.write(marked(*(f"{top}/p{number}/a.js" for top in ("node_modules", "out", "src") for number in range(50))))
    assert len(indexed(editor)) == 51
    assert watches(editor) == watched + 51
    assert psutil.Process(editor.process.pid).num_threads() < threads + 5
    box.write({".gitignore": "out/\nsrc/"})
    assert (indexed(editor), watches(editor)) == ({"a.py"}, watched)


@linux_only
@pytest.mark.parametrize("at_start", [True, False])
def test_at_the_watch_limit_the_folder_is_polled(box, at_start):
    inject(box, server=WATCH_LIMIT)
    editor = box.serve(marked("toomany/a.py") if at_start else {})
    box.write(marked("toomany/a.py"))
    assert codes(editor.search("marker")) == ["FC_WATCHER_POLLING"]
    assert "max_user_watches" in folder_status(editor)["watcher"]["problem"]
    editor.wait_until(lambda: editor.received("window/showMessage"))
    assert watches(editor) == 0
    box.write(marked("toomany/b.py"))
    settles_on(editor, "toomany/a.py", "toomany/b.py")
    assert "max_user_watches" in box.run("doctor").stdout


@linux_only
@pytest.mark.parametrize(
    ("mount", "kind", "state"),
    [
        ("", "nfs4", "polling"),
        ("/..", "9p", "polling"),
        ("/my share", "cifs", "polling"),
        ("", "fuse.sshfs", "polling"),
        ("", "fuse.gocryptfs", "watching"),
        ("/node_modules", "nfs", "watching"),
        ("/../home", "nfs", "watching"),
    ],
)
def test_a_network_mount_is_polled(box, mount, kind, state):
    point = os.path.normpath(f"{box.root}{mount}").replace(" ", r"\040")
    table = write_files(box.home, {"mounts": f"disk / ext4 rw 0 0\nhost:/x {point} {kind} rw 0 0\n"}) / "mounts"
    inject(box, server=f"import fc_lsp.files.watch.mounts as module\nmodule._MOUNT_TABLE = {str(table)!r}")
    editor = box.serve(marked("my share/a.py", "node_modules/x.js"))
    watcher = folder_status(editor)["watcher"]
    assert (watcher["state"], kind in watcher["problem"], watches(editor) == 0) == (state, *[state == "polling"] * 2)
    box.write(marked("my share/b.py"))
    assert indexed(editor) == {"my share/a.py", "my share/b.py"}


def test_an_ignore_file_outside_the_workspace_counts_at_the_next_waiting_search(watched):
    watched.git("init")
    editor = watched.serve(marked("a.py", "b.py"))
    write_files(watched.home, {".config/git/ignore": "a.py"})
    assert indexed(editor) == {"b.py"}
    write_files(watched.home, {".config/git/ignore": "b.py"})
    assert indexed(editor) == {"a.py"}


def test_a_new_file_does_not_list_its_folder_again(watched):
    spy = """
def scandir(path, real=os.scandir):
    if str(path).endswith("crowded"):
        print("listing", file=sys.stderr, flush=True)
    return real(path)
os.scandir = scandir
"""
    inject(watched, server=watched.watcher_code + spy)
    editor = watched.serve(marked("crowded/a.py", "crowded/b.py") | {".gitignore": "*.gen.py"})
    watched.write(marked("crowded/c.py", "crowded/d.gen.py", "crowded/below/e.py"))
    (watched.root / "crowded/a.py").unlink()
    settles_on(editor, "crowded/b.py", "crowded/c.py", "crowded/below/e.py")
    assert editor.stderr.count("listing") == 1
    skipped = folder_status(editor)["skipped"]
    assert folder_status(watched.serve())["skipped"] == skipped


def test_a_log_is_read_again_for_whoever_waits_for_it(watched):
    editor = watched.serve({"debug.log": "started\n"})
    assert indexed(editor) == set()
    watched.write({"debug.log": "started\nmarker\n"})
    assert indexed(editor) == {"debug.log"}


def test_a_waiting_search_scans_nothing(watched):
    spy = """
import fc_lsp.files.tree
def scan(tree, real=fc_lsp.files.tree.Tree.scan):
    print("scanning", file=sys.stderr, flush=True)
    return real(tree)
fc_lsp.files.tree.Tree.scan = scan
"""
    inject(watched, server=watched.watcher_code + spy)
    editor = watched.serve(marked("a.py"))
    for _ in range(5):
        assert indexed(editor) == {"a.py"}
    assert editor.stderr.count("scanning") == 1


def test_on_windows_reading_a_file_raises_no_event(monkeypatch):
    winapi = SimpleNamespace(WATCHDOG_FILE_NOTIFY_FLAGS=0x17F, FILE_NOTIFY_CHANGE_LAST_ACCESS=0x20)
    monkeypatch.setitem(sys.modules, "watchdog.observers.winapi", winapi)
    observers = SimpleNamespace(WindowsApiObserver=dict)
    monkeypatch.setitem(sys.modules, "watchdog.observers.read_directory_changes", observers)
    monkeypatch.setattr(recursive, "sys", SimpleNamespace(platform="win32"))
    assert recursive._observer() == {"notify_filter": 0x15F}


@linux_only
def test_with_no_watcher_to_be_had_the_folder_is_polled(box):
    inject(box, server="from watchdog.observers import inotify_c\ninotify_c.inotify_init = lambda: -1")
    editor = box.serve()
    box.write(marked("a.py"))
    settles_on(editor, "a.py")
    assert "max_user_instances" in folder_status(editor)["watcher"]["problem"]


@linux_only
def test_a_watcher_that_fails_carries_on_and_in_the_end_polls(box):
    fail = """
    from fc_lsp.files.tree import Tree
    Tree._matters = lambda tree, path, moved: 1 / 0 if path.endswith("bomb.py") else True
    """
    inject(box, server=fail)
    editor = box.serve()
    write_files(box.home, marked("spare")).joinpath("spare").rename(box.root / "bomb.py")
    settles_on(editor, "bomb.py")
    assert (folder_status(editor)["watcher"]["state"], "ZeroDivisionError" in editor.stderr) == ("watching", True)
    eventually(lambda: box.write(marked("bomb.py")) and codes(editor.search("marker")) == ["FC_WATCHER_POLLING"])


def test_a_dead_recursive_watcher_is_replaced(box):
    die = """
def on_any_event(watcher, event, real=fc_lsp.files.watch.recursive.RecursiveWatcher.on_any_event):
    return sys.exit() if event.src_path.endswith("bomb.py") else real(watcher, event)
fc_lsp.files.watch.recursive.RecursiveWatcher.on_any_event = on_any_event
"""
    inject(box, server=RECURSIVE + die)
    editor = box.serve()
    box.write(marked("bomb.py"))
    settles_on(editor, "bomb.py")
    box.write(marked("a.py"))
    settles_on(editor, "a.py", "bomb.py")


@linux_only
def test_an_idle_server_sleeps(box):
    box.git("init")
    editor = box.serve({"a.py": MARKED, "debug.log": ""}, processId=None)
    before = stamps(box.cache), len(editor.received("fc/statusChanged"))
    for _ in range(50):
        (box.root / "a.py").read_text()
        box.write({"debug.log": "more", ".git/FETCH_HEAD": "", "../home/.bash_history": "ls"})
        assert editor.request("fc/status", {})["state"] == "ready"

    def wake_ups():
        return [(task / "status").read_text() for task in Path(f"/proc/{editor.process.pid}/task").iterdir()]

    def sleeps_for_a_while():
        first = wake_ups()
        with pytest.raises(TimeoutError):
            editor.wait_until(lambda: False, timeout=1.2)
        return wake_ups() == first

    eventually(sleeps_for_a_while)
    assert stamps(box.cache) == before[0]
    assert all(status["state"] == "ready" for status in editor.received("fc/statusChanged")[before[1] :])
