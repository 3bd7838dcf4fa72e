"""For a model that cannot call tools: it suggests words, we search, and it chooses among the hits."""

import asyncio
import re
from collections.abc import Callable, Sequence
from itertools import chain, zip_longest

from fc_lsp.deep.codes import RemoteCode, RemoteError
from fc_lsp.deep.providers.interface import Job
from fc_lsp.deep.providers.openai import prompts
from fc_lsp.deep.providers.openai.client import Client
from fc_lsp.deep.providers.openai.replies import Reply
from fc_lsp.deep.providers.openai.window import shortened, tokens
from fc_lsp.deep.tools.codebase import Span
from fc_lsp.deep.tools.excerpts import Excerpt
from fc_lsp.index.terms import identifiers_of
from fc_lsp.text import well_formed

_MAX_WORDS = 20
_CANDIDATES = 12
_MAX_CHOSEN = 3
_EXCERPT_LINES = 20
_SHORT_REPLY_TOKENS = 80
_TEMPLATE_TOKENS = 80
_NUMBER = re.compile(r"(?<![\w./:-])(\d{1,2})(?![\w/-]|\.\d)")
# The numbers of a reply that says little else, or that gives its reason afterwards.
_CHOICE = re.compile(r"([^\d]{0,80})\d+(?:(?:[\W_]|and|then)+\d+)*")


async def choose(client: Client, job: Job, query: Callable[[int], str]) -> list[Span]:
    """`query` gives the query within a number of tokens."""
    job.progress("Asking for words to search for")
    reply = await _ask(client, lambda limit: prompts.ask_for_words(query(limit // 2)))
    if reply.answer:
        return reply.answer
    words = list(dict.fromkeys(identifiers_of(well_formed(reply.text))))[:_MAX_WORDS]
    candidates = await asyncio.to_thread(_candidates, job, " ".join(words))
    if not candidates:
        return []
    numbered = "\n\n".join(f"[{number}] {each.shown(_EXCERPT_LINES)}" for number, each in enumerate(candidates, 1))

    def choice(limit: int) -> str:
        asked = query(limit // 4)
        return prompts.ask_for_choice(asked, shortened(numbered, limit - tokens(prompts.ask_for_choice(asked, ""))))

    job.progress("Asking for a choice among the hits")
    reply = await _ask(client, choice)
    return reply.answer or _chosen(reply, candidates)


async def _ask(client: Client, prompt: Callable[[int], str]) -> Reply:
    """A small model rambles on until it is stopped, so only one that reasons first gets room for that."""

    def messages(limit: int) -> list[dict[str, str]]:
        return [{"role": "user", "content": prompt(limit - _TEMPLATE_TOKENS)}]

    reply = await client.complete(messages, max_tokens=_SHORT_REPLY_TOKENS)
    return await client.complete(messages) if reply.is_cut and (reply.has_reasoning or not reply.text) else reply


def _candidates(job: Job, words: str) -> list[Excerpt]:
    """The best hit for the query itself is first, since a model that cannot choose tends to say 1."""
    queries = [job.query, f"{job.query}\n{words}", words] if words else [job.query]
    found = zip_longest(*(job.index.search(query, _CANDIDATES) for query in queries))
    candidates: list[Excerpt] = []
    for excerpt in filter(None, chain.from_iterable(found)):
        if not any(excerpt.span.overlaps(earlier.span) for earlier in candidates):
            candidates.append(excerpt)
    return candidates[:_CANDIDATES]


def _chosen(reply: Reply, candidates: Sequence[Excerpt]) -> list[Span]:
    if not reply.tried_to_call:
        numbers = _CHOICE.match(reply.text)
        if numbers and reply.is_cut and len(numbers[1]) > 1:
            numbers = None  # It rambled, and a number came up.
        picked = [int(number) - 1 for number in _NUMBER.findall(numbers[0] if numbers else "")]
        spans = [candidates[index].span for index in picked if 0 <= index < len(candidates)]
        if not spans and not reply.is_cut:
            spans = [each.span for each in candidates if each.span.path in reply.text][:1]
        if spans:
            return list(dict.fromkeys(spans))[:_MAX_CHOSEN]
    raise RemoteError(
        RemoteCode.FC_REPLY_CUT if reply.is_cut and reply.tried_to_call else RemoteCode.FC_ANSWER_MALFORMED
    )
