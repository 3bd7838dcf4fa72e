"""The definitions in a file: from its syntax tree, or from keywords and indentation where there is no usable tree."""

import re
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from fc_lsp.syntax import grammar_nodes as nodes
from fc_lsp.syntax import semble_parts
from fc_lsp.syntax.grammar_nodes import Role
from fc_lsp.syntax.skimming import ranges_to_parse
from fc_lsp.types import TYPE_KINDS, Kind

if TYPE_CHECKING:
    from tree_sitter import Node

_MAX_NAME = 120
_NAME_FIELDS = ("left", "lhs", "key", "property", "pattern", "function")
_NAME_NODES = re.compile(r"identifier|name$|^word$|^inline$|^string$|^unquoted_argument$|^alias$")
_NOT_NAME_NODES = frozenset({"modifiers", "attribute_list", "annotation", "type_parameters", "method_type"})
_PLAIN_NAME = re.compile(r"[\w$.:-]+")
_TYPE_ARGUMENTS = re.compile(r"<.*>|\[.*\]", re.DOTALL)
_NOT_OWNERS = frozenset({"self", "this", "prototype", "module", "exports", ""})
_IMPORTED = re.compile(rb"(?:await )?(?:require|@import|import)\b")
_CLASS_BEFORE = re.compile(rb"\bclass [A-Z_]+ $")
_CPP_IN_HEADER = re.compile(rb"\n(?:namespace|template ?<|class )")
_KEYWORD_KINDS = {
    **dict.fromkeys((b"class", b"object", b"record", b"type", b"defrecord"), Kind.CLASS),
    **dict.fromkeys((b"interface", b"trait", b"protocol"), Kind.INTERFACE),
    **dict.fromkeys(
        b"def defn defn- defun defmacro define fn fun func function proc procedure sub".split(), Kind.FUNCTION
    ),
    b"struct": Kind.STRUCT,
    b"enum": Kind.ENUM,
}
_KEYWORD_DEFINITION = re.compile(
    rb"([ \t]*)(?:\(|(?:[a-z]+ ){0,4}?)(" + b"|".join(_KEYWORD_KINDS) + rb")[ \t]+(?:class |<[^>]{0,80}> |[A-Z]+_\w+ )?"
    rb"([A-Za-z_\x80-\xff][\w.\x80-\xff-]*)(?![\w.-]|[ *]+\w+ ?[;=,)]|;)"
)


@dataclass(slots=True)
class Definition:
    """Lines are 0-based and inclusive."""

    first: int
    last: int
    name_line: int
    name: str
    owner: str
    kind: Kind
    defines: bool = True  # False for a prototype, or a block that extends a type.
    parent: int = -1


def outline(text: bytes, language: str, use_grammar: bool) -> tuple[list[Definition], list[int]]:
    """The definitions, outer ones first, and the byte offsets where Semble's chunks start."""
    if language == "c" and _CPP_IN_HEADER.search(text):
        language = "cpp"
    parser = semble_parts.parser(language) if use_grammar else None
    if parser is None:
        return _nest(_by_keywords(text.split(b"\n"), 0, len(text)) if language != "text" else [], language), []
    parser.included_ranges = ranges_to_parse(text, language)
    root = parser.parse(text).root_node
    walk = _Walk(text, language)
    walk.run(root)
    if language in ("vue", "svelte", "astro") or root.is_error:
        walk.unparsed.append((0, len(text)))
    if walk.unparsed:
        lines = text.split(b"\n")
        guesses = {each.name_line: each for span in walk.unparsed for each in _by_keywords(lines, *span)}
        named = {each.name_line for each in walk.found}
        walk.found += (each for line, each in guesses.items() if line not in named)
    return _nest(walk.found, language), semble_parts.chunk_starts(root)


@cache
def _meanings(language: str) -> tuple[dict[str, Role | None], dict[str, Kind]]:
    kinds = nodes.DEFINITIONS | nodes.LOCAL_DEFINITIONS.get(language, {})
    roles: dict[str, Role | None] = {**nodes.ROLES, **dict.fromkeys(kinds, Role.DEFINITION)}
    return roles | nodes.LOCAL_ROLES.get(language, {}), kinds


