"""What the speed table leaves out: indexing, the command line, other requests, change, a long day and scale."""

import argparse
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.harness import report, timing
from benchmarks.harness.client import Client
from benchmarks.harness.servers import Server
from benchmarks.sets import sources
from benchmarks.sets.corpus import Corpus

SPREAD = ["Median, ms", "95th percentile, ms", "Slowest, ms"]


class Setup(NamedTuple):
    data: Corpus
    server: Server
    size: str
    options: argparse.Namespace

    @contextmanager
    def serving(self) -> Iterator[tuple[Client, Path]]:
        with (
            timing.workspace(self.data, self.size) as folder,
            self.server.serving(folder, folder.parent / "state") as client,
        ):
            yield client, folder


def spread(times: Sequence[float]) -> list[str]:
    return [report.figure(value) for value in np.percentile(times, [50, 95, 100])]


def ordinary_files(folder: Path) -> list[Path]:
    """Implementation files that any indexer would take."""
    files = (folder / path for path in sources.source_paths(folder) if sources.is_implementation(path))
    return [file for file in files if 200 < file.stat().st_size < 200_000]


def open_document(client: Client, file: Path, text: str) -> None:
    document = {"uri": file.as_uri(), "languageId": "", "version": 0, "text": text}
    client.notify("textDocument/didOpen", {"textDocument": document})
