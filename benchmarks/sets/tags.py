"""Names that Universal Ctags finds defined once, each as a query for the line that defines it."""

import json
import subprocess
from collections import Counter
from pathlib import Path

from benchmarks.harness.metrics import Place
from benchmarks.sets import sources
from benchmarks.sets.corpus import Query

LANGUAGES = "C,C++,C#,Go,Java,PHP,Python,Ruby,Rust,TypeScript"
# Ctags' names for the kinds of tag in each group.
GROUPS = {
    "functions": "function method singletonMethod methodSpec generator",
    "types": "class struct union interface trait enum typedef type talias annotation",
    "enum members": "enumerator enumConstant",
    "fields": "field member property",
}
_GROUP_OF = {kind: group for group, kinds in GROUPS.items() for kind in kinds.split()}
# Where a language has its own meaning for a kind's name.
_EXCEPTIONS = {("Python", "member"): "functions", ("TypeScript", "alias"): "types"}
_MIN_CHARACTERS = 8


def build(folder: Path) -> list[Query]:
    """Names of several words, outside tests and vendored code, that no other tag has in any casing."""
    paths = "\n".join(filter(sources.is_implementation, sources.source_paths(folder)))
    command = ["ctags", "--options=NONE", f"--languages={LANGUAGES}", "--extras=-{anonymous}", "--fields=+nl"]
    listing = subprocess.run(
        [*command, "--output-format=json", "-L", "-"], input=paths.encode(), cwd=folder, capture_output=True, check=True
    )
    tags = [json.loads(line) for line in listing.stdout.decode(errors="replace").split("\n") if line]
    counts = Counter("".join(sources.words(tag["name"])) for tag in tags)
    queries = []
    for tag in tags:
        name, words = tag["name"], sources.words(tag["name"])
        group = _EXCEPTIONS.get((tag["language"], tag["kind"])) or _GROUP_OF.get(tag["kind"])
        if group and len(words) > 1 and len(name) >= _MIN_CHARACTERS and counts["".join(words)] == 1:
            queries.append(Query(name, group, (Place(tag["path"], tag["line"], tag["line"]),)))
    return queries
