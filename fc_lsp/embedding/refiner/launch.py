"""Starts the refiner's worker. This imports little, so that the worker can warm up beside a command's own imports."""

import os

from fc_lsp.processes import Worker, launch

VARIABLE = "FC_LSP_REFINE_MODEL"


def start_worker() -> Worker:
    return launch("fc_lsp.embedding.refiner.worker")


def start_worker_for(query: str) -> Worker | None:
    """Only if the query looks as if it will need one. A wrong guess costs time, and changes no hit."""
    words = [word for word in query.split() if ":" not in word]
    is_exact = not words or (words[0].startswith('"') and words[-1].endswith('"')) or (len(words) == 1 and query != "-")
    return None if is_exact or os.environ.get(VARIABLE, "").strip().lower() == "off" else start_worker()
