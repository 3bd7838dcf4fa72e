"""Linear models for one style of query each, which get a say in the order of the files.

One network for every style blurs two of them: a topic of a library is answered by the file that is named for it, and
the fix for a report lies where its names are defined.
"""

from collections.abc import Callable
from math import log

import numpy as np
from numpy.typing import NDArray

from fc_lsp.search.rank.network import Inputs, Network

TOPICS, REPORTS = "topics", "reports"
_SAY = 0.6
_MOST_TOPIC_WORDS = 14
# With this much user interface among the candidates, the workspace is an application.
_APPLICATION = 0.4


def _fits_topics(inputs: Inputs) -> float:
    is_short = inputs.of_query("length") < log(_MOST_TOPIC_WORDS + 0.5) and not inputs.of_query("is long")
    # A phrase that the code defines is a name, and no topic.
    is_name = inputs.signal("defines the query")[:, -1].any()
    return (is_short and not is_name) * max(0, 1 - inputs.of_query("share in user interface") / _APPLICATION)


# How far a query is of each one's style, from 0 to 1.
STYLES: dict[str, Callable[[Inputs], float]] = {
    TOPICS: _fits_topics,
    REPORTS: lambda inputs: inputs.of_query("is long"),
}


def with_specialists(network: Network, inputs: Inputs, chances: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each file's chance moves towards the specialist's. Its places keep their shares of it."""
    for name, style in STYLES.items():
        if say := _SAY * style(inputs):
            own, theirs = (
                np.bincount(inputs.slots, each) for each in (chances, network.specialists[name].chances(inputs))
            )
            chances = chances * ((theirs / (own + 1e-300)) ** say).take(inputs.slots)
            chances /= chances.sum()
    return chances
