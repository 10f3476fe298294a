"""`--stack` in `simulate` and `compare`."""

from pathlib import Path

import pytest

from cardodds import seka
from helpers import ROOT, SEKA_EXAMPLE, SEKA_READER, read_log, twin_rules
from twins import seka as twin

TINY = seka.Rules(max_bet=20, rounds=1)


@pytest.mark.parametrize("rules", ["classic", "bulgarian", "russian"])
def test_stacks_too_deep_to_matter_change_no_hand(tmp_path, rules):
    for name, stack in (("none", None), ("deep", "1e9")):
        seka.simulate(
            ["random", "aggressive", SEKA_READER, "odds"],
            hands=700,
            stack=stack,
            rules=rules,
            seed=1,
            log=tmp_path / f"{name}.jsonl",
        )
    assert [
        each | {"stacks": [10**9] * 4} for each in read_log(tmp_path / "none.jsonl")
    ] == read_log(tmp_path / "deep.jsonl")


@pytest.mark.parametrize(
    "strategy",
    [SEKA_EXAMPLE, ROOT / "tests" / "released" / "solved-1.json", "equilibrium"],
    ids=lambda each: Path(each).name,
)
def test_released_strategies_play_legally_when_short(tmp_path, strategy):
    seka.simulate(
        [strategy, "random"],
        stack="57,44",
        sessions=150,
        rules=TINY,
        seed=1,
        log=tmp_path / "log.jsonl",
    )
    records = read_log(tmp_path / "log.jsonl")
    assert all(twin.replay(record, twin_rules(TINY)) for record in records)
    assert any(
        move["move"] == "all-in" and each["players"][move["seat"] - 1] == 1
        for each in records
        for move in each["moves"]
    )


def test_stacks_go_by_player_in_simulate_and_by_seat_in_compare(tmp_path):
    seka.simulate(stack="15,90", hands=2, rotate=True, log=tmp_path / "log.jsonl")
    assert [record["stacks"] for record in read_log(tmp_path / "log.jsonl")] == [[15, 90], [90, 15]]
    options = {"stack": "15,90", "seed": 1}
    first, second = (
        seka.simulate(each, rotate=False, hands=5000, **options).rows
        for each in (["odds", "caller"], ["caller", "odds"])
    )
    (row,) = seka.compare(["odds", "caller"], deals=5000, **options).rows
    assert row["edge"] == pytest.approx((first[0]["mean_net"] + second[1]["mean_net"]) / 2)


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        ("--stack 0", "from 1 to"),
        ("--stack 500,", "a stack must"),
        ("--stack 10,000", "write 10000"),
        ("--stack 5,6,7", "3 stacks are given for 2 players"),
        ("--sessions 10", "--stack 500"),
        ("--length 100001 --stack 50", "100,000"),
        ("--length 0 --stack 50", "length"),
        ("--sessions 10 --hands 10 --stack 50", "--hands"),
        ("--sessions 10 --by hand --stack 50", "--by hand"),
    ],
)
def test_bad_stacks_and_sessions(cli, flags, named):
    assert named in cli(f"seka simulate {flags}").error
