"""Code related to a selection: its rare names act as the query, and its file's name and neighbours as hints."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fc_lsp.index import terms
from fc_lsp.index.packed import in_defined_name, is_seen, line_counts
from fc_lsp.index.roles import FileRole, known_name
from fc_lsp.index.segment import PlaceField, Seen
from fc_lsp.navigate import weights as weighing
from fc_lsp.navigate.weights import Weights
from fc_lsp.search.corpus import Corpus
from fc_lsp.search.first_pass import first_pass
from fc_lsp.search.follow_up import follow_up
from fc_lsp.search.hits import Spot, hits_at
from fc_lsp.search.places import Shortlist
from fc_lsp.search.postings import Candidates, Postings, best, sums
from fc_lsp.search.signals.evidence import Signals, standardised
from fc_lsp.search.signals.standing import standing
from fc_lsp.search.terms import lexicon
from fc_lsp.search.terms.terms import shares_of
from fc_lsp.types import WHOLE_DEFINITION_LINES, Options, SearchResult

_TERMS = 32
_CANDIDATE_FILES = 40
_CONTEXT_LINES = 10
_MAX_CHARACTERS = 8000
_MAX_WORDS = 100
_NAME_WEIGHT = 0.15


class Selected(NamedTuple):
    """The code that related code is wanted for. `file` is None if it is not in the corpus."""

    file: int | None
    path: str
    lines: list[str]
    first: int
    last: int


class RelatedFiles(NamedTuple):
    """Candidate files, each with its signals and its line most like the selection, or -1."""

    files: NDArray[np.intp]
    signals: Signals
    lines: NDArray[np.int64]
    stems: list[str]


class _Clues:
    """The terms to look for, and which columns of the postings each kind takes."""

    def __init__(self, corpus: Corpus, selected: Selected) -> None:
        self.first, self.last, defined = _extent(corpus, selected)
        identifiers = terms.identifiers_of("\n".join(selected.lines[self.first : self.last + 1])[:_MAX_CHARACTERS])
        split = {identifier: terms.lower_words(identifier) for identifier in set(identifiers)}
        self.words = [word for identifier in identifiers for word in split[identifier]]
        self.compounds = ["".join(split[identifier]) for identifier in identifiers if len(split[identifier]) > 1]
        self.stems, emphasis = _telling_terms(corpus, self.words, self.compounds)
        name_words = terms.lower_words(known_name(selected.path))[:6]
        hints = terms.stems_of([terms.whole_of(defined.rpartition(".")[2]), "".join(name_words), *name_words])
        self.postings = Postings(corpus, terms.term_keys(self.stems + hints))
        count = len(self.stems)
        self.names, self.definition = slice(count), count
        self.file_name, self.file_name_words = count + 1, slice(count + 2, None)
        self.weights = np.zeros(self.postings.term_count)
        self.weights[self.names] = shares_of(emphasis * self.postings.rarity[self.names] ** 2)
        self.hint_weights = _NAME_WEIGHT * self.postings.rarity / np.log(corpus.live_count + 2)
        self.hint_weights[self.names] = 0
        self.hint_weights[self.file_name_words] /= len(name_words)


def related(corpus: Corpus, allowed: NDArray[np.bool_], selected: Selected, options: Options) -> SearchResult:
    found = related_files(corpus, allowed, selected, options.limit)
    weights = weighing.shipped(corpus.model is not None)
    ranked = list(ranked_related(corpus, found, selected, weights, options.explain)) if found else []
    first, last, defined = _extent(corpus, selected)
    by_file_name, by_key = _linked(corpus, allowed, selected._replace(first=first, last=last), selected.first, defined)
    likest_lines = {spot.file: spot.line for spot in ranked}
    # A link to a whole file has no line of its own.
    by_file_name = [spot if spot.focus else spot._replace(line=likest_lines.get(spot.file, 0)) for spot in by_file_name]
    spots = {spot.file: spot for spot in (*by_file_name, *ranked[:1], *by_key, *ranked)}
    for signal, linked in (("linked by key", by_key), ("linked by file name", by_file_name)):
        spots |= {spot.file: spot._replace(explain={signal: 1.0} if options.explain else None) for spot in linked}
    taken = {} if selected.file is None else {corpus.location(selected.file): [(first, last)]}
    hits = hits_at(corpus, spots.values(), found.stems if found else (), options.limit, taken)
    return SearchResult(hits=tuple(hits), follow_up=follow_up(hits, ""))


def _linked(
    corpus: Corpus, allowed: NDArray[np.bool_], extent: Selected, cursor: int, defined: str
) -> tuple[list[Spot], list[Spot]]:
    """The first few files that are tied to these lines by a file's name, and by a key of config."""
    from fc_lsp.navigate.links import Links  # Its patterns would slow every start.

    # Those near the cursor come first.
    lines = [*extent.lines[cursor : extent.last + 1], *extent.lines[extent.first : cursor]]
    links = Links(corpus, allowed, extent.file, extent.path, "\n".join(lines)[:_MAX_CHARACTERS])
    return _first_files(links.by_file_name(defined.rpartition(".")[2]), 3), _first_files(links.by_key(defined), 2)


def _first_files(spots: Iterator[Spot], count: int) -> list[Spot]:
    first: dict[int, Spot] = {}
    while len(first) < count and (spot := next(spots, None)):
        first.setdefault(spot.file, spot)
    return list(first.values())


