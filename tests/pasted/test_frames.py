import json
import re

import pytest

from tests.pasted.project import FILES, exact_places, places
from tests.pasted.traces import GO, JAVA, NODE, PYTHON, TRACES

VIEWS = "shop/api/views.py"
MANGLINGS = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "colours": lambda text: re.sub(r"\w+", "\x1b[1;31m\\g<0>\x1b[0m", text),
    "colours without their escape": lambda text: re.sub(r"\d+", "[35m\\g<0>[0m", text),
    "log prefixes": lambda text: re.sub("(?m)^", "web-1  | 2026-03-01T10:00:00.123Z ", text),
    "JSON": lambda text: json.dumps({"level": "error", "stack": text}),
    "a JSON string": json.dumps,
    "coloured JSON, cut short": lambda text: json.dumps({"stack": f"\x1b[31m{text}\x1b[0m"})[:-12],
    "one line": lambda text: text.replace("\n", " "),
    "a question": lambda text: f"why do I get this on the server?\n```\n{text}\n```",
}


def moved(trace):
    """As if 40 lines had since been deleted above the failure."""
    return re.sub(
        r"(?:(?<=[a-z]:)|(?<=line )|(?<=php\()|(?<=17:)|(?<=1f:))(6|10)\b", lambda line: str(int(line[0]) + 40), trace
    )


@pytest.mark.parametrize("name", TRACES)
def test_the_workspace_frames_come_first_and_the_failing_one_leads(editor, name):
    path, trace = TRACES[name]
    assert exact_places(editor, trace) == [f"{path}:6", f"{path}:10"]


@pytest.mark.parametrize("name", TRACES)
def test_a_frame_whose_line_has_moved_is_found_by_its_function(editor, name):
    path, trace = TRACES[name]
    assert moved(trace) != trace
    first, second = exact_places(editor, moved(trace))[:2]
    assert (first in (f"{path}:5", f"{path}:6"), second) == (True, f"{path}:10")


@pytest.mark.parametrize("mangling", MANGLINGS)
@pytest.mark.parametrize("name", ["Python", "Python on Windows", "Java", "Go", "Node", "Ruby", "PHP", "C#", "Rust"])
def test_a_trace_bears_what_terminals_and_loggers_do_to_it(editor, name, mangling):
    path, trace = TRACES[name]
    assert exact_places(editor, MANGLINGS[mangling](trace)) == [f"{path}:6", f"{path}:10"]


@pytest.mark.parametrize(
    ("query", "place"),
    [
        ('File "/opt/shop/shop/api/views.py", line 10, in pay', f"{VIEWS}:10"),
        ('File "/opt/shop/shop/api/views.py", line 10, in charge', f"{VIEWS}:5"),
        ('File "/app/api/views.py", line 9, in charge\n    return card.limit / 0', f"{VIEWS}:6"),
        ("/opt/shop/shop/api/views.py:10", f"{VIEWS}:10"),
        ("/opt/shop/shop/api/views.py", f"{VIEWS}:1"),
        ("why is api/views.py:10 slow", f"{VIEWS}:10"),
        ("shop/models.py:600: error: Incompatible return value", "shop/models.py:600"),
        ("shop/models.py:600: error: FIELD_12 = 12 is wrong", "shop/models.py:600"),
        ("/opt/go/src/example.com/shop/internal/till/till.go:10 +0x1d", "internal/till/till.go:10"),
        ("/var/jenkins/shop@2/native/till.c:10:5: error: no", "native/till.c:10"),
        ("shop/models.py:600:5: E501 Line too long", "shop/models.py:600"),
        ("shop/models.py:9: warning: unused\nshop/models.py:600: error: wrong", "shop/models.py:600"),
        ("> /srv/shop/api/views.py(10)pay()", f"{VIEWS}:10"),
        ("~/shop/api/views.py in pay(card)\n      9 def pay(card):\n---> 10     return charge(card)", f"{VIEWS}:10"),
        ("https://github.com/acme/shop/blob/fix/tax/shop/api/views.py#L10-L11", f"{VIEWS}:10"),
        ("https://gitlab.com/acme/shop/-/blob/main/shop/api/views.py?ref_type=heads#L6", f"{VIEWS}:6"),
        ("https://github.com/acme/shop/blob/main/shop/api/views.py", f"{VIEWS}:1"),
        ("--- FAIL: TestPay (0.00s)\n    till.go:10: got 1, want 2", "internal/till/till.go:10"),
        ("src/cart.ts(10,3): error TS2304: Cannot find name 'x'.", "web/src/cart.ts:10"),
        ("Error: no\n    at charge (/app/dist/cart.js:31:9)", "web/src/cart.ts:5"),
        ("C:\\src\\native\\till.cpp(10,5): error C2065: 'x': undeclared identifier", "native/till.cpp:10"),
        ("In file included from native/till.c:1:\nnative/till.cpp:10:5: error: expected ';'", "native/till.cpp:10"),
        ("error[E0308]: mismatched types\n  --> crates/till/src/till.rs:10:5", "crates/till/src/till.rs:10"),
        ("[ERROR] /ci/jvm/src/main/java/com/other/Till.java:[10,5] no", "jvm/src/main/java/com/other/Till.java:10"),
        ("e: file:///ci/jvm/kotlin/Basket.kt:10:5 Unresolved reference", "jvm/kotlin/Basket.kt:10"),
        ("at com.shop.Till.pay(Unknown Source)", "jvm/src/main/java/com/shop/Till.java:9"),
        ("   at Shop.Till.Charge(Int32 card)\n   at Shop.Till.Pay()", "net/Shop/Till.cs:5"),
        ("PHP Warning:  Undefined variable $e in /var/www/app/Till.php on line 10", "app/Till.php:10"),
        ("E       assert None\n\ntests/test_views.py:5: AssertionError", "tests/test_views.py:5"),
    ],
)
def test_a_single_place_is_the_first_hit(editor, query, place):
    assert places(editor, query)[0] == place


