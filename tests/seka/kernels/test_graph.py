"""The walk through the graph against the same hands played by the rules, and what a move may depend on."""

import numpy as np
import pytest
from generated import house_rules, stacks
from hypothesis import given
from hypothesis import strategies as st

from cardodds import seka
from cardodds.seka.commands.registry import REGISTRY
from cardodds.seka.kernels import lineup as lineups
from cardodds.seka.kernels import memory
from cardodds.seka.kernels.simulator import Simulator
from cardodds.seka.rules.scoring import ranking_of
from cardodds.seka.rules.stacks import read_stacks
from helpers import SEKA_EXAMPLE, SEKA_READER

SMALL = seka.Rules(max_bet=40, rounds=2)
STRATEGIES = [
    "caller",
    "random",
    "odds",
    "threshold",
    "aggressive",
    "aggressive:bluff=0,blind=1",
    "aggressive:bluff=0",
    SEKA_READER,
]


def simulator(strategies, rules):
    return Simulator.of(REGISTRY.table(strategies, rules, len(strategies)), seed=3)


def walked_and_played(table, chips=None, hands=3000):
    """Each hand's outcome both ways, and the share of the hands that the graph knew."""
    numbers, lineup = np.arange(hands), np.arange(table.players)[::-1].copy()
    chips = chips and np.array(read_stacks(chips, table.players))
    for batch in range(1, 5):
        table.play(numbers + batch * hands, lineup, chips)
    walked = table.play(numbers, lineup, chips)
    rows, known = walked.rows[walked.results], 1 - len(walked.own_rows) / hands
    each_alone = table.play(numbers, np.tile(lineup, (hands, 1)), None if chips is None else np.tile(chips, (hands, 1)))
    assert len(set(each_alone.results.tolist())) == hands
    return rows, each_alone.rows[each_alone.results], known


@given(house_rules(), st.lists(st.sampled_from(STRATEGIES), min_size=2, max_size=6), st.data())
def test_the_graph_changes_no_hand(rules, strategies, data):
    walked, played, _ = walked_and_played(simulator(strategies, rules), data.draw(stacks(rules, len(strategies))), 500)
    assert np.array_equal(walked, played)


@pytest.mark.parametrize(
    ("strategies", "least"),
    [
        (["threshold"] * 6, 0.8),
        (["caller"] * 11, 0.9),
        (["equilibrium", "aggressive"], 0.6),
        ([SEKA_READER] * 3, 0.8),
        (["aggressive"] * 2, 0.9),
        (["aggressive:blind=1,bluff=0.5", "aggressive:blind=1,bluff=0.7"], 0.9),  # the first choice is in round 2
    ],
)
def test_the_graph_learns_most_hands(strategies, least):
    walked, played, known = walked_and_played(simulator(strategies, SMALL))
    assert np.array_equal(walked, played) and known > least


def test_a_full_graph_changes_no_hand(monkeypatch):
    monkeypatch.setattr(memory, "MOST_WORDS", 600)
    walked, played, known = walked_and_played(simulator(["aggressive"] * 3, SMALL))
    assert np.array_equal(walked, played) and 0 < known < 0.9


def reads_its_cards(view):
    return {"blind": 0.3, "look": 0.7} if "blind" in view.legal else "stay" if view.cards[0][1] != "s" else "fold"


EVERY_STRATEGY = [
    *dict.fromkeys(row["strategy"] for row in seka.strategies().rows),
    SEKA_EXAMPLE,
    SEKA_READER,
    reads_its_cards,
]


@pytest.mark.usefixtures("hasty_expert")
@pytest.mark.parametrize("players", [2, 7])
@pytest.mark.parametrize("strategy", EVERY_STRATEGY, ids=lambda each: str(each).rpartition("/")[2][:25])
def test_hidden_cards_do_not_change_a_move(monkeypatch, strategy, players):
    """The others make the same moves whatever they hold, so any change in the story is the strategy's."""
    if strategy == "equilibrium" and players > 2:
        pytest.skip("it plays heads-up only")
    seat, numbers, walk = players // 2, np.arange(400), Simulator._walk
    table = simulator([strategy if each == seat else "random:blind=0.9" for each in range(players)], SMALL)

    def stories(changed):
        def dealing_other_cards(self, graph, batch):
            places = walk(self, graph, batch)
            batch.hands[changed] = np.random.default_rng(1).choice(
                np.flatnonzero(ranking_of(SMALL).deck.dealt), batch.hands[changed].shape
            )
            return places

        monkeypatch.setattr(Simulator, "_walk", dealing_other_cards)
        return [record["moves"] for record in table.records(numbers, np.arange(players))]

    def blinds(told):
        return [[move for move in moves if move["move"] == "blind"] for moves in told]

    before = stories([])
    assert sum(move["seat"] == seat + 1 for moves in before for move in moves) > 100
    assert stories([each for each in range(players) if each != seat]) == before
    own_changed = stories([seat])
    assert blinds(own_changed) == blinds(before) and (own_changed != before) == (strategy not in ("caller", "random"))


@pytest.mark.parametrize("bluff", [0.2, 0.5, 0.9, 1e-12])
def test_a_single_coin_chooses_as_its_mixes_do(monkeypatch, bluff):
    strategies = [f"aggressive:bluff={bluff}", f"{SEKA_EXAMPLE}:bluff={bluff}", "aggressive:bluff=0.3"]
    table = simulator(strategies, SMALL)
    assert table.setup.lineup.players["coin_cut"].astype(bool).tolist() == [bluff > 1e-9, bluff > 1e-9, True]
    by_coin, _, _ = walked_and_played(table)
    monkeypatch.setattr(lineups, "_only_coin", lambda policy: (0, 0))
    lineups.Lineup._of_distinct.cache_clear()
    assert np.array_equal(by_coin, walked_and_played(simulator(strategies, SMALL))[0])
    lineups.Lineup._of_distinct.cache_clear()
