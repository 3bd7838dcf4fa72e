"""The examples that networks are fitted on and scored by: each query's candidates, from the real search."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from benchmarks.fit.workspaces import Workspace
from benchmarks.harness.metrics import Place, same_file
from benchmarks.sets import reports
from benchmarks.sets.corpus import Query
from fc_lsp.search.context import Context
from fc_lsp.search.corpus import Corpus
from fc_lsp.search.exact.match import Exact
from fc_lsp.search.flow import gather, measured
from fc_lsp.search.hits import Spot, range_around
from fc_lsp.search.query.parsing import parse
from fc_lsp.search.rank.network import Inputs
from fc_lsp.search.rank.order import exact_order, place_order
from fc_lsp.search.refine.describing import Excerpt, excerpt_at, query_texts

# A search that refines has more candidates, and one with no model has other signals.
REFINING, INSTANT, NO_MODEL = "refined", "instant", "no model"
REPORTS = (reports.PYTHON, reports.OTHERS)


class Shown(NamedTuple):
    """The hit that a candidate would be, and the line that it is shown for."""

    place: Place
    line: int


@dataclass(eq=False)
class Found:
    """Nothing here needs the workspace, which may be gone."""

    inputs: Inputs
    shown: list[Shown]
    files: list[int]
    exact: dict[Exact, Shown]  # Only those that answer the query.
    targets: tuple[Place, ...]
    excerpts: list[Excerpt] = field(default_factory=list)

    @cached_property
    def in_files(self) -> dict[str, np.ndarray]:
        """For each target's path, the candidates in that file."""
        paths = [each.place.path for each in self.shown]
        return {
            target: np.array([same_file(path, target) for path in paths])
            for target in dict.fromkeys(each.path for each in self.targets)
        }

    @cached_property
    def meeting(self) -> np.ndarray:
        """For each target, the candidates that meet it."""
        starts, ends = np.array([each.place[1:] for each in self.shown]).T
        return np.array(
            [
                self.in_files[path] & ((starts <= end) & (ends >= start) if start else True)
                for path, start, end in self.targets
            ]
        )

    def hits(self, chances: np.ndarray, limit: int) -> list[Place]:
        """As the server gives them, except that ranges keep their blank lines and are not cut where they overlap."""
        file_chances = dict(zip(self.files, np.bincount(self.inputs.slots, chances), strict=True))
        exact = [self.exact[each] for each in exact_order(list(self.exact), file_chances)]
        hits: list[Place] = []
        for place, line in (*exact, *(self.shown[at] for at in place_order(self.inputs, chances))):
            if len(hits) < limit and not any(hit.path == place.path and hit.start <= line <= hit.end for hit in hits):
                hits.append(place)
        return hits


@dataclass(eq=False)
class Example:
    repository: str
    set_name: str
    query: Query
    query_texts: list[str]
    found: dict[str, Found | None]  # By way of searching.

    @property
    def limit(self) -> int:
        return reports.LIMIT if self.set_name in REPORTS else 10


def examples(workspace: Workspace) -> Iterator[Example]:
    corpus = workspace.corpus
    corpora = {REFINING: corpus, INSTANT: corpus, NO_MODEL: Corpus(corpus.segments, None)}
    excerpt = cache(lambda file, line: excerpt_at(corpus.file(file), line))
    shown = cache(lambda spot: _shown(corpus, spot))
    for name, queries in workspace.queries.items():
        for query in queries:
            parsed = parse(query.text)
            example = Example(workspace.repository.name, name, query, query_texts(parsed), dict.fromkeys(corpora))
            for way, searched in corpora.items() if parsed.words else ():
                context = Context(searched, searched.live, parsed, example.limit, refines=way == REFINING)
                example.found[way] = _found(context, query.targets, shown, excerpt)
            yield example


def _found(
    context: Context, targets: tuple[Place, ...], shown: Callable[[Spot], Shown], excerpt: Callable[[int, int], Excerpt]
) -> Found | None:
    if (evidence := gather(context)) is None:
        return None
    inputs = measured(evidence)
    spots = evidence.spots(np.arange(len(inputs.slots)))
    exact = {
        each: shown(Spot(each.file, each.line, definition=each.definition))
        for each in evidence.exact
        if not each.is_topic
    }
    found = Found(
        inputs._replace(rows=inputs.rows.astype(np.float32)),
        list(map(shown, spots)),
        evidence.files.tolist(),
        exact,
        targets,
    )
    if context.refines and not exact:
        found.excerpts = [excerpt(spot.file, spot.line) for spot in spots]
    return found


def _shown(corpus: Corpus, spot: Spot) -> Shown:
    indexed = corpus.file(spot.file)
    definition = indexed.around(spot.line) if spot.definition is None else spot.definition
    first, last, _ = range_around(indexed, definition, spot.line)
    return Shown(Place(corpus.path(spot.file), first + 1, last + 1), spot.line + 1)
