"""What one seat should believe of the others' hands, as it walks down the betting. Both learning and responding use it.

Card removal between any two players is exact. Among more it is approximate: a move changes the mover's range, and
each other player's range is then weighed by how likely the move is when that player holds those cards.

A private show fits too. Its loser is out, so what the two saw no longer matters, and the winner's range is weighed
by its chance of having won.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from ....engine.arrays import Array
from ....engine.dealing import draw_address, random_bits
from ....engine.numba_ext.jit import i64, kernel_helper, u64
from ....engine.numba_ext.vectors import (
    VECTOR_WIDTH,
    Vector,
    broadcast,
    load,
    positive_mask,
    store,
    vector_rows,
    vector_sum,
)
from ...rules.hand import NOBODY
from ...rules.moves import ASKER_OUT, RIVAL_OUT, SHOW, move_code
from ...rules.seats import has_bit, lowest_bit
from ...strategy import compiled_rules  # noqa: F401  (it lets kernels call `has`)
from .game import MultiwayGame, advance, capped, offer, prize, tie_factor

RANGE, WEAKER, TIED = range(3)
TINY = 1e-15  # keeps divisors above zero
_NEGLIGIBLE = 1e-9  # dropped from a range, before it turns subnormal and slow
_NODES = (0.21132486540518713, 0.7886751345948129)  # of two-point Gauss quadrature


class DealModel(NamedTuple):
    chance: Array  # [group]
    together: Array  # [group, group]: how many times as likely two players are to hold them as if independent
    levels: Array  # the first group of each level, weakest first, and then the number of groups

    @classmethod
    def of(cls, ways: Array, level: Array) -> "DealModel":
        """`ways[group, group]` counts the deals to two players. Groups are sorted by `level`; the higher wins."""
        spare, chance = VECTOR_WIDTH - len(level), ways.sum(axis=1) / ways.sum()
        together = vector_rows(VECTOR_WIDTH)
        together[: len(level), : len(level)] = ways / ways.sum() / np.outer(chance, chance)
        levels = np.append(np.unique(level, return_index=True)[1], len(level))
        return cls(np.pad(chance, (0, spare)).astype(np.float32), together, levels)


class Traversal(NamedTuple):
    """One thread's place in the game, as `seat` sees it. The arrays from `line` to `values` are by depth."""

    seat: int
    deals: DealModel
    line: Array
    beliefs: Array  # [seat, 3, group]: its RANGE, and the chance that it is WEAKER than, or TIED with, each group
    moves: Array
    chances: Array  # [move, group]
    values: Array  # [move, group]
    result: Array  # [group]: the value at the root
    running: Array  # working space

    @classmethod
    def at_root(
        cls, game: MultiwayGame, deals: DealModel, seat: int, reach: Array | None = None
    ) -> "Traversal":
        """`reach[seat, group]` is the chance that a seat comes to the root with that group."""
        depths = game.max_depth + 2
        beliefs = vector_rows(depths, game.players, 3)
        ranges = deals.chance.astype(float) * (
            np.ones((game.players, 1)) if reach is None else reach
        )
        ranges[seat] = deals.chance
        ranges /= ranges.sum(axis=1, keepdims=True)
        leaves = (ranges[:, :, None] * deals.together).sum(axis=1)
        level = np.searchsorted(deals.levels, np.arange(VECTOR_WIDTH), "right")
        for other in range(game.players):
            held = ranges[other] * np.delete(leaves, [other, seat], axis=0).prod(axis=0)
            met = held[:, None] * deals.together
            shares = [
                (met * which).sum(axis=0)
                for which in (level[:, None] < level, level[:, None] == level)
            ]
            beliefs[0, other] = held, *(shares / (met.sum(axis=0) + TINY))
        chances, values = vector_rows(2, depths, game.max_moves)
        moves, running = np.zeros((depths, game.max_moves), np.int64), vector_rows(VECTOR_WIDTH + 1)
        line, result = np.repeat(game.root, depths), vector_rows()
        return cls(seat, deals, line, beliefs, moves, chances, values, result, running)

    @property
    def worth(self) -> float:
        """The seat's chips from the root on, as the last walk found them."""
        return math.fsum(self.result * self.deals.chance)


