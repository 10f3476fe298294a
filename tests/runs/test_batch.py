"""`batch`: each cell's rows equal its own command's."""

import shutil
from pathlib import Path
from unittest.mock import Mock

import pytest

from cardodds import InputError, batch, cache, golf, seka
from cardodds.runs.batch import MAX_NOTES
from cardodds.seka.solver.storage import strategy_files
from helpers import SEKA_EXAMPLE

SWEEP = """
command = "golf simulate"
hands = "3k"
seed = 1
strategy = ["threshold:take={take}", "lookahead"]

[sweep]
players = [2, 4]
take = [2, 5]
forget = [0, 0.5]
"""


def plan(folder, text):
    (folder / "plan.toml").write_text(text)
    return folder / "plan.toml"


def test_each_row_equals_the_single_command(cli, tmp_path):
    plan(tmp_path, SWEEP)
    rows = cli("batch plan.toml --format csv --plot sweep.png").rows
    assert list(rows[0])[:5] == ["players", "take", "forget", "player", "strategy"]
    cells = [
        {key: row[key] for key in ("players", "take", "forget")}
        for row in cli("batch plan.toml --dry-run --format csv").rows
    ]
    single = "golf simulate --hands 3k --seed 1 -s threshold:take={take} -s lookahead"
    single += " --players {players} --forget {forget} --format csv"
    assert rows == [cell | row for cell in cells for row in cli(single.format(**cell)).rows]
    assert len(cells) == 8
    assert Path("sweep.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("text", "single"),
    [
        (
            'command = "seka equity"\nhands = ["AhKh7d", "21+"]\n[sweep]\nrules = ["svara"]',
            lambda: seka.equity(["AhKh7d", "21+"], rules="svara"),
        ),
        (
            'command = "seka odds"\n[sweep]\njoker = ["none"]',
            lambda: seka.odds(rules=seka.Rules(joker=None)),
        ),
        (
            'command = "seka solve"\nrounds = 1\n[sweep]\nmax-bet = [20]',
            lambda: seka.solve(rules=seka.Rules(rounds=1, max_bet=20)),
        ),
        (
            'command = "seka solve"\nplayers = 3\nrounds = 1\niterations = 5\n'
            "seed = 1\n[sweep]\nmax-bet = [10]",
            lambda: seka.solve(
                players=3, iterations=5, seed=1, rules=seka.Rules(rounds=1, max_bet=10)
            ),
        ),
        (
            'command = "golf compare"\ndeals = 99\nstrategy = ["flip", "chart"]\n'
            "[sweep]\nseed = [5]",
            lambda: golf.compare(["flip", "chart"], deals=99, seed=5),
        ),
        (
            'command = "golf simulate"\nseed = 2\n[sweep]\nprecision = [0.05]',
            lambda: golf.simulate(precision=0.05, seed=2),
        ),
    ],
)
def test_every_kind_of_command_sweeps(tmp_path, text, single):
    expected = single()
    assert [
        {name: row[name] for name in expected.columns} for row in batch(plan(tmp_path, text)).rows
    ] == expected.rows


def test_a_swept_value_and_the_cells_notes_are_never_lost(cli, tmp_path):
    plan(
        tmp_path,
        'command = "golf simulate"\nprecision = 0.5\n'
        '[sweep]\nhands = [50, 5000]\nby = ["player", "score"]',
    )
    result = cli("batch plan.toml --format csv --seed 1 --plot sweep.svg")
    assert {row["swept_hands"] for row in result.rows} == {"50", "5000"}
    assert result.err == "Cell 1: The ceiling of 50 hands came before a precision of 0.5.\n"
    plan(tmp_path, 'command = "golf odds"\nseed = 1')
    assert batch(tmp_path / "plan.toml").rows == golf.odds().rows


def test_exact_cells_come_back_from_a_checkpoint_unchanged(cli, tmp_path):
    plan(
        tmp_path,
        'command = "seka equity"\nfractions = true\npot = 10\nto-call = 20\n'
        '[sweep]\nhands = ["9h8h7d", "22"]',
    )
    command = "batch plan.toml --format csv --checkpoint run.json"
    first = cli(command)
    assert "-226/29" in first.out
    assert cli(command) == first


def test_no_output_replaces_an_input(cli, tmp_path):
    shutil.copy(SEKA_EXAMPLE, "mine.py")
    plan(tmp_path, 'command = "seka simulate"\nstrategy = "mine.py:strategy"')
    for command in ("batch plan.toml", "seka simulate -s mine.py:bluff=0.1"):
        assert "both the input and the output" in cli(f"{command} --format csv -o mine.py").error


