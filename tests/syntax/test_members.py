"""Fields, enum members and config keys are found by name, after types and functions, and shown with their block."""

import pytest
from lsprotocol.types import SymbolKind as Kind

from tests.support.sandbox import Sandbox

FILES = {
    "pool.go": "package a\n\ntype Pool struct {\n\tName string\n\tMaxIdle int\n\tRetryPolicy int\n}\n",
    "use.go": "package a\n\nfunc use(p Pool) int {\n\treturn p.MaxIdle + p.MaxIdle\n}\n",
    "policy.py": "class RetryPolicy:\n    pass\n\n\ndef flush_cache():\n    pass\n\n\ndef not_found():\n    pass\n",
    "tests/test_pool.py": "def MaxIdle():\n    pass\n",
    "store.ts": "interface Store {\n  dropAll: () => void\n}\n",
    "stores.ts": "class Disk {\n  dropAll() {}\n}\nclass Memory {\n  dropAll() {}\n}\n",
    "status.rs": "enum Status {\n    Ok,\n    NotFound,\n}\n",
    "app.yaml": "admin:\n  tls:\n    port: 1\nserver:\n  host: a\n  tls:\n    port: 2\nflush_cache: true\n"
    "retry_policy: 3\npath: /a\n",
    "app.properties": "a=1\nspring.datasource.url=b\n",
    "package.json": '{\n  "scripts": {\n    "test:unit": "a"\n  }\n}\n',
    "many.yaml": "".join(f"page{number}:\n  title: a\n" for number in range(200)),
    "ci.yml": "jobs:\n  lint:\n    steps: []\n  build-docs:\n    needs: lint\n    steps: []\n",
}
# Query, then the first hit: its file, title, kind, first and last line, and the cursor's line.
CASES = [
    ("MaxIdle", "pool.go", "Pool.MaxIdle", Kind.Field, 3, 7, 5),
    ("max_idle", "pool.go", "Pool.MaxIdle", Kind.Field, 3, 7, 5),
    ("Status::NotFound", "status.rs", "Status.NotFound", Kind.EnumMember, 1, 4, 3),
    ("NotFound", "status.rs", "Status.NotFound", Kind.EnumMember, 1, 4, 3),
    ("RetryPolicy", "policy.py", "RetryPolicy", Kind.Class, 1, 2, 1),
    ("retry_policy", "policy.py", "RetryPolicy", Kind.Class, 1, 2, 1),
    ("flush_cache", "policy.py", "flush_cache", Kind.Function, 5, 6, 5),
    ("Pool.RetryPolicy", "pool.go", "Pool.RetryPolicy", Kind.Field, 3, 7, 6),
    ("dropAll", "store.ts", "Store.dropAll", Kind.Method, 2, 2, 2),
    ("server.tls.port", "app.yaml", "server.tls.port", Kind.Key, 4, 7, 7),
    ("admin.tls.port", "app.yaml", "admin.tls.port", Kind.Key, 1, 3, 3),
    ("datasource.url", "app.properties", "spring.datasource.url", Kind.Key, 1, 2, 2),
    ("test:unit", "package.json", "scripts.test:unit", Kind.Key, 2, 4, 3),
    ("page150.title", "many.yaml", "page150.title", Kind.Key, 296, 308, 302),
    ("build-docs", "ci.yml", "jobs.build-docs", Kind.Key, 4, 6, 4),
]


@pytest.fixture(scope="module")
def editor(tmp_path_factory, model, grammars):
    sandbox = Sandbox(tmp_path_factory.mktemp("members").resolve(), model, grammars)
    yield sandbox.serve(FILES)
    sandbox.close()


@pytest.mark.parametrize("case", CASES, ids=lambda case: case[0])
def test_the_first_hit_for_a_name(editor, case):
    hit = editor.search(case[0], content="all")["hits"][0]
    cursor = hit["selectionRange"]["start"]["line"] + 1
    assert (*(hit[key] for key in ("path", "title", "kind", "startLine", "endLine")), cursor) == case[1:]


def test_plain_words_give_the_whole_type(editor):
    hit = editor.search("pool max idle name", include=["pool.go"])["hits"][0]
    assert (hit["title"], hit["startLine"], hit["endLine"]) == ("Pool", 3, 7)


def test_a_key_under_another_owner_is_no_exact_match(editor):
    hits = editor.search("os.path", content="all", explain=True)["hits"]
    assert hits and not any("exact definition" in hit["explain"] for hit in hits)
