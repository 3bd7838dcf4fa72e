"""The function that a frame names. Each runtime writes it in its own way, before the path or after it."""

import re
from typing import NamedTuple

from fc_lsp.search.query.pasted.paste import Function


class _Form(NamedTuple):
    """Group 1 of each pattern is the function. The last match `before` the path counts; `after` must follow it."""

    before: re.Pattern[str] | None = None
    after: re.Pattern[str] | None = None


_JVM = _Form(before=re.compile(r"(?<![\w$.<>-])([\w$.<>-]++)\($"))
_DOT_NET = _Form(before=re.compile(r"(?<!\S)([^\s(]++) ?\([^()]*+\)(?: \[0x\w+\])? \w+ [^()]*+$"))
_JAVASCRIPT = _Form(
    before=re.compile(
        r"(?:\bat (?:async |new |get |set )?|❯ |(?<!\S)(?:async\*)?(?=[^\s@]++ ?@))([\w$.<>#/]++)"
        r"(?: \[as [^\]]++\])?(?: \(| ?@ ?| )(?:[a-z-]++:\S*+)?$"
    )
)
_NATIVE = _Form(
    before=re.compile(
        r"(?:#\d++:? ++(?:0x\w++ )?(?:in |[\w.-]++`)?|0x\w++:? (?:in )?|(?<!\S)\d++ ++(?=\S++\())"
        r"(?:(?:static|specialized|closure #\d+ in|\(anonymous namespace\)::) ?)*+"
        r"(?:[\w:*&]++ (?=[\w:~]++[<(]))?"  # A template's return type.
        r"((?:[\w:.~]|<[^()]*>)++)(?=[ (])(?!.*(?:#\d+ |0x\w++:? in ))"
    ),
    after=re.compile(r": (?:[\w:*&<>]+ ){0,4}([\w:~]++)(?:\([^()]*+\))?(?: const)?: Assertion"),
)
_FORMS = {
    extension: form
    for extensions, form in {
        "py pyx": _Form(after=re.compile(r"(?:[,:]? in |(?=\w+\(\)))([\w.<>]++)")),
        "rb rake erb": _Form(after=re.compile(r":in [`'](?:(?:block|rescue|ensure)[^'\n]{0,20} in )*+([^'\n]++)'")),
        "ex exs erl": _Form(after=re.compile(r": (?:anonymous fn/\d+ in )?([\w.:?!]++)/\d")),
        "lua": _Form(after=re.compile(r": in (?:function|method|field|local|upvalue|global) '([^'\n]++)'")),
        # This is the function that the line calls.
        "php phtml": _Form(after=re.compile(r": ([\w\\]++(?:(?:->|::)[\w\\]++)?(?:\{closure)?)")),
        "java kt kts scala groovy clj": _JVM,
        "cs vb fs cshtml razor": _DOT_NET,
        "js jsx mjs cjs ts tsx mts cts vue svelte astro": _JAVASCRIPT,
        "go": _Form(
            before=re.compile(
                r"(?<!\S)((?:[\w.%-]++/)*+[\w%-]++\.(?:\(\*?\w++(?:\[\.\.\.\])?\)|[\w.]|\[\.\.\.\])++)"
                r"(?:\([^()\n]*+\)| in goroutine \d++)?(?:\n[^\n]*\t|\n[^\n]*  |\s++)$"
            )
        ),
        "rs": _Form(before=re.compile(r"(?<!\S)\d++: ++(?:0x\w++ - )?((?:<[^\n]*>)?\S++)(?:\n[^\n]*|\s+)at $")),
        "c h cc cpp cxx hh hpp hxx inl ipp cu m mm swift": _NATIVE,
        "dart": _Form(before=re.compile(r"#\d++ ++([\w.]++)[^(]*+\(\w++:$")),
    }.items()
    for extension in extensions.split()
}
_REACH = 300

_NAME = re.compile(r"[^\W\d]\w*+[?!]?")
# Type arguments, and the names that runtimes make up: `<module>`, `<init>`. In .NET, `<Pay>d__4` is part of `Pay`.
_BRACKETED = re.compile(r"<(?!\w+>[a-z]__)[^<>]*+>|\[[^\[\]]*+\]|`\d+|\{+closure.*")
_MADE_UP = re.compile(r"(?:func|gowrap|deferwrap)\d+|[a-z]__\w*|h[\da-f]{16}|c?ctor|MoveNext|Object|exports|eval")
_MADE_UP_IN_JVM = re.compile(r"lambda|anonfun|anon|default|access|adapted|suspendImpl|invoke|invokeSuspend|apply")


def function_at(extension: str, before: str, after: str) -> Function:
    """`before` and `after` are the text on each side of the path and its line."""
    form = _FORMS.get(extension, _Form())
    if form.after and (match := form.after.match(after, 0, _REACH)):
        return _plain(match[1])
    written = form.before.findall(before[-_REACH:]) if form.before else None
    if not written:
        return Function()
    if form in (_JVM, _DOT_NET):
        return qualified(written[-1])
    if extension == "go":
        folder, slash, rest = written[-1].rpartition("/")
        package, _, name = rest.partition(".")
        return _plain(name)._replace(package=folder + slash + package)
    return _plain(written[-1])


def qualified(written: str) -> Function:
    """A method of the JVM or .NET, such as `shop.cart.Cart$Line.total` or `Shop.Cart.<Pay>d__4.MoveNext`."""
    parts = written.replace("..", ".").split(".")
    inner = next((at for at, part in enumerate(parts[:-1]) if part.startswith("<")), len(parts) - 1)
    if not inner:
        return Function()
    return _plain(".".join(parts[inner - 1 :]))._replace(package=".".join(parts[: inner - 1]))


def _plain(written: str) -> Function:
    count = 1
    while count:
        written, count = _BRACKETED.subn("", written)
    names = [name for name in _NAME.findall(written) if not _MADE_UP.fullmatch(name)]
    if "$" in written:
        names = [name for name in names if not _MADE_UP_IN_JVM.fullmatch(name)]
    return Function(*names[:-3:-1])
