"""The walk through the graph, against the same hands played by the rules."""

import numpy as np
import pytest
from generated import house_rules, stacks
from hypothesis import given
from hypothesis import strategies as st

from cardodds import seka
from cardodds.seka.rules.stacks import read_stacks
from cardodds.seka.simulator.buffers import NO_OUTCOME, TABLE_FIGURES
from cardodds.seka.simulator.by_rules import RulesPlayer
from cardodds.seka.simulator.dealing import deal
from cardodds.seka.simulator.graph import memory
from cardodds.seka.simulator.graph.nodes import WORDS
from cardodds.seka.simulator.outcomes import total_outcomes
from cardodds.seka.simulator.simulator import Simulator
from cardodds.seka.solver.registry import REGISTRY
from helpers import SEKA_EXAMPLE, SEKA_READER, set_up

SMALL = seka.Rules(max_bet=40, rounds=2)
TABLES = [
    "caller",
    "odds",
    "odds:size=max",
    "threshold",
    "aggressive",
    "aggressive:bluff=0,blind=1",
    "odds:join=0.5",
]
STRATEGIES = [*TABLES, "random", SEKA_READER]


def simulator(strategies, rules):
    return set_up(Simulator, REGISTRY.table(strategies, rules, len(strategies)), seed=3)


def both_ways(table, seated, chips, hands=3000, lessons=4):
    """Return the outcomes by the graph and by the rules, and the share that the graph knew.

    The graph first learns from `lessons` batches of other hands.
    """
    numbers = np.arange(hands)
    by_rules = []
    run_kernel = RulesPlayer._run_kernel

    def counting(self, batch, ingenerators, keeps_trace):
        by_rules.extend(ingenerators)
        return run_kernel(self, batch, ingenerators, keeps_trace)

    for batch in range(1, lessons + 1):
        table.play(numbers + batch * hands, seated, chips)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(RulesPlayer, "_run_kernel", counting)
        outcomes = table.play(numbers, seated, chips)
    walked = outcomes.rows[outcomes.row_of]

    batch = table._new_batch(numbers, seated, chips)
    deal(table.setup, batch)
    batch.row_of[:] = NO_OUTCOME
    table._by_rules.play_remaining(batch)
    is_taken = np.broadcast_to(batch.stacks > 0, (hands, table.players))
    is_read = np.hstack(
        [is_taken, is_taken, np.ones((hands, len(TABLE_FIGURES)), bool), np.zeros_like(is_taken)]
    )
    return walked * is_read, batch.outcomes[batch.row_of] * is_read, 1 - len(set(by_rules)) / hands


def walked_and_played(table, chips=None, hands=3000, lessons=4):
    chips = chips and np.array(read_stacks(chips, table.players, ante=1))
    return both_ways(table, np.arange(table.players)[::-1].copy(), chips, hands, lessons)


def tables_of_a_session(players, most_chips, hands):
    """Any line-up and stacks, at tables of every size."""
    generator = np.random.default_rng(1)
    is_taken = np.arange(players) < generator.integers(2, players + 1, (hands, 1))
    seated = (np.arange(players) + generator.integers(players, size=(hands, 1))) % players
    return seated, generator.integers(1, most_chips + 1, (hands, players)) * is_taken


@given(house_rules(), st.lists(st.sampled_from(STRATEGIES), min_size=2, max_size=6), st.data())
def test_the_graph_changes_no_hand(rules, strategies, data):
    walked, played, _ = walked_and_played(
        simulator(strategies, rules), data.draw(stacks(rules, len(strategies))), 500
    )
    assert np.array_equal(walked, played)


@given(
    house_rules(),
    st.lists(st.sampled_from(TABLES), min_size=2, max_size=5),
    st.sampled_from([2, 8, 100]),
)
def test_a_hand_that_leaves_everybody_chips_goes_as_with_endless_ones(rules, strategies, bets):
    seated, chips = tables_of_a_session(len(strategies), bets * rules.largest_bet, 1000)
    walked, played, _ = both_ways(simulator(strategies, rules), seated, chips, 1000)
    assert np.array_equal(walked, played)


def test_the_graph_learns_most_hands_of_a_session():
    walked, played, known = both_ways(
        simulator(["odds", "threshold", "odds"], SMALL), *tables_of_a_session(3, 900, 3000)
    )
    assert np.array_equal(walked, played) and 0.8 < known < 0.97


@pytest.mark.parametrize("chips", [None, 90, 150])
@pytest.mark.parametrize(
    "rake", [{}, {"rake_percent": 10, "rake_cap": 15}], ids=["no rake", "rake"]
)
@pytest.mark.parametrize("strategy", ["odds", "threshold:join=0", "aggressive"])
@pytest.mark.parametrize("preset", ["russian", "bulgarian"])
def test_the_graph_learns_shows_and_replays(preset, strategy, rake, chips):
    """In so small a deck a tenth of the hands are tied."""
    table = simulator(
        [strategy] * 3,
        seka.Rules.load(
            preset, lowest="T", joker=None, trips_points={}, pair_points={}, max_bet=20, **rake
        ),
    )
    walked, played, known = walked_and_played(table, chips, lessons=20)
    is_tied = played[:, 2 * table.players + TABLE_FIGURES.index("tie")]
    assert np.array_equal(walked, played) and is_tied.mean() > 0.05
    assert known > 1 - is_tied.mean() / 2 or chips


