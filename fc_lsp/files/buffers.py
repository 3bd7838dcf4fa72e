"""The text of a document as its editor holds it."""

from fc_lsp import text as texts

Position = tuple[int, int]


class Buffer:
    """Kept as lines, so that an edit costs its own lines."""

    def __init__(self, text: str) -> None:
        self._lines = _split(text)

    def replace(self, start: Position, end: Position, text: str, encoding: texts.Encoding) -> None:
        (first, head), (last, tail) = sorted((self._locate(start, encoding), self._locate(end, encoding)))
        joined = self._lines[first][:head] + text + self._lines[last][tail:]
        # An edit beside a CR can make or break a CRLF, so the line before is split again too.
        if first:
            first -= 1
            joined = self._lines[first] + joined
        pieces = _split(joined)
        self._lines[first : last + 1] = pieces if last == len(self._lines) - 1 else pieces[:-1]

    def text(self) -> bytes:
        """As a file's text is indexed: UTF-8, LF line ends, no byte order mark."""
        return texts.with_lf("".join(self._lines)).removeprefix("\ufeff").encode()

    def _locate(self, position: Position, encoding: texts.Encoding) -> Position:
        line, column = position
        if line >= len(self._lines):
            return len(self._lines) - 1, len(self._lines[-1])
        return line, texts.index_of_column(self._lines[line].rstrip("\r\n"), column, encoding)


def _split(text: str) -> list[str]:
    """Lines with their ends. The last has none, and may be empty."""
    lines = [line.decode() for line in texts.well_formed(text).encode().splitlines(keepends=True)]
    return lines if lines and not lines[-1].endswith(("\n", "\r")) else [*lines, ""]
