"""The chart and the heads-up tables of a solution."""

from functools import cache

import numpy as np
import pytest

from cardodds import seka
from cardodds.seka.reports.strategy_chart import StrategyChart
from cardodds.seka.rules.moves import BET, Move
from cardodds.seka.rules.position import Position
from cardodds.seka.rules.scoring import ranking_of
from cardodds.seka.solver.solutions import ChartSeating
from cardodds.seka.strategy.bet_sizes import every_size
from cardodds.seka.strategy.probabilities import move_probabilities
from cardodds.seka.strategy.user_functions import tabulate
from small_solves import RULES, played, solution_of


def chart_of(policy, start, sizes):
    players = start.hand.players
    seating = ChartSeating(start, [policy] * players, (1 << players) - 1)
    return StrategyChart(policy, sizes, [seating])


@cache
def solved(rules, players=3, sizes=("min", "max")):
    start = Position.start(rules, players)
    _, policy = solution_of(start, sizes, 60)
    return start, policy, chart_of(policy, start, sizes)


def test_the_rows_give_what_the_strategy_does():
    start, policy, chart = solved(seka.Rules.load(RULES, blinds=False))
    ranking = ranking_of(RULES)
    hands = np.flatnonzero(ranking.deck.dealt)
    bets = move_probabilities(policy, start.after_looking, hands)[Move(BET, 10)]
    answers = move_probabilities(policy, played(start, (BET, 10)), hands)
    by_name = {str(move): probability for move, probability in answers.items()}
    holdings = [(holding.kind, holding.points) for holding in ranking.holdings]
    rows = [row for row in chart.rows() if (row["seat"], row["history"]) == (2, "bet=10")]
    assert len(rows) == len(holdings) * 4
    for row in rows:
        is_held = ranking.holding[hands] == holdings.index((row["kind"], row["points"]))
        expected = by_name[row["move"]][is_held].mean() if row["move"] in by_name else 0
        assert row["probability"] == pytest.approx(expected)
        assert row["reached"] == pytest.approx(bets.mean())


def test_the_chart_has_each_seats_blind_and_covers_its_first_moves():
    _, policy, chart = solved(RULES)
    lines = list(chart.by_seat())
    assert [line["blind"] for line in lines if line["blind"] is not None] == policy.blind.tolist()
    for line in lines:
        assert line["fold"].startswith("8")
        assert "+" in line["call"] + line["bet or raise"]
    assert 0.9 < sum(line["often"] for line in lines if line["seat"] == 2) <= 1 + 1e-9


def test_heads_up_tables_are_few_and_short_with_every_size():
    rules = seka.Rules(blinds=False)
    _, _, chart = solved(rules, 2, every_size(rules))
    tables = chart.by_history()
    assert 2 <= len(tables) <= 4
    assert sum(map(len, tables.values())) <= 40
    assert max(len(line["play"]) for table in tables.values() for line in table) <= 60


def test_a_heads_up_table_joins_the_sizes_of_a_move_and_the_holdings_that_play_alike():
    def strategy(view):
        if "bet" not in view.legal or view.holding.points < 20:
            return "fold"
        return {("bet", 10): 0.02, ("bet", 30): 0.28, ("bet", 60): 0.4, "fold": 0.3}

    rules = seka.Rules(blinds=False)
    chart = chart_of(tabulate(strategy, rules, 2), Position.start(rules, 2), ("min", "max"))
    tables = chart.by_history()
    lines = tables["Seat 1, first move after looking"]
    assert [line["play"] for line in lines] == ["bet=30..60 70%, fold 30%", "fold"]
    assert list(tables)[1:] == ["Seat 2, after bet=60", "Seat 2, after bet=30"]
