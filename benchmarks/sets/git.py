"""Cloning a repository, exporting a revision and reading its history."""

import os
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

# The blob of each regular file, by path.
Tree = dict[str, bytes]


class Commit(NamedTuple):
    id: str
    subject: str
    paths: list[str]


def run(git_dir: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    command = ["git", "--git-dir", str(git_dir), "-c", "core.quotePath=false", *arguments]
    return subprocess.run(command, input=stdin, capture_output=True, check=True).stdout


def fetch(url: str, revision: str, git_dir: Path) -> None:
    """Fetch a revision with its history into a bare repository, unless it is there already."""
    subprocess.run(["git", "init", "--quiet", "--bare", str(git_dir)], check=True)
    if not run(git_dir, "for-each-ref", reference := f"refs/revisions/{revision}"):
        subprocess.run(["git", "--git-dir", str(git_dir), "fetch", url, f"{revision}:{reference}"], check=True)


def show(git_dir: Path, revision: str, path: str) -> bytes:
    return run(git_dir, "cat-file", "blob", f"{revision}:{path}")


def commit_time(git_dir: Path, revision: str) -> int:
    return int(run(git_dir, "log", "-1", "--format=%ct", revision))


def tree(git_dir: Path, revision: str) -> Tree:
    entries = [entry.split(maxsplit=3) for entry in run(git_dir, "ls-tree", "-r", "-z", revision).split(b"\0") if entry]
    return {os.fsdecode(path): blob for mode, _, blob, path in entries if mode.startswith(b"100")}


def export(git_dir: Path, revision: str, folder: Path) -> None:
    """Write a revision's regular files. Unlike `git archive`, this obeys no attributes and bears missing blobs."""
    draft = folder.with_name(f"{folder.name}.partial")
    shutil.rmtree(draft, ignore_errors=True)
    move(git_dir, {}, tree(git_dir, revision), draft)
    draft.rename(folder)


def move(git_dir: Path, held: Tree, wanted: Tree, folder: Path) -> list[str]:
    """Turn a folder that holds one tree into another, touching only the files that differ. Returns their paths."""
    stale = [path for path, blob in held.items() if wanted.get(path) != blob]
    fresh = [path for path, blob in wanted.items() if held.get(path) != blob]
    for path in stale:
        (folder / path).unlink(missing_ok=True)
    batch = run(git_dir, "cat-file", "--batch", stdin=b"".join(wanted[path] + b"\n" for path in fresh))
    offset = 0
    for path in fresh:
        start = batch.index(b"\n", offset) + 1
        size = batch[offset:start].split()[-1]
        offset = start
        if size != b"missing":
            file = folder / path
            if file.is_dir():  # Emptied above, since the new tree has a file in its place.
                shutil.rmtree(file)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(batch[start : start + int(size)])
            offset += int(size) + 1
    return sorted({*stale, *fresh})


def history(git_dir: Path, revision: str, count: int) -> list[Commit]:
    """The latest commits that are no merges, newest first."""
    log = run(git_dir, "log", f"-{count}", "--no-merges", "--no-renames", "--name-only", "--format=%x00%H %s", revision)
    entries = (entry.split("\n") for entry in log.decode(errors="replace").split("\0")[1:])
    return [Commit(*head.split(" ", 1), list(filter(None, paths))) for head, *paths in entries]


def line_owners(git_dir: Path, revision: str, path: str) -> list[str]:
    """The commit that last changed each line."""
    blame = run(git_dir, "blame", "-l", "-s", "--root", revision, "--", path)
    return [line.partition(b" ")[0].decode() for line in blame.split(b"\n")[:-1]]
