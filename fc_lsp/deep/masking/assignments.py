"""The literal values that a text gives to names such as `password`, in any language or config format."""

import re
from collections.abc import Iterator
from functools import cached_property

import re2

from fc_lsp.deep.masking.dialects import Dialect
from fc_lsp.deep.masking.names import HINTS, Secrecy, mentions_a_secret, secrecy_of, words_of_name
from fc_lsp.deep.masking.values import JUDGED_BYTES, Extent, is_secret, looks_random

# What is looked at around a name is bounded, unless it is then masked and passed over. That keeps the time linear.
_REACH = 300
_MAX_NAME_BYTES = 100
_MAX_CHILDREN = 60

_NAME = re2.compile(rf"[\w.-]*(?i:{HINTS})(?:[\w.-]*\w)?".encode())
_SETTERS = {(word,) for word in ("set", "with", "password", "passphrase", "secret", "token", "api", "equals")}
_COMPARISONS = (b"==", b"===", b"!=", b"!==")
_TESTS = (b"if ", b"elif ", b"while ")


def _pattern(source: str) -> re.Pattern[bytes]:
    return re.compile(source.encode(), re.VERBOSE)


_STRING = r"""(?:[bruUfLNE@$]{1,2}|u8|r\#+|~[sS])?
    (?: \"{3}((?s:.*?))(?:\"{3}|\Z) | '{3}((?s:.*?))(?:'{3}|\Z) | "((?:[^"\\\n]|\\(?s:.)|""(?=\w))*+)"
      | '((?:[^'\\\n]|\\.|''(?=\w))*+)' | `([^`]{0,8000}+)` | \\"((?:[^"\\\n]|\\[^"])*+)\\" | &quot;([^&\n]*+)&quot;
      | “([^\n]{1,200}?)” | \[\[([^\]\n]*+)\]\] | %[qQ]?\(([^)\n]*+)\)(?!s) )"""
_LITERAL = _pattern(_STRING)
_ANY_QUOTED = _pattern(r""" "((?:[^"\\\n]|\\.)*+)" | '((?:[^'\\\n]|\\.)*+)' """)
_OPEN_QUOTE = _pattern(r"""(?:[^"'`]|(?<=[A-Za-z]{2})'|"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|`[^`]*+`)*+(["'`])""")
_COMMENT = _pattern(r"(?:^|\s)(?:\#|//|/?\*|--|;)")
_LINE_LEAD = _pattern(r"""[\s\#;/*>-]*(?:(?i:export|env|arg|set|setx|readonly|local)\s+)?["']?""")

_CLOSE = r"""(?:\\?["'`])?\]?\)?"""
_TYPE = r"""\[\w*\] | \??[ \t]*:[ \t]*[\w&'<>\[\].|?;\ ]{1,40}? | [ \t]*\{\ ?get;[^}\n]{0,30}\}
    | [ \t]+(?i:as\ )?(?i:string|\[\]byte|text|n?varchar\d?\(\w+\))"""
_OPERATOR = _pattern(rf"{_CLOSE}[ \t]*(===?|!==?|=>|:=|<-|(?:\?\??|\|\|)=|=(?!~)|:(?!:))[ \t]*")
_TYPED = _pattern(rf"(?:{_TYPE})[ \t]*:?(?:=(?![=>])|(?i:default)\b)[ \t]*")
_OR = r"\|\||\?\?|\?:|\bor\b|//|\.(?:unwrap_or|or_?[eE]lse|getOrElse)\w*\((?:\|\w*\|)?|\|\s*default\(?"
_FALLBACK = _pattern(rf"""{_CLOSE}\s{{0,40}}(?:{_OR}|(?<=["']\))\ \{{)\s{{0,40}}""")
_NEXT_ARGUMENT = _pattern(r"""\\?["']\s{0,40},\s{0,40}(?:(?i:default\w*|value|fallback)\ ?[=:]\ ?)?""")
_CALLEE = _pattern(r"""\b(\w{1,40})!?\(\s*\\?["':]$""")
_ACCESSOR = re.compile(rb"(?i)env|^get|^set|^put|define|fetch|default|config|^add|property|header|option|^str|^insert")
_CALL = _pattern(r"\(\s{0,40}")
_TAKES_A_PASSWORD = re.compile(rb"(?i)(?:auth|credentials?|login|authenticate|authentication|connect|connection)$")
_LAST_ARGUMENT = _pattern(r"""(?:\ ?[=:]\ ?)?\((?:\s*(?:"[^"\n]*"|'[^'\n]*'|[\w.]+)\s*,){1,3}\s*""")
_SPACE = _pattern(r"""[ \t]+(?:is:?[ \t]+)?|["'],[ ]?(?=["'])""")
_DIRECTIVE = _pattern(r"\s*(?:ENV|ARG|setx?(?:\ -\w+)*|[Ss]et[Ee]nv)?\s*")

