"""Searching while files change: typing in a big buffer, and a branch switch."""

import itertools
import random
from collections import Counter
from functools import partial
from pathlib import Path

from benchmarks.harness import report, servers, timing
from benchmarks.harness.client import Client
from benchmarks.harness.metrics import Place, meets
from benchmarks.scenarios import SPREAD, Setup, open_document, ordinary_files, spread
from benchmarks.sets import sources

_BUFFER_LINES = 5000
_SWITCHED_FILES = 1000


def typing(setup: Setup) -> None:
    queries = timing.query_texts(setup.data)[:100]
    with setup.serving() as (client, folder):
        files = ordinary_files(folder)
        suffix = Counter(file.suffix for file in files).most_common(1)[0][0]
        alike = itertools.cycle(file for file in files if file.suffix == suffix)
        source = (line for file in alike for line in sources.read(file).split("\n"))
        lines = list(itertools.islice(source, _BUFFER_LINES))
        middle, buffer = _BUFFER_LINES // 2, folder / f"benchmark_buffer{suffix}"
        lines[middle] = ""
        buffer.write_text("\n".join(lines), encoding="utf-8")
        open_document(client, buffer, "\n".join(lines))
        servers.search(client, "read the configuration file", wait=True, refine=False)

        def press_and_search(column: int, key: str, query: str) -> None:
            position = {"line": middle, "character": column}
            document = {"uri": buffer.as_uri(), "version": column + 1}
            change = {"range": {"start": position, "end": position}, "text": key}
            client.notify("textDocument/didChange", {"textDocument": document, "contentChanges": [change]})
            servers.search(client, query)

        still = timing.query_times(client, queries)
        typed = " ".join(timing.new_word() for _ in queries)
        busy = [timing.milliseconds(press_and_search, n, typed[n], query) for n, query in enumerate(queries)]
        if not _is_found(client, typed.split()[0], Place(buffer.name, middle + 1, middle + 1)):
            raise RuntimeError("The typed text is not searchable.")
    rows = [["A search", *spread(still)], ["A keystroke and a search", *spread(busy)]]
    report.print_table(f"Typing in a buffer of {_BUFFER_LINES:,} lines, {setup.size}", ["", *SPREAD], rows)


def branch_switch(setup: Setup) -> None:
    """Real git and no notification, so the watcher has to notice."""
    with timing.workspace(setup.data, setup.size) as folder:
        state, git = folder.parent / "state", partial(setup.git, folder)
        setup.commit_all(folder, "before")
        git("switch", "--quiet", "--create", "after")
        files = ordinary_files(folder)
        chosen = sorted(random.Random(0).sample(files, min(_SWITCHED_FILES, len(files))))
        marks = [_append_word(folder, file) for file in chosen]
        git("commit", "--quiet", "--all", "--message=After")
        git("switch", "--quiet", "before")

        with setup.server.serving(folder, state) as client:
            unseen, latencies = [*marks[:: max(1, len(marks) // 20)], marks[-1]], []

            def caught_up() -> bool:
                while unseen:
                    elapsed, is_found = timing.timed(_is_found, client, *unseen[-1])
                    latencies.append(elapsed)
                    if not is_found:
                        return False
                    unseen.pop()
                return True

            switching = timing.milliseconds(git, "switch", "--quiet", "after")
            waiting = timing.milliseconds(timing.poll, caught_up, "The other branch", pause=0.02)
    rows = [
        ["`git switch` itself", f"{switching / 1000:.2f} s"],
        ["From its end until searchable", f"{waiting / 1000:.2f} s"],
        ["Slowest search meanwhile", f"{report.figure(max(latencies))} ms"],
    ]
    report.print_table(f"A branch switch of {len(chosen):,} files, {setup.size}", ["", "fc-lsp"], rows)


def _append_word(folder: Path, file: Path) -> tuple[str, Place]:
    word = timing.new_word()
    content = file.read_bytes() + f"\n{word}\n".encode()
    file.write_bytes(content)
    line = content.count(b"\n")
    return word, Place(file.relative_to(folder).as_posix(), line, line)


def _is_found(client: Client, word: str, place: Place) -> bool:
    return any(meets(hit, place) for hit in servers.search(client, word))
