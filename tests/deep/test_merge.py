"""Merging, and the implementation that is added to an answer of tests."""

import pytest

from fc_lsp.deep.implementation import implementations
from fc_lsp.deep.merge import merge
from fc_lsp.deep.tools.codebase import Span
from tests.deep.memory import codebase_of, make_hit


def merged(remote, local, limit):
    hits = merge([make_hit(*place, "remote") for place in remote], [make_hit(*place) for place in local], limit)
    return [f"{hit.source} {hit.path}:{hit.start_line}" for hit in hits]


def test_a_long_answer_leaves_room_for_the_better_local_hits():
    remote, local = ([(f"{name}{number}", 1, 9) for number in range(10)] for name in "rl")
    assert merged(remote, local, 4) == ["remote r0:1", "remote r1:1", "local l0:1", "local l1:1"]


def test_a_remote_hit_that_stands_for_a_local_one_keeps_its_place():
    remote = [("x", 1, 9), ("y", 1, 9), ("z", 1, 9), ("a", 1, 30)]
    assert merged(remote, [("a", 5, 20)], 2) == ["remote x:1", "remote a:1"]


def test_hits_that_barely_touch_both_stay_and_repeats_go():
    assert merged([("a", 1, 20), ("a", 3, 9)], [("a", 20, 40), ("a", 1, 20)], 10) == ["remote a:1", "local a:20"]


@pytest.mark.parametrize(
    ("test", "source", "implementation"),
    [
        ("tests/test_a.py", "import os\nfrom shop.cart import total\ntotal()", "shop/cart.py"),
        ("web/a.test.ts", "import {\n  total,\n} from './cart';\ntotal()", "web/cart.ts"),
        ("test/a_test.rb", "require_relative '../lib/cart'\ntotal", "lib/cart.rb"),
    ],
)
def test_an_answer_of_tests_gets_what_they_import(test, source, implementation):
    files = dict.fromkeys(["shop/cart.py", "web/cart.ts", "lib/cart.rb", "x/other.py"], "# top\ndef total():\n  1\n")
    codebase = codebase_of(files | {test: source})
    added = implementations(codebase, [make_hit(test, 1, source.count("\n") + 1)], [])
    assert [(hit.path, hit.start_line, hit.end_line) for hit in added] == [(implementation, 2, 3)]


def test_an_answer_with_an_implementation_gets_nothing_added():
    codebase = codebase_of({"a.py": "x", "b.py": "x", "test_a.py": "import b"})
    answer = [make_hit("test_a.py", 1, 1), make_hit("a.py", 1, 1)]
    assert implementations(codebase, answer, [Span("/codebase/b.py", 1, 1)]) == []
