"""Each failure costs the user nothing, and those that can pass are ridden out."""

import json
from dataclasses import replace
from email.utils import formatdate

import pytest

from tests.deep.common import FINDS_SOCKET, SOCKET, remote_places
from tests.support import windsurf as wire
from tests.support.sandbox import codes
from tests.support.shop import SHOP

LOOK = wire.explore(wire.ls())


def at_once(reply):
    """Spares the test the pause before a resend."""
    return replace(reply, headers=reply.headers | {"Retry-After": "0"})


def models(service):
    return [request.message.model_uid for request in service.requests if request.call == "preflight"]


# The replies, the notice, and how many turns are sent before giving up.
FAILURES = {
    "401": ([wire.http_error(401, "unauthenticated")], "FC_AUTH_REJECTED", 2),
    "429": ([at_once(wire.http_error(429))], "FC_RATE_LIMITED", 6),
    "exhausted": ([at_once(wire.stream_error("resource_exhausted"))], "FC_REMOTE_EXHAUSTED", 6),
    "unavailable": ([at_once(wire.stream_error("unavailable"))], "FC_REMOTE_UNAVAILABLE", 6),
    "502": ([at_once(wire.http_error(502))], "FC_REMOTE_SERVER_ERROR", 3),
    "dropped": ([wire.drop()], "FC_REMOTE_UNREACHABLE", 3),
    "413": ([wire.http_error(413)], "FC_REQUEST_TOO_LARGE", 2),
    "deadline exceeded": ([wire.stream_error("deadline_exceeded")], "FC_REMOTE_TIMEOUT", 2),
    "cut": ([wire.stream(*FINDS_SOCKET.chunks[:-1])], "FC_STREAM_CUT", 1),
    "oversized": ([wire.stream(*[wire.frame(bytes(200_000))] * 3, then="stall")], "FC_OUTPUT_LIMIT", 1),
    "too much text": ([wire.say("x" * 20_000, piece=5_000)], "FC_OUTPUT_LIMIT", 1),
    "malformed": ([wire.stream(f"<html>{wire.SERVICE_TEXT}".encode())], "FC_PROTOCOL_INVALID", 1),
    "redirect": ([wire.Reply([], 307, {"Location": "/elsewhere"})], "FC_PROTOCOL_INVALID", 1),
    "never answers": ([LOOK], "FC_PROTOCOL_INVALID", 4),
    "no call": ([wire.say(wire.SERVICE_TEXT)], "FC_ANSWER_MALFORMED", 2),
    "empty correction": ([wire.call("answer", {"answer": "a.py"}), wire.answer()], "FC_ANSWER_MALFORMED", 2),
    "empty": ([wire.answer()], "FC_ANSWER_EMPTY", 1),
    "only false ranges": ([wire.answer((wire.SERVICE_TEXT, 1, 1))], "FC_RANGES_REJECTED", 1),
}


@pytest.mark.parametrize("front", ["server", "command line"])
@pytest.mark.parametrize(("replies", "code", "turns"), FAILURES.values(), ids=FAILURES)
def test_a_failure_returns_the_local_hits_and_its_notice(deep, front, replies, code, turns):
    deep.service.script(*replies)
    if front == "server":
        result, log = deep.editor.search(deep.query, mode="remote"), deep.editor.stderr
    else:
        done = deep.run("search", deep.query, "--deep", "--json")
        result, log = json.loads(done.stdout), done.stderr
        assert done.returncode == 0
    assert result["hits"] == deep.editor.search(deep.query)["hits"] != []
    assert (codes(result), result["complete"], len(deep.service.streams)) == ([code], False, turns)
    assert wire.SERVICE_TEXT not in f"{result}{log}" and "CANARY" not in f"{result}{log}"


@pytest.mark.parametrize(
    "hitch",
    [wire.http_error(503), wire.stream(FINDS_SOCKET.chunks[0], then="drop"), wire.stream_error("unauthenticated")],
)
def test_a_passing_failure_is_ridden_out(deep, hitch):
    deep.service.script(LOOK, hitch, FINDS_SOCKET, preflights=[wire.http_error(500)])
    result = deep.editor.search(deep.query, mode="hybrid")
    assert (remote_places(result), result["notices"]) == ([SOCKET], [])
    assert deep.service.streams[1].prompts == deep.service.streams[2].prompts