@kernel_helper
def has_ended(walk: Traversal, depth: int) -> bool:
    return walk.line[depth].seat == NOBODY or not has_bit(walk.line[depth].live, walk.seat)


@kernel_helper
def is_own_turn(walk: Traversal, depth: int) -> bool:
    return bool(walk.line[depth].seat == walk.seat and walk.line[depth].rival == NOBODY)


@kernel_helper
def list_options(game: MultiwayGame, walk: Traversal, depth: int, is_held: bool) -> int:
    """Fill in the walk's moves and chances as `offer` does, or else the two outcomes of a show."""
    if walk.line[depth].rival == NOBODY:
        return offer(game, walk.line[depth], is_held, walk.moves[depth], walk.chances[depth])
    walk.moves[depth, 0], walk.moves[depth, 1] = (
        move_code(SHOW, ASKER_OUT),
        move_code(SHOW, RIVAL_OUT),
    )
    store(walk.chances[depth, 0], broadcast(0.5))
    store(walk.chances[depth, 1], broadcast(0.5))
    return 2


@kernel_helper
def terminal_values(game: MultiwayGame, walk: Traversal, depth: int) -> Vector:
    """At the end, a pot at a time. Each is what the seat would win no more, were those capped at it stronger."""
    at, value, contenders = walk.line[depth], broadcast(0), walk.line[depth].live
    chips = (
        prize(game, walk.line, depth, walk.seat, i64(0), i64(0))
        if has_bit(contenders, walk.seat)
        else 0
    )
    while chips:
        left = contenders & ~capped(game, at, contenders)
        above = (
            prize(game, walk.line, depth, walk.seat, at.live & ~left, i64(0))
            if has_bit(left, walk.seat)
            else 0
        )
        value += _share_of_pot(game, walk, depth, contenders) * (chips - above)
        chips, contenders = above, left
    return value


@kernel_helper
def _share_of_pot(game: MultiwayGame, walk: Traversal, depth: int, contenders: int) -> Vector:
    """It is the integral, for x from 0 to 1, of the product of each other's WEAKER + x TIED."""
    low = high = broadcast(0.5)
    for other in range(game.players):
        if other != walk.seat and has_bit(contenders, other):
            weaker, tied = (
                load(walk.beliefs[depth, other, WEAKER]),
                load(walk.beliefs[depth, other, TIED]),
            )
            tied *= tie_factor(game, walk.line[depth], walk.seat, other)
            low, high = low * (weaker + tied * _NODES[0]), high * (weaker + tied * _NODES[1])
    return low + high


@kernel_helper
def make_own_move(game: MultiwayGame, walk: Traversal, depth: int, move: int) -> int:
    """Returns its cost."""
    advance(game, walk.line, depth, walk.moves[depth, move])
    for seat in range(game.players):
        if has_bit(walk.line[depth + 1].live, seat):
            for part in range(3):
                store(walk.beliefs[depth + 1, seat, part], load(walk.beliefs[depth, seat, part]))
    return int(walk.line[depth + 1].paid[walk.seat] - walk.line[depth].paid[walk.seat])


@kernel_helper
def averaged_if_blind(walk: Traversal, depth: int, value: Vector) -> Vector:
    """Before a player looks, all hands are worth their mean."""
    return (
        broadcast(vector_sum(value * load(walk.deals.chance))) if walk.line[depth].blind else value
    )


@kernel_helper
def movers_range(walk: Traversal, depth: int) -> tuple[Vector, Vector]:
    """The range of the seat to move, and how well each group in another's hand fits with it."""
    row = walk.beliefs[depth, walk.line[depth].seat, RANGE]
    held = load(row) / (vector_sum(load(row)) + TINY)
    store(row, held)
    return held, _fit(walk.deals, row) + TINY


@kernel_helper
def _fit(deals: DealModel, held: Array) -> Vector:
    fit, groups = broadcast(0), positive_mask(load(held))
    while groups:
        group, groups = u64(lowest_bit(groups)), groups & groups - 1
        fit += load(deals.together[group]) * held[group]
    return fit


