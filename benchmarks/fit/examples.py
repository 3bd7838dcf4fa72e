"""The examples that weights are fitted on: each query's candidates and their signals, from the real engine."""

import asyncio
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks import related
from benchmarks.harness.metrics import Place
from benchmarks.sets import typed_sets
from benchmarks.sets.corpus import Corpus as Data
from benchmarks.sets.corpus import Query, Repository, log, remembered
from fc_lsp.engine import Engine
from fc_lsp.files.reading import read_source
from fc_lsp.navigate.related import RelatedFiles, Selected, ranked_related, related_files
from fc_lsp.search.context import Context
from fc_lsp.search.corpus import Corpus
from fc_lsp.search.flow import gather
from fc_lsp.search.hits import hits_at
from fc_lsp.search.query.parsing import parse
from fc_lsp.search.rank.order import ranked_spots
from fc_lsp.search.rank.weights import Weights
from fc_lsp.search.signals.evidence import Evidence
from fc_lsp.settings import Settings

# `benchmarks.typed` reports on seed 0.
_TYPED_SEED = 1
_TYPED_PER_KIND = 6


@dataclass(frozen=True)
class Example:
    repository: Repository
    group: str  # source, whole, commit, typed or related.
    query: Query
    corpus: Corpus
    found: Evidence | RelatedFiles | None
    source: Selected | None = None

    def hits(self, weights: dict[str, Weights]) -> list[Place]:
        if isinstance(self.found, RelatedFiles):
            spots = ranked_related(self.corpus, self.found, self.source, weights["related"], False)
        else:
            spots = ranked_spots(self.found, weights, False) if self.found else ()
        hits = hits_at(self.corpus, spots, (), 10)
        return [
            Place(hit.path, hit.start_line, hit.end_line)
            for hit in hits
            if not self.source or hit.path != self.source.path
        ]


def examples(data: Data, model: Path) -> Iterator[Example]:
    os.environ |= {"SEMBLE_MODEL_NAME": str(model), "FC_LSP_CACHE_DIR": str(data.work / "fit" / model.name)}
    for repository in data.repositories:
        log(repository.name)
        folder = data.checkout(repository)
        whole, source = asyncio.run(_index(folder)), asyncio.run(_index(data.source_folder(repository)))
        for group, corpus, queries in (
            ("source", source, data.labelled_queries(repository)),
            ("whole", whole, data.labelled_queries(repository)),
            ("commit", whole, data.commit_queries(repository)),
            ("typed", whole, _typed(data, repository)),
        ):
            for query in queries:
                parsed = parse(query.text)
                found = gather(Context(corpus, corpus.live, parsed, 10)) if parsed.words else None
                yield Example(repository, group, query, corpus, found)
        for case in related.co_change_cases(data, repository):
            path, line = case.origin.path, case.origin.start - 1
            lines = read_source(str(folder / path), 10**7).text.decode().split("\n")
            origin = Selected(whole.find(str(folder), path), path, lines, line, line)
            yield Example(
                repository, "related", case.query, whole, related_files(whole, whole.live, origin, 10), origin
            )


def _typed(data: Data, repository: Repository) -> list[Query]:
    def build() -> list[Query]:
        return typed_sets.build(data.checkout(repository), _TYPED_PER_KIND, _TYPED_SEED)

    saved = remembered(data.work / "fit" / "typed" / f"{repository.name}.json", build)
    return [Query(text, kind, tuple(Place(*target) for target in targets)) for text, kind, targets in saved]


async def _index(folder: Path) -> Corpus:
    engine = Engine(Settings(), Settings(), watch=False, on_change=lambda: None)
    workspace = engine.workspaces[engine.add_folder(str(folder))]
    await engine.catch_up(["program"], wholly=True)
    await engine.close()
    return Corpus(workspace.snapshot.segments["program"], engine.models.model)
