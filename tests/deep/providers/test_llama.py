"""Deep search against a real llama.cpp server. A tiny model proves the wire and the fall-backs, not the quality.

Put `llama-server` on PATH, and name a GGUF file, such as one of SmolLM2-135M-Instruct, in FC_LSP_TEST_GGUF.
"""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager, suppress

import httpx
import pytest

from tests.deep.common import WIDE
from tests.support.chat import Chat, answer, call
from tests.support.sandbox import codes, eventually
from tests.support.shop import SHOP

SERVER, MODEL = shutil.which("llama-server"), os.environ.get("FC_LSP_TEST_GGUF")
QUERY = "total price of an invoice"
# Unlike a tiny model's own template, this has room for tools.
TEMPLATE_WITH_TOOLS = """\
{% if tools %}<|im_start|>system
Tools: {{ tools | tojson }}<|im_end|>
{% endif %}{% for message in messages %}<|im_start|>{{ message.role }}
{{ message.content or '' }}{% for call in message.tool_calls or [] %}<tool_call>
{"name": "{{ call.function.name }}", "arguments": {{ call.function.arguments | tojson }}}
</tool_call>{% endfor %}<|im_end|>
{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant
{% endif %}"""
# What a model that is too weak for the task may cause. Any other notice is a fault of the wire.
WEAKNESS = {"FC_ANSWER_MALFORMED", "FC_ANSWER_EMPTY", "FC_RANGES_REJECTED", "FC_REPLY_CUT"}

pytestmark = [
    pytest.mark.skipif(not (SERVER and MODEL), reason="needs llama-server on PATH and a model in FC_LSP_TEST_GGUF"),
    pytest.mark.timeout(900),
]


@contextmanager
def serving(box, *options):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    def is_ready():
        assert server.poll() is None, log.read_text()
        with suppress(httpx.TransportError):
            return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success

    log = box.home / "llama.log"
    command = [
        SERVER,
        "-m",
        MODEL,
        "--port",
        str(port),
        "--api-key",
        "key",
        "-np",
        "1",
        "-t",
        "1",
        *options,
    ]
    with log.open("w") as output, subprocess.Popen(command, env=box.env, stdout=output, stderr=output) as server:
        try:
            eventually(is_ready, 120)
            box.env |= {"FC_LSP_REMOTE_URL": f"http://127.0.0.1:{port}/v1", "FC_LSP_REMOTE_KEY": "key"}
            box.configure("[remote]\nprovider = 'openai'\ndeadline_seconds = 600")
            box.write(SHOP)
            box.run("remote", "allow")
            yield log
        finally:
            server.kill()


def search_keeping_the_best_local_hit(box):
    best, result = box.run_json("search", QUERY)["hits"][0], box.run_json("search", QUERY, "--deep")
    assert set(codes(result)) <= WEAKNESS
    assert best["path"] in [hit["path"] for hit in result["hits"][:4]]


def test_a_model_without_tools_gets_two_plain_requests(box):
    with serving(box, "-c", "4096") as log:
        search_keeping_the_best_local_hit(box)
        assert log.read_text().count("Chat format") == 3 and "exceeds" not in log.read_text()
        assert "called no tool" in box.run("doctor").stdout
        box.env["FC_LSP_REMOTE_KEY"] = "wrong"
        assert codes(box.run_json("search", QUERY, "--deep")) == ["FC_AUTH_REJECTED"]


def test_a_full_conversation_with_tools_is_accepted_and_no_longer_than_we_count(box):
    """The tiny model makes no calls, so the conversation comes from a scripted one."""
    with Chat() as chat:
        box.env |= chat.env
        box.write(SHOP | WIDE)
        box.run("remote", "allow")
        reads = call(("search", {"query": "price"}), *(("readfile", {"file": path}) for path in list(WIDE)[:3]))
        chat.script(reads, reads, answer(("README.md", 1, 1)))
        assert codes(box.run_json("search", QUERY, "--deep")) == []
    body = chat.requests[-1].body
    with serving(box, "-c", "4096", "--jinja", "--chat-template", TEMPLATE_WITH_TOOLS):
        response = httpx.post(
            f"{box.env['FC_LSP_REMOTE_URL']}/chat/completions",
            json=body | {"max_tokens": 1},
            headers={"Authorization": "Bearer key"},
            timeout=None,
            trust_env=False,
        )
    assert 1500 < response.json()["usage"]["prompt_tokens"] <= 4096 - body["max_tokens"]


def test_a_window_that_is_too_small_is_learnt_from_the_refusal(box):
    with serving(box, "-c", "768", "--jinja", "--chat-template", TEMPLATE_WITH_TOOLS) as log:
        search_keeping_the_best_local_hit(box)
        assert "exceeds" in log.read_text()
