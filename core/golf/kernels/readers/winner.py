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
from ...strategy.expert import FIRST_UP
from ...strategy.winner import LEVELS, Odds, Winner
from .planning import best_move
from .prospects import COUNTING_FROM, Aim, blend
from .reading import Sight, count_unseen, read_seat, sight_of

f32: Any = np.float32

WORK_SHAPE = (2 * LEVELS + 8, LEVELS)

_PER_POINT = f32(1e-5)  # where winning is settled either way, it still plays for a low score


class Match(NamedTuple):
    """Where the match stands. A single hand is the last of a match with no totals."""

    totals: Array  # [seat, hand]
    target: int
    hands_left: int  # at most, after this one


@kernel
def decide(
    winner: Winner,
    blocks: Array,
    hands: int,
    step: int,
    table: tuple[int, int, int],
    space: Array,
    match: Match,
    work: Array,
) -> None:
    """Fill `on_top` and `on_drawn`. `table` is the players, the copies of each rank, and `peek`."""
    odds, notes, players = winner.odds, space[0], table[0]
    turn, aim = step // players, Aim(work[-1], odds.level, odds.raising, work[-2])
    for first in range(0, hands, LANES):
        block = blocks[first // LANES]
        sight = sight_of(block, step, players, table[1], table[2])
        for lane in range(min(LANES, hands - first)):
            count_unseen(sight, lane, turn >= COUNTING_FROM, notes.unseen)
            _take_aim(sight, winner, match, first + lane, aim, work, notes)
            position, top = i64(sight.position[lane]), sight.top[step, lane]
            block.on_top[lane] = best_move(winner.model, aim, turn, position, top, notes)
            block.on_drawn[lane] = notes.reply[block.drawn[lane]]


@helper
def _take_aim(sight: Sight, winner: Winner, match: Match, hand: int, aim: Aim, work: Array, notes: Block) -> None:
    """Fill `aim.loss` and `notes.price`."""
    odds, lane, wins = winner.odds, hand % LANES, aim.loss
    turn, seat = divmod(sight.step, sight.players)
    ahead, behind, beats, stake = work[:LEVELS], work[LEVELS : 2 * LEVELS], work[-3], work[-4]
    mine = odds.own[FIRST_POSITION[turn] + sight.position[lane]]
    is_fresh = len(match.totals) > 0 or hand == 0  # with no totals, one pair of tables serves every hand
    for level in range(len(wins)):
        wins[level] = 1
    for distance in range(sight.players - 1, 0, -1):  # the next player comes last, when the rest is known
        other = (seat + distance) % sight.players
        row, remembered = read_seat(sight, winner.model, other, lane)
        is_done, is_next = row >= FIRST_UP[SLOTS], distance == 1
        if is_fresh:
            _race(odds, match, hand, seat, other, ahead, work[-5], work[-6])
            if is_next and not is_done:
                _race(odds, match, hand, other, seat, behind, work[-5], work[-6])
        if is_done:
            beats = ahead[odds.level[row - FIRST_UP[SLOTS]]]
        else:
            beats = work[-3]
            blend(odds.others[row, remembered], ahead, beats)
        if is_next:
            for level in range(len(wins)):
                stake[level] = mine[level] * wins[level]
            if not is_done:
                blend(stake, behind, work[-5])
                blend(work[-5], odds.offered[row, remembered], aim.by_rank)
            for rank in range(UNSEEN):
                notes.price[rank] = 0.0 if is_done else aim.by_rank[rank]
        for level in range(len(wins)):
            wins[level] *= beats[level]
    for level in range(len(wins)):
        aim.loss[level] = _PER_POINT * odds.scores[level] - wins[level]


@helper
def _race(odds: Odds, match: Match, hand: int, one: int, other: int, out: Array, own: Array, theirs: Array) -> None:
    """`out[other's level, one's level]`: the chance that `one` ends the match below `other`; half for a tie.

    The hands to come move the gap between them by a roughly normal amount. The highest total says how many come.
    """
    first = second = f32(0)
    highest = f32(-np.inf)
    for seat in range(len(match.totals)):
        total = f32(match.totals[seat, hand])
        if seat == one:
            first = total
        elif seat == other:
            second = total
        else:
            highest = max(highest, min(total + f32(odds.mean), f32(match.target - 1)))
    for level in range(len(own)):
        own[level] = _sharpness(odds, match, max(first + odds.scores[level], highest))
        theirs[level] = _sharpness(odds, match, second + odds.scores[level])
    for row in range(len(out)):
        lead, least, chances = second + odds.scores[row] - first, theirs[row], out[row]
        for level in range(len(chances)):
            sharpness = own[level] if own[level] > least else least
            chances[level] = _bell_below((lead - odds.scores[level]) * sharpness)


@helper
def _sharpness(odds: Odds, match: Match, highest: Any) -> Any:
    """One over the lead that is as good as safe, once the highest total is that."""
    hands = min((f32(match.target) - highest) / f32(max(odds.mean, 0.01)) + f32(0.5), f32(match.hands_left))
    safe = f32(odds.deviation) * np.sqrt(f32(2 * 7) * max(hands, f32(0)))  # two players; the bell's variance is 1/7
    return f32(1) / max(safe, f32(1)) if highest < match.target else f32(1)


@helper
def _bell_below(z: Any) -> Any:
    """The area to the left of z under the bell (1 - z²)², which is near a normal curve and needs no exponential."""
    z = z if z > f32(-1) else f32(-1)
    z = z if z < f32(1) else f32(1)
    return f32(0.5) + z * (f32(15 / 16) + z * z * (f32(-10 / 16) + z * z * f32(3 / 16)))
