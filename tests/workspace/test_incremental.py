"""Any sequence of changes gives the hits of a fresh index."""

import json
import os
import random
import shutil

import numpy as np
import pytest

from fc_lsp.index.build.builder import Document, LineEdit, build_segment
from fc_lsp.syntax.parsing import Parsed
from tests.support.sandbox import eventually
from tests.support.shop import SHOP
from tests.trust.common import inject

WORDS = "user session cache retry request parse total order price send queue socket login delete invoice".split()  # noqa: SIM905
# 7 and 10 reach notices that could depend on the order of sums, and of listings.
SEEDS = sorted({*range(int(os.environ.get("FC_LSP_CHURN_ROUNDS", 2))), 7, 10})
FOLDERS = ["", "src/", "src/net/", "lib/", "tests/", "lib/deep/er/"]


def source(chance):
    def function():
        name, (first, second, third) = "_".join(chance.sample(WORDS, 2)), chance.sample(WORDS, 3)
        body = f'    {first} = {second}("no {third} for {first} today")\n' * chance.choice([1, 2, 5, 50])
        return f"def {name}({second}):\n    # {third} the {first}\n{body}"

    return "\n\n".join(function() for _ in range(chance.randint(1, 5)))


class Churn:
    def __init__(self, box, chance):
        self.box, self.chance, self.buffers = box, chance, {}
        for _ in range(25):
            self.create()
        self.editor = box.serve()

    def new_path(self):
        return self.chance.choice(FOLDERS) + "_".join(self.chance.sample(WORDS, self.chance.randint(1, 2))) + ".py"

    def some_file(self):
        files = sorted(path.relative_to(self.box.root).as_posix() for path in self.box.root.rglob("*.py"))
        return self.chance.choice(files or [self.create()])

    def create(self):
        path = self.new_path()
        self.box.write({path: source(self.chance)})
        return path

    def edit(self):
        self.box.write({self.some_file(): source(self.chance)})

    def save_by_rename(self):
        path = self.some_file()
        self.box.write({path + ".tmp": source(self.chance)})
        (self.box.root / (path + ".tmp")).replace(self.box.root / path)
        self.editor.save(path)

    def rename(self):
        target = self.box.root / self.new_path()
        target.parent.mkdir(parents=True, exist_ok=True)
        (self.box.root / self.some_file()).replace(target)

    def delete(self):
        (self.box.root / self.some_file()).unlink()

    def move_folder(self):
        one, other = (self.box.root / name for name in self.chance.sample(["src", "lib", "moved"], 2))
        if one.is_dir():
            shutil.rmtree(other, ignore_errors=True)
            one.rename(other)

    def ignore(self):
        self.box.write({".gitignore": self.chance.choice(["", "lib/", "*user*", "net\n!retry*"])})

    def type(self):
        path = self.chance.choice([self.some_file(), self.new_path(), *self.buffers])
        text = source(self.chance)
        if path in self.buffers:
            start = {"line": 0, "character": 0}
            self.editor.change(path, {"range": {"start": start, "end": start}, "text": text})
            self.buffers[path] = text + self.buffers[path]
        else:
            self.editor.open(path, text)
            self.buffers[path] = text

    def close(self):
        if self.buffers:
            path = self.chance.choice(sorted(self.buffers))
            del self.buffers[path]
            self.editor.close_document(path)

    def search(self):
        self.editor.search(self.chance.choice(WORDS), wait=self.chance.random() < 0.5)


STEPS = [
    "create",
    "edit",
    "edit",
    "save_by_rename",
    "rename",
    "delete",
    "move_folder",
    "ignore",
    "type",
    "type",
    "close",
]


@pytest.mark.parametrize("seed", SEEDS)
def test_any_changes_give_the_hits_of_a_fresh_index(box, seed):
    chance = random.Random(seed)
    # Any change to a few files is then shared between processes, as a branch switch is.
    inject(box, server="import fc_lsp.workspace.indexer as module\nmodule._BULK_BYTES = 4000" * (seed % 2))
    churn, neighbour = Churn(box, chance), box.serve(ready=False)
    for round_number in range(3):
        for _ in range(30):
            getattr(churn, chance.choice(STEPS + ["search"] * 6))()
        box.env["FC_LSP_CACHE_DIR"] = str(box.cache)
        checkout = shutil.copytree(box.root, box.home / f"checkout{round_number}" / box.root.name)
        borrower = box.serve(folders=[checkout])
        box.env["FC_LSP_CACHE_DIR"] = str(box.home / f"fresh{round_number}")
        fresh = box.serve()
        for query in WORDS:
            expected = fresh.search(query, explain=True)
            assert neighbour.search(query, explain=True) == expected, query
            borrowed = json.dumps(borrower.search(query, explain=True))
            assert json.loads(borrowed.replace(checkout.as_uri(), box.root.as_uri())) == expected, query
        borrower.close()
        for path, text in churn.buffers.items():
            fresh.open(path, text)
        queries = [
            separator.join(chance.sample(WORDS, size)) for size in (1, 2, 3) for separator in " _" for _ in "abc"
        ]
        for query in [*queries, '"no cache for"', "sess", "reqeust", "no user for order today", "user.py"]:
            assert churn.editor.search(query, explain=True) == fresh.search(query, explain=True), query
        path = churn.some_file()
        assert churn.editor.related(path, 1, explain=True) == fresh.related(path, 1, explain=True)
        fresh.close()


