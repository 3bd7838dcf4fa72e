import pytest

from tests.support.sandbox import codes
from tests.support.shop import SHOP


def first(editor, query, **params):
    hit = editor.search(query, **params)["hits"][0]
    return hit["path"], hit["selectionRange"]["start"]["line"] + 1


@pytest.mark.parametrize(
    "query",
    [
        *("total_price", "totalPrice", "TOTAL_PRICE", "total-price", "totalprice", "total_price()", "`total_price`"),
        *("Invoice.total_price", "Invoice::total_price", "invoice#total_price", "def total_price"),
        *("where is total price defined?", "total pri", "totalPri", "total_prcie", "sum the lines and add tax"),
    ],
)
def test_a_definition_is_found_however_it_is_asked_for(shop, query):
    assert shop.search(query)["hits"][0]["title"] == "Invoice.total_price"


@pytest.mark.parametrize(
    ("query", "place"),
    [
        ("cannot refund invoice 4711 because it has no lines", ("src/billing/refund.py", 7)),
        ("ValueError: cannot refund invoice A-17 because it has no lines", ("src/billing/refund.py", 7)),
        ('"closed while idle"', ("src/net/socket.js", 3)),
        ('"Closed While Id"', ("src/net/socket.js", 3)),
        ('"Delay *= 2"', ("src/net/retry.go", 10)),
        ("connection closed while idle", ("src/net/socket.js", 3)),
        ("refund.py", ("src/billing/refund.py", 1)),
        ("net/RETRY.go:10", ("src/net/retry.go", 10)),
    ],
)
def test_messages_literals_and_file_names_land_on_their_line(shop, query, place):
    assert first(shop, query) == place


def test_tests_rank_below_the_implementation_unless_asked_for(shop):
    assert shop.paths("total price adds tax on the invoice")[0] == "src/billing/invoice.py"
    assert shop.paths("tests for invoice total price")[0] == "tests/test_invoice.py"


def test_vendored_and_example_copies_rank_lower(box):
    code = "def decode_frame(data):\n    return data\n"
    editor = box.serve(dict.fromkeys(["vendor/a/codec.py", "examples/codec.py", "pkg/wire/codec.py"], code))
    for query in ("decode_frame", "frame decoding"):
        assert editor.paths(query)[0] == "pkg/wire/codec.py"
        assert len(editor.paths(query)) == 3
    assert editor.paths("example of frame decoding")[0] == "examples/codec.py"


def test_a_large_file_holds_several_hits_but_leaves_room(box):
    big = "".join(f"def step{number}():\n    flush(queue)\n\n\n" for number in range(100))
    editor = box.serve({"big.py": big, "small.py": "def once():\n    flush(queue)\n"})
    paths = [hit["path"] for hit in editor.search("flush queue")["hits"]]
    assert paths.count("big.py") > 1
    assert "small.py" in paths[:2]


def test_a_long_definition_shows_its_matching_part(box):
    lines = ["def migrate(rows):", *(f"    rows.append({number})" for number in range(200))]
    lines[120] = "    rebuild_checksums(rows)"
    (hit,) = box.serve({"job.py": "\n".join(lines)}).search("rebuild checksums")["hits"]
    assert hit["title"] == "migrate"
    assert hit["startLine"] <= 121 <= hit["endLine"] < hit["startLine"] + 40
    assert hit["selectionRange"] == {"start": {"line": 120, "character": 4}, "end": {"line": 120, "character": 21}}


def test_no_line_is_in_two_hits(shop):
    hits = shop.search("invoice lines total", limit=100)["hits"]
    lines = [(hit["path"], line) for hit in hits for line in range(hit["startLine"], hit["endLine"] + 1)]
    assert len(hits) > 2
    assert len(lines) == len(set(lines))


@pytest.mark.parametrize(
    ("query", "params", "paths"),
    [
        ("invoice path:tests", {}, {"tests/test_invoice.py"}),
        ("invoice -path:src", {}, {"tests/test_invoice.py"}),
        ("invoice", {"include": ["./src/billing/"], "exclude": ["**/ref*.py"]}, {"src/billing/invoice.py"}),
        ("invoice path:*.py", {"include": ["tests"]}, {"tests/test_invoice.py"}),
        ("invoice", {"include": ["billing"]}, set()),
        ("invoice", {"languages": ["rust"]}, set()),
        ("invoice delay", {"languages": ["python"], "include": ["src/net/retry.go"]}, set()),
        ("invoice delay lang:Go", {}, {"src/net/retry.go"}),
        ("pipeline", {}, {"deploy.yaml"}),
        ("pipeline", {"content": "code"}, set()),
        ("pipeline in:docs", {}, {"README.md"}),
        ("pipeline lang:yaml", {}, {"deploy.yaml"}),
        ("pipeline", {"content": "all"}, {"README.md", "deploy.yaml"}),
    ],
)
def test_filters_intersect(shop, query, params, paths):
    assert set(shop.paths(query, **params)) == paths


@pytest.mark.parametrize("query", ["zzqqxx", "read", "???", "qqq www eee rrr"])
def test_nonsense_finds_nothing(shop, query):
    assert shop.search(query)["hits"] == []


def test_poor_matches_say_so(shop):
    assert codes(shop.search("*=")) == ["FC_WEAK_MATCH"]
    assert codes(shop.search("kubernetes helm chart delay")) == ["FC_WEAK_MATCH"]
    assert codes(shop.search('"idle connection was closed"')) == ["FC_LITERAL_NOT_FOUND"]


