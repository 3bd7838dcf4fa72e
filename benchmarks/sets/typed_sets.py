"""Queries as people type them, made mechanically from a folder's source. Each has one right answer."""

import random
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import TypeVar

from benchmarks.harness.metrics import Place
from benchmarks.sets import definitions, sources
from benchmarks.sets.corpus import Query, grouped
from benchmarks.sets.definitions import Definition

T = TypeVar("T")
Candidates = Iterator[tuple[str, Iterable[Place]]]
Kinds = dict[str, Callable[["Material", random.Random], Candidates]]

_QUESTIONS = ("where is {} defined?", "how does {} work?", "which code handles {}?", "what does {} do?")
_STRING = re.compile(r"""(["'`])((?:\\.|(?!\1)[^\\])*)\1""")
_WITH_OTHER_QUOTES = (".py", ".js", ".mjs", ".ts", ".tsx", ".php", ".rb", ".lua", ".sh", ".bash")
_COMMENT = re.compile(r"\s*(#|//|/?\*|--|>>>)")
_FAILURE = re.compile(r"raise|throw|error|panic|exception|fail|warn", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"%[-\d.lz]*[sdiuvqrwx]|[$#]?\{[^{}]*\}|\\\([^()]*\)|\$\w+")
_VALUES = ("42", "8080", "alice", "orders_2019", "/srv/data/report.csv")
_OTHER_SCRIPT = re.compile(r"(?<!\w)[^\W\d_\x00-\u036f\u1d00-\u2bff]{2,12}(?!\w)")


def build(folder: Path, per_kind: int = 10, seed: int = 0, kinds: Kinds | None = None) -> list[Query]:
    """Up to `per_kind` queries of each kind. Targets are relative to the folder; score them with `exact_top1`."""
    material = Material(folder)
    queries = []
    for kind, make in (kinds or KINDS).items():
        candidates = make(material, random.Random(f"{seed} {folder.name} {kind}"))
        queries += [Query(text, kind, tuple(targets)) for text, targets in islice(candidates, per_kind)]
    return queries


class Material:
    """Answers come from ordinary implementation files, but must be unique among all source files."""

    def __init__(self, folder: Path) -> None:
        self.texts = {path: sources.read(folder / path) for path in sources.source_paths(folder)}
        self.everything = "\n".join(self.texts.values()).lower()
        self.lines = {path: text.split("\n") for path, text in self.texts.items() if _is_handwritten(text)}
        self.answerable = set(filter(sources.is_implementation, self.lines))

    @cached_property
    def definitions(self) -> list[Definition]:
        return [found for path in self.lines for found in definitions.find(path, self.texts[path])]

    @cached_property
    def names(self) -> dict[str, list[Definition]]:
        return grouped(self.definitions, lambda found: "".join(sources.words(found.name)))

    def unique(self, groups: Iterable[list[Definition]], chance: random.Random) -> Iterator[list[Definition]]:
        """Overloads and clauses in one file count as one definition."""
        for group in shuffled(groups, chance):
            if len({found.place.path for found in group}) == 1 and group[0].place.path in self.answerable:
                yield group

    def named(self, chance: random.Random, least_words: int) -> Iterator[tuple[str, tuple[str, ...], list[Place]]]:
        for group in self.unique(self.names.values(), chance):
            name = group[0].name
            if len(name) >= 4 and len(words := sources.words(name)) >= least_words:
                yield name, words, [found.place for found in group]

    def strings(self, chance: random.Random) -> Iterator[tuple[str, str, Place]]:
        """One-line string literals, each with its own and the previous line."""
        found = [
            (match[2], " ".join(lines[max(0, number - 2) : number]), Place(path, number, number))
            for path, lines in self.lines.items()
            if path in self.answerable
            for number, line in enumerate(lines, 1)
            if not _COMMENT.match(line) and '"""' not in line
            for match in _STRING.finditer(line)
            if 15 <= len(match[2]) <= 120 and (match[1] == '"' or path.endswith(_WITH_OTHER_QUOTES))
        ]
        return iter(shuffled(found, chance))

    def occurs_once(self, text: str) -> bool:
        return self.everything.count(text.lower()) == 1


def _identifiers(material: Material, chance: random.Random) -> Candidates:
    return ((name, places) for name, _, places in material.named(chance, 1))


def _other_casings(material: Material, chance: random.Random) -> Candidates:
    for name, words, places in material.named(chance, 2):
        pascal, snake = "".join(map(str.capitalize, words)), "_".join(words)
        casings = [pascal, pascal[0].lower() + pascal[1:], snake, snake.upper(), "-".join(words), "".join(words)]
        yield chance.choice([casing for casing in casings if casing != name]), places


