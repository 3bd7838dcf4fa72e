"""The indexed files are the files that git sees. FC_LSP_IGNORE_ROUNDS sets how many random rule sets are tried."""

import os
import random
import shutil

import pytest

from tests.support.sandbox import eventually, write_files
from tests.trust.common import indexed, marked, posix_only

ROUNDS = int(os.environ.get("FC_LSP_IGNORE_ROUNDS", 60))
FOLDERS = ["", "gen/", "gen/sub/", "src/", "src/gen/", "src/Icon/", "src/a b/", "doc/x/gen/", "[id]/"]
NAMES = ["a.py", "b1.py", "Gen.py", "c.js", "#h.py", "!n.py", "a-b.py", "é.py"]
SEGMENTS = [*NAMES, "gen", "gen", "src", "sub", "x", "*", "*", "**", "**", "***", "*.py", "a*", "?.js", "g*", "**.js"]
SEGMENTS += [
    "[ab]*",
    "[!a]*.py",
    "[^a-c].*",
    "b[0-9].py",
    "b[[:digit:]].py",
    "[[:upper:]]*",
    "gen[!x]a.py",
    "[é]*",
    "[]a]*",
]
SEGMENTS += [r"a[\-]b.py", r"\#h.py", r"\!n.py", r"\[id\]", "[id]", r"a\ b", "a b", "GEN", "Icon\r\r", "Icon[\r]", "."]
SEGMENTS += ["", "{a,c}.*", r"\a.py", "a.py\\", r"gen\ "]


def seen_by_git(box, cwd=None):
    listed = box.git("ls-files", "-coz", "--exclude-standard", cwd=cwd).split("\0")
    return {path for path in listed if path.endswith((".py", ".js"))}


def rules(chance):
    def rule():
        body = "/".join(chance.choices(SEGMENTS, k=chance.choice((1, 1, 1, 2, 2, 3))))
        return chance.choice(("", "", "", "!", "!", "/", "!/", "#", " ")) + body + chance.choice(("", "", "", "/", " "))

    return "".join(rule() + chance.choice(("\n", "\n", "\r\n")) for _ in range(chance.randint(0, 5)))


@posix_only
@pytest.mark.timeout(120 + ROUNDS)
def test_random_rules_agree_with_git(box):
    files = marked(*(folder + name for folder in FOLDERS for name in NAMES))
    box.write(files)
    box.git("init")
    editor, inner = box.serve(), box.serve(folders=[box.root / "src"])
    for seed in range(ROUNDS):
        chance = random.Random(seed)
        places = [".gitignore", "src/.gitignore", "gen/.gitignore", ".git/info/exclude", "../home/.config/git/ignore"]
        chosen = {place: rules(chance) for place in places}
        box.write(chosen)
        (box.root / ".git/index").unlink(missing_ok=True)
        box.git("--literal-pathspecs", "add", "--force", *chance.sample(sorted(files), 2))
        assert indexed(editor) == seen_by_git(box), (seed, chosen)
        # A folder that git ignores whole is still searched by someone who opens it.
        if "src/" not in box.git("ls-files", "-oiz", "--directory", "--exclude-standard").split("\0"):
            assert indexed(inner) >= seen_by_git(box, box.root / "src"), (seed, chosen)


@pytest.mark.parametrize(
    ("ignore_file", "expected"),
    [
        ("*\n!*/\n!a.py\n", {"a.py"}),
        ("gen/**\n!gen/g.py\n", {"a.py", "gen/g.py", "Icon/i.py"}),
        ("\ufeffgen/\r\n", {"a.py", "Icon/i.py"}),
        ("Icon\r\r\ngen\n", {"a.py", "Icon/i.py"}),
    ],
)
def test_known_hard_rules(box, ignore_file, expected):
    box.write(marked("a.py", "gen/g.py", "gen/h.py", "Icon/i.py") | {".gitignore": ignore_file})
    assert indexed(box.serve()) == expected
    box.git("init")
    assert seen_by_git(box) == expected


def test_rules_above_the_root_count_and_so_does_tracked_source(box):
    box.write(marked("pkg/gen/g.py", "pkg/src/build/b.py", "pkg/dist/d.py", "pkg/dist/new.py", "pkg/t_pb.py"))
    box.write({".gitignore": "gen/\ndist/\n*_pb.py\n"})
    box.git("init")
    box.git("add", "--force", "pkg/dist/d.py", "pkg/t_pb.py")
    editor = box.serve(folders=[box.root / "pkg"])
    assert indexed(editor) == seen_by_git(box, box.root / "pkg") == {"src/build/b.py", "dist/d.py", "t_pb.py"}
    box.git("rm", "--cached", "pkg/t_pb.py")
    box.write({".gitignore": "dist/\n*_pb.py\n"})
    assert indexed(editor) == {"src/build/b.py", "dist/d.py", "gen/g.py"}


@posix_only
def test_the_users_git_configuration_is_followed(box):
    box.write(marked("a.py", "b.py", "c.py"))
    box.git("init")
    editor = box.serve()
    write_files(
        box.home, {"dotfiles/ignore": "a.py", "work-ignore": "c.py", "work": "[core]\nexcludesFile=~/work-ignore"}
    )
    (box.home / "link").symlink_to("dotfiles/ignore")
    box.git("config", "--global", "core.excludesFile", "~/link")
    assert indexed(editor) == seen_by_git(box) == {"b.py", "c.py"}
    write_files(box.home, {"dotfiles/ignore": "b.py"})
    assert indexed(editor) == seen_by_git(box) == {"a.py", "c.py"}
    box.git("config", "--global", "includeIf.gitdir:project/.path", "~/work")
    assert indexed(editor) == seen_by_git(box) == {"a.py", "b.py"}


