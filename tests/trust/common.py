"""Ways to put the real server in trouble, and to see what it then holds."""

import os
import shutil
import sys
from contextlib import suppress

import psutil
import pytest

from tests.support.sandbox import eventually, write_files

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX names, links, modes or signals")

INDEX_WORKER, REFINER_WORKER = "fc_lsp.index.workers.worker", "fc_lsp.embedding.refiner.worker"
MARKED = "def marker():\n    pass\n"
QUERIES = ["retry invoice", "send_socket", "parse order total", '"no cache for"']
_WORDS = "user session cache retry request parse total order price send queue socket login invoice".split()  # noqa: SIM905


def marked(*paths):
    return dict.fromkeys(paths, MARKED)


def indexed(editor, **params):
    """Every indexed file that holds the word `marker`."""
    return set(editor.paths('"marker"', content="all", limit=1000, **params))


def folder_status(editor):
    return editor.wait_ready()["folders"][0]


def source(chance, functions=4):
    def function():
        first, second, third, fourth = chance.sample(_WORDS, 4)
        return f'def {first}_{second}({third}):\n    return {fourth}("no {third} for {first}")\n\n\n'

    return "".join(function() for _ in range(functions))


def project(chance, files, functions=4):
    return {f"part{number % 7}/file{number}.py": source(chance, functions) for number in range(files)}


def answers(editor):
    results = [editor.search(query) for query in QUERIES]
    assert all(result["complete"] for result in results)
    return [result["hits"] for result in results]


def fresh_answers(box):
    """From a server with a cache of its own."""
    usual, box.env = box.env, box.env | {"FC_LSP_CACHE_DIR": str(box.home / "fresh"), "PYTHONPATH": ""}
    with box.serve() as editor:
        found = answers(editor)
    box.env = usual
    shutil.rmtree(box.home / "fresh")
    return found


def inject(box, *, server="", worker="", refiner=""):
    """Run that code first in each server or command, in each indexing worker, and in each refiner's worker."""
    by_module = {INDEX_WORKER: worker, REFINER_WORKER: refiner, "fc_lsp.embedding.download_worker": ""}
    chosen = f"textwrap.dedent({by_module!r}.get(sys.orig_argv[-1], {server!r}))"
    write_files(box.home / "faults", {"sitecustomize.py": f"import os, sys, textwrap\nexec({chosen})\n"})
    box.env["PYTHONPATH"] = str(box.home / "faults")


def obey_file_modes(box):
    """Root reads and writes anything, unless it gives up that power."""
    if os.geteuid() == 0:
        if not shutil.which("setpriv"):
            pytest.skip("as root, needs setpriv")
        powers = "-dac_override,-dac_read_search"
        box.command = ["setpriv", f"--bounding-set={powers}", f"--inh-caps={powers}", *box.command]


def workers(editor, module=INDEX_WORKER):
    found = []
    for child in psutil.Process(editor.process.pid).children(recursive=True):
        with suppress(psutil.Error):
            found += [child] * (module in child.cmdline())
    return found


def wait_gone(processes):
    def is_gone(process):
        try:
            return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    eventually(lambda: all(map(is_gone, processes)))


def stamps(folder):
    """Changes when anything below the folder is written."""
    return {path: (path.lstat().st_mtime_ns, path.lstat().st_size) for path in (folder, *folder.rglob("*"))}
