"""Notebooks are searched by their cells, with true positions in the file and without their outputs."""

import json

import pytest

from fc_lsp.syntax.notebooks import without_outputs
from tests.support.notebooks import CELLS, FORMS, OUTPUT
from tests.support.sandbox import Sandbox


@pytest.fixture(scope="module")
def sandbox(tmp_path_factory, model, grammars):
    sandbox = Sandbox(tmp_path_factory.mktemp("notebooks").resolve(), model, grammars)
    sandbox.editor = sandbox.serve(FORMS)
    yield sandbox
    sandbox.close()


def selected(text, hit):
    start, end = hit["selectionRange"]["start"], hit["selectionRange"]["end"]
    line = text.removeprefix("\ufeff").splitlines()[start["line"]]
    assert hit["line"] == line and hit["startLine"] <= start["line"] + 1 <= hit["endLine"]
    return line.encode("utf-16-le")[2 * start["character"] : 2 * end["character"]].decode("utf-16-le")


@pytest.mark.parametrize("path", FORMS)
@pytest.mark.parametrize(
    ("name", "cell", "line"), [("clean_prices", 4, 4), ("price_floor", 4, 2), ("daily_sales", 5, 2)]
)
def test_a_definition_is_found_in_its_cell(sandbox, path, name, cell, line):
    hit = sandbox.editor.search(name, include=[path])["hits"][0]
    assert (hit["title"], hit["cell"], hit["cellLine"], selected(FORMS[path], hit)) == (name, cell, line, name)
    assert CELLS[cell - 1][1].split("\n")[line - 1] in hit["preview"].split("\n")
    assert hit["preview"] in CELLS[cell - 1][1]


@pytest.mark.parametrize("path", FORMS)
def test_prose_is_found_and_outputs_are_not(sandbox, path):
    hit = sandbox.editor.search('"Some words"', include=[path])["hits"][0]
    assert (hit["cell"], hit["cellLine"], selected(FORMS[path], hit)) == (1, 3, "Some words")
    assert sandbox.editor.search('"OUTPUTCANARY"', include=[path], content="all")["hits"] == []


def test_uses_are_in_cells(sandbox):
    hits = sandbox.editor.request("fc/uses", {"name": "clean_prices", "include": ["escaped.ipynb"], "wait": True})[
        "hits"
    ]
    assert [(hit["use"], hit["cell"], hit["cellLine"]) for hit in hits] == [("definition", 4, 4), ("call", 3, 3)]
    assert {selected(FORMS["escaped.ipynb"], hit) for hit in hits} == {"clean_prices"}
    assert sandbox.editor.request("fc/uses", {"name": "OUTPUTCANARY", "wait": True})["hits"] == []


def test_the_command_line_names_the_cell(sandbox):
    lines = sandbox.run("search", "clean_prices", "--include", "jupyter.ipynb", "--limit", "1").stdout.splitlines()
    assert lines[0].endswith("clean_prices  cell 4, line 4")
    assert lines[1].endswith("  def clean_prices(rows):")


def test_an_unsaved_notebook_is_searched(box):
    editor = box.serve({"a.ipynb": FORMS["jupyter.ipynb"]})
    text = FORMS["jupyter.ipynb"].replace("clean_prices", "tidy_prices")
    editor.open("a.ipynb", text)
    hit = editor.search("tidy_prices")["hits"][0]
    assert (hit["cell"], selected(text, hit)) == (4, "tidy_prices")


def test_no_output_gets_through_a_broken_notebook():
    """Each line is left out in turn, and the file is cut at each line, as a bad merge or a crash might do."""
    lines = FORMS["jupyter.ipynb"].encode().split(b"\n")
    for at in range(len(lines)):
        for kept in (lines[:at] + lines[at + 1 :], lines[:at], lines[at:], [*lines[:at], b"=======", *lines[at:]]):
            text = without_outputs(b"\n".join(kept), "notebook")
            assert b"CANARY" not in text and text.count(b"\n") == max(0, len(kept) - 1)


def test_the_older_format_is_read():
    older = {"worksheets": [{"cells": [{"cell_type": "code", "input": ["x = 1"], "outputs": [OUTPUT]}]}]}
    assert without_outputs(json.dumps(older).encode(), "notebook") == b"x = 1"
