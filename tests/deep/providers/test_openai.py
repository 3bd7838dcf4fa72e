"""The `openai` provider through the real server and command, against a scripted chat server."""

import json

import pytest

from tests.deep.common import SOCKET, WIDE, connect, remote_places
from tests.support import chat as wire
from tests.support.chat import Chat
from tests.support.sandbox import Sandbox, codes
from tests.support.shop import SHOP
from tests.support.windsurf import API_KEY, Windsurf

FINDS_SOCKET = wire.answer(SOCKET)
LOOK = wire.call(("ls", {"path": "/codebase"}))
CAN_PROMPT = {"window": {"showMessage": {}}}


@pytest.fixture
def chat(box):
    with Chat() as chat:
        connect(box, chat)
        yield chat


@pytest.fixture
def search(box, chat):
    """A deep search by the command, which starts knowing nothing of the server."""

    def run(query="total price of an invoice", *options):
        return box.run_json("search", query, *(options or ["--deep"]))

    box.write(SHOP)
    box.run("remote", "allow")
    return run


@pytest.fixture(scope="module")
def shared(tmp_path_factory, model, grammars):
    box = Sandbox(tmp_path_factory.mktemp("openai").resolve(), model, grammars)
    with Chat() as box.chat:
        connect(box, box.chat)
        box.editor = box.serve(SHOP)
        box.editor.execute("fc.allowRemote")
        box.searches = 0
        yield box
        box.close()


def ask(shared, *replies, **params):
    """A query that the shared server has not yet answered."""
    shared.searches += 1
    shared.query = "total price of an invoice" + "?" * shared.searches
    shared.chat.script(*replies)
    return shared.editor.search(shared.query, **{"mode": "hybrid"} | params)


def test_an_easy_question_ends_in_one_turn(shared):
    result = ask(shared, FINDS_SOCKET)
    assert (remote_places(result), result["notices"], result["complete"]) == ([SOCKET], [], True)
    (request,) = shared.chat.requests
    assert (request.path, request.headers["Authorization"]) == ("/v1/chat/completions", f"Bearer {wire.KEY}")
    assert request.tools == ["search", "uses", "outline", "rg", "readfile", "tree", "ls", "glob", "answer"]
    assert request.body["model"] == "test-model" and shared.query in request.question
    assert "/codebase/src/billing/invoice.py:10-13 Invoice.total_price\n10:def total_price(" in request.question


def test_the_calls_of_a_turn_each_get_their_result(shared):
    turn = wire.call(
        ("search", {"query": "close idle sockets"}),
        ("uses", {"name": "Invoice.total_price"}),
        ("outline", {"file": "/codebase/src/net/retry.go"}),
        ("rg", {"pattern": "replicas"}),
        ("readfile", {"path": "README.md", "end_line": "1", "start_line": None}),
        ("outline", {"file": "/codebase/missing.py"}),
        ("uses", {"name": "two words"}),
        ("shell", {"command": "ls"}),
    )
    assert remote_places(ask(shared, turn, FINDS_SOCKET, mode="remote")) == [SOCKET]
    first, second = shared.chat.requests
    assert first.question.endswith(
        "?\n\nFolders:\n/codebase/: src/ tests/ README.md deploy.yaml\n/codebase/src/: auth/ billing/ net/"
    )
    found, uses, outline, lines, read, *errors = second.results
    assert found.startswith("/codebase/src/net/socket.js:1-5 closeIdleSockets\n1:export function")
    assert "/codebase/src/billing/refund.py\n  8 call in refund_amount: return invoice.total_price(" in uses
    assert "9-12 func (b *Backoff) NextDelay() int" in outline
    assert (lines, read) == ("/codebase/deploy.yaml:2:  replicas: 3", "1:# Shop")
    assert [error[:6] for error in errors] == ["Error:"] * 3
    assistant, *results = second.body["messages"][2:]
    assert [call["id"] for call in assistant["tool_calls"]] == [result["tool_call_id"] for result in results]


def test_calls_without_ids_get_some_and_what_a_service_needs_back_is_returned(shared):
    call = {"function": {"name": "ls", "arguments": {"path": "/codebase/src"}}, "extra_content": {"signature": "s"}}
    ask(shared, wire.say(tool_calls=[call, call], reasoning_content="Let me look."), FINDS_SOCKET)
    assistant = shared.chat.requests[1].body["messages"][2]
    first, second = assistant["tool_calls"]
    assert first["id"] != second["id"] and json.loads(first["function"]["arguments"]) == {"path": "/codebase/src"}
    assert (first["extra_content"], assistant["reasoning_content"]) == ({"signature": "s"}, "Let me look.")