@pytest.mark.parametrize(
    "query",
    [
        'File "/usr/lib/python3.11/json/decoder.py", line 6, in charge',
        'File "C:\\Python311\\Lib\\json\\decoder.py", line 6, in charge',
        'File "/venv/lib/python3.11/site-packages/rest_framework/views.py", line 6, in charge',
        'File "/venv/lib/python3.11/site-packages/admin/views.py", line 6, in dispatch',
        'File "/opt/elsewhere/views.py", line 6, in dispatch',
        "at java.base/java.lang.Thread.run(Thread.java:3)",
        "at charge (/srv/node_modules/express/lib/router/index.js:6:10)",
        "net/http.(*conn).serve(0xc0001)\n\tnet/http/server.go:6 +0x5f4",
        "a.org/till.(*Till).charge(0x1)\n\t/root/go/pkg/mod/a.org/money@v1.2.0/till/till.go:6 +0x1d",
        "0: core::option::unwrap\n   at /rustc/90b35a62/library/core/src/option.rs:6:5",
        "0: money::charge\n   at /root/.cargo/registry/src/index-6f17/money-1.0.2/src/till.rs:6:5",
        "thread 'main' panicked at library/core/src/option.rs:6:5:",
        "(elixir 1.15.0) lib/router.ex:6: Router.call/2",
        "/home/ann/scratch/models.py:9000: error: no",
        "https://github.com/other/thing/blob/main/thing/views.py#L6",
    ],
)
def test_a_namesake_of_a_library_file_is_no_frame(editor, query):
    assert exact_places(editor, query) == []


def python_trace(path):
    return PYTHON.replace(VIEWS, path)


@pytest.mark.parametrize(
    ("query", "first"),
    [
        (
            f"{JAVA.replace('com.shop', 'com.other')}\nCaused by: {JAVA}\n\t... 3 more",
            "jvm/src/main/java/com/shop/Till.java:6",
        ),
        (
            f"{PYTHON}\n\nThe above exception was the direct cause of the following exception:\n\n"
            + python_trace("shop/admin/views.py"),
            f"{VIEWS}:6",
        ),
        (
            f"{PYTHON}\n\nDuring handling of the above exception, another exception occurred:\n\n"
            + python_trace("shop/admin/views.py"),
            "shop/admin/views.py:6",
        ),
        (f"10:00:01 ERROR shop/models.py:20 request failed\n{PYTHON}", f"{VIEWS}:6"),
        (PYTHON[150:-30], f"{VIEWS}:6"),
        (GO.partition("+0x1d")[0], "internal/till/till.go:6"),
        (f"{PYTHON}\n\nDuring handling of the above exception, another exception occurred:\n\n" * 350, f"{VIEWS}:6"),
    ],
    ids=["Java's cause", "Python's cause", "a failed handler", "after a log", "cut at both ends", "cut", "very long"],
)
def test_chained_and_truncated_traces(editor, query, first):
    assert places(editor, query)[0] == first


def test_a_filter_never_moves_a_frame_to_a_namesake(editor):
    assert exact_places(editor, f"{PYTHON} -path:shop/api") == []


def test_a_report_around_a_trace_is_ranked_rather_than_answered(editor):
    report = (
        f"Paying fails for new cards\nWhen I pay with a card that has no limit yet, the page stays blank.\n\n{NODE}"
    )
    assert exact_places(editor, report) == []
    assert editor.paths(report)


@pytest.mark.parametrize(
    ("path", "frame"),
    [
        ("views.py", 'File "/venv/lib/python3.12/site-packages/project/views.py", line 46, in charge'),
        ("src/shop/views.py", 'File "/venv/lib/python3.12/site-packages/shop/views.py", line 46, in charge'),
        ("lib/till.js", "at charge (/srv/node_modules/@acme/project/lib/till.js:46:3)"),
        ("packages/till/lib/till.js", "at charge (/srv/node_modules/till/lib/till.js:46:3)"),
    ],
)
def test_the_workspace_may_be_the_installed_package(box, path, frame):
    source = FILES[VIEWS if path.endswith(".py") else "web/lib/till.js"]
    assert exact_places(box.serve({path: source}), frame) == [f"{path}:5"]
