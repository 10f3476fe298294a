"""The bound on the length of a deal."""

import pytest

from cardodds import seka
from cardodds.seka.rules.phases import max_turns
from cardodds.seka.rules.position import Position
from cardodds.seka.strategy.bet_sizes import abstract_moves


@pytest.mark.parametrize("showdown", ["open", "called", "pairwise"])
@pytest.mark.parametrize(
    ("players", "chips"), [(2, None), (3, None), (4, None), (3, (25, 60, 900))]
)
def test_no_deal_is_longer_than_the_buffers_allow(showdown, players, chips):
    """Every line is tried. The kernels that try many moves take two steps for a private show."""
    known = {}

    def longest(position):
        hand = position.hand
        key = (
            hand.seat,
            hand.round,
            hand.bet,
            hand.blind,
            hand.closer,
            hand.live,
            hand.unanswered,
            hand.last_payer,
        )
        key += tuple(hand.chips) if chips else ()
        if key not in known:
            lengths = [0]
            for move in abstract_moves(position, ("min", "max")):
                successors = position.successors(move)
                lengths += [len(successors) + longest(after) for after in successors]
            known[key] = max(lengths)
        return known[key]

    rules = seka.Rules(rounds=2, max_bet=1000, showdown=showdown)
    steps = longest(Position.start(rules, players, chips))
    assert 2 * players < steps <= max_turns(players, rules.rounds) - players
