"""An empty home, a workspace, and the real server and command run inside them."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.harness.client import Client

COMMAND = [sys.executable, "-P", "-m", "fc_lsp"]
_INHERITED = ("PATH", "LANG", "SYSTEMROOT", "TEMP", "TMP", "TMPDIR", "PATHEXT", "LD_LIBRARY_PATH")


def write_files(folder, files):
    """Text is written as UTF-8 with its line ends as given."""
    for path, content in files.items():
        file = Path(folder, path)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def eventually(condition, timeout=30):
    """For states that nothing announces, such as a process ending."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, "the state was never reached"
        time.sleep(0.02)
    return value


class Editor(Client):
    """A client with the verbs of someone at an editor. Paths are relative to `root`."""

    root = None

    def uri(self, path):
        return (self.root / path).as_uri()

    def search(self, query, **params):
        return self.request("fc/search", {"query": query, "wait": True} | params)

    def paths(self, query, **params):
        """The distinct files of the hits, best first."""
        return list(dict.fromkeys(hit["path"] for hit in self.search(query, **params)["hits"]))

    def related(self, path, line, **params):
        """`line` counts from 1."""
        at = {"line": line - 1, "character": 0}
        where = {"textDocument": {"uri": self.uri(path)}, "range": {"start": at, "end": at}, "wait": True}
        return self.request("fc/related", where | params)

    def execute(self, command, *arguments):
        return self.request("workspace/executeCommand", {"command": command, "arguments": list(arguments)})

    def why(self, path):
        return self.request("fc/status", {"uri": self.uri(path)})["file"]

    def open(self, path, text):
        document = {"uri": self.uri(path), "languageId": "", "version": 1, "text": text}
        self.notify("textDocument/didOpen", {"textDocument": document})

    def change(self, path, *changes):
        document = {"uri": self.uri(path), "version": 2}
        self.notify("textDocument/didChange", {"textDocument": document, "contentChanges": list(changes)})

    def save(self, path):
        self.notify("textDocument/didSave", {"textDocument": {"uri": self.uri(path)}})

    def close_document(self, path):
        self.notify("textDocument/didClose", {"textDocument": {"uri": self.uri(path)}})


class Sandbox:
    """Change `env` or `command` before starting anything that should see the change."""

    def __init__(self, folder, model, grammars):
        self.home, self.root, self.cache = folder / "home", folder / "project", folder / "cache"
        self.home.mkdir()
        self.root.mkdir()
        self.env = {name: os.environ[name] for name in _INHERITED if name in os.environ} | {
            **dict.fromkeys(("HOME", "USERPROFILE"), str(self.home)),
            **dict.fromkeys(("XDG_CONFIG_HOME", "APPDATA", "WIN_PD_OVERRIDE_APPDATA"), str(self.home / ".config")),
            **dict.fromkeys(("LOCALAPPDATA", "WIN_PD_OVERRIDE_LOCAL_APPDATA"), str(self.home / ".config")),
            "FC_LSP_CACHE_DIR": str(self.cache),
            "SEMBLE_MODEL_NAME": str(model),
            "FC_LSP_REFINE_MODEL": "off",
            "SEMBLE_GRAMMARS_CACHE_DIR": str(grammars),
            "HF_HUB_OFFLINE": "1",
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        self.command = COMMAND
        self._editors = []

    def write(self, files):
        return write_files(self.root, files)

    def configure(self, text):
        """Write the user's config.toml."""
        write_files(self.home / ".config/fc-lsp", {"config.toml": text})

    def launch(self, *arguments, handlers=None, command=None):
        """A server that has not been initialized."""
        editor = Editor([*(command or self.command), *arguments], env=self.env, cwd=self.root, handlers=handlers)
        editor.root = self.root
        self._editors.append(editor)
        return editor

    def serve(self, files=None, *, folders=None, arguments=(), handlers=None, ready=True, **params):
        """A server on the workspace. Other keywords are params of `initialize`; its result is `.description`."""
        self.write(files or {})
        editor = self.launch(*arguments, handlers=handlers)
        editor.description = editor.initialize(*([self.root] if folders is None else folders), **params)
        if ready:
            editor.wait_ready()
        return editor

    def run(self, *arguments, cwd=None):
        command = [*self.command, *map(str, arguments)]
        return subprocess.run(
            command, env=self.env, cwd=cwd or self.root, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8"
        )

    def run_json(self, *arguments):
        done = self.run(*arguments, "--json")
        assert done.returncode in (0, 1), done.stderr
        return json.loads(done.stdout)

    def git(self, *arguments, cwd=None):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "init.defaultBranch=main"]
        command = ["git", *identity, *map(str, arguments)]
        return subprocess.run(
            command, env=self.env, cwd=cwd or self.root, check=True, capture_output=True
        ).stdout.decode()

    def close(self):
        for editor in self._editors:
            if editor.process.returncode is None:
                editor.close()
        for editor in self._editors:
            assert "Traceback" not in editor.stderr


def codes(result):
    return [notice["code"] for notice in result["notices"]]
