"""Seeded fuzzing of the parsers that face the service. Each input must end in a value or a `RemoteError`.

FC_LSP_FUZZ_SECONDS=600 runs each target for that long, and FC_LSP_FUZZ_SEED picks other inputs. `-s` prints the counts.
"""

import gzip
import itertools
import json
import posixpath
import random
import time

import psutil
import pytest
from google.protobuf.message import DecodeError

from fc_lsp.deep.answer import MAX_RANGE_LINES, check_answer
from fc_lsp.deep.codes import RemoteError
from fc_lsp.deep.providers import http
from fc_lsp.deep.providers.openai.replies import parse_reply
from fc_lsp.deep.providers.windsurf import connect, messages, protobuf
from fc_lsp.deep.providers.windsurf.toolcall import Exec, parse_answer, parse_call
from fc_lsp.deep.tools.toolbox import MAX_LINES, Toolbox
from tests.deep.common import outcome, read_stream
from tests.deep.memory import codebase_of
from tests.support import windsurf as wire
from tests.support.chat import completion
from tests.support.fuzzing import SECONDS, SEED

SHORT_RUN = 1_500

VISIBLE = {"src/auth.py": "def login():\n    pass\n" * 150, "src/é x/b.md": "größe\n", "a.py": "x"}
FILES = VISIBLE | {"private/keys.py": "CANARY", "line\nbreak.py": "CANARY"}
BYTES = [bytes([byte]) for byte in b"\0\1\2\3\x0a\x12\x1a\x7f\x80\xff[{"] + [b"\xff" * 9, b"\x1f\x8b", wire.END]
JSON = [
    *'{}[]",:\\ \n*(',
    "\\u",
    "\\ud800",
    "\\u0000",
    "null",
    "1e999",
    "-1",
    "9" * 30,
    "NaN",
    '"a":',
    "[ARGS]",
    "{a,b}",
]
XML = [*"<>\"'-/ 09٣", "<file ", "</file>", "<range>", "</range>", "path=", "<ANSWER>", "\ud800", "../"]
PATH = [*"/.\\\0\n ~*", "..", "../", "//", "/codebase", "C:", "%2e", "\ud800", "private/", "keys.py", "src/", "／"]


def mutate(rng, seeds, tokens):
    value = rng.choice(seeds)
    for _ in range(rng.choice((0, 1, 1, 1, 2, 3, 8))):
        start = rng.randint(0, len(value))
        end = start + rng.choice((0, 0, 1, 1, 4, 30, len(value)))
        other = rng.choice(seeds)
        insert = rng.choice((rng.choice(tokens), rng.choice(tokens), value[:0], other[rng.randint(0, len(other)) :]))
        if isinstance(value, bytes) and rng.random() < 0.3:
            insert = rng.randbytes(min(end - start, 4) or 1)
        value = (
            value[:start] + insert[:60] * (rng.choice((40, 1_200, 16_000)) if rng.random() < 0.02 else 1) + value[end:]
        )
    return value[: 16 << 10]


STREAMS = [b"".join(reply.chunks) for reply in (wire.answer(("a.py", 1, 1)), wire.stream_error("internal"))]
STREAMS += [wire.frame(bytes(size), compress=True) * 3 + wire.END for size in (500_000, 5_000_000)]
TRAILERS = [b'{"error":{"code":"internal","details":[]}}', b'{"error":{"code":8}}', b'{"metadata":{}}']


def fuzz_frames(rng):
    trailer = mutate(rng, TRAILERS, [token.encode() for token in JSON])
    body = mutate(rng, [*STREAMS, wire.frame(trailer, end=True, compress=rng.random() < 0.5)], BYTES)
    cuts = sorted(rng.randint(0, len(body)) for _ in range(4))
    whole = outcome(read_stream, [body])
    assert outcome(read_stream, [body[start:end] for start, end in itertools.pairwise([0, *cuts, None])]) == whole
    if isinstance(whole, list):
        assert sum(map(len, whole)) <= http.MAX_DECODED_BYTES
    assert isinstance(connect.http_error(rng.randint(201, 599), trailer, None), RemoteError)
    assert len(outcome(http.inflate, mutate(rng, [gzip.compress(trailer, mtime=0)], BYTES), 100)) <= 100


PROTOBUFS = [
    wire.encode("StreamResponse", output="größe".encode(), latency=1.5, count=7, tool_calls=[{"name": "answer"}]),
    wire.encode("JwtResponse", user_jwt="eyJhbGciOiJub25lIn0.eyJleHAiOjQxMDI0NDQ4MDB9.x"),
    wire.encode("LimitResponse", message="no", messages_remaining=-1, resets_in_seconds=60),
]


