"""Seka's evidence of peeking is unbiased for honest players."""

import statistics
from itertools import combinations

import pytest

from cardodds import seka
from cardodds.seka.logs.audit import observe_hand as observe_seka


def test_luck_has_mean_0_and_its_variance_over_every_deal_of_the_later_seats():
    rules = seka.Rules(lowest="T", joker="none", blinds=False)
    rest = [
        rank + suit
        for rank in "TJQKA"
        for suit in "cdhs"
        if rank + suit not in ("Ah", "Kh", "Td", "Qs", "Qc", "Jc")
    ]
    moves = [{"move": "bet"}, {"move": "call"}]
    clues = [
        observe_seka({"dealt": ["Ah Kh Td", "Qs Qc Jc", list(cards)], "moves": moves}, rules)[
            0
        ].evidence[1]
        for cards in combinations(rest, 3)
    ]
    assert statistics.fmean(clue.luck for clue in clues) == pytest.approx(0, abs=1e-12)
    assert statistics.fmean(clue.luck**2 for clue in clues) == pytest.approx(clues[0].variance) != 0


def later_peeking(report):
    return [row for row in report.rows if row["test"] == "peeking-later"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "table",
    [
        {"hands": 4000, "rotate": True},
        {"hands": 4000, "rotate": False, "players": 3, "rules": "russian"},
        {"sessions": 200, "length": 30, "stack": 200},
    ],
    ids=["heads-up", "shows", "sessions"],
)
def test_honest_bluffers_are_clear_of_later_peeking(tmp_path, table):
    log = tmp_path / "log.jsonl"
    seka.simulate("aggressive", seed=1, threads=1, log=log, **table)
    rows = later_peeking(seka.audit(log))
    assert {row["verdict"] for row in rows} == {"clear"}
    assert 0 < max(abs(row["statistic"]) for row in rows) < 3


def test_every_move_on_seen_cards_is_tested_once_until_its_player_sees_another_hand():
    moves = [{"move": move} for move in ("bet", "call", "raise", "show", "call", "fold")]
    record = {"dealt": ["Ah Kh Qh", "As Ks 7d", "7h 8c 9s"], "moves": moves}
    (hand,) = observe_seka(record, seka.Rules(showdown="pairwise"))
    assert [evidence.seat for evidence in hand.evidence] == [0, 1]
    assert [(move.seat, move.boldness, move.is_ahead) for move in hand.later_moves] == [
        (2, 2, False),
        (0, 1, True),
        (1, 1, False),
    ]


def test_a_situation_holds_what_the_player_knows_and_nothing_else():
    def situation(own="Ah Kh 7d", other="9s 9c 8d", bet=10, stacks=(900, 900)):
        moves = [{"move": "bet", "paid": bet}, {"move": "call"}]
        record = {"dealt": [other, own], "moves": moves, "stacks": list(stacks)}
        return observe_seka(record, seka.Rules())[0].later_moves[0].situation

    assert situation() == situation(other="As Ks Qs") == situation(own="Ad Qd 7h")
    assert situation() == situation(stacks=(700, 1100))
    assert situation() != situation(own="Ah Kh 9d")
    assert situation() != situation(bet=11)
    assert situation() != situation(stacks=(50, 900))
    assert situation() != situation(stacks=(900, 50))
