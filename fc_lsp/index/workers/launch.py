"""Starts an indexing worker. This imports little, so that a worker can warm up beside the server's own imports."""

from fc_lsp.processes import Worker, launch


def start_worker() -> Worker:
    return launch("fc_lsp.index.workers.worker")
