"""The worker process. Grammars are native code that can crash or hang, so the server never runs one."""

import faulthandler
import gc
import logging
import os
import signal
import sys
from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np
from numpy.typing import NDArray

from fc_lsp.embedding.model import Model, ModelError
from fc_lsp.files.languages import language_of_text
from fc_lsp.files.policy.text import refusal_of
from fc_lsp.files.reading import FileText, digest_of, read_source
from fc_lsp.files.reasons import Reason
from fc_lsp.files.tiers import place
from fc_lsp.index.build.builder import Document, build_segment
from fc_lsp.index.build.vectors import Embedder, word_vectors
from fc_lsp.index.memory import return_freed_memory
from fc_lsp.index.roles import roles_by_path, roles_of
from fc_lsp.index.segment import MAX_PLACES, PLACE_LINES
from fc_lsp.index.workers.drafts import Draft
from fc_lsp.index.workers.jobs import Job, Outcome, Record
from fc_lsp.processes import become_worker, messages
from fc_lsp.syntax import semble_parts
from fc_lsp.syntax.parsing import Parsed, parse

_PARSE_SECONDS = 3
_PARSE_SECONDS_PER_BYTE = 5e-6

_draft: Draft | None = None


def run_job(job: Job, reply: Callable[[object], None]) -> Outcome:
    """A job that `announce`s replies with the number of each task about to be parsed, and -1 once all are."""
    global _draft
    records, documents = [], []
    edit = parsed = None
    for number, task in enumerate(job.tasks):
        location = os.path.join(job.root, task.path)
        file = read_source(location, job.limits.max_file_bytes) if task.text is None else FileText(task.text)
        digest = digest_of(file.text)
        language = language_of_text(task.language, file.text)
        purpose, tier = place(task.path, task.language, task.content, file.text)
        refusal = file.refusal or refusal_of(task.path, file.text, language, task.content, job.limits)
        if file.text.count(b"\n") // PLACE_LINES >= MAX_PLACES:
            refusal = Reason.TOO_LARGE
        if job.tier not in (None, tier):
            refusal = Reason.OTHER_TIER
        if not refusal and digest != task.known_digest:
            if job.announce:
                reply(number)
            if task.may_draft and _draft and _draft.is_of(job.root, task.path, language):
                edit, parsed = _draft.edit_to(file.text) or (None, None)
            # Data and translations are only ever quoted, which needs no definitions.
            outline = parsed or (
                _parse(file.text, language, task.use_grammar) if tier in ("program", "docs") else Parsed([], [])
            )
            roles = roles_of(task.path, language, task.content, purpose, file)
            documents.append(Document(task.path, language, task.content, roles, file.text, outline))
        records.append(Record(file.stamp, digest, file.verbatim, refusal))
    if job.announce:
        reply(-1)
    if not documents:
        return Outcome(records, None)
    built = build_segment(documents, _embedder(job, reply), edit)
    if len(job.tasks) == 1 and job.tasks[0].text is not None:
        _draft = Draft(job.root, documents[0], built)
    return Outcome(records, built.segment)


def _parse(text: bytes, language: str, use_grammar: bool) -> Parsed:
    _die_after(_PARSE_SECONDS + _PARSE_SECONDS_PER_BYTE * len(text))
    parsed = parse(text, language, use_grammar)
    _die_after(0)
    places = 2 * len(parsed.definitions) + len(parsed.chunk_starts) + text.count(b"\n") // PLACE_LINES
    # Only a huge generated table has too many: plain runs of lines serve it.
    return parsed if places < MAX_PLACES else Parsed([], [])


def _embedder(job: Job, reply: Callable[[object], None]) -> Embedder | None:
    def ask_the_server(words: list[str]) -> NDArray[np.float32]:
        reply(words)
        for vectors in messages(sys.stdin.buffer):
            return np.asarray(vectors, np.float32)
        os._exit(0)

    if job.model and job.borrows_model:
        return Embedder(job.model[1], ask_the_server)
    model = _model(job.model)
    return Embedder(model.digest, partial(word_vectors, model)) if model else None


@lru_cache(maxsize=1)
def _model(chosen: tuple[str, str] | None) -> Model | None:
    try:
        model = Model(chosen[0]) if chosen else None
    except ModelError:
        return None
    return_freed_memory()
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
    reply = become_worker()
    logging.disable(logging.WARNING)  # Semble warns of deep nesting, which it handles.
    gc.disable()
    # These import the grammar loader and compile patterns while there is nothing to do.
    semble_parts.parser("")
    roles_by_path("")
    gc.freeze()
    for job in messages(sys.stdin.buffer):
        reply(run_job(job, reply))
        gc.collect()
    os._exit(0)


if __name__ == "__main__":
    main()
