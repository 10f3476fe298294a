"""The output's contract: its columns, its formats and its files."""

import json
import os
from pathlib import Path

import pytest

from cardodds import golf, seka
from helpers import csv_rows, run

RUN = "seed,rules,version,complete"
LEAD = "hands_to_lead,hands_to_lead_se"
HEADERS = {
    "golf score 66KA": "cards,score,kind",
    "seka score AhKh7d": "cards,points,kind,beats",
    "golf odds": "score,hands,probability,cumulative",
    "ukrainian odds --by kind": "kind,hands,probability,cumulative",
    "seka odds": "kind,points,hands,probability,cumulative",
    "seka odds --by kind": "kind,hands,probability,cumulative",
    "seka odds --players 2": (
        f"players,kind,points,probability,probability_se,cumulative,method,{RUN},samples"
    ),
    "golf simulate --hands 99": (
        f"player,strategy,hands,mean_score,mean_score_se,win_share,win_share_se,{RUN}"
    ),
    "golf simulate --hands 99 --by score": (
        f"player,strategy,score,hands,probability,probability_se,{RUN}"
    ),
    "golf simulate --matches 9": (
        "player,strategy,matches,win_share,win_share_se,mean_total,mean_total_se,"
        f"mean_hands,mean_hands_se,{RUN},unfinished"
    ),
    "seka simulate --hands 1": (
        "player,strategy,hands,mean_net,mean_net_se,net_sd,win_share,win_share_se,"
        f"fold_rate,fold_rate_se,showdown_rate,showdown_rate_se,{RUN}"
    ),
    "seka simulate --hands 99 --by hand": (
        f"player,strategy,kind,points,hands,mean_net,mean_net_se,{RUN}"
    ),
    "seka simulate --hands 99 --by table": f"figure,hands,value,value_se,{RUN}",
    "seka equity AhKh7d": (
        "players,player,hand,win,tie,lose,equity,equity_se,method,"
        f"{RUN},win_se,tie_se,lose_se,samples"
    ),
    "seka equity AhKh7d --method sample --samples 99 --pot 30 --to-call 10": (
        "players,player,hand,win,tie,lose,equity,equity_se,method,"
        f"{RUN},break_even,call_value,call_value_se,win_se,tie_se,lose_se,samples"
    ),
    "seka compare odds caller --deals 99": f"strategy,opponent,deals,edge,edge_se,{RUN},{LEAD}",
    "golf compare flip chart --matches 99": (
        f"strategy,opponent,deals,edge,edge_se,{RUN},win_share,win_share_se,{LEAD}"
    ),
    "golf advise --top 5": "move,target,value,value_se,method",
    "seka advise AhKh7d --against odds": "move,target,value,value_se,method",
    "seka solve --max-bet 10": (
        "value,value_se,exploitability,exploitability_se,iterations,nodes,method,value_seat2,"
        f"value_seat2_se,gain_seat1,gain_seat1_se,gain_seat2,gain_seat2_se,sheet_loss,"
        f"sheet_loss_se,{RUN}"
    ),
    "seka solve --max-bet 10 --by seat": f"seat,value,value_se,gain,gain_se,method,{RUN}",
    "seka solve --max-bet 10 --by hand": f"seat,history,kind,points,move,probability,reached,{RUN}",
    "seka exploit caller": f"seat,strategy,loss,loss_se,method,{RUN}",
    "golf deal": f"turn,seat,top,move,drawn,slot,discard,showing,{RUN}",
    "seka deal": f"deal,round,seat,move,paid,pot,{RUN}",
    "golf strategies": "strategy,parameter,default,description",
}


@pytest.mark.parametrize("command", HEADERS)
def test_columns_in_every_format(cli, command):
    result = cli(f"{command} --format csv")
    assert result.out.splitlines()[0] == HEADERS[command]
    assert all(None not in row and None not in row.values() for row in result.rows)
    assert ",".join(json.loads(cli(f"{command} --format json").out)["rows"][0]) == HEADERS[command]
    assert cli(command).out.splitlines()[3 if "advise" in command else 1].startswith("--")
    assert cli(f"{command} --format markdown").out.startswith("| ")


def test_json_holds_the_rows_of_the_api_and_how_to_repeat_them(cli):
    for game, command in [
        (golf, "golf simulate -s flip --players 3 --hands 2k --peek 1"),
        (seka, "seka equity 21+ --players 4 --method sample --precision 0.01 --rules svara"),
    ]:
        document = json.loads(cli(f"{command} --format json").out)
        meta = document["meta"]
        again = getattr(game, meta["command"].split()[1])(
            **meta["options"], rules=game.Rules.load(**meta["settings"]), seed=meta["seed"]
        )
        assert again.rows == document["rows"]
        assert meta["seed"] < 10**11


def test_the_same_bytes_on_any_threads(cli):
    command = "seka simulate -s random --players 5 --hands 700k --seed 9 --format csv --threads"
    assert cli(command, 1).out == cli(command, 2).out == cli(command, 5).out


