"""`winner`: its loss is the chance of not winning, and a discard costs what it takes off that chance.

The chance of winning is taken as the product of the chances of finishing ahead of each opponent. A level is a
final score, as in winner_tables.py. These rows of the notes are indexed by our own level:

    ahead    the chance of finishing ahead of one opponent
    wins     the chance of finishing ahead of all the opponents so far
    stake    the chance of ending on that level and doing so

`threat`, by the next player's level, is how much of that stake they take away by ending there.
"""

from typing import Any, NamedTuple

import numpy as np

from ....engine.arrays import Array
from ....engine.lanes import LANES, Block
from ....engine.numba_ext.jit import i64, kernel, kernel_helper
from ....engine.numba_ext.weighted_sum import weighted_row_sum
from ...rules.positions import FIRST_POSITION, UNKNOWN_RANK
from ...rules.settings import SLOTS
from ...strategy.expert_tables import FIRST_UP
from ...strategy.winner_tables import LEVELS, PADDED_RANKS, ScoreDistributions, WinnerPolicy
from .observation import Observation, TurnContext, count_unseen, observation_of, read_seat
from .planning import best_move
from .prospects import COUNTING_FROM, Aim, less, more

f32: Any = np.float32

_PER_POINT = f32(1e-5)  # where winning is settled either way, it still plays for a low score
_OVERSHOOT = f32(0.8)  # hands; the last one goes past the target


class MatchState(NamedTuple):
    """Where the match stands. A single hand is the last of a match with no totals."""

    totals: Array  # [seat, hand]
    target: int
    hands_left: int  # at most, after this one


class _Race(NamedTuple):
    """The match totals, before this hand, that decide whether one player ends below a rival."""

    total: Any
    rival_total: Any
    highest_other: Any  # as it is expected to be after this hand


