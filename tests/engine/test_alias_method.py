"""Alias tables hold the probabilities that they were built from."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cardodds.engine.policy import PolicyTable


@given(st.lists(st.floats(0, 1), min_size=2, max_size=9).filter(lambda odds: sum(odds) > 0.01))
def test_alias_cells_hold_the_odds_exactly(odds):
    (cells,) = PolicyTable.of(np.zeros(1, int), [dict(enumerate(odds))]).alias_cells.tolist()
    chances = Counter()
    for cut, below, otherwise in cells:
        chances[below] += cut / 2**31 / len(cells)
        chances[otherwise] += (1 - cut / 2**31) / len(cells)
    assert [chances[move] for move in range(len(odds))] == pytest.approx(
        [each / sum(odds) for each in odds], abs=1e-9
    )
    assert not any(chances[move] for move, each in enumerate(odds) if not each)
