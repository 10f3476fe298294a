"""The cheat sheet of `seka solve`: what it prints is what it plays, and its cost is as stated."""

import json
import random
import re
import sys
from collections import Counter
from dataclasses import replace
from itertools import combinations_with_replacement, pairwise, product

import numpy as np
import pytest

from cardodds import seka
from cardodds.seka.commands import solve as solve_command
from cardodds.seka.reports.cheat_sheet import sheet_grid, sheet_rows
from cardodds.seka.rules.moves import ANY_AMOUNT, FOLD, move_code
from cardodds.seka.sheet import fitting, observing, ranges, tables, tuning
from cardodds.seka.sheet.policy import sheet_policy
from cardodds.seka.sheet.rows import Joining, Section, SheetRow, Span
from cardodds.seka.strategy import heuristics
from cardodds.seka.strategy.bet_sizes import every_size
from cardodds.seka.strategy.user_functions import tabulate
from twins import seka_sheet

RUSSIAN = seka.Rules.load("russian")
SMALL = seka.Rules(max_bet=40, rounds=1)


def wild(rules, players):
    """Return an opponent who bets blind, stays in, raises by any amount and joins replays."""
    return heuristics.aggressive(
        rules, players, bluff=0.1, blind=0.6, join=0.7, size=ANY_AMOUNT, stay=11, **{"raise": 27}
    )


def fitted(policy, rules, players, stacks=None):
    table = tables.SheetTable(rules, players, stacks, [], seed=1)
    amounts = ranges.sheet_amounts(rules, every_size(rules), stacks)
    return table, fitting.fit_sheet(rules, players, amounts, observing.observe(table, policy))


def scrambled(sheet, seed):
    """Return the sheet split at random on every fact that a row may use, with random ranges."""
    generator = random.Random(seed)
    rows = []
    for section in dict.fromkeys(row.section for row in sheet.rows):
        limits = fitting._limits(section, sheet.rules, sheet.players)
        names = [name for name in fitting._FACTS[section] if limits[name]]
        cuts = [generator.choice(limits[name]) for name in names]
        for spans in product(*[(Span(None, cut), Span(cut + 1)) for cut in cuts]):
            conditions = dict(zip(names, spans))
            candidates = ranges.candidate_choices(sheet, section, conditions)
            fold, *stays = range(len(candidates))
            picks = sorted(generator.choices(stays, k=2))
            folding, raising = generator.randint(1, 7), generator.randint(10, 16)
            columns = [fold] * folding + [picks[0]] * (raising - folding)
            columns += [picks[1]] * (len(sheet.grades.names) - raising)
            columns = ranges.with_bluff(columns, candidates, sheet.grades)
            rows.append(SheetRow(section, conditions, tuple(candidates[i] for i in columns)))
    blinds = tuple(seat != 2 for seat in range(len(sheet.blinds)))
    joining = sheet.joining and Joining(max_tied=2, only_as_last=seed % 2 == 0)
    return sheet._replace(rows=tuple(rows), blinds=blinds, joining=joining)


