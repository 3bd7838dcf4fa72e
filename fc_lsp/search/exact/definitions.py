"""The definitions of a name."""

import re
from collections.abc import Iterator

from fc_lsp.index.packed import is_seen
from fc_lsp.index.roles import ASIDE
from fc_lsp.index.segment import Seen
from fc_lsp.index.terms import key_hashes, lower_words, term_keys, whole_of
from fc_lsp.search.context import Context
from fc_lsp.search.exact.match import Exact
from fc_lsp.search.postings import best
from fc_lsp.types import TYPE_KINDS, Kind

_VALUE_KINDS = frozenset({Kind.VARIABLE, Kind.CONSTANT, Kind.PROPERTY})
_MAX_NAMESAKES = 50


def find(context: Context) -> list[Exact]:
    terms, postings = context.terms, context.terms.postings
    found: list[Exact] = []
    for stem in terms.names:
        if terms.known[column := terms.stems.index(stem)]:
            files = postings.files[(postings.terms == column) & is_seen(postings.packed, Seen.WHOLE_DEFINED_NAME)]
            found += _in_files(context, stem, files[best(context.word_scores[files], context.file_count, 0)].tolist())
    return found


def _in_files(context: Context, stem: str, files: list[int]) -> Iterator[Exact]:
    """The definitions in those files whose whole name has that stem."""
    corpus, query = context.corpus, context.query
    *owners, name = query.symbol or [""]
    wanted = key_hashes(term_keys([stem]))[0]
    words = lower_words(name) or query.subject
    owner = whole_of(owners[-1]) if owners else ""
    for file in files:
        indexed = corpus.file(file)
        hashes = indexed.part.segment.name_hashes[indexed.first : indexed.end]
        is_aside = bool(corpus.roles.item(file) & ASIDE & ~query.roles)
        owner_in_path = bool(owner) and owner in map(whole_of, re.split(r"[/.]", corpus.path(file)))
        for number in (indexed.first + (hashes == wanted).nonzero()[0][:_MAX_NAMESAKES]).tolist():
            row = indexed.definition(number)
            title, own_name = indexed.title(number)
            own_words, is_value = lower_words(own_name), row.kind in _VALUE_KINDS
            is_owned = bool(owner) and whole_of(title[: -len(own_name) - 1].rpartition(".")[2]) == owner
            is_local = row.parent >= 0 and indexed.definition(indexed.first + row.parent).kind not in TYPE_KINDS
            precedence = (
                _likeness(own_words, words),
                is_owned,
                owner_in_path and not is_owned,
                row.defines,
                own_name == name,
                not is_aside,
                not is_value,
                not is_local,
                row.kind != Kind.CONSTRUCTOR,
            )
            # A phrase or a lone word may be a topic rather than a name.
            is_lone_word = not owners and len(words) == 1 and len(own_words) < 2
            is_loose = own_name != name or (name.islower() and (is_aside or is_value))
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


def _likeness(own: list[str], asked: list[str]) -> float:
    """Long names share a term with their neighbours, and a typo matches none exactly."""
    return 1.0 if "".join(own) == "".join(asked) else len({*own} & {*asked}) / len({*own, *asked}) / 2