@posix_only
def test_a_stray_git_folder_and_a_linked_ignore_file_change_nothing(box):
    box.write(marked("sub/a.py", "sub/private.py") | {".gitignore": "private.py", "rules": "!private.py\na.py"})
    box.git("init")
    (box.root / "sub/.git").mkdir()
    (box.root / "sub/.gitignore").symlink_to("../rules")
    assert indexed(box.serve()) == seen_by_git(box) == {"sub/a.py"}


def test_a_repository_that_ignores_case(box):
    box.write(marked("Gen/a.py", "Gen/Kept.py", "b.py") | {".gitignore": "gen/"})
    box.git("init")
    box.git("config", "core.ignoreCase", "true")
    box.git("add", "--force", "Gen/Kept.py")
    assert indexed(box.serve()) == seen_by_git(box) == {"Gen/Kept.py", "b.py"}


def test_each_clone_in_a_folder_has_its_own_rules(box):
    box.write(marked("one/a.py", "one/b.py", "two/a.py", "two/b.py") | {"two/.sembleignore": "b.py"})
    for clone in ("one", "two"):
        box.git("init", clone)
    box.write({"one/.git/info/exclude": "a.py"})
    assert indexed(box.serve()) == {"one/b.py", "two/a.py"}


def test_rules_changed_between_runs_are_seen(box):
    box.serve(marked("src/a.py", "src/b.py") | {".gitignore": "a.py"}).close()
    box.write({".gitignore": "b.py"})
    assert indexed(box.serve()) == {"src/a.py"}


@pytest.mark.parametrize("where", [(), ("--global",)])
@pytest.mark.parametrize("spelling", ["yes", "On", "1"])
def test_ignoring_case_is_on_however_git_is_told(box, where, spelling):
    box.write(marked("Gen/a.py", "b.py") | {".gitignore": "gen/"})
    box.git("init")
    box.git("config", "core.ignoreCase", "false")  # Git sets it on some file systems.
    box.git("config", "--unset", "core.ignoreCase")
    box.git("config", *where, "core.ignoreCase", spelling)
    assert indexed(box.serve()) == seen_by_git(box) == {"b.py"}


def test_the_configuration_of_one_worktree_and_an_included_file_are_followed(box):
    box.write(marked("a.py", "b.py", "c.py"))
    write_files(box.home, {"first": "a.py", "second": "b.py"})
    box.git("init")
    editor = box.serve()
    box.git("config", "extensions.worktreeConfig", "true")
    box.git("config", "--worktree", "core.excludesFile", box.home / "first")
    box.git("config", "--worktree", "include.path", "../../home/later")
    assert indexed(editor) == seen_by_git(box) == {"b.py", "c.py"}
    editor.close()
    write_files(box.home, {"later": "[core]\nexcludesFile = ~/second"})
    assert indexed(box.serve()) == seen_by_git(box) == {"a.py", "c.py"}


def test_ignore_files_that_a_sparse_checkout_leaves_out_still_count(box):
    box.write(marked("src/a.py") | {".gitignore": "gen/", "src/.gitignore": "local.py"})
    box.git("init")
    box.git("add", ".")
    box.git("commit", "-m", "first")
    box.git("sparse-checkout", "set", "--no-cone", "*.py")
    box.write(marked("src/gen/g.py", "src/local.py", "src/new.py"))
    assert not list(box.root.rglob(".gitignore"))
    assert indexed(box.serve()) == seen_by_git(box) == {"src/a.py", "src/new.py"}
    assert indexed(box.serve(folders=[box.root / "src"])) == {"a.py", "new.py"}


def log_git(box, variables=""):
    """Returns a file that gets a line for each run of git by the server."""
    log = box.home / "git.log"
    write_files(
        box.home, {"bin/git": f'#!/bin/sh\necho "$*" >> "{log}"\n{variables} exec {shutil.which("git")} "$@"\n'}
    )
    (box.home / "bin/git").chmod(0o755)
    box.env["PATH"] = f"{box.home / 'bin'}{os.pathsep}{box.env['PATH']}"
    return log


@posix_only
def test_a_repository_that_git_refuses_is_a_plain_folder_until_it_is_marked_safe(box):
    box.write(marked("a.py", "gen/kept.py") | {".gitignore": "gen/"})
    box.git("init")
    box.git("add", "--force", ".")
    log = log_git(box, "GIT_TEST_ASSUME_DIFFERENT_OWNER=1")
    editor = box.serve()
    assert indexed(editor) == {"a.py"}
    assert "ls-files" not in log.read_text()
    box.git("config", "--global", "safe.directory", box.root)
    assert indexed(editor) == {"a.py", "gen/kept.py"}


@posix_only
def test_a_restart_runs_git_once_however_many_repositories_there_are(box):
    for clone in ("one", "two", "three"):
        box.write(marked(f"{clone}/a.py"))
        box.git("init", clone)
    log = log_git(box)

    def runs_of_a_search():
        log.unlink(missing_ok=True)
        assert len(box.run_json("search", "marker")["hits"]) == 3
        return len(log.read_text().splitlines())

    assert runs_of_a_search() > 1
    # What changed within the last tick of the file system's clock is asked about again.
    eventually(lambda: runs_of_a_search() == 1)
