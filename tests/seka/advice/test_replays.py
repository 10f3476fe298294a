"""Advice on joining a replay, and within one."""

from advice_tools import SMALL, by_move

from cardodds import seka
from helpers import near


def test_a_history_goes_on_through_a_replay():
    options = {
        "players": 3,
        "against": "caller",
        "rules": seka.Rules(**SMALL, ties="replay"),
        "seed": 1,
    }
    tied = "bet call call call call call open call call tie 1, 2"
    asked = seka.advise("9h8c7d", history=tied, samples=500, **options)
    assert asked.rows == seka.advise(replay=True, pot=120, samples=500, **options).rows
    later = seka.advise("9h8c7d", history=f"{tied} join deal=Ah Kh 7d bet call", **options)
    assert (
        later.rows
        == seka.advise("AhKh7d", replay=True, pot=120, history="join bet call", **options).rows
    )
    assert (
        later.rows
        == seka.advise("9h8c7d", history=later.meta["options"]["history"], **options).rows
    )


def test_joining_a_replay():
    """Against callers, with one round and no raise, joining is worth a share of the pot."""
    rules = seka.Rules(ante=1, max_bet=1, rounds=1)
    options = {
        "replay": True,
        "pot": 2000,
        "tied": 2,
        "joined": 1,
        "players": 6,
        "rules": rules,
        "seed": 1,
    }
    options["samples"] = 20_000
    for against, players_in in (("caller", 6), ("caller:join=0", 4)):
        rows = by_move(seka.advise(against=against, **options))
        assert rows["decline"]["value"] == 0
        assert near(
            rows["join"], "value", (2000 + 1000 * (players_in - 2)) / players_in - 1000, slack=2
        )
    assert list(by_move(seka.advise(against="caller", stack=999, **options | {"joined": 0}))) == [
        "decline"
    ]
    assert "join" in by_move(seka.advise(against="caller", stack="9000,0,9000", **options))
    later = seka.advise(
        "AhKhQh", against="caller", history="join decline decline bet call call", **options
    )
    assert "seat 4" in later.notes[0] and later.rows[0]["value"] > 3000