def test_a_change_on_disk_is_found_with_no_notification_and_no_wait(box):
    editor = box.serve(SHOP)
    box.write({"src/new/audit.py": "def write_audit_trail():\n    pass\n"})
    assert eventually(lambda: editor.paths("write_audit_trail", wait=False)) == ["src/new/audit.py"]


def test_a_search_sees_the_notifications_before_it(box):
    editor = box.serve(SHOP)
    box.write({"saved.py": "def zebra():\n    pass\n"})
    editor.save("saved.py")
    assert editor.paths("zebra", wait=False) == ["saved.py"]
    editor.open("saved.py", "def giraffe():\n    pass\n")
    assert (editor.paths("giraffe", wait=False), editor.paths("zebra", wait=False)) == (["saved.py"], [])
    editor.close_document("saved.py")
    assert (editor.paths("giraffe", wait=False), editor.paths("zebra", wait=False)) == ([], ["saved.py"])


def test_typing_in_a_large_buffer_is_searchable_at_once_and_ends_as_a_fresh_index(box):
    chance = random.Random(0)
    lines = "\n\n".join(source(chance) for _ in range(30)).split("\n")
    editor = box.serve({"big.py": "\n".join(lines)})
    editor.open("big.py", "\n".join(lines))
    bodies = [number for number, line in enumerate(lines) if line.startswith("    ") and "#" not in line]
    for number, word in enumerate(("zebra", "koala", "okapi", "tapir", "dingo")):
        at = chance.choice(bodies)
        # The third is a definition, and the fourth adds a line.
        lines[at] = {2: f"def {word}(a): pass", 3: f"    {word}()\n"}.get(number, f"    {word}({'cache, ' * 60})")
        editor.change("big.py", {"text": (text := "\n".join(lines))})
        hit = editor.search(word, wait=False)["hits"][0]
        assert hit["preview"] == "\n".join(text.split("\n")[hit["startLine"] - 1 : hit["endLine"]])
        assert (word in hit["line"], hit["title"] == word) == (True, number == 2)
    box.env["FC_LSP_CACHE_DIR"] = str(box.home / "fresh")
    fresh = box.serve()
    fresh.open("big.py", text)
    for query in ("dingo", "cache", "retry the order"):
        assert editor.search(query, explain=True) == fresh.search(query, explain=True)


def test_a_draft_holds_the_words_and_lines_of_a_full_build():
    chance = random.Random(0)
    lines = source(chance).encode().split(b"\n")

    def build(edit=None):
        document = Document("a.py", "python", "code", 0, b"\n".join(lines), Parsed([], []))
        return build_segment([document], None, edit)

    built = build()
    for text in [b"zebra_stripe = aardvarkCache(_)", b"", b"zzz 'caf\xc3\xa9' 12", b"_", b"# retry"] * 4:
        lines[at := chance.randrange(len(lines))] = text
        built = build(LineEdit(built, at, text))
        for name, array in build().segment.arrays().items():
            assert np.array_equal(getattr(built.segment, name), array), name


def test_a_hit_is_never_older_than_its_file(box):
    editor = box.serve(SHOP)
    for blank_lines in range(1, 20):
        box.write({"draft.tmp": "\n" * blank_lines + SHOP["src/net/socket.js"]})
        (box.root / "draft.tmp").replace(box.root / "src/net/socket.js")
        assert editor.search("closeIdleSockets", wait=False)["hits"][0]["startLine"] == blank_lines + 1


def test_a_branch_switch_is_followed(box):
    box.write(SHOP)
    box.git("init")
    box.git("add", ".")
    box.git("commit", "-m", "shop")
    box.git("switch", "-c", "other")
    box.git("mv", "src/net", "src/wire")
    box.git("commit", "-m", "move")
    editor = box.serve()
    assert editor.paths("Backoff") == ["src/wire/retry.go"]
    box.git("switch", "main")
    assert editor.paths("Backoff") == ["src/net/retry.go"]


def test_a_restart_indexes_only_what_changed(box):
    box.serve(SHOP | {"big.py": "def filler():\n    return 1\n" * 1000}).close()
    before = {path: path.stat().st_mtime_ns for path in box.cache.rglob("*.segment")}
    assert box.serve().paths("Backoff") == ["src/net/retry.go"]
    assert {path: path.stat().st_mtime_ns for path in box.cache.rglob("*.segment")} == before != {}
    box.close()
    box.write({"src/net/retry.go": "package net\n\nfunc Jitter() {}\n"})
    editor = box.serve()
    assert (editor.paths("Backoff"), editor.paths("Jitter")) == ([], ["src/net/retry.go"])


def test_reindex_keeps_the_hits(box):
    editor = box.serve(SHOP)
    before = editor.search("invoice total")
    assert editor.execute("fc.reindex") is None
    assert editor.search("invoice total") == before
