"""A workspace in memory, for the parts that need no server."""

from dataclasses import dataclass

from fc_lsp.deep.tools.budget import Budget
from fc_lsp.deep.tools.codebase import Codebase, Share
from fc_lsp.types import Hit, Kind


def make_hit(path, start, end, source="local", root="/home/me/project"):
    texts = dict.fromkeys(("last_line_text", "cursor_line_text", "title", "preview"), "")
    lines = {"start_line": start, "end_line": end, "cursor_line": start, "selection": (0, 0)}
    return Hit(root=root, path=path, kind=Kind.FILE, source=source, **lines, **texts)


@dataclass
class MemoryView:
    """A file whose text is None is listed, but refused for its content."""

    files: dict
    root: str = "/home/me/project"
    version = 0
    repositories = ()

    def paths(self):
        return sorted(self.files)

    def read(self, path):
        return None if self.files[path] is None else self.files[path].encode()

    def hit(self, path, start_line, end_line):
        exists = end_line <= len((self.read(path) or b"").splitlines())
        return make_hit(path, start_line, end_line, root=self.root) if exists else None


def codebase_of(files, *, withheld=(), budget=None, **view):
    if withheld:
        files = {path: text for path, text in files.items() if not path.startswith(tuple(withheld))}
    return Codebase([Share(MemoryView(files, **view), {"": True})], budget or Budget())
