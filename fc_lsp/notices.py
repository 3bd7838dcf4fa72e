"""The notices of local search. Those of deep search are in `deep.codes`."""

from enum import StrEnum

from fc_lsp.text import printable
from fc_lsp.types import Notice


class Code(StrEnum):
    FC_INDEXING = "FC_INDEXING"
    FC_NO_FOLDER = "FC_NO_FOLDER"
    FC_FOLDER_UNUSABLE = "FC_FOLDER_UNUSABLE"
    FC_TOO_MANY_FILES = "FC_TOO_MANY_FILES"
    FC_MODEL_MISSING = "FC_MODEL_MISSING"
    FC_CACHE_UNAVAILABLE = "FC_CACHE_UNAVAILABLE"
    FC_WATCHER_POLLING = "FC_WATCHER_POLLING"
    FC_INDEXING_FAILED = "FC_INDEXING_FAILED"
    FC_FILES_CHANGING = "FC_FILES_CHANGING"
    FC_WEAK_MATCH = "FC_WEAK_MATCH"
    FC_LITERAL_NOT_FOUND = "FC_LITERAL_NOT_FOUND"
    FC_USES_BY_NAME = "FC_USES_BY_NAME"
    FC_NOT_SEARCHED = "FC_NOT_SEARCHED"
    FC_BAD_SETTING = "FC_BAD_SETTING"


def notice(code: Code, message: str) -> Notice:
    return Notice(code.value, printable(message))
