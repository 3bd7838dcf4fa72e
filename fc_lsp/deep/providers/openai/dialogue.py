"""One search's conversation: with tools where the model can call them, and in plain requests where it cannot."""

from collections import deque
from collections.abc import Sequence
from functools import partial
from textwrap import shorten

from fc_lsp.deep.codes import RemoteCode, RemoteError
from fc_lsp.deep.providers.interface import Commands, Job
from fc_lsp.deep.providers.openai import plain, prompts
from fc_lsp.deep.providers.openai.client import Client, Habits, Message
from fc_lsp.deep.providers.openai.refusals import ToolsRefusedError
from fc_lsp.deep.providers.openai.replies import Call, Reply
from fc_lsp.deep.providers.openai.transcript import Opening, Transcript
from fc_lsp.deep.providers.openai.window import tokens
from fc_lsp.deep.tools.codebase import ROOT, Codebase, Span
from fc_lsp.deep.tools.excerpts import listing
from fc_lsp.deep.trimming import Trimmer

_SMALLEST_WINDOW_FOR_TOOLS = 2048
_ROOMY_WINDOW = 8192
_SEARCHES_TO_GIVE_UP_ON_TOOLS = 2
_MAX_QUERY_TOKENS = 2000
_FIRST_HITS, _FIRST_HITS_IN_FULL = 20, 8
_MAP_BYTES = 2500
_MAP_LINE_LENGTH = 400


class ChatDialogue:
    """Making one searches the index, so it is slow."""

    def __init__(self, client: Client, job: Job, habits: Habits) -> None:
        is_roomy = client.window >= _ROOMY_WINDOW
        self.tool_turns = 5 if is_roomy else 3
        self.result_lines = 120 if is_roomy else 60
        self.lead: int | None = 3
        self._client, self._job, self._habits = client, job, habits
        self._trimmer = Trimmer(job.query, job.index.rarity)
        self._transcript = Transcript(self._opening())
        self._last_reply: Reply | None = None
        self._calls: list[Call] = []
        self._call_ids: set[str] = set()
        self._was_corrected = self._is_plain = False

    async def reply(self, answer_due: bool) -> Commands | list[Span]:
        reply = await self._reply_with_tools(prompts.ANSWER_ONLY if answer_due else prompts.ALL_TOOLS)
        if reply is None:
            return await self._plain_answer()
        was_corrected, self._was_corrected = self._was_corrected, False
        self._last_reply = reply
        # A call that was cut off is left out. Another that cannot be read gets an error as its result.
        calls = [
            call
            for call in reply.calls
            if call.name != prompts.ANSWER_TOOL and (call.arguments is not None or not reply.is_cut)
        ]
        if reply.answer or (reply.answer is not None and (answer_due or not calls)):
            return reply.answer
        if calls and not answer_due:
            self._calls = [call._replace(id=self._unique_id(call.id)) for call in calls]
            return {call.id: _command(call) for call in self._calls}
        raise RemoteError(RemoteCode.FC_REPLY_CUT if reply.is_cut and was_corrected else RemoteCode.FC_ANSWER_MALFORMED)

    def add_results(self, results: Sequence[tuple[str, str]]) -> None:
        returned = self._last_reply.returned if self._last_reply else {}
        self._transcript.add_exchange(self._calls, [output for _, output in results], returned)

    def demand_answer(self) -> None:
        self._transcript.add_demand(prompts.ANSWER_NOW)

    def demand_correction(self, answer_due: bool) -> None:
        if self._is_plain:
            # The plain requests have had their two tries.
            raise RemoteError(RemoteCode.FC_ANSWER_MALFORMED)
        self._was_corrected = True
        self._transcript.add_demand(prompts.CORRECTION)

    async def _reply_with_tools(self, tools: Sequence[object]) -> Reply | None:
        """None if this model cannot use them."""
        habits = self._habits
        if habits.searches_without_calls >= _SEARCHES_TO_GIVE_UP_ON_TOOLS:
            return None
        try:
            reply = await self._client.complete(partial(self._messages, tools), tools)
        except ToolsRefusedError as refused:
            habits.searches_without_calls += _SEARCHES_TO_GIVE_UP_ON_TOOLS * refused.for_good
            return None
        if reply.tried_to_call:
            habits.searches_without_calls = 0
        elif not self._call_ids and not (reply.is_cut and (reply.has_reasoning or not reply.text)):
            # llama.cpp drops the tools without a word if the model's chat template has no room for them.
            habits.searches_without_calls += 1
            return None
        return reply

    def _messages(self, tools: Sequence[object], limit: int) -> list[Message]:
        if self._client.window < _SMALLEST_WINDOW_FOR_TOOLS:
            raise ToolsRefusedError(for_good=False)
        return self._transcript.messages(tools, limit)

    async def _plain_answer(self) -> list[Span]:
        self.lead, self._is_plain = 1, True
        return await plain.choose(self._client, self._job, self._query)

    def _opening(self) -> Opening:
        job = self._job
        hits = job.index.search(job.query, _FIRST_HITS) if job.local_hits is not None else []
        shown = listing(hits, _FIRST_HITS_IN_FULL)
        return Opening(prompts.system(self.tool_turns), self._query, shown, _folder_map(job.codebase))

    def _query(self, limit: int) -> str:
        return self._trimmer.within(min(limit, _MAX_QUERY_TOKENS), tokens)

    def _unique_id(self, given: str) -> str:
        """Some servers give no id, or the same one each time. Mistral takes only nine letters and digits."""
        unique = given if given and given not in self._call_ids else f"call{len(self._call_ids):05}"
        self._call_ids.add(unique)
        return unique


def _folder_map(codebase: Codebase) -> str:
    """A line for each folder with the folders in it, level by level. Only the root's line names files."""
    lines, room, queue = [], _MAP_BYTES, deque([codebase.root])
    while queue:
        folder = queue.popleft()
        children = [child for child in codebase.children(folder) if not child.name.startswith(".")]
        below = [child for child in children if child.is_folder]
        queue += below
        names = [f"{child.name}/" for child in below]
        if folder == codebase.root:
            names += (child.name for child in children if not child.is_folder and codebase.is_listed(child))
        elif len(children) == 1 or not below:
            continue
        lines.append(shorten(f"{folder.path}/: {' '.join(names)}", _MAP_LINE_LENGTH, placeholder=" ..."))
        if (room := room - len(lines[-1].encode()) - 1) < 0:
            return "\n".join(lines[:-1])
    return "\n".join(lines)


def _command(call: Call) -> object:
    if call.arguments is None:
        return None
    arguments = {name: value for name, value in call.arguments.items() if value is not None}
    # Models mix up these two, and leave out the folder when they mean all.
    where = arguments.get("file") or arguments.get("path") or ROOT
    return arguments | {"type": call.name, "file": where, "path": where}
