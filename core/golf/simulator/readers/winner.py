"""The kernel of `winner`, the strategy that plays to win the hand or the match.

planning.py finds the move with the least expected *loss*, given a loss for each final score and a
*price* for each rank that could be left on the pile. This module works out those two, in the arrays
that workspace.py describes.

A *level* is one of the LEVELS likeliest final scores (strategy/winner_tables.py). The loss at a
level is minus the probability of winning with it, which is estimated in three steps:

1. Each opponent's face-up cards give a distribution over that opponent's level.
2. A pair of levels gives the probability of finishing ahead of that opponent (`_tabulate_race`).
   In a single hand that is 1, 1/2 or 0. In a match it depends on the totals and the hands to come.
3. The opponents are treated as independent, so the probabilities of beating each are multiplied.

The price of a discard is the probability that the next player, when offered that card, takes away
a win that `winner` would otherwise have had. It comes from two sums:

    stake[our level]     the probability of ending there and beating all but the next player
    threat[their level]  the sum of the stake that the next player beats by ending there
    price[rank]          the mean of the threat, over their levels with that rank on the pile
"""

from typing import Any, NamedTuple

import numpy as np

from ....engine.arrays import Array
from ....engine.lanes import LANES
from ....engine.numba_ext.jit import i64, kernel, kernel_helper
from ....engine.numba_ext.weighted_sum import weighted_row_sum
from ...rules.settings import SLOTS
from ...strategy.winner_tables import LEVELS, PADDED_RANKS, ScoreDistributions, WinnerPolicy
from .observation import Observation, TurnContext, count_unseen, observation_of, read_seat
from .planning import best_move
from .prospects import COUNTING_FROM, LevelTables, fast_max, fast_min
from .workspace import Workspace, numbering_of, rank_count

f32: Any = np.float32

_LOSS_PER_POINT = f32(1e-5)  # so that it still plays for a low score when the win is settled
_OVERSHOOT = f32(0.8)  # hands to add to a match's length, as the last one goes past the target
_MIN_MEAN_SCORE = 0.01  # under house rules a hand's mean score may be zero or less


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


