"""First version."""

from fc_lsp.search.rank import search


def related(corpus, allowed, source, options):
    return search(corpus, allowed, "\n".join(source.lines[source.first : source.last + 1]), options, source.file)
