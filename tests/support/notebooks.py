"""One notebook, in the forms that tools save it in."""

import json

CLEAN = 'import os\nnote = "größe 😀"; price_floor = 1\n\ndef clean_prices(rows):\n    return [row for row in rows]\n'
CELLS = [
    ("markdown", "# Weekly Report\n\nSome words."),
    ("code", ""),
    ("code", "%matplotlib inline\n!pip install x\nshow(clean_prices([]))"),
    ("code", CLEAN),
    ("code", "%%sql\nCREATE TABLE daily_sales (id int);"),
]
OUTPUT = {"output_type": "display_data", "text": ["OUTPUTCANARY\n"], "data": {"source": ["OUTPUTCANARY"]}}


def notebook(split=True, **options):
    cells = [
        {"cell_type": kind, "outputs": [OUTPUT], "source": source.splitlines(keepends=True) if split else source}
        for kind, source in CELLS
    ]
    return json.dumps({"cells": cells, "metadata": {"kernelspec": {"language": "python"}}}, **options)


FORMS = {
    "jupyter.ipynb": notebook(indent=1, ensure_ascii=False),
    "escaped.ipynb": notebook(indent=2),
    "windows.ipynb": "\ufeff" + notebook(indent=1).replace("\n", "\r\n"),
    "whole_cells.ipynb": notebook(split=False, indent=1),
    "one_line.ipynb": notebook(),
}
