"""`solve` at a full table, and re-solving from a position."""

import numpy as np
import pytest

from cardodds import seka
from cardodds.seka.rules.moves import BLIND, FOLD, LOOK, RAISE, Move
from cardodds.seka.rules.position import Position
from cardodds.seka.rules.scoring import ranking_of
from cardodds.seka.solver.subgames import resolve_subgame
from cardodds.seka.strategy.probabilities import move_probabilities
from cardodds.seka.strategy.tree import OFF_TREE
from small_solves import node_at, played

FLAGS = "--max-bet 25 --rounds 1"
pytestmark = pytest.mark.slow


def test_re_solving_answers_an_amount_from_outside_the_tree_by_the_ranges_given():
    rules = seka.Rules()
    ranking = ranking_of(rules)
    position = played(Position.start(rules, 4), (BLIND,), (LOOK,), (FOLD,), (RAISE, 37), (FOLD,))
    holding = ranking.holdings.index(ranking.holding_named(["Ah", "Kh", "7d"]))
    medium = np.flatnonzero(ranking.holding == holding)
    level = ranking.level
    folds = []
    for raisers in (level > level[medium[0]], level < level[medium[0]]):
        reach = np.ones((4, len(level)))
        reach[2] = raisers
        policy = resolve_subgame(position, reach, ("min", "max"), 30_000)
        folds.append(np.mean(move_probabilities(policy, position, medium).get(Move(FOLD), 0)))
        assert node_at(policy, played(position, (RAISE, 74))) != OFF_TREE
    assert folds[0] > 0.6 and folds[1] < 0.1
    assert policy.digest == resolve_subgame(position, reach, ("min", "max"), 30_000).digest


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--players 7", "from 2 to 6"),
        ("--players 3 --stack 10", "nothing to solve"),
        ("--against odds --against odds --players 2", "raise --players"),
        ("--against odds --players 3 --stack 5,99", "your own stack"),
        ("--trust 1", "--against"),
        ("--against odds --trust 1.5", "trust"),
        ("--against odds --efg a.efg", "no --against"),
        ("--players 3 --efg a.efg", "heads-up"),
        ("--players 3 --exploitability 1", "--iterations"),
        ("--players 3 --iterations 0", "iterations"),
        ("--players 3 --max-bet none --sizes min,max", "--max-bet"),
        (f"--players 3 --sizes {','.join(map(str, range(10, 27)))}", "limit is 16"),
        ("--players 3 --save a.json --checkpoint a.json", "two names"),
        ("--players 3 --checkpoint nowhere/a", "does not exist"),
    ],
)
def test_refusals(cli, words, message):
    assert message in cli(f"seka solve {words}").error


@pytest.mark.parametrize("players", [2, 3])
def test_the_row_has_each_seats_figures(cli, players):
    options = f"--no-blinds --players {players} --sizes min,max --iterations 5"
    (row,) = cli(f"seka solve {FLAGS} {options} --format csv").rows
    assert list(row)[:4] == ["value", "value_se", "exploitability", "exploitability_se"]
    assert (row["iterations"], row["method"], row["complete"]) == ("5", "exact", "true")
    others = [float(row[f"value_seat{seat}"]) for seat in range(2, players + 1)]
    assert float(row["value"]) + sum(others) == pytest.approx(0, abs=1e-9)
    assert {f"gain_seat{players}_se", "seed", "rules", "version"} <= set(row)
