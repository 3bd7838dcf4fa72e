"""The worker gives what the model gives, whatever it was asked before."""

import numpy as np
import pytest

from fc_lsp.embedding.refiner.client import Refiner
from fc_lsp.embedding.refiner.launch import VARIABLE, start_worker_for

QUERIES = ["erase session", "login"]
TEXTS = ["total price", "delete user session", "authenticate user", "total price", "socket " * 500]


@pytest.fixture
def compare(refiner, monkeypatch, tmp_path):
    monkeypatch.setenv(VARIABLE, str(refiner))
    monkeypatch.setenv("FC_LSP_CACHE_DIR", str(tmp_path))
    started = Refiner()
    started.start()
    yield started.compare
    started.close()


def test_each_query_is_closest_to_the_text_that_means_the_same(compare):
    for cosines in compare(QUERIES, TEXTS):
        assert cosines.shape == (len(QUERIES), len(TEXTS))
        assert cosines.argmax(axis=1).tolist() == [1, 2]


def test_a_cache_that_is_cold_warm_or_overrun_gives_the_same_bits(compare):
    cold = compare(QUERIES, TEXTS)
    assert np.array_equal(compare(QUERIES, TEXTS), cold)
    compare(QUERIES, [f"user {number}" for number in range(2000)])
    compare(QUERIES[:1], TEXTS[1:3])
    assert np.array_equal(compare(QUERIES, TEXTS), cold)


def test_any_text_can_be_compared(compare):
    texts = ["", " ", "\0", "caf\udce9.py", "价格", "x" * 2_000_000]
    assert np.isfinite(compare(["", "total"], texts)).all()
    assert compare(["total"], []) is None


@pytest.mark.parametrize(
    ("query", "is_started"),
    [
        ("where are retries scheduled", True),
        ("-", True),
        ("Session.send", False),
        ("Session.send lang:python -path:tests", False),
        ('"connection reset by peer"', False),
        ("uses:send", False),
        ("", False),
    ],
)
def test_a_command_starts_the_worker_early_only_for_what_looks_like_a_question(monkeypatch, query, is_started):
    monkeypatch.setattr("fc_lsp.embedding.refiner.launch.start_worker", lambda: "worker")
    monkeypatch.delenv(VARIABLE, raising=False)
    assert bool(start_worker_for(query)) == is_started
    monkeypatch.setenv(VARIABLE, "Off")
    assert start_worker_for(query) is None
