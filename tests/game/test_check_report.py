"""`check` passes good logs, and says what it judged them by and what it left unchecked."""

import pytest
from logged_hands import RELEASED, SEKA, faults, problems

from cardodds import golf, seka
from helpers import ROOT, csv_rows, read_log


def test_the_released_logs_pass_under_their_rules(cli):
    result = cli("golf check --format csv", RELEASED / "golf-log-1.jsonl")
    assert (
        result[:2] == (0, "line,hand,problem,kind\n")
        and "Hands checked: 2. With a fault: 0.\n" in result.err
    )
    assert cli("seka check --rules svara --format csv", RELEASED / "seka-log-1.jsonl").rows == []
    assert cli("seka check --format csv", RELEASED / "seka-sessions-log-1.jsonl").rows == []
    result = cli("seka check --format csv", RELEASED / "seka-log-1.jsonl")
    assert (result.code, len(csv_rows(result.out))) == (1, 5) and "--rules" in result.err


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "options"),
    [
        (
            golf,
            {
                "hands": 200,
                "players": 6,
                "rotate": True,
                "rules": golf.Rules(forget=0.5, values="K=-2"),
            },
        ),
        (golf, {"matches": 9, "totals": "44,31"}),
        (
            seka,
            {
                "hands": 300,
                "players": 7,
                "rotate": True,
                "rules": seka.Rules.load("svara", rake_percent=5),
            },
        ),
        (seka, {"sessions": 20, "length": 20, "stack": 300, "players": 5, "rules": "russian"}),
    ],
)
def test_a_simulation_passes_under_the_rules_that_its_log_names(tmp_path, game, options):
    game.simulate("random", seed=1, threads=1, log=tmp_path / "log.jsonl", **options)
    report = game.check(tmp_path / "log.jsonl")
    assert (report.rows, report.meta["hands"]) == ([], len(read_log(tmp_path / "log.jsonl")))


def test_notes_say_what_a_hand_was_judged_by_and_what_was_left_unchecked(tmp_path):
    unpaid = {key: value for key, value in SEKA.items() if key != "net"}
    assert problems(tmp_path, seka, [SEKA | {"rules": "max_bet=25"}, unpaid]) == [None, None]
    report = seka.check(tmp_path / "log.jsonl")
    assert (
        '"net"' in report.notes[1]
        and report.notes[1].endswith(": 1.")
        and report.meta["rules"] == "each hand's own"
    )
    assert (
        problems(tmp_path, seka, [SEKA]) == [None]
        and len(seka.check(tmp_path / "log.jsonl").notes) == 1
    )
    assert "raise=20..24" in problems(tmp_path, seka, [SEKA | {"rules": "max_bet=24"}])[0]
    meta = seka.check(tmp_path / "log.jsonl", rules="svara").meta
    assert (meta["rules"], meta["settings"]["max_bet"]) == ("classic max_bet=24", 24)


@pytest.mark.parametrize(
    ("change", "kind"),
    [
        ({"moves": 3}, "format"),
        ({"rules": "none"}, "rules"),
        ({"players": [1, 1]}, "players"),
        ({"dealt": ["Ah Ad Jd", "Ah Js"]}, "cards"),
        ({"moves": [{"seat": 2, "move": "bet"}]}, "turn"),
        ({"moves": [{"move": "open"}]}, "move"),
        ({"moves": [{"move": "bet", "paid": 9}]}, "amount"),
        ({"stacks": [500, 0]}, "stacks"),
        ({"net": [-45, 45]}, "net"),
    ],
)
def test_each_fault_has_a_kind_that_the_manual_lists(tmp_path, change, kind):
    assert faults(tmp_path, seka, [SEKA | change])[0][1] == kind
    assert f"`{kind}`" in (ROOT / "docs" / "check.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("game", "name", "hands"),
    [(golf, "golf-matches-log-1.jsonl", 4), (seka, "seka-play-log-1.jsonl", 3)],
)
def test_a_released_log_of_a_series_opens_whole_and_is_followed(game, name, hands):
    report = game.check(RELEASED / name)
    assert report.rows == []
    assert (report.meta["hands"], report.meta["followed"]) == (hands, 2)
    assert report.notes == [f"Hands checked: {hands}. With a fault: 0."]
    assert game.audit(RELEASED / name).meta["hands"] == hands
