"""As much of a model hub as a download needs, on loopback."""

import hashlib
import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

NAME = "tests/model"
_COMMIT = "a" * 40
# The hub's client reports progress in blocks of up to this size.
_BLOCK = 10 << 20


class Hub(ThreadingHTTPServer):
    """The tokenizer is padded, and stops short of its end until `release` is set."""

    def __init__(self, model):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files = {path.name: path.read_bytes() for path in model.iterdir()}
        self.files["tokenizer.json"] += b" " * (_BLOCK + 1000)
        self.requests = []
        self.refuses = False
        self.release = threading.Event()
        self.release.set()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def stop(self):
        self.release.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        with suppress(ConnectionError):
            body = self.do_HEAD()
            self.wfile.write(body[: _BLOCK + 500])
            if len(body) > _BLOCK:
                self.server.release.wait()
            self.wfile.write(body[_BLOCK + 500 :])

    def do_HEAD(self):
        hub, path = self.server, self.path.partition("?")[0]
        hub.requests.append(path)
        if "/tree/" in path:
            entries = [
                {"type": "file", "path": name, "size": len(data), "oid": _tag(data)} for name, data in hub.files.items()
            ]
            body = json.dumps(entries).encode()
        elif path.startswith("/api/"):
            body = json.dumps(
                {"id": NAME, "sha": _COMMIT, "siblings": [{"rfilename": name} for name in hub.files]}
            ).encode()
        else:
            body = hub.files.get(path.rpartition("/")[2], b"")
        self.send_response(403 if hub.refuses else 200)
        for name, value in {"Content-Length": len(body), "ETag": f'"{_tag(body)}"', "X-Repo-Commit": _COMMIT}.items():
            self.send_header(name, value)
        self.end_headers()
        return body

    def log_message(self, *arguments):
        pass


def _tag(data):
    return hashlib.sha1(data).hexdigest()
