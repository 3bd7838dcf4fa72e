"""What a query asks for: its filters, quoted literals, words and symbol."""

import re
from dataclasses import dataclass

import msgspec

from fc_lsp.errors import UserError
from fc_lsp.index import terms
from fc_lsp.index.roles import FileRole
from fc_lsp.types import CONTENTS, SearchRequest

_FILTER_OR_LITERAL = re.compile(r'"[^"]*"|(?<!\S)(-?path|lang|in):(?!:)("[^"]*"|\S+)')
_LITERAL = re.compile(r'^\s*["“](.*\S.*)["”]\s*$|(?<!\w)["“]([^"“”]*[^"“”\s][^"“”]*)["”]')
_SYMBOL = re.compile(
    r"(?:(?:def|class|fn|func|function|struct) )?\\?([\w$-]+(?:(?:\.|::|:|#|->|\\)[\w$-]+)*[?!']?)(?:\(\))?"
)
_QUALIFIER = re.compile(r"\.|::|:|#|->|\\")
_FILE_NAME = re.compile(
    r"(?:\./)?([\w@+./\\-]*[\w+-]\.\w{1,10}|[\w@+.-]+(?:/[\w@+.-]+)+|[A-Z]\w+file)(?::(\d{1,9}))?(?::\d+)?:?"
)
# More words than this add time and no precision.
MAX_WORDS = 24

STOP_WORDS = frozenset(
    """a an and are as at be been by can code could did do does done e for from g happen happens has have how i
    implementation implementations implemented in into is it its like me my of on onto or our s should so that the
    their them there these they this those to used uses using via was we were what when where whether which while who
    why will with within would you your""".split()  # noqa: SIM905
)
_ROLE_WORDS = {
    **dict.fromkeys(("test", "tests", "tested", "spec", "specs", "unittest", "fixture", "fixtures"), FileRole.TEST),
    **dict.fromkeys(("example", "examples", "sample", "samples", "demo", "demos", "tutorial"), FileRole.EXAMPLE),
    **dict.fromkeys(("benchmark", "benchmarks", "bench", "fuzz", "fuzzer"), FileRole.BENCHMARK),
    **dict.fromkeys(("vendor", "vendored", "vendoring"), FileRole.VENDORED),
}


@dataclass(frozen=True)
class Query:
    text: str
    identifiers: list[list[str]]  # The lower-case words of each.
    literals: list[str]
    symbol: list[str]  # Owners, then the name, if the query could be one symbol.
    file_name: str
    file_line: int | None
    roles: int  # The kinds of file that it names, such as tests.

    @property
    def words(self) -> list[str]:
        return [word for identifier in self.identifiers for word in identifier]


def take_filters(request: SearchRequest) -> tuple[SearchRequest, SearchRequest]:
    """The request without the filters typed into its query, and those filters as a request of their own."""
    typed: dict[str, list[str]] = {"path": [], "-path": [], "lang": [], "in": []}

    def take(match: re.Match[str]) -> str:
        if match[1] is None:
            return match[0]
        typed[match[1]] += filter(None, match[2].strip('"').split(",") if match[1] == "lang" else [match[2].strip('"')])
        return ""

    text = _FILTER_OR_LITERAL.sub(take, request.query).strip() if ":" in request.query else request.query.strip()
    content = request.content
    for name in typed["in"]:
        if name.lower() not in (*CONTENTS, "all"):
            raise UserError(f"Unknown content {name!r} after `in:`. Use code, docs, config or all.")
        content = name.lower()  # type: ignore[assignment]
    filters = SearchRequest(
        query="", include=tuple(typed["path"]), exclude=tuple(typed["-path"]), languages=tuple(typed["lang"])
    )
    return msgspec.structs.replace(request, query=text, content=content), filters


def parse(text: str) -> Query:
    split = ([word.lower() for word in terms.words_of(identifier)] for identifier in terms.identifiers_of(text))
    identifiers = [words for words in split if words]
    literals = [whole or part for whole, part in _LITERAL.findall(text)] if '"' in text or "“" in text else []
    if len(literals) == 1 and '" "' in literals[0]:
        literals = literals[0].split('" "')
    bare = text.strip("`")
    symbol, file_name = _SYMBOL.fullmatch(bare), _FILE_NAME.fullmatch(bare)
    return Query(
        text=text,
        identifiers=identifiers,
        literals=literals,
        symbol=_QUALIFIER.split(symbol[1]) if symbol else [],
        file_name=file_name[1].replace("\\", "/") if file_name else "",
        file_line=int(file_name[2]) - 1 if file_name and file_name[2] else None,
        roles=sum({int(_ROLE_WORDS.get(word, 0)) for words in identifiers for word in words}),
    )
