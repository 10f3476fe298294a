"""The loop that hands out chunks, and `--precision`."""

from concurrent.futures import Future
from itertools import islice
from types import SimpleNamespace

import numpy as np
import pytest

from cardodds import seka
from cardodds.inputs.specs import Builtin
from cardodds.report import Z95
from cardodds.runs.runner import Chunk, RunState, Task, advance
from cardodds.seka.solver.registry import REGISTRY
from cardodds.seka.strategy import heuristics


class CountingPool:
    chunk_seconds, min_chunk = 1.0, 1

    def __init__(self, capacity):
        self.capacity = lambda: capacity
        self.flying, self.most_flying, self.handed_out = {}, 0, 0

    def starter(self, task):
        def start(first, count):
            assert first == self.handed_out
            self.handed_out += count
            future = Future()
            self.flying[future] = count
            self.most_flying = max(self.most_flying, len(self.flying))
            return future

        return start

    def result(self, future, timeout):
        count = self.flying.pop(future)
        return Chunk(count, {"hands": np.array([count])}, None, count / 1e6)


def steps(pool, count):
    return advance(Task(SimpleNamespace(grain=100), None), RunState(0, {}), count, None, pool)


@pytest.mark.parametrize("capacity", [1, 3, 24])
def test_an_endless_run_keeps_only_the_pools_capacity_in_flight(capacity):
    pool = CountingPool(capacity)
    endless = steps(pool, 10**12)
    assert len(list(islice(endless, 500))) == 500
    assert pool.most_flying == capacity
    endless.close()
    assert all(future.cancelled() for future in pool.flying)


@pytest.mark.parametrize("count", [1, 100, 101, 12_345_678])
def test_every_hand_is_handed_out_once(count):
    pool = CountingPool(6)
    *_, (standing, _) = steps(pool, count)
    assert (standing.done, standing.tally["hands"].tolist(), pool.handed_out) == (
        count,
        [count],
        count,
    )


@pytest.mark.parametrize(
    "command",
    [
        "export slow -o slow.json",
        "simulate -s slow --hands 9",
        "simulate -s slow --stack 50 --sessions 2",
        "simulate -s slow --method exact",
        "compare slow caller --deals 9",
        "exploit slow",
    ],
)
def test_a_slow_strategy_is_built_on_the_threads_asked_for(cli, monkeypatch, command):
    asked = []

    def build(rules, players, progress, threads):
        asked.append(threads)
        return heuristics.caller(rules, players, 1)

    monkeypatch.setitem(REGISTRY.builtins, "slow", Builtin("", build, check=lambda *_: None))
    assert cli(f"seka {command} --max-bet 20 --rounds 1 --threads 3").code == 0
    assert asked == [3]


def test_precision_stops_at_a_fixed_count():
    one, five = (
        seka.simulate("random", players=3, precision=0.5, seed=1, threads=threads).rows
        for threads in (1, 5)
    )
    assert one == five == seka.simulate("random", players=3, hands=one[0]["hands"], seed=1).rows
    assert 0.4 < max(Z95 * row["mean_net_se"] for row in one) <= 0.5
    capped = seka.simulate(precision=1e-6, hands=12_345)
    assert capped.rows[0]["hands"] == 12_345
    assert "ceiling" in capped.notes[0]


def test_an_error_of_zero_does_not_pass_for_any_precision():
    (row, _) = seka.equity("AhAdAs", method="sample", precision=1e-4, seed=1).rows
    assert row["equity_se"] == 0
    assert 30_000 <= row["samples"] < 40_000
