"""What is asked for: a name as typed, in a query or under the cursor, and how many of its uses."""

import re
from typing import NamedTuple

from fc_lsp.errors import UserError
from fc_lsp.text import well_formed
from fc_lsp.types import AskedContent, Options

MAX_USES = 100_000
_MAX_CHARACTERS = 300
_QUALIFIED = re.compile(r"(?:.*\W)?(\w+)(?:\.|::|#|->|\\+)([\w$-]+[?!]?)")
_COMMAND = re.compile(r"uses:(\S+)")
_NAME = r"""[`'"]?([\w$@#.:\\>-]+!?)(?:\(\))?[`'"]?"""
_QUESTION = re.compile(
    rf"(?:(?:who|what) (?:calls|uses)|(?:find |all )?(?:uses|usages|callers) of|(?:find |all )?references to) {_NAME}"
    rf"|where(?: is| are|'s) {_NAME} (?:used|called|referenced)(?: from)?",
    re.IGNORECASE,
)
_WORD = re.compile(r"\w+")


class UsesOptions(Options, frozen=True, kw_only=True):
    limit: int = 500
    content: AskedContent = "all"


class Name(NamedTuple):
    """`Invoice.total` has the word `total` and the owner `Invoice`."""

    word: str
    owner: str = ""


def parse_name(text: str) -> Name:
    text = well_formed(text).strip().strip("`").removesuffix("()")
    if len(text) > _MAX_CHARACTERS:
        raise UserError(f"The name is longer than {_MAX_CHARACTERS} characters.")
    if not _WORD.search(text) or len(text.split()) > 1:
        raise UserError(f"{text!r} is not a name. Give one, such as send or Session.send; for a phrase, use search.")
    qualified = _QUALIFIED.fullmatch(text)
    return Name(qualified[2], qualified[1]) if qualified and _WORD.search(qualified[2]) else Name(text)


def asked_name(query: str) -> str | None:
    """The name in `uses:NAME`, or in a question such as "who calls NAME?". The query's filters must be gone."""
    if command := _COMMAND.fullmatch(query):
        return command[1]
    question = _QUESTION.fullmatch(" ".join(query.rstrip("?. ").split())) if len(query) < _MAX_CHARACTERS else None
    name = question and (question[1] or question[2])
    return name if name and _WORD.search(name) else None


def word_at(line: str, index: int) -> str:
    """The word that the cursor is in, or just after."""
    for word in _WORD.finditer(line):
        if word.start() <= index <= word.end():
            return word[0]
    raise UserError("There is no name at the cursor.")
