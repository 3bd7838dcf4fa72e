"""A guard on ranking for CI, made from the names and docstrings of packages that fc-lsp depends on."""

import ast
import random
from collections import Counter
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean

from benchmarks.harness import report, servers
from benchmarks.harness.metrics import Place, exact_top1, ndcg
from benchmarks.sets import sources
from benchmarks.sets.corpus import Query

PACKAGES = ("filelock", "httpx", "pathspec", "pygls", "semble", "tomlkit", "tqdm", "watchdog")
QUERIES_PER_KIND = 200
# The floors leave room for new releases of the packages.
MEASURES = {
    "name": ("Top-1, definition", exact_top1, 0.95),
    "name in words": ("Top-1, definition", exact_top1, 0.88),
    "docstring": ("NDCG@10, file", ndcg, 0.7),
}


def copy_without_docstrings(source: Path, workspace: Path, path: str) -> Iterator[tuple[str, str, Place]]:
    """Yield each definition's name, docstring and line. The copy lacks them, or a docstring would find itself."""
    text = sources.read(source)
    lines = text.split("\n")
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            if (docstring := ast.get_docstring(node) or "") and (first := node.body[0]).lineno > node.lineno:
                blanks = [""] * (first.end_lineno - first.lineno)
                lines[first.lineno - 1 : first.end_lineno] = [" " * first.col_offset + "...", *blanks]
            yield node.name, docstring, Place(path, node.lineno, node.lineno)
    (workspace / path).parent.mkdir(parents=True, exist_ok=True)
    (workspace / path).write_text("\n".join(lines), encoding="utf-8")


def build(workspace: Path) -> list[Query]:
    definitions = []
    for package in PACKAGES:
        folder = Path(find_spec(package).origin).parent
        for path in sources.source_paths(folder):
            if path.endswith(".py"):
                definitions += copy_without_docstrings(folder / path, workspace, f"{package}/{path}")
    counts = Counter(sources.words(name) for name, _, _ in definitions)
    queries = []
    for name, docstring, place in definitions:
        words, summary = sources.words(name), " ".join(docstring.partition("\n\n")[0].split())
        if counts[words] == 1 and len(words) > 1:
            queries += [Query(name, "name", (place,)), Query(" ".join(words), "name in words", (place,))]
            if 5 <= len(summary.split()) <= 20:
                queries.append(Query(summary, "docstring", (Place(place.path),)))
    random.Random(0).shuffle(queries)
    return queries


def run() -> bool:
    """Print the scores, and say whether all reach their floors."""
    rows, passed = [], True
    with servers.scratch() as scratch:
        queries = build(scratch / "workspace")
        with servers.fc_lsp(None).serving(scratch / "workspace", scratch / "state") as client:
            for kind, (measure, score, floor) in MEASURES.items():
                chosen = [query for query in queries if query.kind == kind][:QUERIES_PER_KIND]
                mean = fmean(score(servers.search(client, query.text), query.targets) for query in chosen)
                rows.append([kind, len(chosen), measure, f"{mean:.3f}", floor])
                passed &= mean >= floor
    report.print_table("Quick check, with no model", ["", "Queries", "Measure", "fc-lsp", "Floor"], rows)
    return passed