def _qualified_names(material: Material, chance: random.Random) -> Candidates:
    def qualified(found: Definition) -> str:
        file = PurePosixPath(found.place.path)
        module = file.stem if file.suffix == ".rs" and file.stem not in ("mod", "lib", "main") else ""
        separator = "::" if file.suffix in (".rs", ".php", ".cc", ".cpp", ".h", ".hpp") else "."
        owner = found.owner or module
        return f"{owner}{separator}{found.name}" if len(owner) > 2 and owner != found.name else ""

    for group in material.unique(grouped(filter(qualified, material.definitions), qualified).values(), chance):
        yield qualified(group[0]), [found.place for found in group]


def messages(material: Material, chance: random.Random, call: re.Pattern[str], least_pieces: int) -> Candidates:
    """The strings near a call, with values for their placeholders."""
    for literal, context, place in material.strings(chance):
        template = literal.removesuffix("\\n")
        pieces = _PLACEHOLDER.split(template)
        fixed, longest = " ".join(pieces), max(pieces, key=len).strip()
        is_message = len(pieces) >= least_pieces and _is_prose(fixed, 4) and call.search(context)
        if is_message and material.occurs_once(longest):
            yield _PLACEHOLDER.sub(lambda _: chance.choice(_VALUES), template), [place]


def _error_messages(material: Material, chance: random.Random) -> Candidates:
    return messages(material, chance, _FAILURE, least_pieces=2)


def _quoted_literals(material: Material, chance: random.Random) -> Candidates:
    for literal, _, place in material.strings(chance):
        if _is_prose(literal, 3) and '"' not in literal and material.occurs_once(literal):
            yield f'"{literal}"', [place]


def _file_names(material: Material, chance: random.Random) -> Candidates:
    for first, *others in shuffled(grouped(material.texts, lambda path: Path(path).name.lower()).values(), chance):
        if not others and first in material.answerable and material.texts[first].strip():
            yield Path(first).name, [Place(first)]


def _questions(material: Material, chance: random.Random) -> Candidates:
    for _, words, places in material.named(chance, 3):
        yield chance.choice(_QUESTIONS).format(" ".join(words)), places


def _half_typed(material: Material, chance: random.Random) -> Candidates:
    for _, (*first, last), places in material.named(chance, 2):
        typed = [*first, last[: (len(last) + 1) // 2]]
        prefix = "".join(typed)
        if len(last) >= 6 and sum(name.startswith(prefix) for name in material.names) == 1:
            yield " ".join(typed), places


def _typos(material: Material, chance: random.Random) -> Candidates:
    """An identifier with one letter dropped, doubled, replaced or swapped with the next, inside a word."""
    for name, _, places in material.named(chance, 2):
        if spots := [match.start() + 2 for match in re.finditer(r"(?=[A-Za-z][a-z]{4})", name)]:
            at = chance.choice(spots)
            letter, following = name[at : at + 2]
            slips = [following, letter * 2 + following, chance.choice("aeiourstn") + following, following + letter]
            typo = name[:at] + chance.choice(slips) + name[at + 2 :]
            if typo.lower() not in material.everything:
                yield typo, places


def _other_scripts(material: Material, chance: random.Random) -> Candidates:
    """Such words are rare and mostly in tests, so any file may be the answer."""
    found = [
        (word, Place(path, number, number))
        for path, lines in material.lines.items()
        for number, line in enumerate(lines, 1)
        if not line.isascii()
        for word in _OTHER_SCRIPT.findall(line)
    ]
    for group in shuffled(grouped(found, lambda entry: entry[0].lower()).values(), chance):
        word, path = group[0][0], group[0][1].path
        if material.everything.count(word.lower()) == material.texts[path].lower().count(word.lower()):
            yield word, [place for _, place in group]


KINDS: Kinds = {
    "identifier": _identifiers,
    "other casing": _other_casings,
    "qualified name": _qualified_names,
    "error message": _error_messages,
    "quoted literal": _quoted_literals,
    "file name": _file_names,
    "question": _questions,
    "half-typed": _half_typed,
    "typo": _typos,
    "other script": _other_scripts,
}


def _is_handwritten(text: str) -> bool:
    return len(text.encode()) <= 1_000_000 and max(map(len, text.split("\n"))) <= 1000


def _is_prose(text: str, least_words: int) -> bool:
    has_words = len(re.findall(r"(?<!\S)[A-Za-z]{2,}\b", text)) >= least_words
    return has_words and not re.search(r"[\\{}$%]", text)


def shuffled(items: Iterable[T], chance: random.Random) -> list[T]:
    items = list(items)
    chance.shuffle(items)
    return items
