"""The literal values that a text gives to names such as `password`, in any language or config format."""

import re
from collections.abc import Iterator
from functools import cached_property

import re2

from fc_lsp.deep.masking import forms
from fc_lsp.deep.masking.dialects import Dialect
from fc_lsp.deep.masking.names import HINTS, Secrecy, secrecy_of, words_of_name
from fc_lsp.deep.masking.values import JUDGED_BYTES, Extent, is_key, is_secret, looks_random

# What is looked at around a name is bounded, unless it is then masked and passed over. That keeps the time linear.
_REACH = 300
_MAX_NAME_BYTES = 100
_MAX_CHILDREN = 60

_NAME = re2.compile(rf"[\w.-]*(?i:{HINTS})(?:[\w.-]*\w)?".encode())
_SETTERS = {(word,) for word in ("set", "with", "password", "passphrase", "secret", "token", "api", "equals")}
_COMPARISONS = (b"==", b"===", b"!=", b"!==")
_COLLECTIONS = (b"passwords", b"keys", b"tokens", b"secrets", b"credentials")
# In a table of secrets, these describe one rather than hold it.
_DESCRIPTIVE = frozenset(b"type name title label description format file path external driver user username id".split())
_BEFORE_STATEMENT = (b"with ", b"encrypted ", b"login ", b"{:", b" :", b"@", b"(def ", b"(setq ", b"(defvar ")
_TESTS = (b"if ", b"elif ", b"while ")


