"""For `winner`: the probability that a player ends a match below one rival.

That is the *race* between the two. It is tabulated for each pair of levels on which they could end
this hand, from their totals and an estimate of how many hands are to come.
"""

from typing import Any, NamedTuple

import numpy as np

from ....engine.arrays import Array
from ....engine.numba_ext.jit import kernel_helper
from ...strategy.winner_tables import LEVELS, ScoreDistributions
from .prospects import fast_max, fast_min

f32: Any = np.float32

_OVERSHOOT = f32(0.8)  # hands to add to a match's length, as the last one goes past the target
_MIN_MEAN_SCORE = 0.01  # under house rules a hand's mean score may be zero or less

RaceTable = Any  # a record of the type `RACE_TABLE`

RACE_TABLE = np.dtype(
    [
        # By [LEVELS * the rival's level + the player's level]: how likely the player is to win.
        ("wins", np.float32, (LEVELS * LEVELS,)),
        # By the level of each of the two: `_sharpness` if that one has the highest total.
        ("sharpness", np.float32, (LEVELS,)),
        ("rival_sharpness", np.float32, (LEVELS,)),
    ],
    align=True,
)


class MatchState(NamedTuple):
    """Where the matches stand before this hand. A single hand has no totals and no hands left."""

    totals: Array  # [seat, hand]
    target: int
    hands_left: int  # at most, after this one


class _Race(NamedTuple):
    """The totals, before this hand, that decide whether one player ends a match below a rival."""

    total: Any
    rival_total: Any
    highest_other: Any  # among the remaining players, as expected after this hand


@kernel_helper
def update_races(
    tables: ScoreDistributions, match: MatchState, hand: int, player: int, rival: int, races: Array
) -> None:
    """Tabulate one seat's race against a rival in `races[0]`, and the rival's in any `races[1]`.

    Call it for each hand in order. The tables are kept while the totals stay the same, as they do
    in all the rollouts of one position.
    """
    has_changed = hand == 0
    for seat in range(len(match.totals)):
        has_changed |= match.totals[seat, hand] != match.totals[seat, hand - 1]
    if has_changed:
        race = _race_of(tables, match, hand, player, rival)
        for side in range(len(races)):
            _tabulate_race(race, tables, match, races[side])
            race = _Race(race.rival_total, race.total, race.highest_other)


@kernel_helper
def _race_of(
    tables: ScoreDistributions, match: MatchState, hand: int, player: int, rival: int
) -> _Race:
    """Return the totals of two seats.

    Each other seat is taken to score the mean in this hand, but not to reach the target.
    """
    total = f32(0)
    rival_total = f32(0)
    highest_other = f32(-np.inf)
    for seat in range(len(match.totals)):
        seat_total = f32(match.totals[seat, hand])
        if seat == player:
            total = seat_total
        elif seat == rival:
            rival_total = seat_total
        else:
            expected = fast_min(seat_total + f32(tables.mean), f32(match.target - 1))
            highest_other = fast_max(highest_other, expected)
    return _Race(total, rival_total, highest_other)


@kernel_helper
def _tabulate_race(
    race: _Race, tables: ScoreDistributions, match: MatchState, table: RaceTable
) -> None:
    """Fill `table.wins` with the probabilities of ending the match with the lower total.

    The hands to come move the gap between the two by a roughly normal amount. A tie counts as half.
    """
    scores = tables.scores
    for level in range(LEVELS):
        highest = fast_max(race.total + scores[level], race.highest_other)
        table.sharpness[level] = _sharpness(tables, match, highest)
        table.rival_sharpness[level] = _sharpness(tables, match, race.rival_total + scores[level])
    for rival_level in range(LEVELS):
        tying_score = race.rival_total + scores[rival_level] - race.total
        rival_sharpness = table.rival_sharpness[rival_level]
        for level in range(LEVELS):
            # The highest total ends the match, and it has the greater sharpness.
            sharpness = fast_max(table.sharpness[level], rival_sharpness)
            lead = tying_score - scores[level]
            table.wins[LEVELS * rival_level + level] = _biweight_cdf(lead * sharpness)


@kernel_helper
def _sharpness(tables: ScoreDistributions, match: MatchState, highest: Any) -> Any:
    """Return 1 over the lead that is as good as safe, when `highest` is the highest total.

    With no hands to come, a lead of one point is safe.
    """
    below_target = f32(match.target) - highest
    hands_to_target = below_target / f32(fast_max(tables.mean, _MIN_MEAN_SCORE)) + _OVERSHOOT
    # Multiplying by the comparison gives 0 once the target is reached, without a branch.
    hands_to_come = fast_min(hands_to_target, f32(match.hands_left)) * f32(below_target > 0)
    # The gap between two players has twice the variance of a hand. The biweight kernel has a
    # variance of 1/7, so its edge lies √7 standard deviations out.
    safe_lead = f32(tables.deviation) * np.sqrt(f32(2 * 7) * hands_to_come)
    return f32(1) / fast_max(safe_lead, f32(1))


@kernel_helper
def _biweight_cdf(z: Any) -> Any:
    """Return the distribution function of the biweight density, 15/16 (1 - z²)² on [-1, 1].

    It is close to a normal distribution, and needs no exponential.
    """
    z = fast_max(fast_min(z, f32(1)), f32(-1))
    return f32(0.5) + z * (f32(15 / 16) + z * z * (f32(-10 / 16) + z * z * f32(3 / 16)))
