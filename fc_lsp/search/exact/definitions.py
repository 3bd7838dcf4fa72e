"""The definitions of a name."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from fc_lsp.index.packed import is_seen
from fc_lsp.index.roles import ASIDE
from fc_lsp.index.segment import Seen
from fc_lsp.index.terms import key_hashes, lower_words, term_keys, whole_of
from fc_lsp.search.context import Context
from fc_lsp.search.exact.match import Exact
from fc_lsp.search.indexed_file import DefinitionRow, IndexedFile
from fc_lsp.search.postings import best
from fc_lsp.types import MEMBER_KINDS, TYPE_KINDS, VALUE_KINDS, Kind

_MAX_NAMESAKES = 50
# A file of settings or translations may repeat a key under this many owners.
_MAX_OWNED_NAMESAKES = 2000
_OWNER_MARK = re.compile(r"[.:]")
# These follow a type or function of their name in any casing, unless that is in a test or other code aside.
_GIVE_WAY = (Kind.FIELD, Kind.KEY)


class _Namesake(NamedTuple):
    file: int
    number: int
    row: DefinitionRow
    name: str
    words: list[str]
    shared_owners: int
    is_inside: bool  # The asked owner is in its path, or holds it at any depth.
    is_aside: bool
    holder: int | None  # The kind of its parent.


def find(context: Context) -> list[Exact]:
    terms, postings, symbol = context.terms, context.terms.postings, context.query.symbol
    # A phrase or a plain word is no reason to look for a member.
    means_a_name = len(symbol) > 1 or (symbol and not (symbol[0].isalpha() and symbol[0].islower()))
    ways = (Seen.WHOLE_DEFINED_NAME, Seen.WHOLE_MEMBER_NAME) if means_a_name else (Seen.WHOLE_DEFINED_NAME,)
    found: list[Exact] = []
    for stem in terms.names:
        if terms.known[column := terms.stems.index(stem)]:
            chosen: dict[int, None] = {}
            # Each way has its own share of the files, so that a common field cannot crowd out a type.
            for way in ways:
                files = postings.files[(postings.terms == column) & is_seen(postings.packed, way)]
                chosen |= dict.fromkeys(files[best(context.word_scores[files], context.file_count, 0)].tolist())
            found += _in_files(context, stem, list(chosen), with_members=len(ways) > 1)
    return found


def _in_files(context: Context, stem: str, files: list[int], with_members: bool) -> Iterator[Exact]:
    """The definitions in those files whose whole name has that stem."""
    query = context.query
    *written_owners, name = query.symbol or [""]
    wanted = key_hashes(term_keys([stem]))[0]
    words = lower_words(name) or query.subject
    owners = [whole_of(each) for each in written_owners]
    namesakes = [each for file in files for each in _namesakes(context, file, wanted, owners, with_members)]
    rivals = [
        each
        for each in namesakes
        if each.row.kind not in VALUE_KINDS and not each.is_aside and _likeness(each.words, words) == 1
    ]
    # Of several implementations none is the definition, but the interface that declares them is.
    implementations = sum(each.name == name and each.row.defines and each.holder != Kind.INTERFACE for each in rivals)
    names_a_type = any(each.name == name and each.row.kind in TYPE_KINDS for each in rivals)
    prefers_interface = implementations > 1 and not names_a_type and not owners
    for file, number, row, own_name, own_words, shared_owners, is_inside, is_aside, holder in namesakes:
        is_value = row.kind in VALUE_KINDS
        # `os.path` does not mean every key or field that is called `path`.
        if row.kind in MEMBER_KINDS and owners and len(words) == 1 and not (shared_owners or is_inside):
            continue
        precedence = (
            _likeness(own_words, words),
            shared_owners,
            is_inside and not shared_owners,
            row.defines and not (row.kind in _GIVE_WAY and rivals),
            own_name == name,
            not is_aside,
            not is_value,
            row.kind not in MEMBER_KINDS,
            row.kind != Kind.KEY,
            holder == Kind.INTERFACE and row.kind == Kind.METHOD and prefers_interface,
            holder is None or holder in TYPE_KINDS,
            row.kind != Kind.CONSTRUCTOR,
        )
        # A phrase or a lone word may be a topic rather than a name.
        is_lone_word = not owners and len(words) == 1 and len(own_words) < 2
        is_loose = own_name != name or (name.islower() and (is_aside or is_value))
        if is_lone_word and is_loose and row.kind in MEMBER_KINDS:
            continue
        yield Exact(
            file,
            row.name_line,
            "definition",
            precedence,
            focus=own_name,
            definition=number,
            is_type=row.kind in TYPE_KINDS,
            length=row.last_line - row.first_line,
            is_topic=not name or (is_lone_word and is_loose),
        )


def _namesakes(context: Context, file: int, wanted: int, owners: list[str], with_members: bool) -> Iterator[_Namesake]:
    """The definitions whose names have that hash. If there are too many, those with the right owners come first."""
    corpus, indexed = context.corpus, context.corpus.file(file)
    hashes = indexed.segment.name_hashes[indexed.first : indexed.end]
    numbers: list[int] = (indexed.first + (hashes == wanted).nonzero()[0][:_MAX_OWNED_NAMESAKES]).tolist()
    if owners and len(numbers) > _MAX_NAMESAKES:
        numbers.sort(key=lambda number: -_shared_owners(indexed.title(number)[0], owners))
    is_aside = bool(corpus.roles.item(file) & ASIDE & ~context.query.roles)
    owner_in_path = bool(owners) and owners[-1] in map(whole_of, re.split(r"[/.]", corpus.path(file)))
    for number in numbers[:_MAX_NAMESAKES]:
        row = indexed.definition(number)
        if with_members or row.kind not in MEMBER_KINDS:
            title, name = indexed.title(number)
            holder = indexed.definition(indexed.first + row.parent).kind if row.parent >= 0 else None
            shared_owners = _shared_owners(title, owners)
            is_inside = owner_in_path or (bool(owners) and owners[-1] in _holders(indexed, row))
            yield _Namesake(file, number, row, name, lower_words(name), shared_owners, is_inside, is_aside, holder)


def _holders(indexed: IndexedFile, row: DefinitionRow) -> Iterator[str]:
    """The whole names of the definitions around one, from the inside out."""
    while row.parent >= 0:
        number = indexed.first + row.parent
        yield whole_of(indexed.title(number)[1])
        row = indexed.definition(number)


def _shared_owners(title: str, asked: list[str]) -> int:
    """How many owners agree, counted from the name outwards."""
    if not asked:
        return 0
    pairs = zip(reversed(_OWNER_MARK.split(title)[:-1]), reversed(asked), strict=False)
    return sum(1 for _ in takewhile(lambda pair: whole_of(pair[0]) == pair[1], pairs))


def _likeness(own: list[str], asked: list[str]) -> float:
    """Long names share a term with their neighbours, and a typo matches none exactly."""
    return 1.0 if "".join(own) == "".join(asked) else len({*own} & {*asked}) / len({*own, *asked}) / 2
