"""What deep search asks of a provider, and what it gives one to work with."""

import asyncio
import random
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Protocol, TypeVar

from fc_lsp import text
from fc_lsp.deep.codes import RemoteCode, RemoteError
from fc_lsp.deep.recipient import recipient_of
from fc_lsp.deep.tools.codebase import Codebase, Span
from fc_lsp.deep.tools.index import Index
from fc_lsp.settings import RemoteSettings
from fc_lsp.types import Hit, Notice

_T = TypeVar("_T")

_RESENDS = 2
_FIRST_PAUSE_SECONDS = 0.5

# What the model wants run, by the name that each result must carry.
Commands = dict[str, object]


@dataclass(kw_only=True)
class Job:
    """One deep search. Whatever a provider sends of the workspace, it takes from `codebase`, `index` or a tool."""

    query: str  # Already masked.
    local_hits: Sequence[Hit] | None  # None if no hints are wanted.
    limit: int
    codebase: Codebase
    index: Index
    deadline: float  # On the event loop's clock.
    progress: Callable[[str], None]
    warn: Callable[[RemoteError], None]
    confirm_consent: Callable[[], None]
    is_queueing: bool = False

    @property
    def seconds_left(self) -> float:
        return self.deadline - asyncio.get_running_loop().time()

    async def send(self, request: Callable[[], Awaitable[_T]], resends: int = _RESENDS) -> _T:
        """Every request goes through here: only while consent stands, and again after a failure that may pass."""
        attempt = 0
        while True:
            await asyncio.to_thread(self.confirm_consent)
            try:
                return await request()
            except RemoteError as error:
                if not error.transient or attempt == resends:
                    raise
                backoff = _FIRST_PAUSE_SECONDS * 2**attempt * random.uniform(0.5, 1.5)
                await self.pause(error, backoff if error.retry_after is None else error.retry_after)
            attempt += 1

    async def pause(self, cause: RemoteError, seconds: float) -> None:
        if seconds >= self.seconds_left:
            raise cause
        await asyncio.sleep(seconds)


class Dialogue(Protocol):
    """One search's conversation, in the provider's own wire format."""

    tool_turns: int
    result_lines: int
    lead: int | None  # How many of the model's hits may go before the best local one. None for all.

    async def reply(self, answer_due: bool) -> Commands | list[Span]:
        """The model's next commands, or its answer. Raises FC_ANSWER_MALFORMED where a correction may help."""

    def add_results(self, results: Sequence[tuple[str, str]]) -> None:
        """The output of the commands in the last reply."""

    def demand_answer(self) -> None: ...

    def demand_correction(self, answer_due: bool) -> None: ...


class Provider(ABC):
    """Lives as long as the settings do. Making one reads no credential and opens no connection."""

    model = ""

    def __init__(self, settings: RemoteSettings) -> None:
        self.settings = settings
        self.recipient = recipient_of(settings)

    @property
    @abstractmethod
    def service(self) -> str:
        """What notices call it."""

    @property
    @abstractmethod
    def remedies(self) -> Mapping[RemoteCode, str]:
        """In place of the usual remedy for a failure."""

    @abstractmethod
    def require_set_up(self) -> None:
        """Raises if no search can work yet, so that the user learns it before consenting. Reads no credential."""

    @abstractmethod
    def describe_credential(self) -> tuple[bool, str]:
        """Whether the credential is in order, and one line with where it was found or the remedy."""

    @abstractmethod
    async def test(self) -> tuple[bool, str]:
        """For `doctor`: whether it works as far as can be told with nothing from a workspace, and one line on that."""

    @abstractmethod
    def dialogue(self, job: Job) -> AbstractAsyncContextManager[Dialogue]: ...

    @abstractmethod
    def _recipient_and_terms(self) -> tuple[str, str]:
        """For the consent prompt: who gets the text with which credential, and what else the user should know."""

    def disclosure(self) -> str:
        recipient, terms = self._recipient_and_terms()
        return (
            f"Each deep search sends {recipient}, your query, file names, and any code, docs or config there that its "
            "model asks to read, unsaved edits included. Ignored files and secret files are not sent. In other files, "
            f"tokens, private keys and passwords are masked, but masking can miss some. {terms}"
        ).rstrip()

    def consent_question(self, folders: Sequence[str]) -> str:
        return f"Allow deep search in {text.printable(', '.join(folders))}? {self.disclosure()}"

    def notice(self, error: RemoteError) -> Notice:
        return error.notice(self.service, self.remedies.get(error.code))
