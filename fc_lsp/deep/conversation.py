"""The turn loop: the model asks, the tools answer, until it names its ranges."""

from typing import NamedTuple

from fc_lsp.deep.codes import RemoteCode, RemoteError
from fc_lsp.deep.providers.interface import Commands, Dialogue, Job
from fc_lsp.deep.tools.codebase import Span
from fc_lsp.deep.tools.toolbox import Result, Toolbox


class Findings(NamedTuple):
    """What a conversation ends with. Nothing in it is checked yet."""

    answer: list[Span]
    spans_read: list[Span]
    terms_found: list[str]
    budget_spent: bool
    lead: int | None


async def converse(dialogue: Dialogue, job: Job) -> Findings:
    toolbox, budget = Toolbox(job.codebase, job.index, dialogue.result_lines), job.codebase.budget
    results: list[Result] = []
    turn = 1
    while True:
        answer_due = turn > dialogue.tool_turns or budget.spent
        job.progress(f"Turn {turn} of at most {dialogue.tool_turns + 1}")
        if answer_due:
            dialogue.demand_answer()
        reply = await _corrected_reply(dialogue, answer_due)
        if isinstance(reply, list):
            spans_read = [span for result in results for span in result.spans_read]
            terms_found = list(dict.fromkeys(term for result in results for term in result.terms_found))
            return Findings(reply, spans_read, terms_found, budget.spent, dialogue.lead)
        if answer_due:
            raise RemoteError(RemoteCode.FC_PROTOCOL_INVALID)
        new = await toolbox.run_together(list(reply.values()))
        dialogue.add_results([(key, result.output) for key, result in zip(reply, new, strict=True)])
        results += new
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
