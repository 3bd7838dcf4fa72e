import shutil

import pytest

from fc_lsp import __version__
from tests.support.sandbox import write_files
from tests.support.shop import SHOP


@pytest.fixture
def project(box):
    box.write(SHOP)
    return box


def test_search_prints_plain_text_when_piped(project):
    done = project.run("search", "NextDelay", "--limit", "1")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.splitlines()[:2] == [
        "src/net/retry.go:9-12  Backoff.NextDelay",
        "     9  func (b *Backoff) NextDelay() int {",
    ]


def test_json_is_the_servers_result(project):
    assert project.run_json("search", "invoice total", "--lang", "python") == project.serve().search(
        "invoice total", languages=["python"]
    )


def test_vimgrep_paths_open_from_the_current_folder(project):
    project.git("init")
    done = project.run("search", "NextDelay", "--vimgrep", "-n", "1", cwd=project.root / "src/billing")
    assert done.stdout == "../net/retry.go:9:19:func (b *Backoff) NextDelay() int {\n"


def test_related(project):
    assert project.run_json("related", "src/billing/refund.py:6")["hits"][0]["path"] == "src/billing/invoice.py"


def test_no_hits_exit_with_1(project):
    done = project.run("search", "zzqqxx")
    assert (done.returncode, done.stdout) == (1, "")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["search", " "], "blank"),
        (["search", "a", "--limit", "0"], "limit"),
        (["search", "a", "--lang", "klingon"], "klingon"),
        (["search", "a", "--mode", "psychic"], "psychic"),
        (["search", "a", "nowhere"], "nowhere"),
        (["search", "a", "README.md"], "not a folder"),
        (["related", "README.md"], "FILE:LINE"),
        (["related", "README.md:900"], "no line 900"),
        (["related", "absent.py:1"], "no such file"),
    ],
)
def test_bad_input_exits_with_2_and_names_the_cause(project, arguments, cause):
    done = project.run(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
    assert "Traceback" not in done.stderr


def test_status_counts_and_explains(project):
    project.write({".gitignore": "out/\n", "out/a.py": "x = 1\n", ".env": "KEY=1\n"})
    (folder,) = project.run_json("status")["folders"]
    assert (folder["files"], folder["skipped"]) == (8, {"ignored": 1, "secret": 1})
    for path, answer in {"out/a.py": "git ignores", ".env": "secret", "README.md": "markdown docs"}.items():
        assert answer in project.run("status", "--why", path).stdout


def test_cache_clear_and_gc(project):
    other = write_files(project.home / "other", {"a.py": "x = 1\n"})
    project.run("status")
    project.run("status", other)

    def caches():
        return len(list(project.cache.glob("workspaces/*")))

    shutil.rmtree(other)
    assert str(other) in project.run("cache", "gc", "--dry-run").stdout
    assert caches() == 2
    project.run("cache", "gc")
    assert caches() == 1
    project.run("cache", "clear")
    assert caches() == 0


def test_doctor_gives_a_remedy(project):
    project.env["SEMBLE_MODEL_NAME"] = str(project.home / "mistyped")
    lines = {line.split()[1]: line for line in project.run("doctor").stdout.splitlines()[1:]}
    assert lines["model"].startswith("warn")
    assert "SEMBLE_MODEL_NAME" in lines["model"]
    assert lines["cache"].startswith("ok")
    assert lines["watcher"].startswith("ok")


def test_version(box):
    assert box.run("--version").stdout == f"fc-lsp {__version__}\n"
