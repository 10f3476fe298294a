"""When the heads-up solver stops, and how it resumes."""

import shutil

import pytest

from cardodds import InputError, seka
from cardodds.report import Interrupted
from cardodds.seka.solver.heads_up import cfr
from cardodds.seka.solver.limits import StoppingRule
from release import RELEASED

SMALL = {"rules": seka.Rules(max_bet=40, rounds=1, ties="replay"), "exploitability": 0.05}


@pytest.fixture
def iterations(monkeypatch):
    """A list that grows by one with each iteration of any solver."""
    done = []
    iterate = cfr.HeadsUpSolver.iterate
    monkeypatch.setattr(
        cfr.HeadsUpSolver, "iterate", lambda *given: done.append(None) or iterate(*given)
    )
    return done


@pytest.mark.parametrize("share", [0.3, 0.9])
def test_an_interrupted_solve_resumes_and_ends_as_a_whole_one(share, tmp_path, iterations):
    whole = seka.solve(**SMALL).rows
    total = len(iterations)
    iterations.clear()

    def interrupt(_):
        if len(iterations) >= share * total:
            raise KeyboardInterrupt

    with pytest.raises(Interrupted):
        seka.solve(**SMALL, checkpoint=tmp_path / "run", progress=interrupt)
    assert seka.solve(**SMALL, checkpoint=tmp_path / "run").rows == whole
    assert len(iterations) < 1.15 * total  # at most one unfinished replay is solved twice
    iterations.clear()
    assert seka.solve(**SMALL, checkpoint=tmp_path / "run").rows == whole
    assert not iterations


def test_a_checkpoint_is_refused_for_other_sizes_or_fewer_iterations(tmp_path):
    options = {"rules": seka.Rules(max_bet=20, rounds=1), "checkpoint": tmp_path / "run"}
    seka.solve(iterations=30, **options)
    with pytest.raises(InputError, match="belongs to another run: it has sizes"):
        seka.solve(sizes="min", **options)
    with pytest.raises(InputError, match="already holds 30 iterations"):
        seka.solve(iterations=10, **options)


def test_the_empty_checkpoint_of_a_released_heads_up_solve_opens(tmp_path):
    path = shutil.copy(RELEASED / "solver-heads-up-checkpoint-1.json", tmp_path)
    rules = seka.Rules(max_bet=20, rounds=1)
    assert seka.solve(rules=rules, checkpoint=path).rows == seka.solve(rules=rules).rows


def test_threads_and_branches_change_nothing(monkeypatch):
    options = {"rules": seka.Rules(max_bet=40, rounds=1), "iterations": 25}
    plain = seka.solve(threads=1, **options).rows
    monkeypatch.setattr(cfr, "_BRANCH_CELLS", 2000)
    assert seka.solve(threads=3, **options).rows == plain


def test_only_the_default_settles_for_less_after_much_work():
    default = StoppingRule.of(None, None, ante=10)
    assert (default.target(10**6), default.target(10**10)) == (0.01, 0.2)
    assert StoppingRule.of(0.01, None, ante=10).target(10**10) == 0.01
    assert StoppingRule.of(None, 500, ante=10).target(10**10) == 0.01


def test_a_default_tree_too_large_for_the_exact_solver_is_sampled():
    report = seka.solve(rules="svara", iterations=2, by="hand", threads=1)
    assert report.meta["seed"] == 0 and len(report.meta["sizes"]) == 11
