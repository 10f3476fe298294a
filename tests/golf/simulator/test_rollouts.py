"""How rollouts guess at hidden cards. The tests of advice check the values."""

import numpy as np
import pytest

from cardodds import golf
from cardodds.engine.lanes import LANES
from cardodds.golf.simulator.hands import DEALING, Segment
from cardodds.golf.simulator.rollouts import Rollouts
from cardodds.golf.simulator.simulator import Simulator
from cardodds.golf.strategy.move_values import KnownPosition
from cardodds.golf.strategy.registry import checked_table
from helpers import set_up


@pytest.mark.parametrize("against", ["lookahead", "random"])
def test_an_opponents_hidden_cards_are_guessed_as_often_as_they_are_held(against):
    """After two turns each, with an ace and a king showing: what is face down?"""
    table = set_up(Simulator, checked_table(["winner", "lookahead", against], golf.Rules(), 2), 1)
    blocks, held = table.blocks(LANES * 16), []
    for first in range(0, 600_000, LANES * 16):
        numbers = np.arange(first, first + LANES * 16)
        table._run_kernel(
            np.array([2, 2]),
            Segment(numbers, blocks, DEALING, 4),
            table.play(numbers[:1], np.array([1, 1])),
        )
        hands = blocks["hand"][:, 1].transpose(0, 2, 1).reshape(-1, 4) // 4
        held.append(hands[(hands[:, :2] == [0, 12]).all(axis=1), 2:])
    position = KnownPosition(golf.Rules(), 2, [5, 6], [13, 13], 7, None, [], [[0, 12]])
    guessed = Rollouts(table, position, [], None)._scene.guesses[1, :-1, :2]
    real, ours = (
        np.bincount(cards.ravel(), minlength=14) / cards.size
        for cards in (np.vstack(held), guessed)
    )
    assert ours == pytest.approx(real, abs=0.025) and real[:13].max() > 0.03
