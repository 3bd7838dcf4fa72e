"""The turn loop: the model asks, the tools answer, until it names its ranges."""

import asyncio
from collections.abc import Callable
from typing import NamedTuple

from fc_lsp.deep.answer import parse_answer
from fc_lsp.deep.codes import Code, RemoteError
from fc_lsp.deep.opening import Opening
from fc_lsp.deep.providers.windsurf import prompts
from fc_lsp.deep.providers.windsurf.client import Client
from fc_lsp.deep.providers.windsurf.messages import Output
from fc_lsp.deep.providers.windsurf.toolcall import Exec, parse_call
from fc_lsp.deep.providers.windsurf.transcript import Transcript
from fc_lsp.deep.tools.codebase import Codebase, Span
from fc_lsp.deep.tools.commands import ALL_TOOLS, ANSWER_ONLY
from fc_lsp.deep.tools.toolbox import Toolbox


class Findings(NamedTuple):
    """What a conversation ends with. Nothing in it is checked yet."""

    answer: list[Span]
    spans_read: list[Span]
    terms_found: list[str]
    budget_spent: bool


class Conversation:
    def __init__(self, client: Client, codebase: Codebase, opening: Opening, limit: int) -> None:
        self._client = client
        self._budget = codebase.budget
        self._tools = Toolbox(codebase)
        self._transcript = Transcript(prompts.system(limit), opening, codebase.scrub)
        self._trim = False

    async def run(self, progress: Callable[[str], None]) -> Findings:
        turn = 1
        while True:
            answer_due = turn > prompts.TOOL_TURNS or self._budget.spent
            progress(f"Turn {turn} of at most {prompts.TOOL_TURNS + 1}")
            if answer_due:
                self._transcript.add_request(prompts.ANSWER_NOW)
            reply = await self._corrected_reply(answer_due)
            if not isinstance(reply, Exec):
                terms = list(dict.fromkeys(self._tools.terms_found))
                return Findings(reply, self._tools.spans_read, terms, self._budget.spent)
            if answer_due:
                raise RemoteError(Code.FC_PROTOCOL_INVALID)
            results = await asyncio.to_thread(self._tools.run_all, reply.commands)
            self._transcript.add_exchange(reply.arguments_json, results)
            turn += 1

    async def _corrected_reply(self, answer_due: bool) -> Exec | list[Span]:
        try:
            return await self._reply(answer_due)
        except RemoteError as error:
            if error.code is not Code.FC_ANSWER_MALFORMED:
                raise
        self._transcript.add_request(prompts.correction(answer_only=answer_due))
        # An empty correction does not show that the reply which we could not read was empty.
        if reply := await self._reply(answer_due):
            return reply
        raise RemoteError(Code.FC_ANSWER_MALFORMED)

    async def _reply(self, answer_due: bool) -> Exec | list[Span]:
        call = parse_call(await self._send(ANSWER_ONLY if answer_due else ALL_TOOLS))
        return call if isinstance(call, Exec) else parse_answer(call.xml)

    async def _send(self, tools_json: str) -> Output:
        while True:
            try:
                return await self._client.turn(self._transcript.messages(trim=self._trim), tools_json)
            except RemoteError as error:
                if self._trim or error.code not in (Code.FC_REQUEST_TOO_LARGE, Code.FC_REMOTE_TIMEOUT):
                    raise
                self._trim = True
