"""Ranges are true and words are found, however a file was saved. FC_LSP_RANGE_ROUNDS sets the number of edits."""

import os
import random
import re

import pytest

from tests.support.sandbox import codes
from tests.trust.common import indexed, marked

ROUNDS = int(os.environ.get("FC_LSP_RANGE_ROUNDS", 40))
UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
ODD = ["😀", "é", "e\u0301", "计算", "\f", "\v", "\u2028", "\x85", "\x1c", "\t", "İ", "ß", "\ufeff", "𝒳", " "]
LINE_ENDS = ["\n", "\r\n", "\r"]
CLEAN = "# größe\nclass Cart:\n    def total_price(self):\n        return '😀😀'\n"


def lines_of(text):
    return re.split(r"\r\n|\r|\n", text)


def position(text, index, encoding):
    codec, size = UNITS[encoding]
    lines = lines_of(text[:index])
    return {"line": len(lines) - 1, "character": len(lines[-1].encode(codec)) // size}


def text_in(text, span, encoding):
    """Fails on a position that is past its line or inside a character."""
    codec, size = UNITS[encoding]
    lines = lines_of(text)

    def index(at):
        line = lines[at["line"]].encode(codec)
        assert at["character"] * size <= len(line)
        return sum(len(each) + 1 for each in lines[: at["line"]]) + len(line[: at["character"] * size].decode(codec))

    return "\n".join(lines)[index(span["start"]) : index(span["end"])]


def code(chance):
    def odd():
        return "".join(chance.choices(ODD, k=chance.randint(0, 3)))

    def function():
        body = f"    x = '{odd()}'; needle = '{odd()}'\n" * chance.choice((1, 2, 50))
        return f"# {odd()}\ndef needle_{chance.choice(('a', 'größe', '𝒳'))}():\n{body}\n"

    text = f"s = '{odd()}'; needle()\n" + "".join(function() for _ in range(chance.randint(0, 3)))
    ends = chance.sample(LINE_ENDS, chance.randint(1, 3))
    return re.sub("\n", lambda _: chance.choice(ends), text.rstrip("\n") if chance.random() < 0.3 else text)


@pytest.mark.timeout(120 + ROUNDS)
@pytest.mark.parametrize("encoding", UNITS)
def test_every_range_holds_its_preview(box, encoding):
    chance = random.Random(encoding)
    disk, buffers = {}, {}

    def write(path):
        disk[path] = code(chance)
        mark, codec = chance.choice(
            [("", "utf-8"), *(("\ufeff", each) for each in ("utf-8", "utf-16-le", "utf-16-be"))]
        )
        box.write({path: (mark + disk[path]).encode(codec)})

    def edit(path):
        text = buffers[path]
        # No position lies between CR and LF, and the first character stays so that no mark becomes a BOM.
        places = [index for index in range(1, len(text) + 1) if text[index - 1 : index + 1] != "\r\n"]
        start = chance.randrange(len(places))
        start, end = places[start], places[min(start + chance.choice((0, 1, 5, 60)), len(places) - 1)]
        new = chance.choice(["", " needle ", code(chance), *ODD, *LINE_ENDS * 3])
        buffers[path] = text[:start] + new + text[end:]
        return {"range": {"start": position(text, start, encoding), "end": position(text, end, encoding)}, "text": new}

    for path in ("a.py", "b.py", "c.rb", "d.sql"):
        write(path)
    editor = box.serve(capabilities={"general": {"positionEncodings": [encoding]}})
    assert editor.description["capabilities"]["positionEncoding"] == encoding
    for _ in range(ROUNDS):
        path, action = chance.choice(sorted(disk)), chance.random()
        if action < 0.2:
            write(path)
        elif path not in buffers:
            buffers[path] = disk[path]
            editor.open(path, buffers[path])
        elif action < 0.3:
            del buffers[path]
            editor.close_document(path)
        else:
            editor.change(path, *(edit(path) for _ in range(chance.randint(1, 4))))
        query = chance.choice(("needle", '"needle"', "needle_größe", "计算 needle"))
        hits = editor.search(query, limit=100, wait=chance.random() < 0.5)["hits"]
        assert hits
        assert len({str(hit["location"]) for hit in hits}) == len(hits)
        for hit in hits:
            text, span, cursor = (disk | buffers)[hit["path"]], hit["location"]["range"], hit["selectionRange"]
            assert text_in(text, span, encoding) == hit["preview"]
            assert (span["start"]["line"] + 1, span["end"]["line"] + 1) == (hit["startLine"], hit["endLine"])
            assert span["start"]["line"] <= cursor["start"]["line"] <= span["end"]["line"]
            selected = text_in(text, cursor, encoding)
            assert selected in hit["preview"]
            assert selected == selected.strip(" ")


def test_a_file_that_changes_under_an_open_document_is_searched_as_the_editor_has_it(box):
    editor = box.serve({"a.py": "zebra = 1\n"})
    editor.open("a.py", "zebra = 1\n")
    assert editor.paths("zebra") == ["a.py"]
    box.write({"a.py": "\n\nkoala = zebra = 1\n"})
    assert [hit["preview"] for hit in editor.search("zebra")["hits"]] == ["zebra = 1"]
    assert editor.paths("koala") == []


def test_a_file_gives_the_same_hit_however_it_was_saved(box):
    files = {
        "clean.py": CLEAN,
        "crlf.py": CLEAN.replace("\n", "\r\n"),
        "cr.py": CLEAN.replace("\n", "\r"),
        "bom.py": CLEAN.encode("utf-8-sig"),
        "notepad.py": CLEAN.replace("\n", "\r\n").encode("utf-16"),
        "unended.py": CLEAN.rstrip(),
        "latin.py": CLEAN.encode().replace("größe".encode(), "café".encode("latin-1")),
    }
    editor = box.serve(files | {"wide.py": CLEAN.encode("utf-32"), "unmarked.py": CLEAN.encode("utf-16-le")})
    hits = {hit["path"]: hit for hit in editor.search("Cart.total_price", limit=7)["hits"]}
    expected = {"start": {"line": 2, "character": 0}, "end": {"line": 3, "character": 21}}
    assert {path: hit["location"]["range"] for path, hit in hits.items()} == dict.fromkeys(files, expected)
    assert "UTF-32" in editor.why("wide.py")["message"]
    assert "byte order mark" in editor.why("unmarked.py")["message"]


def test_ignore_files_and_settings_mean_the_same_however_they_were_saved(box):
    box.write(
        marked("kept.py", *(f"{folder}/{name}.py" for folder in "abcd" for name in ("one", "two")), "by_setting.py")
    )
    box.write({"a/.gitignore": "one.py\r\ntwo.py\r\n".encode("utf-16"), "b/.gitignore": "one.py\rtwo.py"})
    box.write(
        {"c/.sembleignore": "\ufeff\n\none.py  \r\n \r\ntwo.py\t", "d/.gitignore": b"# caf\xe9\none.py\ntwo.py\r"}
    )
    box.configure("\r\n  Max-Files = 500\r\nEXCLUDE = [ 'by_setting.py' ]  \r\n".encode("utf-16"))
    assert indexed(box.serve()) == {"kept.py"}


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("exclude = [“a”]", "line 1"),
        ("exclude = 'a'", "exclude"),
        ("max_files = '1,000'", "max_files"),
        ("a = " + "[" * 9000, "config.toml"),
    ],
    ids=["quotes", "list", "number", "nesting"],
)
def test_settings_that_cannot_be_read_name_their_cause(box, settings, cause):
    box.configure(settings)
    done = box.run("search", "marker")
    assert (done.returncode, cause in done.stderr, "Traceback" in done.stderr) == (2, True, False)


