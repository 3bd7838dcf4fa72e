"""Does a job in the refiner's worker: encodes its texts on several cores, and keeps their vectors for later jobs."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache

from fc_lsp.embedding.refiner.messages import Job, Outcome, Progress
from fc_lsp.embedding.transformer import Transformer, Vectors, closeness
from fc_lsp.processes import usable_cores

_MAX_THREADS = 4
# With the default model, the vectors of a text take at most 100 kB.
_CACHED_TEXTS = 512
_TEXTS_PER_PROGRESS = 8

_threads = ThreadPoolExecutor(min(usable_cores(), _MAX_THREADS))


def run_job(job: Job, reply: Callable[[Progress | Outcome], None], is_cancelled: Callable[[], bool]) -> None:
    encode = _encoder(job.folder)
    reply(Progress())
    # With the longest first, the threads finish together.
    texts = sorted({*job.queries, *job.texts}, key=len, reverse=True)
    encoded = _threads.map(lambda text: None if is_cancelled() else encode(text), texts)
    vectors: dict[str, Vectors] = {}
    for text, found in zip(texts, encoded, strict=True):
        if found is None:
            return
        vectors[text] = found
        if len(vectors) % _TEXTS_PER_PROGRESS == 0:
            reply(Progress())
    rows, columns = ([vectors[text] for text in each] for each in (job.queries, job.texts))
    reply(Outcome(job.number, closeness(rows, columns) if rows and columns else None))


@lru_cache(maxsize=1)
def _encoder(folder: str) -> Callable[[str], Vectors]:
    return lru_cache(_CACHED_TEXTS)(Transformer(folder).encode)
