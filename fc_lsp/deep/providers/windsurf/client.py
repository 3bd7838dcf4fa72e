"""One search's dealings with the service: the JWT, the preflight, resends and the next model."""

import asyncio
import os
import random
import time
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from fc_lsp.deep.codes import Code, RemoteError
from fc_lsp.deep.providers.windsurf import credentials, messages
from fc_lsp.deep.providers.windsurf.credentials import Credential
from fc_lsp.deep.providers.windsurf.messages import Message, Output
from fc_lsp.deep.providers.windsurf.transport import Transport

_T = TypeVar("_T")

_MODEL = "MODEL_SWE_1_6_FAST"
_FALLBACK_MODELS = "MODEL_SWE_1_5"
_RESENDS = 2
_FIRST_PAUSE_SECONDS = 0.5
_JWT_MARGIN_SECONDS = 60

# A JWT and its expiry, by endpoint and key.
JwtCache = dict[tuple[str, str], tuple[str, float]]


class Client:
    def __init__(
        self,
        transport: Transport,
        credential: Credential,
        jwts: JwtCache,
        deadline: float,
        before_sending: Callable[[], None],
    ) -> None:
        self._transport = transport
        self._credential = credential
        self._jwts = jwts
        self._deadline = deadline
        self._before_sending = before_sending
        self._models = _models()
        self._model_admitted = False
        self._refreshed = False

    async def turn(self, history: Sequence[Message], tools_json: str) -> Output:
        while True:
            identity = await self._identity()
            try:
                return await self._turn_as(identity, history, tools_json)
            except RemoteError as error:
                if error.code is Code.FC_AUTH_REJECTED:
                    await self._refresh_once(error)
                elif error.out_of_capacity and len(self._models) > 1:
                    # The preflight speaks for one model, but a refused turn may speak for all of them.
                    if self._model_admitted and error.retry_after:
                        await self._pause(error, error.retry_after)
                    del self._models[0]
                    self._model_admitted = False
                else:
                    raise

    async def _turn_as(self, identity: bytes, history: Sequence[Message], tools_json: str) -> Output:
        if not self._model_admitted:
            await self._preflight(identity)
            self._model_admitted = True
        request = messages.turn_request(identity, history, tools_json)
        return messages.parse_turn(await self._resending(lambda: self._transport.turn(request, self._seconds_left)))

    async def _identity(self) -> bytes:
        key = self._credential.key
        jwt, expiry = self._jwts.get(self._jwt_slot, ("", 0.0))
        if not time.time() < expiry - _JWT_MARGIN_SECONDS:
            response = await self._resending(lambda: self._transport.login(messages.login_request(key)))
            jwt, _ = self._jwts[self._jwt_slot] = messages.parse_login(response)
        return messages.metadata(key, jwt)

    async def _refresh_once(self, rejection: RemoteError) -> None:
        self._jwts.pop(self._jwt_slot, None)
        if self._refreshed:
            raise rejection
        self._refreshed = True
        self._credential = (await asyncio.to_thread(credentials.discover)).credential or self._credential

    async def _preflight(self, identity: bytes) -> None:
        await asyncio.to_thread(self._before_sending)
        try:
            request = messages.preflight_request(identity, self._models[0])
            messages.check_preflight(await self._transport.preflight(request))
        except RemoteError as error:
            # The check is advice, so only a clear refusal keeps the search from going on.
            if error.code in (Code.FC_AUTH_REJECTED, Code.FC_RATE_LIMITED, Code.FC_REMOTE_EXHAUSTED):
                raise

    async def _resending(self, send: Callable[[], Awaitable[_T]]) -> _T:
        attempt = 0
        while True:
            await asyncio.to_thread(self._before_sending)
            try:
                return await send()
            except RemoteError as error:
                if not error.transient or attempt == _RESENDS:
                    raise
                backoff = _FIRST_PAUSE_SECONDS * 2**attempt * random.uniform(0.5, 1.5)
                await self._pause(error, backoff if error.retry_after is None else error.retry_after)
            attempt += 1

    async def _pause(self, cause: RemoteError, seconds: float) -> None:
        if seconds >= self._seconds_left:
            raise cause
        await asyncio.sleep(seconds)

    @property
    def _jwt_slot(self) -> tuple[str, str]:
        return self._transport.url, self._credential.key

    @property
    def _seconds_left(self) -> float:
        return self._deadline - asyncio.get_running_loop().time()


def _models() -> list[str]:
    first = os.environ.get("WS_MODEL", "").strip() or _MODEL
    fallbacks = map(str.strip, os.environ.get("WS_FALLBACK_MODELS", _FALLBACK_MODELS).split(","))
    return list(dict.fromkeys([first, *filter(None, fallbacks)]))
