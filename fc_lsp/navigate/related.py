"""Code related to a selection: its rare names act as the query, and its file's name and neighbours as hints."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fc_lsp.index import terms
from fc_lsp.index.roles import FileRole, known_name
from fc_lsp.index.segment import PLACE_LINES, DefinitionField, PlaceField, PostingField, Seen
from fc_lsp.search import lexicon
from fc_lsp.search import weights as weighing
from fc_lsp.search.corpus import Corpus
from fc_lsp.search.evidence import first_pass
from fc_lsp.search.file_signals import standing_signals
from fc_lsp.search.follow_up import follow_up
from fc_lsp.search.hits import Source, Spot, hits_at
from fc_lsp.search.indexed_file import IndexedFile
from fc_lsp.search.place_signals import Signals, shortlist_places, standardised
from fc_lsp.search.postings import Postings, best, line_bits, sums
from fc_lsp.search.weights import Weights
from fc_lsp.types import WHOLE_DEFINITION_LINES, Options, SearchResult

_TERMS = 32
_CANDIDATE_FILES = 40
_CONTEXT_LINES = 10
_MAX_CHARACTERS = 8000
_MAX_WORDS = 100
_NAME_WEIGHT = 0.15


@dataclass(frozen=True)
class Kinship:
    """Candidate files, each with its signals and the line most like the source."""

    files: NDArray[np.intp]
    signals: Signals
    lines: NDArray[np.int64]
    stems: list[str]
    own_range: tuple[int, int]


def related(corpus: Corpus, allowed: NDArray[np.bool_], source: Source, options: Options) -> SearchResult:
    kinship = gather_kin(corpus, allowed, source, options.limit)
    if kinship is None:
        return SearchResult()
    weights = weighing.shipped(corpus.model is not None)["related"]
    spots = ranked_kin(corpus, kinship, source, weights, options.explain)
    taken = {} if source.file is None else {corpus.location(source.file): [kinship.own_range]}
    hits = hits_at(corpus, spots, kinship.stems, options.limit, taken)
    return SearchResult(hits=tuple(hits), follow_up=follow_up(hits, ""))


def ranked_kin(corpus: Corpus, kinship: Kinship, source: Source, weights: Weights, explain: bool) -> Iterator[Spot]:
    scores = weighing.score(kinship.signals, weights) + corpus.tie_breakers.take(kinship.files)
    order = [slot for slot in (-scores).argsort().tolist() if kinship.lines[slot] >= 0]
    # The rest of the source's own file is in view already, so its hit goes below the best other file's.
    if order and kinship.files[order[0]] == source.file:
        order.insert(1, order.pop(0))
    for slot in order:
        parts = weighing.parts(kinship.signals, weights, slot) if explain else None
        yield Spot(kinship.files.item(slot), kinship.lines.item(slot), "", parts)


def gather_kin(corpus: Corpus, allowed: NDArray[np.bool_], source: Source, limit: int) -> Kinship | None:
    first, last, defined = _extent(corpus, source)
    identifiers = terms.identifiers_of("\n".join(source.lines[first : last + 1])[:_MAX_CHARACTERS])
    split = {identifier: terms.lower_words(identifier) for identifier in set(identifiers)}
    words = [word for identifier in identifiers for word in split[identifier]]
    compounds = ["".join(split[identifier]) for identifier in identifiers if len(split[identifier]) > 1]
    stems, emphasis = _telling_terms(corpus, words, compounds)
    name = known_name(source.path)
    name_words = terms.lower_words(name)[:6]
    if not stems:
        return None
    count = len(stems)
    postings = Postings(corpus, terms.term_keys(stems + terms.stems_of([defined, "".join(name_words), *name_words])))
    weights = emphasis * postings.rarity[:count] ** 2
    weights /= weights.sum()
    hints = (
        _NAME_WEIGHT
        * postings.rarity[count:]
        / np.log(corpus.live_count + 2)
        / ([1, 1] + [len(name_words)] * len(name_words))
    )
    scores = first_pass(postings, np.append(weights, hints)) * allowed * (1 + corpus.tie_breakers)
    files = best(scores, max(_CANDIDATE_FILES, limit + 1), 0)
    if not len(files):
        return None

    candidates = postings.of(files)
    masks = candidates.occurrence_lines
    worth = np.append(weights, np.zeros(len(hints))).take(candidates.occurrence_terms) * (1 + (masks >> PLACE_LINES))
    likeness = sums(candidates.occurrence_places, worth, len(candidates.place_slots))
    if source.file is not None and source.file in files:
        own = (candidates.place_slots == files.searchsorted(source.file)).nonzero()[0]
        starts = candidates.place_rows("places", own)[:, PlaceField.FIRST_LINE]
        likeness[own[(starts <= last) & (np.append(starts[1:], len(source.lines)) > first)]] = 0
    places = shortlist_places(candidates, likeness, np.zeros(len(files)), 1)
    line_shares = weights @ line_bits(candidates.line_masks(places)[:, :count])[:, :, :PLACE_LINES]
    lines = candidates.place_rows("places", places)[:, PlaceField.FIRST_LINE] + line_shares.round(9).argmax(axis=1)

    seen = candidates.fields >> 8
    folders = [source.path[: at + 1] for at, each in enumerate(source.path) if each == "/"]
    in_text = candidates.fields >> 8 * PostingField.LINES > 0
    paths = [corpus.path(file) for file in files.tolist()]
    name_rarity = postings.rarity[count + 2 :] / (postings.rarity[count + 2 :].sum() or 1)
    own_terms = terms.key_hashes(terms.term_keys(terms.stems_of({*words, *compounds})))
    signals: Signals = {
        "shared names": in_text[:, :count] @ weights,
        "defines shared names": (seen[:, :count] & Seen.WHOLE_DEFINED_NAME.value > 0) @ weights,
        "uses the definition": in_text[:, count] * postings.rarity[count] / 5,
        "mentions the file": in_text[:, count + 1] * postings.rarity[count + 1] / 5,
        "shared file name": (seen[:, count + 2 :] & Seen.FILE_NAME.value > 0) @ name_rarity,
        "named in the source": (candidates.file_rows("file_name_hashes")[:, None] == own_terms).any(axis=1),
        "nearby folder": np.array([_shared_folders(path, folders) for path in paths]),
        "same file type": np.array([path.rpartition(".")[2] == source.path.rpartition(".")[2] for path in paths]),
        "generated": corpus.roles.take(files) & FileRole.GENERATED.value > 0,
        **standing_signals(candidates, 0, 0),
    }
    if corpus.model:
        if source.file is None:
            vector = corpus.model.embed(list(dict.fromkeys(words))[:_MAX_WORDS])[0]
        else:
            part, row = corpus.locate(source.file)
            vector = part.segment.file_vectors[row].astype(np.float32)
        signals["meaning of file"] = standardised(candidates.file_rows("file_vectors") @ vector)
    return Kinship(files, signals, np.where(likeness.take(places) > 0, lines, -1), stems, (first, last))


def _shared_folders(path: str, folders: list[str]) -> float:
    return (sum(map(path.startswith, folders)) + 1) / (len(folders) + 1)


def _extent(corpus: Corpus, source: Source) -> tuple[int, int, str]:
    """The lines that count as the source, and the name of the definition that they are in."""
    first, last, name = source.first, source.last, ""
    if first == last:
        first, last = max(0, first - _CONTEXT_LINES), last + _CONTEXT_LINES
    if source.file is not None:
        indexed = IndexedFile(*corpus.locate(source.file))
        if (number := indexed.around(source.first)) is not None:
            fields, name = indexed.definition(number), terms.whole_of(indexed.title(number)[1])
            top, bottom = fields[DefinitionField.COMMENT_LINE], fields[DefinitionField.LAST_LINE]
            if source.first == source.last and bottom > top:
                first, last = (
                    (top, bottom) if bottom - top < WHOLE_DEFINITION_LINES else (max(first, top), min(last, bottom))
                )
    return first, last, name


def _telling_terms(corpus: Corpus, words: list[str], compounds: list[str]) -> tuple[list[str], NDArray[np.float64]]:
    """The rarest terms that occur elsewhere too, and how much the source stresses each."""
    uses = Counter(terms.stems_of([*compounds, *(word for word in words if len(word) > 1)]))
    stems = list(uses)
    counts = lexicon.file_counts(corpus, stems) if stems else np.zeros(0)
    # A term of one file is the source's own, and only leads to the rest of that file.
    chosen = [at for at in np.where(counts > 1, counts, np.inf).argsort(kind="stable")[:_TERMS].tolist() if counts[at]]
    return [stems[at] for at in chosen], np.sqrt([uses[stems[at]] for at in chosen])
