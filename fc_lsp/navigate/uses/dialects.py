"""How each language writes comments, strings and calls. These are patterns, since only workers may run a grammar.

Every pattern for a token starts with a plain character, which lets a search skip from one to the next. A token that is
never closed ends with its line or file, so that nothing is scanned twice.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple


class Template(NamedTuple):
    """A string with holes that hold code."""

    opener: str
    closer: str
    hole: str  # Opens a hole with a bracket, whose match ends it.
    escape: str = r"\\."


@dataclass(frozen=True, eq=False)
class Dialect:
    text: tuple[str, ...]  # Whole comments and strings.
    templates: tuple[Template, ...] = ()
    preamble: str = ""  # Text at the very start of a file.
    # These say that a name is called, by what follows it or by what stands before it on its line.
    call_after: str = r" ?\("
    call_before: str = "(?!)"
    keywords: str = (
        "if for foreach while switch catch return sizeof"  # Those that may stand right before a parenthesis.
    )
    # A function is also called with no sign of it, as in `user.name`.
    bare_calls: bool = False
    # A name that starts its line, with parameters and then a body or a type, is being defined.
    bare_methods: bool = False


def _quoted(mark: str, opener: str = "") -> str:
    return rf"{opener or mark}(?:[^{mark}\\\n]++|\\.)*+{mark}?"


def _between(opener: str, closer: str) -> str:
    return rf"{opener}.*?(?:{closer}|\Z)"


def _to_line_end(opener: str) -> str:
    return rf"{opener}[^\n]*+"


def _heredoc(opener: str) -> str:
    return rf"""{opener}["']?(?P<tag>[A-Z_]++)["']?.*?(?:\n[ \t]*+(?P=tag)\b|\Z)"""


_DOUBLE, _SINGLE = _quoted('"'), _quoted("'")
# An apostrophe after a letter is prose, or a prime.
_SINGLE_IN_PROSE = _quoted("'", r"'(?<!\w')")
_CHARACTER = r"'(?:[^'\\\n]|\\.[^'\n]{0,8})'"
_LONG_DOUBLE = r'"(?:[^"\\]++|\\.)*+"?'
_TRIPLE = _between('"""', '"""')
_SLASHES = (_to_line_end("//"), _between(r"/\*", r"\*/"))
_HASH = _to_line_end("#")
_SPACED_HASH = _to_line_end(r"#(?<![^\s;]#)")
_REGEX = (
    r"/(?:(?<=[(,=:\[!&|?;~]/)|(?<=[(,=:\[!&|?;~>] /)|(?<=return /)|(?<=  /)(?! ))"
    r"(?:[^/\\\[\n]|\\[^\n]|\[(?:[^\]\\\n]|\\[^\n]){0,100}+\]){1,400}+/"
)
_IN_BRACES = r"\{(?:[^{}]|\{[^{}]{0,400}+\}){0,800}+\}"
_TYPE_ARGUMENTS = (
    rf"<(?:{_IN_BRACES}|[^<>;=&]|=>|&(?!&)|<(?:{_IN_BRACES}|[^<>;=]|=>|<[^<>;]{{0,200}}+>){{0,200}}+>){{0,400}}+>"
)
_GENERIC_CALL = rf"(?:{_TYPE_ARGUMENTS})? ?\("
_NEW = r"\bnew (?:[\w$\\]+[.\\])*"
_ARGUMENT = r""" +(?!(?:and|or|if|unless|do|then|else|in|of|end|when|with|where)\b)[\w"'(\[@$]"""

_C = Dialect((*_SLASHES, _DOUBLE, _CHARACTER))
_JAVA = Dialect((*_SLASHES, _TRIPLE, _DOUBLE, _CHARACTER), call_after=_GENERIC_CALL, bare_methods=True)
_KOTLIN = Dialect(
    (*_SLASHES, _CHARACTER),
    (Template('"""', '"""', r"\$\{", "(?!)"), Template('"', r'["\n]', r"\$\{")),
    call_after=rf"(?:{_TYPE_ARGUMENTS})?(?:\(| \{{(?<=[a-z] \{{)(?= *\w+ *->))",
)
_TYPESCRIPT = Dialect(
    (*_SLASHES, _REGEX, _DOUBLE, _SINGLE_IN_PROSE),
    (Template("`", "`", r"\$\{"),),
    call_after=rf"!?(?:\?\.)?(?:{_TYPE_ARGUMENTS})?(?: ?\(|`)",
    call_before=_NEW + r"(?=[\w$]*+(?!\.))",
    keywords="if for while switch catch return function async await typeof",
    bare_methods=True,
)
_JSX = replace(_TYPESCRIPT, text=(*_TYPESCRIPT.text, r">(?<![= -]>)[^<>{};=]{1,2000}+(?=</)"))
_UP_TO_SCRIPT = r".*?(?:<script\b[^>]*+>|\Z)"
_COMPONENT = replace(_TYPESCRIPT, text=(*_TYPESCRIPT.text, "</script>" + _UP_TO_SCRIPT), preamble=_UP_TO_SCRIPT)
_UP_TO_PHP = r".*?(?:<\?(?:php|=)|\Z)"
_PYTHON = Dialect(
    (
        _HASH,
        *(rf"{mark * 3}(?:[^{mark}\\]++|\\.|{mark}(?!{mark * 2}))*+(?:{mark * 3})?" for mark in "\"'"),
        _DOUBLE,
        _SINGLE,
    ),
    tuple(
        Template(
            rf"{marks}(?:(?<=\b[fFt]{marks})|(?<=\b[fF][rR]{marks})|(?<=\b[rR][fF]{marks}))",
            marks if len(marks) > 1 else rf"[{marks}\n]",
            r"\{",
            r"\\[^{]|\{\{",
        )
        for marks in ('"""', "'''", '"', "'")
    ),
    keywords="if elif while return not and or in",
)
_RUBY = Dialect(
    (_HASH, _between(r"=begin(?<![^\n]=begin)", r"\n=end"), _heredoc("<<[~-]?"), _REGEX, _SINGLE_IN_PROSE),
    (Template(r'"(?<![$?]")', '"', r"#\{"),),
    call_after=rf"[?!]?\(|(?<=[a-z\d])(?:[?!](?![:=])|{_ARGUMENT}| :\w)|(?<=[?!])(?!:)",
    bare_calls=True,
)
_SHELL = Dialect(
    (_SPACED_HASH, _heredoc("<<-? ?"), r"'(?<!\\')[^']*+'?"),
    (Template(r'"(?<!\\")', '"', r"\$[({]"),),
    call_after="(?!)",
    call_before=r"(?:^|[;|&`]|\$\(|\b(?:if|then|else|elif|do|while|until) |! )\s*+(?=[\w:.-]*+(?![=+\[(]))",
)
_DASHES = _to_line_end("--")

_FAMILIES = {
    _C: "c objc zig glsl hlsl wgsl gdshader odin v d solidity verilog systemverilog hare c3 move cairo",
    replace(_C, text=(_between(r'R"\(', r'\)"'), *_C.text), call_after=_GENERIC_CALL): "cpp cuda arduino",
    replace(
        _C, text=(*_C.text, "`[^`]*+`?"), call_after=r"(?:\[[\w., *]+\])?\(", keywords="func", bare_methods=True
    ): "go",
    Dialect(
        (*_SLASHES, _between('r#"', '"#'), _LONG_DOUBLE, _CHARACTER),
        call_after=rf"(?:::{_TYPE_ARGUMENTS})?\(|! ?[(\[{{]",
    ): "rust gleam",
    _JAVA: "java apex haxe actionscript",
    replace(
        _JAVA,
        text=(r'@"(?:[^"]++|"")*+"?', *_JAVA.text),
        templates=(Template(r'\$"(?!"")', r'["\n]', r"\{", r"\\.|\{\{"),),
    ): "csharp",
    _KOTLIN: "kotlin scala",
    replace(_KOTLIN, text=(*_SLASHES, _SINGLE), call_after=_GENERIC_CALL): "groovy dart",
    replace(
        _KOTLIN, templates=(Template('"""', '"""', r"\\\(", r"\\[^(]"), Template('"', r'["\n]', r"\\\(", r"\\[^(]"))
    ): "swift",
    _TYPESCRIPT: "typescript qmljs",
    _JSX: "javascript tsx",
    _COMPONENT: "vue svelte",
    replace(_TYPESCRIPT, text=(*_TYPESCRIPT.text, r"\n---\n.*"), preamble=r"---|.*"): "astro",
    Dialect(
        (*_SLASHES, _to_line_end(r"#(?!\[)"), _heredoc("<<< ?"), r"\?>" + _UP_TO_PHP, r"'(?:[^'\\]++|\\.)*+'?"),
        (Template('"', '"', r"\{(?=\$)"),),
        preamble=_UP_TO_PHP,
        call_before=_NEW,
    ): "php hack",
    _PYTHON: "python starlark gdscript mojo snakemake meson nim notebook notebook-source",
    _RUBY: "ruby crystal",
    Dialect(
        (_HASH, _between('~S"""', '"""'), _SINGLE_IN_PROSE),
        (Template('"""', '"""', r"#\{"), Template(r'"(?<!\W\?")', '"', r"#\{")),
        call_after=r"[?!]?\.?\(",
        call_before=r"\|> (?:\w+\.)*(?=[a-z_])",
    ): "elixir",
    Dialect((_SPACED_HASH, _TRIPLE, _DOUBLE, _SINGLE_IN_PROSE), call_after=r"!?\("): (
        "perl r julia powershell awk tcl cmake make just jq nix puppet rego"
    ),
    _SHELL: "bash zsh fish nushell elvish",
    Dialect(
        (_between(r"--\[\[", r"\]\]"), _DASHES, _between(r"\[\[", r"\]\]"), _DOUBLE, _SINGLE),
        call_after=r""" ?[({"']""",
    ): "lua luau teal",
    Dialect((_DASHES, _SLASHES[1], r"'[^']*+'?")): "sql sql_bigquery ada vhdl",
    Dialect((_DASHES, _between(r"\{-", r"-\}"), _DOUBLE, _CHARACTER), call_after=rf"(?<=[a-z\d']){_ARGUMENT}"): (
        "haskell elm purescript idris agda lean gren roc"
    ),
    Dialect((_SLASHES[0], _between(r"\(\*(?!\))", r"\*\)"), _DOUBLE, _CHARACTER), call_after=rf"\(|{_ARGUMENT}"): (
        "ocaml ocaml_interface fsharp fsharp_signature sml rescript"
    ),
    Dialect((_to_line_end(";"), _LONG_DOUBLE), call_after="(?!)", call_before=r"\((?:[\w.-]+/)?"): (
        "clojure commonlisp elisp scheme racket fennel janet"
    ),
    Dialect((_to_line_end("%"), _DOUBLE)): "erlang prolog matlab",
    Dialect((_to_line_end("!"), _DOUBLE, _SINGLE)): "fortran",
    Dialect((_to_line_end("'"), _DOUBLE)): "vb",
    Dialect((_SLASHES[0], _between(r"\{", r"\}"), _SINGLE)): "pascal",
    Dialect((_to_line_end(r'"(?<![^\n]")'), _DOUBLE, _SINGLE)): "vim",
}
_DIALECTS = {language: dialect for dialect, languages in _FAMILIES.items() for language in languages.split()}


def dialect_of(language: str) -> Dialect | None:
    """None for templates, style sheets, config and prose, where every use is text."""
    return _DIALECTS.get(language)
