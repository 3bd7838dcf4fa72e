"""Tool calls as servers and small models really write them, and text cut to size."""

import json

import pytest

from fc_lsp.deep.providers.openai.replies import parse_reply
from fc_lsp.deep.providers.openai.window import shortened, tokens
from fc_lsp.deep.tools.codebase import Span
from fc_lsp.deep.trimming import Trimmer
from tests.deep.common import FINDS_SOCKET
from tests.support.chat import completion
from tests.support.shop import SHOP

ARGUMENTS = {"query": 'a {b} "c"'}
WRITTEN = json.dumps(ARGUMENTS)


def calls_in(*arguments, **message):
    return [call[:2] for call in parse_reply(completion(*arguments, **message)).calls]


@pytest.mark.parametrize("arguments", [ARGUMENTS, WRITTEN, json.dumps(WRITTEN), WRITTEN + "</tool_call>"])
def test_arguments_come_as_an_object_or_a_string(arguments):
    function = {"name": "search", "arguments": arguments}
    assert calls_in(tool_calls=[{"function": function}]) == calls_in(function_call=function) == [("search", ARGUMENTS)]


@pytest.mark.parametrize(
    "text",
    [
        '<tool_call>\n{"name": "search", "arguments": ARGS_}\n</tool_call>',
        'I will search.\n```json\n{"name": "search", "parameters": ARGS_}\n```',
        '[TOOL_CALLS][{"name": "search", "arguments": ARGS_}]',
        "[TOOL_CALLS]search[ARGS]ARGS_",
        '[TOOL_REQUEST]{"name": "search", "arguments": ARGS_}[END_TOOL_REQUEST]',
        '{"tool_calls": [{"type": "function", "function": {"name": "search", "arguments": ARGS_}}]}',
        "<function=search>ARGS_</function>",
        "<|channel|>commentary to=functions.search <|constrain|>json<|message|>ARGS_",
        '<tool_call><function=search>\n<parameter=query>\na {b} "c"\n</parameter>\n</function></tool_call>',
        '<tool_call>search\n<arg_key>query</arg_key>\n<arg_value>a {b} "c"</arg_value></tool_call>',
        """[search(query='a {b} "c"')]""",
        '<think>Maybe {"name": "ls", "arguments": {}}?</think>{"name": "search", "arguments": ARGS_}',
        'Maybe {"name": "ls", "arguments": {}}?</think>{"name": "search", "arguments": ARGS_}',
        '{"name": "search", "arguments": ARGS_}\n{"name": "search", "arguments": {"query": "cut o',
    ],
)
def test_a_call_inside_the_text_is_found(text):
    text = text.replace("ARGS_", WRITTEN)
    assert calls_in(text) == calls_in([{"type": "thinking"}, {"type": "text", "text": text}]) == [("search", ARGUMENTS)]


@pytest.mark.parametrize("text", ['{"name": "Bob"}', "Try a search (query).", "{" * 20_000, '{"a":' * 4_000, None])
def test_other_text_holds_no_call(text):
    assert calls_in(text) == []


RANGE = {"path": "a.py", "start_line": "3", "end_line": 5}


@pytest.mark.parametrize(
    ("ranges", "expected"),
    [
        *((each, [Span("a.py", 3, 5)]) for each in ([RANGE, RANGE], RANGE, json.dumps([RANGE]))),
        (["a.py", {"path": "a.py", "start_line": 1e999}], [Span("", 0, 0)]),
        ([], []),
        ("none", None),
    ],
)
def test_answers(ranges, expected):
    assert parse_reply(completion(json.dumps({"ranges": ranges}))).answer == expected


@pytest.mark.parametrize("limit", [0, 30, 150, 600])
def test_hits_lose_lines_before_they_are_lost(limit):
    hits = "\n\n".join(f"/codebase/{name}.py:1-30\n" + "\n".join(["1:total = price"] * 30) for name in "abcdef")
    short = shortened(hits, limit)
    assert tokens(short) <= max(limit, tokens("...")) and short.endswith("...")
    assert ("/codebase/a.py" in short, "/codebase/f.py" in short) == (limit > 0, limit > 150)


def test_a_query_of_one_endless_line_is_trimmed_too():
    assert (
        500 < len(Trimmer("".join(f"w{number} " for number in range(9_000)), lambda stems: {}).within(1_000)) <= 1_000
    )


def test_windsurf_gets_what_tells_most_of_a_long_report(box, service):
    chatter = "".join(
        f"Thanks again, I tried it on laptop number {number} and waited a while.\n" for number in range(60)
    )
    trace = '  File "src/billing/refund.py", line 7, in refund_amount\nValueError: cannot refund invoice 7\n'
    box.write(SHOP)
    box.run("remote", "allow")
    service.script(FINDS_SOCKET)
    box.run_json("search", f"Money back goes wrong\n{chatter}{trace}{chatter.upper()}", "--mode", "remote")
    sent = service.streams[0].prompts[1].removeprefix("Problem Statement: ").partition("\n\nRepo Map")[0]
    assert sent.startswith("Money back goes wrong\n") and trace.strip() in sent and len(sent) <= 2_000
