"""Users' functions that read the table, and so are called during play."""

import logging
from runpy import run_path

import pytest

from cardodds import InputError, batch, golf
from helpers import GOLF_EXAMPLE, ROOT, read_log

TABLE_EXAMPLE = str(ROOT / "docs" / "examples" / "golf_table_strategy.py")


def test_reading_the_table_changes_no_result_and_is_mentioned_once(caplog):
    blind = run_path(GOLF_EXAMPLE)["strategy"]

    def seeing(view):
        return view.seat and blind(view)

    with caplog.at_level(logging.WARNING, "cardodds"):
        rows = golf.compare([seeing, GOLF_EXAMPLE], deals=2500, seed=1).rows
    assert (rows[0]["edge"], rows[0]["edge_se"]) == (0, 0)
    assert caplog.text.count("reads the table") == 1


def mixed_strategy(view):
    assert view.totals is None
    return (
        ("reject", view.targets[0])
        if view.drawn
        else {"draw": view.seat / 4, ("flip", view.targets[0]): 1 - view.seat / 4}
    )


def test_a_function_that_reads_the_table_samples_by_the_seed_on_any_threads(tmp_path):
    one, three = (
        golf.simulate(mixed_strategy, hands=2500, seed=1, threads=n, log=tmp_path / f"{n}.jsonl")
        for n in (1, 3)
    )
    assert (
        one.rows == three.rows
        and (tmp_path / "1.jsonl").read_bytes() == (tmp_path / "3.jsonl").read_bytes()
    )
    moves = [move for record in read_log(tmp_path / "1.jsonl") for move in record["moves"]]
    draws = [sum("drawn" in move for move in moves[seat::2]) / 10_000 for seat in range(2)]
    assert draws == pytest.approx([0.25, 0.5], abs=0.02)
    assert (
        golf.deal(mixed_strategy, seed=1, hand=2222).meta["record"]
        == read_log(tmp_path / "1.jsonl")[2221]
    )


def test_it_works_with_checkpoints_and_in_plans(tmp_path):
    options = {"seed": 1, "checkpoint": tmp_path / "run.json"}
    golf.simulate([TABLE_EXAMPLE, "chart"], matches=40, **options)
    whole = golf.simulate([TABLE_EXAMPLE, "chart"], matches=90, seed=1).rows
    assert golf.simulate([TABLE_EXAMPLE, "chart"], matches=90, **options).rows == whole
    with pytest.raises(InputError, match="checkpoint"):
        golf.simulate([TABLE_EXAMPLE, "chart"], matches=90, totals=[1, 0], **options)
    plan = f"""
        command = 'golf simulate'
        seed = 1
        matches = 90
        strategies = ['{TABLE_EXAMPLE}', 'chart']
        totals = [0, 0]
    """
    (tmp_path / "plan.toml").write_text(plan)
    assert [row["win_share"] for row in batch(tmp_path / "plan.toml").rows] == [
        row["win_share"] for row in whole
    ]


def test_a_mistake_during_play_names_its_line_and_position():
    def careless(view):
        return ("flip", view.targets[0]) if len(view.history) < 5 else ("keep", "unknown")

    with pytest.raises(
        InputError, match=r"line \d+: \('keep', 'unknown'\) is not a legal move.*seat=2, opponents="
    ):
        golf.simulate(careless, hands=10)
