"""The logs of `simulate`, and `outcomes`: each against the others, the summary and a plain twin."""

import json
import os
import sys
import threading
import tracemalloc
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

from cardodds import InputError, golf, seka
from cardodds.game import hand_arrays, parquet_log
from cardodds.game.csv_log import csv_lines
from cardodds.game.hand_columns import LogColumn, LogColumns
from cardodds.runs import runner
from helpers import ROOT, SEKA_READER, read_log, twin_rules
from twins.log_rows import golf_rows, seka_rows

GOLF_READER = str(ROOT / "docs" / "examples" / "golf_table_strategy.py")
RUSSIAN = seka.Rules.load("russian", rake_percent=5)
SESSIONS = {"sessions": 70, "length": 12, "players": 4, "stack": [40, 150], "rules": RUSSIAN}

RUNS = {
    "golf": (golf, "lookahead", {"hands": 2500}),
    "golf, rotating": (golf, ["random", "lookahead", "flip"], {"hands": 1700}),
    "golf, short stock": (
        golf,
        "random",
        {"hands": 200, "players": 9, "rules": golf.Rules(decks=1, jokers=3, forget=0.3)},
    ),
    "golf, matches": (golf, ["random", "lookahead"], {"matches": 90, "totals": [3, 20]}),
    "golf, callback": (golf, [GOLF_READER, "lookahead"], {"matches": 5}),
    "seka": (seka, "odds", {"hands": 4200}),
    "seka, rotating": (
        seka,
        ["random", "odds", "caller"],
        {"hands": 800, "stack": [50, 200, 10**9], "rules": RUSSIAN},
    ),
    "seka, sessions": (seka, ["random", "odds"], SESSIONS),
    "seka, rebuys": (seka, ["random", "odds"], SESSIONS | {"rebuys": 2}),
    "seka, callback": (seka, [SEKA_READER, "odds"], {"hands": 200, "players": 3}),
}
every_run = pytest.mark.parametrize(("game", "strategies", "options"), RUNS.values(), ids=RUNS)
both_games = pytest.mark.parametrize("game", [golf, seka], ids=["golf", "seka"])


def as_lists(columns):
    return [(name, column.tolist()) for name, column in columns.items()]


@every_run
def test_the_three_tables_are_the_rows_of_the_json_log(tmp_path, game, strategies, options):
    options = options | {"seed": 5}
    summary = game.simulate(strategies, **options).rows
    for name in ("log.jsonl", "log.csv", "log.parquet"):
        assert game.simulate(strategies, log=tmp_path / name, **options).rows == summary
    plain_rows = golf_rows if game is golf else seka_rows
    rules = twin_rules(game.Rules.load(options.get("rules")))
    rows = [row for record in read_log(tmp_path / "log.jsonl") for row in plain_rows(record, rules)]

    lines = [rows[0].keys(), *(map(str, row.values()) for row in rows)]
    text = "".join(",".join(cells) + "\n" for cells in lines)
    assert (tmp_path / "log.csv").read_bytes() == text.encode()
    assert pq.read_table(tmp_path / "log.parquet").to_pylist() == rows
    expected = [(name, [row[name] for row in rows]) for name in rows[0]]
    assert as_lists(game.outcomes(strategies, threads=3, **options)) == expected


@every_run
def test_outcomes_add_up_to_the_summary(game, strategies, options):
    summary = pd.DataFrame(game.simulate(strategies, seed=6, **options).rows)
    by_player = pd.DataFrame(game.outcomes(strategies, seed=6, **options)).groupby("player")
    result = "score" if game is golf else "net"
    count = options.get("hands") or options.get("matches") or options["sessions"]
    means = by_player[result].sum().to_numpy() / count + options.get("totals", 0)
    figure = "mean_total" if "matches" in options else f"mean_{result}"
    assert means == pytest.approx(summary[figure].to_numpy())
    hands = summary["mean_hands"].to_numpy() if "mean_hands" in summary else 1
    assert by_player.size().to_numpy() / count == pytest.approx(hands)


@pytest.mark.parametrize(
    ("game", "rules"),
    [
        (golf, golf.Rules(decks=1, jokers=2, forget=0.4, peek=3)),
        (seka, RUSSIAN),
        (seka, seka.Rules.load("svara", showdown="pairwise", ante=10**4, max_bet=10**6)),
    ],
)
def test_a_json_line_has_the_bytes_of_the_states_record(tmp_path, game, rules):
    table = {"players": 7, "rules": rules}
    game.simulate("random", hands=150, seed=2, log=tmp_path / "log.jsonl", **table)
    text = (tmp_path / "log.jsonl").read_text()
    for number, line in enumerate(text.splitlines(), 1):
        state = game.State.deal(2, number, **table)
        record = json.loads(line)
        for deal in [record, *record.get("replays", [])]:
            for move in deal["moves"]:
                state = state.after(move)
        assert line == json.dumps({"hand": number} | state.record, separators=(",", ":"))
    assert game is golf or '"replays"' in text


@pytest.mark.parametrize(("game", "precision"), [(golf, 0.05), (seka, 0.25)])
def test_outcomes_stop_where_simulate_reaches_the_precision(game, precision):
    hands = game.simulate(precision=precision, seed=1).rows[0]["hands"]
    assert hands > runner.FIRST_PRECISION_CHECK
    precise = game.outcomes(precision=precision, seed=1)
    assert as_lists(precise) == as_lists(game.outcomes(hands=hands, seed=1))


def test_numbers_of_any_size_are_written_as_python_writes_them():
    powers = [10**power + step for power in range(19) for step in (-1, 0, 1)]
    for numbers in ([0], [-7, 9999], [10_000, 0], powers, [-power for power in powers]):
        columns = LogColumns(hand=LogColumn(np.array(numbers)))
        assert csv_lines(columns, ";").decode() == "".join(f"{number}\n" for number in numbers)


