"""Consent, and what may and may not widen it."""

import shutil
import subprocess
from pathlib import Path

import pytest

from fc_lsp import storage
from fc_lsp.deep import consent, identity
from fc_lsp.errors import UserError
from fc_lsp.settings import RemoteSettings
from tests.deep.common import FINDS_SOCKET, SOCKET, remote_places
from tests.support import windsurf as wire
from tests.support.sandbox import COMMAND, codes
from tests.support.shop import SHOP

SETTINGS = RemoteSettings()
CAN_PROMPT = {"window": {"showMessage": {}}}


def test_no_connection_without_consent_and_none_after_revoking(box, service):
    editor = box.serve(SHOP)
    service.script(FINDS_SOCKET)
    for result in (editor.search("idle", mode="hybrid"), box.run_json("search", "idle", "--mode", "remote")):
        assert codes(result) == ["FC_CONSENT_REQUIRED"] and result["hits"][0]["path"] == SOCKET[0]
    assert service.connections == 0 and "not given" in box.run("remote", "status").stdout

    assert service.url in box.run("remote", "allow").stdout
    assert remote_places(editor.search("idle", mode="hybrid")) == [SOCKET]
    box.run("remote", "revoke")
    assert codes(editor.search("idle", mode="hybrid")) == ["FC_CONSENT_REQUIRED"]
    assert service.connections == 1


@pytest.mark.parametrize("folder", [".", "src/net"])
def test_revoking_elsewhere_ends_a_running_search(box, service, folder):
    box.write(SHOP)
    box.run("remote", "allow")

    def revoke(_):
        box.run("remote", "revoke", folder)
        return wire.explore(wire.readfile(SOCKET[0]))

    service.script(revoke, FINDS_SOCKET)
    assert codes(box.run_json("search", "invoice", "--deep")) == ["FC_CONSENT_REQUIRED"]
    assert len(service.streams) == 1


def test_the_prompt_says_what_goes_where_and_only_yes_counts(box, service):
    answers, prompts = [None, {"title": "Not now"}, {"title": "Allow"}], []

    def answer(params):
        prompts.append(params["message"])
        return answers.pop(0)

    editor = box.serve(SHOP, handlers={"window/showMessageRequest": answer}, capabilities=CAN_PROMPT)
    service.script(FINDS_SOCKET)
    outcomes = [codes(editor.search("idle", mode="hybrid")) for _ in range(4)]
    assert outcomes == [["FC_CONSENT_REQUIRED"], ["FC_CONSENT_REQUIRED"], [], []] and len(prompts) == 3
    assert all(
        words in prompts[0] for words in (str(box.root), "Windsurf", service.url, "unsaved", "masked", "can miss")
    )


def test_consent_that_cannot_be_stored_still_gives_the_local_hits(box, service):
    (box.home / "state").write_text("a file in the way")
    editor = box.serve(
        SHOP, handlers={"window/showMessageRequest": lambda _: {"title": "Allow"}}, capabilities=CAN_PROMPT
    )
    assert codes(editor.search("idle", mode="hybrid")) == ["FC_CONSENT_REQUIRED"]
    assert "Cannot store consent" in editor.received("window/showMessage")[0]["message"]
    done = box.run("remote", "allow")
    assert done.returncode == 2 and "Cannot store consent" in done.stderr


def test_no_external_beats_consent_and_an_editor_cannot_lift_it(box, service):
    box.write(SHOP)
    box.run("remote", "allow")
    assert codes(box.run_json("search", "idle", "--deep", "--no-external")) == ["FC_EXTERNAL_DISABLED"]
    box.configure("[remote]\nno_external = true\n")
    editor = box.serve(initializationOptions={"remote": {"noExternal": False}})
    assert codes(editor.search("idle", mode="hybrid")) == ["FC_EXTERNAL_DISABLED"]
    assert service.connections == 0


