"""Reading text that was pasted rather than typed: stack traces, compiler output, logs and bug reports."""

import re

from fc_lsp.search.query.pasted.paste import Paste

_PLAIN_WORDS = re.compile(r"(?![A-Z]{4,} )[\w ,?'-]{0,200}")


def read_paste(text: str) -> Paste:
    if _PLAIN_WORDS.fullmatch(text):
        return Paste(text)
    # Its many patterns are slow to compile, and most queries need none.
    from fc_lsp.search.query.pasted.reading import read

    return read(text)
