"""Finds the lines that hold a name, and puts them in order."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fc_lsp.cancellation import checkpoint
from fc_lsp.index import terms
from fc_lsp.index.packed import lines_of
from fc_lsp.index.roles import ASIDE, FileRole
from fc_lsp.navigate.uses.marking import Marker
from fc_lsp.navigate.uses.names import Name
from fc_lsp.notices import Code, notice
from fc_lsp.search.cells import with_cell
from fc_lsp.search.corpus import Corpus
from fc_lsp.search.postings import Postings
from fc_lsp.types import FUNCTION_KINDS, PREVIEW_CHARACTERS, Hit, Kind, SearchResult, Use

# The index holds only the start of a very long identifier.
_INDEXED_WORDS = 6
_INDEXED_CHARACTERS = 30
_MAX_OCCURRENCES_A_LINE = 20
# Of each standing. The rest are only counted, or a common word would hold every file in memory.
_KEPT_LINES = 10_000
_LEAD_CHARACTERS = 80
_SIGILS = "$@#?!="
# Headings, titles of tests and keys of config are indexed as definitions, but define no name.
_TITLES = (Kind.STRING, Kind.KEY)
# A line with several occurrences takes the first of these, and lines of equal standing are listed in this order.
_PRECEDENCE: dict[Use, int] = {"definition": 0, "call": 1, "reference": 2, "import": 3, "text": 4}
_OWN_RECEIVER = re.compile(r"(?:^|[^.>:]|\b(?:self|this|cls)(?:\.|->|::))\Z")


class _Line(NamedTuple):
    number: int  # From 0.
    start: int
    end: int
    occurrences: list[int]  # These, `start` and `end` are indices into the file's text.


class _Standing(NamedTuple):
    """What is known of a line without lexing its file. The lowest come first."""

    is_unlikely: bool
    is_no_definition: bool
    group: int  # The implementation; examples, vendored and generated code; tests.


class _Found(NamedTuple):
    holder: "_Holder"
    line: _Line
    is_doubtful: bool  # Nothing on the line ties it to the name's owner.


class _Holder:
    """A file that may hold the name."""

    def __init__(self, corpus: Corpus, file: int, text: str, word: str, word_hash: int) -> None:
        self.indexed = indexed = corpus.file(file)
        self.path, segment = corpus.path(file), indexed.segment
        self.text = text
        roles = corpus.roles.item(file)
        self.group = 2 if roles & FileRole.TEST.value else 1 if roles & ASIDE else 0
        self.definitions: dict[int, int] = {}  # Of the name, by line.
        alike = (segment.name_hashes[indexed.first : indexed.end] == word_hash).nonzero()[0]
        for number in (indexed.first + alike).tolist():
            row = indexed.definition(number)
            if row.kind not in _TITLES and indexed.title(number)[1].strip(_SIGILS) == word.strip(_SIGILS):
                self.definitions.setdefault(row.name_line, number)

    def lines(self, pattern: re.Pattern[str]) -> Iterator[_Line]:
        text, line = self.text, _Line(0, 0, -1, [])
        for occurrence in pattern.finditer(text):
            at = occurrence.start()
            if at > line.end:
                start, end = text.rfind("\n", 0, at) + 1, text.find("\n", at)
                line = _Line(
                    line.number + text.count("\n", line.start, start), start, len(text) if end < 0 else end, []
                )
                yield line
            if len(line.occurrences) < _MAX_OCCURRENCES_A_LINE:
                line.occurrences.append(at)

    def around(self, line: _Line) -> int | None:
        return self.definitions.get(line.number, self.indexed.around(line.number))

    def defines(self, line: _Line) -> bool:
        """A prototype counts, but not a block that extends a type."""
        if (number := self.definitions.get(line.number)) is None:
            return False
        row = self.indexed.definition(number)
        return bool(row.defines) or row.kind in FUNCTION_KINDS


def uses(corpus: Corpus, allowed: NDArray[np.bool_], name: Name, limit: int) -> SearchResult:
    """One hit for each of the first `limit` lines that hold the name as a whole word, and the total."""
    word = re.escape(name.word)
    # Looking behind from the end lets the search skip to the word itself.
    pattern = re.compile(rf"{word}(?!\w)(?<!\w{word})")
    word_hash = terms.key_hashes(terms.term_keys(terms.stems_of([terms.whole_of(name.word)]))).item()
    # By location, since one workspace folder may lie inside another.
    files = {corpus.location(file): file for file in reversed(_candidates(corpus, allowed, name.word))}
    lines: defaultdict[_Standing, list[_Found]] = defaultdict(list)
    names_a_function, total = False, 0
    for _, file in sorted(files.items()):
        live_segment, row = corpus.locate(file)
        text = live_segment.read(row, 0, live_segment.segment.sizes.item(row))
        # The index goes by stems, so most candidates may hold only a relative of the word.
        if name.word.encode() not in text:
            continue
        holder = _Holder(corpus, file, text.decode(), name.word, word_hash)
        names_a_function |= any(
            holder.indexed.definition(each).kind in FUNCTION_KINDS for each in holder.definitions.values()
        )
        for standing, found in _standings(holder, list(holder.lines(pattern)), name):
            total += 1
            if len(lines[standing]) < max(limit, _KEPT_LINES):
                lines[standing].append(found)
    hits: list[Hit] = []
    for standing in sorted(lines):
        if len(hits) < limit:
            hits += _first_hits(lines[standing], len(name.word), names_a_function, limit - len(hits))
    # A local definition is only known once its line has been marked.
    hits.sort(key=lambda hit: not name.owner and hit.use != "definition")
    by_name = (
        f"This goes by name, not by type: these are all the uses of `{name.word}`, "
        f"and those likely to mean the one of `{name.owner}` come first."
    )
    notices = (notice(Code.FC_USES_BY_NAME, by_name),) if name.owner and hits else ()
    return SearchResult(hits=tuple(hits), notices=notices, total=total)


def _candidates(corpus: Corpus, allowed: NDArray[np.bool_], word: str) -> list[int]:
    """The files with all the words of the name on one line. The whole name is no term if a dash such as — joins it."""
    words = terms.lower_words(word)
    if len(word) > _INDEXED_CHARACTERS:
        words = terms.lower_words(word[:_INDEXED_CHARACTERS])[:-1]
    keys = terms.distinct_keys(words[:_INDEXED_WORDS])
    if not len(keys):
        return list(allowed.nonzero()[0].tolist())
    postings = Postings(corpus, keys)
    files = ((postings.counts_by_file() == len(keys)) & allowed).nonzero()[0]
    if len(files):
        candidates = postings.of(files)
        masks = lines_of(candidates.line_masks(np.arange(len(candidates.place_slots))))
        slots = candidates.place_slots[np.bitwise_and.reduce(masks, axis=1) > 0]
        files = files[np.bincount(slots, minlength=len(files)) > 0]
    return list(files.tolist())


def _standings(holder: _Holder, lines: list[_Line], name: Name) -> Iterator[tuple[_Standing, _Found]]:
    owner = _squeezed(name.owner)
    is_stranger = bool(owner) and owner not in _squeezed(holder.path) and owner not in _squeezed(holder.text)
    # The other types here that have a member of this name.
    rivals = {_owner_of(holder.indexed.title(number)[0]) for number in holder.definitions.values()} - {owner, ""}
    for line in lines:
        defines = holder.defines(line)
        is_unlikely = is_doubtful = is_stranger
        if owner and not is_stranger:
            lead = holder.text[max(line.start, line.occurrences[0] - _LEAD_CHARACTERS) : line.occurrences[0]]
            around = holder.around(line)
            is_own = around is not None and (defines or _OWN_RECEIVER.search(lead))
            receiver = _owner_of(holder.indexed.title(around or 0)[0]) if is_own else ""
            is_doubtful = receiver != owner and (owner not in _squeezed(lead) or (defines and receiver in rivals))
            is_unlikely = is_doubtful and receiver in rivals
        yield _Standing(is_unlikely, not defines, holder.group), _Found(holder, line, is_doubtful)


def _squeezed(text: str) -> str:
    """The one spelling of `LineItem` and `line_item`."""
    return text.lower().replace("_", "")


def _owner_of(title: str) -> str:
    return _squeezed(title.rpartition(".")[0].rpartition(".")[2])


def _first_hits(lines: list[_Found], length: int, names_a_function: bool, count: int) -> list[Hit]:
    """Of lines of one standing: code, then imports, then text. Lexing stops once there is enough code."""
    marked: list[tuple[int, Use, int, _Found]] = []
    markers: dict[_Holder, Marker] = {}
    in_code = 0
    for found in sorted(lines, key=lambda each: each.is_doubtful):
        holder, line = found.holder, found.line
        if holder not in markers:
            checkpoint()
            markers = {holder: Marker(holder.indexed, holder.text, names_a_function)}
        use: Use = "definition"
        at = line.occurrences[0]
        if not holder.defines(line):
            each_use = ((markers[holder].use(line.number, line.start, at, at + length), at) for at in line.occurrences)
            use, at = min(each_use, key=lambda each: _PRECEDENCE[each[0]])
        marked.append((max(0, _PRECEDENCE[use] - _PRECEDENCE["reference"]), use, at, found))
        in_code += not marked[-1][0]
        if in_code == count:
            break
    marked.sort(key=lambda each: each[0])
    return [_hit(use, at, found.holder, found.line, length) for _, use, at, found in marked[:count]]


def _hit(use: Use, at: int, holder: _Holder, line: _Line, length: int) -> Hit:
    indexed, text, around = holder.indexed, holder.text[line.start : line.end], holder.around(line)
    hit = Hit(
        root=indexed.live_segment.root,
        path=holder.path,
        start_line=line.number + 1,
        end_line=line.number + 1,
        last_line_text=text,
        cursor_line=line.number + 1,
        cursor_line_text=text,
        selection=(at - line.start, at - line.start + length),
        matches=tuple((each - line.start, each - line.start + length) for each in line.occurrences),
        title=holder.path.rpartition("/")[2] if around is None else indexed.title(around)[0],
        kind=Kind.FILE if around is None else Kind(indexed.definition(around).kind),
        preview=text[:PREVIEW_CHARACTERS],
        use=use,
    )
    return with_cell(hit, indexed)