def test_the_last_turn_offers_only_the_answer(shared):
    result = ask(shared, lambda request: FINDS_SOCKET if request.tools == ["answer"] else LOOK)
    assert remote_places(result) == [SOCKET] and len(shared.chat.requests) == 4
    assert "No turns remain" in shared.chat.requests[-1].results[-1]


CUT = wire.say('<tool_call>{"name": "answer", "arguments": {"ranges": [{"path": "a.py", "start_line": 1', "length")
# The replies, the notice, and the remedy that it names.
FAILURES = {
    "401": ([wire.error(401, "Invalid API Key")], "FC_AUTH_REJECTED", "FC_LSP_REMOTE_KEY"),
    "429": ([wire.error(429)], "FC_RATE_LIMITED", "later"),
    "no credit": ([wire.error(429, code="insufficient_quota")], "FC_REMOTE_EXHAUSTED", "credit"),
    "unknown model": ([wire.error(404, 'model "x" not found, try pulling it')], "FC_MODEL_UNKNOWN", "remote.model"),
    "wrong path": ([wire.Reply("404 page not found", 404)], "FC_REMOTE_NOT_FOUND", "/v1"),
    "wrong path, under 200": ([wire.Reply({"error": "Unexpected endpoint"})], "FC_REMOTE_NOT_FOUND", "/v1"),
    "a web page": ([wire.Reply("<html>")], "FC_PROTOCOL_INVALID", "remote.url"),
    "no choices": ([wire.Reply({"choices": []})], "FC_PROTOCOL_INVALID", "remote.url"),
    "loading": ([wire.error(503, "Loading model")], "FC_REMOTE_UNAVAILABLE", "loading"),
    "500": ([wire.error(500)], "FC_REMOTE_SERVER_ERROR", "log"),
    "any request is bad": ([wire.error(400)], "FC_PROTOCOL_INVALID", "remote.url"),
    "overflow": ([wire.error(400, code="context_length_exceeded")], "FC_REQUEST_TOO_LARGE", "remote.context_tokens"),
    "oversized": ([wire.say("x" * 600_000)], "FC_OUTPUT_LIMIT", "Try again"),
    "cut call": ([CUT], "FC_REPLY_CUT", "remote.context_tokens"),
    "cut reasoning": ([wire.say("<think>Let me see", "length")], "FC_REPLY_CUT", "remote.context_tokens"),
    "never answers": ([LOOK], "FC_ANSWER_MALFORMED", "remote.model"),
    "only chats": ([wire.say("I cannot help.")], "FC_ANSWER_MALFORMED", "remote.model"),
    "empty": ([wire.answer()], "FC_ANSWER_EMPTY", "other words"),
    "false ranges": ([wire.answer(("../a.py", 1, 1))], "FC_RANGES_REJECTED", "again"),
}


@pytest.mark.parametrize(("replies", "code", "remedy"), FAILURES.values(), ids=FAILURES)
def test_a_failure_gives_the_local_hits_and_names_the_provider_and_the_remedy(shared, replies, code, remedy):
    result = ask(shared, *replies)
    (notice,) = result["notices"]
    assert (notice["code"], result["complete"]) == (code, False)
    assert "`openai`" in notice["message"] and remedy in notice["message"] and "Windsurf" not in notice["message"]
    assert result["hits"] == shared.editor.search(shared.query)["hits"] != []
    assert not any(text in f"{result}{shared.editor.stderr}" for text in (wire.SERVICE_TEXT, "CANARY"))


@pytest.mark.parametrize(
    "hitch", [wire.error(429), wire.Reply({"error": {"code": 502}}), CUT, wire.say("It is in socket.js")]
)
def test_a_passing_failure_is_ridden_out(shared, hitch):
    result = ask(shared, LOOK, hitch, FINDS_SOCKET)
    assert (remote_places(result), result["notices"]) == ([SOCKET], [])


def test_refused_options_are_left_out_from_then_on(box, chat):
    refusals = {
        "temperature": "Unsupported value: 'temperature' does not support 0 with this model.",
        "max_tokens": "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
        "tool_choice": "Invalid tool_choice type. Supported string values: none, auto",
        "parallel_tool_calls": "Bad request.",
    }

    def picky(request):
        return next((wire.error(400, text) for name, text in refusals.items() if name in request.body), FINDS_SOCKET)

    editor = box.serve(SHOP)
    editor.execute("fc.allowRemote")
    for query, requests in (("idle", 5), ("socket", 1)):
        chat.script(picky)
        assert remote_places(editor.search(query, mode="hybrid")) == [SOCKET] and len(chat.requests) == requests


