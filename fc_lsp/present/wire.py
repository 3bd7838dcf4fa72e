"""Results as JSON values, the same for the server and for `--json`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from fc_lsp.files.locations import Labels, shown_path
from fc_lsp.navigate.outline import Outline
from fc_lsp.text import Encoding, width
from fc_lsp.types import PREVIEW_CHARACTERS, Hit, SearchResult

Json = dict[str, Any]


@dataclass(frozen=True)
class Wire:
    """How one client spells URIs, names its folders and counts columns."""

    uri_of: Callable[[str, str], str]  # Of a folder and a path in it.
    labels: Labels
    encoding: Encoding

    def result(self, found: SearchResult) -> Json:
        value = {
            "hits": list(map(self._hit, found.hits)),
            "complete": found.complete,
            "refined": found.refined,
            "notices": found.notices,
            "followUp": found.follow_up,
        }
        return value if found.total is None else value | {"total": found.total}

    def outline(self, outline: Outline) -> Json:
        files = [
            {
                "uri": self.uri_of(file.root, file.path),
                "path": file.path,
                "shownPath": shown_path(self.labels, file.root, file.path),
                "definitions": file.entries,
            }
            for file in outline.files
        ]
        return {"files": files}

    def location(self, hit: Hit) -> Json:
        end = width(hit.as_in_file().last_line_text, self.encoding)
        return {"uri": self.uri_of(hit.root, hit.path), "range": _range(hit.start_line, 0, hit.end_line, end)}

    def selection(self, hit: Hit) -> Json:
        hit = hit.as_in_file()
        start, end = self._columns(hit, hit.selection)
        return _range(hit.cursor_line, start, hit.cursor_line, end)

    def shown_path(self, hit: Hit) -> str:
        return shown_path(self.labels, hit.root, hit.path)

    def _columns(self, hit: Hit, span: tuple[int, int]) -> tuple[int, int]:
        text = hit.cursor_line_text
        return (
            span if text.isascii() else (width(text[: span[0]], self.encoding), width(text[: span[1]], self.encoding))
        )

    def _hit(self, hit: Hit) -> Json:
        hit = hit.as_in_file()
        value = {
            "location": self.location(hit),
            "selectionRange": self.selection(hit),
            "path": hit.path,
            "shownPath": self.shown_path(hit),
            "startLine": hit.start_line,
            "endLine": hit.end_line,
            "title": hit.title,
            "kind": hit.kind,
            "line": hit.cursor_line_text[:PREVIEW_CHARACTERS],
            "matches": [self._columns(hit, span) for span in hit.matches if span[1] <= PREVIEW_CHARACTERS],
            "preview": hit.preview,
            "source": hit.source,
        }
        if hit.cell is not None:
            value |= {"cell": hit.cell.number, "cellLine": hit.cell.line}
        if hit.use is not None:
            value["use"] = hit.use
        if hit.explain is not None:
            value["explain"] = hit.explain
        return value


def _range(first_line: int, start: int, last_line: int, end: int) -> Json:
    return {"start": {"line": first_line - 1, "character": start}, "end": {"line": last_line - 1, "character": end}}