def ranked_related(
    corpus: Corpus, found: RelatedFiles, selected: Selected, weights: Weights, explain: bool
) -> Iterator[Spot]:
    scores = weighing.score(found.signals, weights) + corpus.tie_breakers.take(found.files)
    order = [slot for slot in (-scores).argsort().tolist() if found.lines[slot] >= 0]
    # The rest of the selection's own file is in view already, so its hit goes below the best other file's.
    if order and found.files[order[0]] == selected.file:
        order.insert(1, order.pop(0))
    for slot in order:
        parts = weighing.parts(found.signals, weights, slot) if explain else None
        yield Spot(found.files.item(slot), found.lines.item(slot), "", parts)


def related_files(corpus: Corpus, allowed: NDArray[np.bool_], selected: Selected, limit: int) -> RelatedFiles | None:
    clues = _Clues(corpus, selected)
    scores = first_pass(clues.postings, clues.weights + clues.hint_weights) * allowed * (1 + corpus.tie_breakers)
    files = best(scores, max(_CANDIDATE_FILES, limit + 1), 0)
    if not clues.stems or not len(files):
        return None
    candidates = clues.postings.of(files)
    signals, lines = _signals(candidates, clues, selected), _likest_lines(candidates, clues, selected)
    return RelatedFiles(files, signals, lines, clues.stems)


def _likest_lines(candidates: Candidates, clues: _Clues, selected: Selected) -> NDArray[np.int64]:
    files = candidates.files
    worth = clues.weights.take(candidates.occurrence_terms) * (1 + in_defined_name(candidates.occurrence_lines))
    likeness = sums(candidates.occurrence_places, worth, len(candidates.place_slots))
    if selected.file is not None and selected.file in files:
        own = (candidates.place_slots == files.searchsorted(selected.file)).nonzero()[0]
        starts = candidates.place_rows("places", own)[:, PlaceField.FIRST_LINE]
        likeness[own[(starts <= clues.last) & (np.append(starts[1:], len(selected.lines)) > clues.first)]] = 0
    shortlist = Shortlist(candidates, likeness, np.zeros(len(files)), 1)
    lines = shortlist.best_lines(np.arange(len(files)), clues.weights)
    return np.where(likeness.take(shortlist.places) > 0, lines, -1)


def _signals(candidates: Candidates, clues: _Clues, selected: Selected) -> Signals:
    corpus, postings, rarity = candidates.corpus, candidates.postings, clues.postings.rarity
    folders = [selected.path[: at + 1] for at, each in enumerate(selected.path) if each == "/"]
    in_text = line_counts(postings) > 0
    paths = [corpus.path(file) for file in candidates.files.tolist()]
    in_file_name = is_seen(postings[:, clues.file_name_words], Seen.FILE_NAME)
    own_terms = terms.key_hashes(terms.term_keys(terms.stems_of({*clues.words, *clues.compounds})))
    signals: Signals = {
        "shared names": in_text @ clues.weights,
        "defines shared names": is_seen(postings, Seen.WHOLE_DEFINED_NAME) @ clues.weights,
        "uses the definition": in_text[:, clues.definition] * rarity[clues.definition] / 5,
        "mentions the file": in_text[:, clues.file_name] * rarity[clues.file_name] / 5,
        "shared file name": in_file_name @ shares_of(rarity[clues.file_name_words]),
        "named in the source": (candidates.file_rows("file_name_hashes")[:, None] == own_terms).any(axis=1),
        "nearby folder": np.array([_shared_folders(path, folders) for path in paths]),
        "same file type": np.array([path.rpartition(".")[2] == selected.path.rpartition(".")[2] for path in paths]),
        "generated": corpus.roles.take(candidates.files) & FileRole.GENERATED.value > 0,
        **standing(candidates),
    }
    if corpus.model:
        if selected.file is None:
            vector = corpus.model.embed(list(dict.fromkeys(clues.words))[:_MAX_WORDS])[0]
        else:
            live_segment, row = corpus.locate(selected.file)
            vector = live_segment.segment.file_vectors[row].astype(np.float32)
        signals["meaning of file"] = standardised(candidates.file_rows("file_vectors") @ vector)
    return signals


def _shared_folders(path: str, folders: list[str]) -> float:
    return (sum(map(path.startswith, folders)) + 1) / (len(folders) + 1)


def _extent(corpus: Corpus, selected: Selected) -> tuple[int, int, str]:
    """The lines that count as the selection, and the title of the definition that they are in."""
    first, last, name = selected.first, selected.last, ""
    if first == last:
        first, last = max(0, first - _CONTEXT_LINES), last + _CONTEXT_LINES
    if selected.file is not None:
        indexed = corpus.file(selected.file)
        if (number := indexed.around(selected.first)) is not None:
            definition, name = indexed.definition(number), indexed.title(number)[0]
            top, bottom = definition.comment_line, definition.last_line
            if selected.first == selected.last and bottom > top:
                first, last = (
                    (top, bottom) if bottom - top < WHOLE_DEFINITION_LINES else (max(first, top), min(last, bottom))
                )
    return first, last, name


def _telling_terms(corpus: Corpus, words: list[str], compounds: list[str]) -> tuple[list[str], NDArray[np.float64]]:
    """The rarest terms that occur elsewhere too, and how much the selection stresses each."""
    uses = Counter(terms.stems_of([*compounds, *(word for word in words if len(word) > 1)]))
    stems = list(uses)
    counts = lexicon.file_counts(corpus, stems) if stems else np.zeros(0)
    # A term of one file is the selection's own, and only leads to the rest of that file.
    chosen = [at for at in np.where(counts > 1, counts, np.inf).argsort(kind="stable")[:_TERMS].tolist() if counts[at]]
    return [stems[at] for at in chosen], np.sqrt([uses[stems[at]] for at in chosen])