@kernel_helper
def move_probability(walk: Traversal, depth: int, move: int, moved: Vector) -> float:
    """Of another seat's move, made with the range `moved`, or of a show's outcome.

    The seat's own show is followed only where it wins, and `observe` then says how likely that is.
    """
    at = walk.line[depth]
    if at.rival == NOBODY:
        return float(vector_sum(moved))
    if walk.seat == at.seat or walk.seat == at.rival:
        return 1.0 if (walk.seat == at.seat) == (move == 1) else 0.0
    asker = walk.beliefs[depth, at.seat, RANGE]
    wins = float(
        vector_sum(load(asker) * load(walk.beliefs[depth, at.rival, WEAKER]))
        / (vector_sum(load(asker)) + TINY)
    )
    return min(wins, 1.0) if move == 1 else max(1 - wins, 0.0)


@kernel_helper
def _observe_show(game: MultiwayGame, walk: Traversal, depth: int, move: int) -> Vector:
    at, after = walk.line[depth], walk.beliefs[depth + 1]
    winner, loser = (at.seat, at.rival) if move == 1 else (at.rival, at.seat)
    wins = load(walk.beliefs[depth, loser, WEAKER]) + load(walk.beliefs[depth, loser, TIED]) * (
        1.0 * (winner == at.rival)
    )
    make_own_move(game, walk, depth, move)
    held = load(after[winner, RANGE]) * wins
    if winner == walk.seat:
        store(after[winner, RANGE], held)
        return wins
    held = held / (vector_sum(held) + TINY)
    store(after[winner, RANGE], held * (held > _NEGLIGIBLE))
    _meet(walk.deals, after[winner], walk.running)
    return broadcast(1)


@kernel_helper
def observe(
    game: MultiwayGame, walk: Traversal, depth: int, move: int, held: Vector, fit: Vector
) -> Vector:
    """See another seat's move, made with the range `held`. Returns how many times as likely each group makes it."""
    if walk.line[depth].rival != NOBODY:
        return _observe_show(game, walk, depth, move)
    advance(game, walk.line, depth, walk.moves[depth, move])
    mover, before, after = walk.line[depth].seat, walk.beliefs[depth], walk.beliefs[depth + 1]
    held = held / vector_sum(held)
    store(after[mover, RANGE], held * (held > _NEGLIGIBLE))
    if has_bit(walk.line[depth + 1].live, mover):
        likelihood = _meet(walk.deals, after[mover], walk.running) / fit
    else:
        likelihood = _fit(walk.deals, after[mover, RANGE]) / fit
    for seat in range(game.players):
        if seat != mover and has_bit(walk.line[depth].live, seat):
            store(after[seat, RANGE], load(before[seat, RANGE]) * likelihood)
            store(after[seat, WEAKER], load(before[seat, WEAKER]))
            store(after[seat, TIED], load(before[seat, TIED]))
    return likelihood


@kernel_helper
def _meet(deals: DealModel, belief: Array, running: Array) -> Vector:
    """Work out WEAKER and TIED from RANGE, and return how well each group fits with it."""
    fit = broadcast(0)
    for level in range(len(deals.levels) - 1):
        for group in range(u64(deals.levels[level]), u64(deals.levels[level + 1])):
            if belief[RANGE, group]:
                fit += load(deals.together[group]) * belief[RANGE, group]
        store(running[level + 1], fit)
    for level in range(len(deals.levels) - 1):
        for group in range(u64(deals.levels[level]), u64(deals.levels[level + 1])):
            belief[WEAKER, group], belief[TIED, group] = (
                running[level, group],
                running[level + 1, group],
            )
    scale = broadcast(1) / (fit + TINY)
    store(belief[TIED], (load(belief[TIED]) - load(belief[WEAKER])) * scale)
    store(belief[WEAKER], load(belief[WEAKER]) * scale)
    return fit


@kernel_helper
def uniform(key: Any) -> float:
    return float(key >> u64(11)) / 2.0**53


@kernel_helper
def key_after(key: Any, move: int) -> Any:
    """Only the other seats' moves change the key, so that a seat's own moves are compared on the same luck."""
    return random_bits(key, draw_address(0, 0, move))
