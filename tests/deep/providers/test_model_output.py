"""Tool calls and answers as the model writes them, defects included."""

import pytest

from fc_lsp.deep.answer import check_answer
from fc_lsp.deep.codes import RemoteCode
from fc_lsp.deep.providers.windsurf.messages import Output
from fc_lsp.deep.providers.windsurf.toolcall import Answer, parse_answer, parse_call
from fc_lsp.deep.tools.codebase import Span
from tests.deep.common import outcome
from tests.deep.memory import codebase_of

EXEC = "[TOOL_CALLS]restricted_exec[ARGS]"
# Looks like each of the defects, and must come through every repair unchanged.
PATTERN = r'"a\\},] {b: \"c\",}"'


@pytest.mark.parametrize(
    "written",
    [
        'Reasoning {with braces}. EXEC{"command1":{"type":"rg","pattern":PATTERN}}</s> and more }',
        '[TOOL_CALLS] restricted_exec\n[ARGS] {"command1":{"type":"rg","pattern":PATTERN}}',
        'EXEC{command1: {type: "rg", pattern: PATTERN}}',
        'EXEC{"command1":{"type":"rg",pattern":PATTERN}}',
        'EXEC{"command1":{"type":"rg","pattern":PATTERN, },}',
        'EXEC{"command1":{"type":"rg","pattern":PATTERN},"command2":{"type":"ls","path":"/cod',
    ],
)
def test_known_defects_are_repaired_outside_strings(written):
    call = parse_call(Output(written.replace("EXEC", EXEC).replace("PATTERN", PATTERN)))
    assert call.commands == {"command1": {"type": "rg", "pattern": 'a\\},] {b: "c",}'}}


def test_commands_run_in_the_order_of_their_numbers():
    call = parse_call(Output(EXEC + '{"command10":1,"note":2,"command2":3}'))
    assert list(call.commands) == ["command2", "command10"]


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (Output('[TOOL_CALLS]answer[ARGS]{"answer":"x"'), Answer("x")),
        (Output("no call here", "answer", '{"answer":"x"}'), Answer("x")),
        (Output('[TOOL_CALLS]answer[ARGS]{"answer":"x'), RemoteCode.FC_ANSWER_MALFORMED),
        (Output('[TOOL_CALLS]{"answer":"x"}'), RemoteCode.FC_ANSWER_MALFORMED),
        (Output("Look at /codebase/a.py:1-3"), RemoteCode.FC_ANSWER_MALFORMED),
        (Output(EXEC + '{"command1":' + "[" * 15_000), RemoteCode.FC_ANSWER_MALFORMED),
        (Output("[TOOL_CALLS]shell[ARGS]{}"), RemoteCode.FC_PROTOCOL_INVALID),
    ],
)
def test_other_outputs(output, expected):
    assert outcome(parse_call, output) == expected


@pytest.mark.parametrize(
    ("xml", "expected"),
    [
        (
            "<ANSWER>\n <file path='a.py'> <range>1-2</range>\n<range> 5 - 6 </range></file>"
            '<file path="it\'s.py"><range>7</range><range>7-7</range></file></ANSWER>',
            [Span("a.py", 1, 2), Span("a.py", 5, 6), Span("it's.py", 7, 7)],
        ),
        ('<file path="a.py"></file><range>1-2</range>', [Span("a.py", 0, 0)]),
        ('<file path="a.py"><range>-1-2</range></file>', [Span("a.py", 0, 0)]),
        ("<ANSWER>\n</ANSWER>", []),
        ("<no_results/>", []),
        ("<ANSWER><no_results /></ANSWER>", []),
        ("<ANSWER>see a.py</ANSWER>", RemoteCode.FC_ANSWER_MALFORMED),
        ("", RemoteCode.FC_ANSWER_MALFORMED),
    ],
)
def test_answers(xml, expected):
    assert outcome(parse_answer, xml) == expected


def test_false_ranges_are_dropped_and_never_clamped():
    codebase = codebase_of({"a.py": "x\n" * 300, "no.py": "x\n", "src/b.py": "x\n"}, withheld=["no.py"])
    false = [Span("a.py", *lines) for lines in ((0, 3), (9, 8), (300, 301), (1, 201))]
    false += [Span(path, 1, 1) for path in ("no.py", "src", "src/../a.py", "/home/me/project/a.py", "A.py")]
    hits = check_answer(codebase, [*false, Span("/codebase/a.py", 101, 300)])
    assert [(hit.path, hit.start_line, hit.end_line, hit.source) for hit in hits] == [("a.py", 101, 300, "remote")]
