"""Stands for the user's own language server. Its one symbol, definition and reference is a file's first line."""

from lsprotocol import types
from pygls.lsp.server import LanguageServer

server = LanguageServer("other", "1")


def first_line(uri):
    start = types.Position(line=0, character=0)
    return types.Location(uri=uri, range=types.Range(start=start, end=start))


@server.feature(types.WORKSPACE_SYMBOL)
def symbols(params):
    location = first_line(next(iter(server.workspace.text_documents)))
    return [types.SymbolInformation(name="other_symbol", kind=types.SymbolKind.Function, location=location)]


@server.feature(types.TEXT_DOCUMENT_DEFINITION)
def definition(params):
    return [first_line(params.text_document.uri)]


@server.feature(types.TEXT_DOCUMENT_REFERENCES)
def references(params):
    return [first_line(params.text_document.uri)]


@server.feature(types.TEXT_DOCUMENT_HOVER)
def hover(params):
    return types.Hover(contents="other_hover")


if __name__ == "__main__":
    server.start_io()
