"""The packaged extension in VS Code. The tests share one window, which takes a while to open."""

import contextlib
import importlib.util
import json
import os
import shutil
import threading

import pytest

from tests.editors import vscode
from tests.editors.conftest import require
from tests.support.sandbox import Sandbox, eventually
from tests.support.shop import SHOP
from tests.support.windsurf import Windsurf, answer, stall

# The picker draws only the rows that fit.
LIMIT = 7
AWKWARD = "src/$(zap) [x](command:help).py"
FILES = SHOP | {
    AWKWARD: "def calibrate_gyroscope():\n    return 1\n",
    "src/emoji.js": "/* 😀 */ function polishLantern() {}\n",
    "vendored.py": "def whittle(): pass\n",
    "planted/fc-lsp": "#!/bin/sh\ntouch $0.ran\n",
}


@pytest.fixture(scope="module")
def service():
    with Windsurf() as windsurf:
        yield windsurf


@pytest.fixture(scope="module")
def box(tmp_path_factory, model, grammars, service):
    for program in ("code-server", "chromium"):
        require(program)
    if not importlib.util.find_spec("playwright") or not vscode.VSIX.exists():
        give_up = pytest.fail if os.environ.get("FC_LSP_REQUIRE_EDITORS") == "1" else pytest.skip
        give_up("needs playwright, and `npm run package` in editors/vscode")
    # A short name, because code-server makes a socket below it.
    sandbox = Sandbox(tmp_path_factory.mktemp("vs").resolve(), model, grammars)
    sandbox.env |= service.env
    planted = sandbox.write(FILES) / "planted/fc-lsp"
    planted.chmod(0o755)
    settings = {"fc-lsp.path": str(planted), "fc-lsp.settings": {"exclude": ["vendored.py"]}}
    sandbox.write({".vscode/settings.json": json.dumps(settings)})
    yield sandbox
    sandbox.close()


@pytest.fixture(scope="module")
def server(box):
    """The answers that the editor should show."""
    return box.serve(initializationOptions={"exclude": ["vendored.py"]})


@pytest.fixture(scope="module")
def window(box):
    vscode.link_server(box.home)
    with vscode.workbench(box.home, box.env, {"fc-lsp.limit": LIMIT}) as workbench:
        workbench.open_folder(box.root)
        yield workbench


@pytest.fixture
def code(window, service):
    service.script(answer(("src/auth/session.rb", 2, 4)))
    yield window
    # A click, unlike Escape, leaves nothing to be undone later.
    window.page.locator(".part.titlebar").click(position={"x": 2, "y": 2})
    window.command("Notifications: Clear All Notifications")


def rows_of(result):
    return (
        [
            (f"{rank}. {hit['title']}", f"{hit['path']}:{place_of(hit)[1]} · local")
            for rank, hit in enumerate(result["hits"], 1)
        ]
        + [(notice["message"], "") for notice in result["notices"]]
        + [(term, "search next") for term in result["followUp"]]
    )


def place_of(hit):
    start = hit["selectionRange"]["start"]
    return hit["path"].rpartition("/")[2], start["line"] + 1, start["character"] + 1


def search(code, server, query):
    result = server.search(query, limit=LIMIT)
    code.search(query)
    code.expect(code.rows, rows_of(result))
    return result


def test_search_keeps_the_order_previews_jumps_goes_back_and_resumes(code, server, service):
    code.open_file("src/net/retry.go", 4, 3)
    # Only a later row has this word in its label, and VS Code would move that row up.
    result = search(code, server, "tax")
    assert len(result["hits"]) > 2
    second = place_of(result["hits"][1])
    code.press("ArrowDown")
    code.expect(lambda: code.cursor()[0], second[0])
    code.press("Enter")
    code.expect(code.cursor, second)
    code.command("Go Back")
    code.expect(code.cursor, ("retry.go", 4, 3))
    code.command("fc-lsp: Resume Last Search")
    code.expect(code.active_row, rows_of(result)[1:2])
    assert code.input.input_value() == "tax"
    assert service.requests == []


def test_escape_puts_the_editor_back(code):
    code.command("View: Close All Editors")
    code.open_file("src/net/retry.go", 9, 2)
    code.command("fc-lsp: Search Code")
    eventually(lambda: code.picker_title().startswith("Search Code"))
    code.input.fill("authenticate")
    code.expect(code.tabs, ["retry.go", "session.rb"])
    code.press("Escape")
    code.expect(code.tabs, ["retry.go"])
    code.expect(code.cursor, ("retry.go", 9, 2))
    eventually(code.editor_has_focus)


def test_the_selection_follow_ups_and_earlier_queries_start_searches(code, server):
    code.open_file("src/net/retry.go", 9, 20)
    code.press("Control+d")
    code.open_picker()
    result = server.search("NextDelay", limit=LIMIT)
    code.expect(code.rows, rows_of(result))
    code.input.fill("total price")
    term = server.search("total price", limit=LIMIT)["followUp"][0]
    code.click_row(f"{term}search next")
    code.expect(code.rows, rows_of(server.search(term, limit=LIMIT)))
    assert code.input.input_value() == term
    code.input.fill("")
    code.expect(lambda: code.rows()[:1], [("total price", "earlier")])


def test_a_half_typed_filter_is_quiet(code, server):
    code.search("price lang:pyt")
    eventually(lambda: len(code.rows()) == 1 and "pyt" in code.rows()[0][0])
    code.page.keyboard.type("hon")
    code.expect(code.rows, rows_of(server.search("price lang:python", limit=LIMIT)))
    assert code.toast().count() == 0