def test_a_table_shows_intervals_and_a_footer(cli):
    text = " ".join(cli("seka simulate --hands 10k --seed 4 --max-bet 40 --no-blinds").out.split())
    assert "% ± " in text
    assert "Rules: classic max_bet=40 blinds=false." in text
    assert "Seed: 4. Speed: 10,000 hands" in text
    assert "within the noise" in cli("golf compare flip flip --deals 100").out
    assert "lookahead has a lower mean score" in cli("golf compare flip lookahead --deals 100").out


def test_a_table_never_rounds_a_chance_to_impossible(cli):
    assert " <0.01%" in cli("seka equity 9hTdJs --players 4").out


def test_exact_rows_and_fractions(cli):
    row = cli("seka equity AhKh7d --fractions --format csv").rows[0]
    assert (row["equity"], float(row["equity_se"]), row["seed"], row["complete"]) == (
        "6787/8120",
        0,
        "",
        "true",
    )


def test_decimal_comma(cli):
    cli("golf odds --by kind --decimal-comma -o odds.csv")
    assert csv_rows(Path("odds.csv").read_text(), ";")[-1]["probability"].startswith("0,0000480")


def test_rules_print_as_a_file_that_reads_back(cli):
    cli("seka rules --rules svara --rake-percent 2.9 --max-bet none -o club.toml")
    assert cli("seka rules --rules club.toml").out == Path("club.toml").read_text()
    assert (
        cli("seka simulate --rules club.toml --ante 4 --hands 9 --format csv").rows[0]["rules"]
        == "svara ante=4 max_bet=none rake_percent=2.9"
    )
    assert {"setting": "pair_points", "value": "A=22"} in cli("seka rules --format csv").rows


def test_a_failed_run_leaves_an_old_file_as_it_was(cli):
    Path("out.csv").write_text("old")
    assert "cannot read" in cli("seka score Ah Kh 7x -o out.csv").error
    assert Path("out.csv").read_text() == "old"


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_results_that_cannot_be_written_are_not_lost(cli):
    result = cli("golf score 66KA --format csv -o /dev/full")
    assert (result.code, result.out) == (
        2,
        "cards,score,kind\n6 6 K A,1,pair\n",
    )
    assert "No space left" in result.err


@pytest.mark.parametrize(
    ("command", "label"),
    [
        ("seka odds", "probability (%)"),
        ("seka odds --players 2-3", "players 3"),
        ("golf simulate --hands 5k --by score", "player 2"),
        ("golf simulate --matches 500", "share of wins"),
        ("seka simulate --hands 5k --by table", "capped"),
        ("seka equity AhKh7d --players 2-3", "players"),
        ("seka equity --all", "equity (%)"),
        ("golf compare flip chart random --deals 500", "flip v chart"),
    ],
)
def test_plots_have_labels_and_the_rules(cli, command, label):
    assert cli(f"{command} --plot chart.svg").code == 0
    assert label in Path("chart.svg").read_text(encoding="utf-8")
    assert "Rules: classic" in Path("chart.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize("game", ["golf", "seka"])
def test_a_csv_log_follows_decimal_comma(cli, game):
    cli(f"{game} simulate --hands 5 --seed 1 --log commas.csv")
    cli(f"{game} simulate --hands 5 --seed 1 --log semicolons.csv --decimal-comma")
    assert (
        csv_rows(Path("semicolons.csv").read_text(), ";")
        == csv_rows(Path("commas.csv").read_text())
        != []
    )


@pytest.mark.parametrize(
    "command",
    [
        "seka simulate --hands 1k",
        "golf simulate --hands 1k --by score -s flip",
        "seka strategies",
        "golf solve --deals 1k",
    ],
)
def test_a_narrow_ascii_terminal_with_no_colour(command):
    result = run(
        *command.split(), env={"PYTHONIOENCODING": "ascii", "COLUMNS": "60", "NO_COLOR": "1"}
    )
    assert result.stdout.isascii()
    assert "\x1b" not in result.stdout
    assert result.returncode == 0
    assert max(map(len, result.stdout.splitlines())) <= 60


def test_bars_fall_back_to_ascii():
    assert "█" in run("golf", "odds", env={"PYTHONIOENCODING": "utf-8"}).stdout
    assert "###" in run("golf", "odds", env={"PYTHONIOENCODING": "ascii"}).stdout
    assert (
        "###"
        in run("golf", "odds", env={"LC_ALL": "C", "PYTHONIOENCODING": "", "PYTHONUTF8": ""}).stdout
    )


def test_a_strategy_that_prints_does_not_spoil_the_results(cli, tmp_path):
    (tmp_path / "noisy.py").write_text(
        "print('loading')\ndef strategy(view):\n    print(1)\n    return 'stay'\n"
    )
    assert (
        len(json.loads(cli("seka simulate -s noisy.py --hands 9 --format json").out)["rows"]) == 2
    )


def test_an_export_reaches_standard_output_without_a_path(tmp_path):
    result = run("seka", "export", "caller", "--max-bet", "10", "-o", "-", cwd=tmp_path)
    assert json.loads(result.stdout)["strategy"] == "caller"
    assert "/dev" not in result.stderr
    assert not os.listdir(tmp_path)
