"""Cloning a repository, exporting a revision and reading its history."""

import os
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple


class Commit(NamedTuple):
    id: str
    subject: str
    paths: list[str]


def run(git_dir: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    command = ["git", "--git-dir", str(git_dir), "-c", "core.quotePath=false", *arguments]
    return subprocess.run(command, input=stdin, capture_output=True, check=True).stdout


def clone(url: str, revision: str, git_dir: Path) -> None:
    """Fetch one revision with its history into a bare repository."""
    draft = git_dir.with_name(f"{git_dir.name}.partial")
    subprocess.run(["git", "init", "--quiet", "--bare", str(draft)], check=True)
    subprocess.run(["git", "--git-dir", str(draft), "fetch", "--quiet", url, f"{revision}:refs/pinned"], check=True)
    draft.rename(git_dir)


def export(git_dir: Path, revision: str, folder: Path) -> None:
    """Write a revision's regular files. Unlike `git archive`, this obeys no attributes and bears missing blobs."""
    entries = [entry.split(maxsplit=3) for entry in run(git_dir, "ls-tree", "-r", "-z", revision).split(b"\0") if entry]
    files = [(blob, os.fsdecode(path)) for mode, _, blob, path in entries if mode.startswith(b"100")]
    batch = run(git_dir, "cat-file", "--batch", stdin=b"".join(blob + b"\n" for blob, _ in files))
    draft = folder.with_name(f"{folder.name}.partial")
    shutil.rmtree(draft, ignore_errors=True)
    offset = 0
    for _, path in files:
        start = batch.index(b"\n", offset) + 1
        size = batch[offset:start].split()[-1]
        offset = start
        if size != b"missing":
            (draft / path).parent.mkdir(parents=True, exist_ok=True)
            (draft / path).write_bytes(batch[start : start + int(size)])
            offset += int(size) + 1
    draft.rename(folder)


def history(git_dir: Path, revision: str, count: int) -> list[Commit]:
    """The latest commits that are no merges, newest first."""
    log = run(git_dir, "log", f"-{count}", "--no-merges", "--no-renames", "--name-only", "--format=%x00%H %s", revision)
    entries = (entry.split("\n") for entry in log.decode(errors="replace").split("\0")[1:])
    return [Commit(*head.split(" ", 1), list(filter(None, paths))) for head, *paths in entries]


def line_owners(git_dir: Path, revision: str, path: str) -> list[str]:
    """The commit that last changed each line."""
    blame = run(git_dir, "blame", "-l", "-s", "--root", revision, "--", path)
    return [line.partition(b" ")[0].decode() for line in blame.split(b"\n")[:-1]]
