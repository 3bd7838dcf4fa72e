"""How a kind of file writes its values."""

import re
from enum import Enum, auto


class Dialect(Enum):
    CODE = auto()  # A value has quotes, and a bare word is a variable.
    SHELL = auto()  # A bare value ends at a space.
    CONFIG = auto()  # A bare value runs to the end of its line.
    PROSE = auto()  # Sentences, with samples of all the others among them.
    TRANSLATION = auto()  # What is given to `password` is that word in some language.


# A file of unknown type counts as config, in which the most is masked.
_EXTENSIONS = {
    Dialect.CODE: """astro bzl c cc cjs clj cljs coffee cpp cr cs cshtml css cts cu cxx d dart eex ejs el elm erb erl ex
        exs fs go gradle groovy h haml hbs hcl heex hh hpp hrl hs htm html ino ipynb java jl js json jsonc jsx kt kts
        less lisp lua m mjs ml mli mm mts nim nix php pl pm proto ps1 py pyi pyx r rake razor rb rs sass scala scm scss
        slim sol sql svelte swift tf ts tsx twig vb vue zig""",
    Dialect.SHELL: "bash bat cmd containerfile dockerfile fish ksh sh zsh",
    Dialect.PROSE: "adoc markdown md mdx org rdoc rst tex txt",
    Dialect.TRANSLATION: "arb ftl po pot strings xcstrings xlf xliff",
}
_BY_EXTENSION = {extension: dialect for dialect, listed in _EXTENSIONS.items() for extension in listed.split()}
_TRANSLATED = re.compile(
    r"(?:^|/)(?:_?locales?|langs?|languages|i18n|l10n|translations?|values-[\w+-]+)/"
    r"(?:(?:[^/]+/)*[^/]+\.(?:json|ya?ml|xml|properties|toml|ini)|[a-z]{2,3}(?:[_-]\w+)?(?:/[^/]+)?\.(?:php|[jt]s))$"
    r"|(?:^|/)messages[/_][a-z]{2}(?:[_-]\w+)?\.\w+$"
)


def dialect_of(path: str) -> Dialect:
    if not path:
        return Dialect.PROSE
    if _TRANSLATED.search(path.lower()):
        return Dialect.TRANSLATION
    return _BY_EXTENSION.get(path.lower().rpartition("/")[2].rpartition(".")[2], Dialect.CONFIG)
