"""One list from the service's hits and the local ones."""

import math
from collections.abc import Sequence
from pathlib import PurePath

from fc_lsp.types import Hit


def merge(remote: Sequence[Hit], local: Sequence[Hit], limit: int, lead: int | None = None) -> tuple[Hit, ...]:
    """The service's hits lead, but never crowd out the better half of the local ones.

    At most `lead` of them go before the best local hit.
    """
    leading: list[Hit] = []
    for hit in remote:
        if not any(_shared_lines(hit, earlier) == _length(hit) for earlier in leading):
            leading.append(hit)
    ordered = list(leading)
    protected: list[int] = []
    for rank, hit in enumerate(local):
        index = next((index for index, other in enumerate(leading) if _stands_for(other, hit)), len(ordered))
        if index == len(ordered):
            ordered.append(hit)
        if rank < math.ceil(limit / 2):
            protected.append(index)
    kept = sorted(range(len(ordered)), key=lambda index: index not in protected)[:limit]
    kept.sort()
    if lead is not None and protected and protected[0] in kept[lead:]:
        kept.remove(protected[0])
        kept.insert(lead, protected[0])
    return tuple(ordered[index] for index in kept)


def _stands_for(remote: Hit, local: Hit) -> bool:
    return 2 * _shared_lines(remote, local) > min(_length(remote), _length(local))


def _length(hit: Hit) -> int:
    return hit.end_line - hit.start_line + 1


def _shared_lines(one: Hit, other: Hit) -> int:
    shared = min(one.end_line, other.end_line) - max(one.start_line, other.start_line) + 1
    # One workspace folder can lie inside another.
    return shared if shared > 0 and PurePath(one.root, one.path) == PurePath(other.root, other.path) else 0
