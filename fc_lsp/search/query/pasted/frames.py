"""The frames of a text, in the order that someone who looks for the failure would read them."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from fc_lsp.search.query.pasted import python
from fc_lsp.search.query.pasted.functions import function_at, qualified
from fc_lsp.search.query.pasted.locations import Location, locations_in
from fc_lsp.search.query.pasted.paste import Function, Mention

# Of more, half are taken from each end: what failed is printed first or last.
_MOST_LOCATIONS = 1000
_REACH, _NEAR = 3000, 300
# Of the JVM or .NET, built without line numbers.
_FRAME_WITHOUT_FILE = re.compile(
    r"\bat (?:[\w.@-]*+/){0,2}([\w$`<>+|\[\],]++\.[\w$`<>+|\[\],.]++) ?\([^()\n]{0,300}+\)"
    r"(?!(?: \[0x\w+\])? in [^<])"
)
_BOUNDARY = re.compile(
    r"(?P<weightier>Caused by:|\[cause\]:|During handling of the above exception)"
    r"|(?P<lighter>was the direct cause of|End of inner exception|(?<!\S)Next [\w\\]{1,200}+:)"
    r"|\(most recent call last\)|(?<!\S)_{3,200}+ \S"
)
_NUMBERED_FROM = re.compile(r"\d: from $")
_REMARK_AFTER = re.compile(r":?\s*+-? ?(?:\w*[wW]arning|note|required (?:from|by)|info|hint|In instantiation)\b")
_REMARK_BEFORE = re.compile(
    r"(?:included from | {8}from |\b(?:warning|note|help)\b[^\n]*+\s++--> |\[WARN(?:ING)?\] |\bw: (?:file:)?"
    r"|\b(?:INFO|DEBUG|TRACE|info|debug)\b[^\n]*+)$"
)


class Frame(NamedTuple):
    start: int
    end: int
    mention: Mention
    calls_next: bool = False  # As in Python, where the failing frame is printed last.
    is_remark: bool = False  # A warning or a note, which matters less than any error.


def frames_in(text: str) -> list[Frame]:
    """In the order of the text, with the paths that have no line among them."""
    locations = list(locations_in(text))
    ends, starts = [0, *(each.end for each in locations)], [*(each.start for each in locations), len(text)]
    numbers = range(len(locations))
    frames = [
        _frame(
            locations[at],
            text[max(ends[at], starts[at] - _REACH) : starts[at]],
            text[ends[at + 1] : min(starts[at + 1], ends[at + 1] + _REACH)],
        )
        for at in sorted({*numbers[: _MOST_LOCATIONS // 2], *numbers[-_MOST_LOCATIONS // 2 :]})
    ]
    for match in islice(_FRAME_WITHOUT_FILE.finditer(text), _MOST_LOCATIONS):
        if starts[bisect_left(starts, match.start())] >= match.end():
            frames.append(Frame(*match.span(), Mention("", None, qualified(match[1]))))
    return list(_with_php_callers(sorted(frames, key=lambda frame: frame.start)))


def _frame(location: Location, before: str, after: str) -> Frame:
    function = Function() if location.line is None else function_at(location.extension, before, after)
    mention = Mention(location.path, location.line, function, is_link=location.is_link)
    calls_next = location.extension == "rb" and bool(_NUMBERED_FROM.search(before[-_NEAR:]))
    if location.extension in ("py", "pyx"):
        mention, calls_next = python.completed(mention, before, after), python.calls_next(before, after)
    is_remark = not mention.function.name and (_REMARK_AFTER.match(after) or _REMARK_BEFORE.search(before[-_NEAR:]))
    return Frame(location.start, location.end, mention, calls_next, bool(is_remark))


def _with_php_callers(frames: list[Frame]) -> Iterator[Frame]:
    """PHP prints what each line calls, so a line lies in the function that the next one names."""
    for frame, following in zip(frames, [*frames[1:], None], strict=False):
        if frame.mention.path.endswith((".php", ".phtml")):
            is_caller = following is not None and following.mention.path.endswith((".php", ".phtml"))
            function = following.mention.function if following and is_caller else Function()
            frame = frame._replace(mention=frame.mention._replace(function=function))
        yield frame


def failing_first(text: str, frames: list[Frame]) -> list[Mention]:
    """Errors come before warnings, and in a chain of exceptions the root cause comes first."""
    chains = _chains(text, [frame for frame in frames if frame.mention.is_frame])
    # A log's lines may name their own source ahead of the trace that matters.
    chains.sort(key=lambda chain: not any(frame.calls_next for trace in chain for frame in trace))
    ordered: list[Frame] = []
    for chain in chains:
        ordered += [frame for trace in chain for frame in _innermost_first(trace)]
    ordered.sort(key=lambda frame: frame.is_remark)
    ordered += [frame for frame in frames if not frame.mention.is_frame]
    return _distinct([frame.mention for frame in ordered])


def _distinct(mentions: list[Mention]) -> list[Mention]:
    """A crash's headline often repeats a frame, but without its function."""

    def place(mention: Mention) -> tuple[str, int | None]:
        return mention.path.rpartition("/")[2], mention.line

    named = {place(mention): mention for mention in reversed(mentions) if mention.function.name and mention.path}
    distinct: dict[object, Mention] = {}
    for mention in (each if each.function.name else named.get(place(each), each) for each in mentions):
        distinct.setdefault((mention.path or mention.function, mention.line), mention)
    return list(distinct.values())


def _chains(text: str, frames: list[Frame]) -> list[list[list[Frame]]]:
    """The traces of each chain, with the one that says most about the failure first."""
    starts = [frame.start for frame in frames]
    trace: list[Frame] = []
    chains, taken = [[trace]], 0
    for boundary in _BOUNDARY.finditer(text) if frames else ():
        reached = bisect_left(starts, boundary.start())
        trace += frames[taken:reached]
        taken = reached
        if trace:
            trace = []
            if boundary.lastgroup is None:
                chains.append([trace])
            else:
                chains[-1].insert(0 if boundary.lastgroup == "weightier" else len(chains[-1]), trace)
    trace += frames[taken:]
    return chains


def _innermost_first(trace: list[Frame]) -> list[Frame]:
    if any(frame.calls_next for frame in trace):
        # Ruby prints the failing line last, and in another form than its callers.
        last = [frame for frame in trace[-1:] if frame.mention.function.name and not frame.calls_next]
        stack = [*last, *(frame for frame in reversed(trace) if frame.calls_next)]
        trace = stack + [frame for frame in trace[: len(trace) - len(last)] if not frame.calls_next]
    callers = [
        outer._replace(mention=outer.mention._replace(callee=inner.mention.function.name))
        for inner, outer in pairwise(trace)
    ]
    return trace[:1] + callers
