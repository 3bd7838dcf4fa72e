"""Every workspace that the weights are fitted on, indexed by the real engine, with its queries."""

import asyncio
import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness.metrics import Place
from benchmarks.harness.servers import scratch
from benchmarks.sets import reports, typed_sets
from benchmarks.sets.applications import APPLICATIONS, LIBRARIES, MORE_APPLICATIONS
from benchmarks.sets.corpus import Corpus as Data
from benchmarks.sets.corpus import Query, Repository, log, remembered
from fc_lsp.engine import Engine
from fc_lsp.search.corpus import Corpus
from fc_lsp.settings import Settings
from fc_lsp.workspace.tiers import EAGER

# `benchmarks.typed` reports on seed 0.
_TYPED_SEED = 1
_TYPED_PER_KIND = 6


class Workspace(NamedTuple):
    """Its files may be gone once the next is asked for."""

    repository: Repository
    corpus: Corpus
    queries: dict[str, list[Query]]  # By the name of their set.


class Source(NamedTuple):
    """Workspaces that one process opens in turn."""

    name: str
    open: Callable[[], Iterator[Workspace]]


def use_model(data: Data, model: Path) -> None:
    cache = data.work / "fit" / model.name
    os.environ |= {"SEMBLE_MODEL_NAME": str(model), "FC_LSP_REFINE_MODEL": "off", "FC_LSP_CACHE_DIR": str(cache)}


def sources(data: Data) -> Iterator[Source]:
    for name, group in {"questions": APPLICATIONS, "more": MORE_APPLICATIONS, "libraries": LIBRARIES}.items():
        for repository, questions in group.values():
            yield Source(f"{name}-{repository.name}", partial(_asked, data, repository, {name: list(questions)}))
    for repository in data.repositories:
        yield Source(f"labels-{repository.name}", partial(_labelled, data, repository))
    for project in reports.PROJECTS.values():
        yield Source(f"reports-{project.name}", partial(_reported, data, project))


def _asked(data: Data, repository: Repository, queries: dict[str, list[Query]]) -> Iterator[Workspace]:
    yield Workspace(repository, index(data.checkout(repository)), queries)


def _labelled(data: Data, repository: Repository) -> Iterator[Workspace]:
    labelled = data.labelled_queries(repository)
    yield Workspace(repository, index(data.source_folder(repository)), {"source": labelled})
    yield from _asked(
        data,
        repository,
        {"whole": labelled, "commits": data.commit_queries(repository), "typed": _typed(data, repository)},
    )


def _reported(data: Data, project: reports.Project) -> Iterator[Workspace]:
    with scratch(data.work) as folder:
        for report, _ in reports.visit(data, reports.load(data, project), folder):
            yield Workspace(report.repository, index(folder), {project.kind: [report.query]})


def index(folder: Path) -> Corpus:
    async def indexed() -> Corpus:
        engine = Engine(Settings(), Settings(), watch=False, on_change=lambda: None)
        workspace = engine.workspaces[engine.add_folder(str(folder))]
        await engine.catch_up(EAGER, wholly=True)
        segments = [each for tier in EAGER for each in workspace.snapshot.segments[tier]]
        await engine.close()
        return Corpus(segments, engine.models.model)

    log(str(folder))
    return asyncio.run(indexed())


def _typed(data: Data, repository: Repository) -> list[Query]:
    def build() -> list[Query]:
        return typed_sets.build(data.checkout(repository), _TYPED_PER_KIND, _TYPED_SEED)

    saved = remembered(data.work / "fit" / "typed" / f"{repository.name}.json", build)
    return [Query(text, kind, tuple(Place(*target) for target in targets)) for text, kind, targets in saved]
