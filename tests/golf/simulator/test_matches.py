"""Matches against the twin, and at their limits."""

from itertools import groupby
from statistics import mean

import numpy as np
import pytest

from cardodds import InputError, golf
from cardodds.golf.simulator.matches import play_matches
from cardodds.golf.simulator.simulator import Simulator
from cardodds.golf.strategy.registry import checked_table
from helpers import near, read_log, set_up, twin_rules
from twins import golf as twin


@pytest.mark.parametrize("settings", [{}, {"target": 12}, {"holes": 3, "target": 1}])
def test_matches_follow_the_twin(tmp_path, settings):
    rules, log = golf.Rules(**settings), tmp_path / "log.jsonl"
    rows = golf.simulate(
        ["lookahead", "threshold", "flip"], matches=150, rules=rules, log=log, seed=4
    ).rows
    matches = [list(hands) for _, hands in groupby(read_log(log), lambda record: record["match"])]
    results = [twin.match(hands, twin_rules(rules)) for hands in matches]
    for player, row in enumerate(rows):
        assert row["mean_total"] == pytest.approx(mean(totals[player] for totals, _ in results))
        assert row["win_share"] == pytest.approx(
            float(mean(shares[player] for _, shares in results))
        )
        assert row["mean_hands"] == pytest.approx(mean(map(len, matches)))
    dealt = golf.deal(["lookahead", "threshold", "flip"], match=9, hand=1, rules=rules, seed=4)
    assert dealt.meta["record"] == matches[8][0]


def test_late_matches_do_not_overflow_32_bits():
    table, late = set_up(Simulator, checked_table(["random"] * 2, golf.Rules(), 2), 1), 2**22 + 5
    narrow, wide = (
        play_matches(table, np.array([late], kind), np.arange(2)).totals.tolist()
        for kind in ("i4", "i8")
    )
    assert narrow == wide
    record = golf.deal("random", match=late + 1, seed=1).meta["record"]
    assert record["dealt"] == golf.State.deal(1, late * 1024 + 1).record["dealt"]


def test_an_endless_match_is_cut_off_and_reported():
    report = golf.simulate(
        "flip", matches=5, rules=golf.Rules(values=dict.fromkeys("A23456789TJQK", 0)), seed=1
    )
    assert (
        report.rows[0]["mean_hands"],
        report.rows[0]["unfinished"],
        report.rows[0]["win_share"],
    ) == (1000, 5, 0.5)
    assert "5 matches" in report.notes[0]
    assert (
        "10 matches"
        in golf.compare(["chart"] * 2, matches=5, rules=golf.Rules(target=10_000)).notes[0]
    )


def test_a_match_can_start_part_way():
    assert near(
        golf.simulate(matches="200k", totals="44,31", seed=1).rows[0],
        "win_share",
        0.121,
        slack=0.0005,
    )
    (row,) = golf.compare(["lookahead", "flip"], matches=2000, totals=[49, -200], seed=1).rows
    assert row["win_share"] == 0.5  # each takes the hopeless seat once
    with pytest.raises(InputError, match="needs --matches"):
        golf.simulate(totals="44,31")
