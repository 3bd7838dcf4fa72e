"""The conversation with tools so far, written to fit a window. Every turn sends all of it again."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from fc_lsp.deep.providers.openai import prompts
from fc_lsp.deep.providers.openai.client import Message
from fc_lsp.deep.providers.openai.replies import Call
from fc_lsp.deep.providers.openai.window import largest, shortened, tokens

# What a chat template writes around the tools.
_TEMPLATE_TOKENS = 150
_LEAST_RESULT_TOKENS = 60
_MAP_SHARE = 0.15
_OLDER_SHARE = 0.35


class Opening(NamedTuple):
    system: str
    query: Callable[[int], str]  # Within a number of tokens.
    hits: str
    folders: str


class _Exchange(NamedTuple):
    calls: Sequence[Call]
    outputs: Sequence[str]
    returned: Mapping[str, object]


class Transcript:
    def __init__(self, opening: Opening) -> None:
        self._opening = opening
        self._exchanges: list[_Exchange] = []
        self._demands: list[str] = []

    def add_exchange(self, calls: Sequence[Call], outputs: Sequence[str], returned: Mapping[str, object]) -> None:
        self._exchanges.append(_Exchange(calls, outputs, returned))
        self._demands.clear()

    def add_demand(self, demand: str) -> None:
        self._demands.append(demand)

    def messages(self, tools: Sequence[object], limit: int) -> list[Message]:
        """The newest results get the most room. If it is short, the model's reasoning and then the oldest turns go."""
        limit -= tokens(tools) + _TEMPLATE_TOKENS
        query = self._opening.query(limit // 4)
        exchanges = self._exchanges

        def fits(share: int) -> bool:
            return tokens(self._written(query, exchanges, share)) <= limit

        if not fits(limit // 8):
            exchanges = [exchange._replace(returned={}) for exchange in exchanges]
        while exchanges and not fits(_LEAST_RESULT_TOKENS):
            first = exchanges[0]
            fewer_calls = [first._replace(calls=first.calls[:-1])] if len(first.calls) > 1 else []
            exchanges = exchanges[1:] or fewer_calls
        steps = 32
        return self._written(
            query,
            exchanges,
            limit * largest(steps, lambda step: fits(limit * step // steps)) // steps or _LEAST_RESULT_TOKENS,
        )

    def _written(self, query: str, exchanges: Sequence[_Exchange], share: int) -> list[Message]:
        """`share` is the most that one of the newest results may take."""
        opening = self._opening
        parts = [prompts.question(query)]
        if opening.hits:
            parts.append(f"{prompts.HITS}\n\n{shortened(opening.hits, share)}")
        parts.append(f"{prompts.MAP}\n{shortened(opening.folders, int(share * _MAP_SHARE) if opening.hits else share)}")
        messages: list[Message] = [
            {"role": "system", "content": opening.system},
            {"role": "user", "content": "\n\n".join(parts)},
        ]
        for exchange in exchanges:
            room = share if exchange is exchanges[-1] else int(share * _OLDER_SHARE)
            calls = list(map(_call_message, exchange.calls))
            messages.append({"role": "assistant", "content": "", "tool_calls": calls, **exchange.returned})
            messages += (
                {"role": "tool", "tool_call_id": call.id, "content": shortened(output, room)}
                for call, output in zip(exchange.calls, exchange.outputs, strict=False)
            )
        # Several chat templates refuse a user's message that follows a tool's, or another of the user's.
        messages[-1]["content"] = "\n\n".join([messages[-1]["content"], *self._demands])
        return messages


def _call_message(call: Call) -> Message:
    function = {"name": call.name, "arguments": json.dumps(call.arguments or {}, ensure_ascii=False)}
    message: Message = {"id": call.id, "type": "function", "function": function}
    return message | {"extra_content": call.signature} if call.signature else message
