"""`audit` catches the cheats that it says it does, and its tests hold for honest play."""

import statistics
from itertools import combinations
from random import Random

import numpy as np
import pytest
from audits import CHEATS, golf_peeker, is_caught, seka_peeker, suspects, write
from scipy import stats

from cardodds import golf, seka
from cardodds.game.significance import ChiSquaredTest, DeckShape, chi_squared_tail
from cardodds.golf.logs.audit import observe_hand as observe_golf
from cardodds.seka.logs.audit import observe_hand as observe_seka
from helpers import csv_rows, read_log


@pytest.mark.slow
@pytest.mark.parametrize("cheat", CHEATS)
def test_each_cheat_is_caught_and_nobody_else(tmp_path, cheat):
    game, hands, (sort, cheater), make = CHEATS[cheat]
    rows = suspects(game, write(tmp_path / "log.jsonl", make(hands, Random(1))))
    assert is_caught(cheat, rows) and (sort != "peeking" or rows == [(sort, cheater)])


@pytest.mark.parametrize("game", [golf, seka])
def test_an_honest_log_is_clear_for_each_player_by_name(cli, tmp_path, game):
    game.simulate("random", players=3, hands=400, rotate=True, seed=1, threads=1, log="ours.jsonl")
    names = {1: "Оля", 2: "=Bob", 3: 7}
    write(
        tmp_path / "log.jsonl",
        [each | {"players": [*map(names.get, each["players"])]} for each in read_log("ours.jsonl")],
    )
    result = cli(f"{game.Rules.game} audit log.jsonl --format csv")
    assert (
        result.out.startswith("test,player,hands,statistic,p_value,verdict\n")
        and "not proof" in result.err
    )
    assert {row["verdict"] for row in result.rows} == {"clear"}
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
        ("shuffle", 1, "clear")
    ]


def test_a_seka_players_luck_has_mean_0_and_its_variance_over_every_deal_of_the_later_seats():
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
        ].clues[1]
        for cards in combinations(rest, 3)
    ]
    assert statistics.fmean(clue.luck for clue in clues) == pytest.approx(0, abs=1e-12)
    assert statistics.fmean(clue.luck**2 for clue in clues) == pytest.approx(clues[0].variance) != 0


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
        for clue in observe(record, game.Rules())[0].clues
    ]
    for choice in {clue.choice for clue in clues}:
        luck, variance = np.array(
            [(each.luck, each.variance) for each in clues if each.choice == choice]
        ).T
        assert abs(luck.sum()) < 3.5 * variance.sum() ** 0.5
        assert len(luck) < 1000 or (luck**2).sum() == pytest.approx(variance.sum(), rel=0.1)


@pytest.mark.parametrize("freedom", [1, 2, 12, 33, 1356])
def test_the_chi_squared_tail_is_scipys(freedom):
    for chance in (1, 0.5, 1e-3, 1e-12):
        assert chi_squared_tail(stats.chi2.isf(chance, freedom), freedom) == pytest.approx(
            chance, rel=1e-8
        )


def test_counts_are_judged_as_pearson_judges_them():
    counts, seen = ChiSquaredTest(), [30, 12, 18, 0]
    counts.hands = 100
    counts.cards[DeckShape(52, 4), None].update(
        {kind: count for kind, count in enumerate(seen) if count}
    )
    assert counts.finding().statistic == pytest.approx(stats.chisquare(seen).statistic * 51 / 52)
