"""Finds the embedding model: in a folder, in the hub's cache, or by one download."""

import io
import logging
import os
import re
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import msgspec
import xxhash

from fc_lsp import storage
from fc_lsp.embedding.model import MODEL_FILES, Model, ModelError

DEFAULT_MODEL = "minishlab/potion-code-16M-v2"
_HUB_NAME = re.compile(r"\w[\w.-]*(?:/\w[\w.-]*)?")
_RETRY_SECONDS = 24 * 3600
# A network that swallows packets must not keep the server from becoming ready.
_STALL_SECONDS = 20
# A failure says nothing of a run in which one of these differs.
_HUB_VARIABLES = ("HF_HUB_OFFLINE", "HF_ENDPOINT", "HF_HOME", "HF_HUB_CACHE", "HTTPS_PROXY", "https_proxy")


class _Note(msgspec.Struct):
    """How the last look at the hub ended, which spares later runs both the import and the wait."""

    folder: str = ""
    problem: str = ""
    time: float = 0
    snapshots: str = ""  # Where another program's download would put the model.


class ModelSource:
    def __init__(self, on_change: Callable[[], None]) -> None:
        self.name = os.environ.get("SEMBLE_MODEL_NAME", "").strip() or DEFAULT_MODEL
        self.model: Model | None = None
        self.state: Literal["loading", "loaded", "missing"] = "loading"
        self.problem = ""
        self.downloaded_bytes = 0
        # Set once the model is loaded, given up on, or known to need a download.
        self._looked_locally = threading.Event()
        self._on_change = on_change
        key = xxhash.xxh3_64_hexdigest(repr((self.name, *map(os.environ.get, _HUB_VARIABLES))).encode())
        self._note_file = storage.cache_dir() / "models" / key

    def start(self, retry: bool = False) -> None:
        """`retry` tries a download even if one failed lately."""
        self.state, self.downloaded_bytes = "loading", 0
        threading.Thread(target=self._load, args=(retry,), name="model", daemon=True).start()

    def local_model(self) -> Model | None:
        """Waits for a model that is on this machine, but not for a download."""
        self._looked_locally.wait()
        return self.model

    def _load(self, retry: bool) -> None:
        try:
            self.model, self.state, self.problem = self._find(retry), "loaded", ""
        except Exception as error:  # Whatever it was, indexing is waiting for this thread.
            self.problem, self.state = str(error), "missing"
        self._looked_locally.set()
        self._on_change()

    def _find(self, retry: bool) -> Model:
        location = os.path.expanduser(self.name)
        # The default name must not be taken for a folder of the workspace.
        if self.name != DEFAULT_MODEL and os.path.isdir(location):
            return Model(os.path.abspath(location))
        if not _HUB_NAME.fullmatch(self.name):
            raise ModelError("there is no such folder")
        note = _Note()
        with suppress(OSError, ValueError, msgspec.DecodeError):
            note = msgspec.json.decode(self._note_file.read_bytes(), type=_Note)
        for folder in [note.folder] if note.folder else Path(note.snapshots).glob("*") if note.snapshots else ():
            with suppress(ModelError):
                return Model(str(folder))
        if note.problem and not retry and 0 <= time.time() - note.time < _RETRY_SECONDS:
            raise ModelError(note.problem)
        try:
            model = self._from_hub()
        except ModelError as error:
            self._remember(_Note(problem=str(error), time=time.time(), snapshots=self._snapshots()))
            raise
        self._remember(_Note(folder=model.folder))
        return model

    def _snapshots(self) -> str:
        from huggingface_hub import constants

        return os.path.join(constants.HF_HUB_CACHE, "--".join(("models", *self.name.split("/"))), "snapshots")

    def _from_hub(self) -> Model:
        from huggingface_hub import try_to_load_from_cache

        damaged = False
        cached = try_to_load_from_cache(self.name, MODEL_FILES[0])
        if isinstance(cached, str):
            try:
                return Model(os.path.dirname(cached))
            except ModelError:
                damaged = True
        self._looked_locally.set()
        self._on_change()
        result: list[str | Exception] = []
        download = threading.Thread(target=self._download, args=(damaged, result), name="download", daemon=True)
        download.start()
        progress = -1
        while download.is_alive() and self.downloaded_bytes != progress:
            progress = self.downloaded_bytes
            download.join(_STALL_SECONDS)
        if not result:
            raise ModelError("its download stalled")
        if isinstance(result[0], Exception):
            raise ModelError(f"it could not be downloaded ({type(result[0]).__name__})")
        return Model(result[0])

    def _download(self, again: bool, result: list[str | Exception]) -> None:
        from huggingface_hub import snapshot_download
        from tqdm.auto import tqdm

        source = self

        class Progress(tqdm):  # type: ignore[type-arg]
            def __init__(self, *arguments: Any, **options: Any) -> None:
                options.pop("name", None)
                options.update(file=io.StringIO(), disable=False, mininterval=0, miniters=1)
                super().__init__(*arguments, **options)

            def display(self, msg: str | None = None, pos: int | None = None) -> None:
                if self.unit == "B":
                    source.downloaded_bytes = max(source.downloaded_bytes, int(self.n))
                    source._on_change()

        # Left alone, tqdm makes a lock for processes, and with it a helper process.
        Progress.set_lock(threading.RLock())
        logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
        try:
            folder = snapshot_download(self.name, allow_patterns=MODEL_FILES, force_download=again, tqdm_class=Progress)
            result.append(str(folder))
        except Exception as error:  # The hub client has no common base for its errors.
            result.append(error)

    def _remember(self, note: _Note) -> None:
        with suppress(OSError, UnicodeError), storage.replacing(self._note_file) as file:
            file.write(msgspec.json.encode(note))