def named_values(text: bytes, dialect: Dialect) -> Iterator[Extent]:
    position = 0
    # Names inside the last value need no look.
    last = (0, 0)
    while found := _NAME.search(text, position):
        start, position = found.span()
        if last[0] <= start < last[1] and last != (start, position):
            position = max(position, last[1])
            continue
        name = text[max(start, position - _MAX_NAME_BYTES) : position]
        secrecy = secrecy_of(name)
        if secrecy or forms.TAKES_A_PASSWORD.search(name):
            extents = list(_Mention(text, dialect, name, position, secrecy).values())
            yield from extents
            last = (min(extents)[0], max(extents)[1]) if len(extents) > 8 else max(extents, default=last)
    if dialect is Dialect.CONFIG and forms.KUBERNETES_SECRET.search(text):
        for data in forms.KUBERNETES_DATA.finditer(text):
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
        if forms.TAKES_A_PASSWORD.search(self._name):
            yield from self._last_argument()
        if not self._secrecy:
            return
        if operator := self._after_name(forms.OPERATOR):
            yield from self._assigned(operator)
        elif call := self._after_name(forms.CALL):
            looks_up = words_of_name(self._name.rpartition(b".")[2])[:1] not in _SETTERS
            yield from self._literals(call.end(), self._at_most(Secrecy.POSSIBLE) if looks_up else self._secrecy)
        elif self._before.lstrip() == b"[" and self._is_collection and self._text.startswith(b"]", self._end):
            yield from self._section()
        elif self._text.startswith(b"{", self._end):
            yield from self._literals(self._end, self._secrecy)
        elif space := self._after_name(forms.SPACE):
            yield from self._after_space(space)
        if typed := self._after_name(forms.TYPED):
            yield from self._value(typed.end(), b"=", may_be_bare=False)
        if fallback := self._after_name(forms.FALLBACK):
            yield from self._literals(fallback.end(), self._secrecy)
        if self._is_quoted and (comma := self._after_name(forms.NEXT_ARGUMENT)):
            callee = forms.CALLEE.search(self._text, max(0, self._start - 100), self._start)
            is_given = callee and (forms.ACCESSOR.search(callee[1]) or self._name.isupper())
            yield from self._literals(comma.end(), self._secrecy if is_given else self._at_most(Secrecy.POSSIBLE))
        is_label = forms.NAMES_IT.search(self._before[-20:])
        if is_label or self._before.endswith((b"<", b">", b":")):
            yield from self._element_text()
        if is_label or (self._is_quoted and self._name.startswith(b"--")):
            yield from self._labelled()
        if self._secrecy > Secrecy.POSSIBLE:
            yield from self._on_the_same_line()

    def children(self, at: int, are_secrets: bool) -> Iterator[Extent]:
        """What is indented below a YAML key: its value, or a list or table of values."""
        indent = len(self._before) - len(self._before.lstrip()) + len(self._name) - len(self._name.lstrip())
        first = forms.CHILD.match(self._text, at)
        for _ in range(_MAX_CHILDREN):
            child = forms.CHILD.match(self._text, at)
            if not first or not child or len(child[1]) + bool(child[2]) <= indent:
                return
            at = child.end()
            is_own_value = (not child[2] and not child[3]) or child[3] in (b"value", b"default")
            is_direct = child[1] == first[1]
            is_given = is_direct and (is_own_value or (are_secrets and child[3] not in _DESCRIPTIVE))
            secrecy = self._secrecy if is_given else self._at_most(Secrecy.POSSIBLE)
            if block := forms.BLOCK_SCALAR.match(self._text, child.start(4)):
                yield from self._block(block.end(), len(child[1]), secrecy)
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
        if operator[0].startswith((b" = ", b" := ")) and forms.EARLIER_TARGETS.fullmatch(self._before):
            # As in `user, password = "admin", "x"`.
            for _ in range(self._before.count(b",")):
                earlier = forms.EARLIER_VALUE.match(self._text, at, at + _REACH)
                at = earlier.end() if earlier else at
        if self._before.endswith(b"${") and (default := forms.VARIABLE_DEFAULT.match(self._text, self._start - 2)):
            yield from self._judged(default.span(1), self._secrecy)
        elif sign != b":" or self._is_quoted or not self._before.endswith((b"/", b"${")):
            yield from self._value(at, sign, may_be_bare=sign in (b"=", b":", b":=", b"?="))

    def _value(self, at: int, sign: bytes, *, may_be_bare: bool) -> Iterator[Extent]:
        text = self._text
        is_yaml = sign == b":" and self._dialect is not Dialect.CODE
        if is_yaml and (anchor := forms.YAML_PROPERTY.match(text, at)):
            at = anchor.end()
        if default := forms.VARIABLE_DEFAULT.match(text, at, at + _REACH):
            yield from self._judged(default.span(1), self._secrecy)
        elif is_yaml and (block := forms.BLOCK_SCALAR.match(text, at)):
            yield from self._block(block.end(), len(self._before) - len(self._before.lstrip(b" -")), self._secrecy)
        elif line_break := forms.LINE_BREAK.match(text, at):
            if is_yaml and self._starts_line:
                yield from self.children(at, self._is_collection)
            if sign != b":" or self._is_quoted:
                yield from self._literals(line_break.end(), self._secrecy)
        elif self._secrecy > Secrecy.POSSIBLE and (heredoc := forms.HEREDOC.match(text, at)):
            yield heredoc.span(2)
        elif numbers := forms.BYTES.match(text, at):
            if self._secrecy > Secrecy.POSSIBLE or self._name.lower().endswith(b"key"):
                yield numbers.span(1)
        elif self._ends_string(at):
            return
        elif forms.LITERAL.match(text, at):
            yield from self._literals(at, self._secrecy)
        elif self._dialect in (Dialect.CONFIG, Dialect.SHELL) and (lines := forms.QUOTED_LINES.match(text, at)):
            yield from self._judged(lines.span(lines.lastindex or 0), self._secrecy)
        else:
            extents = [*self._literals(at, self._secrecy), *self._listed(at)]
            yield from extents or [*(self._bare(at, sign) if may_be_bare else ()), *self._in_expression(at)]

    def _literals(self, at: int, secrecy: Secrecy) -> Iterator[Extent]:
        """A string, perhaps wrapped in conversions, with those that are joined to it."""
        text = self._text
        for _ in range(3):
            if wrapper := forms.WRAPPER.match(text, at, at + _REACH):
                at = wrapper.end()
        literal = forms.LITERAL.match(text, at)
        if not literal or (text.startswith(b":", literal.end()) and not self._before.lstrip().startswith(_TESTS)):
            return
        if not is_secret(literal[literal.lastindex or 0], secrecy, self._name):
            return
        while literal:
            yield literal.span(literal.lastindex or 0)
            joint = forms.JOINED.match(text, literal.end())
            literal = forms.LITERAL.match(text, joint.end()) if joint else None
            if literal and forms.OPERATOR.match(text, literal.end()):
                return

    def _listed(self, at: int) -> Iterator[Extent]:
        secrecy = self._secrecy if self._name.lower().endswith(b"s") else self._at_most(Secrecy.POSSIBLE)
        separator = forms.LIST.match(self._text, at)
        while separator and (literal := forms.LITERAL.match(self._text, separator.end())):
            is_described = False
            if operator := forms.OPERATOR.match(self._text, literal.end()):
                is_described = literal[literal.lastindex or 0] in _DESCRIPTIVE
                if not self._is_collection or not (literal := forms.LITERAL.match(self._text, operator.end())):
                    return
            yield from self._judged(literal.span(literal.lastindex or 0), Secrecy.POSSIBLE if is_described else secrecy)
            separator = forms.COMMA.match(self._text, literal.end())

    def _section(self) -> Iterator[Extent]:
        """What stands under `[passwords]`."""
        at = self._end + 1
        while entry := forms.SECTION_ENTRY.match(self._text, at):
            at = entry.end()
            yield from self._judged(entry.span(2), Secrecy.POSSIBLE if entry[1] in _DESCRIPTIVE else self._secrecy)

    def _on_the_same_line(self) -> Iterator[Extent]:
        """A string that is compared with the name, or that looks random, however the language ties the two."""
        start = self._start - len(self._before)
        if self._before.endswith((b"=", b"= ", b"(", b"$")) and (
            compared := forms.COMPARED_BEFORE.search(self._before)
        ):
            first, end = compared.span(compared.lastindex or 0)
            yield from self._judged((start + first, start + end), self._secrecy)
        line = self._before + self._text[self._start : self._end + _REACH].partition(b"\n")[0]
        for word in forms.QUOTED_WORD.finditer(line):
            if word[1] != self._name:
                yield from self._judged((start + word.start(1), start + word.end(1)), Secrecy.POSSIBLE)

    def _in_expression(self, at: int) -> Iterator[Extent]:
        """Defaults, and random strings, in the code that computes the value."""
        if self._secrecy < Secrecy.LIKELY or self._open_quote:
            return
        line = self._text[at : at + _REACH].partition(b"\n")[0]
        for literal in forms.ANY_QUOTED.finditer(line):
            lead = line[: literal.start()]
            if lead.count(b"(") <= lead.count(b")") and (b"," in lead.rpartition(b")")[2] or b";" in lead):
                return
            start, end = literal.span(literal.lastindex or 0)
            secrecy = self._secrecy if forms.GIVES_DEFAULT.search(lead[-80:]) else Secrecy.POSSIBLE
            yield from self._judged((at + start, at + end), secrecy)

    def _bare(self, at: int, sign: bytes) -> Iterator[Extent]:
        """A value without quotes of its own."""
        is_tight = sign == b"=" and at == self._end + 1
        pattern = self._bare_pattern(at, sign, is_tight)
        if not (head := pattern.match(self._text, at, at + JUDGED_BYTES)):
            return
        value = head[0].rstrip(b",;)}]") if pattern is forms.WORD else head[0]
        if pattern is forms.REST_OF_LINE or pattern is forms.HEADER_VALUE:
            secrecy = (
                Secrecy.CERTAIN
                if self._name.lower().endswith(b"token") and self._secrecy is Secrecy.LIKELY
                else self._secrecy
            )
            found = not forms.YAML_REFERENCE.match(value) and (is_secret(value, secrecy) or is_key(value, self._name))
        elif is_tight and self._is_in_text:
            is_argument = b"(" in value or (value != head[0] and b"(" in self._before and value.endswith(self._name))
            is_code = is_argument or (forms.EXPRESSION.match(value) and not looks_random(value))
            is_code = is_code and not (
                forms.BRACKETS_IN_WORD.match(value) or forms.CONNECTION_STRING.search(self._before)
            )
            is_setting = self._dialect in (Dialect.SHELL, Dialect.CONFIG)
            found = not is_code and is_secret(value, self._secrecy, b"" if is_setting else self._name)
        else:
            fills_line = self._starts_line and forms.ENDS_LINE.match(self._text, at + len(value)) is not None
            found = not forms.EXPRESSION.match(value) and self._is_secret_word(value, fills_line, is_tight)
        if found:
            whole = pattern.match(self._text, at) if head.end() == at + JUDGED_BYTES else None
            yield at, whole.end() if whole else at + len(value)

    def _bare_pattern(self, at: int, sign: bytes, is_tight: bool) -> re.Pattern[bytes]:
        """What ends the value."""
        is_header = sign == b":" and (b"-" in self._name.strip(b"-") or self._name.lower() == b"authorization")
        if (
            is_header
            and self._before.endswith((b'"', b"'"))
            and forms.HEADER_VALUE.match(self._text, at, at + JUDGED_BYTES)
        ):
            return forms.HEADER_VALUE
        if self._dialect is Dialect.CONFIG and self._starts_line and not (is_tight and self._open_quote):
            return forms.REST_OF_LINE
        in_connection_string = is_tight and self._before.rstrip().endswith(b";")
        is_ended = in_connection_string and forms.UP_TO_SEMICOLON.match(self._text, at, at + JUDGED_BYTES)
        return forms.UP_TO_SEMICOLON if is_ended else forms.WORD

    def _is_secret_word(self, word: bytes, fills_line: bool, is_tight: bool) -> bool:
        if self._dialect is not Dialect.CODE and (fills_line or b"{" in self._before):
            return is_secret(word, self._secrecy, self._name)
        may_be_variable = b"_" in word or words_of_name(self._name)[-1] in words_of_name(word)
        is_setting = (is_tight and self._name.isupper()) or self._is_in_text
        if fills_line and is_setting and self._secrecy is Secrecy.CERTAIN and not may_be_variable:
            return is_secret(word, self._secrecy, self._name)
        if self._is_in_text or (fills_line and is_setting and self._secrecy > Secrecy.POSSIBLE):
            return self._is_password_in_prose(word)
        # Among code, only what could hardly be a variable or a member of an enum.
        if word.isdigit():
            return len(word) > 3 and len(words_of_name(self._name)) < 3 and self._secrecy is Secrecy.CERTAIN
        return self._secrecy > Secrecy.POSSIBLE and looks_random(word) and not may_be_variable

    def _after_space(self, space: re.Match[bytes]) -> Iterator[Extent]:
        """`#define KEY "x"`, `--password x`, `requirepass x`, and "the password is x"."""
        text, at = self._text, space.end()
        is_option = self._name.startswith(b"-")
        if (self._is_quoted or space[0].startswith(b"\n")) and not is_option:
            return
        if forms.LITERAL.match(text, at):
            is_statement = is_option or self._name.isupper() or not self._before.strip() or b"is" in space[0]
            is_statement |= self._dialect is Dialect.CONFIG and not forms.COMMENT.search(self._before)
            is_statement |= self._before.lower().endswith(_BEFORE_STATEMENT)
            if text[at] == ord("`"):
                word = forms.WORD.match(text, at + 1, at + _REACH)
                if word and self._dialect is Dialect.PROSE and self._is_password_in_prose(word[0]):
                    yield word.span()
            elif not self._ends_string(at):
                yield from self._literals(at, self._secrecy if is_statement else self._at_most(Secrecy.POSSIBLE))
        elif (
            (word := forms.WORD.match(text, at, at + _REACH))
            and not forms.EXPRESSION.match(word[0])
            and b"=" not in word[0][:-2]
        ):
            is_setting = self._dialect in (Dialect.CONFIG, Dialect.SHELL) and (
                forms.DIRECTIVE.fullmatch(self._before)
                or (b"_" in self._name and not self._open_quote and not forms.COMMENT.search(self._before))
            )
            if is_option or (
                is_setting and forms.ENDS_LINE.match(text, word.end() + text.startswith(b";", word.end()))
            ):
                if not word[0].startswith(b"-") and not (word[0].isalpha() and word[0].isupper() and len(word[0]) < 9):
                    yield from self._judged(word.span(), self._secrecy)
            elif self._is_in_text:
                value = word[0].rstrip(b".,)")
                is_plain = self._dialect is Dialect.PROSE and self._secrecy is Secrecy.CERTAIN
                is_told = is_plain or (self._secrecy > Secrecy.POSSIBLE and (b"is" in space[0] or looks_random(value)))
                if is_told and self._is_password_in_prose(value):
                    yield at, at + len(value)

    def _last_argument(self) -> Iterator[Extent]:
        """`login("admin", "x")` and `auth=("admin", "x")`."""
        arguments = forms.LAST_ARGUMENT.match(self._text, self._end, self._end + _REACH)
        literal = forms.LITERAL.match(self._text, arguments.end()) if arguments else None
        if arguments and literal and self._text[literal.end() : literal.end() + 40].lstrip().startswith(b")"):
            is_certain = b"onnect" not in self._name or arguments[0].count(b",") > 1
            yield from self._literals(arguments.end(), Secrecy.CERTAIN if is_certain else Secrecy.POSSIBLE)

    def _element_text(self) -> Iterator[Extent]:
        """`<password>x</password>`, `<string name="api_key">x</string>` and a property list's pairs."""
        if (
            b"<" not in self._before
            or self._before.endswith(b"</")
            or not (element := self._after_name(forms.ELEMENT_TEXT))
        ):
            return
        if self._before.endswith(b">") == element[0].startswith(b"</"):
            start, end = element.span(element.lastindex or 0)
            is_page = self._dialect is Dialect.CODE and not self._before.endswith(b"<")
            secrecy = self._at_most(Secrecy.POSSIBLE) if is_page else self._secrecy
            yield from self._judged((start, start + len(self._text[start:end].rstrip())), secrecy)

    def _labelled(self) -> Iterator[Extent]:
        """The name is itself the value of `name` or `key`, and `value` stands beside it."""
        if above := forms.VALUE_ABOVE.search(self._text, max(0, self._start - _REACH), self._start):
            yield from self._judged(above.span(1), self._secrecy)
        elif given := self._after_name(forms.ITS_VALUE):
            self._before, self._is_quoted = b"", True
            yield from self._value(given.end(), given[1], may_be_bare=self._dialect is not Dialect.CODE)
        elif earlier := forms.VALUE_BEFORE.search(self._before):
            start, end = earlier.span(earlier.lastindex or 0)
            offset = self._start - len(self._before)
            yield from self._judged((offset + start, offset + end), self._secrecy)

    def _block(self, at: int, indent: int, secrecy: Secrecy) -> Iterator[Extent]:
        first = forms.CHILD.match(self._text, at)
        if first and len(first[1]) > indent and is_secret(first[0].strip(), secrecy):
            while (child := forms.CHILD.match(self._text, at)) and len(child[1]) > indent:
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
    def _is_collection(self) -> bool:
        return self._name.lower().endswith(_COLLECTIONS)

    @property
    def _starts_line(self) -> bool:
        return forms.LINE_LEAD.fullmatch(self._before) is not None

    @property
    def _is_in_text(self) -> bool:
        """As opposed to code, where a bare word is a variable."""
        if self._dialect is not Dialect.CODE or forms.NOTEBOOK_COMMAND.match(self._before):
            return True
        return bool(self._open_quote or forms.COMMENT.search(self._before))

    @cached_property
    def _open_quote(self) -> bytes | None:
        """The quote of the string that goes on after the name."""
        opened = None if self._is_quoted else forms.OPEN_QUOTE.match(self._before)
        return opened[1] if opened else None
