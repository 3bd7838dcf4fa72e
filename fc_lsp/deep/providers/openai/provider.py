"""A chat-completions endpoint behind the provider interface."""

import asyncio
import os
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager

from fc_lsp import __version__
from fc_lsp.deep.codes import RemoteCode, RemoteError
from fc_lsp.deep.masking.mask import masked
from fc_lsp.deep.providers.http import Connection
from fc_lsp.deep.providers.interface import Dialogue, Job, Provider
from fc_lsp.deep.providers.openai import prompts
from fc_lsp.deep.providers.openai.client import Client, Habits, Sender
from fc_lsp.deep.providers.openai.dialogue import ChatDialogue
from fc_lsp.deep.providers.openai.refusals import ToolsRefusedError
from fc_lsp.deep.recipient import is_loopback
from fc_lsp.settings import RemoteSettings

# What Ollama and LM Studio give a model unless they are told otherwise.
_LOCAL_WINDOW = 4096
_HOSTED_WINDOW = 32768
_TEST_REPLY_TOKENS = 200
_TEST_MESSAGE = {"role": "user", "content": "This is a test. Call the tool `answer` with an empty list of ranges."}


class OpenAI(Provider):
    def __init__(self, settings: RemoteSettings) -> None:
        super().__init__(settings)
        self.model = os.environ.get("FC_LSP_REMOTE_MODEL", "").strip() or settings.model.strip()
        self._window = settings.context_tokens or (_LOCAL_WINDOW if is_loopback(self.recipient.url) else _HOSTED_WINDOW)
        # Someone may have written the key itself there.
        self._variable = masked(settings.key_variable.encode()).decode()
        self._habits = Habits()

    @property
    def service(self) -> str:
        return f"the `openai` provider ({self.recipient.url})"

    @property
    def remedies(self) -> Mapping[RemoteCode, str]:
        check_url = "Check that `remote.url` is the base to which `/chat/completions` is added; it often ends in `/v1`."
        is_local = is_loopback(self.recipient.url)
        return {
            RemoteCode.FC_AUTH_REJECTED: f"Put a valid key in {self._variable}, or set `remote.key_variable`.",
            RemoteCode.FC_KEY_INVALID: f"Set {self._variable} to the key alone.",
            RemoteCode.FC_REMOTE_UNREACHABLE: "Start the server, and check `remote.url`."
            if is_local
            else "Check `remote.url`, the network and HTTPS_PROXY.",
            RemoteCode.FC_REMOTE_NOT_FOUND: check_url,
            RemoteCode.FC_PROTOCOL_INVALID: check_url,
            RemoteCode.FC_REMOTE_EXHAUSTED: "Check the account's credit.",
            RemoteCode.FC_REMOTE_UNAVAILABLE: "It may still be loading the model. Try again later.",
            RemoteCode.FC_REMOTE_SERVER_ERROR: "See the server's log, or try again later.",
            RemoteCode.FC_REMOTE_TIMEOUT: "Raise `remote.deadline_seconds`, or set a faster `remote.model`.",
            RemoteCode.FC_REQUEST_TOO_LARGE: "Give the model a larger context, and set `remote.context_tokens` to it.",
            RemoteCode.FC_ANSWER_MALFORMED: "Set a `remote.model` that is trained to call tools.",
        }

    def require_set_up(self) -> None:
        """An endpoint is enough: llama.cpp needs neither a key nor a model's name."""

    def describe_credential(self) -> tuple[bool, str]:
        return True, f"found in {self._variable}." if self._key() else f"none, as {self._variable} is not set."

    async def test(self) -> tuple[bool, str]:
        """Sends the key and one fixed sentence."""
        try:
            async with (
                asyncio.timeout(self.settings.deadline_seconds),
                self._client(lambda request: request()) as client,
            ):
                try:
                    reply = await client.complete(lambda _: [_TEST_MESSAGE], prompts.ANSWER_ONLY, _TEST_REPLY_TOKENS)
                    calls_tools = reply.tried_to_call or reply.has_reasoning
                except ToolsRefusedError:
                    await client.complete(lambda _: [_TEST_MESSAGE], max_tokens=_TEST_REPLY_TOKENS)
                    calls_tools = False
        except TimeoutError:
            return False, self.notice(RemoteError(RemoteCode.FC_REMOTE_TIMEOUT)).message
        except RemoteError as error:
            return False, self.notice(error).message
        if calls_tools:
            return True, "It answers."
        return True, "It answers, but its model called no tool, so deep search will only have it choose among hits."

    @asynccontextmanager
    async def dialogue(self, job: Job) -> AsyncIterator[Dialogue]:
        async with self._client(job.send) as client:
            yield await asyncio.to_thread(ChatDialogue, client, job, self._habits)

    @asynccontextmanager
    async def _client(self, send: Sender) -> AsyncIterator[Client]:
        headers = {"User-Agent": f"fc-lsp/{__version__}"}
        if key := self._key():
            if not (key.isascii() and key.isprintable()):
                raise RemoteError(RemoteCode.FC_KEY_INVALID)
            headers["Authorization"] = f"Bearer {key}"
        # A local model can be silent for long, so only the deadline ends the wait.
        async with aclosing(await asyncio.to_thread(Connection, self.recipient.url, headers, None)) as connection:
            yield Client(connection, self.model, self._window, self._habits, send)

    def _key(self) -> str:
        return os.environ.get(self.settings.key_variable, "").strip()

    def _recipient_and_terms(self) -> tuple[str, str]:
        terms = "A server on this computer may pass it all on." if is_loopback(self.recipient.url) else ""
        return f"{self.service} any key in {self._variable}", terms
