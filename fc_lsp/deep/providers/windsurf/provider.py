"""Windsurf behind the provider interface."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing, asynccontextmanager
from functools import partial

from fc_lsp.deep.codes import RemoteCode, RemoteError
from fc_lsp.deep.providers.interface import Commands, Dialogue, Job, Provider
from fc_lsp.deep.providers.windsurf import credentials, prompts, turnstile
from fc_lsp.deep.providers.windsurf.client import Client, JwtCache
from fc_lsp.deep.providers.windsurf.messages import Output
from fc_lsp.deep.providers.windsurf.opening import opening
from fc_lsp.deep.providers.windsurf.toolcall import Exec, parse_answer, parse_call
from fc_lsp.deep.providers.windsurf.transcript import Transcript
from fc_lsp.deep.providers.windsurf.transport import Transport
from fc_lsp.deep.recipient import WINDSURF_URL, chosen_url
from fc_lsp.deep.tools.codebase import Span
from fc_lsp.deep.tools.toolbox import MAX_LINES
from fc_lsp.deep.trimming import Trimmer
from fc_lsp.settings import RemoteSettings

_REMEDIES = {
    RemoteCode.FC_KEY_MISSING: "Log in to Devin or Windsurf, or set WINDSURF_API_KEY. Or use any other model, a local "
    'one too: under `[remote]` in config.toml, set `provider = "openai"`, `url` (for Ollama, '
    "http://localhost:11434/v1) and `model`.",
    RemoteCode.FC_AUTH_REJECTED: "Log in again; `fc-lsp remote status` shows which credential is used.",
    RemoteCode.FC_PROTOCOL_INVALID: "Try again; if it persists, update fc-lsp, or set WS_APP_VER and WS_LS_VER to "
    "those of a current Windsurf.",
}
_MAX_QUERY_LENGTH = 2_000


class Windsurf(Provider):
    service = "Windsurf"
    remedies = _REMEDIES

    def __init__(self, settings: RemoteSettings) -> None:
        super().__init__(settings)
        self._jwts: JwtCache = {}
        self._discover = partial(credentials.discover, is_url_chosen=bool(chosen_url(settings)))

    def require_set_up(self) -> None:
        if not credentials.may_exist():
            raise RemoteError(RemoteCode.FC_KEY_MISSING)

    def describe_credential(self) -> tuple[bool, str]:
        found = self._discover()
        parts = [f"found in {found.credential.source}." if found.credential else "not found."]
        parts += [f"{problem}." for problem in found.unreadable]
        if found.variable_is_cut:
            parts.append(self.notice(RemoteError(RemoteCode.FC_KEY_TRUNCATED)).message)
        if found.is_for_another_server:
            parts.append(self.notice(RemoteError(RemoteCode.FC_REMOTE_URL_REQUIRED)).message)
        elif not found.credential and not found.variable_is_cut:
            parts.append(self.remedies[RemoteCode.FC_KEY_MISSING])
        return found.credential is not None and not found.is_for_another_server, " ".join(parts)

    async def test(self) -> tuple[bool, str]:
        return True, "Not tested, since nothing is sent to it without consent."

    @asynccontextmanager
    async def dialogue(self, job: Job) -> AsyncIterator[Dialogue]:
        discovery = await asyncio.to_thread(self._discover)
        credential = discovery.require()
        if discovery.variable_is_cut:
            job.warn(RemoteError(RemoteCode.FC_KEY_TRUNCATED))
        job.is_queueing = True
        async with turnstile.admitted(self.recipient.url, lambda: job.progress("Waiting for another deep search")):
            job.is_queueing = False
            query = await asyncio.to_thread(Trimmer(job.query, job.index.rarity).within, _MAX_QUERY_LENGTH)
            first_message = await asyncio.to_thread(opening, job.codebase, query, job.local_hits)
            transcript = Transcript(prompts.system(job.limit), first_message, job.codebase.without_real_roots)
            async with aclosing(await asyncio.to_thread(Transport, self.recipient.url)) as transport:
                yield _Dialogue(Client(transport, job, credential, self._discover, self._jwts), transcript)

    def _recipient_and_terms(self) -> tuple[str, str]:
        url = self.recipient.url
        name = "Windsurf" if url == WINDSURF_URL else "the Windsurf endpoint that you set"
        terms = "The protocol is unofficial: check that Windsurf's terms allow this use."
        return f"{name} ({url}) your Windsurf credential", terms


class _Dialogue:
    tool_turns = prompts.TOOL_TURNS
    result_lines = MAX_LINES
    lead: int | None = None

    def __init__(self, client: Client, transcript: Transcript) -> None:
        self._client = client
        self._transcript = transcript
        self._last_arguments = ""
        self._trim = False

    async def reply(self, answer_due: bool) -> Commands | list[Span]:
        call = parse_call(await self._send(prompts.ANSWER_ONLY if answer_due else prompts.ALL_TOOLS))
        if not isinstance(call, Exec):
            return parse_answer(call.xml)
        self._last_arguments = call.arguments_json
        return call.commands

    def add_results(self, results: Sequence[tuple[str, str]]) -> None:
        self._transcript.add_exchange(self._last_arguments, results)

    def demand_answer(self) -> None:
        self._transcript.add_request(prompts.ANSWER_NOW)

    def demand_correction(self, answer_due: bool) -> None:
        self._transcript.add_request(prompts.correction(answer_only=answer_due))

    async def _send(self, tools_json: str) -> Output:
        while True:
            try:
                return await self._client.turn(self._transcript.messages(trim=self._trim), tools_json)
            except RemoteError as error:
                if self._trim or error.code not in (RemoteCode.FC_REQUEST_TOO_LARGE, RemoteCode.FC_REMOTE_TIMEOUT):
                    raise
                self._trim = True
