"""Texts of templates and keys of config files that occur once in an application, each as a query for its line."""

import os
import random
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness.metrics import Place
from benchmarks.sets import sources
from benchmarks.sets.corpus import Query

TEXT, KEY = "template text", "config key"

# By extension and folder alone, so that the set does not depend on fc-lsp's own idea of these files.
_TEMPLATE = re.compile(r"\.(html|erb|twig|blade\.php|h?eex|jinja2?|j2|hbs|tmpl|razor|cshtml|vue|svelte|xaml|ejs|tsx)$")
_CONFIG = re.compile(r"\.(ya?ml|toml|json|ini|cfg|conf|properties)$")
_NOT_THE_PROGRAM = re.compile(
    r"(?i)(^|[/_.-])(tests?|(test)?data|specs?|docs?|fixtures?|vendor|dist|locales?|langs?|i18n|intl"
    r"|translations?|lock)[/_.-]"
)
_BETWEEN_TAGS = re.compile(r"(?<![=-])>\s*([^\W\d_][\w ,.'!?:-]{7,80}?)\s*<")
_KEY = re.compile(r"""^[ \t-]*["']?([A-Za-z][\w.-]{7,60})["']?\s*[:=]""")
_MAX_BYTES = 1_000_000


def build(folder: Path, count: int) -> list[Query]:
    """Up to `count` of each kind. To occur once is to stand in no other text file, in any letter case."""
    files = (path for path in _not_ignored(folder) if path.is_file() and path.stat().st_size <= _MAX_BYTES)
    texts = {path.relative_to(folder).as_posix(): text for path in files if "\0" not in (text := sources.read(path))}
    everything = "\n".join(texts.values()).lower()
    candidates = [query for path, text in texts.items() for query in _candidates(path, text)]
    random.Random(0).shuffle(candidates)
    chosen: dict[str, list[Query]] = {TEXT: [], KEY: []}
    for query in candidates:
        spelt = query.text.lower()
        if len(chosen[query.kind]) < count and everything.find(spelt, everything.find(spelt) + 1) < 0:
            chosen[query.kind].append(query)
    return chosen[TEXT] + chosen[KEY]


def _not_ignored(folder: Path) -> list[Path]:
    """An exported tree has no index, so git takes every file for a new one."""
    with TemporaryDirectory() as empty:
        subprocess.run(["git", "init", "--quiet", "--bare", empty], check=True)
        command = [
            "git",
            "--git-dir",
            empty,
            "--work-tree",
            ".",
            "ls-files",
            "-oz",
            "--exclude-per-directory=.gitignore",
        ]
        listed = subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout
    return [folder / path for path in os.fsdecode(listed).split("\0") if path]


def _candidates(path: str, text: str) -> Iterator[Query]:
    if _NOT_THE_PROGRAM.search(path) or not (_TEMPLATE.search(path) or _CONFIG.search(path)):
        return
    kind, pattern = (TEXT, _BETWEEN_TAGS) if _TEMPLATE.search(path) else (KEY, _KEY)
    for number, line in enumerate(text.split("\n"), 1):
        for found in pattern.findall(line):
            if kind == KEY or " " in found:
                yield Query(found, kind, (Place(path, number, number),))
