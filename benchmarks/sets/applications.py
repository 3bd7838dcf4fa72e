"""A newcomer's questions about real applications, each with the lines that answer it.

They are model-labelled: each query was written from the application's README alone, and its answers were then found
with grep. Some fair answers have no label. The files in `questions/more` are for fitting, and are reported apart.
Those in `questions/libraries` are for fitting only: they use a library's own words, and whole files answer them, chosen
mostly from file listings.
"""

import json
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness.metrics import Place
from benchmarks.sets.corpus import Query, Repository

_FOLDER = Path(__file__).with_name("questions")


class Application(NamedTuple):
    repository: Repository
    questions: tuple[Query, ...]


def _read(folder: Path) -> dict[str, Application]:
    return {file.stem: _application(file) for file in sorted(folder.glob("*.json"))}


def _application(file: Path) -> Application:
    entry = json.loads(file.read_bytes())
    questions = tuple(
        Query(
            one["query"],
            one["form"],
            tuple(Place(answer["path"], *answer.get("lines", ())) for answer in one["answers"]),
        )
        for one in entry["questions"]
    )
    return Application(Repository(file.stem, entry["language"], entry["repo"], entry["revision"], ""), questions)


APPLICATIONS = _read(_FOLDER)
MORE_APPLICATIONS = _read(_FOLDER / "more")
LIBRARIES = _read(_FOLDER / "libraries")