def fuzz_protobuf(rng):
    raw = mutate(rng, PROTOBUFS, BYTES)
    for parse in (messages.parse_login, messages.check_preflight, lambda frame: messages.parse_turn([frame])):
        outcome(parse, raw)
    ours = outcome(protobuf.Fields, raw)
    try:
        theirs = wire.MESSAGES["StreamResponse"].FromString(raw)
    except DecodeError:
        return
    if isinstance(ours, protobuf.Fields):
        assert [b"", *ours.repeated(2)][-1] == theirs.output


COMMANDS = [
    wire.rg(r"log\w+\(|größe", include=["*.{py,md}"], exclude="[x]/**"),
    wire.readfile("src/auth.py", start_line=2, end_line=90),
    wire.tree("src", levels=2),
    wire.ls(all=True, long_format=True),
    wire.glob("**/*.py", type_filter="file"),
]
CALLS = [f"[TOOL_CALLS]restricted_exec[ARGS]{json.dumps({'command1': command})}</s>" for command in COMMANDS]
CALLS += [
    '[TOOL_CALLS]answer[ARGS]{"answer":"<ANSWER/>"}',
    '[TOOL_CALLS]restricted_exec[ARGS]{command1:{type":"ls",},}',
]


def fuzz_tool_calls(rng):
    written = mutate(rng, CALLS, JSON)
    output = rng.choice((messages.Output(written), messages.Output("", "restricted_exec", written[33:])))
    call = outcome(parse_call, output)
    if isinstance(call, Exec):
        assert json.loads(call.arguments_json).keys() == call.commands.keys()
        toolbox = Toolbox(codebase_of(FILES, withheld=["private"]), None)
        for result in (toolbox.run(command).output for command in call.commands.values()):
            assert result.count("\n") <= MAX_LINES and "CANARY" not in result


REPLIES = [
    '<think>hm</think><tool_call>{"name": "answer", "arguments": {"ranges": [{"path": "a.py", "start_line": 1}]}}',
    '<function=rg><parameter=pattern>a</parameter><parameter=include>["*.py"]</parameter></function>',
    "[search(query='a'), answer(ranges=[{'path': 'a.py', 'start_line': 1, 'end_line': 1}])]",
    '[TOOL_CALLS]ls[ARGS]{"path": "/codebase"}',
]


def fuzz_chat_replies(rng):
    written = mutate(rng, REPLIES, JSON)
    native = {"tool_calls": [{"id": rng.choice((1, "a")), "function": {"name": "answer", "arguments": written[62:]}}]}
    reply = parse_reply(completion(written, **rng.choice(({}, native))))
    for hit in check_answer(GUARDED, reply.answer or []):
        assert hit.path in VISIBLE


ANSWERS = [
    '<ANSWER><file path="/codebase/src/auth.py"><range>1-20</range> <range>95-300</range></file></ANSWER>',
    "<ANSWER>\n<file path='a.py'><range>1</range></file><file path='private/keys.py'><range>1-1</range></file>",
    "<ANSWER> </ANSWER>",
]
GUARDED = codebase_of(FILES, withheld=["private"])


def fuzz_answers(rng):
    spans = outcome(parse_answer, mutate(rng, ANSWERS, XML))
    for hit in check_answer(GUARDED, spans) if isinstance(spans, list) else ():
        assert 1 <= hit.start_line <= hit.end_line <= len(VISIBLE[hit.path].splitlines())
        assert hit.end_line - hit.start_line < MAX_RANGE_LINES


PATHS = ["", "/codebase", "/codebase/src/", "/home/me/project/a.py", *FILES, *map(wire.virtual, FILES)]
ENTRIES = {"/codebase", "/codebase/src", "/codebase/src/é x", *map(wire.virtual, VISIBLE)}


def fuzz_path_guard(rng):
    spelt = mutate(rng, PATHS, PATH)
    if entry := GUARDED.locate(spelt):
        assert entry.path in ENTRIES and ".." not in spelt
        assert entry.path == posixpath.normpath(posixpath.join("/codebase", spelt))


@pytest.mark.timeout(SECONDS + 120)
@pytest.mark.parametrize(
    "target", [fuzz_frames, fuzz_protobuf, fuzz_tool_calls, fuzz_chat_replies, fuzz_answers, fuzz_path_guard]
)
def test_any_input_ends_in_a_value_or_a_typed_error(target):
    process, until, slowest = psutil.Process(), time.monotonic() + SECONDS, 0.0
    memory_before = process.memory_info().rss
    for tried in itertools.count(1):
        started = time.thread_time()
        try:
            target(random.Random(f"{SEED}/{tried}"))
        except Exception as error:
            error.add_note(f"Repeat with {target.__name__}(random.Random('{SEED}/{tried}'))")
            raise
        slowest = max(slowest, time.thread_time() - started)
        if tried >= SHORT_RUN and time.monotonic() >= until:
            break
    grown = process.memory_info().rss - memory_before
    print(f"{target.__name__}: {tried} inputs, slowest {slowest * 1000:.0f} ms, memory grew {grown >> 20} MB")
    assert grown < 200 << 20
