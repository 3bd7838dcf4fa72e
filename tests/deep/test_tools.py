"""The five commands, the budget and the repository map."""

import pytest

from fc_lsp.deep.providers.windsurf.opening import opening
from fc_lsp.deep.tools.budget import Budget
from fc_lsp.deep.tools.toolbox import TRUNCATED, Toolbox
from tests.deep.memory import codebase_of, make_hit
from tests.support.windsurf import glob, ls, readfile, rg, tree

FILES = {
    ".ci.yml": "run: login\n",
    "src-old/x.py": "pass",
    "src/auth.py": "def login():\n\n    return größe  # login\n",
    "src/binary.py": None,
    "src/web/app.ts": "login()\n",
}
MISSING = "Error: no such file or folder under /codebase"
AUTH_1 = "/codebase/src/auth.py:1:def login():"
AUTH_3 = "/codebase/src/auth.py:3:    return größe  # login"
APP_1 = "/codebase/src/web/app.ts:1:login()"


def run(command, files=FILES, **options):
    return Toolbox(codebase_of(files, **options), None).run(command).output.split("\n")


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (rg("login", "src/"), [AUTH_1, AUTH_3, APP_1]),
        (rg("(?i)GRÖ.E"), [AUTH_3]),
        (rg(r"^login|:$", "src"), [AUTH_1, APP_1]),
        (rg("^$", "src/auth.py"), ["/codebase/src/auth.py:2:"]),
        (rg(r":\s+return"), ["(no matches)"]),
        (rg("--files"), ["(no matches)"]),
        (rg("login", include=["*.{ts,tsx}"]), [APP_1]),
        (rg("login", "src", include="web/*.ts"), [APP_1]),
        (rg("login", "src", include=["/codebase/src/web/**"], exclude=None), [APP_1]),
        (rg("login", include=["!*.py"], exclude=[".ci.yml"]), [APP_1]),
        (readfile("src/auth.py", start_line="3", end_line=99), ["3:    return größe  # login"]),
        ({"type": "readfile", "file": "./src-old/x.py"}, ["1:pass"]),
        (readfile("src/auth.py", start_line=4), ["Error: no such lines; the file has 3"]),
        (readfile("src"), ["Error: that is a folder; use ls or tree"]),
        (readfile("src/binary.py"), [MISSING]),
        (ls(), ["src-old/", "src/"]),
        (ls(all=True), [".ci.yml", "src-old/", "src/"]),
        (ls("src", long_format=True), ["auth.py  3 lines", "web/"]),
        (tree("src"), ["/codebase/src", "  auth.py", "  web/", "    app.ts"]),
        (tree(levels=1), ["/codebase", "  .ci.yml", "  src/", "  src-old/"]),
        (glob("*.py"), ["/codebase/src-old/x.py", "/codebase/src/auth.py"]),
        (glob("src/*"), ["/codebase/src/auth.py", "/codebase/src/web"]),
        (glob("/codebase/src/**/*.{ts,js}"), ["/codebase/src/web/app.ts"]),
        (glob("*", "src", type_filter="directory"), ["/codebase/src/web"]),
        (glob("../*", "src"), ["(no matches)"]),
    ],
)
def test_output(command, expected):
    assert run(command) == expected


@pytest.mark.parametrize(
    "path",
    ["/", "/codebas", "/codebase/..", "/codebase/src/../src", "/codebase//src", "/codebasesrc", "/codebase\\src"],
)
def test_the_guard_knows_one_spelling_of_a_path(path):
    assert run(ls(path)) == [MISSING]


@pytest.mark.parametrize(
    "command",
    [
        "ls",
        {"type": "rg", "pattern": "x"},
        {"path": "/codebase"},
        {"type": "bash", "path": "/codebase"},
        rg("("),
        rg("(?<=a)b"),
        rg("x" * 2_000),
        rg(r"\pL{100}"),
        glob("{a,b}" * 30),
    ],
)
def test_a_bad_command_is_a_result(command):
    (line,) = run(command)
    assert line.startswith("Error: ")


def test_patterns_that_hang_a_backtracking_engine_finish():
    files = {"a" * 200 + ".py": "a" * 100_000 + "!\n"}
    assert run(rg("(a+)+$"), files) == run(glob("*a" * 30 + "*b"), files) == ["(no matches)"]


def test_line_numbers_hold_in_a_long_file():
    files = {"a.py": "".join(f"line {number}\n" for number in range(1, 30_001))}
    assert run(rg(r"^line \d+000$"), files) == [f"/codebase/a.py:{n}:line {n}" for n in range(1_000, 30_001, 1_000)]


def test_a_very_long_line_is_searched_in_steps_that_lose_no_match():
    files = {f"{offset}.md": "x" * offset + "needle" + "x" * 70_000 + "\n" for offset in range(32_760, 32_770)}
    assert len(run(rg("needle"), files)) == len(files)
    assert run(rg("^x{0,9}needle|needlex{0,9}$"), files) == ["(no matches)"]


def test_output_is_cut_to_50_lines_of_250_characters():
    lines = run(readfile("a.py"), {"a.py": ("x" * 300 + "\n") * 60})
    assert (len(lines), len(lines[0]), lines[-1]) == (51, 250, TRUNCATED)


@pytest.mark.parametrize("budget", [{"files": 1}, {"bytes_read": 5}, {"matches": 1}, {"bytes_sent": 5}])
def test_one_budget_serves_all_commands(budget):
    tools = Toolbox(codebase_of(FILES, budget=Budget(**budget)), None)
    assert tools.run(rg("login")).output.startswith("/codebase/.ci.yml:1:")
    assert tools.run(ls()).output == "Error: the search budget is used up"


def test_a_stopped_search_reads_no_further_file():
    budget = Budget()

    class StoppingFiles(dict):
        def __getitem__(self, path):
            budget.stopped = True
            return "x\n"

    run(rg("nothing"), StoppingFiles.fromkeys(f"{number}.py" for number in range(100)), budget=budget)
    assert Budget().files - budget.files == 1


def test_a_short_root_is_hidden_only_where_it_is_a_path():
    lines = run(readfile("a.py"), {"a.py": "'/app/x' './app/x' '/application'"}, root="/app")
    assert lines == ["1:'/codebase/x' './app/x' '/application'"]


def test_the_map_shrinks_but_stays_open_near_the_hits():
    files = {f"package{a}/module{b}/deep/er/file{c}.py": "x\n" for a in range(90) for b in range(30) for c in range(2)}
    hit = make_hit("package89/module9/deep/er/file1.py", 1, 1)
    drawn = opening(codebase_of(files), "zzz", [hit]).repository_map
    assert drawn.startswith("Repo Map (tree -L 5 /codebase):\n```text\n/codebase ...\n  package0/\n")
    assert "    module9/\n      deep/\n        er/\n          file0.py\n          file1.py" in drawn
    assert 8_000 < len(drawn.encode()) < 12_400


def test_hints_hold_chunks_paths_and_literals():
    hints = opening(codebase_of(FILES), 'where is auth "größe"', [make_hit("src/web/app.ts", 1, 1)]).hints
    assert [section.split("\n")[1:] for section in hints.split("\n\n")] == [
        ["/codebase/src/web/app.ts:L1-1", "login()"],
        ["/codebase/src/auth.py"],
        [AUTH_3],
    ]
