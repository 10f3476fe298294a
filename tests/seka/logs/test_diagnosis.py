"""A fault in a hand of Seka is named by its cause."""

from logged_hands import SEKA, faults, seka_records

from cardodds import seka


def test_a_wrong_rake_is_named_as_the_rake_and_counted(tmp_path):
    good = seka_records((seka.Rules(rake_percent=7), 4, [60, 500]), 80)
    found = faults(
        tmp_path, seka, [{**each, "rules": "rake_percent=5", "rake": None} for each in good]
    )
    assert len(found) > 50 and all(
        kind == "rake" and "5% of" in problem for _, kind, problem in found
    )
    assert seka.check(tmp_path / "log.jsonl").meta["kinds"] == {"rake": len(found)}
    folded = SEKA | {
        "moves": [SEKA["moves"][0], {"move": "fold"}],
        "net": [7, -10],
        "rules": "rake_percent=10",
    }
    assert faults(tmp_path, seka, [folded])[0][2] == (
        "the rake should be 2, and the nets leave 3: "
        "10% of the pot of 30 less the uncalled 10, rounded down"
    )


def test_a_cancelled_open_and_a_missing_decline_are_named(tmp_path):
    cancelled = SEKA | {"moves": [*SEKA["moves"][:3], {"move": "raise", "paid": 50}]}
    calls = [{"move": move} for move in ("bet", "call", "fold", "open", "call")]
    replay = {
        "dealt": ["As Ks Qs", "7h 8d 9c", None],
        "moves": [{"seat": 1, "move": "bet"}, {"move": "fold"}],
    }
    tied = {
        "dealt": ["Ah Kh 7d", "As Ks 7c", "9c 8c 7h"],
        "moves": calls,
        "replays": [replay],
        "rules": "ties=replay",
    }
    (_, kind, open_), (_, other, decline) = faults(tmp_path, seka, [cancelled, tied])
    assert (kind, other) == ("unfinished", "replay") and open_.startswith(
        "seat 2's raise cancelled seat 1's open"
    )
    assert "seats 1 and 2 tied, and seat 3's join or decline is missing" in decline
