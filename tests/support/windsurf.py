"""A scriptable stand-in for Windsurf SWE-grep on loopback, in the real wire format.

    with Windsurf() as service:
        service.script(explore(rg("login"), readfile("src/auth.py")), answer(("src/auth.py", 1, 3)))
        ...  # start fc-lsp with `service.env` in its environment, give consent, search
        service.streams[1].prompts[-1]  # the tool results that it sent

Each turn takes the next reply and the last one repeats. A reply may be a function of the request. `stall()` never
answers; `service.wait_until(lambda: service.hangups)` then shows that the client hung up.

Messages go through the `protobuf` runtime and share no code with fc-lsp, so every test also checks its codec.
"""

import base64
import gzip
import json
import select
import struct
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

API_KEY = "devin-session-token$eyJhbGciOiJub25lIn0.eyJ0ZXN0IjoibG9vcGJhY2sifQ.CANARYKEY"
SERVICE_TEXT = "words-from-the-service"

_SCHEMA = {
    "Metadata": "1 string ide_name, 2 string extension_version, 3 string api_key, 4 string locale, 5 string os,"
    "7 string ide_version, 8 string hardware, 12 string extension_name, 21 string user_jwt, 30 bytes marker",
    "ToolCall": "1 string id, 2 string name, 3 string arguments_json",
    "Prompt": "2 int32 source, 3 string prompt, 6 ToolCall* tool_calls, 7 string tool_call_id",
    "JwtRequest": "1 Metadata metadata",
    "JwtResponse": "1 string user_jwt, 2 string custom_api_server_url",
    "LimitRequest": "1 Metadata metadata, 3 string model_uid",
    "LimitResponse": "1 bool has_capacity, 2 string message, 3 int32 messages_remaining, 5 int64 resets_in_seconds",
    "StreamRequest": "1 Metadata metadata, 2 Prompt* chat_message_prompts, 3 string tools_json",
    "StreamResponse": "1 string id, 2 bytes output, 3 ToolCall* tool_calls, 8 double latency, 9 fixed32 count",
}
_CALLS = {
    "/exa.auth_pb.AuthService/GetUserJwt": ("login", "JwtRequest"),
    "/exa.api_server_pb.ApiServerService/CheckUserMessageRateLimit": ("preflight", "LimitRequest"),
    "/exa.api_server_pb.ApiServerService/GetDevstralStream": ("stream", "StreamRequest"),
}


def _message_classes():
    Field = descriptor_pb2.FieldDescriptorProto
    file = descriptor_pb2.FileDescriptorProto(name="windsurf.proto", syntax="proto3")
    for name, fields in _SCHEMA.items():
        message = file.message_type.add(name=name)
        for number, kind, field_name in map(str.split, fields.split(",")):
            label = Field.LABEL_REPEATED if kind.endswith("*") else Field.LABEL_OPTIONAL
            added = message.field.add(name=field_name, number=int(number), label=label)
            if kind.islower():
                added.type = getattr(Field, f"TYPE_{kind.upper()}")
            else:
                added.type, added.type_name = Field.TYPE_MESSAGE, "." + kind.rstrip("*")
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return {name: message_factory.GetMessageClass(pool.FindMessageTypeByName(name)) for name in _SCHEMA}


MESSAGES = _message_classes()


def encode(name, **fields):
    return MESSAGES[name](**fields).SerializeToString()


@dataclass
class Reply:
    """An HTTP response. `then` is what follows the chunks: `end`, `drop` the connection, or `stall`."""

    chunks: list
    status: int | None = 200
    headers: dict = field(default_factory=dict)
    then: str = "end"


@dataclass
class Request:
    call: str
    headers: dict
    payload: bytes
    message: object
    arrived: float

    @property
    def prompts(self):
        return [prompt.prompt for prompt in self.message.chat_message_prompts]

    @property
    def sources(self):
        return [prompt.source for prompt in self.message.chat_message_prompts]

    @property
    def tools(self):
        return [tool["function"]["name"] for tool in json.loads(self.message.tools_json)]


def frame(payload, *, end=False, compress=False):
    payload = gzip.compress(payload) if compress else payload
    return struct.pack(">BI", 2 * end + compress, len(payload)) + payload


def output_frame(output, **options):
    return frame(encode("StreamResponse", output=output), **options)


END = frame(b"{}", end=True)


def stream(*chunks, then="end"):
    headers = {"Content-Type": "application/connect+proto", "Connect-Content-Encoding": "gzip"}
    return Reply(list(chunks), headers=headers, then=then)


def say(text, *, piece=64):
    """Model output in frames of `piece` bytes, every other one compressed."""
    raw = text.encode()
    pieces = [raw[start : start + piece] for start in range(0, len(raw), piece)]
    return stream(*(output_frame(part, compress=index % 2) for index, part in enumerate(pieces)), END)


def call(name, arguments, **options):
    return say(f"{SERVICE_TEXT} [TOOL_CALLS]{name}[ARGS]{json.dumps(arguments)}</s>", **options)


def explore(*commands):
    return call("restricted_exec", {f"command{number}": command for number, command in enumerate(commands, 1)})


def answer(*ranges, **options):
    """Each range is a path, its first line and its last."""
    files = "".join(f'<file path="{virtual(path)}"><range>{start}-{end}</range></file>' for path, start, end in ranges)
    return call("answer", {"answer": f"<ANSWER>{files}</ANSWER>"}, **options)