_ELEMENT_TEXT = _pattern(
    r"""(?:["']?(?:\s[^<>]{0,200})?(?<!/)> | </(?i:key|name|param-name)>)
    \s*(?:<(?i:string|value|param-value)>\s*)?(?:<!\[CDATA\[((?s:.{0,4000}?))\]\]>|([^<]{0,20000}+)(?=</))"""
)
_NAMES_IT = _pattern(r"""(?:(?i:name|key|id|variable)["']?\s*(?:[=:]|=>)?\s*["']?)$""")
_ITS_VALUE = _pattern(
    r"""(?:(?!(?i:\b(?:name|key)["']?\s*[=:]))[^<>}]){0,250}?
    \b(?i:value|default|defaultValue)["']?[ \t]*(=>|[=:])[ \t]*"""
)
_VALUE_BEFORE = _pattern(r"""\b(?i:value)=(?:"([^"]*)"|'([^']*)')[^<>]*$""")

_WRAPPER = _pattern(
    r"""(?:new\ )?(?:\[\]byte|(?:\w+(?:\.|::)){0,3}(?:Some|Ok|from|new|of|String|str|bytes|Secret\w*|\w*[dD]ecode\w*
    |\w*[eE]ncode|[gG]etBytes|atob|fromhex|FromBase64String|_T|TEXT|SecretKeySpec|\w*hash\w*))\(\s*
    | ConvertTo-SecureString\ (?:-String\ )? | !!\w+\ | &\w+\ (?=\S) | \(\s*"""
)
_GIVES_DEFAULT = _pattern(
    rf"""(?:{_OR}|\belse|(?i:default\w*)\ ?[=:]|(?i:env|get|fetch|config)\w*\(\s*["'][^"']*["']\s*,)\s*$"""
)
_JOINED = _pattern(r"[ \t]*(?:[+.&]|\.\.|<>|\\)?\s{0,80}(?:[+.][ \t]*)?")
_LIST = _pattern(r"(?:\[\]string|\w{0,12}Of|vec!|&|array|new\ ?\w*\[\]\ ?|List\.of)?[\[{(]\s{0,80}")
_COMMA = _pattern(r"\s{0,80},\s{0,80}")
_BYTES = _pattern(r"[\w\[\]!&\ ]{0,24}[\[{(]\s*((?:(?:0[xX][\da-fA-F]{1,2}|-?\d{1,3})\s*,\s*){15,}+\w*)")
_HEREDOC = _pattern(r"""<<[<~-]?["']?([A-Z_]+)["']?[^\n]{0,40}\n((?s:.*?))(?:\n[ \t]*\1\b|\Z)""")
_BLOCK_SCALAR = _pattern(r"[|>][-+\d]{0,2}[ \t]*(?:\#[^\n]*)?(?=\n)")
_LINE_BREAK = _pattern(r"\\?\n\s{0,200}")
_CHILD = _pattern(r"""\n+([ \t]*)(-[ \t]+)?(?:([\w."'-]+):(?:[ \t]+|(?=\n)))?([^\n]*)""")
_VARIABLE_DEFAULT = _pattern(r"""["']?\$\{[\w.]+:[-=]?(?!\d+:)([^}?\n][^}\n]*)\}""")
_KUBERNETES_DATA = re.compile(rb"^[ \t]*(?:data|stringData):(?=[ \t]*\n)", re.MULTILINE)

