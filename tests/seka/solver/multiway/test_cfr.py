"""The multiway solver's threads and memory."""

import tracemalloc

import pytest

from cardodds import seka
from cardodds.seka.rules.position import Position
from cardodds.seka.solver.best_response.exploitability import Responder
from cardodds.seka.solver.multiway import cfr
from cardodds.seka.strategy.heuristics import fallback_policy
from small_solves import RULES, solve, solver_after

SIZES = ("min", "max")


@pytest.mark.slow
@pytest.mark.parametrize("branches", [2**14, 5])
def test_any_threads_give_the_same_bytes(tmp_path, monkeypatch, branches):
    monkeypatch.setattr(cfr, "_MAX_BRANCHES", branches)
    for threads in (1, 2, 5):
        files = {"save": tmp_path / f"{threads}.json", "checkpoint": tmp_path / f"{threads}.zip"}
        solve(rules=None, threads=threads, **files)
    assert len({path.read_bytes() for path in tmp_path.iterdir()}) == 2
    assert solve(seed=1).rows != solve().rows


def test_a_full_tree_stops_growing(monkeypatch):
    monkeypatch.setattr(cfr, "MAX_NODES", 300)
    assert 290 < solver_after(Position.start(seka.Rules(), 3), SIZES, 10).nodes <= 300


def test_memory_grows_with_the_tree():
    for iterations in (1, 10):
        solver = solver_after(Position.start(seka.Rules(), 3), SIZES, iterations)
        assert solver.nodes <= len(solver.totals.regret) < 2 * solver.nodes


@pytest.mark.slow
def test_a_small_solve_and_a_small_search_reserve_little_memory():
    """NumPy reports what it allocates, whether or not the pages are ever touched."""

    def work():
        rules = seka.Rules.load(RULES, ties="replay")
        solve(players=3, rules=rules)
        start = Position.start(rules, 3)
        Responder(start, SIZES, fallback_policy(rules, 3), True, 2000, 1).in_seat(0)

    work()  # it compiles
    tracemalloc.start()
    try:
        work()
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 100e6
