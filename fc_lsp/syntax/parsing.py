"""From a file's text to its definitions and its chunks. Grammars run here, so only workers import it."""

import re
from typing import NamedTuple

from fc_lsp.syntax import semble_parts
from fc_lsp.syntax.definitions import Definition, nest
from fc_lsp.syntax.keywords import by_keywords
from fc_lsp.syntax.languages import rules_of
from fc_lsp.syntax.skimming import ranges_to_parse
from fc_lsp.syntax.walk import Walk


class Parsed(NamedTuple):
    definitions: list[Definition]  # Outer ones first.
    chunk_starts: list[int]  # The byte offset of each of Semble's chunks.


def parse(text: bytes, language: str, use_grammar: bool) -> Parsed:
    rules = rules_of(language)
    if rules.dialect and re.search(rules.dialect[0], text):
        return parse(text, rules.dialect[1], use_grammar)
    parser = semble_parts.parser(language) if use_grammar else None
    if parser is None:
        guesses = [] if rules.is_prose else by_keywords(text.split(b"\n"), 0, len(text))
        return Parsed(nest(guesses, rules.has_clauses), [])
    parser.included_ranges = ranges_to_parse(text, rules.skim)
    root = parser.parse(text).root_node
    walk = Walk(text, rules)
    walk.run(root)
    if rules.hides_code or root.is_error:
        walk.unparsed.append((0, len(text)))
    if walk.unparsed:
        lines = text.split(b"\n")
        by_line = {each.name_line: each for span in walk.unparsed for each in by_keywords(lines, *span)}
        named = {each.name_line for each in walk.found}
        walk.found += (each for line, each in by_line.items() if line not in named)
    return Parsed(nest(walk.found, rules.has_clauses), semble_parts.chunk_starts(root))