@pytest.mark.parametrize(
    "with_tools",
    [
        wire.error(400, "registry.ollama.ai/library/gemma3:1b does not support tools"),
        wire.error(400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'),
        wire.error(500, "tools param requires --jinja flag"),
        wire.say("Sockets are handled by the socket system, which", "length"),
    ],
)
def test_a_model_without_tools_gives_words_and_then_chooses(chat, search, with_tools):
    def plain(request):
        if request.tools:
            return with_tools
        heading = next((line for line in request.question.split("\n") if "socket.js" in line), None)
        return wire.say(f"<think>1 or 9?</think> {heading.split()[0]}, 1." if heading else "idle, sockets, close")

    chat.script(plain)
    result = search()
    assert len([request for request in chat.requests if not request.tools]) == 2
    assert [hit["path"] for hit in result["hits"][:2]] == [SOCKET[0], "src/billing/invoice.py"]
    assert result["notices"] == []


def test_a_long_answer_does_not_bury_the_best_local_hit(shared):
    hits = ask(shared, wire.answer(*(("src/net/retry.go", line, line) for line in range(1, 12))))["hits"]
    assert [hit["source"] for hit in hits[:4]] == ["remote"] * 3 + ["local"]
    assert hits[3] == shared.editor.search(shared.query)["hits"][0]


@pytest.mark.parametrize(
    ("setting", "window"), [("", 4096), ("context_tokens = 2500", 2500), ("context_tokens = 1000", 1000)]
)
def test_every_request_fits_the_window(box, chat, search, setting, window):
    box.write(WIDE)
    box.configure(f"[remote]\n{setting}")
    reads = wire.call(*(("readfile", {"file": path}) for path in list(WIDE)[:7]), ("search", {"query": "price"}))
    chat.script(lambda request: reads if len(request.tools) > 1 else FINDS_SOCKET)
    report = "The invoice total is wrong\n" + "".join(f"Line {number} of a long report.\n" for number in range(250))
    assert remote_places(search(report)) == [SOCKET]
    for request in chat.requests:
        assert len(request.text.encode()) / 3 + request.body["max_tokens"] <= window
        assert "The invoice total is wrong" in request.question


def test_an_overflow_shrinks_the_request_to_the_window_that_the_server_names(box, chat, search):
    box.write(WIDE)
    box.configure("[remote]\ncontext_tokens = 100000")
    overflow = wire.error(400, "request (5000 tokens) exceeds the available context size (3000 tokens)", n_ctx=3000)
    chat.script(overflow, FINDS_SOCKET)
    assert remote_places(search()) == [SOCKET]
    assert len(chat.requests[1].text) < 3 * (3000 - chat.requests[1].body["max_tokens"]) < len(chat.requests[0].text)


def test_only_the_configured_key_is_sent_and_never_through_a_redirect(box, chat, search):
    box.env |= {"OPENAI_API_KEY": "LEAK", "WINDSURF_API_KEY": API_KEY}
    box.configure("[remote]\nkey_variable = 'MY_KEY'")
    chat.script(FINDS_SOCKET)
    assert remote_places(search()) == [SOCKET] and "Authorization" not in chat.requests[0].headers
    box.env["MY_KEY"] = "CANARY\nbroken"
    assert codes(search()) == ["FC_KEY_INVALID"]
    box.env["MY_KEY"] = " mine\n"
    with Chat() as other:
        chat.script(wire.Reply("", 307, {"Location": f"{other.url}/chat/completions"}))
        assert codes(search()) == ["FC_REMOTE_NOT_FOUND"] and other.requests == []
    (request,) = chat.requests
    assert request.headers["Authorization"] == "Bearer mine" and "CANARY" not in f"{request}"


def test_consent_and_the_endpoint_of_one_provider_are_not_the_others(box, chat, search):
    box.env |= {"FC_LSP_REMOTE_PROVIDER": "windsurf", "WINDSURF_API_KEY": API_KEY}
    assert codes(search()) == ["FC_CONSENT_REQUIRED"]
    del box.env["FC_LSP_REMOTE_URL"]
    box.configure(f"[remote]\nprovider = 'openai'\nurl = '{chat.url}'")
    assert chat.url not in box.run("remote", "status").stdout
    box.env["FC_LSP_REMOTE_PROVIDER"] = "ollama"
    assert codes(search()) == ["FC_PROVIDER_UNKNOWN"] and chat.requests == []


def test_an_editor_cannot_choose_the_provider(box):
    with Windsurf() as service, Chat() as chat:
        connect(box, service)
        remote = {"provider": "openai", "url": chat.url, "model": "m", "keyVariable": "HOME", "contextTokens": 9000}
        editor = box.serve(SHOP, initializationOptions={"remote": remote})
        editor.execute("fc.allowRemote")
        editor.search("idle", mode="hybrid")
        assert service.streams and not chat.requests
        assert "`remote.provider`" in editor.received("window/showMessage")[0]["message"]


def test_with_no_provider_the_first_run_says_how_to_set_one_up_and_asks_nothing(box):
    prompts = []
    editor = box.serve(SHOP, handlers={"window/showMessageRequest": prompts.append}, capabilities=CAN_PROMPT)
    result = editor.search("idle", mode="hybrid")
    assert (codes(result), prompts) == (["FC_KEY_MISSING"], []) and result["hits"]
    for text in (result["notices"][0]["message"], box.run("remote", "allow").stdout, box.run("doctor").stdout):
        assert "WINDSURF_API_KEY" in text and 'provider = "openai"' in text
    box.env["FC_LSP_REMOTE_PROVIDER"] = "openai"
    assert codes(box.run_json("search", "idle", "--deep")) == ["FC_REMOTE_URL_MISSING"]


def test_loopback_needs_consent_too(box, chat):
    prompts = []
    editor = box.serve(SHOP, handlers={"window/showMessageRequest": prompts.append}, capabilities=CAN_PROMPT)
    assert codes(editor.search("idle", mode="hybrid")) == ["FC_CONSENT_REQUIRED"] and chat.requests == []
    assert chat.url in prompts[0]["message"] and "Windsurf" not in prompts[0]["message"]


def test_doctor_tests_the_endpoint_with_the_key_and_nothing_from_the_workspace(box, chat):
    def provider_line():
        output = box.run("doctor").stdout
        assert "CANARY" not in output
        return next(line for line in output.splitlines() if line.split()[1] == "provider")

    box.write(SHOP)
    status = box.run("remote", "status").stdout
    assert all(text in status for text in ("openai", chat.url, "test-model")) and chat.requests == []
    assert provider_line().startswith("ok") and chat.requests[0].headers["Authorization"] == f"Bearer {wire.KEY}"
    assert not any(text in chat.everything_sent for text in ("invoice", "src", box.root.name))
    chat.script(wire.error(401))
    assert provider_line().startswith("warn")
    box.configure("[remote]\nno_external = true")
    chat.script(FINDS_SOCKET)
    assert "turned off" in provider_line() and chat.requests == []


def test_the_index_tools_are_the_same_whatever_is_withheld_or_masked(box, chat):
    """Two workspaces that differ only in what may not be sent must make the very same requests."""
    settings = "def connect_treasure():\n    password = '{}'\n    return open_vault(password)\n"
    hidden = "def {0}_vault():\n    return connect_treasure(total_price, 'idle {0}')\n"
    guesses = ["swordfish", "swordfi", '"swordfish"', "marlinspike", "swordfish_vault", "idle total price", "vault"]
    turns = [
        wire.call(*(("search", {"query": guess}) for guess in guesses)),
        wire.call(*(("uses", {"name": name}) for name in ("swordfish", "swordfish_vault", "connect_treasure"))),
        wire.call(*(("outline", {"file": path}) for path in ("/codebase", "settings.py", "denied", "secrets.py"))),
    ]
    box.configure("[remote]\ndeny = ['denied']\ncontext_tokens = 60000")
    sent = []
    for secret, count in (("swordfish", 40), ("marlinspike", 0)):
        withheld = [f"denied/{number}.py" for number in range(count)] + ["secrets.py", "revoked/a.py"]
        files = SHOP | {"settings.py": settings.format(secret)} | dict.fromkeys(withheld, hidden.format(secret))
        box.write({f"{secret}/{path}": text for path, text in files.items()})
        box.run("remote", "allow", secret)
        box.run("remote", "revoke", f"{secret}/revoked")
        chat.script(*turns, FINDS_SOCKET)
        assert remote_places(box.run_json("search", "connect to the treasure vault", secret, "--deep")) == [SOCKET]
        sent.append([request.text for request in chat.requests])
    assert sent[0] == sent[1] and len(sent[0]) == 4
    assert "2:    password = '[masked]'" in chat.requests[0].question


def test_a_file_that_changes_during_the_search_is_not_read_past_the_guard(box, chat, search):
    def change(_):
        box.write({SOCKET[0]: "const password = 'LEAK';\n" * 5})
        return wire.call(("search", {"query": "idle sockets"}), ("uses", {"name": "closeIdleSockets"}))

    chat.script(change, wire.answer(("README.md", 1, 1)))
    assert remote_places(search()) == [("README.md", 1, 1)] and "LEAK" not in chat.everything_sent
