"""The codec against the `protobuf` runtime, and Connect framing on bytes."""

import gzip
import struct

import pytest

from fc_lsp.deep.codes import RemoteCode, RemoteError
from fc_lsp.deep.providers.windsurf import connect, messages, protobuf
from fc_lsp.deep.providers.windsurf.messages import Message, Output, Role
from fc_lsp.deep.recipient import WINDSURF_URL, recipient_of
from fc_lsp.settings import RemoteSettings
from tests.deep.common import outcome, read_stream
from tests.support import windsurf as wire


def test_requests_are_byte_for_byte_what_the_protobuf_runtime_writes():
    identity = messages.metadata("key", "eyJ.jwt")
    history = [
        Message(Role.USER, "größe 登录 " * 2_000),
        Message(Role.ASSISTANT, "half \ud83d", "id-1", "restricted_exec", "{}"),
        Message(Role.TOOL, "", "id-1"),
    ]
    metadata = wire.MESSAGES["Metadata"].FromString(identity)
    call = {"id": "id-1", "name": "restricted_exec", "arguments_json": "{}"}
    prompts = [
        {"source": 1, "prompt": history[0].text},
        {"source": 2, "prompt": "half \ufffd", "tool_calls": [call]},
        {"source": 4, "tool_call_id": "id-1"},
    ]
    metadata.DiscardUnknownFields()
    assert (metadata.api_key, metadata.user_jwt, metadata.marker) == ("key", "eyJ.jwt", b"\0\1")
    assert messages.turn_request(identity, history, "[]") == wire.encode(
        "StreamRequest", metadata=metadata, chat_message_prompts=prompts, tools_json="[]"
    )
    assert messages.preflight_request(identity, "M") == wire.encode("LimitRequest", metadata=metadata, model_uid="M")


@pytest.mark.parametrize(
    ("frames", "expected"),
    [
        ([{"output": "登".encode()[:1], "latency": 0.5}, {"output": "登".encode()[1:], "count": 3}], Output("登")),
        ([{"id": "unrelated", "output": b"text"}], Output("text")),
        ([{"id": "text in another field"}], Output("text in another field")),
        (
            [{"tool_calls": [{"name": "answer", "arguments_json": "{"}]}, {"tool_calls": [{"arguments_json": "}"}]}],
            Output("", "answer", "{}"),
        ),
    ],
)
def test_a_turn_is_joined_by_field_number(frames, expected):
    assert messages.parse_turn([wire.encode("StreamResponse", **fields) for fields in frames]) == expected


@pytest.mark.parametrize("raw", [b"\x12\x05abc", b"\x08", b"\x08" + b"\xff" * 11, b"\x09abc", b"\x0b", b"\x00\x00"])
def test_a_cut_or_unknown_field_is_refused(raw):
    assert outcome(protobuf.Fields, raw) is RemoteCode.FC_PROTOCOL_INVALID


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, None),
        ({"has_capacity": True, "message": "nearly out", "messages_remaining": -1}, None),
        ({"message": "out"}, RemoteCode.FC_RATE_LIMITED),
        ({"resets_in_seconds": 60}, RemoteCode.FC_RATE_LIMITED),
    ],
)
def test_only_a_clear_refusal_fails_the_preflight(fields, expected):
    assert outcome(messages.check_preflight, wire.encode("LimitResponse", **fields)) is expected


def test_a_stream_may_arrive_byte_by_byte():
    body = wire.frame(b"one") + wire.frame(b"two", compress=True) + wire.frame(b"{}", end=True, compress=True)
    assert read_stream([bytes([byte]) for byte in body]) == [b"one", b"two"]


BAD_STREAMS = {
    "no end frame": (wire.frame(b"x"), RemoteCode.FC_STREAM_CUT),
    "cut frame": (wire.frame(b"x") + wire.END[:-1], RemoteCode.FC_STREAM_CUT),
    "bytes after the end": (wire.END + b"\0", RemoteCode.FC_PROTOCOL_INVALID),
    "unknown flag": (b"\x04\0\0\0\0", RemoteCode.FC_PROTOCOL_INVALID),
    "end frame that is no object": (wire.frame(b"[]", end=True), RemoteCode.FC_PROTOCOL_INVALID),
    "cut gzip": (struct.pack(">BI", 1, 15) + gzip.compress(b"x")[:15], RemoteCode.FC_PROTOCOL_INVALID),
    "numeric code": (wire.frame(b'{"error":{"code":8}}', end=True), RemoteCode.FC_REMOTE_EXHAUSTED),
    "unknown code": (wire.frame(b'{"error":{"code":"not_found"}}', end=True), RemoteCode.FC_PROTOCOL_INVALID),
    "huge frame, judged by its header": (struct.pack(">BI", 0, 2**31), RemoteCode.FC_OUTPUT_LIMIT),
    "frame that inflates too far": (wire.frame(bytes(600_000), compress=True), RemoteCode.FC_OUTPUT_LIMIT),
    "frames that inflate too far": (wire.frame(bytes(400_000), compress=True) * 3, RemoteCode.FC_OUTPUT_LIMIT),
}


@pytest.mark.parametrize(("body", "code"), BAD_STREAMS.values(), ids=BAD_STREAMS)
def test_a_bad_stream_gives_a_typed_error(body, code):
    assert outcome(read_stream, [body]) is code


def test_a_compressed_frame_needs_the_header_that_announces_it():
    with pytest.raises(RemoteError, match="FC_PROTOCOL_INVALID"):
        connect.StreamReader(gzip_announced=False).feed(wire.frame(b"x", compress=True))


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("", WINDSURF_URL),
        ("https://example.test/base/", "https://example.test/base"),
        ("HTTP://localhost:1", "http://localhost:1"),
        ("http://[::1]:1", "http://[::1]:1"),
        *(
            (url, RemoteCode.FC_REMOTE_URL_INVALID)
            for url in (
                "http://example.test",
                "http://192.0.2.1",
                "http://127.0.0.1.example.test",
                "http://127.0.0.1@example.test",
                "https://example.test:port",
                "https://",
                "example.test",
            )
        ),
    ],
)
def test_the_endpoint_is_https_or_on_loopback(monkeypatch, url, expected):
    monkeypatch.delenv("FC_LSP_REMOTE_URL", raising=False)
    assert outcome(lambda: recipient_of(RemoteSettings(url=url)).url) == expected
