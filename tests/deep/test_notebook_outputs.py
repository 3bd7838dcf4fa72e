"""Deep search reads a notebook's cells, and never its outputs."""

import pytest

from tests.support import windsurf as wire
from tests.support.notebooks import FORMS


@pytest.mark.parametrize("file_types", ["", "[file_types]\n'.ipynb' = 'json'\n"])
def test_no_output_is_sent(box, service, file_types):
    box.configure(file_types)
    editor = box.serve(FORMS | {"prices.py": "def clean_prices():\n    pass\n"})
    editor.execute("fc.allowRemote")
    line = FORMS["jupyter.ipynb"].split("def clean_prices")[0].count("\n") + 1
    reads = [wire.rg("OUTPUT|clean_"), *map(wire.readfile, FORMS)]
    service.script(wire.explore(*reads), wire.answer(("jupyter.ipynb", line, line + 1)))
    hits = [hit for hit in editor.search("clean prices", mode="hybrid")["hits"] if hit["source"] == "remote"]
    assert "OUTPUTCANARY" not in service.everything_sent
    if not file_types:
        assert f"/codebase/jupyter.ipynb:{line}:def clean_prices(rows):" in service.everything_sent
        assert [(hit["startLine"], hit["cell"], hit["cellLine"]) for hit in hits] == [(line, 4, 4)]
