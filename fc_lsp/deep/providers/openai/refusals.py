"""What an error response means. Servers agree on little but the status, so their words decide."""

import re
from collections.abc import Collection
from http import HTTPStatus

from fc_lsp.deep.codes import RemoteCode, RemoteError

# A validation error goes on to quote the whole request, which names everything.
_TELLING = re.compile(r"""(?:(?!\\?["']input\\?["']\s*:|input_value=).){0,1500}""", re.DOTALL)
_OVERFLOW = re.compile(
    r"context[ _](?:size|length|window|the overflows)|n_ctx|(?:prompt|input) is too long|too many (?:input )?tokens"
    r"|maximum (?:model length|number of tokens)|reduce the length"
)
_WINDOW = re.compile(r"(?:n_ctx\W+|context (?:size \(|length is (?:only )?|length of only ))(\d{3,7})")
_NO_MODEL = re.compile(
    r"model_not_found|(?:unknown|invalid|no such|provide a|not a valid) model|no models? (?:is |are )?loaded"
    r"|\bmodels?\b.{0,120}(?:not found|not exist|is required|is missing|field required)|does not support chat"
)
_BAD_KEY = re.compile(r"api[ _]key")
_NO_CREDIT = re.compile(r"insufficient_quota|credit")
_ABOUT_TOOLS = re.compile(r"tool|function.?call|jinja")
_TOOLS_ARE_OFF = re.compile(r"support|jinja|enable")
_BAD_CALL = re.compile(r"tool_use_failed|pars(?:e|ing) (?:tool call|input)")


class OptionRefusedError(Exception):
    """The request may pass without these."""

    def __init__(self, options: Collection[str]) -> None:
        self.options = options


class ToolsRefusedError(Exception):
    def __init__(self, *, for_good: bool) -> None:
        self.for_good = for_good


class ContextOverflowError(Exception):
    def __init__(self, window: int | None) -> None:
        self.window = window


def refusal(
    status: int, body: bytes, retry_after: float | None, options: Collection[str], has_tools: bool
) -> Exception:
    """`options` are the fields of the request that it could do without."""
    telling = _TELLING.match(body.decode(errors="replace").lower())
    words = telling[0] if telling else ""
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN) or (status == 400 and _BAD_KEY.search(words)):
        return RemoteError(RemoteCode.FC_AUTH_REJECTED)
    if status == HTTPStatus.PAYMENT_REQUIRED or (status in (400, 429) and _NO_CREDIT.search(words)):
        return RemoteError(RemoteCode.FC_REMOTE_EXHAUSTED)
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        return RemoteError(RemoteCode.FC_RATE_LIMITED, transient=True, retry_after=retry_after)
    if status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE or _OVERFLOW.search(words):
        window = _WINDOW.search(words)
        return ContextOverflowError(int(window[1]) if window else None)
    if _BAD_CALL.search(words):
        return ToolsRefusedError(for_good=False) if has_tools else RemoteError(RemoteCode.FC_ANSWER_MALFORMED)
    if named := [(found.start(), name) for name in options if (found := re.search(name.replace("_", "[_ ]"), words))]:
        return OptionRefusedError([min(named)[1]])
    if has_tools and _ABOUT_TOOLS.search(words):
        return ToolsRefusedError(for_good=_TOOLS_ARE_OFF.search(words) is not None)
    if _NO_MODEL.search(words):
        return RemoteError(RemoteCode.FC_MODEL_UNKNOWN)
    if status in (400, 422) and (options or has_tools):
        return OptionRefusedError(options) if options else ToolsRefusedError(for_good=False)
    return _by_status(status, retry_after)


def _by_status(status: int, retry_after: float | None) -> RemoteError:
    if status < 400 or status in (HTTPStatus.NOT_FOUND, HTTPStatus.METHOD_NOT_ALLOWED):
        return RemoteError(RemoteCode.FC_REMOTE_NOT_FOUND)
    if status < 500:
        return RemoteError(RemoteCode.FC_PROTOCOL_INVALID)
    is_unavailable = status == HTTPStatus.SERVICE_UNAVAILABLE
    code = RemoteCode.FC_REMOTE_UNAVAILABLE if is_unavailable else RemoteCode.FC_REMOTE_SERVER_ERROR
    return RemoteError(code, transient=True, retry_after=retry_after)
