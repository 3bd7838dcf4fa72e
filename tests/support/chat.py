"""A scriptable chat-completions server on loopback.

    with Chat() as chat:
        chat.script(calls(search="login"), answer(("src/auth.py", 1, 3)))
        ...  # start fc-lsp with `chat.env` in its environment, give consent, search
        chat.requests[1].results  # the tool results that it sent

Each request takes the next reply and the last one repeats. A reply may be a function of the request.
"""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.windsurf import SERVICE_TEXT, virtual

KEY = "CANARY-chat-key"


@dataclass
class Reply:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    path: str
    headers: dict
    text: str

    @property
    def body(self):
        return json.loads(self.text)

    @property
    def tools(self):
        return [tool["function"]["name"] for tool in self.body.get("tools", ())]

    @property
    def question(self):
        return next(message["content"] for message in self.body["messages"] if message["role"] == "user")

    @property
    def results(self):
        return [message["content"] for message in self.body["messages"] if message["role"] == "tool"]


def completion(content=None, finish_reason="stop", **message):
    message = {"role": "assistant", "content": content, **message}
    return {"choices": [{"index": 0, "finish_reason": finish_reason, "message": message}]}


def say(*arguments, **options):
    return Reply(completion(*arguments, **options))


def call(*named):
    """Each is a tool's name and its arguments."""
    functions = [{"name": name, "arguments": json.dumps(arguments)} for name, arguments in named]
    return say(
        tool_calls=[{"id": f"id{at}", "type": "function", "function": each} for at, each in enumerate(functions)]
    )


def ranges(*spans):
    return {"ranges": [{"path": virtual(path), "start_line": start, "end_line": end} for path, start, end in spans]}


def answer(*spans):
    return call(("answer", ranges(*spans)))


def error(status, message="", **fields):
    return Reply({"error": {"message": f"{message} {SERVICE_TEXT}", **fields}}, status, {"Retry-After": "0"})


class Chat:
    def __init__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.chat = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        self.env = {
            "FC_LSP_REMOTE_PROVIDER": "openai",
            "FC_LSP_REMOTE_URL": self.url,
            "FC_LSP_REMOTE_MODEL": "test-model",
            "FC_LSP_REMOTE_KEY": KEY,
        }
        self.script(answer())

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def script(self, *replies):
        """Set the replies to come, and forget the requests so far."""
        self._replies, self.requests = list(replies), []

    @property
    def everything_sent(self):
        return "\n".join(request.text for request in self.requests)

    def _take_reply(self, request):
        self.requests.append(request)
        reply = self._replies.pop(0) if len(self._replies) > 1 else self._replies[0]
        return reply(request) if callable(reply) else reply


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        """Keep test output clean."""

    def do_POST(self):
        text = self.rfile.read(int(self.headers["Content-Length"])).decode()
        reply = self.server.chat._take_reply(Request(self.path, dict(self.headers), text))
        body = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
        self.send_response(reply.status)
        for name, value in {**reply.headers, "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
