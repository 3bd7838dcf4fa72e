"""The conversation so far, in full or trimmed. Every turn sends all of it again."""

import uuid
from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec import structs

from fc_lsp.deep.providers.windsurf import prompts
from fc_lsp.deep.providers.windsurf.messages import Message, Role
from fc_lsp.deep.providers.windsurf.opening import Opening
from fc_lsp.deep.tools.toolbox import TRUNCATED

# 128 KiB, less room for the metadata and the tool declarations.
_MAX_BYTES = 116 << 10
_TRIMMED_RESULT_BYTES = 4_000
_TRIMMED_RESULTS_BYTES = 20_000


class _Exchange(NamedTuple):
    call_id: str
    arguments_json: str
    results: Sequence[tuple[str, str]]


class Transcript:
    def __init__(self, system: str, opening: Opening, scrub: Callable[[str], str]) -> None:
        self._system = system
        self._opening = opening
        self._scrub = scrub
        self._entries: list[_Exchange | str] = []

    def add_exchange(self, arguments_json: str, results: Sequence[tuple[str, str]]) -> None:
        self._entries.append(_Exchange(str(uuid.uuid4()), arguments_json, results))

    def add_request(self, request: str) -> None:
        self._entries.append(request)

    def messages(self, *, trim: bool) -> list[Message]:
        messages = self._messages(trim=trim)
        size = sum(len(message.text.encode()) + len(message.arguments.encode()) for message in messages)
        return self._messages(trim=True) if size > _MAX_BYTES else messages

    def _messages(self, *, trim: bool) -> list[Message]:
        opening, entries = self._opening, self._entries
        if trim:
            # A result must never be sent without its call.
            last_call = max((index for index, entry in enumerate(entries) if isinstance(entry, _Exchange)), default=0)
            opening, entries = opening._replace(repository_map=prompts.TURNS_DROPPED), entries[last_call:]
        messages = [Message(Role.SYSTEM, self._system), Message(Role.USER, "\n\n".join(filter(None, opening)))]
        for entry in entries:
            if isinstance(entry, str):
                messages.append(Message(Role.USER, entry))
                continue
            results = _shortened(entry.results) if trim else entry.results
            blocks = "".join(f"<{key}_result>\n{output}\n</{key}_result>" for key, output in results)
            messages.append(
                Message(Role.ASSISTANT, prompts.CALLING, entry.call_id, prompts.EXEC_TOOL, entry.arguments_json)
            )
            messages.append(Message(Role.TOOL, blocks, entry.call_id))
        return [
            structs.replace(message, text=self._scrub(message.text), arguments=self._scrub(message.arguments))
            for message in messages
        ]


def _shortened(results: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    size = min(_TRIMMED_RESULT_BYTES, _TRIMMED_RESULTS_BYTES // len(results))
    cut = ((key, output, output.encode()[:size].decode(errors="ignore")) for key, output in results)
    return [(key, output if head == output else f"{head}\n{TRUNCATED}") for key, output, head in cut]
