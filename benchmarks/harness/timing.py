"""What the speed table and the scenarios share: workspaces to write in, queries, and the basic timings."""

import compileall
import os
import platform
import random
import re
import shutil
import string
import sysconfig
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

import psutil
import semble_grammars

from benchmarks.harness import processes, servers
from benchmarks.harness.client import Client
from benchmarks.harness.servers import Server
from benchmarks.sets.corpus import REPOSITORIES, Corpus, Repository

T = TypeVar("T")

SIZES: dict[str, list[Repository]] = {
    "small": [REPOSITORIES["flask"]],
    "medium": [REPOSITORIES["rails"]],
    "large": list(REPOSITORIES.values()),
}
PATIENCE = 300
_NONSENSE = random.Random(0)


def prepare(model: Path) -> None:
    """Unpack grammars and compile bytecode, as any earlier use would have, and name the machine."""
    for language in semble_grammars.available_languages():
        semble_grammars.get_language(language)
    libraries = {sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")}
    for folder in [*libraries, servers.PROJECT / "fc_lsp", servers.PROJECT / "benchmarks"]:
        compileall.compile_dir(folder, quiet=2, rx=re.compile(r"[/\\]tests?[/\\]"))
    print(
        f"{os.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GiB, {platform.system()}",
        f"{platform.machine()}, Python {platform.python_version()}, Semble {version('semble')},",
        f"with the model `{model.name}`.\n",
    )


@contextmanager
def workspace(data: Corpus, size: str) -> Iterator[Path]:
    """A copy to write in. Its parent is free for the servers' state, and goes with it."""
    with servers.scratch(data.work) as scratch:
        folder = scratch / size
        for repository in SIZES[size]:
            shutil.copytree(data.checkout(repository), folder / repository.name if size == "large" else folder)
        yield folder


def query_texts(data: Corpus, third: int = 0) -> list[str]:
    """Every third query of all the labels."""
    return [query.text for each in REPOSITORIES.values() for query in data.labelled_queries(each)][third::3]


def timed(action: Callable[..., T], *arguments: Any, **options: Any) -> tuple[float, T]:
    """The milliseconds that a call takes, and its result."""
    began = time.perf_counter()
    result = action(*arguments, **options)
    return (time.perf_counter() - began) * 1000, result


def milliseconds(action: Callable[..., object], *arguments: Any, **options: Any) -> float:
    return timed(action, *arguments, **options)[0]


def query_times(client: Client, queries: Iterable[str]) -> list[float]:
    return [milliseconds(client.request, "fc/search", {"query": query}) for query in queries]


def cold_index(server: Server, folder: Path, state: Path) -> tuple[float, float]:
    """Seconds from process start to `ready`, and the peak memory on the way."""
    began = time.perf_counter()
    with server.start(state) as client:
        with processes.memory_samples(client) as samples:
            client.initialize(folder)
            server.await_ready(client)
            seconds = time.perf_counter() - began
        return seconds, max(samples)


def new_word() -> str:
    """A word that no workspace holds."""
    return "".join(_NONSENSE.choices(string.ascii_lowercase, k=14))


def write_probe(file: Path) -> str:
    """Write a small Python file, and return a word that is only there."""
    word = new_word()
    file.parent.mkdir(exist_ok=True)
    file.write_text(f"def {word}(items):\n    return sorted(items)\n", encoding="utf-8")
    return word


def finds(client: Client, word: str) -> bool:
    return any(word in hit["preview"] for hit in client.request("fc/search", {"query": word})["hits"])


def poll(condition: Callable[[], bool], what: str, pause: float = 0) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"{what} did not come in {PATIENCE} s.")
        if pause:
            time.sleep(pause)


def notify_saved(client: Client, file: Path) -> None:
    client.notify("textDocument/didSave", {"textDocument": {"uri": file.as_uri()}})


def save_and_find(client: Client, file: Path) -> None:
    word = write_probe(file)
    notify_saved(client, file)
    poll(lambda: finds(client, word), file.name)
