"""`seka stats`: results and rates against the simulator's, and models from shown cards only."""

import json
import math

import pytest
from logged_hands import SEKA, write_log
from models import first_move_rates, hide_unshown_cards, played

import cardodds
from cardodds import InputError, seka
from helpers import ROOT, csv_rows, read_log

COLUMNS = "player,hands,mean_net,mean_net_se,stay_rate,raise_rate,blind_rate,showdown_rate,model"
SLOW = pytest.mark.slow


def with_hidden_cards(folder, records):
    records = json.loads(json.dumps(records))
    for record in records:
        for deal in (record, *record.get("replays", ())):
            hide_unshown_cards(deal)
    return write_log(folder, records)


@pytest.mark.parametrize(
    "table",
    [
        {"players": 3, "rake_percent": 5},
        {"players": 4, "rules": "russian", "stack": "40,200,90,15"},
        {"players": 5, "rules": "bulgarian"},
    ],
)
def test_the_figures_are_the_simulators_with_or_without_the_hidden_cards(tmp_path, table):
    log = tmp_path / "all.jsonl"
    simulated = seka.simulate(["random", "aggressive"], hands=45, seed=1, log=log, **table).rows
    records = read_log(log)
    rows = seka.stats(log).rows
    assert seka.stats(with_hidden_cards(tmp_path, records)).rows == rows
    for row, expected, rates in zip(rows, simulated, first_move_rates(records), strict=True):
        for name in ("player", "hands", "mean_net", "mean_net_se", "showdown_rate"):
            assert row[name] == pytest.approx(expected[name])
        assert (100 * row["stay_rate"], 100 * row["raise_rate"]) == pytest.approx(rates)


def test_three_hands_counted_by_hand(tmp_path, cli):
    def hand(number, players, *moves):
        return {
            "hand": number,
            "players": players,
            "dealt": SEKA["dealt"],
            "moves": [{"move": move} for move in moves],
        }

    records = [
        hand(1, ["Olya", "=dima"], "blind", "raise", "fold"),
        hand(2, ["=dima", "Olya"], "look", "bet", "call", "open", "call"),
        hand(3, ["Olya", "=dima"], "fold"),
    ]
    log = write_log(tmp_path, [*records, records[-1], hand(4, ["Olya", "Kolya"], "call")])
    report = seka.stats(log)
    cells = [
        [row[name] for name in COLUMNS.split(",") if name != "mean_net_se"] for row in report.rows
    ]
    assert cells == [
        ["=dima", 3, 55 / 3, 1, 1 / 2, 0, 1 / 3, None],
        ["Olya", 3, -55 / 3, 1 / 3, 0, 1 / 2, 1 / 3, None],
    ]
    assert (report.meta["hands"], report.meta["repeats"], report.meta["faults"]) == (3, 1, 1)
    assert "A model needs 50 deals" in str(report.notes)
    text = cli(f"seka stats {log} --format csv").out
    assert text.startswith(COLUMNS + ",")
    assert not csv_rows(text)[0]["player"].startswith("=")


def test_a_showdown_with_no_known_winner_is_shared(tmp_path):
    moves = [{"move": move} for move in ("bet", "fold", "call", "open", "call")]
    record = {"dealt": ["xx xx xx"] * 3, "moves": moves, "rules": "rake_percent=10"}
    report = seka.stats(write_log(tmp_path, [record]))
    assert [row["mean_net"] for row in report.rows] == [1.5, -10, 1.5]
    assert [row["showdown_rate"] for row in report.rows] == [1, 0, 1]
    assert "no known winner: 1." in str(report.notes)


def test_a_log_with_no_good_hand_is_refused(tmp_path):
    with pytest.raises(InputError, match="has no good hand; line 1: move 1"):
        seka.stats(write_log(tmp_path, [SEKA | {"moves": [{"move": "call"}]}]))


@pytest.mark.parametrize(
    ("strategies", "table"),
    [
        (["aggressive:bluff=0.6,blind=0.1,stay=20,raise=28", "threshold:stay=16,raise=21"], {}),
        pytest.param(
            ["aggressive:bluff=0.05,blind=0.9,stay=11,raise=30", "threshold:stay=21,raise=21"] * 3,
            {},
            marks=SLOW,
        ),
        pytest.param(
            ["aggressive:bluff=0.4,stay=22,size=max", "threshold:stay=13,size=25", "aggressive"],
            {"rules": "bulgarian"},
            marks=SLOW,
        ),
        pytest.param(
            ["aggressive:bluff=0.75,stay=19,raise=31", "threshold:stay=18,raise=20"] * 2,
            {"rules": "russian", "stack": 150},
            marks=SLOW,
        ),
    ],
)
def test_a_model_from_shown_cards_plays_within_five_points(tmp_path, strategies, table):
    log = tmp_path / "all.jsonl"
    records = played(log, strategies, hands=1000, seed=1, **table)
    models = [row["model"] for row in seka.stats(with_hidden_cards(tmp_path, records)).rows]
    real, modelled = (
        first_move_rates(played(log, lineup, hands=2000, seed=2, **table))
        for lineup in (strategies, models)
    )
    for wanted, found in zip(real, modelled, strict=True):
        assert found == pytest.approx(wanted, abs=5)