_REST_OF_LINE = _pattern(r"(?:[^\s\\]|\\\n|\\|[ \t]+(?![\s\#]|\Z))++")
_WORD = _pattern(r"""(?:[^\s"'`<;&\\]|\\[^nrt"\s]|[;&](?![\s"'&]|[\w\ ]{1,30}=|\Z))++""")
_HEADER_VALUE = _pattern(r"""(?:\w+\ )?[^\s"'\\]++(?=\\?["'])""")
_UP_TO_SEMICOLON = _pattern(r"""[^;"'<\n]++(?=;)""")
_EXPRESSION = _pattern(r"[\w.:@$>-]*[(\[{] | [A-Za-z_]+(?:(?:\.|::|->)[A-Za-z_]\w*)+$ | [!*&][A-Za-z_-]+(?:\ |$)")
_YAML_REFERENCE = _pattern(r"[!*&][A-Za-z_-]+(?:\ |$) | [\[{] | \$\(")
_ENDS_LINE = _pattern(r"[ \t]*(?:\\?\n|\Z|\#)")


def named_values(text: bytes, dialect: Dialect) -> Iterator[Extent]:
    position = 0
    # Names inside the last value need no look.
    last = (0, 0)
    while found := _NAME.search(text, position):
        start, position = found.span()
        if last[0] <= start < last[1]:
            position = max(position, last[1])
            continue
        name = text[max(start, position - _MAX_NAME_BYTES) : position]
        secrecy = secrecy_of(name)
        if secrecy or _TAKES_A_PASSWORD.search(name):
            extents = list(_Mention(text, dialect, name, position, secrecy).values())
            yield from extents
            last = (min(extents)[0], max(extents)[1]) if len(extents) > 8 else max(extents, default=last)
    if dialect is Dialect.CONFIG and b"kind: Secret\n" in text:
        for data in _KUBERNETES_DATA.finditer(text):
            yield from _Mention(text, dialect, data[0].strip(), data.end(), Secrecy.CERTAIN).children(data.end(), True)


