"""Tells typed text from pasted text, and a program's output from a report that someone wrote around it."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache

from fc_lsp.search.query.pasted import cleaning
from fc_lsp.search.query.pasted.frames import Frame, failing_first, frames_in
from fc_lsp.search.query.pasted.locations import locations_in
from fc_lsp.search.query.pasted.logs import SIGN, messages_in
from fc_lsp.search.query.pasted.paste import Paste

_LONGEST_TYPED, _LONGEST_LITERAL = 200, 2000
_QUOTED = re.compile(r'(?<!\S)["“][^"“”]*+["”](?!\S)|^["“].*["”]$')
_FILTER = re.compile(r"(?<!\S)(?:-?path|lang|in|uses):\S++")
_FIELD = re.compile(r"(?<!\S)[a-z_][\w-]*+[:=][^\s:=]")
# A tag, a date, a request or a duration. Too weak alone, but nobody types one beside a filter.
_LOG_LIKE = re.compile(r"^\[[^\]]++\] |\b\d{4}[-/]\d\d[-/]\d\d\b|\b(?:GET|POST|PUT|DELETE) /\S*+ \d{3}\b| in:\d")
_FEWEST_IN_A_LOG_LINE = 4

# A question such as "why does this fail on the server?" does not make a report of a trace. Programs print sentences
# too, so without a person's voice there may be more.
_PROSE_ALLOWED, _IMPERSONAL_PROSE_ALLOWED, _IMPERSONAL_SHARE_ALLOWED = 12, 24, 0.2
_VOICE = re.compile(
    r"(?<!\S)(?:I|[Ww]e|[Mm]y|[Oo]ur|[Ww]hen|[Bb]ut|should|would|seems|instead|[Rr]eproduce)\b(?!/)"
    r"|^(?:#+ |\*\*\w|```)",
    re.MULTILINE,
)
_FEWEST_IN_PROSE, _PLAIN_SHARE_OF_PROSE = 3, 0.6
_PLAIN_WORD = re.compile(r"[*(]{0,2}[^\W\d_]++(?:['’-][^\W\d_]++)?[*.,:?!)]{0,3}")
_RUNTIME_PROSE = re.compile(
    r"During handling of|The above exception|In file included|For more information|Some errors have|Found \d|Run with"
    r"|Program (?:received|terminated)|The signal is|See \S+ for|To see"
    r"|npm |make|platform |Shadow byte|[E>] {3}|[=_-]{3}"
)


# The filters of a query are taken out first, which reads it too.
@lru_cache(maxsize=1)
def read(text: str) -> Paste:
    plain = cleaning.without_colours(text).strip()
    lines = plain.split("\n")
    written_out = "\n".join(cleaning.unescaped(line) if _holds_escaped_trace(line) else line for line in lines)
    frames = frames_in(written_out)
    is_pasted = written_out != text.strip().replace("\xa0", " ") or _looks_pasted(plain, frames)
    if not is_pasted and _QUOTED.search(plain):
        return Paste(plain)
    messages = messages_in(lines) if is_pasted else []
    has_output = bool(messages) or any(frame.mention.is_frame or frame.mention.is_link for frame in frames)
    is_output = has_output and _is_mostly_output(written_out, frames)
    return Paste(written_out, is_pasted, is_output, tuple(failing_first(written_out, frames)), tuple(messages))


def _holds_escaped_trace(line: str) -> bool:
    return cleaning.is_escaped(line) and any(each.line is not None for each in locations_in(cleaning.unescaped(line)))


def _looks_pasted(text: str, frames: list[Frame]) -> bool:
    """Nothing that the user put in quotes counts, nor do filters."""
    if len(text) > _LONGEST_LITERAL:
        return True
    unquoted = _QUOTED.sub("", text)
    bare = _FILTER.sub("", unquoted).strip()
    if not bare:
        return False
    if "\n" in bare or len(bare) > _LONGEST_TYPED or SIGN.search(bare):
        return True
    if any(frame.mention.function.name or frame.calls_next for frame in frames):
        return True
    if len(unquoted.split()) < _FEWEST_IN_A_LOG_LINE:
        return False
    if _FILTER.search(unquoted) and _LOG_LIKE.search(unquoted):
        return True
    return bool(_FIELD.search(bare)) and len(_FIELD.findall(unquoted)) > 1


def _is_mostly_output(text: str, frames: list[Frame]) -> bool:
    most = max(_IMPERSONAL_PROSE_ALLOWED, _IMPERSONAL_SHARE_ALLOWED * len(text.split()))
    words = 0
    for line, count in _unindented_lines(text, frames):
        most = _PROSE_ALLOWED if _VOICE.search(line) else most
        words += count
        if words > most:
            return False
    return True


def _unindented_lines(text: str, frames: list[Frame]) -> Iterator[tuple[str, int]]:
    """What a person may have written of each, and its words if it is prose. A picker joins all lines into one."""
    starts = [*(frame.start for frame in frames if frame.mention.is_frame and not frame.mention.is_link), len(text)]
    offset = 0
    for line in text.split("\n"):
        if not line[:1].isspace() and not _RUNTIME_PROSE.match(line):
            head = line[: starts[bisect_left(starts, offset)] - offset][:_LONGEST_LITERAL]
            sign = SIGN.search(head)
            if sign and not head[: sign.start()].endswith("`"):
                head = head[: sign.start()]
            tokens = head.split()
            words = sum(bool(_PLAIN_WORD.fullmatch(token)) for token in tokens)
            yield head, words if words >= max(_FEWEST_IN_PROSE, len(tokens) * _PLAIN_SHARE_OF_PROSE) else 0
        offset += len(line) + 1
