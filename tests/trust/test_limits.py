"""Every limit, and input built to be slow or large, under a cap on memory and processor time."""

import pytest

from benchmarks.harness.client import RpcError
from tests.support.sandbox import Sandbox, codes
from tests.support.shop import SHOP
from tests.trust.common import folder_status, indexed, inject, linux_only, marked

pytestmark = linux_only

CAP = """
import resource
resource.setrlimit(resource.RLIMIT_DATA, (1200 << 20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (30,) * 2)
"""
AWKWARD = {
    "literal.py": f"marker = '{'word ' * 18_000}'\n",
    "brackets.py": f"marker = {'[' * 3000}{']' * 3000}\n",
    "unclosed.js": "marker(" + "(\n" * 20_000,
    "nested.rb": "".join(f"module M{number}\n" for number in range(1500)) + "marker\n" + "end\n" * 1500,
    "blank.py": "\n" * 900_000 + "marker = 1\n",
    "name.py": f"def {'a' * 300_000}():\n    marker\n",
    "humps.js": f"marker = {'aB' * 100_000}\n",
    "same.sql": "marker " * 100_000,
    "cjk.py": f"marker = '{'计算' * 50_000}'\n",
    "keys.yaml": "marker: " + "PRIVATE KEY-----" * 20_000,
    "d/" * 200 + "deep.py": "marker = 1\n",
    "n" * 250 + ".py": "marker = 1\n",
}
SLOW_QUERIES = {
    "one word": "a" * 10_000,
    "humps": "aB" * 5000,
    "many words": " ".join(f"w{number}" for number in range(1800)),
    "same word": "marker " * 1400,
    "quotes": '"' * 9999,
    "open quote": '"' + "a " * 4999,
    "open quotes": " “a" * 3300,
    "literals": '"a" ' * 2500,
    "spaces": "a" + " " * 9990 + '"b',
    "dots": "a." * 4999 + "!!",
    "dashes": "a-" * 4999 + "!!",
    "slashes": "a/" * 4999 + "!",
    "colons": "a:" * 4999 + "(",
    "question": "how does " + "a do " * 1990,
    "message": "error: " + "cannot refund 12 'x' " * 450,
    "cjk": "计算" * 5000,
    "controls": "\0\x1b[2J\n\u202e%s{0}\\" * 500,
    "filters": "marker " + "path:*a* " * 1000,
    "stars": "marker path:" + "*a" * 4000 + "b",
    "double stars": "marker path:" + "**/d/" * 1900,
    "sets": "marker path:" + "[" * 9000,
    "any": "marker path:*a" + "?" * 9000,
}
REPEATED = [
    "a",
    "aB",
    "marker ",
    '"',
    "a.",
    "a/",
    "\n",
    "计算",
    "deep.py:1 ",
    "at a.b(c) ",
    "\x1b[",
    "\\n ",
    'ERROR msg="',
]
SLOW_QUERIES |= {f"200,000 of {piece!r}": (f"marker {piece * 200_000}")[:200_000] for piece in REPEATED} | {
    "frames": "".join(f'  File "/app/d{number}/blank.py", line {number}, in f{number}\n' for number in range(4000)),
    "log": "".join(f"ERROR marker w{number} failed path:*{number}* lang:l{number}\n" for number in range(4000)),
}


@pytest.fixture
def capped(box):
    inject(box, server=CAP)
    return box


@pytest.fixture(scope="module")
def awkward(tmp_path_factory, model, grammars):
    sandbox = Sandbox(tmp_path_factory.mktemp("awkward").resolve(), model, grammars)
    inject(sandbox, server=CAP)
    yield sandbox.serve(SHOP | AWKWARD)
    sandbox.close()


def test_awkward_files_are_searched_and_their_hits_are_small(awkward):
    assert indexed(awkward) == set(AWKWARD)
    for result in (awkward.search("marker", limit=1000), *(awkward.related(path, 1) for path in AWKWARD)):
        assert max(map(len, ("", *result["followUp"]))) <= 1000
        for hit in result["hits"]:
            assert (len(hit["preview"]) <= 4000, len(hit["title"]) <= 1000) == (True, True), hit["path"]


