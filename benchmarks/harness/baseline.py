"""The baseline: stock Semble behind the smallest pygls server."""

import os
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path
from semble import SembleIndex
from semble.cache import save_index_to_cache
from semble.types import SearchResult
from semble.utils import resolve_chunk

server = LanguageServer("semble", "0")
index: SembleIndex


# Handlers run one at a time, so whatever is asked after these notifications waits for the index.
@server.feature(types.INITIALIZED)
@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
@server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def build(_: Any) -> None:
    global index
    index = SembleIndex.from_path(server.workspace.root_path)
    save_index_to_cache(index, server.workspace.root_path)


@server.feature("fc/status")
def status(_: Any) -> dict[str, Any]:
    return {"state": "ready", "model": {"state": "loaded"}}


@server.feature("fc/search")
def search(params: Any) -> dict[str, Any]:
    return _present(index.search(params.query, top_k=getattr(params, "limit", 10)))


@server.feature("fc/related")
def related(params: Any) -> dict[str, Any]:
    path = os.path.relpath(to_fs_path(params.textDocument.uri), server.workspace.root_path)
    chunk = resolve_chunk(index.chunks, path, params.range.start.line + 1)
    return _present(index.find_related(chunk, top_k=getattr(params, "limit", 10)) if chunk else [])


def _present(results: list[SearchResult]) -> dict[str, Any]:
    hits = [
        {
            "path": chunk.file_path.replace(os.sep, "/"),
            "startLine": chunk.start_line,
            "endLine": chunk.end_line,
            "preview": chunk.content,
        }
        for chunk in (result.chunk for result in results)
    ]
    return {"hits": hits, "complete": True}


if __name__ == "__main__":
    os.environ["SEMBLE_INDEX_WORKERS"] = str(os.cpu_count())
    server.start_io()
