"""Helix, set up by `fc-lsp setup helix --write` and the key of its manual, beside a second language server."""

import json
import re
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from tests.editors import thin_clients as shared
from tests.editors.conftest import OTHER_SERVER, require
from tests.editors.helix import Helix
from tests.support.sandbox import write_files
from tests.support.windsurf import answer, stall

MANUAL = Path(__file__).parents[2] / "docs/helix.md"
INVOICE = "src/billing/invoice.py"
AWKWARD = "src/%sh{x}\x1b[41m.py"
LANGUAGES = f"""
[language-server.other]
command = {json.dumps(OTHER_SERVER[0])}
args = {json.dumps(OTHER_SERVER[1:])}

[[language]]
name = "python"
language-servers = ["other"]
"""


@pytest.fixture
def server(project):
    """The answers that the editor should show."""
    require("hx")
    require("tmux")
    return project.serve({AWKWARD: "def calibrate_gyroscope():\n    return 1\n"})


@pytest.fixture
def helix(project, server):
    config = re.search(r"```toml\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)[1]
    write_files(project.home / ".config/helix", {"languages.toml": LANGUAGES, "config.toml": config})
    assert project.run("setup", "helix", "--write").returncode == 0
    with closing(Helix(project, INVOICE)) as editor:
        wanted = rows_of(server.search("refund"))
        # Helix asks only the servers that have started, and does not ask again by itself.
        editor.until(lambda: editor.glimpse("refund", lambda: editor.rows() == wanted and "other_" in editor.screen()))
        yield editor


def rows_of(result):
    return [(hit["title"], "fc-lsp", hit["path"]) for hit in result["hits"]]


def test_search_keeps_the_order_jumps_and_goes_back(helix, server, service):
    rows = rows_of(server.search("total price"))
    helix.search("total price")
    helix.until(lambda: helix.rows() == rows and "other_symbol" in helix.screen())
    helix.close_picker()

    # The picker's own column filter hides the other server's row.
    helix.search("authenticate %container fc-lsp")
    rows = rows_of(server.search("authenticate"))
    helix.until(lambda: helix.rows() == rows and "other_" not in helix.screen())
    helix.press("Enter")
    helix.wait_for_cursor("src/auth/session.rb", 2, 1)
    helix.press("C-o")
    helix.wait_for_cursor(INVOICE, 1, 1)
    helix.type(" k")
    helix.wait_for("other_hover")
    assert service.requests == []


def test_unsaved_text_is_searched_and_names_stay_text(helix):
    helix.type("Odef zeppelin_mooring(): pass")
    helix.wait_for("INS")
    helix.press("Escape")
    helix.wait_for("NOR")
    helix.search("zeppelin mooring")
    helix.until(lambda: helix.rows()[:1] == [("zeppelin_mooring", "fc-lsp", INVOICE)])
    helix.close_picker()
    helix.search("calibrate gyroscope")
    helix.until(lambda: [row[0] for row in helix.rows()[:1]] == ["calibrate_gyroscope"])
    assert "%sh{x}" in helix.rows()[0][2]
    assert "\x1b[41m" not in helix.screen("-e")


def test_related_code_comes_by_the_macro_and_as_code_actions(helix, server):
    related = server.related(INVOICE, 11)
    helix.command("11")
    helix.type(" m")
    helix.until(lambda: [row[0] for row in helix.rows()] == [hit["title"] for hit in related["hits"]])
    helix.close_picker()

    helix.type(" a")
    hits = related["hits"][:5]
    helix.until(lambda: re.findall(r"Related: (\S+)", helix.screen()) == [hit["title"] for hit in hits])
    helix.press("Enter")
    start = hits[0]["selectionRange"]["start"]
    helix.wait_for_cursor(hits[0]["path"], start["line"] + 1, start["character"] + 1)
    helix.press("C-o")
    helix.wait_for_cursor(INVOICE, 11, 1)


def test_deep_search_needs_consent_and_typing_on_cancels_it(helix, service):
    service.script(answer(("src/auth/session.rb", 2, 4)))
    helix.search("total price !!")
    helix.until(lambda: [row[0] for row in helix.rows()[-1:]] == ["Deep search needs fc.allowRemote"])
    assert service.requests == []
    helix.close_picker()

    helix.command("lsp-workspace-command fc.allowRemote")
    helix.search("total price !!")
    helix.until(lambda: ("Session.authenticate", "deep", "src/auth/session.rb") in helix.rows())
    helix.close_picker()

    service.script(stall())
    helix.search("retry delay !!")
    service.wait_until(lambda: service.streams)
    helix.press("BSpace")
    service.wait_until(lambda: service.hangups)
    helix.until(lambda: [row[2] for row in helix.rows()[:1]] == ["src/net/retry.go"])


def test_uses_pasted_lines_and_settings(project, helix, server):
    helix.type("4gg7l u")
    helix.until(lambda: [row[1] for row in helix.rows()] == shared.USES)
    helix.close_picker()

    expected = rows_of(server.search(shared.TRACE))[:5]
    helix.search("")
    helix.paste(shared.TRACE)
    helix.until(lambda: helix.rows()[:5] == expected)
    helix.close_picker()

    project.configure("exclude = ['invoice.py']")
    helix.until(lambda: helix.glimpse("total price", lambda: helix.rows() and INVOICE not in str(helix.rows())))


@pytest.mark.parametrize("folder", ["", "../home"])
def test_searches_the_whole_repository_and_shows_where(project, server, folder):
    deep = "services/payments/internal/gateways/stripe/webhooks/verification.go"
    project.write(
        {
            "services/web/go.mod": "module web\n",
            "services/web/main.go": "package main\n",
            "lib/a.go": "package a\nfunc LaunchZeppelinAfterTheWeatherReportHasBeenCheckedTwice() {}\n",
            deep: "package b\nfunc VerifyMeteoriteSignature() {}\n",
        }
    )
    assert project.run("setup", "helix", "--write").returncode == 0
    with closing(Helix(project, project.root / "services/web/main.go", (150, 30), folder)) as helix:

        def lists(row):
            return re.search(rf"│ > function +{row}", helix.screen())

        helix.until(lambda: helix.glimpse("launch zeppelin", lambda: lists(r"LaunchZeppelin\S+ .*lib/a.go")))
        helix.search("meteorite signature")
        helix.until(lambda: lists(r"VerifyMeteorite\S+ +….*webhooks/verification.go"))


def test_setup_keeps_helixs_own_servers(project, server):
    def configured(language):
        health = subprocess.run(["hx", "--health", language], env=project.env, capture_output=True, encoding="utf-8")
        assert not health.stderr
        return re.findall(r"^  \S+ (\S+):", health.stdout, re.MULTILINE)

    before = {language: configured(language) for language in ("python", "ruby", "c-sharp", "vue", "agda")}
    assert len(before["python"]) > 1
    assert project.run("setup", "helix", "--write").returncode == 0
    for language, servers in before.items():
        assert configured(language) == [*servers, "fc-lsp"]
