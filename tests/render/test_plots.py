"""Charts are drawn from what a report declares."""

import io
import re
import struct
from contextlib import redirect_stdout
from pathlib import Path

import pytest

from cardodds import batch, golf, seka
from cardodds.cli.delivery import deliver
from cardodds.cli.output import Destination
from cardodds.layout import Layout, PercentileBands
from cardodds.runs.work import DirectRows, Work, new_report
from helpers import SEKA_EXAMPLE, run


def shown(layout, rows, details, plot):
    report = new_report("made up", layout, golf.Rules())
    report.details = details
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), "utf-8")) as out:
        work = Work(report, DirectRows(lambda: rows))
        deliver(lambda _: work, Destination.of({}, "table", plot=plot))
    return out.buffer.getvalue().decode()


def words_in(path):
    return " ".join(re.findall(r">([^<>]+)</text>", Path(path).read_text(encoding="utf-8")))


def test_bands_are_drawn_and_not_printed(tmp_path):
    bands = PercentileBands(
        "Spread", "hand", ("p05", "p50", "p95"), "player {player}", "stack", "chips"
    )
    table = [
        {"player": who, "hand": n, "p05": -n, "p50": 0, "p95": n}
        for who in (1, 2)
        for n in range(5)
    ]
    assert "p50" not in shown(
        Layout("a", bands=bands), [{"a": 1}], {"Spread": table}, plot=f"{tmp_path}/a.svg"
    )
    assert all(
        text in words_in(tmp_path / "a.svg")
        for text in ("player 2", "percentiles 5 to 95", "median", "stack (chips)")
    )


def test_a_charts_title_size_and_kind(cli):
    cli("golf odds --plot a.png --plot-size 4x3")
    assert struct.unpack(">II", Path("a.png").read_bytes()[16:24]) == (440, 330)
    cli("golf odds --plot a.svg --plot-title", "Счёт $1$")
    assert "Счёт $1$" in words_in("a.svg")
    cli("golf odds --plot a.pdf")
    assert (
        Path("a.pdf").read_bytes().startswith(b"%PDF")
        and b"CreationDate" not in Path("a.pdf").read_bytes()
    )
    for flags in (
        "--plot b.png --plot-size 900x500",
        "--plot b.png --plot-size 9",
        "--plot-title x",
    ):
        assert "--plot-" in cli(f"golf odds {flags}").error


def test_a_distribution_is_drawn_as_bars(cli):
    rows = cli("golf simulate --hands 2k --by score --format csv --plot a.svg").rows
    assert len(
        re.findall(r'clip-path="[^"]*" style="fill: #(?:1f77b4|ff7f0e)', Path("a.svg").read_text())
    ) == len(rows)


def test_a_sweeps_chart_says_what_was_swept_for_whom_and_in_what(cli):
    Path("_mine.py").write_text(Path(SEKA_EXAMPLE).read_text())
    plan = 'command = "seka compare"\ndeals = 99\nfield = "odds"\nplayers = 4\n'
    plan += 'strategy = ["_mine.py:bluff={b}", "caller"]'
    Path("plan.toml").write_text(plan + "\n[sweep]\nb = [0.1, 0.2]")
    cli("batch plan.toml --plot a.svg")
    for text in (
        "_mine.py's bluff",
        "(chips per hand)",
        "v odds at a table of 4",
        " _mine.py caller",
    ):
        assert text in words_in("a.svg")


def test_a_sweeps_title_has_no_placeholder(cli):
    plan = 'command = "golf simulate"\nhands = 99\nstrategy = ["threshold:take={t}", "flip"]\n'
    Path("plan.toml").write_text(plan + "[sweep]\nt = [1, 3]")
    cli("batch plan.toml --plot a.svg")
    assert "threshold:take=… v flip" in words_in("a.svg")


def test_two_swept_settings_make_a_heat_map_of_the_figures_that_moved(cli):
    plan = 'command = "seka simulate"\nhands = 999\nseed = 1\nby = "table"\nante = 20\n'
    Path("plan.toml").write_text(plan + "[sweep]\nrake_percent = [10, 2, 5]\nrake_cap = [3, 9]")
    rows = [
        row
        for row in cli("batch plan.toml --format csv --plot a.svg").rows
        if row["figure"] == "rake"
    ]
    words = words_in("a.svg")
    assert "<image" in Path("a.svg").read_text() and all(
        f"{float(row['value']):.2f}" in words for row in rows
    )
    for text in (
        "Seka: rake by rake percent and rake cap",
        "2 5 10",
        "Rules: classic ante=20.",
        "Unchanged: pot",
    ):
        assert text in words


