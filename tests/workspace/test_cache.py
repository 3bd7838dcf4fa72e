"""The cache is private, shared safely, and never needed."""

import os
import random
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.sandbox import codes, write_files
from tests.support.shop import SHOP
from tests.trust.common import (
    answers,
    fresh_answers,
    indexed,
    inject,
    marked,
    obey_file_modes,
    posix_only,
    project,
    source,
    stamps,
)

DAMAGE = {
    "halved": lambda data: data[: len(data) // 2],
    "zeroed": lambda data: bytes(len(data)),
    "one bit": lambda data: data[:-20] + bytes(byte ^ 1 for byte in data[-20:-19]) + data[-19:],
}


def test_a_damaged_cache_is_rebuilt(box):
    with box.serve(project(random.Random(0), 20)) as editor:
        expected = answers(editor)
    for pattern, damage in (("*.segment", "one bit"), ("program", "zeroed"), ("listings", "one bit"), ("*", "halved")):
        for path in filter(os.path.isfile, list(box.cache.rglob(pattern))):
            path.write_bytes(DAMAGE[damage](path.read_bytes()))
        with box.serve() as editor:
            assert answers(editor) == expected
    assert box.run("cache", "gc").stdout == "Nothing to drop.\n"


def test_a_restart_parses_only_what_changed(box):
    box.serve(SHOP).close()
    log = box.home / "parsed"
    spy = f"""
    import fc_lsp.syntax.parsing as module
    def parse(text, *rest, real=module.parse):
        with open({str(log)!r}, "ab") as file:
            file.write(text)
        return real(text, *rest)
    module.parse = parse
    """
    inject(box, worker=spy)
    (box.root / "src/net/retry.go").touch()
    box.write({"new.py": "x = 1\n"})
    assert box.run("status").returncode == 0
    assert log.read_text() == "x = 1\n"


@pytest.mark.parametrize("running", [True, pytest.param(False, marks=posix_only)])
def test_a_change_that_keeps_the_size_and_the_time_is_seen(box, running):
    editor, file = box.serve({"a.py": "zebra = 1\n"}), box.root / "a.py"
    if not running:
        editor.close()
    before = file.stat()
    box.write({"a.py": "koala = 1\n"})
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    editor = editor if running else box.serve()
    assert (editor.paths("koala"), editor.paths("zebra")) == (["a.py"], [])


@posix_only
@pytest.mark.parametrize("trouble", ["cannot be made", "read-only", "full"])
def test_without_a_usable_cache_search_works_and_warns_once(box, trouble):
    box.serve(marked("a.py")).close()
    if trouble == "cannot be made":
        box.env["FC_LSP_CACHE_DIR"] = str(box.root / "a.py/cache")
    elif trouble == "read-only":
        obey_file_modes(box)
        for folder in box.cache.rglob("*/"):
            folder.chmod(0o500)
    else:
        inject(box, server="import resource\nresource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))")
    editor = box.serve(marked("b.py"))
    box.write(marked("c.py"))
    assert indexed(editor) == {"a.py", "b.py", "c.py"}
    result = editor.search("marker")
    assert (result["complete"], codes(result)) == (True, ["FC_CACHE_UNAVAILABLE"])
    assert len(editor.wait_until(lambda: editor.received("window/showMessage"))) == 1
    assert editor.close() == 0
    assert len(box.run_json("search", "marker")["hits"]) == 3
    assert not list(box.cache.rglob("*.tmp"))


def test_four_servers_and_the_command_share_a_cache_through_edits_and_clearing(box):
    chance = random.Random(0)
    files = project(chance, 60)
    box.write(files)
    box.configure("max_results = 999")
    assert box.run("remote", "allow").returncode == 0
    editors = [box.serve(ready=False) for _ in range(4)]
    with ThreadPoolExecutor(2) as pool:
        for _ in range(2):
            commands = [pool.submit(box.run, *each) for each in (("search", "retry"), ("cache", "clear"))]
            while not all(command.done() for command in commands):
                path = chance.choice(sorted(files))
                box.write({path: source(chance)})
                for hit in chance.choice(editors).search("retry order")["hits"]:
                    lines = (box.root / hit["path"]).read_text().split("\n")
                    assert hit["preview"] == "\n".join(lines[hit["startLine"] - 1 : hit["endLine"]])
            for ended in (command.result() for command in commands):
                # Files are rewritten without a pause, so a search may have to leave one out.
                assert (ended.returncode, ended.stderr.partition(":")[0]) in ((0, ""), (0, "FC_FILES_CHANGING"))
            editors.pop(0).close()
            editors.append(box.serve(ready=False))
    expected = fresh_answers(box)
    for editor in editors:
        assert answers(editor) == expected
    box.close()
    editor = box.serve()
    assert answers(editor) == expected
    assert editor.wait_ready()["remote"]["allowedFolders"] == [str(box.root)]


@posix_only
def test_the_cache_is_for_its_owner_only(box):
    inject(box, server="os.umask(0)")
    box.env["SEMBLE_MODEL_NAME"] = "absent/model"
    box.serve(SHOP).close()
    assert list(box.cache.rglob("*.segment"))
    assert [path for path in (box.cache, *box.cache.rglob("*")) if path.stat().st_mode & 0o077] == []


def test_a_query_writes_nothing_and_nothing_is_written_in_the_workspace(box):
    box.write(SHOP | {".gitignore": "*.go"})
    box.git("init")
    box.git("add", "--force", ".")
    workspace = stamps(box.root)
    editor = box.serve()
    elsewhere = stamps(box.cache), stamps(box.home)
    assert editor.paths("retry delay") and editor.related("src/billing/refund.py", 6)["hits"]
    editor.close()
    assert (stamps(box.cache), stamps(box.home)) == elsewhere
    for command in (("search", "retry in:all"), ("status",), ("doctor",), ("remote", "allow"), ("cache", "clear")):
        assert box.run(*command).returncode == 0
    assert stamps(box.root) == workspace


def test_gc_drops_only_the_caches_of_vanished_folders(box):
    gone = write_files(box.home / "gone", marked("a.py"))
    box.serve(SHOP, folders=[box.root, gone]).close()
    write_files(box.cache, marked("workspaces/my-project/precious.py"))
    shutil.rmtree(gone)
    assert box.run("cache", "gc").stdout.count("Dropped") == 1
    assert (box.cache / "workspaces/my-project/precious.py").exists()
    assert len(list(box.cache.rglob("listings"))) == 1
