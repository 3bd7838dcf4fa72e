"""A small synchronous LSP client over standard input and output."""

import itertools
import json
import os
import subprocess
import tempfile
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self, TypeVar

T = TypeVar("T")
Handler = Callable[[Any], Any]


class RpcError(Exception):
    """An error response. A handler may raise it to send one."""

    def __init__(self, code: int, message: str, data: Any = None) -> None:
        super().__init__(f"{message} ({code})")
        self.code, self.message, self.data = code, message, data


class ServerGoneError(Exception):
    """The server's output ended, or held something other than LSP."""


def frame(body: bytes) -> bytes:
    return b"Content-Length: %d\r\n\r\n%b" % (len(body), body)


class Client:
    """Runs one server. `handlers` answer its requests by method; any other request is answered with null."""

    def __init__(
        self,
        command: Sequence[str],
        *,
        env: Mapping[str, str] | None = None,
        cwd: Path | str | None = None,
        handlers: Mapping[str, Handler] | None = None,
        timeout: float = 60,
    ) -> None:
        self.handlers = dict(handlers or {})
        self.timeout = timeout
        self.notifications: list[tuple[str, Any]] = []
        self.server_requests: list[tuple[str, Any]] = []
        # Not yet collected, by id. The answer to a message that could not be parsed has the id None.
        self.responses: dict[Any, dict[str, Any]] = {}
        self._ids = itertools.count(1)
        self._arrival = threading.Condition()
        self._writing = threading.Lock()
        self._end_reason = ""
        self._log = tempfile.TemporaryFile("a+b")  # noqa: SIM115
        self._final_log = ""
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._log, env=env, cwd=cwd
        )
        threading.Thread(target=self._read_messages, daemon=True).start()

    def initialize(self, *folders: Path, **params: Any) -> Any:
        """The handshake. Keyword arguments add to or replace the params of `initialize`."""
        defaults = {
            "processId": os.getpid(),
            "rootUri": folders[0].as_uri() if folders else None,
            "workspaceFolders": [{"uri": folder.as_uri(), "name": folder.name} for folder in folders] or None,
            "capabilities": {},
        }
        result = self.request("initialize", defaults | params)
        self.notify("initialized", {})
        return result

    def request(self, method: str, params: Any = None, timeout: float | None = None) -> Any:
        return self.result(self.send(method, params), timeout)

    def send(self, method: str, params: Any = None) -> int:
        """Send a request without waiting. Pass the id to `result` or `cancel`."""
        request_id = next(self._ids)
        self._call({"id": request_id, "method": method}, params)
        return request_id

    def result(self, request_id: Any, timeout: float | None = None) -> Any:
        response = self.wait_until(lambda: self.responses.pop(request_id, None), timeout)
        if error := response.get("error"):
            raise RpcError(error["code"], error["message"], error.get("data"))
        return response.get("result")

    def cancel(self, request_id: int) -> None:
        self.notify("$/cancelRequest", {"id": request_id})

    def notify(self, method: str, params: Any = None) -> None:
        self._call({"method": method}, params)

    def send_raw(self, data: bytes) -> None:
        """Write bytes as they are; `frame` adds a header to a body."""
        with self._writing:
            self.process.stdin.write(data)
            self.process.stdin.flush()

    def received(self, method: str) -> list[Any]:
        """The params of every such notification so far."""
        return [params for name, params in self.notifications if name == method]

    def wait_until(self, condition: Callable[[], T | None], timeout: float | None = None) -> T:
        """The first true value of `condition`, which is tried now and after each message. It must not send."""
        with self._arrival:
            value = condition()

            def settled() -> bool:
                nonlocal value
                value = value or condition()
                return bool(value or self._end_reason)

            if not self._arrival.wait_for(settled, self.timeout if timeout is None else timeout):
                raise TimeoutError(f"The server kept us waiting. Its log:\n{self.stderr}")
        if not value:
            raise ServerGoneError(f"{self._end_reason}. Its log:\n{self.stderr}")
        return value

    def wait_for_status(self, accept: Callable[[Any], object], timeout: float | None = None) -> Any:
        """The present `fc/status` if it is accepted, or else the first such one that the server pushes."""
        seen = len(self.notifications)
        if accept(status := self.request("fc/status", {}, timeout)):
            return status

        def pushed() -> Any:
            news = self.notifications[seen:]
            return next((params for name, params in news if name == "fc/statusChanged" and accept(params)), None)

        return self.wait_until(pushed, timeout)

    def wait_ready(self, timeout: float | None = None) -> Any:
        return self.wait_for_status(lambda status: status["state"] == "ready", timeout)

    @property
    def stderr(self) -> str:
        if self._log.closed:
            return self._final_log
        self._log.seek(0)
        return self._log.read().decode(errors="replace")

    def close(self) -> int:
        """Shut the server down, by force if it does not go, and return its exit status."""
        with suppress(OSError, ValueError, RpcError, ServerGoneError, subprocess.TimeoutExpired):
            self.request("shutdown", timeout=15)
            self.notify("exit")
            self.process.stdin.close()
            self.process.wait(15)
        self.process.kill()
        with suppress(OSError):
            self.process.stdin.close()
        self.process.wait()
        self._final_log = self.stderr
        self._log.close()
        return self.process.returncode

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        self.close()
        if isinstance(error, RpcError):
            error.add_note(f"The server's log:\n{self.stderr}")

    def _call(self, message: dict[str, Any], params: Any) -> None:
        self._write(message if params is None else message | {"params": params})

    def _write(self, message: dict[str, Any]) -> None:
        self.send_raw(frame(json.dumps({"jsonrpc": "2.0"} | message).encode()))

    def _read_messages(self) -> None:
        reason, length = "The server closed its output", 0
        with self.process.stdout as stream:
            try:
                for line in stream:
                    if line.lower().startswith(b"content-length:"):
                        length = int(line.partition(b":")[2])
                    elif line == b"\r\n":
                        self._receive(json.loads(stream.read(length)))
                    elif not line.lower().startswith(b"content-type:"):
                        raise ValueError(line)
            except ValueError as error:
                reason = f"The server wrote something other than LSP: {error}"
        with self._arrival:
            self._end_reason = reason
            self._arrival.notify_all()

    def _receive(self, message: dict[str, Any]) -> None:
        with self._arrival:
            if "method" not in message:
                self.responses[message.get("id")] = message
            elif "id" not in message:
                self.notifications.append((message["method"], message.get("params")))
            else:
                self.server_requests.append((message["method"], message.get("params")))
                # In a thread of its own, so that a handler may wait and reading goes on.
                threading.Thread(target=self._answer, args=(message,), daemon=True).start()
            self._arrival.notify_all()

    def _answer(self, request: dict[str, Any]) -> None:
        handler = self.handlers.get(request["method"], lambda _: None)
        try:
            outcome = {"result": handler(request.get("params"))}
        except RpcError as error:
            outcome = {"error": {"code": error.code, "message": error.message}}
        with suppress(OSError, ValueError):  # The server may be gone by now.
            self._write({"id": request["id"]} | outcome)
