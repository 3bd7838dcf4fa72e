"""Where the credential is found, in an empty home."""

import json
import os
import sqlite3
import sys
from contextlib import closing

import pytest

from fc_lsp.cli.remote import describe_credential
from fc_lsp.deep.providers.windsurf.credentials import discover
from fc_lsp.settings import RemoteSettings
from tests.deep.common import FINDS_SOCKET, SOCKET, outcome, remote_places
from tests.support.sandbox import codes, write_files
from tests.support.shop import SHOP
from tests.support.windsurf import API_KEY

OLD_KEY = "sk-ws-01-CANARY"
CLI_FILE = ".local/share/devin/credentials.toml"
STATUS = {"windsurfAuthStatus": json.dumps({"name": "Me", "apiKey": API_KEY})}


@pytest.fixture
def home(tmp_path, monkeypatch):
    home = tmp_path / "my home #1 100%?"
    monkeypatch.setattr(os, "environ", dict.fromkeys(("HOME", "USERPROFILE"), str(home)))
    monkeypatch.setattr(sys, "platform", "linux")
    return home


def write_database(app_folder, rows):
    path = app_folder / "User/globalStorage/state.vscdb"
    path.parent.mkdir(parents=True)
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TABLE ItemTable (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB)")
        database.executemany("INSERT INTO ItemTable VALUES (?, ?)", rows.items())
    return path


def found_key():
    return discover().require().key


def test_the_order_is_variable_file_database(home):
    write_database(home / ".config/Devin", {"windsurf.api_key": OLD_KEY})
    assert found_key() == OLD_KEY
    write_database(home / ".config/Windsurf", STATUS)
    assert found_key() == API_KEY
    write_files(home, {CLI_FILE: "token = 'from-file'"})
    assert found_key() == "from-file"
    os.environ["WINDSURF_API_KEY"] = " from-variable\r\n"
    assert found_key() == "from-variable" and "from-variable" not in repr(discover())


@pytest.mark.parametrize(
    ("platform", "variables", "database", "file"),
    [
        ("linux", {"XDG_CONFIG_HOME": "c", "XDG_DATA_HOME": "d"}, "c/devin", "d/devin/credentials.toml"),
        ("darwin", {}, "Library/Application Support/Windsurf", CLI_FILE),
        ("win32", {"APPDATA": "Roaming"}, "Roaming/Devin", "Roaming/devin/credentials.toml"),
    ],
)
def test_each_system_has_its_folders(home, monkeypatch, platform, variables, database, file):
    monkeypatch.setattr(sys, "platform", platform)
    os.environ.update({name: str(home / folder) for name, folder in variables.items()})
    write_database(home / database, STATUS)
    assert found_key() == API_KEY
    write_files(home, {file: f"api_key = '{OLD_KEY}'"})
    assert found_key() == OLD_KEY


@pytest.mark.parametrize(
    "rows",
    [
        {"windsurfAuthStatus": STATUS["windsurfAuthStatus"].encode()},
        {"windsurfAuthStatus": "null", "windsurf.api_key": json.dumps(API_KEY)},
        {"windsurfAuthStatus": '{"apiKey":"cut', "x.devin-session-token.y": API_KEY},
        {"secret://devin-session-token": "devin-session-token$encrypted", "z.devin-session-token": API_KEY},
    ],
)
def test_each_row_is_read(home, rows):
    write_database(home / ".config/Windsurf", rows)
    assert found_key() == API_KEY


@pytest.mark.parametrize(("journal", "expected"), [("WAL", "sk-ws-01-newer"), ("DELETE", OLD_KEY)])
def test_the_database_is_read_while_the_app_holds_it(home, journal, expected):
    path = write_database(home / ".config/Windsurf", {"windsurf.api_key": OLD_KEY})
    with closing(sqlite3.connect(path, isolation_level=None)) as app:
        app.execute(f"PRAGMA journal_mode = {journal}")
        if journal == "WAL":
            app.execute("UPDATE ItemTable SET value = ?", [expected])
        app.execute("BEGIN EXCLUSIVE")
        assert found_key() == expected


