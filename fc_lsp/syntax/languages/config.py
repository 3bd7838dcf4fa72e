"""Settings, and the files of build and deployment tools."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from fc_lsp.syntax.keys import ini_keys, json_keys, xml_keys, yaml_keys
from fc_lsp.syntax.languages.common import (
    FUNCTION,
    HASH_COMMENT,
    HASH_MARKS,
    SHORT_DOUBLE,
    SLASH_MARKS,
    TRIPLE_DOUBLE,
    quoting,
    table,
)
from fc_lsp.syntax.readers import child_of_type, key, several, spelling
from fc_lsp.syntax.rules import LinePattern, Passage, Reading, Scope
from fc_lsp.types import Kind

if TYPE_CHECKING:
    from tree_sitter import Node

# How Terraform's expressions refer to a block, before its labels.
_HCL_PREFIXES = {"resource": "", "variable": "var"}
_NO_IMPORTS = rb"(?!)"


def _hcl_block(node: "Node", scope: Scope) -> Reading:
    """`resource "aws_s3_bucket" "logs"` is `aws_s3_bucket.logs`, and `variable "region"` is `var.region`."""
    *path, name = (each for each in node.named_children if each.type in ("identifier", "string_lit"))
    if spelling(name, scope) == "locals" and (body := child_of_type(node, "body")):
        values = (each for each in body.named_children if each.type == "attribute")
        return several([replace(key(each, scope), owner="local", span=(each, each)) for each in values])
    if not path:
        return Reading(name, Kind.KEY, node)
    keyword, *labels = (spelling(each, scope).strip('"') for each in path)
    owner = ".".join(filter(None, (_HCL_PREFIXES.get(keyword, keyword), *labels)))
    return Reading(name, Kind.STRUCT, node, owner=owner)


_BY_TEXT = table(
    comment_marks=HASH_MARKS, annotation_marks=(), imports=_NO_IMPORTS, uses_grammar=False, has_keywords=False
)
_JSON = table(base=_BY_TEXT, comment_marks=SLASH_MARKS + HASH_MARKS, scanner=json_keys)
_INI = table(base=_BY_TEXT, comment_marks=(*HASH_MARKS, b";", b"!"), scanner=ini_keys)
_HCL = table(
    {_hcl_block: "block", key: "attribute object_elem", Passage.OPAQUE: "tuple function_call"},
    comment_marks=SLASH_MARKS + HASH_MARKS,
)

TABLES = {
    **dict.fromkeys(("json", "json5", "jsonc", "hjson", "hocon"), _JSON),
    **dict.fromkeys(("ini", "properties", "dotenv", "desktop", "editorconfig"), _INI),
    **dict.fromkeys(("hcl", "terraform"), _HCL),
    "toml": table(
        base=_BY_TEXT,
        quoting=quoting((TRIPLE_DOUBLE, rb"'''.*?'''"), (HASH_COMMENT, SHORT_DOUBLE, rb"'(?!'')[^'\n]*+'?")),
        scanner=partial(ini_keys, is_toml=True),
    ),
    "xml": table(base=_BY_TEXT, comment_marks=(b"<!--",), scanner=xml_keys),
    "yaml": table(base=_BY_TEXT, scanner=yaml_keys),
    "cmake": table(
        {FUNCTION: "function_def macro_def"},
        comment_marks=HASH_MARKS,
        imports=rb"include ?\(",
        line_patterns=(
            LinePattern(Kind.KEY, rb"(?i:option|set) ?\(\s*+(\w++)(?=\s)"),
            LinePattern(Kind.FUNCTION, rb"(?i:add_(?:executable|library|custom_target)) ?\(\s*+([\w-]++)(?=[\s)])"),
        ),
    ),
    "dockerfile": table(
        base=_BY_TEXT,
        line_patterns=(
            LinePattern(Kind.MODULE, rb"(?i:from [^\n]*? as) ([\w-]++)", rest=rb"(?:[^\n]++|\n(?!(?i:from) ))*+"),
            LinePattern(Kind.KEY, rb"(?:ARG|ENV) (\w++)"),
        ),
    ),
    "just": table(
        base=_BY_TEXT,
        line_patterns=(
            LinePattern(Kind.VARIABLE, rb"(?<=\n)(?:export )?([\w-]++) *:="),
            LinePattern(Kind.FUNCTION, rb"(?<=\n)@?([\w-]++)[^\n:]*+:(?!=)"),
        ),
    ),
    "make": table(
        base=_BY_TEXT,
        imports=rb"-?include ",
        line_patterns=(
            LinePattern(Kind.VARIABLE, rb"(?<!\t)(?:export |override )?(\w++)[ \t]*+[:?+!]*+="),
            LinePattern(Kind.FUNCTION, rb"(?<=\n)(\w[\w./ -]*+):(?!:?=)"),
            LinePattern(Kind.FUNCTION, rb"define ([\w-]++)", rest=rb"(?s:.*?)(?:\nendef|(?=\ndefine )|\Z)"),
        ),
    ),
}
