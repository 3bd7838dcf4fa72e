"""Cuts text to a number of tokens, and says what was cut."""

from collections.abc import Callable, Iterable, Sequence

from fc_lsp.text import printable

CHARACTERS_A_TOKEN = 4
# The path to show for a folder and a path in it.
PathNamer = Callable[[str, str], str]


def size(lines: Iterable[str]) -> int:
    return sum(len(line) + 1 for line in lines)


def leading(blocks: Sequence[Sequence[str]], room: float, note: Callable[[int], str]) -> list[str]:
    """The lines of as many blocks as fit in `room` characters, then the note on how many did not."""
    count, used = len(blocks), sum(map(size, blocks))
    ending: list[str] = []
    while count and used + size(ending) > room:
        count -= 1
        used -= size(blocks[count])
        ending = [note(len(blocks) - count)]
    return [*(line for block in blocks[:count] for line in block), *ending]


def as_text(lines: Iterable[str], room: float) -> str:
    """Safe for a terminal. It is only ever cut here if there is no room even to say what was cut."""
    text = "\n".join(map(printable, lines))
    return text if len(text) < room else text[: max(0, int(room) - 1)]


def excerpt(line: str, at: int, characters: int) -> str:
    """A line without its indentation, cut to the part around an index if it is long."""
    text = line.strip()
    if len(text) <= characters:
        return text
    at -= len(line) - len(line.lstrip())
    start = 0 if at < characters // 2 else min(at - characters // 3, len(text) - characters)
    return "…" * (start > 0) + text[start : start + characters] + "…" * (start + characters < len(text))
