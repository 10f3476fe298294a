"""What must hold for every game and every strategy."""

import pytest

from cardodds import golf, seka
from helpers import GOLF_EXAMPLE, SEKA_EXAMPLE, SEKA_READER, read_log, twin_rules
from twins import golf as golf_twin
from twins import seka as seka_twin

RULES = {golf: golf.Rules(), seka: seka.Rules(max_bet=40, rounds=2)}
TWINS = {golf: golf_twin, seka: seka_twin}
EXAMPLES = {golf: [GOLF_EXAMPLE], seka: [f"{SEKA_EXAMPLE}:bluff=0.2", SEKA_READER]}


def every_strategy():
    """Yield each game with each of its built-in strategies and examples."""
    for game in (golf, seka):
        built_in = dict.fromkeys(row["strategy"] for row in game.strategies().rows)
        for strategy in [*built_in, *EXAMPLES[game]]:
            name = strategy.rpartition("/")[2]
            yield pytest.param(game, strategy, id=f"{game.Rules.game}-{name}")


pytestmark = [
    pytest.mark.parametrize(("game", "strategy"), list(every_strategy())),
    pytest.mark.usefixtures("hasty_expert"),
]


def simulate(game, strategy, seed=21, **options):
    return game.simulate([strategy, "random"], rules=RULES[game], rotate=True, seed=seed, **options)


def test_moves_are_legal_and_cards_and_chips_are_conserved(game, strategy, tmp_path):
    simulate(game, strategy, hands=600, log=tmp_path / "log.jsonl")
    records = read_log(tmp_path / "log.jsonl")
    assert [record["hand"] for record in records] == list(range(1, 601))
    for record in records:
        TWINS[game].replay(record, twin_rules(RULES[game]))


def test_a_seed_repeats_on_any_number_of_threads(game, strategy):
    rows = simulate(game, strategy, hands=60_001, threads=1).rows
    for threads in (2, 5):
        assert simulate(game, strategy, hands=60_001, threads=threads).rows == rows
    other_seed = simulate(game, strategy, hands=60_001, seed=22).rows
    assert other_seed[0]["win_share"] != rows[0]["win_share"]


def test_a_run_starts_with_a_shorter_one_and_deal_replays_its_hands(game, strategy, tmp_path):
    short_log = tmp_path / "short.jsonl"
    long_log = tmp_path / "long.jsonl"
    simulate(game, strategy, hands=37, log=short_log, threads=1)
    simulate(game, strategy, hands=1100, log=long_log, threads=5)
    assert long_log.read_bytes().startswith(short_log.read_bytes())

    replayed = game.deal([strategy, "random"], rules=RULES[game], rotate=True, seed=21, hand=1030)
    record = replayed.meta["record"]
    assert record == read_log(long_log)[1029]
    assert [row["move"] for row in replayed.rows] == [move["move"] for move in record["moves"]]


def test_the_deal_does_not_depend_on_who_plays_it(game, strategy):
    def cards_dealt(player):
        return game.deal(player, rules=RULES[game], seed=3, hand=5).meta["record"]["dealt"]

    assert cards_dealt(strategy) == cards_dealt("random")


def test_a_strategy_has_no_edge_over_itself(game, strategy):
    (row,) = game.compare([strategy, strategy], rules=RULES[game], deals=5000, seed=1).rows
    assert row["edge"] == 0