def rows_used(table, sheet, opponent, hands):
    """Simulate the sheet in every seat, and let the twin check each move against its words."""
    printed = list(sheet_rows(sheet))
    simulator = table.simulator([sheet_policy(sheet), *[opponent] * (table.players - 1)])
    used = Counter()
    for seat, (seating, stacks) in enumerate(table.seatings(), 1):
        numbers = seat * hands + np.arange(hands // table.players)
        for members in simulator.json_members(numbers, seating, stacks):
            record = json.loads(f'{{"hand":1{members}}}')
            used.update(seka_sheet.rows_used(printed, seat, record, table.rules.to_dict()))
    return used


@pytest.mark.parametrize(
    ("rules", "players", "stacks"),
    [
        (seka.Rules(), 2, None),
        (seka.Rules(ties="replay"), 4, None),
        (RUSSIAN, 5, None),
        (RUSSIAN, 6, (30, 10, 500, 40, 50, 200)),
        (seka.Rules(), 4, (15, 300, 35, 60)),
        (seka.Rules.load("bulgarian"), 4, (200, 200, 50, 200)),
        (seka.Rules(call="difference", max_bet=1000, rounds=2, trips="tiebreak"), 3, None),
        (seka.Rules(max_bet=10, rounds=1, blinds=False, showdown="called"), 3, None),
    ],
)
def test_the_strategy_plays_what_the_rows_say(rules, players, stacks):
    opponent = wild(rules, players)
    table, sheet = fitted(opponent, rules, players, stacks)
    used = rows_used(table, scrambled(sheet, seed=players), opponent, 1200)
    kinds = {row["when"].split(",")[0] for row in sheet_rows(sheet)}
    assert {when.split(",")[0] for when in used} == kinds


@pytest.mark.parametrize(
    ("rules", "players", "expected"),
    [
        (seka.Rules(blinds=False), 3, set()),
        (seka.Rules(), 2, {"Offered a blind", "After your blind"}),
        (seka.Rules(blinds=False, ties="replay"), 2, {"Replay"}),
        (RUSSIAN, 3, {"Offered a blind", "After your blind", "Offered a replay", "Replay"}),
    ],
)
def test_it_has_the_rows_that_the_rules_call_for(rules, players, expected):
    """The strategy never bets blind or raises, so its own hands come to few of the rows."""
    _, sheet = fitted(heuristics.caller(rules, players, join=1), rules, players)
    labels = [row["when"] for row in sheet_rows(sheet)]
    assert {label.split(",")[0] for label in labels} == {"Round 1", "Later"} | expected
    assert any(label.startswith("Round 1, facing a raise") for label in labels)
    assert ("Round 1, facing a blind" in labels) == rules.blinds


def test_a_strategy_that_fits_on_a_sheet_is_recovered(monkeypatch):
    def strategy(view):
        if "join" in view.legal:
            return "join"
        if "blind" in view.legal:
            return "blind" if view.price > 0.2 else "look"
        points = view.holding.points
        if "bet" in view.legal:
            return "bet" if points >= 19 or points == 11 else "fold"
        if points >= 27 and "raise" in view.legal and view.round == 1:
            return ("raise", "max")
        return "stay" if points >= (20 if view.room > 1 else 22) else "fold"

    monkeypatch.setattr(observing, "OBSERVED_HANDS", 60_000)
    policy = tabulate(strategy, RUSSIAN, 3)
    _, sheet = fitted(policy, RUSSIAN, 3)
    plays = {row["when"]: row["play"] for row in sheet_rows(sheet)}
    assert plays["Round 1, no bet"] == "7-18 fold, 19+ bet 10; bluff with 11"
    assert plays["Round 1, facing a bet of 10"] == "7-19 fold, 20-26 call, 27+ raise to 100"
    assert plays["Round 1, facing a raise, bet 26+"].startswith("7-21 fold, 22-26 call, 27+")
    assert plays["Offered a replay"] == "join"
    assert list(sheet.blinds) == [probability == 1 for probability in policy.blind]
    grid = {row["when"]: row for row in sheet_grid(sheet)}
    assert list(grid) == list(plays)
    cells = [grid["Round 1, no bet"][points] for points in ("10", "11", "18", "19")]
    assert cells == ["fold", "bluff=10", "fold", "bet=10"]


def test_a_blind_that_is_hardly_ever_offered_is_not_advised():
    caller = heuristics.caller(RUSSIAN, 3, join=1)
    _, sheet = fitted(replace(caller, blind=np.array([0.1, 0.01, 1])), RUSSIAN, 3)
    assert sheet.blinds == (False, False, False)
    _, sheet = fitted(replace(caller, blind=np.array([0.1, 0.6, 1])), RUSSIAN, 3)
    assert sheet.blinds == (False, True, True)


def test_the_best_hands_never_fold_even_if_the_strategy_does():
    _, sheet = fitted(tabulate(lambda view: "fold", SMALL, 3), SMALL, 3)
    strong = sheet.grades.names.index("29")
    assert all(move_code(FOLD) not in row.choices[strong:] for row in sheet.rows)


def test_the_ranges_are_the_best_of_all():
    generator = np.random.default_rng(1)
    for _ in range(30):
        losses = generator.random((6, 4))

        def total(columns, losses=losses):
            changes = sum(0 < lower < upper for lower, upper in pairwise(columns))
            return losses[range(6), columns].sum() + 0.3 * changes

        best = min(map(total, combinations_with_replacement(range(4), 6)))
        assert total(ranges._cheapest_path(losses, 0.3)) == pytest.approx(best)


def test_tuning_mends_ranges_that_lose_and_the_trial_measures_it(monkeypatch):
    """Against opponents who stay in only with 28 or more, calling a bet with 20 throws chips."""
    monkeypatch.setattr(tuning, "TUNING_HANDS", 30_000)
    monkeypatch.setattr(tables, "MEASURED_HANDS", 30_000)
    rules = seka.Rules(blinds=False)
    loose = heuristics.threshold(rules, 2, None, 0, stay=20, **{"raise": 40})
    tight = heuristics.threshold(rules, 2, None, 0, stay=28, **{"raise": 40})
    table, sheet = fitted(loose, rules, 2)
    before = tables.try_sheet(table, sheet_policy(sheet), loose, [tight])
    assert before.loss[0] == pytest.approx(0, abs=0.02)

    tuned = tuning.tune_sheet(table, sheet, [tight])
    facing_a_bet = next(row for row in tuned.rows if row.section == Section.SMALLEST_BET)
    assert facing_a_bet.choices[sheet.grades.names.index("22")] == move_code(FOLD)
    after = tables.try_sheet(table, sheet_policy(tuned), loose, [tight])
    assert after.loss[0] < -1
    assert after.net[0] - before.net[0] == pytest.approx(before.loss[0] - after.loss[0])


@pytest.mark.parametrize("opponent", ["odds", "caller"])
def test_a_trial_gives_the_exact_figures_within_its_error(opponent, monkeypatch):
    """With `odds` opposite, the trial takes its shortcut for a strategy that plays itself."""
    monkeypatch.setattr(tables, "MEASURED_HANDS", 100_000)
    rules = seka.Rules(rake_percent=10)

    def exact(name):
        rows = seka.simulate([name, opponent], method="exact", rotate=True, rules=rules).rows
        return rows[0]["mean_net"]

    policies = {
        "threshold": heuristics.threshold(rules, 2, None, 0, stay=19, **{"raise": 27}),
        "odds": heuristics.odds(
            rules, 2, respect=0.2, margin=1.3, join=None, size=0, **{"raise": 0.9}
        ),
        "caller": heuristics.caller(rules, 2, 1),
    }
    table = tables.SheetTable(rules, 2, None, [], seed=1)
    net, loss = tables.try_sheet(
        table, policies["threshold"], policies["odds"], [policies[opponent]]
    )
    assert net[0] == pytest.approx(exact("threshold"), abs=4 * net[1])
    assert loss[0] == pytest.approx(exact("odds") - exact("threshold"), abs=4 * loss[1])
    assert 0 < loss[1] < 0.15


@pytest.mark.parametrize("form", ["table", "markdown", "html"])
def test_every_page_has_the_sheet_and_its_cost(cli, form):
    page = cli(f"seka solve --threads 1 --format {form}").out
    assert "Cheat sheet for a table of 2" in page and "Round 1, facing a raise" in page
    assert re.search(r"as expert does, following the sheet (costs|gains)", " ".join(page.split()))
    assert "Seat 1, after" not in page


def test_json_keeps_the_chart_and_by_seat_prints_it(cli):
    solve = "seka solve --players 3 --max-bet 20 --rounds 1 --iterations 20 --threads 1"
    document = json.loads(cli(f"{solve} --format json").out)
    assert {"Seats", "First move with cards seen", "Cheat sheet"} <= set(
        document["meta"]["details"]
    )
    (row,) = document["rows"]
    assert f"{abs(row['sheet_loss']):.2f} ± " in " ".join(document["meta"]["notes"])
    assert "as the full solution does" in " ".join(document["meta"]["notes"])
    page = cli(f"{solve} --by seat").out
    assert "First move with cards seen" in page and "sheet" not in page


def test_against_named_opponents_it_says_what_it_wins_from_them():
    report = seka.solve(against="caller", sizes="min,max", iterations=20, threads=1)
    (row,) = report.rows
    assert row["sheet_value"] > 5 and row["sheet_loss"] > 0
    assert f"Against these opponents the sheet wins {row['sheet_value']:.2f}" in str(report.notes)
    assert "as expert does" in str(report.notes)


@pytest.mark.slow
def test_ctrl_c_during_the_sheet_keeps_the_solution(cli, monkeypatch, tmp_path):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(solve_command, "make_sheet", interrupt)
    monkeypatch.setattr("os._exit", sys.exit)
    result = cli("seka solve --max-bet 20 --rounds 1 --iterations 5 --save me.json --plot a.svg")
    assert result.code == 130 and "Seat 1, " in result.out
    assert (tmp_path / "me.json").exists()
    assert "interrupted" in (tmp_path / "a.partial.svg").read_text(encoding="utf-8")


@pytest.mark.slow
@pytest.mark.parametrize(("preset", "players"), [("classic", 2), ("classic", 6), ("russian", 3)])
def test_a_presets_sheet_is_plain_and_costs_little(preset, players, whole_sheet, monkeypatch):
    made = []
    make_sheet = solve_command.make_sheet
    monkeypatch.setattr(
        solve_command, "make_sheet", lambda *given: made.append(make_sheet(*given)) or made[0]
    )
    report = seka.solve(players=players, rules=preset, threads=1)
    (row,) = report.rows
    assert row["sheet_loss"] < 0.5 and row["sheet_loss_se"] < 0.04

    rules = seka.Rules.load(preset)
    printed = report.details["Cheat sheet"]
    assert printed == list(sheet_rows(made[0].sheet)) and len(printed) <= 30
    for line in printed:
        if not line["when"].startswith("Offered"):
            assert re.match(r"\d+(-\d+)? fold, ", line["play"]) and line["play"].count(",") <= 3
            assert seka_sheet.advice(line["play"], 30, rules.ante) != "fold"
    table = tables.SheetTable(rules, players, None, [], seed=1)
    assert rows_used(table, made[0].sheet, wild(rules, players), 3000)
