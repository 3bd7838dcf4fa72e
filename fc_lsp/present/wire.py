"""Results as JSON values, the same for the server and for `--json`."""

from collections.abc import Callable
from typing import Any

from fc_lsp.text import Encoding, width
from fc_lsp.types import Hit, SearchResult

Json = dict[str, Any]
UriOf = Callable[[Hit], str]


def _range(first_line: int, start: int, last_line: int, end: int) -> Json:
    return {"start": {"line": first_line - 1, "character": start}, "end": {"line": last_line - 1, "character": end}}


def location(hit: Hit, uri_of: UriOf, encoding: Encoding) -> Json:
    return {"uri": uri_of(hit), "range": _range(hit.start_line, 0, hit.end_line, width(hit.last_line_text, encoding))}


def selection(hit: Hit, encoding: Encoding) -> Json:
    text, (start, end) = hit.cursor_line_text, hit.selection
    return _range(hit.cursor_line, width(text[:start], encoding), hit.cursor_line, width(text[:end], encoding))


def result(found: SearchResult, uri_of: UriOf, encoding: Encoding) -> Json:
    hits = []
    for hit in found.hits:
        hits.append(
            {
                "location": location(hit, uri_of, encoding),
                "selectionRange": selection(hit, encoding),
                "path": hit.path,
                "startLine": hit.start_line,
                "endLine": hit.end_line,
                "title": hit.title,
                "kind": hit.kind,
                "preview": hit.preview,
                "source": hit.source,
            }
        )
        if hit.explain is not None:
            hits[-1]["explain"] = hit.explain
    return {"hits": hits, "complete": found.complete, "notices": found.notices, "followUp": found.follow_up}
