"""The worker process. Grammars are native code that can crash or hang, so the server never runs one."""

import faulthandler
import gc
import logging
import os
import pickle
import signal
import sys
from collections.abc import Callable
from functools import lru_cache

from fc_lsp.embedding.model import Model, ModelError
from fc_lsp.files.reading import FileText, digest_of, judge, read_source
from fc_lsp.files.reasons import Reason
from fc_lsp.index.build.builder import Document, build_segment
from fc_lsp.index.segment import MAX_PLACES, PLACE_LINES
from fc_lsp.index.workers.jobs import Job, Outcome, Record
from fc_lsp.syntax import semble_parts
from fc_lsp.syntax.parsing import Parsed, parse

_PARSE_SECONDS = 3
_PARSE_SECONDS_PER_BYTE = 5e-6


def run_job(job: Job, announce: Callable[[int], None]) -> Outcome:
    """`announce` is given the number of the task about to be parsed, and -1 once all are."""
    records, documents = [], []
    for number, task in enumerate(job.tasks):
        location = os.path.join(job.root, task.path)
        source = read_source(location, job.limits.max_file_bytes) if task.text is None else FileText(task.text)
        verdict = source.refusal or judge(source.text, task.language, task.is_code, job.limits)
        digest = digest_of(source.text)
        if not isinstance(verdict, Reason) and digest != task.known_digest:
            if job.announce:
                announce(number)
            _die_after(_PARSE_SECONDS + _PARSE_SECONDS_PER_BYTE * len(source.text))
            parsed = parse(source.text, verdict, task.use_grammar)
            _die_after(0)
            plain_places = source.text.count(b"\n") // PLACE_LINES
            if 2 * len(parsed.definitions) + len(parsed.chunk_starts) + plain_places >= MAX_PLACES:
                # Only a huge generated table has this many: plain runs of lines serve it.
                parsed = Parsed([], [])
            if plain_places >= MAX_PLACES:
                verdict = Reason.TOO_LARGE
            else:
                documents.append(Document(task.path, verdict, source.text, parsed))
        refusal = verdict if isinstance(verdict, Reason) else None
        records.append(Record(source.stamp, digest, source.verbatim, refusal))
    if job.announce:
        announce(-1)
    return Outcome(records, build_segment(documents, _model(job.model)) if documents else None)


@lru_cache(maxsize=1)
def _model(chosen: tuple[str, str] | None) -> Model | None:
    try:
        model = Model(chosen[0]) if chosen else None
    except ModelError:
        return None
    # The folder may hold another model by now, whose vectors must not pass for the server's.
    return model if model and chosen and model.digest == chosen[1] else None


def _die_after(seconds: float) -> None:
    """Native code holds the interpreter, so only the system can end a stuck parse. Zero disarms."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    elif seconds:
        faulthandler.dump_traceback_later(4 * seconds, exit=True)
    else:
        faulthandler.cancel_dump_traceback_later()


def main() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    logging.disable(logging.WARNING)  # Semble warns of deep nesting, which it handles.
    gc.disable()
    semble_parts.parser("")  # Imports the grammar loader while there is nothing to do.
    gc.freeze()

    def reply(message: Outcome | int) -> None:
        pickle.dump(message, replies, pickle.HIGHEST_PROTOCOL)
        replies.flush()

    try:
        while True:
            job: Job = pickle.load(sys.stdin.buffer)
            if job.is_bulk and sys.platform != "win32":
                os.nice(max(0, 10 - os.nice(0)))
            reply(run_job(job, reply))
            gc.collect()
    except (EOFError, BrokenPipeError, pickle.UnpicklingError):
        os._exit(0)


if __name__ == "__main__":
    main()
