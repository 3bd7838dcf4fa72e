"""The servers under comparison, each run with an empty home and a cache folder of its own."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import msgspec
import tomlkit
from semble_grammars.cache import cache_dir as grammar_dir

from benchmarks.harness.client import Client
from benchmarks.harness.metrics import Place
from fc_lsp.deep.codes import RemoteError
from fc_lsp.deep.providers.windsurf.credentials import discover
from fc_lsp.deep.recipient import chosen_url, recipient_of
from fc_lsp.settings import load_settings, require_valid

PROJECT = Path(__file__).resolve().parents[2]
_PRIVATE_VARIABLES = ("XDG_", "HF_", "SEMBLE_", "FC_LSP_", "WINDSURF_", "WS_", "PYTHONDONTWRITEBYTECODE")
_LONGEST_INDEXING = 3600
_CHANGED, _DELETED = 2, 3


class Server(NamedTuple):
    name: str
    module: str
    model: Path | None
    refiner: Path | None = None
    project: Path = PROJECT
    variables: tuple[tuple[str, str], ...] = ()
    config: str = ""

    def environment(self, state: Path) -> dict[str, str]:
        """`state` holds the home and the cache: a second start with the same one is a restart."""
        home = state / "home"
        home.mkdir(parents=True, exist_ok=True)
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(_PRIVATE_VARIABLES)}
        if self.config:
            (home / "config/fc-lsp").mkdir(parents=True, exist_ok=True)
            (home / "config/fc-lsp/config.toml").write_text(self.config, encoding="utf-8")
            inherited |= dict.fromkeys(["XDG_CONFIG_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"], str(home / "config"))
        return inherited | {
            **dict.fromkeys(["HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"], str(home)),
            **dict.fromkeys(["FC_LSP_CACHE_DIR", "SEMBLE_CACHE_LOCATION"], str(state / "cache")),
            "SEMBLE_GRAMMARS_CACHE_DIR": str(grammar_dir()),
            "SEMBLE_MODEL_NAME": str(self.model or state / "no-model"),
            "FC_LSP_REFINE_MODEL": str(self.refiner or "off"),
            "PYTHONPATH": str(self.project),
            "HF_HUB_OFFLINE": "1",
            **dict(self.variables),
        }

    def start(self, state: Path) -> Client:
        command = [sys.executable, "-m", self.module]
        return Client(command, env=self.environment(state), cwd=self.project, timeout=_LONGEST_INDEXING)

    def await_ready(self, client: Client) -> None:
        found, expected = client.wait_ready()["model"]["state"], "loaded" if self.model else "missing"
        if found != expected:
            raise RuntimeError(f"The model of {self.name} is {found}, not {expected}.\n{client.stderr}")

    @contextmanager
    def serving(self, folder: Path, state: Path) -> Iterator[Client]:
        with self.start(state) as client:
            client.initialize(folder)
            self.await_ready(client)
            yield client


def semble(model: Path) -> Server:
    return Server("Semble", "benchmarks.harness.baseline", model)


def fc_lsp(model: Path | None, refiner: Path | None = None, project: Path = PROJECT) -> Server:
    return Server("fc-lsp" if model else "fc-lsp, no model", "fc_lsp", model, refiner, project)


def with_own_provider(server: Server) -> Server:
    """With the user's own settings and key for deep search. Consent stays in the scratch home."""
    remote = require_valid(load_settings()).remote
    wanted = ("FC_LSP_REMOTE_", "WS_", remote.key_variable)
    variables = {name: value for name, value in os.environ.items() if name.startswith(wanted)}
    try:
        if recipient_of(remote).provider == "windsurf":
            variables["WINDSURF_API_KEY"] = discover(is_url_chosen=bool(chosen_url(remote))).require().key
    except RemoteError as error:
        sys.exit(error.notice("Windsurf").message)
    chosen = {name: value for name, value in msgspec.to_builtins(remote).items() if value and name != "deny"}
    return server._replace(variables=tuple(variables.items()), config=tomlkit.dumps({"remote": chosen}))


@contextmanager
def scratch(parent: Path | None = None) -> Iterator[Path]:
    if parent:
        parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=parent, prefix="scratch-") as folder:
        yield Path(folder).resolve()


def places(result: dict[str, Any]) -> list[Place]:
    return [Place(hit["path"], hit["startLine"], hit["endLine"]) for hit in result["hits"]]


def search(client: Client, query: str, **options: Any) -> list[Place]:
    return places(client.request("fc/search", {"query": query, **options}))


def announce_changes(client: Client, files: Iterable[Path]) -> None:
    """Tell the server of files that were written or deleted, and wait until it has indexed them."""
    changes = [{"uri": file.as_uri(), "type": _CHANGED if file.exists() else _DELETED} for file in files]
    client.notify("workspace/didChangeWatchedFiles", {"changes": changes})
    search(client, "ready", wait=True, refine=False)


def cursor_at(file: Path, line: int) -> dict[str, Any]:
    """The params of `fc/related` for a 1-based line."""
    position = {"line": line - 1, "character": 0}
    return {"textDocument": {"uri": file.as_uri()}, "range": {"start": position, "end": position}}
