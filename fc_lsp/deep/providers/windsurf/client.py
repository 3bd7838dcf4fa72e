"""One search's dealings with the service: the JWT, the preflight and the next model."""

import asyncio
import os
import time
from collections.abc import Callable, Sequence

from fc_lsp.deep.codes import RemoteCode, RemoteError
from fc_lsp.deep.providers.interface import Job
from fc_lsp.deep.providers.windsurf import messages
from fc_lsp.deep.providers.windsurf.credentials import Credential, Discovery
from fc_lsp.deep.providers.windsurf.messages import Message, Output
from fc_lsp.deep.providers.windsurf.transport import Transport

_MODEL = "MODEL_SWE_1_6_FAST"
_FALLBACK_MODELS = "MODEL_SWE_1_5"
_JWT_MARGIN_SECONDS = 60

# A JWT and its expiry, by key.
JwtCache = dict[str, tuple[str, float]]


class Client:
    def __init__(
        self,
        transport: Transport,
        job: Job,
        credential: Credential,
        discover: Callable[[], Discovery],
        jwts: JwtCache,
    ) -> None:
        self._transport = transport
        self._job = job
        self._credential = credential
        self._discover = discover
        self._jwts = jwts
        self._models = _models()
        self._model_admitted = False
        self._refreshed = False

    async def turn(self, history: Sequence[Message], tools_json: str) -> Output:
        while True:
            identity = await self._identity()
            try:
                return await self._turn_as(identity, history, tools_json)
            except RemoteError as error:
                if error.code is RemoteCode.FC_AUTH_REJECTED:
                    await self._refresh_once(error)
                elif error.out_of_capacity and len(self._models) > 1:
                    # The preflight speaks for one model, but a refused turn may speak for all of them.
                    if self._model_admitted and error.retry_after:
                        await self._job.pause(error, error.retry_after)
                    del self._models[0]
                    self._model_admitted = False
                else:
                    raise

    async def _turn_as(self, identity: bytes, history: Sequence[Message], tools_json: str) -> Output:
        if not self._model_admitted:
            await self._preflight(identity)
            self._model_admitted = True
        request = messages.turn_request(identity, history, tools_json)
        return messages.parse_turn(await self._job.send(lambda: self._transport.turn(request, self._job.seconds_left)))

    async def _identity(self) -> bytes:
        key = self._credential.key
        jwt, expiry = self._jwts.get(key, ("", 0.0))
        if not time.time() < expiry - _JWT_MARGIN_SECONDS:
            response = await self._job.send(lambda: self._transport.login(messages.login_request(key)))
            jwt, _ = self._jwts[key] = messages.parse_login(response)
        return messages.metadata(key, jwt)

    async def _refresh_once(self, rejection: RemoteError) -> None:
        self._jwts.pop(self._credential.key, None)
        if self._refreshed:
            raise rejection
        self._refreshed = True
        if (found := await asyncio.to_thread(self._discover)).credential:
            self._credential = found.require()

    async def _preflight(self, identity: bytes) -> None:
        try:
            request = messages.preflight_request(identity, self._models[0])
            messages.check_preflight(await self._job.send(lambda: self._transport.preflight(request), resends=0))
        except RemoteError as error:
            # The check is advice, so only a clear refusal keeps the search from going on.
            if error.code in (RemoteCode.FC_AUTH_REJECTED, RemoteCode.FC_RATE_LIMITED, RemoteCode.FC_REMOTE_EXHAUSTED):
                raise


def _models() -> list[str]:
    first = os.environ.get("WS_MODEL", "").strip() or _MODEL
    fallbacks = map(str.strip, os.environ.get("WS_FALLBACK_MODELS", _FALLBACK_MODELS).split(","))
    return list(dict.fromkeys([first, *filter(None, fallbacks)]))
