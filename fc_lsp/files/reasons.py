"""Why a file is left out."""

from enum import StrEnum


class Reason(StrEnum):
    IGNORED = "ignored"
    EXCLUDED = "excluded"
    SECRET = "secret"
    TOOL_FOLDER = "toolFolder"
    ENVIRONMENT = "virtualEnvironment"
    WORKTREE = "nestedWorktree"
    SYMLINK = "symlink"
    SPECIAL = "notRegularFile"
    BAD_NAME = "nameNotUnicode"
    LOCK_FILE = "lockFile"
    BACKUP = "editorBackup"
    BINARY = "binary"
    MINIFIED = "minified"
    EMPTY = "empty"
    TOO_LARGE = "tooLarge"
    TOO_MANY = "tooManyFiles"
    UNREADABLE = "unreadable"
    FAILED = "indexingFailed"
    OTHER_TIER = "otherTier"  # It is indexed there, so users never hear of this one.


EXPLANATIONS = {
    Reason.IGNORED: "git ignores it and does not track it; the `also_index` setting brings it in",
    Reason.EXCLUDED: "`.sembleignore` or the `exclude` setting leaves it out",
    Reason.SECRET: "it looks like a secret, and secrets are never indexed",
    Reason.TOOL_FOLDER: "it is in a folder of dependencies, caches or version control",
    Reason.ENVIRONMENT: "it is in a virtual environment",
    Reason.WORKTREE: "it is in a nested git worktree; open that as a folder of its own",
    Reason.SYMLINK: "symbolic links are not followed; the `also_index` setting brings in a linked folder",
    Reason.SPECIAL: "it is not a regular file",
    Reason.BAD_NAME: "its name is not valid Unicode",
    Reason.LOCK_FILE: "it is a package manager's lock file",
    Reason.BACKUP: "it is an editor's backup of another file",
    Reason.BINARY: "it is binary, or UTF-16 without a byte order mark, or UTF-32",
    Reason.MINIFIED: "it is minified: most of its code is on lines longer than the `max_line_length` setting",
    Reason.EMPTY: "it is empty",
    Reason.TOO_LARGE: "it is larger than the `max_file_bytes` setting",
    Reason.TOO_MANY: "the folder holds more files than the `max_files` setting",
    Reason.UNREADABLE: "it cannot be read; check its permissions",
    Reason.FAILED: "the indexer failed on it; `fc.reindex` tries again",
}