def test_413_trims_to_the_last_call_and_its_result(deep):
    deep.service.script(LOOK, wire.explore(wire.rg("Backoff")), wire.http_error(413), FINDS_SOCKET)
    assert remote_places(deep.editor.search(deep.query, mode="hybrid")) == [SOCKET]
    full, trimmed = deep.service.streams[2:]
    assert (trimmed.sources, trimmed.prompts[-1]) == ([5, 1, 2, 4], full.prompts[-1])
    assert "Repo Map" in full.prompts[1] and "Repo Map" not in trimmed.prompts[1]


@pytest.mark.parametrize("refusal", [wire.http_error(429), wire.capacity(False, resets_in_seconds=60)])
def test_a_limited_model_gives_way_to_the_next(deep, refusal):
    deep.service.script(FINDS_SOCKET, preflights=[refusal, wire.capacity()])
    assert remote_places(deep.editor.search(deep.query, mode="hybrid")) == [SOCKET]
    assert models(deep.service) == ["MODEL_SWE_1_6_FAST", "MODEL_SWE_1_5"]


@pytest.mark.parametrize("as_date", [False, True])
def test_a_long_retry_after_becomes_the_cool_down_of_every_process(deep, as_date):
    deep.service.script(wire.http_error(429, retry_after=formatdate(2**33, usegmt=True) if as_date else 100_000))
    assert codes(deep.editor.search(deep.query, mode="hybrid")) == ["FC_RATE_LIMITED"]
    sent = len(deep.service.requests)
    (notice,) = deep.run_json("search", deep.query, "--deep")["notices"]
    assert notice["code"] == "FC_REMOTE_COOLDOWN" and int(notice["message"].split()[-2]) > 600
    assert (len(deep.service.streams), len(deep.service.requests)) == (1, sent)


def test_a_rejected_jwt_is_replaced_once_with_the_credential_read_again(box, service):
    del box.env["WINDSURF_API_KEY"]
    login = box.home / ".local/share/devin/credentials.toml"
    login.parent.mkdir(parents=True)
    login.write_text("api_key = 'sk-ws-01-old'")
    editor = box.serve(SHOP)
    editor.execute("fc.allowRemote")

    def logged_in_again(_):
        login.write_text("api_key = 'sk-ws-01-new'")
        return wire.http_error(401)

    service.script(logged_in_again, FINDS_SOCKET, logins=[wire.login(wire.make_jwt(subject=name)) for name in "ab"])
    assert remote_places(editor.search("idle", mode="hybrid")) == [SOCKET]
    before, after = (request.message.metadata for request in service.streams)
    assert (before.api_key, after.api_key) == ("sk-ws-01-old", "sk-ws-01-new") and before.user_jwt != after.user_jwt

    login.write_text("api_key = 'sk-ws-01-expiring'")
    service.script(FINDS_SOCKET, logins=[wire.login(wire.make_jwt(lifetime=30)), wire.http_error(401)])
    assert codes(editor.search("socket", mode="hybrid")) == []
    assert codes(editor.search("pool", mode="hybrid")) == ["FC_AUTH_REJECTED"]
    assert service.calls == ["login", "preflight", "stream", "login"]


def test_variables_choose_the_models_and_versions(box, service):
    box.write(SHOP)
    box.run("remote", "allow")
    box.env |= {"WS_MODEL": "A", "WS_FALLBACK_MODELS": " B,,A, C", "WS_APP_VER": "2", "WS_LS_VER": "3"}
    service.script(FINDS_SOCKET, preflights=[wire.http_error(429)])
    assert codes(box.run_json("search", "idle", "--deep")) == ["FC_RATE_LIMITED"]
    metadata = service.requests[0].message.metadata
    assert (models(service), metadata.extension_version, metadata.ide_version) == (["A", "B", "C"], "2", "3")


def test_the_deadline_ends_a_silent_search(box, service):
    box.configure("[remote]\ndeadline_seconds = 1\n")
    editor = box.serve(SHOP)
    editor.execute("fc.allowRemote")
    service.script(wire.stall())
    for result in (editor.search("idle", mode="hybrid"), box.run_json("search", "idle", "--deep")):
        assert codes(result) == ["FC_REMOTE_TIMEOUT"] and result["hits"][0]["path"] == SOCKET[0]


def test_an_unusable_lock_file_is_named(deep):
    lock = deep.state / "remote.lock"
    lock.unlink(missing_ok=True)
    lock.mkdir()
    try:
        assert codes(deep.editor.search(deep.query, mode="hybrid")) == ["FC_REMOTE_LOCK_FAILED"]
    finally:
        lock.rmdir()
