"""`review` grades as `advise` values, from what the player knew."""

import json

import numpy as np
import pytest

from cardodds import InputError, seka
from cardodds.game.review import GradedDecision, GradedHand, error_of_mean, review_rows
from cardodds.report import Report
from helpers import near, read_log

SMALL = seka.Rules(max_bet=40, rounds=2)


def test_a_written_hand_costs_what_advise_says():
    table = {"players": 3, "against": "threshold", "stack": 300}
    report = seka.review("AhKh7d", seat=3, history="bet call call open call fold", **table)
    rows = {(row["step"], row["move"]): row for row in report.rows}
    assert set(rows) == {(3, "call"), (6, "fold")}
    best = seka.advise("AhKh7d", history="bet call call open call", **table).rows[0]
    last = rows[6, "fold"]
    assert (last["best"], last["cost"], last["verdict"]) == (
        f"raise={best['target']}",
        pytest.approx(best["value"]),
        "blunder",
    )
    assert report.rows[0] is last and report.details["Summary"][0]["decisions"] == 2


def test_looking_and_an_amount_of_ones_own_are_graded_too():
    report = seka.review("9h8c7d", seat=1, history="bet=33 call", against="caller", rules=SMALL)
    rows = {row["move"]: row for row in report.rows}
    assert set(rows) == {"look", "bet=33"} and rows["look"]["position"] == "unseen, first to play"
    assert rows["bet=33"]["best"] == "fold" and 30 < rows["bet=33"]["cost"] <= 33


def test_a_move_that_the_opponent_would_never_make_is_no_fault():
    report = seka.review(
        "AhKh7d", seat=1, history="bet raise=40 call", against="caller", rules=SMALL
    )
    assert len(report.rows) == 3


def test_a_poor_player_costs_more_than_a_good_one(tmp_path):
    costs = {}
    for name in ("caller", "equilibrium"):
        log = tmp_path / f"{name}.jsonl"
        seka.simulate([name, "equilibrium"], rotate=True, hands=50, seed=1, log=log, rules=SMALL)
        report = seka.review(log, player=1, against="equilibrium")
        costs[name] = report.details["Summary"][0]["cost_a_hand"]
    assert costs["equilibrium"] < 0.1 and costs["caller"] > 3


def test_a_full_table_with_stacks_replays_and_shows(tmp_path):
    log, rules = (
        tmp_path / "hands.jsonl",
        seka.Rules.load("russian", lowest="T", joker=None, trips_points={}),
    )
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
    graded = [
        row["move"].partition("=")[0]
        for row in report.rows
        if row["move"] not in ("look", "decline")
    ]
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


def logged(tmp_path, *hands):
    (tmp_path / "hands.jsonl").write_text("\n".join(map(json.dumps, hands)))
    return tmp_path / "hands.jsonl"


BET, FOLD = {"move": "bet", "paid": 10}, {"move": "fold"}
FOLDED = {"dealt": ["As Ks Qs", "Jh 8h 7d"], "moves": [BET, FOLD]}


@pytest.mark.parametrize("names", [(1, 2, 3), (101, 102, 103), ("Ann ", "Bob", "Cyd")])
def test_opponents_keep_their_strategies_when_the_table_shrinks(names, tmp_path):
    full = {"players": names, "dealt": ["7s 8c 9d", "7c 8d 9s", "Ah Kh Qh"], "moves": [FOLD, FOLD]}
    log = logged(tmp_path, full, FOLDED | {"players": [names[2], names[0]], "stacks": [220, 190]})
    report = seka.review(
        log, player=str(names[0]).strip(), against=["threshold", "caller"], samples=500, seed=1
    )
    [row] = [row for row in report.rows if row["line"] == 2]
    assert (row["verdict"], row["cost"]) == ("blunder", pytest.approx(13.9655, abs=1e-4))


def test_a_hand_is_graded_and_labelled_by_its_own_rules(tmp_path):
    rules = "classic ante=1000 max_bet=10000"
    large = {
        "dealt": ["As Ks Qs", "Jh 8h 7d"],
        "moves": [BET | {"paid": 1000}, FOLD],
        "rules": rules,
    }
    report = seka.review(logged(tmp_path, large), seat=2, against="caller")
    [row] = report.rows
    assert row["cost"] > 1000 and row["verdict"] == "blunder"
    close = seka.review(
        logged(tmp_path, large | {"dealt": ["As Ks Qs", "9h 8h 7d"]}), seat=2, against="caller"
    ).rows[0]
    assert 200 < close["cost"] < 1000 and close["verdict"] == "mistake"
    assert row["rules"] == report.meta["rules"] == rules
    mixed = seka.review(logged(tmp_path, large, FOLDED), seat=2, against="caller")
    assert [row["rules"] for row in mixed.rows] == [rules, "classic"] and mixed.meta[
        "rules"
    ] == "each hand's own"


