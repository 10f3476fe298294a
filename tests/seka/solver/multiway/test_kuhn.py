"""The solver on three-player Kuhn poker: four cards, an ante of 1 and one bet of 1.

With three of its four cards dealt, the solver's approximate beliefs are at their worst. So it is
run with exact ones, written here, as well as with its own.
"""

from itertools import permutations, product
from typing import NamedTuple

import numba
import numpy as np
import pytest

from cardodds.engine.numba_ext.jit import i64, kernel_helper
from cardodds.engine.numba_ext.vectors import load, store, vector_sum
from cardodds.seka.solver.multiway import beliefs, cfr, sweep
from cardodds.seka.solver.multiway.beliefs import RANGE, DealModel
from cardodds.seka.solver.rounding import PERCENT
from cardodds.seka.solver.solved_tree import SolvedTree
from cardodds.seka.strategy.tree import ROOT

PASS, BET = 1, 2
POSITION = np.dtype(
    [
        *((name, int) for name in ("seat", "dealt_in", "live", "blind", "rival", "bettor", "pot")),
        ("paid", int, (3,)),
    ]
)
CARDS = range(4)


class Kuhn(NamedTuple):
    root: np.ndarray
    is_exact: bool
    players: int = 3
    max_moves: int = 2
    max_depth: int = 5

    def offer(self, at, sizes_only, moves, probabilities):
        moves[0], moves[1] = PASS, BET
        for place in range(4):
            probabilities[0, place] = probabilities[1, place] = 0.5
        return 2

    def advance(self, line, depth, move):
        line[depth + 1] = line[depth]
        at = line[depth + 1]
        if move == BET:
            at.paid[at.seat], at.pot = at.paid[at.seat] + 1, at.pot + 1
            at.bettor = at.seat if at.bettor < 0 else at.bettor
        elif at.bettor >= 0:
            at.live ^= 1 << at.seat
        at.seat = -1 if (at.seat + 1) % 3 == max(at.bettor, 0) else (at.seat + 1) % 3

    def prize(self, line, depth, seat, stronger, tied):
        """The sampled solver asks only what a seat takes when it has the best hand."""
        return line[depth].pot

    def capped(self, at, contenders):
        return contenders

    def tie_factor(self, at, seat, other):
        return 1.0


@kernel_helper
def ways_to_hold(walk, depth, card, shown):
    """Return the weight of the others' cards beside `card`, with those of `shown` lower."""
    one, other, ways = (walk.seat + 1) % 3, (walk.seat + 2) % 3, 1e-20
    for a in range(card if shown >> one & 1 else 4):
        for b in range(card if shown >> other & 1 else 4):
            if a != b and a != card and b != card:
                ways += walk.beliefs[depth, one, RANGE, a] * walk.beliefs[depth, other, RANGE, b]
    return ways


@kernel_helper
def observe(game, walk, depth, move, held, fit):
    if not game.is_exact:
        return beliefs.observe(game, walk, depth, move, held, fit)
    beliefs.advance(game, walk.line, depth, walk.moves[depth, move])
    for seat in range(3):
        before = load(walk.beliefs[depth, seat, RANGE])
        store(
            walk.beliefs[depth + 1, seat, RANGE],
            held / vector_sum(held) if seat == walk.line[depth].seat else before,
        )
    for card in range(4):
        walk.scratch[0, card] = ways_to_hold(walk, depth + 1, card, i64(0)) / ways_to_hold(
            walk, depth, card, i64(0)
        )
        walk.beliefs[depth + 1, walk.seat, RANGE, card] *= walk.scratch[0, card]
    return load(walk.scratch[0])


@kernel_helper
def terminal_values(game, walk, depth):
    live = walk.line[depth].live
    if not game.is_exact or not live >> walk.seat & 1:
        return beliefs.terminal_values(game, walk, depth)
    for card in range(4):
        walk.scratch[0, card] = ways_to_hold(walk, depth, card, live) / ways_to_hold(
            walk, depth, card, i64(0)
        )
    return load(walk.scratch[0]) * beliefs.prize(game, walk.line, depth, walk.seat, i64(0), i64(0))


@kernel_helper
def make_own_move(game, walk, depth, move):
    for seat in range(3):  # the cards of a seat that has folded count too
        store(walk.beliefs[depth + 1, seat, RANGE], load(walk.beliefs[depth, seat, RANGE]))
    return beliefs.make_own_move(game, walk, depth, move)


def chips(plan, deals, seat, responds, node=0, history="", reach=1.0):
    """By the seat's card, from the rules alone. `deals` has a row of cards for each deal."""
    if history == "ppp" or ("b" in history and len(history) == history.index("b") + 3):
        callers = [turn % 3 for turn, move in enumerate(history) if move == "b"]
        shown = callers or [0, 1, 2]
        best = deals[:, shown].max(axis=1, keepdims=True)
        share = (
            (deals[:, seat] == best[:, 0]) * (seat in shown) / (deals[:, shown] == best).sum(axis=1)
        )
        return np.bincount(
            deals[:, seat], reach * (share * (3 + len(callers)) - 1 - (seat in callers))
        ) / len(deals)
    mover, worth = len(history) % 3, []
    children = plan.tree.first[node] + np.arange(plan.tree.arity[node])
    for move, child in zip("pb", children, strict=True):
        played = 1 if responds and mover == seat else plan.weights[child, deals[:, mover]] / PERCENT
        worth.append(chips(plan, deals, seat, responds, child, history + move, reach * played))
    return np.max(worth, axis=0) if responds and mover == seat else np.sum(worth, axis=0)


def solved(deals, is_exact):
    ways = np.zeros((4, 4))
    np.add.at(ways, (deals[:, 0], deals[:, 1]), 1)
    game = Kuhn(np.array([(0, 0b111, 0b111, 0, -1, -1, 3, (1, 1, 1))], POSITION), is_exact)
    solver = cfr.MultiwaySolver(game, DealModel.of(ways, np.arange(4)))
    for _ in range(1500):
        solver.iterate()
    plan = SolvedTree.of(solver, np.zeros(1, ROOT))
    values, best = (
        [chips(plan, deals, seat, responds).sum() for seat in range(3)]
        for responds in (False, True)
    )
    return values, np.subtract(best, values)


@pytest.fixture(autouse=True, scope="module")
def a_kernel_of_its_own():
    with pytest.MonkeyPatch.context() as patch:
        learn = numba.njit(sweep.learn.py_func, _nrt=False, error_model="numpy")
        patch.setattr(cfr, "learn", learn)
        patch.setattr(sweep, "learn", learn)
        for replacement in (observe, terminal_values, make_own_move):
            patch.setattr(sweep, replacement.__name__, replacement)
        yield


@pytest.mark.slow
def test_with_exact_beliefs_it_finds_an_equilibrium_of_the_known_family():
    """In those, seat 2 loses 1/48, and seat 1 from 1/48 to 1/32."""
    values, gains = solved(np.array(list(permutations(CARDS, 3))), True)
    assert gains.max() < 0.003
    assert (
        values[1] == pytest.approx(-1 / 48, abs=0.002)
        and -1 / 32 - 0.002 < values[0] < -1 / 48 + 0.002
    )


@pytest.mark.slow
def test_with_its_own_beliefs_it_comes_within_a_twentieth_of_the_ante():
    assert solved(np.array(list(permutations(CARDS, 3))), False)[1].mean() < 0.05


@pytest.mark.slow
def test_its_own_beliefs_are_exact_where_each_player_draws_from_a_deck_of_their_own():
    assert solved(np.array(list(product(CARDS, repeat=3))), False)[1].max() < 0.002
