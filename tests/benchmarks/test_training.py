import numpy as np
import pytest

from benchmarks.fit.training import Lesson, Recipe, train
from fc_lsp.search.rank.network import Inputs, Network, columns_of


def lessons(seed, count):
    """The right file has the most of one signal in one style of query, and the least in the other."""
    random = np.random.default_rng(seed)
    slots = np.arange(4).repeat(3)
    for _ in range(count):
        of_file, of_place, style = random.normal(size=4), random.normal(size=12), random.choice([-1, 1])
        rows = np.column_stack([of_file[slots], of_place, np.full(12, style)])
        right = np.argmax(np.where(slots == np.argmax(style * of_file), of_place, -np.inf))
        inputs = Inputs(columns_of(("of file", "of place", "style"), (1, 1, 1)), rows, slots, np.zeros(12))
        yield Lesson(inputs, [(np.arange(12) == right, 1.0)])


@pytest.mark.parametrize(("hidden", "least", "most"), [(8, 0.85, 1), (0, 0, 0.55)])
def test_the_shipped_network_gives_what_was_learnt(hidden, least, most):
    network = Network(train(list(lessons(0, 1000)), Recipe(hidden, members=2, epochs=20, decay=0, rate=0.03)))
    right = [each.goals[0][0][network.chances(each.inputs).argmax()] for each in lessons(1, 200)]
    assert least <= np.mean(right) <= most
