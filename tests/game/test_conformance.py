"""What must hold for every game and every strategy."""

import pytest

from cardodds import golf, seka
from helpers import GOLF_EXAMPLE, SEKA_EXAMPLE, SEKA_READER, read_log, twin_rules
from twins import golf as golf_twin
from twins import seka as seka_twin

RULES = {golf: golf.Rules(), seka: seka.Rules(max_bet=40, rounds=2)}
TWINS = {golf: golf_twin, seka: seka_twin}
EXAMPLES = {golf: [GOLF_EXAMPLE], seka: [f"{SEKA_EXAMPLE}:bluff=0.2", SEKA_READER]}
EVERY_STRATEGY = [
    pytest.param(game, name, id=f"{game.Rules.game}-{name.rpartition('/')[2]}")
    for game in (golf, seka)
    for name in [*dict.fromkeys(row["strategy"] for row in game.strategies().rows), *EXAMPLES[game]]
]

pytestmark = [
    pytest.mark.parametrize(("game", "strategy"), EVERY_STRATEGY),
    pytest.mark.usefixtures("hasty_expert"),
]


def simulate(game, strategy, **options):
    return game.simulate(
        [strategy, "random"], rules=RULES[game], rotate=True, **{"seed": 21, **options}
    )


def test_moves_are_legal_and_cards_and_chips_are_conserved(game, strategy, tmp_path):
    simulate(game, strategy, hands=600, log=tmp_path / "log.jsonl")
    records = read_log(tmp_path / "log.jsonl")
    assert [record["hand"] for record in records] == list(range(1, 601))
    for record in records:
        TWINS[game].replay(record, twin_rules(RULES[game]))


def test_a_seed_repeats_on_any_number_of_threads(game, strategy):
    one, two, five = (
        simulate(game, strategy, hands=60_001, threads=threads).rows for threads in (1, 2, 5)
    )
    assert one == two == five
    assert (
        simulate(game, strategy, hands=60_001, seed=22).rows[0]["win_share"] != one[0]["win_share"]
    )


def test_a_run_starts_with_a_shorter_one_and_deal_retells_it(game, strategy, tmp_path):
    simulate(game, strategy, hands=37, log=tmp_path / "few.jsonl", threads=1)
    simulate(game, strategy, hands=1100, log=tmp_path / "many.jsonl", threads=5)
    assert (tmp_path / "many.jsonl").read_bytes().startswith((tmp_path / "few.jsonl").read_bytes())
    told = game.deal([strategy, "random"], rules=RULES[game], rotate=True, seed=21, hand=1030)
    assert told.meta["record"] == read_log(tmp_path / "many.jsonl")[1029]
    assert [row["move"] for row in told.rows] == [
        move["move"] for move in told.meta["record"]["moves"]
    ]


def test_the_deal_does_not_depend_on_who_plays_it(game, strategy):
    mine, theirs = (
        game.deal(each, rules=RULES[game], seed=3, hand=5).meta["record"]
        for each in (strategy, "random")
    )
    assert mine["dealt"] == theirs["dealt"]


def test_a_strategy_has_no_edge_over_itself(game, strategy):
    (row,) = game.compare([strategy, strategy], rules=RULES[game], deals=5000, seed=1).rows
    assert row["edge"] == 0
