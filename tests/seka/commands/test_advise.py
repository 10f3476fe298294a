"""`seka advise`: its options, its output and its refusals."""

import pytest
from advice_tools import SMALL

from cardodds import InputError, seka
from helpers import near


def test_the_share_of_decisions_left_to_the_fallback_is_reported(hasty_expert):
    """No replay of more than six is solved."""
    options = {"history": "bet", "players": 3, "rules": seka.Rules(**SMALL), "seed": 1}
    assert seka.advise("AhKh7d", against="odds", **options).meta["fallback_share"] == 0
    options |= {"history": "", "players": 7, "against": ["expert"] * 3 + ["caller"], "samples": 500}
    replay = seka.advise(replay=True, pot=200, tied=6, **options)
    # It makes all of three opponents' decisions, and none of the other three's.
    assert 0.3 < replay.meta["fallback_share"] < 0.7


def test_a_holding_stands_for_its_commonest_hand():
    options = {"history": "bet", "against": "threshold"}
    report = seka.advise("21", **options)
    assert report.rows == seka.advise("AhKhQd", **options).rows and "taken to be" in str(
        report.notes
    )
    assert (
        seka.score(seka.advise("Trips 21", **options).meta["options"]["cards"]).rows[0]["kind"]
        == "trips"
    )


def test_the_answer_comes_first_and_fits_a_screen(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    lines = cli(
        "seka advise 19 --players 6 --against threshold --seed 1 --history", "bet" + " call" * 5
    ).out.splitlines()
    assert lines[0].startswith("Fold. If you ") and len(lines) <= 24 and max(map(len, lines)) <= 80
    assert (
        "raise to 20" in str(lines)
        and next(line for line in lines if "beats you" in line).count("%") == 5
    )


@pytest.mark.slow
def test_expert_knows_stacks_shows_and_replays(hasty_expert, monkeypatch):
    """The best first move is worth what a best response wins in that seat."""
    monkeypatch.setattr("cardodds.seka.solver.expert.VISITS", 600_000)
    rules = seka.Rules.load("russian", **SMALL)
    for players, stack in [(3, 60), (2, 60)]:
        table = {"players": players, "stack": stack, "rules": rules, "seed": 1}
        advice = seka.advise("unseen", against="expert", samples=20_000, **table)
        effort = {"samples": 50_000} if players > 2 else {}
        best = seka.exploit("expert", sizes=advice.meta["sizes"], **table, **effort).rows[
            players == 2
        ]
        assert near(
            advice.rows[0],
            "value",
            best["loss"] + rules.ante,
            errors=2.5,
            slack=0.2 + 3 * best["loss_se"],
        )
        assert not advice.meta["ties_split"]
    named = seka.advise("AhKh7d", against="equilibrium", **table)
    assert "as if the stacks were deep" in str(named.notes)
    table |= {"players": 3, "stack": "200,90,150", "samples": 2000}
    history = "bet call call call show=2 call show tie=1,3 join deal=AhKhQh fold"
    rows = sorted(
        seka.review("AhKh7d", seat=1, history=history, **table).rows, key=lambda row: row["step"]
    )
    assert [row["move"] for row in rows] == ["look", "bet=10", "call", "show", "fold"]
    assert rows[-1]["verdict"] == "blunder" and rows[-1]["cost"] > 100


@pytest.mark.parametrize(
    ("cards", "options", "message"),
    [
        ("AhKh7d", {"against": ["odds", "caller"]}, "2 opponents are named for a table of 2"),
        ("", {}, "give your three cards"),
        ("AhKh7d", {"stack": 5}, "no move to advise on"),
        (
            "AhKh7d",
            {"players": 3, "rules": "russian", "history": "bet call fold show=3"},
            "show=1 or show=2",
        ),
        ("12", {}, "no hand holds 12"),
        ("21", {"history": "I bet, Dima call", "players": 3}, "stops at seat 3's turn"),
        ("21", {"history": "Dima bet, Dima had 30"}, "cannot allow for shown cards"),
        ("21", {"history": "bet tie=1,2"}, "after the betting has ended"),
        ("21", {"history": "bet call open call tie=1,3"}, "two or more of the seats"),
        ("21", {"history": "bet deal=AhKh7d"}, "after tie="),
        ("21", {"history": "bet call show tie=1,2 bet", "rules": "russian"}, "give your new cards"),
        ("AhKh7d", {"pot": 100}, "--pot is for --replay"),
        ("", {"replay": True, "players": 4}, "needs the --pot"),
        ("", {"replay": True, "pot": 100}, "nobody is asked to join"),
        ("", {"replay": True, "pot": 100, "players": 4, "tied": 2, "joined": 2}, "joined"),
        ("AhKh7d", {"replay": True, "pot": 100, "players": 4}, "give no cards"),
        (
            "AhKh7d",
            {"players": 3, "rules": "russian", "history": "bet call call show"},
            "show=1 or show=3",
        ),
        (
            "7h8c8d",
            {"players": 3, "against": "random", "rules": seka.Rules(showdown="pairwise")}
            | {"history": "bet call call call show=1 call"},
            "no deal fits",
        ),
    ],
)
def test_bad_questions(cards, options, message):
    with pytest.raises(InputError, match=message):
        seka.advise(cards, **options)


def test_nothing_is_solved_until_the_question_has_been_checked(cached_solutions):
    table = {"players": 3, "against": ["expert", "caller"], "rules": seka.Rules(**SMALL)}
    seka.advise.prepare("AhKh7d", history="bet call call", **table)
    with pytest.raises(InputError, match="is not legal"):
        seka.advise.prepare("AhKh7d", history="bet call open", **table)
    assert not list(cached_solutions.iterdir())