@pytest.mark.parametrize(
    "content",
    [
        f"\ufeffapi_key = '{API_KEY}'\r\n".encode(),
        f"\r\rAPI-Key\t=  ' {API_KEY} '\r".encode("utf-16"),
        f"# café\ntoken = 'other'\napi_key = ''\n[[accounts]]\napiKey = '{API_KEY}'".encode("latin-1"),
        f"windsurfAuthStatus = '{STATUS['windsurfAuthStatus']}'".encode(),
    ],
)
def test_the_file_is_read_as_people_save_it(home, content):
    write_files(home, {CLI_FILE: content})
    assert found_key() == API_KEY


@pytest.mark.parametrize(
    ("path", "content", "cause"),
    [
        (CLI_FILE, f"\napi_key = {OLD_KEY}", "is not valid TOML in UTF-8 (at line 2, column 11)"),
        (CLI_FILE, f"key = '{OLD_KEY}'", "holds no usable `api_key`"),
        (".config/Devin/User/globalStorage/state.vscdb", OLD_KEY * 99, "is not a readable settings database"),
    ],
)
def test_an_unreadable_login_is_named_with_its_cause(home, path, content, cause):
    write_files(home, {path: content})
    found, line = describe_credential(RemoteSettings())
    assert not found and f"{home / path} {cause}" in line and "CANARY" not in line


def test_searches_and_status_diagnose_the_key_and_never_show_it(box, service):
    del box.env["WINDSURF_API_KEY"]
    editor = box.serve(SHOP)
    editor.execute("fc.allowRemote")
    service.script(FINDS_SOCKET)
    for result in (editor.search("idle", mode="hybrid"), box.run_json("search", "idle", "--deep")):
        assert codes(result) == ["FC_KEY_MISSING"] and result["hits"]
    write_files(box.home, {CLI_FILE: "not toml"})
    assert codes(editor.search("idle", mode="hybrid")) == ["FC_KEY_UNREADABLE"]
    box.env["WINDSURF_API_KEY"] = "devin-session-token.b.CANARY"
    assert codes(box.run_json("search", "idle", "--deep")) == ["FC_KEY_TRUNCATED"]
    assert service.connections == 0

    write_files(box.home, {CLI_FILE: f"api_key = '{OLD_KEY}'"})
    result = box.run_json("search", "idle", "--deep")
    assert (remote_places(result), codes(result)) == ([SOCKET], ["FC_KEY_TRUNCATED"])
    assert service.requests[0].message.metadata.api_key == OLD_KEY
    for command in (["remote", "status"], ["doctor"]):
        shown = box.run(*command).stdout
        assert str(box.home / CLI_FILE) in shown and "single quotes" in shown and "CANARY" not in shown


@pytest.mark.parametrize(
    ("server", "is_public"),
    [
        ("https://server.codeium.com", True),
        ("https://server.self-serve.windsurf.com/", True),
        ("", True),
        ("https://windsurf.corp.example/_route/api_server", False),
        ("https://server.codeium.com.corp.example", False),
    ],
)
@pytest.mark.parametrize("store", ["file", "database"])
def test_a_login_for_a_companys_own_server_needs_a_chosen_endpoint(home, store, server, is_public):
    if store == "file":
        write_files(home, {CLI_FILE: f"windsurf_api_key = '{API_KEY}'\napi_server_url = '{server}'"})
    else:
        status = json.dumps({"apiKey": API_KEY, "apiServerUrl": server})
        write_database(home / ".config/Windsurf", {"windsurfAuthStatus": status})
    assert outcome(found_key) == (API_KEY if is_public else "FC_REMOTE_URL_REQUIRED")
    assert discover(is_url_chosen=True).require().key == API_KEY


def test_such_a_login_is_refused_with_a_notice_until_the_url_is_set(box, service):
    del box.env["WINDSURF_API_KEY"], box.env["FC_LSP_REMOTE_URL"]
    # Were the refusal to fail, the request would end at this proxy on loopback.
    box.env["HTTPS_PROXY"] = service.url
    write_files(box.home, {CLI_FILE: f"api_key = '{API_KEY}'\napi_server_url = '{service.url}'"})
    box.write(SHOP)
    box.run("remote", "allow")
    (notice,) = box.run_json("search", "idle", "--deep")["notices"]
    assert notice["code"] == "FC_REMOTE_URL_REQUIRED" and "`remote.url`" in notice["message"]
    assert service.connections == 0 and notice["message"] in box.run("remote", "status").stdout

    box.configure(f"[remote]\nurl = '{service.url}'\n")
    box.run("remote", "allow")
    service.script(FINDS_SOCKET)
    assert remote_places(box.run_json("search", "idle", "--deep")) == [SOCKET]
