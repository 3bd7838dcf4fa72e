"""Settings apply without a restart, under the same rules as at the start."""

import pytest

from benchmarks.harness.client import RpcError
from tests.support.sandbox import codes, eventually
from tests.trust.common import MARKED, indexed, marked

FILES = marked("a.py", "gen/b.py", "lib/c.py")


def send(editor, settings):
    editor.notify("workspace/didChangeConfiguration", {"settings": settings})


def is_forbidden(editor):
    return editor.request("fc/status", {})["remote"]["forbidden"]


def warnings(editor):
    editor.request("fc/status", {})
    return [each["message"] for each in editor.received("window/showMessage")]


def test_the_users_file_applies_from_the_next_request(box):
    editor = box.serve(FILES)
    editor.open("unsaved.py", MARKED)
    box.configure('exclude = ["gen/"]')
    assert indexed(editor, wait=False) == {"a.py", "lib/c.py", "unsaved.py"}
    box.configure("max_results = 5")
    with pytest.raises(RpcError, match="1 to 5"):
        editor.search("marker", limit=6)
    box.configure("max_file_bytes = 10")
    assert (indexed(editor), editor.why("a.py")["reason"]) == (set(), "tooLarge")
    (box.home / ".config/fc-lsp/config.toml").unlink()
    assert indexed(editor) == {*FILES, "unsaved.py"}
    box.write(marked("later.py"))
    eventually(lambda: "later.py" in indexed(editor, wait=False))


def test_a_file_with_an_error_is_reported_once_and_stops_deep_search_until_it_is_fixed(box):
    editor = box.serve(FILES)
    box.configure("exclude = [")
    assert (is_forbidden(editor), indexed(editor)) == (True, set(FILES))
    assert ["FC_BAD_SETTING" in message for message in warnings(editor)] == [True]
    box.configure("")
    assert not is_forbidden(editor)


@pytest.mark.parametrize("wrap", [lambda own: own, lambda own: {"fc-lsp": own, "pylsp": {"plugins": {}}}])
def test_an_editors_change_lies_on_top_of_its_initialization_options(box, wrap):
    box.configure('exclude = ["lib/"]')
    editor = box.serve(FILES, initializationOptions={"exclude": ["a.py"], "remote": {"noExternal": True}})
    send(editor, wrap({"exclude": ["gen/"], "remote": {"deny": ["x"]}}))
    assert (indexed(editor, wait=False), is_forbidden(editor)) == ({"a.py"}, True)
    for unrelated in ({}, None, {"pylsp": {"plugins": {}}}):
        send(editor, unrelated)
    assert indexed(editor) == {"a.py"}
    send(editor, wrap({"exclude": [], "remote": {"no_external": False}}))
    assert (indexed(editor), is_forbidden(editor), warnings(editor)) == ({"a.py", "gen/b.py"}, False, [])


def test_a_section_of_the_initialization_options_is_replaced_by_the_next_change(box):
    editor = box.serve(FILES, initializationOptions={"workspaceSymbols": False, "fc-lsp": {"exclude": ["*/"]}})
    assert indexed(editor) == {"a.py"}
    send(editor, {"fc-lsp": []})
    assert (indexed(editor), editor.request("workspace/symbol", {"query": "marker"})) == (set(FILES), [])


def test_an_editor_that_only_hints_is_asked_for_its_settings(box):
    handlers = {"workspace/configuration": lambda params: [{"exclude": ["gen/", "lib/"]}]}
    editor = box.serve(FILES, handlers=handlers, capabilities={"workspace": {"configuration": True}})
    send(editor, None)
    eventually(lambda: indexed(editor) == {"a.py"})


@pytest.mark.parametrize("by_argument", [True, False])
def test_an_editor_cannot_widen_deep_search_later_either(box, by_argument):
    box.configure("" if by_argument else "remote.no_external = true")
    editor = box.serve(FILES, arguments=["--no-external"] * by_argument)
    send(editor, {"remote": {"no_external": False, "url": "http://127.0.0.1:1"}})
    assert is_forbidden(editor)
    assert "remote.url" in warnings(editor)[0]


def test_the_home_folder_is_taken_in_and_given_up(box):
    (box.home / "a.py").write_text(MARKED)
    editor = box.serve(folders=[box.home])
    box.configure("allow_home_folder = true")
    assert indexed(editor) == {"a.py"}
    box.configure("")
    assert codes(editor.search("marker")) == ["FC_FOLDER_UNUSABLE"]