def test_line_ups_and_paths_relative_to_the_plan(tmp_path):
    shutil.copy(SEKA_EXAMPLE, tmp_path / "mine.py")
    (tmp_path / "club.toml").write_text("ante = 3")
    text = 'command = "seka simulate"\nhands = 99\nrules = "club.toml"\n'
    text += '[sweep]\nstrategy = [["mine.py:bluff=0.1", "odds"], "caller"]'
    rows = batch(plan(tmp_path, text)).rows
    assert [(row["lineup"], row["strategy"]) for row in rows[::2]] == [
        ("mine.py:bluff=0.1 vs odds", "mine.py:bluff=0.1"),
        ("caller", "caller"),
    ]
    assert len({(row["rules"], row["seed"]) for row in rows}) == 1
    assert rows[0]["rules"] == "classic ante=3"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[2, 4]", "[2, 40]", r"cell 5 \(players = 40, take = 2, forget = 0\): players must be"),
        ("[2, 5]", '[2, "x"]', r"cell 3 .*take must be"),
        ("forget", "forgot", "unknown key 'forgot'. Did you mean forget"),
        ("{take}", "{taek}", "Did you mean {take}"),
        ("seed = 1", "players = 3", "players is set twice"),
        ("seed = 1", "threads = 3", "--threads"),
        ("[2, 4]", "2", "sweep.players must be a list"),
        ("golf simulate", "golf simulat", "Did you mean golf simulate"),
        ("[2, 4]", str([2] * 30_000), "limit is 100,000"),
    ],
    ids=lambda value: value[:12],
)
def test_the_whole_plan_is_checked_first(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        batch.prepare(plan(tmp_path, SWEEP.replace(old, new)))


def test_checking_a_plan_solves_nothing_but_refuses_what_could_not_be(tmp_path, monkeypatch):
    monkeypatch.setattr("cardodds.seka.solver.heads_up.equilibrium.equilibrium", None)
    text = 'command = "seka simulate"\nstrategy = "equilibrium"\n[sweep]\nmax_bet = [90, 110, 120]'
    assert len(batch(plan(tmp_path, text), dry_run=True).rows) == 3
    with pytest.raises(InputError, match=r"cell 3 .*too large|cell 3 .*limit"):
        batch.prepare(plan(tmp_path, text.replace("120", '"none"')))


def test_a_solved_file_is_read_once_for_all_the_cells_and_again_when_it_changes(
    tmp_path, monkeypatch
):
    reading = Mock(wraps=strategy_files._policy_in)
    monkeypatch.setattr(strategy_files, "_policy_in", reading)
    text = 'command = "seka simulate"\nstrategy = "a.json"\nhands = 999\n'
    text += "rounds = 1\nmax_bet = 20\n[sweep]\nseed = [1, 2]"
    results = []
    for sizes in ("min", "max"):
        seka.solve(rules=seka.Rules(rounds=1, max_bet=20), sizes=sizes, save=tmp_path / "a.json")
        results.append(batch(plan(tmp_path, text)).rows)
    assert reading.call_count == 2
    assert results[0] != results[1]


@pytest.mark.parametrize(
    ("line", "message"), [('format = "csv"', "use --format"), ('seed = "banana"', "seed must")]
)
def test_keys_that_a_plan_does_not_use_are_still_checked(tmp_path, line, message):
    with pytest.raises(InputError, match=message):
        batch(plan(tmp_path, f'command = "golf odds"\n{line}'))


def test_a_sweeps_plot_joins_its_points_and_names_its_rules(cli, tmp_path):
    text = 'command = "seka compare"\ndeals = 99\nante = 5\n'
    text += 'strategy = ["threshold:stay={s}", "odds", "caller"]\n'
    plan(tmp_path, text + "[sweep]\ns = [17, 19]")
    assert cli("batch plan.toml --plot sweep.svg").code == 0
    drawn = Path("sweep.svg").read_text(encoding="utf-8")
    assert drawn.count("threshold v odds") == 1
    assert "Rules: classic ante=5." in drawn
    plan(tmp_path, 'command = "seka solve"\nby = "hand"')
    assert "no chart" in cli("batch plan.toml --plot moves.svg").error


def test_a_swept_setting_that_changed_nothing_gets_a_note(tmp_path):
    start = 'command = "seka simulate"\nhands = 500\nseed = 1\n[sweep]\nblinds = [true, false]\n'
    (note,) = batch(plan(tmp_path, start + 'strategy = ["odds", "aggressive"]\nante = [10]')).notes
    assert note.startswith("Cells 1, 3: Sweeping blinds changed no figure")
    assert batch(plan(tmp_path, start + 'strategy = ["aggressive"]')).notes == []


def test_placeholders_cannot_fill_the_memory(tmp_path):
    text = f'command = "golf simulate"\nstrategy = "{"{a}" * 9999}"\n[sweep]\na = ["{"x" * 9999}"]'
    with pytest.raises(InputError, match="limit of 1,000,000 characters"):
        batch(plan(tmp_path, text))


@pytest.mark.parametrize(
    "command",
    [
        'command = "seka simulate"\nstrategy = "expert"',
        'command = "seka simulate"\nstrategy = "expert"\nstack = 500\nsessions = 9',
        'command = "seka simulate"\nstrategy = "expert"\nmethod = "exact"',
        'command = "seka compare"\nstrategy = ["expert", "expert:join=0"]',
        'command = "seka solve"\nagainst = "expert"',
    ],
)
def test_a_dry_run_says_which_cells_must_solve_expert(cli, tmp_path, monkeypatch, command):
    monkeypatch.setattr(cache, "solution_path", tmp_path.joinpath)
    path = plan(tmp_path, f"{command}\n[sweep]\nmax_bet = [100, 90]")
    (note,) = batch(path, dry_run=True).notes
    assert note.startswith("Cell 2: expert has to be solved for 2 players")
    assert "max_bet=90" in note and " seconds" in note
    assert "expert has to be solved" in cli("batch plan.toml --dry-run --format csv").err
    assert list(tmp_path.iterdir()) == [path]


def test_a_dry_run_counts_the_solves_that_it_does_not_list(tmp_path):
    limits = list(range(101, 103 + MAX_NOTES))
    text = f'command = "seka simulate"\nstrategy = "expert"\n[sweep]\nmax_bet = {limits}'
    notes = batch(plan(tmp_path, text), dry_run=True).notes
    assert notes[MAX_NOTES:] == ["The plan needs 2 more such solves."]
