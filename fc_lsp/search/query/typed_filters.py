"""The filters that are typed into a query, such as `path:src`."""

import re

import msgspec

from fc_lsp.errors import UserError
from fc_lsp.types import CONTENTS, SearchRequest

_FILTER_OR_LITERAL = re.compile(r'"[^"]*"|(?<!\S)(-?path|lang|in):(?!:)("[^"]*"|\S+)')


def take_filters(request: SearchRequest) -> tuple[SearchRequest, SearchRequest]:
    """The request without the filters typed into its query, and those filters as a request of their own."""
    typed: dict[str, list[str]] = {"path": [], "-path": [], "lang": [], "in": []}

    def take(match: re.Match[str]) -> str:
        if match[1] is None:
            return match[0]
        typed[match[1]] += filter(None, match[2].strip('"').split(",") if match[1] == "lang" else [match[2].strip('"')])
        return ""

    text = _FILTER_OR_LITERAL.sub(take, request.query).strip() if ":" in request.query else request.query.strip()
    content = request.content
    for name in typed["in"]:
        if name.lower() not in (*CONTENTS, "all"):
            raise UserError(f"Unknown content {name!r} after `in:`. Use code, docs, config or all.")
        content = name.lower()  # type: ignore[assignment]
    filters = SearchRequest(
        query="", include=tuple(typed["path"]), exclude=tuple(typed["-path"]), languages=tuple(typed["lang"])
    )
    return msgspec.structs.replace(request, query=text, content=content), filters
