"""What a refined search costs: its time, its worker's memory, and what a live picker feels meanwhile."""

from contextlib import suppress

from benchmarks.harness import processes, report, timing
from benchmarks.harness.client import Client, RpcError
from benchmarks.scenarios import SPREAD, Setup, spread
from benchmarks.sets.applications import APPLICATIONS

_ASKED = 60
_BEFORE_CANCEL_SECONDS = 0.03


def run(setup: Setup) -> None:
    questions = [query.text for each in APPLICATIONS.values() for query in each.questions]
    fresh, beside, cancelled = (questions[part::3][:_ASKED] for part in range(3))
    with setup.serving() as (client, _):
        alone = timing.query_times(client, fresh)
        before = processes.memory_mb(client)
        times = [timing.timed(client.request, "fc/search", _refined(question)) for question in fresh]
        if not any(result["refined"] for _, result in times):
            raise RuntimeError(f"No search was refined: {client.request('fc/status', {})['refiner']}")
        after = processes.memory_mb(client)
        again = [timing.milliseconds(client.request, "fc/search", _refined(question)) for question in fresh[-5:]]
        meanwhile = [each for question in beside for each in _instant_times(client, question, fresh[:10])]
        cancels = [_cancel_time(client, question) for question in cancelled]
    rows = [
        ["The first, which starts the worker", *spread([times[0][0]])],
        ["A new question", *spread([elapsed for elapsed, result in times[1:] if result["refined"]])],
        ["A recent question again", *spread(again)],
        ["An instant search alone", *spread(alone)],
        ["An instant search during a refined one", *spread(meanwhile)],
        ["From a cancel to its answer", *spread(cancels)],
    ]
    report.print_table(f"Refined searches, {setup.size}", ["", *SPREAD], rows)
    rows = [["Before any refined search", f"{before:.0f} MB"], ["With the refiner's worker", f"{after:.0f} MB"]]
    report.print_table("Memory, all processes", ["", "fc-lsp"], rows)


def _refined(question: str) -> dict[str, object]:
    return {"query": question, "refine": True}


def _instant_times(client: Client, question: str, queries: list[str]) -> list[float]:
    running = client.send("fc/search", _refined(question))
    times = timing.query_times(client, queries)
    client.result(running)
    return times


def _cancel_time(client: Client, question: str) -> float:
    running = client.send("fc/search", _refined(question))
    with suppress(TimeoutError):
        client.wait_until(lambda: running in client.responses, _BEFORE_CANCEL_SECONDS)

    def cancel() -> None:
        client.cancel(running)
        with suppress(RpcError):
            client.result(running)

    return timing.milliseconds(cancel)