def test_heat_maps_of_one_figure_share_a_scale(cli):
    plan = 'command = "seka simulate"\nhands = 999\nseed = 1\nplayers = 4\n'
    Path("plan.toml").write_text(plan + "[sweep]\nante = [5, 10]\nrounds = [1, 2]")
    cli("batch plan.toml --plot a.svg")
    assert (
        words_in("a.svg").count("margin of error") == 4
        and words_in("a.svg").count("(chips per hand)") == 1
    )


def test_a_long_line_gets_a_band_in_place_of_error_bars(cli):
    cli("seka simulate --stack 500 --sessions 999 --by net --seed 1 --plot a.svg")
    assert "cumulative probability by net" in words_in("a.svg")
    assert Path("a.svg").read_text().count("fill-opacity: 0.15") == 2


@pytest.mark.slow
def test_matplotlibs_own_settings_cannot_spoil_a_chart(cli, tmp_path):
    cli("golf odds --plot plain.svg")
    Path("matplotlibrc").write_text(
        "text.usetex: True\naxes.formatter.use_mathtext: True\nbackend: module://missing"
    )
    for backend in ("module://missing", "nonsense"):
        assert (
            run(
                "golf", "odds", "--plot", "a.svg", env={"MPLBACKEND": backend}, cwd=tmp_path
            ).returncode
            == 0
        )
        assert words_in("a.svg") == words_in("plain.svg") != ""


def sweep(command, values, **options):
    return batch({"command": command, "seed": 1, "sweep": values, **options})


DUEL = {"strategies": ["odds", "caller"], "hands": 500}


@pytest.mark.parametrize(
    ("call", "title"),
    [
        (lambda: seka.odds(by="kind"), "Seka: probability of the dealt hand by kind"),
        (
            lambda: seka.odds(by="kind", players=2),
            "Seka: probability of the table's best hand by kind\nat a table of 2",
        ),
        (lambda: seka.simulate(**DUEL, players=3, by="table"), "\nodds v 2 × caller"),
        (lambda: seka.simulate(hands=500, by="hand"), "\n2 × odds"),
        (lambda: golf.compare("flip", field="chart", players=3, deals=99), "\nat a table of 3"),
        (lambda: sweep("seka simulate", {"ante": [5, 9]}, **DUEL, by="table"), "\nodds v caller"),
        (lambda: sweep("seka simulate", {"players": [2, 3]}, hands=500, by="table"), "\nodds"),
        (
            lambda: sweep("seka equity", {"lowest": [9, "T"]}, all=True, by="holding", hand="21+"),
            "\nagainst 21+",
        ),
    ],
)
def test_a_title_says_what_is_shown_and_of_whom(call, title):
    assert call().plot().get_suptitle().endswith(title)


@pytest.mark.parametrize(
    ("call", "lines"),
    [
        (lambda: seka.odds(by="kind", players="2-6", method="sample", samples=99), 0),
        (lambda: seka.odds(players="2-6", method="sample", samples=99), 0),
        (lambda: seka.simulate(**DUEL, by="hand"), 0),
        (lambda: sweep("seka simulate", {"call": ["full", "difference"]}, **DUEL), 0),
        (lambda: batch({"command": "seka simulate", "sweep": {"seed": [1, 2]}, **DUEL}), 0),
        (lambda: sweep("seka simulate", {"ante": [5, 10]}, **DUEL), 2),
    ],
)
def test_a_line_joins_numbers_and_never_categories(call, lines):
    [axes] = call().plot().axes
    drawn = [line for line in axes.lines if line.get_linestyle() != "None"]
    assert sum(line.get_transform() is axes.transData for line in drawn) == lines


def test_a_logs_chart_names_the_log_and_is_not_called_exact(tmp_path):
    golf.simulate(hands=50, seed=1, log=tmp_path / "night.jsonl")
    figure = golf.stats(tmp_path / "night.jsonl").plot()
    assert figure.get_suptitle().endswith("\nin night.jsonl")
    assert figure.get_supxlabel() == "Rules: classic. Error bars are 95% intervals."
