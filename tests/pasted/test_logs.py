import json

import pytest

from benchmarks.harness.client import RpcError
from tests.pasted.project import exact_places, places
from tests.support.sandbox import codes

NO_RESPONSE, NOT_DELIVERED, STARTED, REFUSED, NO_STOCK = (f"shop/logs.py:{line}" for line in (4, 8, 13, 19, 23))
SAID = "the view gave no response"
LOGFMT = f'level=error msg="{SAID}" method="GET"'
REPORT = (
    'The page stays blank\nI was in "hybrid" mode and opened the list of orders. The view gave nothing back, although '
    "it should have sent some response."
)


@pytest.mark.parametrize(
    "line",
    [
        LOGFMT,
        f'time=2026-03-01T10:00:00Z level=ERROR source=logs.py:90 msg="{SAID}" err="no stock is left of tea"',
        json.dumps({"level": "error", "msg": SAID, "method": "GET"}),
        json.dumps({"method": "GET", "message": SAID, "context": {"mode": "hybrid"}}, indent=2),
        json.dumps({"log": LOGFMT + "\n", "stream": "stderr"}),
        str({"event": SAID, "method": "GET", "level": "error"}),
        f'2026-03-01 10:00:00,123 - shop.logs - ERROR - {SAID} method="GET"',
        f"ERROR:shop.logs:{SAID}",
        f"[2026-03-01 10:00:00] production.ERROR: {SAID} " + '{"method":"GET"} []',
        f"Mar  1 10:00:00 web1 shop[4711]: {SAID}",
        f"2026-03-01T10:00:00.123Z  WARN 7 --- [nio-8080-exec-1] c.s.web.Responder   : {SAID}",
        f"E, [2026-03-01T10:00:00.123456 #47] ERROR -- : [6f1c] {SAID}",
        f"E/Responder( 4711): {SAID}",
        f"fail: Shop.Web.Responder[13]\n      {SAID}",
        f"\x1b[2m10:00AM\x1b[0m \x1b[31mERR\x1b[0m {SAID} \x1b[36mmethod=\x1b[0mGET",
        f"10:00:00 INFO server started\n10:00:01 ERROR {SAID}\n10:00:02 INFO server started",
    ],
)
def test_a_log_line_leads_to_the_line_that_logs_it(editor, line):
    assert exact_places(editor, line)[0] == NO_RESPONSE


@pytest.mark.parametrize(
    ("line", "place"),
    [
        ('level=info msg="server started" port=80', STARTED),
        (
            "[WARN] could not deliver Your order of green tea has been sent to ann@example.com after 3 tries",
            NOT_DELIVERED,
        ),
        ("10:00:00 INFO Refused the password of ann too many times", REFUSED),
        ('LookupError: no stock is left of "hybrid"', NO_STOCK),
        (
            'Traceback (most recent call last):\n  File "<stdin>", line 1\nLookupError: no stock is left of tea',
            NO_STOCK,
        ),
    ],
)
def test_values_in_a_message_do_not_hide_its_line(editor, line, place):
    assert exact_places(editor, line)[0] == place


@pytest.mark.parametrize("field", ["path:/login", "path:nowhere", "-path:nowhere", "in:35ms", "lang:en", "lang:zig"])
@pytest.mark.parametrize("line", [LOGFMT, f"ERROR {SAID}", f"{SAID} status:500", f"[web] {SAID}", f"2026-03-01 {SAID}"])
def test_in_pasted_text_a_filter_that_selects_nothing_is_text(editor, line, field):
    assert places(editor, f"{line} {field}")[0] == NO_RESPONSE


def test_a_duration_is_no_filter(editor):
    assert places(editor, f"{SAID} in:35ms")[0] == NO_RESPONSE


def test_in_pasted_text_a_real_filter_still_counts(editor):
    assert editor.paths(f"{LOGFMT} lang:en path:login") == ["login/form.py"]
    assert "shop/logs.py" not in editor.paths(f"{LOGFMT} -path:shop/logs.py lang:python")


@pytest.mark.parametrize("query", ["response path:nowhere", "response lang:zig", "response path:login lang:go"])
def test_a_typed_filter_that_matches_no_file_says_so(editor, query):
    result = editor.search(query)
    assert (result["hits"], codes(result)) == ([], ["FC_NOT_SEARCHED"])


@pytest.mark.parametrize("query", ["response lang:en", "response in:nowhere", '"ERROR: no" lang:en'])
def test_a_typed_filter_that_is_invalid_is_refused(editor, query):
    with pytest.raises(RpcError, match="Unknown"):
        editor.search(query)


def test_quotes_in_a_report_are_text(editor):
    assert places(editor, REPORT) == places(editor, REPORT.replace('"', ""))
    assert exact_places(editor, REPORT) == []


def test_quotes_in_a_typed_query_are_a_literal(editor):
    assert set(exact_places(editor, 'mode "hybrid"')) == {"shop/logs.py:3", "shop/methods.py:3"}
