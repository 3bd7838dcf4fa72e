"""Imports point down the table in docs/architecture.md, and each library has one keeper."""

import ast
from pathlib import Path

import pytest

import fc_lsp

PACKAGE = Path(fc_lsp.__file__).parent
LAYERS = [
    {"__main__", "cli"},
    {"lsp", "mcp"},
    {"present"},
    {"engine"},
    {"deep"},
    {"navigate"},
    {"search"},
    {"workspace"},
    {"index"},
    {"syntax", "embedding"},
    {"files"},
    {
        "__init__",
        "cancellation",
        "errors",
        "live_settings",
        "notices",
        "processes",
        "settings",
        "storage",
        "text",
        "types",
    },
]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names}
KEEPERS = {
    "pygls": "lsp/",
    "lsprotocol": "lsp/",
    "mcp": "mcp/",
    "httpx": "deep/",
    "onnxruntime": "embedding/transformer.py",
    "watchdog": "files/",
    "semble": "syntax/semble_parts.py",
    "semble_grammars": "syntax/semble_parts.py",
}
MODULES = sorted(path.relative_to(PACKAGE).as_posix() for path in PACKAGE.rglob("*.py"))


def imports(module):
    for node in ast.walk(ast.parse((PACKAGE / module).read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{module} has a relative import"
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def test_imports_point_down():
    upward = [
        (module, name)
        for module in MODULES
        for name in imports(module)
        if name[0] == "fc_lsp"
        and name[1] != "__version__"
        and DEPTH[name[1]] < DEPTH[module.partition("/")[0].removesuffix(".py")]
    ]
    assert upward == []


@pytest.mark.parametrize(("library", "keeper"), KEEPERS.items())
def test_a_library_has_one_keeper(library, keeper):
    users = {module for module in MODULES for name in imports(module) if name[0] == library}
    assert [module for module in users if not module.startswith(keeper)] == []
