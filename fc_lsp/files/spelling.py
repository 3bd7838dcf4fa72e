"""One name for a file on macOS, which opens it under any case or accent form, and whose `realpath` keeps both."""

import os
import unicodedata
from contextlib import suppress
from functools import lru_cache


def spelt_as_on_disk(path: str) -> str:
    folder, name = os.path.split(path)
    if not name:
        return path
    folder = spelt_as_on_disk(folder)
    with suppress(OSError):
        os.lstat(os.path.join(folder, name))
        name = _listed_name(folder, name, os.stat(folder).st_mtime_ns)
    return os.path.join(folder, name)


@lru_cache(maxsize=1024)
def _listed_name(folder: str, name: str, _folder_version: int) -> str:
    names = os.listdir(folder)
    return name if name in names else next((each for each in names if _folded(each) == _folded(name)), name)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()