def test_parquet_has_real_types_and_row_groups_whatever_the_threads(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet_log, "ROWS_PER_GROUP", 7000)
    for threads in (1, 3):
        seka.simulate(hands=15_000, seed=1, threads=threads, log=tmp_path / f"{threads}.parquet")
    path = tmp_path / "1.parquet"
    assert path.read_bytes() == (tmp_path / "3.parquet").read_bytes()
    metadata = pq.read_metadata(path)
    sizes = [metadata.row_group(group).num_rows for group in range(metadata.num_row_groups)]
    assert sizes == [7000, 7000, 7000, 7000, 2000]
    types = [str(column) for column in duckdb.read_parquet(str(path)).types]
    assert types == ["BIGINT", "SMALLINT", "SMALLINT", "VARCHAR", "VARCHAR", "SMALLINT", "BIGINT"]


@both_games
def test_an_interrupted_parquet_log_is_whole_and_spares_the_old_one(tmp_path, game):
    def interrupt(share):
        if share > 1e-5:
            raise KeyboardInterrupt

    path = tmp_path / "log.parquet"
    path.write_text("finished")
    with pytest.raises(KeyboardInterrupt) as stop:
        game.simulate(hands="1B", log=path, progress=interrupt)
    assert path.read_text() == "finished"
    hands = stop.value.report.rows[0]["hands"]
    assert pq.read_table(tmp_path / "log.partial.parquet").num_rows == 2 * hands
    assert sorted(os.listdir(tmp_path)) == ["log.parquet", "log.partial.parquet"]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_parquet_log_may_be_a_pipe(tmp_path):
    pipe = tmp_path / "pipe.parquet"
    os.mkfifo(pipe)
    copy = tmp_path / "copy.parquet"
    reader = threading.Thread(target=lambda: copy.write_bytes(pipe.read_bytes()), daemon=True)
    reader.start()
    golf.simulate(hands=10, log=pipe)
    reader.join()
    assert pq.read_table(copy).num_rows == 20


def test_a_parquet_log_is_refused_as_input_in_one_line(cli):
    seka.simulate(hands=5, log="hands.parquet")
    for command in ("check", "audit", "review --seat 1", "stats", "score --file"):
        assert (
            "hands.parquet is Parquet; give a log as" in cli(f"seka {command} hands.parquet").error
        )


def test_a_missing_pyarrow_is_named_before_any_work(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    assert "needs the 'parquet' extra" in cli("golf simulate --log hands.parquet").error
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("name", "hands"),
    [("log.csv", 10**6), pytest.param("log.jsonl", 80_000, marks=pytest.mark.slow)],
)
def test_a_log_is_never_held_in_memory(tmp_path, monkeypatch, name, hands):
    monkeypatch.setattr(runner, "MAX_LOG_BYTES", 2**16)
    path = tmp_path / name
    golf.simulate(hands=10, log=path)
    tracemalloc.start()
    try:
        golf.simulate(hands=hands, threads=1, log=path)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < path.stat().st_size / 3


@pytest.mark.parametrize(
    ("game", "options"),
    [
        (golf, {"hands": 10**13}),
        (golf, {"matches": 10**12}),
        (seka, {"sessions": 10**13, "stack": 99}),
    ],
)
def test_outcomes_refuse_an_absurd_count_before_playing(game, options):
    with pytest.raises(InputError, match=r"need [\d,.]+ GB of memory .* ask for fewer"):
        game.outcomes(progress=lambda share: pytest.fail("it started"), **options)


@pytest.mark.parametrize(
    ("game", "options"),
    [
        (seka, {"hands": 600_000}),
        (golf, {"matches": 200_000}),
        (seka, {"sessions": 300_000, "stack": 500, "length": 10}),
        (golf, {"precision": 1e-4}),
    ],
)
def test_outcomes_refuse_what_the_first_hands_show_will_not_fit(monkeypatch, game, options):
    monkeypatch.setattr(hand_arrays, "free_memory", lambda: 10**8)
    shares = []
    with pytest.raises(InputError, match=r"0\.1 GB is free"):
        game.outcomes(progress=shares.append, **options)
    assert max(shares, default=0) < 0.01


def test_a_ceiling_or_a_certain_result_is_no_reason_to_refuse(monkeypatch):
    monkeypatch.setattr(hand_arrays, "free_memory", lambda: 10**8)
    assert len(golf.outcomes(precision=0.5, hands=10**12)["hand"]) == 20_000
    # Every net is the same, so the rule of three alone decides the count.
    folding = seka.outcomes(lambda view: "fold", precision=2e-5)
    assert 150_000 <= folding["hand"][-1] < 200_000


def test_a_containers_limit_counts_as_the_memory(tmp_path, monkeypatch):
    (tmp_path / "none").write_text("max\n")
    (tmp_path / "limit").write_text("1000000\n")
    monkeypatch.setattr(hand_arrays, "_CONTAINER_LIMITS", [tmp_path / "none"])
    assert hand_arrays.free_memory() > 10**6
    monkeypatch.setattr(hand_arrays, "_CONTAINER_LIMITS", [tmp_path / "limit"])
    assert hand_arrays.free_memory() == 0


@pytest.mark.parametrize(
    "option", [{"log": "a.csv"}, {"checkpoint": "a.json"}, {"device": "cuda"}, {"method": "exact"}]
)
def test_outcomes_name_an_argument_that_they_cannot_follow(option):
    with pytest.raises(InputError, match=f"outcomes .*; leave out {next(iter(option))}$"):
        seka.outcomes(**option)
