"""The refiner's worker. ONNX Runtime is large and can crash, so only this process imports it."""

import gc
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache

from fc_lsp.embedding.model import ModelError
from fc_lsp.embedding.refiner.messages import Failure, Job, Outcome, Progress
from fc_lsp.embedding.transformer import Transformer, Vectors, closeness, import_runtime
from fc_lsp.processes import become_worker, listen, usable_cores

_MAX_THREADS = 4
# The vectors of a text take 40 kB on average, and at most 100.
_CACHED_TEXTS = 512
_TEXTS_PER_PROGRESS = 16

_threads = ThreadPoolExecutor(min(usable_cores(), _MAX_THREADS))


@lru_cache(maxsize=1)
def _encoder(folder: str) -> Callable[[str], Vectors]:
    return lru_cache(_CACHED_TEXTS)(Transformer(folder).encode)


def _run(job: Job, reply: Callable[[object], None], is_cancelled: Callable[[], bool]) -> None:
    encode = _encoder(job.folder)
    reply(Progress())
    # With the longest first, the threads finish together.
    texts = sorted({*job.queries, *job.texts}, key=len, reverse=True)
    vectors: dict[str, Vectors] = {}
    for text, found in zip(
        texts, _threads.map(lambda text: None if is_cancelled() else encode(text), texts), strict=True
    ):
        if found is None:
            return
        vectors[text] = found
        if len(vectors) % _TEXTS_PER_PROGRESS == 0:
            reply(Progress())
    rows, columns = ([vectors[text] for text in each] for each in (job.queries, job.texts))
    reply(Outcome(job.number, closeness(rows, columns) if rows and columns else None))


def main() -> None:
    reply, inbox = become_worker(), listen()
    gc.disable()
    try:
        import_runtime()
        gc.freeze()
        gc.enable()
        while True:
            if job := inbox.get():
                _run(job, reply, lambda: not inbox.empty())
    except Exception as error:  # The libraries raise plain `Exception`.
        reply(Failure(str(error) or type(error).__name__, isinstance(error, ModelError)))
    while True:  # The parent ends this process once it has read the failure.
        inbox.get()


if __name__ == "__main__":
    main()
