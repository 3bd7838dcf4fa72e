"""A name that nothing defines and only a line or two spell out, such as a variable that a deployment file sets."""

import re

import numpy as np
from numpy.typing import NDArray

from fc_lsp.index.roles import FileRole
from fc_lsp.index.terms import lower_words
from fc_lsp.search.context import Context
from fc_lsp.search.exact.literals import lines_with_words
from fc_lsp.search.exact.match import Exact

_SETTINGS = int(FileRole.CONFIG | FileRole.DEPLOYMENT)
_MAX_LINES = 2
_MAX_READS = 20


def find(context: Context) -> list[Exact]:
    query = context.query
    if not query.symbol or " " in query.text:
        return []
    if len(query.words) > 1:
        # Each identifier is a term of its own, which few lines have.
        return _few_lines(context, list(map("".join, query.identifiers)), context.allowed)
    # One word is a topic, unless it is a key that no code mentions.
    is_setting = context.corpus.having(_SETTINGS)
    found = _few_lines(context, lower_words(query.text), context.allowed & is_setting)
    elsewhere = found and lines_with_words(context, query.text, query.words, context.allowed & ~is_setting, _MAX_READS)
    return [] if elsewhere else found


def _few_lines(context: Context, words: list[str], among: NDArray[np.bool_]) -> list[Exact]:
    name = context.query.text
    whole = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
    found = [
        each
        for each in lines_with_words(context, name, words, among, _MAX_READS)
        if whole.search(context.corpus.file(each.file).lines(each.line, each.line)[0])
    ]
    return found if len(found) <= _MAX_LINES else []
