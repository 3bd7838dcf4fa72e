"""Requests for a completion, made again without whatever the server turns out to refuse."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from http import HTTPStatus
from typing import Any

from fc_lsp.deep.codes import RemoteCode, RemoteError
from fc_lsp.deep.providers.http import Connection
from fc_lsp.deep.providers.openai.refusals import ContextOverflowError, OptionRefusedError, refusal
from fc_lsp.deep.providers.openai.replies import Reply, parse_reply
from fc_lsp.text import well_formed

Message = dict[str, Any]
# Runs a request, perhaps several times.
Sender = Callable[[Callable[[], Awaitable[Reply]]], Awaitable[Reply]]

_SMALLEST_WINDOW = 512
_MAX_OVERFLOWS = 3
_MAX_REPLY_TOKENS = 4096
_HEADERS = {"Content-Type": "application/json", "Accept": "application/json", "Accept-Encoding": "gzip"}


@dataclass
class Habits:
    """What earlier searches have shown of a server and its model."""

    refused_options: set[str] = field(default_factory=set)
    searches_without_calls: int = 0


class Client:
    def __init__(self, connection: Connection, model: str, window: int, habits: Habits, send: Sender) -> None:
        self.window = window
        self._connection = connection
        self._model = model
        self._habits = habits
        self._send = send
        self._overflows = 0

    @property
    def reply_tokens(self) -> int:
        """The part of the window that is kept free for the reply and its reasoning."""
        return min(self.window // 4, _MAX_REPLY_TOKENS)

    async def complete(
        self, messages: Callable[[int], list[Message]], tools: Sequence[object] = (), max_tokens: int | None = None
    ) -> Reply:
        """`messages` writes the conversation within a number of tokens, on a thread."""
        refused = set(self._habits.refused_options)
        while True:
            options = _options(min(max_tokens or self.reply_tokens, self.reply_tokens), bool(tools), refused)
            written = await asyncio.to_thread(messages, self.window - self.reply_tokens)
            request = {"model": self._model, "messages": written, "tools": tools}
            try:
                reply = await self._send(partial(self._post, request, options))
            except OptionRefusedError as error:
                refused.update(error.options)
            except ContextOverflowError as error:
                self._shrink(error.window)
            else:
                self._habits.refused_options = refused
                return reply

    def _shrink(self, stated: int | None) -> None:
        self._overflows += 1
        self.window = stated if stated and stated < self.window else self.window // 2
        if self._overflows > _MAX_OVERFLOWS or self.window < _SMALLEST_WINDOW:
            raise RemoteError(RemoteCode.FC_REQUEST_TOO_LARGE)

    async def _post(self, request: Mapping[str, object], options: dict[str, object]) -> Reply:
        fields = {name: value for name, value in request.items() if value} | options | {"stream": False}
        body = well_formed(json.dumps(fields, ensure_ascii=False, separators=(",", ":"))).encode()
        async with self._connection.request("POST", "/chat/completions", body, _HEADERS) as response:
            status = response.status
            if status != HTTPStatus.OK:
                raise refusal(status, await response.error_body(), response.retry_after, options, "tools" in fields)
            body = await response.body()
        try:
            completion = json.loads(body)
        except (ValueError, RecursionError):
            raise RemoteError(RemoteCode.FC_PROTOCOL_INVALID) from None
        if isinstance(completion, dict) and (error := completion.get("error")):
            # Gateways pass a failure on under 200, and LM Studio answers so at a path that it does not know.
            code = error.get("code") if isinstance(error, dict) else HTTPStatus.NOT_FOUND
            raise refusal(code if isinstance(code, int) else 500, body, None, options, "tools" in fields)
        return parse_reply(completion)


def _options(max_tokens: int, has_tools: bool, refused: set[str]) -> dict[str, object]:
    # OpenAI's reasoning models take only the newer name, which several other servers do not know.
    limit = "max_completion_tokens" if "max_tokens" in refused else "max_tokens"
    options: dict[str, object] = {"temperature": 0, limit: max_tokens}
    if has_tools:
        options |= {"tool_choice": "required", "parallel_tool_calls": True}
    return {name: value for name, value in options.items() if name not in refused}