@pytest.mark.parametrize("options", [{"remote": {"deny": "private"}}, {"exclude": ["\ud800"]}])
def test_a_malformed_restriction_turns_deep_search_off(box, options):
    assert box.serve(initializationOptions=options).wait_ready()["remote"]["forbidden"]


def test_text_in_any_script_is_found(box):
    files = {
        "计算总价": "def 计算总价(items):\n    pass\n",
        "总价": "def 计算总价(items):\n    pass\n",
        "цена заказа": "# Цена заказа\nx = 1\n",
        "größe": "GRÖSSE = 1\ndef größe():\n    pass\n",
        "404": "def missing():\n    return 404\n",
        "注文": "# これは注文を保存する\ny = 2\n",
        "주문": "# 주문을 저장합니다\ny = 3\n",
        "السعر": "# حساب السعر\nz = 4\n",
        "कीमत": "# कुल कीमत\nz = 5\n",
        "ราคา": "# คำนวณราคารวม\nz = 6\n",
        "🚀": "print('🚀')\n",
    }
    editor = box.serve({f"f{number}.py": text for number, text in enumerate(files.values())})
    first_hits = {query: editor.search(query)["hits"][:1] for query in files}
    assert [query for query, hits in first_hits.items() if not hits or query not in hits[0]["preview"].lower()] == []


def test_nonsense_is_not_presented_as_a_match(shop):
    result = shop.search("zzqqxx")
    assert not result["hits"] or "FC_WEAK_MATCH" in codes(result)
    assert "score" not in shop.search("invoice")["hits"][0]


def test_filters_narrow_and_intersect(shop):
    assert shop.paths("retry", languages=["rust"]) == shop.paths("retry", include=["nowhere"]) == []
    assert shop.paths("idle sockets invoice", languages=["python"], include=["src/net/socket.js"]) == []
    assert shop.paths("total price", include=["tests"]) == ["tests/test_invoice.py"]
