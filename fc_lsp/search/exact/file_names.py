"""A file by its name or the end of its path, and perhaps a line in it."""

from fc_lsp.search.context import Context
from fc_lsp.search.exact.match import Exact


def find(context: Context) -> list[Exact]:
    corpus, name = context.corpus, context.query.file_name
    found = []
    for file in corpus.files_ending_with(name) if name else ():
        if context.allowed[file]:
            path = corpus.path(file)
            line = min(context.query.file_line or 0, corpus.file(file).last_code_line())
            found.append(Exact(file, line, "file name", (path == name, path.endswith(name), corpus.priors.item(file))))
    return sorted(found, key=lambda each: each.precedence, reverse=True)[: context.limit]
