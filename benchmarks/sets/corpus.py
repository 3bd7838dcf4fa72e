"""The benchmark's repositories and queries. Run it to fetch whatever is missing.

The repositories and their labels come from Semble's benchmark (MIT, © 2026 Thomas van Dongen). The labels are
model-labelled.
"""

import argparse
import csv
import json
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from urllib.request import urlopen

import platformdirs

from benchmarks.harness.metrics import Place
from benchmarks.sets import git, mining

T = TypeVar("T")

GIT_URL = "https://github.com/{owner}/{project}.git"
LABELS_URL = "https://raw.githubusercontent.com/MinishLab/semble/49bd6e2/benchmarks/annotations/{name}.json"
DATA = platformdirs.user_cache_path("fc-lsp-benchmarks", appauthor=False)


class Repository(NamedTuple):
    name: str
    language: str
    github: str
    revision: str
    source_root: str


class Query(NamedTuple):
    text: str
    kind: str
    targets: tuple[Place, ...]


with Path(__file__).with_name("repositories.csv").open(encoding="utf-8") as _table:
    REPOSITORIES = {row["name"]: Repository(**row) for row in csv.DictReader(_table)}


@dataclass(frozen=True)
class Corpus:
    """Each method fetches or mines what it finds missing."""

    repos: Path = DATA / "repos"
    labels: Path = DATA / "labels"
    commits: Path = DATA / "commits"
    work: Path = DATA / "work"
    repositories: tuple[Repository, ...] = tuple(REPOSITORIES.values())
    git_url: str = GIT_URL

    def checkout(self, repository: Repository) -> Path:
        folder = self.repos / repository.name
        if not folder.is_dir():
            git.export(self.git_dir(repository), repository.revision, folder)
        return folder

    def source_folder(self, repository: Repository) -> Path:
        return self.checkout(repository) / repository.source_root

    def git_dir(self, repository: Repository) -> Path:
        owner, project = repository.github.split("/")
        url = self.git_url.format(owner=owner, project=project)
        if "://" not in url and Path(url).exists():
            return Path(url)
        clone = self.work / "clones" / f"{owner}+{project}"
        git.fetch(url, repository.revision, clone)
        return clone

    def labelled_queries(self, repository: Repository) -> list[Query]:
        """Relevant and secondary targets count alike."""

        def download() -> Any:
            with urlopen(LABELS_URL.format(name=repository.name), timeout=60) as response:
                return json.load(response)

        return [
            Query(label["query"], label["category"], tuple(map(_target, label["relevant"] + label["secondary"])))
            for label in remembered(self.labels / f"{repository.name}.json", download)
        ]

    def commit_queries(self, repository: Repository) -> list[Query]:
        return [
            Query(entry["query"], "commit", tuple(Place(entry["path"], *span) for span in entry["lines"]))
            for entry in self.mined(self.commits, repository, mining.commit_queries)
        ]

    def mined(self, folder: Path, repository: Repository, mine: Callable[[mining.History], Any]) -> Any:
        return remembered(
            folder / f"{repository.name}.json",
            lambda: mine(mining.History(self.git_dir(repository), repository.revision, self.checkout(repository))),
        )


def argument_parser(description: str | None, only: tuple[str, ...] = tuple(REPOSITORIES)) -> argparse.ArgumentParser:
    """The options that all benchmarks share. `only` is what `--only` chooses from."""

    def names(text: str) -> list[str]:
        if unknown := [name for name in text.split(",") if name not in only]:
            raise argparse.ArgumentTypeError(f"unknown: {', '.join(unknown)}. Choose from {', '.join(only)}")
        return text.split(",")

    parser = argparse.ArgumentParser(
        description=description,
        epilog=f"@FILE reads options from a file, one a line. Folders default to those in {DATA}.",
        fromfile_prefix_chars="@",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    for name, content in {
        "repos": "exported repositories, a folder each",
        "labels": "Semble's labels, a file for each repository",
        "commits": "mined commit queries, a file for each repository",
        "work": "clones, copies, caches and saved results",
    }.items():
        parser.add_argument(f"--{name}", type=absolute_path, default=DATA / name, metavar="DIR", help=content)
    parser.add_argument("--git-url", default=GIT_URL, metavar="URL", help="or a local git folder; default %(default)s")
    parser.add_argument("--model", help="a Model2Vec folder or hub name; default Semble's, or else the stand-in")
    parser.add_argument("--only", type=names, default=list(only), metavar="NAMES", help="some of " + ", ".join(only))
    return parser


def from_arguments(arguments: argparse.Namespace) -> Corpus:
    """All repositories, unless `--only` names some."""
    chosen = tuple(REPOSITORIES[name] for name in arguments.only if name in REPOSITORIES) or Corpus.repositories
    return Corpus(arguments.repos, arguments.labels, arguments.commits, arguments.work, chosen, arguments.git_url)


def grouped(items: Iterable[T], key: Callable[[T], Any]) -> dict[Any, list[T]]:
    groups: dict[Any, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def absolute_path(text: str) -> Path:
    return Path(text).expanduser().resolve()


def remembered(file: Path, compute: Callable[[], Any]) -> Any:
    """The JSON value in a file, computed and saved first if the file is missing."""
    if not file.exists():
        log(f"Making {file}")
        write_json(file, compute())
    return json.loads(file.read_bytes())


def write_json(file: Path, value: object) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_suffix(".partial")
    draft.write_text(json.dumps(value), encoding="utf-8")
    draft.replace(file)


def log(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def _target(label: str | dict[str, Any]) -> Place:
    return Place(label) if isinstance(label, str) else Place(label["path"], label["start_line"], label["end_line"])


def main() -> None:
    corpus = from_arguments(argument_parser(__doc__).parse_args())
    for repository in corpus.repositories:
        folder = corpus.checkout(repository)
        labelled, mined = corpus.labelled_queries(repository), corpus.commit_queries(repository)
        print(f"{folder}: {len(labelled)} labelled queries, {len(mined)} commit queries")


if __name__ == "__main__":
    main()