def test_related_code_from_the_context_menu_is_kept_in_the_tree(code, server):
    code.open_file("src/billing/invoice.py", 11, 9)
    code.press("Shift+F10")
    code.page.get_by_role("menuitem", name="Find Related Code").hover()
    code.press("Enter")
    result = server.related("src/billing/invoice.py", 11, limit=LIMIT)
    code.expect(code.rows, rows_of(result))
    code.click_button("Keep Results")
    expected = [("Related to invoice.py:11", ""), *rows_of(result)][:4]
    code.expect(lambda: code.tree_rows()[:4], expected)
    code.click_row(expected[1][0])
    code.expect(code.cursor, place_of(result["hits"][0]))


def test_unsaved_text_is_searched(code):
    code.open_file("src/billing/refund.py")
    code.page.keyboard.insert_text("def zeppelin_mooring(): pass\n")
    code.search("zeppelin mooring")
    code.expect(lambda: code.rows()[:1], [("1. zeppelin_mooring", "src/billing/refund.py:1 · local")])
    code.close_picker()
    code.command("File: Revert File")


def test_a_hit_opens_to_the_side(code, server):
    code.command("View: Close All Editors")
    code.open_file("src/net/retry.go")
    result = search(code, server, "authenticate")
    code.page.locator(".quick-input-list .focused").get_by_label("Open to the Side").click()
    code.expect(code.cursor, place_of(result["hits"][0]))
    assert code.page.locator(".editor-group-container").count() == 2
    code.command("View: Close All Editors")


def test_the_status_says_why_a_file_is_left_out(code):
    code.open_file("vendored.py")
    code.command("fc-lsp: Rebuild Index")
    code.command("fc-lsp: Show Status")
    assert "exclude" in code.toast("vendored.py:").inner_text()


def test_names_stay_text_and_columns_are_true(code):
    code.search("calibrate gyroscope")
    code.expect(lambda: code.rows()[:1], [("1. calibrate_gyroscope", f"{AWKWARD}:1 · local")])
    assert code.page.locator(".quick-input-list .codicon-zap").count() == 0
    code.press("Enter")
    code.expect(code.cursor, (AWKWARD.removeprefix("src/"), 1, 5))
    code.search("polishLantern")
    code.expect(lambda: code.rows()[:1], [("1. polishLantern", "src/emoji.js:1 · local")])
    code.press("Enter")
    code.expect(code.cursor, ("emoji.js", 1, len("/* 😀 */ function p")))


def test_the_other_language_server_keeps_its_symbols(code, server):
    code.open_file("src/net/socket.js")
    search(code, server, "closeIdleSockets")
    code.close_picker()
    code.press("F1")

    def symbols():
        # The picker does not ask again once TypeScript's server has loaded the project.
        code.input.fill("#")
        code.input.fill("#closeIdleSockets")
        with contextlib.suppress(AssertionError):
            return eventually(lambda: [name for name, _ in code.rows() if name.startswith("closeIdle")], timeout=3)

    assert eventually(symbols) == ["closeIdleSockets()"]


def test_deep_search_asks_shows_local_hits_and_leaves_the_focus(code, server, service):
    code.command("fc-lsp: Revoke Consent to Deep Search")
    code.answer("will ask again", "OK")
    code.open_file("src/net/retry.go", 2, 1)
    local = rows_of(search(code, server, "total price"))
    code.click_button("Deep Search")
    code.expect(lambda: code.tree_rows()[:3], [("Deep search: total price", "local hits so far…"), *local[:2]])
    code.answer("Allow deep search", "Not now")
    code.answer("needs your consent", "OK")
    assert service.requests == []

    released = threading.Event()
    service.script(lambda _: released.wait(60) and answer(("src/auth/session.rb", 2, 4)))
    search(code, server, "total price")
    code.press("Control+Enter")
    code.answer("Allow deep search", "Allow")
    service.wait_until(lambda: service.streams)
    code.open_file("src/net/retry.go", 4, 2)
    released.set()
    code.expect(lambda: code.tree_rows()[0], ("Deep search: total price", "1 deep"))
    assert any(place == "src/auth/session.rb:2 · deep" for _, place in code.tree_rows())
    assert code.editor_has_focus() and code.cursor() == ("retry.go", 4, 2)


def test_deep_search_can_be_cancelled(code, box, service):
    assert box.run("remote", "allow").returncode == 0
    service.script(stall())
    code.command("fc-lsp: Deep Search")
    code.expect(code.picker_title, "Deep Search")
    code.input.fill("next retry delay")
    code.press("Enter")
    service.wait_until(lambda: service.streams)
    code.answer("Deep search", "Cancel")
    service.wait_until(lambda: service.hangups)
    code.expect(lambda: code.tree_rows()[0], ("Deep search: next retry delay", "cancelled"))
    assert code.tree_rows()[1][1].startswith("src/net/retry.go")


def test_a_dead_or_missing_server_says_what_to_do(code, box, server):
    search(code, server, "refund")
    code.close_picker()
    (process,) = code.servers()
    process.kill()
    code.toast("The next search starts it again").wait_for()

    link = box.home / ".local/bin/fc-lsp"
    try:
        code.command("Notifications: Clear All Notifications")
        link.unlink()
        link.symlink_to(shutil.which("false"))
        code.status_item.click()
        code.toast("see the log").wait_for()
        code.expect(code.picker_title, "")
        assert code.toast().count() == 1
        link.unlink()
        code.status_item.click()
        code.toast("is not installed").get_by_role("button", name="Install", exact=True).wait_for()
    finally:
        link.unlink(missing_ok=True)
        vscode.link_server(box.home)
    search(code, server, "refund")
    assert not (box.root / "planted/fc-lsp.ran").exists(), "the workspace chose the executable"
