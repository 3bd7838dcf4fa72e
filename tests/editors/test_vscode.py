"""The packaged extension in VS Code. The tests share one window, which takes a while to open."""

import base64
import contextlib
import importlib.util
import json
import shutil
import threading

import pytest

from tests.editors import thin_clients as shared
from tests.editors import vscode
from tests.editors.conftest import give_up, require
from tests.support.sandbox import Sandbox, eventually, write_files
from tests.support.shop import SHOP
from tests.support.windsurf import Windsurf, answer, stall

# The picker draws only the rows that fit.
LIMIT = 4
AWKWARD = "src/$(zap) [x](command:help).py"
CELLS = [["import os\n"], ["x = 1\n", "def winnow_samples():\n", "    return x\n"]]
NOTEBOOK = {
    "cells": [
        {"cell_type": "code", "execution_count": None, "metadata": {}, "outputs": [], "source": each} for each in CELLS
    ],
    "metadata": {"language_info": {"name": "python"}},
    "nbformat": 4,
    "nbformat_minor": 2,
}
FILES = SHOP | {
    AWKWARD: "def calibrate_gyroscope():\n    return 1\n",
    "src/emoji.js": "/* 😀 */ function polishLantern() {}\n",
    "src/long.py": "".join(f"step_{number} = {number}\n" for number in range(1, 200)) + "def hoist_anchor(): pass\n",
    "logo.png": base64.b64decode(
        "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="
    ),
    "study.ipynb": json.dumps(NOTEBOOK, indent=1),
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
    window.close_picker()
    window.command("Notifications: Clear All Notifications")


def rows_of(result):
    hits = [(hit["title"] * (hit["kind"] != 1), f"{hit['shownPath']}:{place_of(hit)[1]}") for hit in result["hits"]]
    return (
        [(title, place) if title else (place, "") for title, place in hits]
        + [(notice["message"], "") for notice in result["notices"]]
        + [(term, "search next") for term in result["followUp"]]
    )


def tree_places(code):
    return [place or label.partition(" · ")[0] for label, place in code.tree_rows()]


def places_of(result):
    return [f"{hit['shownPath']}:{place_of(hit)[1]}" for hit in result["hits"]]


def place_of(hit):
    start = hit["selectionRange"]["start"]
    return hit["path"].rpartition("/")[2], start["line"] + 1, start["character"] + 1


def search(code, server, query):
    result = server.search(query, limit=LIMIT)
    code.search(query)
    code.expect(code.rows, rows_of(result))
    return result


def test_search_keeps_the_order_previews_jumps_goes_back_and_resumes(code, server, service):
    code.open_file("src/net/socket.js", 2, 1)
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
    code.command("Go Back")
    code.expect(code.cursor, ("socket.js", 2, 1))
    code.command("fc-lsp: Resume Last Search")
    code.expect(code.active_row, rows_of(result)[1:2])
    assert code.input.input_value() == "tax"
    assert service.requests == []


def browse_and_escape(code):
    before = code.appearance()
    code.command("fc-lsp: Search Code")
    eventually(code.is_picking)
    for query, line in [("hoist_anchor", "def hoist_anchor"), ("authenticate", "user.digest")]:
        code.input.fill(query)
        eventually(lambda: code.shows(line))  # noqa: B023
    code.close_picker()
    code.expect(code.appearance, before)


def test_escape_leaves_no_trace(code):
    code.command("View: Close All Editors")
    code.open_file("src/long.py", 100, 3)
    code.press("Shift+Alt+ArrowDown")
    code.expect(lambda: code.appearance()[1], ["2 selections"])
    scrolled = code.appearance()[1:]
    browse_and_escape(code)

    # A single click opens a preview tab.
    code.page.get_by_role("treeitem", name="logo.png").click()
    code.expect(code.cursor, ("logo.png",))
    browse_and_escape(code)
    code.command("fc-lsp: Show Status")
    code.answer("logo.png: It is not indexed", "OK")
    code.page.get_by_role("tab", name="long.py").click()
    code.expect(lambda: code.appearance()[1:], scrolled)

    code.command("File: Compare Active File with Saved")
    eventually(lambda: any("↔" in tab for tab in code.tabs()))
    eventually(lambda: code.shows("step_1 "))
    browse_and_escape(code)

    code.command("Output: Focus on Output View")
    code.expect(lambda: code.appearance()[2], "workbench.parts.panel")
    browse_and_escape(code)
    code.command("View: Close All Editors")


def test_a_click_in_the_preview_opens_the_file(code):
    code.command("View: Close All Editors")
    code.search("authenticate")
    code.page.locator(".view-line").get_by_text("digest").click()
    code.expect(lambda: code.cursor()[:2], ("session.rb", 3))
    code.expect(code.tabs, ["session.rb"])


def test_the_preview_is_clear_of_the_picker_in_a_small_window(code, server):
    size = code.page.viewport_size
    code.command("Output: Focus on Output View")
    code.page.set_viewport_size({"width": 1366, "height": 650})
    try:
        panel = code.page.locator(".part.panel").bounding_box
        eventually(lambda: panel()["y"] + panel()["height"] < 650)
        before = panel()
        code.search("closeIdleSockets connection pool invoice")

        def lines_below_picker():
            picker = code.page.locator(".quick-input-widget").bounding_box()
            return [text for top, text in code.lines() if top >= picker["y"] + picker["height"]]

        # The hit is on its file's first line.
        eventually(lambda: {*SHOP["src/net/socket.js"].splitlines()[:4]} <= {*lines_below_picker()})
        code.close_picker()
        code.expect(panel, before)
    finally:
        code.page.set_viewport_size(size)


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


def test_related_code_is_narrowed_and_kept(code, server):
    code.open_file("src/billing/invoice.py", 11, 9)
    code.press("Shift+F10")
    code.page.get_by_role("menuitem", name="Find Related Code").hover()
    code.press("Enter")
    code.expect(code.rows, rows_of(server.related("src/billing/invoice.py", 11, limit=LIMIT)))
    code.input.fill("path:tests")
    result = server.related("src/billing/invoice.py", 11, limit=LIMIT, include=["tests"])
    code.expect(code.rows, rows_of(result))
    code.click_button("Keep Results")
    code.expect(lambda: tree_places(code)[:2], ["Related to invoice.py:11", *places_of(result)])
    code.click_row(places_of(result)[0])
    code.expect(code.cursor, place_of(result["hits"][0]))


def test_uses_are_grouped_by_kind(code):
    code.open_file("src/billing/invoice.py", 4, 9)
    code.command("fc-lsp: Find Uses")
    code.expect(code.groups, shared.GROUPS)
    assert code.marked_words() == ["Invoice"] * len(shared.USES)
    code.click_button("Keep Results")
    code.expect(lambda: tree_places(code)[:3], ["Uses of Invoice", "1", "src/billing/invoice.py:4"])
    assert code.tree_rows()[1:3] == [("Definitions", "1"), ("Invoice · class Invoice:", "src/billing/invoice.py:4")]
    assert code.marked_words()[0] == "Invoice"


def test_a_kept_list_follows_edits_and_survives_a_reload(code, box, server):
    search(code, server, "NextDelay")
    code.click_button("Keep Results")
    code.open_file("src/net/retry.go", 2, 1)
    code.page.keyboard.insert_text("\n" * 12)
    code.expect(lambda: tree_places(code)[:2], ["NextDelay", "src/net/retry.go:21"])
    code.click_row("src/net/retry.go:21")
    code.expect(code.cursor, ("retry.go", 21, 19))
    code.command("File: Revert File")
    code.expect(lambda: tree_places(code)[1], "src/net/retry.go:9")

    # A browser stores this every few seconds, and before the window's own reload.
    with code.page.expect_navigation():
        code.command("Developer: Reload Window")
    code.status_item.wait_for(timeout=90_000)
    code.expect(lambda: tree_places(code)[:2], ["NextDelay", "src/net/retry.go:9"])


def test_a_trace_keeps_its_lines(code, box, server):
    expected, typed = rows_of(server.search(shared.TRACE, limit=LIMIT)), shared.TRACE.replace("\n", "⏎")

    def expect_trace():
        code.expect(code.input.input_value, typed)
        code.expect(code.rows, expected)
        code.close_picker()

    code.command("View: Close All Editors")
    code.page.evaluate("text => navigator.clipboard.writeText(text)", shared.TRACE)
    code.open_picker()
    code.press("Control+v")
    expect_trace()
    code.command("fc-lsp: Search Code for the Clipboard")
    expect_trace()

    (box.home / "trace").write_text(shared.TRACE)
    code.open_file(str(box.home / "trace"))
    code.press("Control+a")
    code.open_picker()
    expect_trace()

    code.page.evaluate("() => navigator.clipboard.writeText('mine')")
    write_files(box.home, {".bashrc": "PS1=; cat ~/trace; echo"})
    code.command("Terminal: Create New Terminal")
    code.page.locator(".xterm-rows").get_by_text("TypeError").wait_for()
    code.command("Terminal: Select All")
    code.command("fc-lsp: Search Code for the Terminal Selection")
    expect_trace()
    assert code.page.evaluate("() => navigator.clipboard.readText()") == "mine"
    code.command("Terminal: Kill All Terminals")


def test_a_notebook_hit_opens_at_its_cell(code):
    code.search("winnow_samples")
    code.expect(lambda: code.rows()[:1], [("winnow_samples", "study.ipynb, cell 2, line 2")])
    code.press("Enter")
    code.expect(code.cursor, ("study.ipynb",))
    code.page.locator(".statusbar").get_by_text("Cell 2 of 2").wait_for()
    code.command("fc-lsp: Show Status")
    code.answer("study.ipynb: It is indexed", "OK")
    code.command("View: Close All Editors")


def test_an_untitled_file_is_searched(code):
    code.command("File: New Untitled Text File")
    eventually(lambda: code.cursor()[0].startswith("Untitled"))
    code.page.keyboard.insert_text(f"\n{shared.UNSAVED}\n")
    tabs = code.tabs()
    code.search("juggle flamingos")
    code.expect(lambda: code.rows()[:1], [("juggle_flamingos", "untitled:Untitled-1:2")])
    code.expect(code.tabs, [*tabs, "Untitled-1"])
    code.press("Enter")
    code.expect(lambda: code.cursor()[1:], (2, 5))
    code.page.locator(".editor-instance .active-line-number:visible").get_by_text("2").wait_for()
    code.command("fc-lsp: Show Status")
    code.answer("Untitled-1: It is indexed", "OK")
    code.command("View: Revert and Close Editor")


def test_unsaved_text_is_searched(code):
    code.open_file("src/billing/refund.py")
    code.page.keyboard.insert_text("def zeppelin_mooring(): pass\n")
    code.search("zeppelin mooring")
    code.expect(lambda: code.rows()[:1], [("zeppelin_mooring", "src/billing/refund.py:1")])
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
    code.answer("The index is rebuilt", "OK")
    code.command("fc-lsp: Show Status")
    assert "exclude" in code.toast("vendored.py:").inner_text()


def test_a_setting_applies_without_a_restart(code, box, server):
    search(code, server, "refund")
    (process,), file = code.servers(), box.root / ".vscode/settings.json"
    before = file.read_text()

    def finds_it():
        code.input.fill("")
        code.input.fill("whittle")
        with contextlib.suppress(AssertionError):
            return eventually(lambda: code.rows()[:1] == [("whittle", "vendored.py:1")], timeout=1)

    try:
        file.write_text("{}")
        eventually(finds_it)
    finally:
        file.write_text(before)
    eventually(lambda: not finds_it())
    assert code.servers() == [process]


def test_names_stay_text_and_columns_are_true(code):
    code.search("calibrate gyroscope")
    code.expect(lambda: code.rows()[:1], [("calibrate_gyroscope", f"{AWKWARD}:1")])
    assert code.page.locator(".quick-input-list .codicon-zap").count() == 0
    code.press("Enter")
    code.expect(code.cursor, (AWKWARD.removeprefix("src/"), 1, 5))
    code.search("polishLantern")
    code.expect(lambda: code.rows()[:1], [("polishLantern", "src/emoji.js:1")])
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
    local = places_of(search(code, server, "total price"))
    code.click_button("Deep Search")
    code.expect(lambda: tree_places(code)[:3], ["local hits so far…", *local[:2]])
    code.answer("Allow deep search", "Not now")
    code.answer("Run `fc-lsp: Allow Deep Search`", "OK")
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
    assert any(place == "deep · src/auth/session.rb:2" for _, place in code.tree_rows())
    assert code.editor_has_focus() and code.cursor() == ("retry.go", 4, 2)


def test_deep_search_can_be_cancelled(code, box, service):
    code.command("fc-lsp: Revoke Consent to Deep Search")
    code.answer("will ask again", "OK")
    code.command("fc-lsp: Allow Deep Search")
    code.answer("Windsurf", "Allow")
    code.answer("is allowed here", "OK")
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
        code.expect(code.is_picking, False)
        assert code.toast().count() == 1
        link.unlink()
        code.status_item.click()
        code.toast("is not installed").get_by_role("button", name="Install", exact=True).wait_for()
    finally:
        link.unlink(missing_ok=True)
        vscode.link_server(box.home)
    search(code, server, "refund")
    assert not (box.root / "planted/fc-lsp.ran").exists(), "the workspace chose the executable"


def test_refines_after_a_pause_unless_the_user_has_moved(code, box, server):
    link, query = box.home / ".local/bin/fc-lsp", shared.QUERY
    refiner, result = shared.SlowRefiner(box, link), server.search(query, limit=LIMIT, refine=False)
    try:
        code.command("fc-lsp: Restart Server")
        code.command("View: Close All Editors")
        code.search(query)
        refiner.wait_until_asked()
        code.press("ArrowDown")
        code.expect(code.tabs, [place_of(result["hits"][1])[0]])
        refiner.answer()
        code.press("Enter")
        code.expect(code.cursor, place_of(result["hits"][1]))
        code.search(query)
        code.expect(code.rows, rows_of(result | {"hits": result["hits"][::-1]}))
    finally:
        link.unlink()
        vscode.link_server(box.home)
    code.close_picker()
    code.command("fc-lsp: Restart Server")


def test_an_install_replaces_the_server_only_once_it_works(code, box, server):
    link, hold, tool = box.home / ".local/bin/fc-lsp", box.home / "hold", box.home / ".local/bin/uv"
    # A stand-in for uv, which waits while `hold` exists. Its last argument is the environment, or its fourth.
    tool.write_text(
        f'''#!/bin/sh
        [ "$1" = venv ] && exec mkdir -p "$4/bin"
        while [ -e {hold} ]; do sleep 0.05; done
        ln -s {link.readlink()} "$4/bin/fc-lsp"'''
    )
    tool.chmod(0o755)
    link.unlink()

    def installed():
        return list(box.home.glob("code/User/globalStorage/fc-lsp*/server/*-*"))

    try:
        hold.touch()
        code.command("fc-lsp: Restart Server")
        code.answer("is not installed", "Install")
        eventually(installed)
        code.search("NextDelay")
        hold.unlink()
        code.expect(code.rows, rows_of(server.search("NextDelay", limit=LIMIT)))
        code.toast("fc-lsp is installed").wait_for()
        assert code.toast("is not installed").count() == 0
        code.close_picker()

        first = installed()
        hold.touch()
        code.command("fc-lsp: Install Server")
        eventually(lambda: len(installed()) == 2)
        code.answer("Installing fc-lsp", "Cancel")
        code.expect(installed, first)
        code.command("fc-lsp: Restart Server")
        search(code, server, "refund")
        code.close_picker()

        write_files(box.home / "code/Machine", {"settings.json": '{"fc-lsp.path": "/no/such/program"}'})
        code.expect(code.servers, [])
        code.status_item.click()
        assert code.toast("/no/such/program").get_by_role("button", name="Install").count() == 0
        code.answer("/no/such/program", "Clear Setting")
        eventually(code.servers)
        search(code, server, "refund")
    finally:
        tool.unlink()
        vscode.link_server(box.home)


# These leave the window changed, so they come last.


def test_agents_are_offered_the_mcp_server(window, box):
    window.set_settings({"chat.disableAIFeatures": False})
    window.open_folder(box.root)

    def offers_to_start():
        """VS Code may still be collecting the servers, and a click on a list that changes is lost."""
        window.command("MCP: List Servers")
        window.click_row("fc-lsp")
        with contextlib.suppress(AssertionError):
            return eventually(lambda: any("Start Server" in label for label, _ in window.rows()), timeout=5)

    eventually(offers_to_start, timeout=60)
    window.click_row("Start Server")
    arguments = ["mcp", "--no-external", str(box.root)]
    eventually(lambda: any(process.cmdline()[-3:] == arguments for process in window.servers()))


def test_several_folders_in_restricted_mode(window, box):
    source = "def moor_zeppelin(): pass\n"
    files = {f"{side}/app/src/{name}.py": source for side in ("north", "south") for name in "ab"}
    workspace = {"folders": [{"path": "north/app"}, {"path": "south/app"}], "settings": {"fc-lsp.limit": 1}}
    write_files(box.home / "work", files | {"both.code-workspace": json.dumps(workspace)})
    window.set_settings({"security.workspace.trust.enabled": True})
    window.open_workspace(box.home / "work/both.code-workspace")
    window.page.locator(".statusbar").get_by_text("Restricted Mode").wait_for()

    def places():
        return sorted(place for _, place in window.rows() if place.endswith(":1"))

    window.search("moor_zeppelin")
    window.expect(places, [f"{path}:1" for path in files])
    window.input.fill("moor_zeppelin path:south/app -path:south/app/src/a.py")
    window.expect(places, ["south/app/src/b.py:1"])