class _Mention:
    """One occurrence of a name, and each way in which a value may be given to it there."""

    def __init__(self, text: bytes, dialect: Dialect, name: bytes, end: int, secrecy: Secrecy) -> None:
        self._text, self._dialect, self._name, self._end = text, dialect, name, end
        self._secrecy = min(secrecy, Secrecy.POSSIBLE) if dialect is Dialect.TRANSLATION else secrecy
        self._start = start = end - len(name)
        self._before = text[max(0, start - _REACH) : start].rpartition(b"\n")[2]
        self._is_quoted = text[end : end + 2].lstrip(b"\\")[:1] in (b'"', b"'")

    def values(self) -> Iterator[Extent]:
        if _TAKES_A_PASSWORD.search(self._name):
            yield from self._last_argument()
        if not self._secrecy:
            return
        if operator := self._after_name(_OPERATOR):
            yield from self._assigned(operator)
        elif call := self._after_name(_CALL):
            looks_up = words_of_name(self._name.rpartition(b".")[2])[:1] not in _SETTERS
            yield from self._literals(call.end(), self._at_most(Secrecy.POSSIBLE) if looks_up else self._secrecy)
        elif space := self._after_name(_SPACE):
            yield from self._after_space(space)
        if typed := self._after_name(_TYPED):
            yield from self._value(typed.end(), b"=", may_be_bare=False)
        if fallback := self._after_name(_FALLBACK):
            yield from self._literals(fallback.end(), self._secrecy)
        if self._is_quoted and (comma := self._after_name(_NEXT_ARGUMENT)):
            callee = _CALLEE.search(self._text, max(0, self._start - 100), self._start)
            is_given = callee and (_ACCESSOR.search(callee[1]) or self._name.isupper())
            yield from self._literals(comma.end(), self._secrecy if is_given else self._at_most(Secrecy.POSSIBLE))
        is_label = _NAMES_IT.search(self._before[-20:])
        if is_label or self._before.endswith((b"<", b">", b":")):
            yield from self._element_text()
        if is_label:
            yield from self._labelled()

    def children(self, at: int, are_secrets: bool) -> Iterator[Extent]:
        """What is indented below a YAML key: its value, or a list or table of values."""
        indent = len(self._before) - len(self._before.lstrip()) + len(self._name) - len(self._name.lstrip())
        for _ in range(_MAX_CHILDREN):
            child = _CHILD.match(self._text, at)
            if not child or len(child[1]) + bool(child[2]) <= indent:
                return
            at = child.end()
            is_own_value = (not child[2] and not child[3]) or child[3] in (b"value", b"default")
            secrecy = self._secrecy if are_secrets or is_own_value else self._at_most(Secrecy.POSSIBLE)
            if _BLOCK_SCALAR.match(self._text, child.start(4)):
                continue
            if not child[4].startswith(b"#") and is_secret(child[4].strip(b"\"' "), secrecy, self._name):
                yield child.span(4)

    def _assigned(self, operator: re.Match[bytes]) -> Iterator[Extent]:
        sign, at = operator[1], operator.end()
        if sign == b":" and self._is_quoted and self._before.rstrip(b"\"' ").endswith(b"?"):
            return
        is_binding = self._before.endswith((b" :", b"\t:", b"@", b"[")) or self._name.startswith(b"v-")
        if (is_binding and operator[0].endswith(b"=")) or (sign in _COMPARISONS and self._secrecy < Secrecy.CERTAIN):
            self._secrecy = Secrecy.POSSIBLE
        if self._before.endswith(b"${") and (default := _VARIABLE_DEFAULT.match(self._text, self._start - 2)):
            yield from self._judged(default.span(1), self._secrecy)
        elif sign != b":" or self._is_quoted or not self._before.endswith((b"/", b"${")):
            yield from self._value(at, sign, may_be_bare=sign in (b"=", b":", b":=", b"?="))

    def _value(self, at: int, sign: bytes, *, may_be_bare: bool) -> Iterator[Extent]:
        text = self._text
        is_yaml = sign == b":" and self._dialect is not Dialect.CODE
        if default := _VARIABLE_DEFAULT.match(text, at, at + _REACH):
            yield from self._judged(default.span(1), self._secrecy)
        elif is_yaml and (block := _BLOCK_SCALAR.match(text, at)):
            yield from self._block(block.end())
        elif line_break := _LINE_BREAK.match(text, at):
            if is_yaml and self._starts_line:
                yield from self.children(at, self._name.lower().endswith((b"passwords", b"keys", b"tokens")))
            if sign != b":" or self._is_quoted:
                yield from self._literals(line_break.end(), self._secrecy)
        elif self._secrecy > Secrecy.POSSIBLE and (heredoc := _HEREDOC.match(text, at)):
            yield heredoc.span(2)
        elif numbers := _BYTES.match(text, at):
            if self._secrecy > Secrecy.POSSIBLE or self._name.lower().endswith(b"key"):
                yield numbers.span(1)
        elif self._ends_string(at):
            return
        elif _LITERAL.match(text, at):
            yield from self._literals(at, self._secrecy)
        else:
            extents = [*self._literals(at, self._secrecy), *self._listed(at)]
            yield from extents or [*(self._bare(at, sign) if may_be_bare else ()), *self._in_expression(at)]

    def _literals(self, at: int, secrecy: Secrecy) -> Iterator[Extent]:
        """A string, perhaps wrapped in conversions, with those that are joined to it."""
        text = self._text
        for _ in range(3):
            if wrapper := _WRAPPER.match(text, at, at + _REACH):
                at = wrapper.end()
        literal = _LITERAL.match(text, at)
        if not literal or (text.startswith(b":", literal.end()) and not self._before.lstrip().startswith(_TESTS)):
            return
        if not is_secret(literal[literal.lastindex or 0], secrecy, self._name):
            return
        while literal:
            yield literal.span(literal.lastindex or 0)
            joint = _JOINED.match(text, literal.end())
            literal = _LITERAL.match(text, joint.end()) if joint else None
            if literal and _OPERATOR.match(text, literal.end()):
                return

    def _listed(self, at: int) -> Iterator[Extent]:
        secrecy = self._secrecy if self._name.lower().endswith(b"s") else self._at_most(Secrecy.POSSIBLE)
        separator = _LIST.match(self._text, at)
        while separator and (literal := _LITERAL.match(self._text, separator.end())):
            if not _OPERATOR.match(self._text, literal.end()):
                yield from self._judged(literal.span(literal.lastindex or 0), secrecy)
            separator = _COMMA.match(self._text, literal.end())

    def _in_expression(self, at: int) -> Iterator[Extent]:
        """Defaults, and random strings, in the code that computes the value."""
        if self._secrecy < Secrecy.LIKELY or self._open_quote:
            return
        line = self._text[at : at + _REACH].partition(b"\n")[0]
        for literal in _ANY_QUOTED.finditer(line):
            lead = line[: literal.start()]
            if lead.count(b"(") <= lead.count(b")") and (b"," in lead.rpartition(b")")[2] or b";" in lead):
                return
            start, end = literal.span(literal.lastindex or 0)
            secrecy = self._secrecy if _GIVES_DEFAULT.search(lead[-80:]) else Secrecy.POSSIBLE
            yield from self._judged((at + start, at + end), secrecy)

    def _bare(self, at: int, sign: bytes) -> Iterator[Extent]:
        """A value without quotes of its own."""
        is_tight = sign == b"=" and at == self._end + 1
        pattern = self._bare_pattern(at, sign, is_tight)
        if not (head := pattern.match(self._text, at, at + JUDGED_BYTES)):
            return
        value = head[0].rstrip(b",;)}]") if pattern is _WORD else head[0]
        if pattern is _REST_OF_LINE or pattern is _HEADER_VALUE:
            found = not _YAML_REFERENCE.match(value) and is_secret(value, self._secrecy)
        elif is_tight and self._is_in_text:
            is_argument = b"(" in value or (value != head[0] and b"(" in self._before and value.endswith(self._name))
            is_code = is_argument or (_EXPRESSION.match(value) and not looks_random(value))
            is_setting = self._dialect in (Dialect.SHELL, Dialect.CONFIG)
            found = not is_code and is_secret(value, self._secrecy, b"" if is_setting else self._name)
        else:
            fills_line = self._starts_line and _ENDS_LINE.match(self._text, at + len(value)) is not None
            found = not _EXPRESSION.match(value) and self._is_secret_word(value, fills_line, is_tight)
        if found:
            whole = pattern.match(self._text, at) if head.end() == at + JUDGED_BYTES else None
            yield at, whole.end() if whole else at + len(value)

    def _bare_pattern(self, at: int, sign: bytes, is_tight: bool) -> re.Pattern[bytes]:
        """What ends the value."""
        is_header = sign == b":" and (b"-" in self._name.strip(b"-") or self._name.lower() == b"authorization")
        if is_header and self._before.endswith((b'"', b"'")) and _HEADER_VALUE.match(self._text, at, at + JUDGED_BYTES):
            return _HEADER_VALUE
        if self._dialect is Dialect.CONFIG and self._starts_line and not (is_tight and self._open_quote):
            return _REST_OF_LINE
        in_connection_string = is_tight and self._before.rstrip().endswith(b";")
        is_ended = in_connection_string and _UP_TO_SEMICOLON.match(self._text, at, at + JUDGED_BYTES)
        return _UP_TO_SEMICOLON if is_ended else _WORD

    def _is_secret_word(self, word: bytes, fills_line: bool, is_tight: bool) -> bool:
        if self._dialect is not Dialect.CODE and (fills_line or b"{" in self._before):
            return is_secret(word, self._secrecy, self._name)
        if self._is_in_text or (fills_line and is_tight and self._name.isupper() and self._secrecy > Secrecy.POSSIBLE):
            return self._is_password_in_prose(word)
        # Among code, only what could hardly be a variable or a member of an enum.
        if word.isdigit():
            return len(word) > 3 and len(words_of_name(self._name)) < 3 and self._secrecy is Secrecy.CERTAIN
        may_be_variable = b"_" in word or mentions_a_secret(words_of_name(word))
        return self._secrecy > Secrecy.POSSIBLE and looks_random(word) and not may_be_variable

    def _after_space(self, space: re.Match[bytes]) -> Iterator[Extent]:
        """`#define KEY "x"`, `--password x`, `requirepass x`, and "the password is x"."""
        text, at = self._text, space.end()
        is_option = self._name.startswith(b"-")
        if self._is_quoted and not is_option:
            return
        if _LITERAL.match(text, at):
            is_statement = is_option or self._name.isupper() or not self._before.strip() or b"is" in space[0]
            is_statement |= self._dialect is Dialect.CONFIG and not _COMMENT.search(self._before)
            is_statement |= self._before.lower().endswith((b"with ", b"encrypted ", b"login "))
            if not self._ends_string(at) and text[at] != ord("`"):
                yield from self._literals(at, self._secrecy if is_statement else self._at_most(Secrecy.POSSIBLE))
        elif (
            (word := _WORD.match(text, at, at + _REACH)) and not _EXPRESSION.match(word[0]) and b"=" not in word[0][:-2]
        ):
            is_setting = self._dialect in (Dialect.CONFIG, Dialect.SHELL) and _DIRECTIVE.fullmatch(self._before)
            if is_option or (is_setting and _ENDS_LINE.match(text, word.end() + text.startswith(b";", word.end()))):
                if not word[0].startswith(b"-") and not (word[0].isalpha() and word[0].isupper() and len(word[0]) < 9):
                    yield from self._judged(word.span(), self._secrecy)
            elif self._is_in_text:
                value = word[0].rstrip(b".,)")
                is_told = self._secrecy > Secrecy.POSSIBLE and (b"is" in space[0] or looks_random(value))
                if is_told and self._is_password_in_prose(value):
                    yield at, at + len(value)

    def _last_argument(self) -> Iterator[Extent]:
        """`login("admin", "x")` and `auth=("admin", "x")`."""
        arguments = _LAST_ARGUMENT.match(self._text, self._end, self._end + _REACH)
        literal = _LITERAL.match(self._text, arguments.end()) if arguments else None
        if arguments and literal and self._text[literal.end() : literal.end() + 40].lstrip().startswith(b")"):
            is_certain = b"onnect" not in self._name or arguments[0].count(b",") > 1
            yield from self._literals(arguments.end(), Secrecy.CERTAIN if is_certain else Secrecy.POSSIBLE)

    def _element_text(self) -> Iterator[Extent]:
        """`<password>x</password>`, `<string name="api_key">x</string>` and a property list's pairs."""
        if b"<" not in self._before or self._before.endswith(b"</") or not (element := self._after_name(_ELEMENT_TEXT)):
            return
        if self._before.endswith(b">") == element[0].startswith(b"</"):
            start, end = element.span(element.lastindex or 0)
            is_page = self._dialect is Dialect.CODE and not self._before.endswith(b"<")
            secrecy = self._at_most(Secrecy.POSSIBLE) if is_page else self._secrecy
            yield from self._judged((start, start + len(self._text[start:end].rstrip())), secrecy)

    def _labelled(self) -> Iterator[Extent]:
        """The name is itself the value of `name` or `key`, and `value` stands beside it."""
        if given := self._after_name(_ITS_VALUE):
            self._before, self._is_quoted = b"", True
            yield from self._value(given.end(), given[1], may_be_bare=self._dialect is not Dialect.CODE)
        elif earlier := _VALUE_BEFORE.search(self._before):
            start, end = earlier.span(earlier.lastindex or 0)
            offset = self._start - len(self._before)
            yield from self._judged((offset + start, offset + end), self._secrecy)

    def _block(self, at: int) -> Iterator[Extent]:
        indent = len(self._before) - len(self._before.lstrip(b" -"))
        first = _CHILD.match(self._text, at)
        if first and len(first[1]) > indent and is_secret(first[0].strip(), self._secrecy):
            while (child := _CHILD.match(self._text, at)) and len(child[1]) > indent:
                at = child.end()
            yield first.end(1), at

    def _is_password_in_prose(self, word: bytes) -> bool:
        has_digit = word[-1:].isdigit() and not word.isdigit()
        return is_secret(word, self._secrecy if has_digit and len(word) > 5 else Secrecy.POSSIBLE, self._name)

    def _ends_string(self, at: int) -> bool:
        """In `"password=" + x + "&"`, the quote after the sign opens nothing."""
        return self._text[at + 1 : at + 2] in b" \n+.,);]}" and self._text[at : at + 1] == self._open_quote

    def _judged(self, extent: Extent, secrecy: Secrecy) -> Iterator[Extent]:
        if is_secret(self._text[extent[0] : min(extent[1], extent[0] + JUDGED_BYTES)], secrecy, self._name):
            yield extent

    def _after_name(self, pattern: re.Pattern[bytes]) -> re.Match[bytes] | None:
        return pattern.match(self._text, self._end)

    def _at_most(self, secrecy: Secrecy) -> Secrecy:
        return min(self._secrecy, secrecy)

    @property
    def _starts_line(self) -> bool:
        return _LINE_LEAD.fullmatch(self._before) is not None

    @property
    def _is_in_text(self) -> bool:
        """As opposed to code, where a bare word is a variable."""
        return self._dialect is not Dialect.CODE or bool(self._open_quote or _COMMENT.search(self._before))

    @cached_property
    def _open_quote(self) -> bytes | None:
        """The quote of the string that goes on after the name."""
        opened = None if self._is_quoted else _OPEN_QUOTE.match(self._before)
        return opened[1] if opened else None