def test_editor_settings_widen_nothing(box, service):
    del box.env["FC_LSP_REMOTE_URL"]
    box.configure(f"[remote]\nurl = '{service.url}'\ndeny = ['billing']\n")
    with wire.Windsurf() as other:
        options = {"remote": {"url": other.url, "deny": ["!billing"], "allow": True}, "fileTypes": {".dump": "python"}}
        editor = box.serve(SHOP | {"users.dump": "invoice = 'LEAK'\n"}, initializationOptions=options)
        assert codes(editor.search("invoice", mode="hybrid")) == ["FC_CONSENT_REQUIRED"]
        editor.execute("fc.allowRemote")
        service.script(wire.explore(wire.rg("(?i)invoice")), FINDS_SOCKET)
        assert remote_places(editor.search("invoice", mode="hybrid")) == [SOCKET]
        assert other.connections == 0
    assert "LEAK" not in service.everything_sent and "billing/" not in service.everything_sent


def test_choices_made_at_the_same_time_are_all_kept(box, service):
    folders = [box.write({f"{name}/a.py": ""}) / name for name in "abcd"]
    commands = [subprocess.Popen([*COMMAND, "remote", "allow", path], env=box.env) for path in folders]
    assert [command.wait() for command in commands] == [0] * 4
    assert (box.state / "consent.json").read_text().count(service.url) == 4


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setattr(storage, "state_dir", lambda: tmp_path / "state")
    for folder in ("src/inner", "vendored/.git"):
        (tmp_path / "project" / folder).mkdir(parents=True)
    (tmp_path / "project-2").mkdir()
    (tmp_path / "link").symlink_to("project")
    monkeypatch.delenv("FC_LSP_REMOTE_URL", raising=False)
    monkeypatch.chdir(tmp_path / "project")
    return lambda: [
        each for each in (".", "src", "src/inner", "vendored", "../project-2") if consent.is_allowed(each, SETTINGS)
    ]


def test_a_choice_covers_what_is_below_but_no_other_repository(project):
    consent.allow("../link", SETTINGS)
    assert project() == [".", "src", "src/inner"]
    consent.revoke("src", SETTINGS)
    assert project() == ["."]
    consent.allow("src/inner", SETTINGS)
    consent.allow("vendored", SETTINGS)
    assert project() == [".", "src/inner", "vendored"]
    consent.revoke(".", SETTINGS)
    assert project() == ["vendored"]


@pytest.mark.parametrize("damage", [b"", b"[]", b'{"version": 1, "folders": 3}', b"\xff\xfe{"])
def test_a_damaged_file_allows_nothing_and_is_replaced(project, damage):
    consent.allow(".", SETTINGS)
    consent.consent_file().write_bytes(damage)
    assert project() == []
    consent.allow("vendored", SETTINGS)
    assert project() == ["vendored"]


def test_a_newer_format_is_neither_trusted_nor_overwritten(project):
    consent.allow(".", SETTINGS)
    consent.consent_file().write_text(consent.consent_file().read_text().replace('"version": 2', '"version": 3'))
    assert project() == []
    with pytest.raises(UserError, match="another version"):
        consent.allow(".", SETTINGS)


def test_another_endpoint_is_asked_about_again(box, service):
    box.write(SHOP)
    box.run("remote", "allow")
    prompts = []
    with wire.Windsurf() as other:
        box.env |= other.env
        editor = box.serve(handlers={"window/showMessageRequest": prompts.append}, capabilities=CAN_PROMPT)
        assert codes(editor.search("idle", mode="hybrid")) == ["FC_CONSENT_REQUIRED"]
        assert other.connections == 0 and other.url in prompts[0]["message"]


