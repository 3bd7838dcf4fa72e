"""Starts the refiner's worker. This imports little, so that the worker can warm up beside a command's own imports."""

import os

from fc_lsp.processes import Worker, launch

VARIABLE = "FC_LSP_REFINE_MODEL"


def start_worker() -> Worker:
    return launch("fc_lsp.embedding.refiner.worker")


def start_worker_for(query: str) -> Worker | None:
    """For a command, whose `-` stands for pasted text."""
    is_on = os.environ.get(VARIABLE, "").strip().lower() != "off"
    return start_worker() if is_on and (query == "-" or looks_like_question(query)) else None


def looks_like_question(query: str) -> bool:
    """Rather than a symbol or a quoted text. A wrong guess costs time, and changes no hit."""
    words = [word for word in query.split() if ":" not in word]
    return len(words) > 1 and not (words[0].startswith('"') and words[-1].endswith('"'))
