"""When `seka solve` answers from a shipped solution, and what it then reports."""

from pathlib import Path

import pytest

from cardodds import InputError, batch, seka
from cardodds.seka.commands import solve as solve_command
from cardodds.seka.solver import solutions
from cardodds.seka.solver.best_response import exploitability
from cardodds.seka.solver.expert import expert
from cardodds.seka.solver.library.shipped import Entry
from cardodds.seka.solver.storage import strategy_files
from helpers import near

SMALL = seka.Rules(max_bet=40, rounds=1)


def request_of(monkeypatch, **options):
    """Return the request that a solve's options come to, and its report. Nothing is solved."""
    requests = []

    def stop(request, run):
        requests.append(request)
        raise KeyboardInterrupt

    monkeypatch.setattr(solve_command, "solutions", stop)
    work = seka.solve.prepare(**options)
    work.collect()
    return requests[0], work.report


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"sizes": "any", "by": "hand", "save": "a.json", "threads": 1},
        {"players": 6, "rules": "bulgarian"},
        {"rules": "svara"},
        {"rules": seka.Rules(ante=20, max_bet=200, rake_percent=10)},
    ],
)
def test_questions_that_a_shipped_solution_answers(options, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    request, _ = request_of(monkeypatch, **options)
    assert request.is_shipped


@pytest.mark.parametrize(
    "options",
    [
        {"fresh": True},
        {"iterations": 5},
        {"exploitability": 1},
        {"sizes": "min,max"},
        {"stack": 60},
        {"against": "caller"},
        {"checkpoint": "run"},
        {"efg": "game.efg", "sizes": "min"},
        {"seed": 0},
        {"rules": SMALL},
        {"rules": seka.Rules(rake_percent=11)},
    ],
)
def test_questions_that_ask_for_a_new_solution(options, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    request, report = request_of(monkeypatch, **options)
    assert not request.is_shipped
    repeated, _ = request_of(monkeypatch, rules=options.get("rules"), **report.meta["options"])
    assert not repeated.is_shipped


def test_fresh_is_a_flag(cli, monkeypatch):
    def refuse(request, run):
        raise InputError(f"shipped: {request.is_shipped}")

    monkeypatch.setattr(solve_command, "solutions", refuse)
    assert "shipped: False" in cli("seka solve --fresh").error
    with pytest.raises(InputError, match="fresh must"):
        seka.solve(fresh="perhaps")


@pytest.mark.parametrize("players", [2, 3])
def test_the_answer_has_the_stored_figures_and_the_form_of_a_new_one(players, monkeypatch):
    with monkeypatch.context() as patches:
        for name in ("measure_heads_up", "measure_exploitability", "SubgameSolver", "solve_game"):
            patches.setattr(solutions, name, None)
        report = seka.solve(players=players)
    assert report.meta["shipped"] and "--fresh" in str(report.notes)
    assert "stopped" not in str(report.notes)
    (row,) = report.rows
    figures = Entry("classic", players).figures()
    assert row["value"] == figures[0].value
    assert row[f"gain_seat{players}"] == figures[-1].gain
    assert row["iterations"] is None and row["nodes"] > 1000

    new = seka.solve(players=players, rules=seka.Rules(max_bet=10, rounds=1), iterations=2)
    assert not new.meta["shipped"] and "--fresh" not in str(new.notes)
    assert report.columns == new.columns

    def headings(tables):
        return {tuple(rows[0])[:2] for rows in tables.values()}

    assert headings(report.details) == headings(new.details)


@pytest.mark.slow
@pytest.mark.parametrize("settings", [{"rake_percent": 5}, {"ante": 15, "max_bet": 150}])
def test_heads_up_other_stakes_are_measured_exactly(settings):
    rules = seka.Rules(**settings)
    report = seka.solve(by="seat", rules=rules, threads=1)
    assert report.meta["shipped"]
    played = seka.simulate("expert", method="exact", rules=rules).rows
    losses = seka.exploit("expert", sizes=report.meta["sizes"], rules=rules, threads=1).rows
    for seat, played_seat in zip(report.rows, played, strict=True):
        assert seat["method"] == "exact"
        assert seat["value"] == pytest.approx(played_seat["mean_net"])
    if not rules.rake_percent:
        gains = sum(seat["gain"] for seat in report.rows)
        assert gains == pytest.approx(sum(seat["loss"] for seat in losses))


@pytest.mark.slow
def test_at_a_full_table_a_rake_is_measured(monkeypatch):
    monkeypatch.setattr(exploitability, "DEFAULT_SAMPLES", 20_000)
    table = {"players": 3, "rules": seka.Rules.load("russian", rake_percent=10), "threads": 1}
    seats = seka.solve(by="seat", **table).rows
    assert sum(seat["value"] for seat in seats) < -3
    for seat, played in zip(seats, seka.simulate("expert", hands="200k", seed=1, **table).rows):
        assert near(seat, "value", played["mean_net"])


@pytest.mark.parametrize(
    ("players", "rules"),
    [
        (2, seka.Rules()),
        pytest.param(
            3,
            seka.Rules.load("russian", ante=5, max_bet=50, rake_percent=5),
            marks=pytest.mark.slow,
        ),
    ],
)
def test_a_saved_file_is_expert(players, rules, tmp_path):
    path = tmp_path / "saved.json"
    seka.solve(players=players, by="hand", save=path, rules=rules)
    saved = strategy_files.load(str(path), rules, players)
    policy = expert(rules, players, lambda share: None)
    assert saved.digest == policy.digest
    assert saved.bet_sizes == policy.bet_sizes


@pytest.mark.slow
def test_the_chart_is_drawn(cli):
    assert cli("seka solve --players 3 --rules russian --plot chart.svg").code == 0
    assert "For a table of 3" in Path("chart.svg").read_text(encoding="utf-8")


def test_a_plan_answers_from_the_library_too(tmp_path):
    plan = tmp_path / "plan.toml"
    plan.write_text('command = "seka solve"\n[sweep]\nrules = ["classic", "russian"]')
    expected = [Entry(preset, 2).figures()[0].value for preset in ("classic", "russian")]
    assert [row["value"] for row in batch(plan).rows] == expected
