"""`audit` catches the cheats that it says it does, and clears honest play."""

from random import Random

import numpy as np
import pytest
from audits import (
    CHEATS,
    golf_peeker,
    is_caught,
    later_peeker,
    repeated_deals,
    seka_peeker,
    suspects,
    write,
)
from logged_hands import write_log

from cardodds import golf, seka
from cardodds.golf.logs.audit import observe_hand as observe_golf
from cardodds.seka.logs.audit import observe_hand as observe_seka
from helpers import csv_rows, read_log


@pytest.mark.slow
@pytest.mark.parametrize("cheat", CHEATS)
def test_each_cheat_is_caught_and_nobody_else(tmp_path, cheat):
    game, hands, (sort, cheater), make = CHEATS[cheat]
    rows = suspects(game, write(tmp_path / "log.jsonl", make(hands, Random(1))))
    assert is_caught(cheat, rows) and (not sort.startswith("peeking") or rows == [(sort, cheater)])


@pytest.mark.parametrize("game", [golf, seka])
def test_an_honest_log_is_clear_for_each_player_by_name(cli, tmp_path, game):
    game.simulate("random", players=3, hands=400, rotate=True, seed=1, threads=1, log="ours.jsonl")
    names = {1: "Оля", 2: "=Bob", 3: 7}
    write(
        tmp_path / "log.jsonl",
        [each | {"players": [*map(names.get, each["players"])]} for each in read_log("ours.jsonl")],
    )
    result = cli(f"{game.Rules.game} audit log.jsonl --format csv")
    assert result.out.startswith("test,player,hands,statistic,p_value,verdict\n")
    # Random amounts make nearly every history different, so later moves cannot be compared.
    assert {row["verdict"] for row in result.rows if row["test"] != "peeking-later"} == {"clear"}
    assert "suspicious" not in result.out
    assert [row["player"] for row in result.rows if row["test"] == "peeking"] == [
        "7",
        "'=Bob",
        "Оля",
    ]


def test_a_cheat_ends_it_with_1_though_every_payout_is_wrong_and_a_line_is_junk(cli, tmp_path):
    write(
        tmp_path / "log.jsonl",
        [*(each | {"net": []} for each in seka_peeker(1, 300, Random(2))), "junk"],
    )
    result = cli("seka audit log.jsonl --format csv")
    assert "not proof" in result.err
    assert result.code == 1 and "could not be read, which may bias the rest: 1." in result.err
    assert [row["player"] for row in csv_rows(result.out) if row["verdict"] == "suspicious"] == [
        "1"
    ]
    assert "no hand that can be read" in cli("golf audit log.jsonl").error


def test_few_hands_and_cards_logged_only_at_showdowns_give_no_verdict(tmp_path):
    assert {
        row["verdict"]
        for row in golf.audit(write(tmp_path / "a.jsonl", golf_peeker(99, Random(1)))).rows
    } == {"too-few"}
    seka.simulate(hands=900, seed=1, threads=1, log=tmp_path / "ours.jsonl")
    log = read_log(tmp_path / "ours.jsonl")
    for record in log:
        if record["moves"][-1]["move"] == "fold":
            record["dealt"][1] = "xx xx xx"
    rows = seka.audit(write(tmp_path / "log.jsonl", log)).rows
    assert [(row["test"], row["player"], row["verdict"]) for row in rows if row["p_value"]] == [
        ("shuffle-repeats", None, "clear"),
        ("shuffle", 1, "clear"),
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "observe", "players"), [(seka, observe_seka, 6), (golf, observe_golf, 7)]
)
def test_luck_is_as_large_as_its_variance_says_whatever_the_choice(
    tmp_path, game, observe, players
):
    game.simulate(
        "threshold", players=players, hands=1500, seed=1, threads=1, log=tmp_path / "log.jsonl"
    )
    clues = [
        clue
        for record in read_log(tmp_path / "log.jsonl")
        for clue in observe(record, game.Rules())[0].evidence
    ]
    for choice in {clue.choice for clue in clues}:
        luck, variance = np.array(
            [(each.luck, each.variance) for each in clues if each.choice == choice]
        ).T
        assert abs(luck.sum()) < 3.5 * variance.sum() ** 0.5
        assert len(luck) < 1000 or (luck**2).sum() == pytest.approx(variance.sum(), rel=0.1)


@pytest.mark.parametrize("game", [golf, seka])
def test_repeated_deals_are_suspicious_and_count_once_in_the_other_tests(tmp_path, game):
    records = list(repeated_deals(game, 130, Random(1)))
    for record in records[115:]:
        record["dealt"].reverse()
    rows = game.audit(write_log(tmp_path, records)).rows
    (row,) = [row for row in rows if row["verdict"] == "suspicious"]
    assert (row["test"], row["hands"], row["statistic"]) == ("shuffle-repeats", 130, 30)
    assert rows[0]["hands"] == 100


def test_a_short_cycle_of_deals_is_blamed_on_the_shuffle_and_on_no_player(tmp_path):
    cycle = list(seka_peeker(0, 20, Random(1)))
    records = [record | {"hand": number} for number, record in enumerate(cycle * 20)]
    assert suspects(seka, write_log(tmp_path, records)) == [("shuffle-repeats", None)]


def test_more_hands_are_asked_for_only_where_they_would_help(tmp_path):
    records = [record | {"players": None} for record in later_peeker(900, Random(1))]
    report = seka.audit(write_log(tmp_path, records))
    too_few = [(row["test"], row["player"]) for row in report.rows if row["p_value"] is None]
    assert too_few == [("peeking", 2)]
    assert not any("at least 100 hands" in note for note in report.notes)
    assert "at least 100 hands" in seka.audit(write_log(tmp_path, records[:99])).notes[-1]