@kernel
def decide(
    winner: WinnerPolicy,
    match: MatchState,
    blocks: Array,
    hands: int,
    moment: TurnContext,
    space: Array,
) -> None:
    """Fill `on_top` and `on_drawn`."""
    notes, turn, aim = (
        space[0],
        moment.step // moment.players,
        Aim(winner.distributions.level, winner.distributions.raising),
    )
    for first in range(0, hands, LANES):
        block = blocks[first // LANES]
        sight = observation_of(block, moment)
        for lane in range(min(LANES, hands - first)):
            position, top = i64(sight.position[lane]), sight.top[moment.step, lane]
            count_unseen(sight, lane, turn >= COUNTING_FROM, notes.unseen)
            _take_aim(
                sight,
                winner,
                winner.distributions.own[FIRST_POSITION[turn] + position],
                match,
                first + lane,
                notes,
            )
            block.on_top[lane] = best_move(winner.model, aim, turn, position, top, notes)
            block.on_drawn[lane] = notes.reply[block.drawn[lane]]


@kernel_helper
def _take_aim(
    sight: Observation,
    winner: WinnerPolicy,
    own_odds: Array,
    match: MatchState,
    hand: int,
    notes: Block,
) -> None:
    """Fill `notes.loss` for each level and `notes.price` for each discard. `own_odds` is the chance of each level."""
    scores = (
        winner.distributions.scores
    )  # a loop to its length is vectorised; one to LEVELS would be left scalar
    for level in range(len(scores)):
        notes.wins[level], notes.stake[level] = 1, own_odds[level]
    for rank in range(UNKNOWN_RANK):
        notes.by_rank[rank] = 0
    for distance in range(
        sight.players - 1, 0, -1
    ):  # the next player comes last, when the stake is known
        _face_opponent(sight, winner, distance, match, hand, notes)
    for rank in range(UNKNOWN_RANK):
        notes.price[rank] = notes.by_rank[rank]
    for level in range(len(scores)):
        notes.loss[level] = _PER_POINT * scores[level] - notes.wins[level]


@kernel_helper
def _face_opponent(
    sight: Observation,
    winner: WinnerPolicy,
    distance: int,
    match: MatchState,
    hand: int,
    notes: Block,
) -> None:
    """Allow for the opponent so many seats on. If our discard is offered to them, price it in `notes.by_rank`."""
    odds, us, them = (
        winner.distributions,
        sight.step % sight.players,
        (sight.step + distance) % sight.players,
    )
    row, told, remembered = read_seat(sight, winner.model, odds.tells, them, hand % LANES)
    tables_are_stale = (
        len(match.totals) > 0 or hand == 0
    )  # with no totals, the first hand's serve for all
    if distance == 1 and row < FIRST_UP[SLOTS]:  # they are next, and have a turn left
        if tables_are_stale:
            _tabulate(_race_of(odds, match, hand, them, us), odds, match, notes.they_beat_us, notes)
        weighted_row_sum(notes.stake, notes.they_beat_us, notes.threat, LEVELS, LEVELS)
        weighted_row_sum(
            notes.threat, odds.offered[row, told, remembered], notes.by_rank, PADDED_RANKS, LEVELS
        )
    if tables_are_stale:
        _tabulate(_race_of(odds, match, hand, us, them), odds, match, notes.we_beat_them, notes)
    weighted_row_sum(
        odds.others[row, told, remembered], notes.we_beat_them, notes.ahead, LEVELS, LEVELS
    )
    for level in range(len(odds.scores)):
        notes.wins[level] *= notes.ahead[level]
        notes.stake[level] *= notes.ahead[level]


@kernel_helper
def _race_of(
    odds: ScoreDistributions, match: MatchState, hand: int, player: int, rival: int
) -> _Race:
    total, rival_total, highest_other = f32(0), f32(0), f32(-np.inf)
    for seat in range(len(match.totals)):
        theirs = f32(match.totals[seat, hand])
        if seat == player:
            total = theirs
        elif seat == rival:
            rival_total = theirs
        else:
            highest_other = max(highest_other, min(theirs + f32(odds.mean), f32(match.target - 1)))
    return _Race(total, rival_total, highest_other)


@kernel_helper
def _tabulate(
    race: _Race, odds: ScoreDistributions, match: MatchState, chances: Array, notes: Block
) -> None:
    """Fill `chances[LEVELS * the rival's level + the player's]` with how often the player ends the match lower.

    The hands to come move the gap between them by a roughly normal amount. A tie counts as half.
    """
    scores = odds.scores
    for level in range(len(scores)):
        notes.sharpness[level] = _sharpness(
            odds, match, more(race.total + scores[level], race.highest_other)
        )
        notes.rival_sharpness[level] = _sharpness(odds, match, race.rival_total + scores[level])
    for rival_level in range(LEVELS):
        room = (
            race.rival_total + scores[rival_level] - race.total
        )  # the score that would draw level
        rival_sharpness = notes.rival_sharpness[rival_level]
        for level in range(len(scores)):
            sharpness = more(
                notes.sharpness[level], rival_sharpness
            )  # the highest total ends the match
            chances[LEVELS * rival_level + level] = _bell_below((room - scores[level]) * sharpness)


@kernel_helper
def _sharpness(odds: ScoreDistributions, match: MatchState, highest: Any) -> Any:
    """One over the lead that is as good as safe, once the highest total is that."""
    short = f32(match.target) - highest
    to_the_target = short / f32(max(odds.mean, 0.01)) + _OVERSHOOT
    hands_to_come = less(to_the_target, f32(match.hands_left)) * f32(short > 0)
    safe_lead = f32(odds.deviation) * np.sqrt(
        f32(2 * 7) * hands_to_come
    )  # two players; the bell's variance is 1/7
    return f32(1) / more(safe_lead, f32(1))


@kernel_helper
def _bell_below(z: Any) -> Any:
    """The area to the left of z under the bell (1 - z²)², which is near a normal curve and needs no exponential."""
    z = more(less(z, f32(1)), f32(-1))
    return f32(0.5) + z * (f32(15 / 16) + z * z * (f32(-10 / 16) + z * z * f32(3 / 16)))