@pytest.mark.parametrize("chips", [None, 400])
def test_replays_with_other_pots_share_their_betting(chips):
    def outcomes_learned(ignores_the_pot):
        table = simulator(["aggressive"] * 4, seka.Rules.load("russian"))
        assert table._by_rules.ignores_the_pot
        table._by_rules.ignores_the_pot = ignores_the_pot
        walked, played, _ = walked_and_played(table, chips, hands=50_000, lessons=10)
        assert np.array_equal(walked, played)
        return memory.GraphMemory.of(table).outcomes_used

    assert outcomes_learned(True) < outcomes_learned(False) / 2


@pytest.mark.usefixtures("hasty_expert")
@pytest.mark.parametrize(
    "rules", [SMALL, seka.Rules.load("russian", max_bet=40, rounds=2)], ids=["classic", "russian"]
)
@pytest.mark.parametrize("early_words", [0, 20_000, memory.EARLY_WORDS])
def test_the_graph_learns_a_solved_strategy_at_any_depth(monkeypatch, rules, early_words):
    monkeypatch.setattr(memory, "EARLY_WORDS", early_words)
    table = simulator(["expert", "aggressive", "expert"], rules)
    walked, played, known = walked_and_played(table, lessons=20)
    assert np.array_equal(walked, played) and known > 0.6
    walked, played, known = both_ways(table, *tables_of_a_session(3, 1500, 3000), lessons=20)
    assert np.array_equal(walked, played) and known > 0.3


@pytest.mark.parametrize("chips", [None, "25,70"])
def test_heads_up_with_nothing_left_to_chance_needs_no_graph(chips):
    table = simulator(["odds", "threshold:size=max"], seka.Rules(rake_percent=5))
    walked, played, known = walked_and_played(table, chips, lessons=1)
    assert np.array_equal(walked, played) and known == 1


@pytest.mark.parametrize(
    ("strategies", "least"),
    [
        (["threshold"] * 6, 0.8),
        (["caller"] * 11, 0.9),
        (["equilibrium", "aggressive"], 0.6),
        ([SEKA_READER] * 3, 0.8),
        (["aggressive"] * 2, 0.9),
        # The first choice is in round 2.
        (["aggressive:blind=1,bluff=0.5", "aggressive:blind=1,bluff=0.7"], 0.9),
    ],
)
def test_the_graph_learns_most_hands(strategies, least):
    walked, played, known = walked_and_played(simulator(strategies, SMALL))
    assert np.array_equal(walked, played) and known > least


def test_a_full_graph_changes_no_hand(monkeypatch):
    monkeypatch.setattr(memory, "MAX_WORDS", 600)
    walked, played, known = walked_and_played(simulator(["aggressive"] * 3, SMALL))
    assert np.array_equal(walked, played) and 0 < known < 0.9


def test_a_mixed_strategy_too_wide_for_the_graph_is_left_out(monkeypatch):
    def any_amount(view):
        return (
            {("bet", chips): 1 / 500 for chips in range(10, 510)} if "bet" in view.legal else "fold"
        )

    monkeypatch.setattr(memory, "MAX_WORDS", 1000)
    table = simulator([any_amount, "odds", "odds"], seka.Rules(max_bet=600, blinds=False))
    walked, played, _ = walked_and_played(table, hands=300)
    assert np.array_equal(walked, played)
    assert memory.GraphMemory.of(table).graph(0).used[WORDS] < 1100


def test_the_graph_lasts_when_another_thread_sets_the_table_up_again():
    """From Python 3.12 two threads can both fill a cached property, and the later value stays."""
    seated = np.arange(3)
    batches = np.arange(6000).reshape(2, -1)
    table = simulator(["aggressive"] * 3, SMALL)

    def set_up_again_between_batches():
        for numbers in batches:
            yield table.play(numbers, seated)
            del vars(table)["setup"], vars(table)["_by_rules"]

    totals = total_outcomes(set_up_again_between_batches(), 3)
    nets = table.play(batches.ravel(), seated).net()
    assert totals.net[:, 0].tolist() == nets.sum(axis=1).tolist()


@pytest.mark.parametrize("bluff", [0.2, 0.5, 1 - 1e-12, 1e-12])
def test_a_mixed_strategy_in_the_graph_chooses_as_the_strategy_does(bluff):
    strategies = [
        f"aggressive:bluff={bluff}",
        f"{SEKA_EXAMPLE}:bluff={bluff}",
        "aggressive:bluff=0.3",
    ]
    walked, played, known = walked_and_played(simulator(strategies, SMALL))
    assert np.array_equal(walked, played) and known > 0.8
