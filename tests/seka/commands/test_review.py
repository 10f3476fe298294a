"""`review` grades as `advise` values, from what the player knew."""

import json

import pytest

from cardodds import InputError, seka
from helpers import read_log

SMALL = seka.Rules(max_bet=40, rounds=2)


def test_a_written_hand_costs_what_advise_says():
    table = {"players": 3, "against": "threshold", "stack": 300}
    report = seka.review("AhKh7d", seat=3, history="bet call call open call fold", **table)
    rows = {(row["step"], row["move"]): row for row in report.rows}
    assert set(rows) == {(3, "call"), (6, "fold")}
    best = seka.advise("AhKh7d", history="bet call call open call", **table).rows[0]
    last = rows[6, "fold"]
    assert (last["best"], last["cost"], last["verdict"]) == ("raise=20", pytest.approx(best["value"]), "blunder")
    assert report.rows[0] is last and report.details["Summary"][0]["decisions"] == 2


def test_looking_and_an_amount_of_ones_own_are_graded_too():
    report = seka.review("9h8c7d", seat=1, history="bet=33 call", against="caller", rules=SMALL)
    rows = {row["move"]: row for row in report.rows}
    assert set(rows) == {"look", "bet=33"} and rows["look"]["position"] == "unseen, first to play"
    assert rows["bet=33"]["best"] == "fold" and 30 < rows["bet=33"]["cost"] <= 33


def test_a_move_that_the_opponent_would_never_make_is_no_fault():
    report = seka.review("AhKh7d", seat=1, history="bet raise=40 call", against="caller", rules=SMALL)
    assert len(report.rows) == 3 and "read as the nearest" in report.notes[-1]


def test_a_poor_player_costs_more_than_a_good_one(tmp_path):
    costs = {}
    for name in ("caller", "equilibrium"):
        log = tmp_path / f"{name}.jsonl"
        seka.simulate([name, "equilibrium"], rotate=True, hands=50, seed=1, log=log, rules=SMALL)
        report = seka.review(log, player=1, against="equilibrium")
        costs[name] = report.details["Summary"][0]["cost_a_hand"]
    assert costs["equilibrium"] < 0.1 and costs["caller"] > 3


def test_a_full_table_with_stacks_replays_and_shows(tmp_path):
    log, rules = tmp_path / "hands.jsonl", seka.Rules.load("russian", lowest="T", joker=None, trips_points={})
    strategies = ["aggressive:join=1", "odds", "caller", "threshold"]
    seka.simulate(strategies, rotate=True, stack="150,400", hands=16, seed=2, log=log, rules=rules)
    report = seka.review(log, player=1, against=strategies[1:], samples=500, seed=1)
    moves = [
        move["move"]
        for hand in read_log(log)
        for deal in (hand, *hand.get("replays", []))
        for move in deal["moves"]
        if hand["players"][move["seat"] - 1] == 1 and move["move"] != "decline"
    ]
    graded = [row["move"].partition("=")[0] for row in report.rows if row["move"] not in ("look", "decline")]
    assert sorted(graded) == sorted(moves) and {"join", "show"} <= set(moves)
    assert all(row["cost"] >= 0 and row["seed"] == 1 for row in report.rows if row["cost_se"])


def test_the_other_players_cards_play_no_part(tmp_path):
    moves = [{"seat": 1, "move": "bet", "paid": 10}, {"seat": 2, "move": "fold", "paid": 0}]
    reports = []
    for other in (["As", "Ac", "Ad"], ["7c", "8d", "9s"]):
        hand = {"dealt": [other, ["Ah", "Kh", "7d"]], "moves": moves, "net": [10, -10]}
        (tmp_path / "hand.jsonl").write_text(json.dumps(hand))
        reports.append(seka.review(tmp_path / "hand.jsonl", seat=2, against="odds").rows)
    assert reports[0] == reports[1] and reports[0][0]["verdict"] == "blunder"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"history": "bet fold"}, "whose decisions"),
        ({"history": "bet", "seat": 2}, "seat 2 makes no move"),
        ({"history": "bet", "seat": 3}, "seat"),
        ({"seat": 1}, "give their --history"),
    ],
)
def test_bad_questions(options, message):
    with pytest.raises(InputError, match=message):
        seka.review("AhKh7d", **options)
