"""Finds a model: in a folder, in the hub's cache, or by one download."""

import os
import re
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, Literal, TypeVar

import msgspec
import xxhash

from fc_lsp import storage
from fc_lsp.embedding import hub
from fc_lsp.embedding.model import MODEL_FILES, Model, ModelError

ModelState = Literal["loading", "loaded", "missing", "off"]
Loaded = TypeVar("Loaded")

_HUB_NAME = re.compile(r"\w[\w.-]*(?:/\w[\w.-]*)?")
_RETRY_SECONDS = 24 * 3600
# A network that swallows packets must not keep the server from becoming ready.
_STALL_SECONDS = 20
# A failure says nothing of a run in which one of these differs.
_HUB_VARIABLES = ("HF_HUB_OFFLINE", "HF_ENDPOINT", "HF_HOME", "HF_HUB_CACHE", "HTTPS_PROXY", "https_proxy")


@dataclass(frozen=True)
class ModelSpec(Generic[Loaded]):
    variable: str  # Names another model, by folder or hub name, or says `off`.
    default: str
    files: tuple[str, ...]  # What to download, where the model has it.
    load: Callable[[str], Loaded]  # Given a folder. Raises `ModelError` if it holds no usable model.
    revision: str | None = None  # The commit of the default model. Any other is taken at its newest.
    fallback_files: tuple[str, ...] = ()  # What to download if the model lacks the first of `files`.


EMBEDDING = ModelSpec("SEMBLE_MODEL_NAME", "minishlab/potion-code-16M-v2", MODEL_FILES, Model)


class _Note(msgspec.Struct):
    """How the last look at the hub ended, which spares later runs both the import and the wait."""

    folder: str = ""
    problem: str = ""
    time: float = 0
    snapshots: str = ""  # Where another program's download would put the model.


class ModelSource(Generic[Loaded]):
    """Loads on a thread of its own, which calls `on_change` whenever the state or the progress changes."""

    def __init__(self, spec: ModelSpec[Loaded], on_change: Callable[[], None] = lambda: None) -> None:
        self.name = os.environ.get(spec.variable, "").strip() or spec.default
        self.model: Loaded | None = None
        self.state: ModelState = "off" if self.name.lower() == "off" else "loading"
        self.problem = ""
        self.downloaded_bytes = 0
        self._spec, self._on_change = spec, on_change
        self._revision = spec.revision if self.name == spec.default else None
        # Set once the model is loaded, given up on, or known to need a download.
        self._looked_locally = threading.Event()
        self._settled = threading.Event()
        self._settled.set()
        self._settling = threading.Lock()
        inputs = (self.name, self._revision, spec.files, *map(os.environ.get, _HUB_VARIABLES))
        self._note_file = storage.cache_dir() / "models" / xxhash.xxh3_64_hexdigest(repr(inputs).encode())

    def start(self, retry: bool = False) -> None:
        """`retry` tries a download even if one failed lately."""
        if self.state == "off":
            self._looked_locally.set()
            return
        self._looked_locally.clear()
        self._settled.clear()
        self.state, self.downloaded_bytes = "loading", 0
        threading.Thread(target=self._load, args=(retry,), name="model", daemon=True).start()

    def local_model(self) -> Loaded | None:
        """Once started, waits for a model that is on this machine, but not for a download."""
        self._looked_locally.wait()
        return self.model

    def has_looked_locally(self, within_seconds: float) -> bool:
        return self._looked_locally.wait(within_seconds)

    def has_settled(self, within_seconds: float) -> bool:
        """False while a load that has been started goes on."""
        return self._settled.wait(within_seconds)

    def give_up(self, problem: str) -> None:
        """For a model that fails in use."""
        self.model = None
        self._settle(None, problem)

    def _load(self, retry: bool) -> None:
        try:
            self._settle(self._find(retry))
        except Exception as error:  # Whatever it was, indexing is waiting for this thread.
            self._settle(None, str(error))

    def _settle(self, model: Loaded | None, problem: str = "") -> None:
        """The first model to arrive stays: a download that was given up on may finish beside a second one."""
        with self._settling:
            if self.model is None:
                self.model, self.problem, self.state = model, problem, "missing" if model is None else "loaded"
        self._looked_locally.set()
        self._settled.set()
        self._on_change()

    def _find(self, retry: bool) -> Loaded:
        location = os.path.expanduser(self.name)
        # The default name must not be taken for a folder of the workspace.
        if self.name != self._spec.default and os.path.isdir(location):
            return self._spec.load(os.path.abspath(location))
        if not _HUB_NAME.fullmatch(self.name):
            raise ModelError("there is no such folder")
        note = _Note()
        with suppress(OSError, ValueError, msgspec.DecodeError):
            note = msgspec.json.decode(self._note_file.read_bytes(), type=_Note)
        fetched_by_others = Path(note.snapshots).glob(self._revision or "*") if note.snapshots else ()
        for folder in [note.folder] if note.folder else fetched_by_others:
            with suppress(ModelError):
                return self._spec.load(str(folder))
        if note.problem and not retry and 0 <= time.time() - note.time < _RETRY_SECONDS:
            raise ModelError(note.problem)
        try:
            return self._from_hub()
        except ModelError as error:
            self._note_failure(str(error))
            raise

    def _from_hub(self) -> Loaded:
        cached = hub.cached_folder(self.name, self._revision, self._spec.files)
        if cached:
            with suppress(ModelError):
                return self._load_and_note(cached)
        self._looked_locally.set()
        self._on_change()
        finished = threading.Event()
        threading.Thread(target=self._watch_for_stall, args=(finished,), name="download", daemon=True).start()
        try:
            folder = self._download(self._spec.files, again=bool(cached))
            if self._spec.fallback_files and not Path(folder, self._spec.files[0]).exists():
                folder = self._download(self._spec.fallback_files, again=bool(cached))
        finally:
            finished.set()
        return self._load_and_note(folder)

    def _download(self, files: tuple[str, ...], again: bool) -> str:
        earlier = self.downloaded_bytes
        return hub.download(
            self.name,
            self._revision,
            files,
            again=again,
            may_be_private=self.name != self._spec.default,
            on_bytes=lambda received: self._note_progress(earlier + received),
        )

    def _note_progress(self, received: int) -> None:
        before, self.downloaded_bytes = self.downloaded_bytes, max(self.downloaded_bytes, received)
        if self.downloaded_bytes // 100_000 != before // 100_000:
            self._on_change()

    def _watch_for_stall(self, finished: threading.Event) -> None:
        """Nobody waits for a stalled download, but its model is still taken if it does finish."""
        received = 0
        while not finished.wait(_STALL_SECONDS):
            if self.downloaded_bytes == received:
                self._note_failure(problem := "its download stalled")
                self._settle(None, problem)
                return
            received = self.downloaded_bytes

    def _load_and_note(self, folder: str) -> Loaded:
        model = self._spec.load(folder)
        self._write_note(_Note(folder=folder))
        return model

    def _note_failure(self, problem: str) -> None:
        self._write_note(_Note(problem=problem, time=time.time(), snapshots=hub.snapshots_folder(self.name)))

    def _write_note(self, note: _Note) -> None:
        with suppress(OSError, UnicodeError), storage.replacing(self._note_file) as file:
            file.write(msgspec.json.encode(note))
