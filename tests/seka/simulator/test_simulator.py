"""What a simulated move may depend on."""

import json

import numpy as np
import pytest

from cardodds import seka
from cardodds.seka.rules.scoring import ranking_of
from cardodds.seka.simulator import simulator
from cardodds.seka.simulator.dealing import deal
from cardodds.seka.solver.registry import REGISTRY
from helpers import SEKA_EXAMPLE, SEKA_READER, set_up

SMALL = seka.Rules(max_bet=40, rounds=2)


def reads_its_cards(view):
    if "blind" in view.legal:
        return {"blind": 0.3, "look": 0.7}
    return "stay" if view.cards[0][1] != "s" else "fold"


EVERY_STRATEGY = [
    *dict.fromkeys(row["strategy"] for row in seka.strategies().rows),
    SEKA_EXAMPLE,
    SEKA_READER,
    reads_its_cards,
]


@pytest.mark.usefixtures("hasty_expert")
@pytest.mark.parametrize("players", [2, 7])
@pytest.mark.parametrize(
    "strategy", EVERY_STRATEGY, ids=lambda strategy: str(strategy).rpartition("/")[2][:25]
)
def test_hidden_cards_do_not_change_a_move(monkeypatch, strategy, players):
    """The others make the same moves whatever they hold, so any change is the strategy's."""
    if strategy == "equilibrium" and players > 2:
        pytest.skip("it plays heads-up only")
    seat = players // 2
    strategies = [strategy if other == seat else "random:blind=0.9" for other in range(players)]
    table = set_up(simulator.Simulator, REGISTRY.table(strategies, SMALL, players), seed=3)
    possible_hands = np.flatnonzero(ranking_of(SMALL).deck.dealt)

    def histories(changed_seats):
        def deal_other_cards(setup, batch):
            deal(setup, batch)
            shape = batch.hands[changed_seats].shape
            batch.hands[changed_seats] = np.random.default_rng(1).choice(possible_hands, shape)

        monkeypatch.setattr(simulator, "deal", deal_other_cards)
        texts = table.json_members(np.arange(400), np.arange(players))
        return [json.loads(f'{{"hand":1{text}}}')["moves"] for text in texts]

    def blinds(hands):
        return [[move for move in moves if move["move"] == "blind"] for moves in hands]

    before = histories([])
    assert sum(move["seat"] == seat + 1 for moves in before for move in moves) > 100
    assert histories([other for other in range(players) if other != seat]) == before
    own_changed = histories([seat])
    assert blinds(own_changed) == blinds(before)
    assert (own_changed != before) == (strategy not in ("caller", "random"))
