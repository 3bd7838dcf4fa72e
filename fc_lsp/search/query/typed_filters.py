"""The filters that are typed into a query, such as `path:src`."""

import re
from collections.abc import Callable
from typing import get_args

import msgspec

from fc_lsp.errors import UserError
from fc_lsp.search.query.pasted import read_paste
from fc_lsp.types import AskedContent, Options, SearchRequest

_FILTER_OR_LITERAL = re.compile(r'"[^"]*"|(?<!\S)(-?path|lang|in):(?!:)("[^"]*"|\S+)')
# Each is tried on every file, and a log may have a `path:` on every line.
_MOST_IN_PASTED_TEXT = 16


def has_doubtful_filters(text: str) -> bool:
    """Whether it was pasted, and holds what may be either a filter or a field of a log."""
    return ":" in text and any(match[1] for match in _FILTER_OR_LITERAL.finditer(text)) and read_paste(text).is_pasted


def take_filters(
    request: SearchRequest, selects_files: Callable[[Options], bool] = lambda options: True
) -> tuple[SearchRequest, SearchRequest]:
    """The request without the filters typed into its query, and those filters as a request of their own.

    In pasted text, one that is invalid or selects no file stays in the query.
    """
    typed: dict[str, list[str]] = {"path": [], "-path": [], "lang": [], "in": []}
    real = _real_filters(request.query, selects_files) if has_doubtful_filters(request.query) else None

    def take(match: re.Match[str]) -> str:
        if match[1] is None or (real is not None and match[0] not in real):
            return match[0]
        typed[match[1]] += _values(match)
        return ""

    text = _FILTER_OR_LITERAL.sub(take, request.query).strip() if ":" in request.query else request.query.strip()
    content = request.content
    for name in typed["in"]:
        if not _is_content(name):
            raise UserError(f"Unknown content {name!r} after `in:`. Use auto, code, docs, config or all.")
        content = name.lower()  # type: ignore[assignment]
    filters = SearchRequest(
        query="", include=tuple(typed["path"]), exclude=tuple(typed["-path"]), languages=tuple(typed["lang"])
    )
    return msgspec.structs.replace(request, query=text, content=content), filters


def _real_filters(text: str, selects_files: Callable[[Options], bool]) -> set[str]:
    def is_real(key: str, values: tuple[str, ...]) -> bool:
        if key == "in":
            return any(map(_is_content, values))
        if key == "lang":
            return selects_files(Options(languages=values))
        # `path:/login` is a URL, even where there is a folder of that name.
        return not any(value.startswith("/") for value in values) and selects_files(Options(include=values))

    # People add their filters at the end.
    matches = list({match[0]: match for match in _FILTER_OR_LITERAL.finditer(text) if match[1]}.values())
    return {match[0] for match in matches[-_MOST_IN_PASTED_TEXT:] if is_real(match[1], _values(match))}


def _values(match: re.Match[str]) -> tuple[str, ...]:
    value = match[2].strip('"')
    return tuple(filter(None, value.split(",") if match[1] == "lang" else [value]))


def _is_content(name: str) -> bool:
    return name.lower() in get_args(AskedContent)