def virtual(path):
    return path if path.startswith("/") else f"/codebase/{path}".removesuffix("/")


def rg(pattern, path="", **options):
    return {"type": "rg", "pattern": pattern, "path": virtual(path), **options}


def readfile(path, **options):
    return {"type": "readfile", "file": virtual(path), **options}


def tree(path="", **options):
    return {"type": "tree", "path": virtual(path), **options}


def ls(path="", **options):
    return {"type": "ls", "path": virtual(path), **options}


def glob(pattern, path="", **options):
    return {"type": "glob", "pattern": pattern, "path": virtual(path), **options}


def stream_error(code):
    """An error in the end frame, under HTTP 200."""
    return stream(frame(json.dumps({"error": {"code": code, "message": SERVICE_TEXT}}).encode(), end=True))


def http_error(status, code=None, *, retry_after=None):
    body = json.dumps({"code": code, "message": SERVICE_TEXT}) if code else SERVICE_TEXT
    return Reply([body.encode()], status, {} if retry_after is None else {"Retry-After": str(retry_after)})


def stall():
    return Reply([], status=None, then="stall")


def drop():
    return Reply([], status=None, then="drop")


def make_jwt(lifetime=3600, subject="test"):
    claims = json.dumps({"sub": subject, "exp": int(time.time() + lifetime)}).encode()
    return f"eyJhbGciOiJub25lIn0.{base64.urlsafe_b64encode(claims).decode().rstrip('=')}.CANARYJWT"


def login(jwt):
    return Reply([gzip.compress(encode("JwtResponse", user_jwt=jwt))], headers={"Content-Encoding": "gzip"})


def capacity(has_capacity=True, **fields):
    return Reply([encode("LimitResponse", has_capacity=has_capacity, **fields)])


class Windsurf:
    def __init__(self, tls=None):
        """`tls` is a server-side `ssl.SSLContext` with a certificate for 127.0.0.1."""
        self._changed = threading.Condition()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.service = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}"
        self.env = {"FC_LSP_REMOTE_URL": self.url, "WINDSURF_API_KEY": API_KEY}
        self.closed = False
        self.connections = 0
        self.script(answer())

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closed = True
        self._server.shutdown()
        self._server.server_close()

    def script(self, *turns, logins=(), preflights=()):
        """Set the replies to come, and forget the requests so far."""
        with self._changed:
            self._replies = {
                "stream": list(turns),
                "login": list(logins or [login(make_jwt())]),
                "preflight": list(preflights or [capacity()]),
            }
            self.requests = []
            self.hangups = 0

    @property
    def calls(self):
        return [request.call for request in self.requests]

    @property
    def streams(self):
        return [request for request in self.requests if request.call == "stream"]

    @property
    def everything_sent(self):
        """Headers and uncompressed bodies of all requests."""
        return "\n".join(f"{request.headers}{request.payload.decode(errors='replace')}" for request in self.requests)

    def wait_until(self, condition, timeout=60):
        with self._changed:
            assert self._changed.wait_for(condition, timeout), f"the service saw only {self.calls}"

    def _take_reply(self, request):
        with self._changed:
            self.requests.append(request)
            replies = self._replies[request.call]
            reply = replies.pop(0) if len(replies) > 1 else replies[0]
            self._changed.notify_all()
        return reply(request) if callable(reply) else reply

    def _count_hangup(self):
        with self._changed:
            self.hangups += 1
            self._changed.notify_all()


class _Server(ThreadingHTTPServer):
    def verify_request(self, request, client_address):
        self.service.connections += 1
        return True


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        try:
            super().handle()
        except ConnectionError:
            self.close_connection = True

    def log_message(self, *_):
        """Keep test output clean."""

    def do_POST(self):
        reply = self.server.service._take_reply(self._read_request())
        try:
            self._send(reply)
        except ConnectionError:
            self.close_connection = True
            self.server.service._count_hangup()

    def _send(self, reply):
        if reply.status:
            self.send_response(reply.status, SERVICE_TEXT)
            for name, value in {**reply.headers, "Transfer-Encoding": "chunked"}.items():
                self.send_header(name, value)
            self.end_headers()
        self.wfile.write(b"".join(b"%x\r\n%s\r\n" % (len(chunk), chunk) for chunk in reply.chunks if chunk))
        if reply.then == "end":
            self.wfile.write(b"0\r\n\r\n")
            return
        self.close_connection = True
        while reply.then == "stall" and not self.server.service.closed:
            if select.select([self.connection], [], [], 0.05)[0]:
                self.server.service._count_hangup()
                return

    def _read_request(self):
        name, schema = _CALLS[self.path]
        size = int(self.headers["Content-Length"])
        payload = self.rfile.read(size)
        if len(payload) < size:
            raise ConnectionError("The client hung up while sending.")
        if name == "stream":
            assert struct.unpack(">BI", payload[:5]) == (1, len(payload) - 5)
            payload = gzip.decompress(payload[5:])
        elif self.headers["Content-Encoding"] == "gzip":
            payload = gzip.decompress(payload)
        return Request(name, dict(self.headers), payload, MESSAGES[schema].FromString(payload), time.monotonic())
