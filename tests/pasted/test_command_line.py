import json
import subprocess

import pytest

from tests.pasted.project import PYTHON
from tests.pasted.traces import TRACES

TRACE = TRACES["Python"][1]


def pipe(box, data):
    box.write({"shop/api/views.py": PYTHON})
    command = [*box.command, "search", "-", str(box.root), "--json"]
    return subprocess.run(command, env=box.env, input=data, capture_output=True)


@pytest.mark.parametrize(
    "data",
    [TRACE.encode(), TRACE.replace("\n", "\r\n").encode("utf-16"), f"{TRACE} à".encode("latin-1")],
    ids=["UTF-8", "as PowerShell saves it", "not UTF-8"],
)
def test_a_dash_reads_the_query_from_standard_input(box, data):
    hit = json.loads(pipe(box, data).stdout)["hits"][0]
    assert (hit["path"], hit["line"].strip()) == ("shop/api/views.py", "return card.limit / 0")


@pytest.mark.parametrize(
    ("data", "cause"), [(b"\n", b"blank"), ("𝔞".encode() * 200_001, b"max_query_length")], ids=["blank", "long"]
)
def test_unusable_input_is_refused(box, data, cause):
    done = pipe(box, data)
    assert (done.returncode, cause in done.stderr) == (2, True)


def test_the_limit_that_a_user_set_stands(box):
    box.configure("max_query_length = 100")
    assert b"`max_query_length` setting (100)" in pipe(box, TRACE.encode()).stderr


def test_words_without_quotes_get_a_hint(box):
    done = box.run("search", "login", "limit")
    assert (done.returncode, "fc-lsp search 'login limit'" in done.stderr) == (2, True)
    assert "quote" not in box.run("search", "login", "../nowhere").stderr
