"""What the speed table leaves out: indexing, commands, other requests, change, shared work, a long day and scale."""

import argparse
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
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

    def tree(self) -> AbstractContextManager[Path]:
        """The folder that `--folder` names, which must not be written in, or else a copy of the workspace."""
        return nullcontext(self.options.folder) if self.options.folder else timing.workspace(self.data, self.size)

    def git(self, folder: Path, *arguments: str) -> None:
        settings = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com", "-c", "gc.auto=0"]
        environment = self.server.environment(folder.parent / "state")
        subprocess.run(["git", *settings, *arguments], cwd=folder, env=environment, check=True)

    def commit_all(self, folder: Path, branch: str) -> None:
        """Make the folder a repository."""
        self.git(folder, "init", "--quiet", f"--initial-branch={branch}")
        self.git(folder, "add", "--all", "--force")
        self.git(folder, "commit", "--quiet", "--message=First")


def spread(times: Sequence[float]) -> list[str]:
    return [report.figure(value) for value in np.percentile(times, [50, 95, 100])]


def ordinary_files(folder: Path) -> list[Path]:
    """Implementation files that any indexer would take."""
    files = (folder / path for path in sources.source_paths(folder) if sources.is_implementation(path))
    return [file for file in files if 200 < file.stat().st_size < 200_000]


def open_document(client: Client, file: Path, text: str) -> None:
    document = {"uri": file.as_uri(), "languageId": "", "version": 0, "text": text}
    client.notify("textDocument/didOpen", {"textDocument": document})
