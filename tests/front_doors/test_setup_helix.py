"""`fc-lsp setup helix`, against a script that prints a few rows of Helix's table of languages."""

import os
import sys
import tomllib

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for hx is a shell script")

HEALTH = """\x1b[1mLanguage\x1b[0m   Language servers   Debug adapter   Formatter   Highlight
git-commit   None   None   None   ✓
go           \x1b[38;5;9m✘ gopls\x1b[39m   ✘ dlv   None   ✓
pkgbuild     ✘ bash-language-server   None   None   ✓
python       ✘ ty   None   None   ✓
             ✓ ruff
v            None   ✘ lldb-dap   None   ✓
"""
MINE = """# My languages.
[[language]]
name = "python"   # the day job
language-servers = [
  "pyright", # types
  { name = "ruff", only-features = ["format"] },
]

# About pyright.
[language-server.pyright]
command = "pyright-langserver"
config.banner = '''
[[language]]
# not a comment'''

# About Go.
[[language]]
name = "go"
auto-format = true

# About its formatter.
[language.formatter]
command = "gofumpt"
"""


def install_helix(box, table):
    script = box.home / "bin/hx"
    script.parent.mkdir(exist_ok=True)
    script.write_text(f"#!/bin/sh\ncat <<'END'\n{table}END\n", encoding="utf-8")
    script.chmod(0o755)
    box.env["PATH"] = os.pathsep.join([str(script.parent), os.defpath])


@pytest.fixture
def file(box):
    install_helix(box, HEALTH)
    path = box.home / ".config/helix/languages.toml"
    path.parent.mkdir(parents=True)
    return path


def set_up(box):
    done = box.run("setup", "helix", "--write")
    assert done.returncode == 0, done.stderr
    return done.stdout


def servers(file):
    config = tomllib.loads(file.read_text(encoding="utf-8"))
    assert config["language-server"]["fc-lsp"]["timeout"] == 60
    return {language["name"]: language.get("language-servers") for language in config["language"]}


def test_an_empty_home_gets_the_defaults_and_fc_lsp(box, file):
    file.parent.rmdir()
    set_up(box)
    assert servers(file) == {"go": ["gopls", "fc-lsp"], "python": ["ty", "ruff", "fc-lsp"], "v": ["fc-lsp"]}
    assert os.listdir(file.parent) == ["languages.toml"]


def test_the_users_text_only_gains_lines(box, file):
    file.write_text(MINE)
    set_up(box)
    expected = MINE.replace('["format"] },\n', '["format"] },\n  "fc-lsp",\n').replace(
        "auto-format = true\n", 'auto-format = true\nlanguage-servers = ["gopls", "fc-lsp"]\n'
    )
    assert file.read_text().startswith(expected)
    assert file.with_suffix(".toml.bak").read_text() == MINE


def test_a_second_run_changes_nothing(box, file):
    file.write_text(MINE)
    set_up(box)
    once = {each: each.read_bytes() for each in file.parent.iterdir()}
    assert "already" in set_up(box)
    assert {each: each.read_bytes() for each in file.parent.iterdir()} == once


def test_without_write_it_only_prints(box, file):
    file.write_text(MINE)
    printed = box.run("setup", "helix").stdout
    assert file.read_text() == MINE
    set_up(box)
    assert file.read_text() == printed


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('language = [{ name = "go", language-servers = ["mine"] }]', ["mine", "fc-lsp"]),
        ('language = [{ name = "go" }]\nlanguage-server = { mine = { command = "x" } }\n', ["gopls", "fc-lsp"]),
        ('language-server.mine.command = "x"\n[[ "language" ]]\nname = "go"', ["gopls", "fc-lsp"]),
        ('[language-server]\nmine = { command = "x" }\n', ["gopls", "fc-lsp"]),
        ('[[language]]\nname = "go"\nlanguage-servers = []', ["fc-lsp"]),
        ('[[language]]\nname = "go"\nlanguage-servers = [{ name = "fc-lsp" }]', [{"name": "fc-lsp"}]),
        ('[[language]]\nname = "go"\n[[language.language-servers]]\nname = "mine"', [{"name": "mine"}, "fc-lsp"]),
        ('[[language]]\nname = "go"\n[[language]]\nname = "go"\nlanguage-servers = ["mine"]', ["mine", "fc-lsp"]),
        ("# nothing yet", ["gopls", "fc-lsp"]),
    ],
)
def test_other_ways_to_write_toml(box, file, source, expected):
    file.write_text(source)
    set_up(box)
    assert servers(file)["go"] == expected
    assert servers(file)["v"] == ["fc-lsp"]
    assert "already" in set_up(box)


def test_a_link_its_mode_its_line_ends_and_an_older_backup_are_kept(box, file):
    target = box.home / "dotfiles.toml"
    target.write_bytes(MINE.replace("\n", "\r\n").encode())
    target.chmod(0o640)
    file.symlink_to(target)
    file.with_suffix(".toml.bak").write_text("older")
    set_up(box)
    assert file.is_symlink() and target.stat().st_mode & 0o777 == 0o640
    assert servers(target)["go"] == ["gopls", "fc-lsp"]
    assert target.read_bytes().count(b"\n") == target.read_bytes().count(b"\r\n")
    assert file.with_suffix(".toml.bak").read_text() == "older"
    assert file.with_suffix(".toml.bak1").read_text() == MINE


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"[[language]]\nname = go\n", "line 2"),
        (b'[language]\nname = "go"\n', "$.language"),
        (b'[[language]]\nname = "go"\nlanguage-servers = "gopls"\n', "language-servers"),
        (b"# caf\xe9\n", "not UTF-8"),
    ],
)
def test_a_bad_file_is_named_and_left_alone(box, file, content, cause):
    file.write_bytes(content)
    done = box.run("setup", "helix", "--write")
    assert done.returncode == 2 and cause in done.stderr and str(file) in done.stderr
    assert file.read_bytes() == content


@pytest.mark.parametrize(("table", "cause"), [(HEALTH.replace("gopls", "gop…"), "Widen"), ("oops\n", "--health")])
def test_defaults_that_cannot_be_read_are_not_guessed(box, file, table, cause):
    install_helix(box, table)
    done = box.run("setup", "helix", "--write")
    assert done.returncode == 2 and cause in done.stderr
    assert not file.exists()


def test_helix_must_be_installed(box):
    box.env["PATH"] = str(box.home)
    done = box.run("setup", "helix", "--write")
    assert done.returncode == 2 and "Helix is not on PATH" in done.stderr
