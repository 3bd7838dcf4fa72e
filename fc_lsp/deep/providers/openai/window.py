"""Fitting text into a model's context window. Ollama cuts what does not fit without a word, so we count high."""

import json
import re
from bisect import bisect_left
from collections.abc import Callable

_CUT = "..."
# Some tokenizers spend a token on each digit, and on each byte of a rare script.
_TOKEN = re.compile(r"[A-Z]?[a-z]{1,7}|[A-Z]{1,3}|[!-/:-@\[-`{-~]{1,2}|\s{2,16}|[^ ]")


def tokens(value: object) -> int:
    """At least as many as a text, or a value written as JSON, is likely to take."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    size = len(text.encode(errors="replace"))
    return max(size // 3, len(_TOKEN.findall(text)) * 9 // 8 + (size - len(text)) // 2)


def largest(most: int, fits: Callable[[int], bool]) -> int:
    """The largest number up to `most` that fits, or 0."""
    return most if fits(most) else bisect_left(range(1, most), True, key=lambda number: not fits(number))


def shortened(text: str, limit: int) -> str:
    """Blank lines part the text into blocks, such as hits. They lose lines before any is lost whole, the last first."""
    if tokens(text) <= limit:
        return text
    blocks = [block.split("\n") for block in text.split("\n\n")]

    def cut(count: int, lines: int) -> str:
        kept = (block[: max(2, 2 * lines // (rank + 2))] for rank, block in enumerate(blocks[:count]))
        pieces = [
            "\n".join(part + [_CUT] * (len(part) < len(block))) for part, block in zip(kept, blocks, strict=False)
        ]
        return "\n\n".join(pieces + [_CUT] * (count < len(blocks)))

    # A few hits that can be read are worth more than many that cannot.
    count = largest(len(blocks), lambda count: tokens(cut(count, 8 if len(blocks) > 1 else 0)) <= limit)
    count = count or int(tokens(cut(1, 0)) <= limit)
    return cut(count, largest(count * max(map(len, blocks)), lambda lines: tokens(cut(count, lines)) <= limit))