def test_a_yes_is_for_one_recipient_and_a_no_for_all(project):
    other = RemoteSettings(url="https://other.test")
    consent.allow(".", other)
    consent.revoke("src", other)
    assert project() == []
    consent.allow(".", SETTINGS)
    consent.allow("src", other)
    assert project() == ["."] and consent.is_allowed(".", other) and consent.is_allowed("src", other)
    consent.revoke(".", SETTINGS)
    assert not consent.is_allowed(".", other)


@pytest.mark.parametrize("options", [[], ["--template="]])
@pytest.mark.parametrize("folder", ["project", "project/src"])
def test_consent_outlives_the_history_but_not_the_repository(box, project, folder, options):
    top, folder = box.root, str(box.root.parent / folder)
    box.git("init", *options, "../origin")
    box.git("commit", "--allow-empty", "-m", "theirs", cwd=top.parent / "origin")
    box.git("init", *options)
    before = sorted(top.rglob("*"))
    consent.allow(folder, SETTINGS)
    assert sorted(top.rglob("*")) == before
    (top / ".git/description").write_text("Edited for gitweb.")
    for command in (
        "commit --allow-empty -m one",
        "commit --allow-empty --amend -m rewritten",
        "remote add origin ../origin",
        "fetch origin",
        "rebase origin/main",
        "checkout --orphan fresh",
        "gc",
        "init",
    ):
        box.git(*command.split())
        assert consent.is_allowed(folder, SETTINGS), command

    shutil.rmtree(top / ".git")
    assert not consent.is_allowed(folder, SETTINGS)
    box.git("init", *options)
    assert not consent.is_allowed(folder, SETTINGS)


@pytest.mark.parametrize("options", [[], ["--template="]])
def test_repositories_differ_where_the_file_system_records_no_birth(box, project, monkeypatch, options):
    monkeypatch.setattr(identity, "_birth", lambda path: None)
    box.git("init", *options)
    consent.allow(".", SETTINGS)
    box.git("commit", "--allow-empty", "-m", "one")
    box.git("gc")
    assert consent.is_allowed(".", SETTINGS)
    shutil.rmtree(box.root / ".git")
    box.git("init", *options)
    assert not consent.is_allowed(".", SETTINGS)


def test_a_repository_cloned_to_an_allowed_path_is_asked_about(box, service):
    box.write({f"other/{path}": text for path, text in SHOP.items()})
    for command in ("init", "add .", "commit -m other"):
        box.git(*command.split(), cwd=box.root / "other")
    box.git("init", "app")
    box.run("remote", "allow", "app")
    shutil.rmtree(box.root / "app")
    box.git("clone", "other", "app")
    assert codes(box.run_json("search", "idle", "app", "--deep")) == ["FC_CONSENT_REQUIRED"]
    assert service.connections == 0


def test_consent_stored_by_the_first_release_opens_whole(box, service):
    """That release wrote the file, after `allow app`, `revoke app/private` and `allow plain` in `/tmp/released`."""
    box.write({f"{folder}/a.py": f"idle = '{folder}'\n" for folder in ("app", "app/private", "plain", "never")})
    box.git("init", "app")
    stored = Path(__file__).with_name("consent-0.1.0.json").read_text(encoding="utf-8")
    box.state.mkdir(parents=True)
    (box.state / "consent.json").write_text(stored.replace("/tmp/released", box.root.as_posix()), encoding="utf-8")

    def allowed():
        folders = ("app", "app/private", "plain", "never")
        return [folder for folder in folders if "not given" not in box.run("remote", "status", folder).stdout]

    service.script(wire.explore(wire.rg("idle")), wire.answer(("a.py", 1, 1)))
    assert remote_places(box.run_json("search", "idle", "app", "--deep")) == [("a.py", 1, 1)]
    assert "private" not in service.everything_sent and allowed() == ["app", "plain"]

    shutil.rmtree(box.root / "app/.git")
    box.git("init", "app")
    assert allowed() == ["plain"]
    box.env["FC_LSP_REMOTE_URL"] += "/other"
    assert "not given" in box.run("remote", "status", "plain").stdout
