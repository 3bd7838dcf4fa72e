"""What kind of query it is. The same for every candidate, these change how much the other signals count."""

import math

from fc_lsp.search.signals.evidence import Evidence

_ASKING = frozenset({"how", "where", "what", "which", "who", "when", "why"})


def measure(evidence: Evidence) -> None:
    query, terms = evidence.context.query, evidence.terms
    evidence.query_signals |= {
        "length": math.log(len(query.words)),
        "is long": query.is_long,
        "is a question": query.words[0] in _ASKING,
        "is a name": bool(query.symbol),
        "share of stop words": 0 if query.is_long else 1 - len(terms.words) / len(query.words),
        "share unknown": terms.unknown_share,
    }
