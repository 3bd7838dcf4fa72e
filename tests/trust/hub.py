"""As much of a model hub as a download needs, on loopback."""

import hashlib
import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

NAME = "tests/model"
_PADDING = 1_200_000
_HELD_BACK = 500


class Hub(ThreadingHTTPServer):
    """The tokenizer is padded, and stops short of its end until `release` is set."""

    def __init__(self, model, commit="a" * 40):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files = {path.relative_to(model).as_posix(): path.read_bytes() for path in model.rglob("*.*")}
        self.files["tokenizer.json"] += b" " * _PADDING
        self.commit = commit
        self.requests = []
        self.headers = []
        self.refuses = False
        self.token = None  # If set, the model is private.
        self.pause = 0  # Seconds between two blocks of a file.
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
            head, tail = body[:-_HELD_BACK], body[-_HELD_BACK:]
            for start in range(0, len(head), 50_000):
                self.wfile.write(head[start : start + 50_000])
                time.sleep(self.server.pause)
            if len(body) > _PADDING:
                self.server.release.wait()
            self.wfile.write(tail)

    def do_HEAD(self):
        hub, path = self.server, self.path.partition("?")[0]
        hub.requests.append(path)
        hub.headers.append(self.headers)
        if "/tree/" in path:
            entries = [
                {"type": "file", "path": name, "size": len(data), "oid": _tag(data)} for name, data in hub.files.items()
            ]
            body = json.dumps(entries).encode()
        elif path.startswith("/api/"):
            body = json.dumps(
                {"id": NAME, "sha": hub.commit, "siblings": [{"rfilename": name} for name in hub.files]}
            ).encode()
        else:
            body = hub.files.get(path.partition("/resolve/")[2].partition("/")[2], b"")
        is_stranger = hub.token and self.headers["Authorization"] != f"Bearer {hub.token}"
        self.send_response(403 if hub.refuses else 401 if is_stranger else 200)
        for name, value in {
            "Content-Length": len(body),
            "ETag": f'"{_tag(body)}"',
            "X-Repo-Commit": hub.commit,
        }.items():
            self.send_header(name, value)
        self.end_headers()
        return body

    def log_message(self, *arguments):
        pass


def _tag(data):
    return hashlib.sha1(data).hexdigest()