class _Walk:
    """Visits only the nodes that can hold a definition: a query would visit them all, and is slow to compile."""

    def __init__(self, text: bytes, language: str) -> None:
        self.found: list[Definition] = []
        self.unparsed: list[tuple[int, int]] = []
        self._text = text
        self._language = language
        self._roles, self._kinds = _meanings(language)
        # A node whose children are still to be seen, whether it is in a function, and the first line of its wrapper.
        self._pending: list[tuple[Node, bool, int | None]] = []

    def run(self, root: "Node") -> None:
        pending, roles = self._pending, self._roles
        pending.append((root, False, None))
        while pending:
            parent, in_function, wrapper_line = pending.pop()
            for node in parent.named_children:
                role = roles.get(node.type)
                if role is None:
                    if node.end_point[0] - node.start_point[0] > 2 * in_function or self._holds_members(node):
                        pending.append((node, in_function, None))
                elif role is Role.OPAQUE:
                    continue
                elif role is Role.CLOSURE:
                    if node.end_point[0] - node.start_point[0] > 1:
                        pending.append((node, True, None))
                elif role is Role.WRAPPER:
                    first, last = node.start_point[0], node.end_point[0]
                    if not in_function or last > first:
                        is_group = node.named_child_count > 1 and self._language == "go"
                        first = first if wrapper_line is None else wrapper_line
                        pending.append((node, in_function, None if is_group else first))
                elif role is Role.ERROR:
                    self.unparsed.append((node.start_point[0], node.end_point[0]))
                    pending.append((node, in_function, None))
                else:
                    self._take(node, role, in_function, wrapper_line)
                    wrapper_line = None

    @staticmethod
    def _holds_members(node: "Node") -> bool:
        return node.type.endswith(("body", "declarations", "declaration_list", "_declarator", "statement_list", "decl"))

    def _take(self, node: "Node", role: Role, in_function: bool, wrapper_line: int | None) -> None:
        inside: Node | None = node
        if role is Role.DEFINITION:
            name, kind = self._definition(node)
        elif role is Role.BINDING:
            name, kind, inside = self._binding(node, in_function)
        elif role is Role.MACRO_CALL:
            name, kind = self._macro_call(node)
        elif node.type == "function_declarator":
            name, kind, inside = None if in_function else _name_node(node), Kind.FUNCTION, None
        else:
            name, kind = node.child_by_field_name("type") or node.child_by_field_name("name"), Kind.CLASS
        first = node.start_point[0] if wrapper_line is None else wrapper_line
        last = _last_line(node)
        if name is not None:
            if self._language == "dart" and (body := _dart_body(node)):
                last = _last_line(body)
            defines = role is not Role.EXTENSION and not (self._language == "swift" and name.type == "user_type")
            self._add(node, name, kind, first, last, defines)
        if inside is None:
            return
        if name is not None and (kind in TYPE_KINDS or kind is Kind.STRING):
            self._pending.append((inside, False, None))
        elif name is None or kind is Kind.VARIABLE:
            if last > first:
                self._pending.append((inside, in_function or kind is Kind.FUNCTION, None))
        elif last - first > 2 and self._language in nodes.NESTS_FUNCTIONS:
            self._pending.append((inside, True, None))

    def _definition(self, node: "Node") -> "tuple[Node | None, Kind]":
        node_type = node.type
        kind = self._kinds[node_type]
        if kind is Kind.CONSTRUCTOR and node_type != "constructor_declaration":
            return next((child for child in node.children if not child.is_named), None), kind
        if node_type.endswith("_specifier") or node_type == "mod_item":
            return node.child_by_field_name("body") and node.child_by_field_name("name"), kind
        if self._language == "cpp" and node_type == "function_definition":
            # A macro between `class` and the name makes a class look like a function.
            declarator, returns = node.child_by_field_name("declarator"), node.child_by_field_name("type")
            if declarator and returns and declarator.type == "identifier":
                if returns.type.endswith("_specifier"):
                    return declarator, Kind.CLASS
                self.unparsed.append((node.start_point[0], node.end_point[0]))
                return None, kind
        if self._language == "haskell" and kind is Kind.FUNCTION:
            return node.child_by_field_name("name"), kind
        return _name_node(node), kind

    def _binding(self, node: "Node", in_function: bool) -> "tuple[Node | None, Kind, Node | None]":
        children = node.named_children
        if not children:
            return None, Kind.VARIABLE, None
        value = children[-1]
        while value.type in ("expression_list", "assignment_expression") and value.named_child_count:
            value = value.named_children[-1]
        kind = nodes.VALUES.get(value.type, Kind.VARIABLE)
        if value.type == "initializer_list" and _CLASS_BEFORE.search(
            self._text, max(0, node.start_byte - 60), node.start_byte
        ):
            kind = Kind.CLASS
        if kind is Kind.VARIABLE and (
            in_function or node.type in ("pair", "field") or _IMPORTED.match(self._text, value.start_byte)
        ):
            return None, kind, node
        name = _name_node(node) or children[0]
        spelling = self._spelling(name)
        if spelling == "module.exports":
            return value.child_by_field_name("name"), kind, value
        return name if _PLAIN_NAME.fullmatch(spelling.strip("'\"")) else None, kind, value

    def _macro_call(self, node: "Node") -> "tuple[Node | None, Kind]":
        target, *arguments = node.named_children
        kind = nodes.ELIXIR_MACROS.get(self._spelling(target))
        name = arguments[0] if kind and arguments else None
        while name is not None and name.type in ("arguments", "binary_operator", "call"):
            name = name.named_child(0) if name.named_child_count else None
        return name, kind or Kind.FUNCTION

    def _add(self, node: "Node", name: "Node", kind: Kind, first: int, last: int, defines: bool) -> None:
        spelling, owner = self._spelling(name), ""
        if kind is Kind.STRING or name.type == "string":
            spelling = " ".join(spelling.strip("'\"").split())
        elif not spelling.isidentifier():
            if spelling[:1].isalpha() and "operator" not in spelling:
                spelling = _TYPE_ARGUMENTS.sub("", spelling)
            *owners, own = re.split(r"::|[.:]", "".join(spelling.split()))
            if own.strip("()"):
                spelling, owner = own.lstrip("$&*"), ".".join(each for each in owners if each not in _NOT_OWNERS)
        if self._language == "go" and (receiver := node.child_by_field_name("receiver")):
            owner = "".join(re.findall(r"\w+", _TYPE_ARGUMENTS.sub("", self._spelling(receiver)))[-1:])
        if spelling:
            name_line = min(name.start_point[0], last)
            self.found.append(Definition(first, last, name_line, spelling[:_MAX_NAME], owner, kind, defines))

    def _spelling(self, node: "Node") -> str:
        return self._text[node.start_byte : min(node.end_byte, node.start_byte + 2 * _MAX_NAME)].decode(errors="ignore")