def test_no_verdict_outruns_a_thin_sample():
    """The bet costs about 5, which 5,000 deals once made a blunder of 28."""
    report = seka.review(
        "AdKdJh",
        seat=1,
        players=6,
        history="bet",
        against="aggressive",
        samples=5000,
        seed=1,
        sizes="min,max",
    )
    row = next(row for row in report.rows if row["move"] == "bet=10")
    assert near(row, "cost", 5, errors=1.96) and row["verdict"] != "blunder"


def test_the_share_of_decisions_left_to_the_fallback_is_reported(hasty_expert):
    """With more than six still in, a line outside the solution is not re-solved."""
    options = {"seat": 2, "history": "bet=17 fold", "rules": SMALL, "samples": 500, "seed": 1}
    assert seka.review("AhKh7d", players=7, **options).meta["fallback_share"] > 0.005
    assert seka.review("AhKh7d", players=7, against="odds", **options).meta["fallback_share"] == 0


NIGHT = """Friday
Seat;Cards;History;Players;Net;Note
2;Тч Кч 7б;bet, fold;;;tired
3;21;bet call call show=1 show;3;+60
1;AhKh7d;bet call show=2
1;20;bet call fold show tie=1,2 decline deal=AhKhQh bet fold;3
1;9h8c7d;bet call show
3;21;bet call
1;21;bet raise=5
"""


def test_a_notebook_is_graded_as_its_hands_are_one_by_one(tmp_path):
    (tmp_path / "night.csv").write_text(NIGHT, encoding="cp1251")
    options = {
        "against": "caller",
        "samples": 500,
        "seed": 1,
        "rules": seka.Rules.load("russian", max_bet=40),
    }
    report = seka.review(tmp_path / "night.csv", **options)
    [folded] = [row for row in report.rows if row["line"] == 3]
    [alone] = seka.review("AhKh7d", seat=2, history="bet fold", **options).rows
    assert folded["cost"] == alone["cost"] > 10 and {row["line"] for row in report.rows} == {
        3,
        4,
        5,
        6,
        7,
    }
    assert any("Ah Kh Qh" in row["position"] for row in report.rows)
    assert [note[:15] for note in report.notes if note.startswith("Left")] == [
        "Left out line 8",
        "Left out line 9",
    ]
    assert (
        report.details["Summary"][0]["net"] == -10 + 60 + 20 + 30
        and "4 of the 7 hands" in report.answer
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("hand,player,seat,dealt\n1,1,1,Ah Kh 7d", "needs the headings"),
        ("seat,cards,history\n", "no good hand"),
        ("seat,cards,history\n1,21,bet,call", "line 2: it has more cells"),
        ("seat,cards,history,seat\n1,21,bet,2", "two columns"),
        ("cards,history\n21,bet", "its seat must be given"),
    ],
)
def test_a_bad_notebook(text, message, tmp_path):
    (tmp_path / "night.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        seka.review(tmp_path / "night.csv", against="caller")


def test_a_log_needs_only_the_players_own_cards(tmp_path):
    seen = seka.review(logged(tmp_path, FOLDED), seat=2, against="odds")
    log = logged(
        tmp_path,
        FOLDED | {"dealt": ["xx xx xx", "Jh 8h 7d"]},
        FOLDED | {"dealt": ["As Ks Qs", "xx xx xx"]},
    )
    report = seka.review(log, seat=2, against="odds")
    assert (report.rows, report.details) == (
        seen.rows,
        seen.details,
    ) and "own cards are not known" in str(report.notes)


def test_a_night_is_blamed_only_for_the_least_that_each_decision_cost():
    decisions = [
        GradedDecision(1, "call", "fold", cost, error, "", "")
        for cost, error in [(30, 5), (4, 5), (7, 0)]
    ]
    list(review_rows([({}, GradedHand(decisions, net=-10, luck=12))], report := Report((), {})))
    assert "account for +12, and your clear mistakes for -27. The rest, +5," in report.answer


def test_the_summary_has_an_error_bar_only_where_it_holds():
    generator = np.random.default_rng(1)
    nights = generator.exponential(1, (2000, 200)) * (generator.random((2000, 200)) < 0.15)
    held = [abs(costs.mean() - 0.15) <= 1.96 * error_of_mean(list(costs)) for costs in nights]
    assert 0.93 < np.mean(held) < 0.98 and error_of_mean(list(nights[0, :50])) is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"history": "bet fold"}, "whose decisions"),
        ({"history": "bet", "seat": 2}, "seat 2 makes no move"),
        ({"history": "bet", "seat": 3}, "seat"),
        ({"seat": 1}, "give their --history"),
        (
            {"seat": 3, "players": 6, "rules": "russian"}
            | {"history": "bet call call fold fold fold call show=1 call show=6"},
            "show=2 or show=3",
        ),
    ],
)
def test_bad_questions(options, message):
    with pytest.raises(InputError, match=message):
        seka.review("AhKh7d", **options)
