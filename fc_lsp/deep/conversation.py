"""The turn loop: the model asks, the tools answer, until it names its ranges."""

import asyncio
from typing import NamedTuple

from fc_lsp.deep.codes import RemoteCode, RemoteError
from fc_lsp.deep.providers.interface import Commands, Dialogue, Job
from fc_lsp.deep.tools.codebase import Span
from fc_lsp.deep.tools.toolbox import Toolbox


class Findings(NamedTuple):
    """What a conversation ends with. Nothing in it is checked yet."""

    answer: list[Span]
    spans_read: list[Span]
    terms_found: list[str]
    budget_spent: bool


async def converse(dialogue: Dialogue, job: Job) -> Findings:
    toolbox, budget = Toolbox(job.codebase), job.codebase.budget
    turn = 1
    while True:
        answer_due = turn > dialogue.tool_turns or budget.spent
        job.progress(f"Turn {turn} of at most {dialogue.tool_turns + 1}")
        if answer_due:
            dialogue.demand_answer()
        reply = await _corrected_reply(dialogue, answer_due)
        if isinstance(reply, list):
            return Findings(reply, toolbox.spans_read, list(dict.fromkeys(toolbox.terms_found)), budget.spent)
        if answer_due:
            raise RemoteError(RemoteCode.FC_PROTOCOL_INVALID)
        dialogue.add_results(await asyncio.to_thread(toolbox.run_all, reply))
        turn += 1


async def _corrected_reply(dialogue: Dialogue, answer_due: bool) -> Commands | list[Span]:
    try:
        return await dialogue.reply(answer_due)
    except RemoteError as error:
        if error.code is not RemoteCode.FC_ANSWER_MALFORMED:
            raise
    dialogue.demand_correction(answer_due)
    # An empty correction does not show that the reply which we could not read was empty.
    if reply := await dialogue.reply(answer_due):
        return reply
    raise RemoteError(RemoteCode.FC_ANSWER_MALFORMED)