def _name_node(node: "Node") -> "Node | None":
    if name := node.child_by_field_name("name"):
        return name
    if declarator := node.child_by_field_name("declarator"):
        while declarator.type.endswith("declarator") and declarator.named_child_count:
            declarator = declarator.child_by_field_name("declarator") or declarator.named_children[-1]
        return declarator
    for field in _NAME_FIELDS:
        if name := node.child_by_field_name(field):
            return name
    level = [child for child in node.named_children if child.type not in _NOT_NAME_NODES]
    for _ in range(4):
        if name := next((child for child in level if _NAME_NODES.search(child.type)), None):
            return name
        level = [grandchild for child in level[:2] for grandchild in child.named_children]
    return None


def _last_line(node: "Node") -> int:
    line, column = node.end_point
    return max(line - (column == 0), node.start_point[0])


def _dart_body(signature: "Node") -> "Node | None":
    body = signature.next_named_sibling
    return body if body is not None and body.type == "function_body" else None


def _by_keywords(lines: list[bytes], first: int, last: int) -> list[Definition]:
    found = []
    for number, line in enumerate(lines[first : last + 1], first):
        if match := _KEYWORD_DEFINITION.match(line):
            owner, _, name = match[3][:_MAX_NAME].decode(errors="ignore").rstrip(".").rpartition(".")
            end = _block_end(lines, number, len(match[1]))
            found.append(Definition(number, end, number, name, owner, _KEYWORD_KINDS[match[2]]))
    return found


def _block_end(lines: list[bytes], first: int, indent: int) -> int:
    last = first
    for number in range(first + 1, len(lines)):
        content = lines[number].lstrip()
        if not content or content.startswith(b"#"):
            continue
        if len(lines[number]) - len(content) <= indent and not content.startswith(
            (b"{", b")", b"public:", b"private:")
        ):
            return number if content.startswith((b"}", b"end")) else last
        last = number
    return last


def _nest(found: list[Definition], language: str) -> list[Definition]:
    """Order the definitions, join the clauses of one function, and give each its parent and owner."""
    nested: list[Definition] = []
    enclosing: list[int] = []
    for each in sorted(found, key=lambda each: (each.first, -each.last)):
        while enclosing and nested[enclosing[-1]].last < each.last:
            enclosing.pop()
        each.parent = enclosing[-1] if enclosing else -1
        previous = nested[-1] if nested else None
        if previous and language in nodes.HAS_CLAUSES and (previous.name, previous.parent) == (each.name, each.parent):
            previous.last = max(previous.last, each.last)
            continue
        parent = nested[each.parent] if enclosing else None
        if parent and not each.owner and (parent.kind in TYPE_KINDS or parent.kind is Kind.VARIABLE):
            each.owner = parent.name
        if each.owner and each.kind is Kind.FUNCTION and not (parent and parent.kind is Kind.MODULE):
            each.kind = Kind.METHOD
        enclosing.append(len(nested))
        nested.append(each)
    return nested
