"""`winner`: its loss is the chance of not winning, and a discard costs what it takes off that chance.

The chance of winning is taken as the product of the chances of finishing ahead of each opponent.
"""

from typing import Any, NamedTuple

import numpy as np

from ....engine.arrays import Array
from ....engine.jit import helper, i64, kernel
from ....engine.lanes import LANES, Block
from ...rules.positions import FIRST_POSITION, UNSEEN
from ...rules.settings import SLOTS
from ...strategy.expert import FIRST_UP, Model
from ...strategy.winner import LEVELS, PADDED_RANKS, Odds
from .blending import blend
from .planning import best_move
from .prospects import COUNTING_FROM, Aim
from .reading import Sight, count_unseen, read_seat, sight_of

f32: Any = np.float32

_PER_POINT = f32(1e-5)  # where winning is settled either way, it still plays for a low score


class Match(NamedTuple):
    """Where the match stands. A single hand is the last of a match with no totals."""

    totals: Array  # [seat, hand]
    target: int
    hands_left: int  # at most, after this one


@kernel
def decide(
    model: Model,
    odds: Odds,
    match: Match,
    blocks: Array,
    hands: int,
    step: int,
    table: tuple[int, int, int],
    space: Array,
) -> None:
    """Fill `on_top` and `on_drawn`. `table` is the players, the copies of each rank, and `peek`."""
    notes, turn, aim = space[0], step // table[0], Aim(odds.level, odds.raising)
    for first in range(0, hands, LANES):
        block = blocks[first // LANES]
        sight = sight_of(block, step, table[0], table[1], table[2])
        for lane in range(min(LANES, hands - first)):
            position, top = i64(sight.position[lane]), sight.top[step, lane]
            count_unseen(sight, lane, turn >= COUNTING_FROM, notes.unseen)
            _take_aim(sight, model, odds, odds.own[FIRST_POSITION[turn] + position], match, first + lane, notes)
            block.on_top[lane] = best_move(model, aim, turn, position, top, notes)
            block.on_drawn[lane] = notes.reply[block.drawn[lane]]


@helper
def _take_aim(sight: Sight, model: Model, odds: Odds, mine: Array, match: Match, hand: int, notes: Block) -> None:
    """Fill `notes.loss` and `notes.price`. `mine` is the chance of each level before this move."""
    seat, levels = sight.step % sight.players, len(odds.scores)  # a loop of known length would be left scalar
    for level in range(levels):
        notes.wins[level], notes.stake[level] = 1, mine[level]
    for rank in range(UNSEEN):
        notes.by_rank[rank] = 0
    for distance in range(sight.players - 1, 0, -1):  # the next player comes last, when the rest is known
        other = (seat + distance) % sight.players
        row, told, remembered = read_seat(sight, model, odds.tells, other, hand % LANES)
        is_offered = distance == 1 and row < FIRST_UP[SLOTS]
        if len(match.totals) or hand == 0:  # with no totals, one pair of tables serves every hand
            for way in range(1 + is_offered):
                _race(odds, match, hand, other if way else seat, seat if way else other, notes.race[way], notes)
        if is_offered:
            blend(notes.stake, notes.race[1], notes.threat, LEVELS)
            blend(notes.threat, odds.offered[row, told, remembered], notes.by_rank, PADDED_RANKS)
        blend(odds.others[row, told, remembered], notes.race[0], notes.ahead, LEVELS)
        for level in range(levels):
            notes.wins[level] *= notes.ahead[level]
            notes.stake[level] *= notes.ahead[level]
    for rank in range(UNSEEN):
        notes.price[rank] = notes.by_rank[rank]
    for level in range(levels):
        notes.loss[level] = _PER_POINT * odds.scores[level] - notes.wins[level]


@helper
def _race(odds: Odds, match: Match, hand: int, one: int, other: int, out: Array, notes: Block) -> None:
    """`out[other's level and one's level]`: the chance that `one` ends the match below `other`; half for a tie.

    The hands to come move the gap between them by a roughly normal amount. The highest total says how many come.
    """
    scores, first, second, highest = odds.scores, f32(0), f32(0), f32(-np.inf)
    for seat in range(len(match.totals)):
        total = f32(match.totals[seat, hand])
        if seat == one:
            first = total
        elif seat == other:
            second = total
        else:
            highest = max(highest, min(total + f32(odds.mean), f32(match.target - 1)))
    for level in range(len(scores)):
        notes.sharpness[0, level] = _sharpness(odds, match, _more(first + scores[level], highest))
        notes.sharpness[1, level] = _sharpness(odds, match, second + scores[level])
    for row in range(LEVELS):
        lead, least = second + scores[row] - first, notes.sharpness[1, row]
        for level in range(len(scores)):
            out[LEVELS * row + level] = _bell_below((lead - scores[level]) * _more(notes.sharpness[0, level], least))


@helper
def _sharpness(odds: Odds, match: Match, highest: Any) -> Any:
    """One over the lead that is as good as safe, once the highest total is that."""
    short = f32(match.target) - highest
    hands = -_more(-short / f32(max(odds.mean, 0.01)) - f32(0.8), -f32(match.hands_left)) * f32(short > 0)
    safe = f32(odds.deviation) * np.sqrt(f32(2 * 7) * hands)  # two players; the bell's variance is 1/7
    return f32(1) / _more(safe, f32(1))


@helper
def _bell_below(z: Any) -> Any:
    """The area to the left of z under the bell (1 - z²)², which is near a normal curve and needs no exponential."""
    z = _more(z if z < f32(1) else f32(1), f32(-1))
    return f32(0.5) + z * (f32(15 / 16) + z * z * (f32(-10 / 16) + z * z * f32(3 / 16)))


@helper
def _more(one: Any, other: Any) -> Any:
    """`max` spends time on NaNs."""
    return one if one > other else other