def test_the_model_finds_a_synonym_and_search_works_without_one(box):
    assert box.serve(SHOP).paths("login") == ["src/auth/session.rb"]
    box.env["SEMBLE_MODEL_NAME"] = str(box.home / "mistyped")
    editor = box.serve()
    result = editor.search("sum the lines and add tax")
    assert result["hits"][0]["title"] == "Invoice.total_price"
    assert (codes(result), result["complete"]) == (["FC_MODEL_MISSING"], True)
    assert editor.request("fc/status", {})["model"]["state"] == "missing"


def test_explain_names_the_parts_of_a_score_and_follow_ups_name_the_hits(shop):
    result = shop.search("retry delay", explain=True)
    best = result["hits"][0]["explain"]
    assert best["words in its path or names"] > 0
    assert sum(best.values()) > sum(shop.search("retry delay", explain=True, limit=50)["hits"][-1]["explain"].values())
    assert shop.search("NextDelay", explain=True)["hits"][0]["explain"] == {"exact definition": 1}
    assert "Backoff.NextDelay" in result["followUp"]
    assert shop.search("refund_amount", limit=1)["followUp"] == ["ValueError", "total_price"]
    assert "explain" not in shop.search("retry delay")["hits"][0]


APPLICATION = {
    "shop/basket.py": "def add_line(basket, product):\n    basket.lines.append(product)\n",
    "shop/search.py": "def find_products(text):\n    return catalogue.matching(text)\n",
    "shop/limits.py": "def rate_limit(client):\n    return client.calls < 100\n",
    "web/themes/dark.css": "body {\n  background: #000;\n}\n",
    "web/themes/print.css": "body {\n  background: none;\n}\n",
    "mail/bounces.py": "def process(message):\n    if message.is_bounce:\n        block(message.recipient)\n",
    "tests/test_bounces.py": "def test_bounces_are_handled():\n    assert handled(bounces)\n",
}


@pytest.mark.parametrize("has_model", [True, False])
def test_everyday_words_find_the_words_of_the_code(box, has_model):
    if not has_model:
        box.env["SEMBLE_MODEL_NAME"] = "off"
    editor = box.serve(APPLICATION)
    expected = {
        "cart": "shop/basket.py",
        "where do we put things in the cart": "shop/basket.py",
        "night mode": "web/themes/dark.css",
        "too many requests": "shop/limits.py",
        "where are bounces handled": "mail/bounces.py",
    }
    assert {query: editor.paths(query)[0] for query in expected} == expected
    assert editor.paths('"cart"') == []


def test_a_long_functions_name_counts_for_all_its_places(box):
    def function(name):
        return "\n".join(
            [f"def {name}(rows):", *(f"    step({number})" for number in range(90)), "    check(quota)", ""]
        )

    editor = box.serve({"jobs.py": function("import_contacts") + "\n\n" + function("export_invoices")})
    hits = editor.search("quota when exporting invoices")["hits"]
    assert next(hit["title"] for hit in hits if "quota" in hit["preview"]) == "export_invoices"


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_report_is_ranked_by_its_title_and_the_names_in_its_code(shop, line_end):
    chatter = " ".join(f"word{chr(97 + at % 26)}{chr(97 + at // 26)}" for at in range(600))
    report = f"""Refund is too small for large orders
<!-- Say which session, socket and backoff you use, and whether the idle connection is closed. -->
### Steps to reproduce
I was in "idle" mode. {chatter}
```python
refund_amount(order, 0.2)
```
socket: 2.1.0
"""
    result = shop.search(report.replace("\n", line_end))
    assert result["hits"][0]["title"] == "refund_amount"
    assert "FC_LITERAL_NOT_FOUND" not in codes(result)


@pytest.mark.parametrize(
    "query", ["the of and\n" * 20, "1 2 3 4 5 6 7\n8 9 10 11 12 13 14", "need want", "zq" * 300 + " x"]
)
def test_a_query_with_no_telling_word_is_answered(shop, query):
    assert codes(shop.search(query)) in ([], ["FC_WEAK_MATCH"])


def test_a_qualified_name_finds_its_method_at_any_depth_and_before_a_declaration(box):
    editor = box.serve(
        {
            "a.py": "class Shelf:\n    class Row:\n        def sweep_dust(self):\n            return 1\n",
            "sweep.py": "def sweep_dust():\n    'Sweep the dust from a shelf.'\n    return 2\n",
            "old.ts": "class Crate {\n  seal() { return 1; }\n}\nclass Jar {\n  seal() { return 2; }\n}\n",
            "new.ts": "interface Crate {\n  seal(): number;\n}\n",
        }
    )
    assert editor.paths("Shelf.sweep_dust")[0] == "a.py"
    assert editor.paths("Crate.seal")[0] == "old.ts"


def test_a_type_goes_before_an_interfaces_method_of_its_name(box):
    methods = {f"check{n}.go": f"package a\n\nfunc (c *Check{n}) Motor() int {{\n\treturn {n}\n}}\n" for n in range(2)}
    interface = "package a\n\ntype Checker interface {\n\tMotor() int\n}\n"
    editor = box.serve(
        {"car.go": "package a\n\ntype Motor struct {\n\tPower int\n}\n", "checker.go": interface, **methods}
    )
    assert editor.paths("Motor")[0] == "car.go"