def test_a_model_is_not_misled_where_only_winners_show(tmp_path):
    strategies = ["threshold:stay=19,raise=21", "threshold:stay=20,raise=22"]
    records = played(tmp_path / "all.jsonl", strategies, hands=400, seed=1, max_bet=80)
    for record in records:
        is_showdown = record["moves"][-1]["move"] != "fold"
        for seat, net in enumerate(record["net"]):
            if net <= 0 or not is_showdown:
                record["dealt"][seat] = "xx xx xx"
    assert [row["model"] for row in seka.stats(write_log(tmp_path, records)).rows] == strategies


@SLOW
def test_each_built_in_strategy_is_recognised(tmp_path):
    strategies = ["caller", "random", "odds:margin=1", "expert", "threshold:join=0,size=30"]
    records = played(tmp_path / "all.jsonl", strategies, hands=600, seed=1, rules="svara")
    models = [row["model"] for row in seka.stats(with_hidden_cards(tmp_path, records)).rows]
    assert [model.partition(":")[0] for model in models] == [
        strategy.partition(":")[0] for strategy in strategies
    ]
    assert models[-1].endswith(",join=0,size=30")


def person(middle, spread, raise_from):
    """Return a player who follows no built-in strategy, as each choice is partly by chance."""

    def strategy(view):
        if "look" in view.legal:
            return {"blind": 0.15, "look": 0.85}
        stays = 1 / (1 + math.exp((middle + view.bet / 25 - view.points) / spread))
        raises = 0.02 + 0.7 / (1 + math.exp((raise_from - view.points) / spread))
        if "raise" not in view.legal:
            return {"fold": 1 - stays, "stay": stays}
        return {"fold": 1 - stays, "stay": stays * (1 - raises), "raise": stays * raises}

    return strategy


@SLOW
def test_a_model_has_the_rates_of_a_player_who_is_like_no_strategy(tmp_path):
    people = [person(15, 3, 24), person(19, 1.5, 21), person(10, 5, 30), person(20, 4, 20)]
    records = played(tmp_path / "all.jsonl", people, hands=1000, seed=1)
    models = [row["model"] for row in seka.stats(with_hidden_cards(tmp_path, records)).rows]
    modelled = played(tmp_path / "all.jsonl", models, hands=1000, seed=1)
    for wanted, found in zip(first_move_rates(records), first_move_rates(modelled)):
        assert found == pytest.approx(wanted, abs=7)


def test_a_notebook_gives_what_its_log_does(tmp_path):
    """The manual's notebook holds these hands, with only the writer's cards and the shown ones."""
    friends = {
        "me": "odds",
        "Dima": "aggressive:bluff=0.5,blind=0.6,stay=19,raise=27",
        "Kolya": "caller",
        "Olya": "threshold:stay=20,raise=22,size=30",
    }
    log = tmp_path / "all.jsonl"
    seka.simulate(list(friends.values()), hands=120, seed=1, log=log)
    report = seka.stats(ROOT / "docs" / "examples" / "friends.csv")
    written = {row["player"]: row for row in report.rows}
    assert not report.notes
    for (name, strategy), logged in zip(friends.items(), seka.stats(log).rows, strict=True):
        assert written[name] == logged | {"player": name, "model": written[name]["model"]}
        assert written[name]["model"].partition(":")[0] == strategy.partition(":")[0]


def test_a_wrong_net_does_not_make_the_winner_unknown(tmp_path):
    notebook = tmp_path / "night.csv"
    notebook.write_text('history,net\n"Dima bet, I raise 30, Dima fold",500\n')
    report = seka.stats(notebook)
    assert [row["mean_net"] for row in report.rows] == [-20, 20]
    assert "500 is impossible" in str(report.notes)
    assert report.meta["without_result"] == 0


def test_notes_that_stop_when_the_writer_folds(tmp_path):
    notebook = tmp_path / "night.csv"
    notebook.write_text('Talk\n"Dima bet, Kolya raise 30, Sasha fold, Dima call"\n')
    report = seka.stats(notebook, player="Sasha", columns={"history": "Talk"})
    rows = report.rows
    assert [row["mean_net"] for row in rows] == [0, 10, -10]
    assert [row["showdown_rate"] for row in rows] == [None, None, 0]
    assert "no known winner: 1." in str(report.notes)


def test_bad_questions(tmp_path):
    notebook = tmp_path / "night.csv"
    notebook.write_text("history\nbet fold\n")
    with pytest.raises(InputError, match="names no player; write names"):
        seka.stats(notebook)
    with pytest.raises(InputError, match="--stack is only for a notebook"):
        seka.stats(write_log(tmp_path, [SEKA]), stack=100)


def test_a_plan_sweeps_files(tmp_path):
    (tmp_path / "won.jsonl").write_text(json.dumps(SEKA))
    (tmp_path / "notes.csv").write_text('history\n"Dima bet, I fold"\n')
    plan = tmp_path / "plan.toml"
    plan.write_text('command = "seka stats"\n[sweep]\nfile = ["won.jsonl", "notes.csv"]\n')
    rows = cardodds.batch(plan).rows
    assert [(row["file"], row["player"], row["net"]) for row in rows] == [
        ("won.jsonl", 1, 60),
        ("won.jsonl", 2, -60),
        ("notes.csv", "Dima", 10),
        ("notes.csv", "me", -10),
    ]
    with pytest.raises(InputError, match="file must name a log"):
        cardodds.batch({"command": "golf stats"})


def test_a_sheet_with_no_history_is_refused(tmp_path):
    notebook = tmp_path / "night.csv"
    notebook.write_text("day,net\n1,20\n")
    with pytest.raises(InputError, match="needs the heading history"):
        seka.stats(notebook)
