"""The service's requests and responses, by field number."""

import base64
import json
import os
import platform
import sys
import time
from collections.abc import Iterable, Sequence
from enum import IntEnum

from msgspec import Struct

from fc_lsp.deep.codes import RemoteCode, RemoteError
from fc_lsp.deep.providers.windsurf import protobuf

_APP_VERSION = "1.48.2"
_LANGUAGE_SERVER_VERSION = "1.9544.35"
_DEFAULT_JWT_SECONDS = 3600
_MAX_TEXT_BYTES = 16 * 1024
_HARDWARE = (
    '{"NumSockets":1,"NumCores":1,"NumThreads":1,"VendorID":"","Family":"0","Model":"0","ModelName":"","Memory":0}'
)


class Role(IntEnum):
    USER = 1
    ASSISTANT = 2
    TOOL = 4
    SYSTEM = 5


class Message(Struct, frozen=True):
    """One entry of the conversation. The model's call and its result share a `call_id`."""

    role: Role
    text: str
    call_id: str = ""
    tool: str = ""
    arguments: str = ""


class Output(Struct, frozen=True):
    """One turn of the model: its text, and the call that the service may have parsed out of it."""

    text: str
    tool: str = ""
    arguments: str = ""


def metadata(api_key: str, jwt: str = "") -> bytes:
    """The first field of every request. The login, which has no JWT yet, also leaves out the machine."""
    return protobuf.encode(
        (1, "windsurf"),
        (2, os.environ.get("WS_APP_VER") or _APP_VERSION),
        (3, api_key),
        (4, "en"),
        (5, _neutral_os() if jwt else ""),
        (7, os.environ.get("WS_LS_VER") or _LANGUAGE_SERVER_VERSION),
        (8, _HARDWARE if jwt else ""),
        (12, "windsurf"),
        (21, jwt),
        (30, b"\x00\x01"),
    )


def login_request(api_key: str) -> bytes:
    return protobuf.encode((1, metadata(api_key)))


def preflight_request(identity: bytes, model: str) -> bytes:
    return protobuf.encode((1, identity), (3, model))


def turn_request(identity: bytes, history: Sequence[Message], tools_json: str) -> bytes:
    return protobuf.encode((1, identity), *((2, _prompt(message)) for message in history), (3, tools_json))


def parse_login(response: bytes) -> tuple[str, float]:
    """The JWT, and when it expires."""
    for _, value in protobuf.Fields(response).strings:
        if value.startswith(b"eyJ") and b"." in value and value.isascii():
            return value.decode(), _expiry(value)
    raise RemoteError(RemoteCode.FC_PROTOCOL_INVALID)


def check_preflight(response: bytes) -> None:
    fields = protobuf.Fields(response)
    has_capacity, resets_in_seconds = fields.integers.get(1), fields.integers.get(5)
    # An empty response also reads as "no capacity", so a refusal must come with a message or a time.
    if not has_capacity and (any(fields.repeated(2)) or resets_in_seconds):
        raise RemoteError(RemoteCode.FC_RATE_LIMITED, retry_after=resets_in_seconds)


def parse_turn(frames: Sequence[bytes]) -> Output:
    messages = [protobuf.Fields(frame) for frame in frames]
    pieces = [piece for message in messages for piece in message.repeated(2)]
    calls = [call for message in messages for call in message.repeated(3)]
    if not pieces and not calls:
        pieces = [value for message in messages for _, value in message.strings]
    return Output(_join(pieces), *_first_call(calls))


def _first_call(parts: Sequence[bytes]) -> tuple[str, str]:
    """A streamed call names its tool once, and may spread its arguments over the parts that follow."""
    tool = ""
    arguments: list[bytes] = []
    for part in map(protobuf.Fields, parts):
        tool = tool or _join(part.repeated(2))
        arguments += part.repeated(3)
    return tool, _join(arguments)


def _join(pieces: Iterable[bytes]) -> str:
    joined = b"".join(pieces)
    if len(joined) > _MAX_TEXT_BYTES:
        raise RemoteError(RemoteCode.FC_OUTPUT_LIMIT)
    return joined.decode(errors="replace")


def _prompt(message: Message) -> bytes:
    if message.role is Role.ASSISTANT:
        link = (6, protobuf.encode((1, message.call_id), (2, message.tool), (3, message.arguments)))
    else:
        link = (7, message.call_id.encode())
    return protobuf.encode((2, message.role), (3, message.text), link)


def _expiry(jwt: bytes) -> float:
    try:
        return float(json.loads(base64.urlsafe_b64decode(jwt.split(b".")[1] + b"=="))["exp"])
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
        return time.time() + _DEFAULT_JWT_SECONDS


def _neutral_os() -> str:
    """The shape that the service expects, with nothing but the family of the system and of the processor."""
    names = {"darwin": ("darwin", "Darwin"), "win32": ("win32", "Windows_NT")}
    family, system = names.get(sys.platform, ("linux", "Linux"))
    arch = "arm64" if platform.machine().lower() in ("arm64", "aarch64") else "x64"
    described = {"Os": family, "Arch": arch, "Release": "0", "Version": "0", "Machine": arch, "Nodename": ""}
    return json.dumps(described | {"Sysname": system, "ProductVersion": "0"}, separators=(",", ":"))