@pytest.mark.parametrize("name", SLOW_QUERIES)
def test_any_query_within_the_limit_is_answered(awkward, name):
    assert awkward.search(SLOW_QUERIES[name])["complete"]


@pytest.mark.parametrize(
    ("params", "setting"),
    [
        ({"query": "a" * 5_000_000}, "max_query_length"),
        ({"query": "a", "limit": 1001}, "max_results"),
        ({"query": "a", "include": ["*a" * 1_000_000]}, "max_query_length"),
        ({"query": "a", "exclude": [f"*{number}*" for number in range(200_000)]}, "max_query_length"),
        ({"query": "a", "languages": ["a" * 5_000_000]}, "max_query_length"),
    ],
    ids=["query", "results", "glob", "globs", "language"],
)
def test_a_request_past_a_limit_names_the_setting(awkward, params, setting):
    with pytest.raises(RpcError) as raised:
        awkward.request("fc/search", params)
    assert setting in raised.value.message[:300]


def test_a_message_larger_than_memory_is_refused(capped):
    editor, head, block = capped.serve(SHOP), b'{"id":"big","method":"fc/search","params":"', bytes(1 << 20)
    editor.send_raw(b"Content-Length: %d\r\n\r\n%b" % (len(head) + (1300 << 20), head))
    for _ in range(1300):
        editor.send_raw(block)
    with pytest.raises(RpcError, match="max_message_bytes"):
        editor.result("big")
    assert editor.paths("Backoff") == ["src/net/retry.go"]


def test_large_and_minified_files_are_skipped_until_the_setting_is_raised(capped):
    squeezed = "".join(f"function marker{number}(a){{return marker+a}};" for number in range(1500))
    capped.write({"big.py": "marker = 1\n" + f"x = '{'a' * 90}'\n" * 11_000, "bundle.js": squeezed, "sparse.py": ""})
    for name in ("sparse.py", ".gitignore"):
        with (capped.root / name).open("wb") as file:
            file.truncate(50 << 30)
    capped.configure("max_file_bytes = 1_000_000")
    editor = capped.serve()
    assert folder_status(editor)["skipped"] == {"minified": 1, "tooLarge": 3}
    assert "max_file_bytes" in editor.why("big.py")["message"]
    assert "max_line_length" in editor.why("bundle.js")["message"]
    editor.open("unsaved.py", "marker = 1\n" * 1_000_000)
    assert (indexed(editor), editor.why("unsaved.py")["reason"]) == (set(), "tooLarge")
    capped.configure("max_line_length = 100_000")
    hits = capped.serve().search("marker")["hits"]
    assert sorted(hit["path"] for hit in hits) == ["big.py", "bundle.js"]


def test_indexing_stops_at_the_file_limit_and_says_so(capped):
    capped.configure("max_files = 4")
    editor = capped.serve(marked("a/1.py", "a/2.py", "a/3.py", "b/4.py", "b/5.py", "c/6.py"))
    result = editor.search("marker")
    assert (len(result["hits"]), result["complete"], codes(result)) == (4, False, ["FC_TOO_MANY_FILES"])
    assert "max_files" in result["notices"][0]["message"]
    for name in ("1.py", "2.py", "3.py"):
        (capped.root / "a" / name).unlink()
    assert (indexed(editor), editor.search("marker")["complete"]) == ({"b/4.py", "b/5.py", "c/6.py"}, True)


def test_ignore_rules_built_to_be_slow_are_still_obeyed(capped):
    rules = ["*a" * 60 + "b", "**/" * 500 + "x", "[" * 50_000, "[[:a" * 20_000, "*a" + "?" * 230, "\\" * 50_001]
    rules += [f"**/gen{number}/*.py" for number in range(5000)]
    editor = capped.serve(marked("a" * 200 + ".py", "x1/gen4999/g.py") | {".gitignore": "\n".join(rules)})
    assert indexed(editor) == {"a" * 200 + ".py"}
