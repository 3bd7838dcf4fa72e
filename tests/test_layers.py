"""The layout of docs/architecture.md: imports point down, folders stay small, and each library has one keeper."""

import ast
from collections import Counter
from pathlib import Path

import pytest

import fc_lsp

ROOT = Path(__file__).parent.parent
PACKAGE = Path(fc_lsp.__file__).parent
MOST_MODULES = 13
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
        "patterns",
        "processes",
        "settings",
        "storage",
        "text",
        "types",
    },
]
# The last stage of a search is at the top, so a stage cannot call on a later one.
SEARCH_LAYERS = [
    {"answering"},
    {"coverage"},
    {"flow"},
    {"rank", "refine"},  # The ranking calls for refining, which reads the ranking's inputs and order.
    {"signals"},
    {"retrieve"},
    {"exact"},
    {"context"},
    {"sites", "terms"},
    {"query"},
    {"filters", "first_pass", "follow_up", "hits", "places"},
    {"cells", "marks", "postings"},
    {"corpus"},
    {"__init__", "indexed_file"},
]
KEEPERS = {
    "pygls": "lsp/",
    "lsprotocol": "lsp/",
    "mcp": "mcp/",
    "httpx": "deep/providers/",
    "onnxruntime": "embedding/transformer.py",
    "huggingface_hub": "embedding/",
    "watchdog": "files/watch/",
    "semble": "syntax/semble_parts.py",
    "semble_grammars": "syntax/semble_parts.py",
}
MODULES = sorted(path.relative_to(PACKAGE).as_posix() for path in PACKAGE.rglob("*.py"))


def imports(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{file} has a relative import"
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


@pytest.mark.parametrize(("package", "layers"), [(["fc_lsp"], LAYERS), (["fc_lsp", "search"], SEARCH_LAYERS)])
def test_imports_point_down(package, layers):
    depth = {name: depth for depth, names in enumerate(layers) for name in names} | {"__version__": len(layers)}
    folder, level = PACKAGE.joinpath(*package[1:]), len(package)
    upward = [
        (file, name)
        for file in folder.rglob("*.py")
        for name in imports(file)
        if name[:level] == package and depth[name[level]] < depth[file.relative_to(folder).parts[0].removesuffix(".py")]
    ]
    assert upward == []


def test_a_folder_has_about_a_dozen_modules_at_most():
    """The top of `benchmarks/` is exempt: each module there is a command, which the next test holds it to."""
    files = [*PACKAGE.rglob("[!_]*.py"), *ROOT.glob("benchmarks/*/**/[!_]*.py"), *ROOT.glob("tests/**/test_*.py")]
    counts = Counter(file.parent for file in files)
    assert {folder: count for folder, count in counts.items() if count > MOST_MODULES} == {}


def test_the_top_of_benchmarks_holds_only_documented_commands():
    manual = "".join(page.read_text(encoding="utf-8") for page in ROOT.glob("docs/*.md"))
    assert [file.stem for file in ROOT.glob("benchmarks/[!_]*.py") if f"benchmarks.{file.stem}" not in manual] == []


def test_no_test_file_imports_another():
    imported = [(file, name) for file in ROOT.glob("tests/**/*.py") for name in imports(file) if name[0] == "tests"]
    assert [(file, name) for file, name in imported if any(each.startswith("test_") for each in name)] == []


@pytest.mark.parametrize(("library", "keeper"), KEEPERS.items())
def test_a_library_has_one_keeper(library, keeper):
    users = {module for module in MODULES for name in imports(PACKAGE / module) if name[0] == library}
    assert [module for module in users if not module.startswith(keeper)] == []