@kernel
def decide(
    winner: WinnerPolicy,
    match: MatchState,
    blocks: Array,
    hands: int,
    context: TurnContext,
    workspaces: Array,
) -> None:
    """Choose the moves of one step, in the first `hands` lanes of the blocks.

    It fills `on_top` and `on_drawn`, as hands.py reads them. `workspaces` holds one `Workspace`.
    """
    work = workspaces[0]
    turn = context.step // context.players
    first_position = numbering_of(work).first_position[turn]
    levels = LevelTables(winner.distributions.level, winner.distributions.own_by_new_rank)
    for first in range(0, hands, LANES):
        block = blocks[first // LANES]
        seen = observation_of(block, context)
        for lane in range(min(LANES, hands - first)):
            position = i64(seen.position[lane])
            top = seen.top[context.step, lane]
            count_unseen(seen, lane, turn >= COUNTING_FROM, work)
            own_distribution = winner.distributions.own[first_position + position]
            _set_losses_and_prices(seen, winner, own_distribution, match, first + lane, work)
            block.on_top[lane] = best_move(winner.model, levels, turn, position, top, work)
            block.on_drawn[lane] = work.reply[block.drawn[lane]]


@kernel_helper
def _set_losses_and_prices(
    seen: Observation,
    winner: WinnerPolicy,
    own_distribution: Array,
    match: MatchState,
    hand: int,
    work: Workspace,
) -> None:
    """Fill `work.loss` for each level, and `work.price` for each discard."""
    # LLVM vectorises a loop up to `len(scores)`, but would leave one up to `LEVELS` scalar.
    scores = winner.distributions.scores
    for level in range(len(scores)):
        work.stake[level] = own_distribution[level]
        work.wins[level] = 1
    for rank in range(rank_count(work)):
        work.by_rank[rank] = 0
    # The next player comes last, when the stake against all the others is known.
    for distance in range(seen.players - 1, 0, -1):
        _include_opponent(seen, winner, distance, match, hand, work)
    for rank in range(rank_count(work)):
        work.price[rank] = work.by_rank[rank]
    for level in range(len(scores)):
        work.loss[level] = _LOSS_PER_POINT * scores[level] - work.wins[level]


@kernel_helper
def _include_opponent(
    seen: Observation,
    winner: WinnerPolicy,
    distance: int,
    match: MatchState,
    hand: int,
    work: Workspace,
) -> None:
    """Multiply `work.wins` and `work.stake` by the probability of beating one opponent.

    That opponent sits `distance` seats after `winner`. If they will be offered `winner`'s
    discard, the price of each rank is first written to `work.by_rank`.
    """
    tables = winner.distributions
    us = seen.step % seen.players
    them = (seen.step + distance) % seen.players
    # What their turns have revealed: their face-up cards, whether they have kept a card that hints
    # at a hidden pair, and how many of the cards that they peeked at are still face down.
    up_row, has_shown_tell, remembered = read_seat(
        seen, winner.model, tables.tells, them, hand % LANES, work
    )
    # Without totals every race is the same, so the tables of the first hand serve for all.
    races_differ = len(match.totals) > 0 or hand == 0
    has_turn_left = up_row < numbering_of(work).first_up[SLOTS]
    if distance == 1 and has_turn_left:
        if races_differ:
            race = _race_of(tables, match, hand, them, us)
            _tabulate_race(race, tables, match, work.they_beat_us, work)
        # `weighted_row_sum(v, m, out, columns, rows)` sets `out` to the product `v @ m`.
        weighted_row_sum(work.stake, work.they_beat_us, work.threat, LEVELS, LEVELS)
        their_levels_by_pile = tables.public_by_pile[up_row, has_shown_tell, remembered]
        weighted_row_sum(work.threat, their_levels_by_pile, work.by_rank, PADDED_RANKS, LEVELS)
    if races_differ:
        race = _race_of(tables, match, hand, us, them)
        _tabulate_race(race, tables, match, work.we_beat_them, work)
    their_levels = tables.public[up_row, has_shown_tell, remembered]
    weighted_row_sum(their_levels, work.we_beat_them, work.ahead, LEVELS, LEVELS)
    for level in range(len(tables.scores)):
        work.wins[level] *= work.ahead[level]
        work.stake[level] *= work.ahead[level]


@kernel_helper
def _race_of(
    tables: ScoreDistributions, match: MatchState, hand: int, player: int, rival: int
) -> _Race:
    """Return the totals of two seats, which are 0 if there is no match.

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
            expected = min(seat_total + f32(tables.mean), f32(match.target - 1))
            highest_other = max(highest_other, expected)
    return _Race(total, rival_total, highest_other)


@kernel_helper
def _tabulate_race(
    race: _Race, tables: ScoreDistributions, match: MatchState, out: Array, work: Workspace
) -> None:
    """Set `out[LEVELS * rival's level + player's level]` to the probability that the player wins.

    That is the probability of ending the match with the lower total. The hands to come move the gap
    between the two by a roughly normal amount. A tie counts as half.
    """
    scores = tables.scores
    for level in range(len(scores)):
        highest = fast_max(race.total + scores[level], race.highest_other)
        work.sharpness[level] = _sharpness(tables, match, highest)
        work.rival_sharpness[level] = _sharpness(tables, match, race.rival_total + scores[level])
    for rival_level in range(LEVELS):
        tying_score = race.rival_total + scores[rival_level] - race.total
        rival_sharpness = work.rival_sharpness[rival_level]
        for level in range(len(scores)):
            # The highest total ends the match, and it has the greater sharpness.
            sharpness = fast_max(work.sharpness[level], rival_sharpness)
            lead = tying_score - scores[level]
            out[LEVELS * rival_level + level] = _biweight_cdf(lead * sharpness)


@kernel_helper
def _sharpness(tables: ScoreDistributions, match: MatchState, highest: Any) -> Any:
    """Return 1 over the lead that is as good as safe, when `highest` is the highest total.

    With no hands to come, a lead of one point is safe.
    """
    below_target = f32(match.target) - highest
    hands_to_target = below_target / f32(max(tables.mean, _MIN_MEAN_SCORE)) + _OVERSHOOT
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
