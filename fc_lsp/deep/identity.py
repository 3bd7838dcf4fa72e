"""What tells a repository from another that later takes its path. Nothing is written to find out.

It is the moment at which git's folder was made: a first commit can be rewritten or shared, a remote changed, and an
inode used again.
"""

import ctypes
import os
import struct
import sys

from fc_lsp.files import git

_PLAIN_FOLDER = ""
_AT_FDCWD = -100
_STATX_BTIME = 0x800
# Of Linux's `struct statx`: the mask of the fields that were filled, and the seconds and nanoseconds of `stx_btime`.
_STATX = struct.Struct("=I76xqI164x")


def repository_at(folder: str) -> str:
    if (top := git.repository_root(folder)) is None:
        return _PLAIN_FOLDER
    git_dir = os.path.dirname(git.Layout(top).config_file)
    try:
        return _birth(git_dir) or _without_birth(git_dir)
    except OSError:
        # A `.git` that leads nowhere, as in a worktree that was copied without its repository.
        return f"{git_dir} is missing"


def _birth(path: str) -> str | None:
    """None where the file system does not record it."""
    if sys.platform == "linux":
        # Python has no call for it there.
        statx, answer = getattr(ctypes.CDLL(None), "statx", None), ctypes.create_string_buffer(_STATX.size)
        if statx is None or statx(_AT_FDCWD, os.fsencode(path), 0, _STATX_BTIME, answer) != 0:
            return None
        filled, seconds, nanoseconds = _STATX.unpack(answer)
        return f"{seconds}.{nanoseconds:09}" if filled & _STATX_BTIME and seconds else None
    status = os.stat(path)
    born = getattr(status, "st_birthtime", status.st_ctime if sys.platform == "win32" else 0)
    # Windows gives a folder the date of one that had its name a moment ago, but not its number.
    return f"{born:.6f} {status.st_ino}" if born > 0 else None


def _without_birth(git_dir: str) -> str:
    """Git writes `description` only as it makes a repository. Without it, any new config must count as another one."""
    description = os.path.join(git_dir, "description")
    dated = description if os.path.exists(description) else os.path.join(git_dir, "config")
    return f"{os.stat(git_dir).st_ino} {os.stat(dated).st_mtime_ns if os.path.exists(dated) else 0}"
