"""`winner`, the strategy that plays to win the hand or the match.

planning.py finds the move with the least expected *loss*, given a loss for each final score and a
*price* for each rank that could be left on the pile. This module works out those two.

A *level* is one of the LEVELS likeliest final scores (strategy/winner_tables.py). The loss at a
level is minus the probability of winning with it, which is estimated in three steps:

1. Each opponent's face-up cards give a distribution over that opponent's level.
2. A pair of levels gives the probability of finishing ahead of that opponent. In a single hand
   that is 1, 1/2 or 0. In a match it depends on the totals and the hands to come (races.py).
3. The opponents are treated as independent, so the probabilities of beating each are multiplied.

The price of a discard is the probability that the next player, when offered that card, takes away
a win that `winner` would otherwise have had. It comes from two sums:

    stake[our level]     the probability of ending there and beating all but the next player
    threat[their level]  the sum of the stake that the next player beats by ending there
    price[rank]          the mean of the threat, over their levels with that rank on the pile
"""

from typing import NamedTuple

import numpy as np

from ....engine.arrays import Array, Scratch
from ....engine.numba_ext.jit import kernel
from ....engine.numba_ext.side_by_side import KernelCall
from ....engine.numba_ext.weighted_sum import weighted_row_sum
from ...strategy.winner_tables import LEVELS, PADDED_RANKS, ScoreDistributions, WinnerPolicy
from .observation import TurnContext, own_positions, read_opponents, reading_call
from .planning import choose_moves, search_call
from .prospects import LevelLosses
from .races import RACE_TABLE, MatchState, update_races

_LOSS_PER_POINT = np.float32(1e-5)  # so that it still plays for a low score when the win is settled

_WINS_SPACE = Scratch(np.float32)
_STAKE_SPACE = Scratch(np.float32)
_PRICE_SPACE = Scratch(np.float32)
_PRODUCT_SPACE = Scratch(np.float32)
_RACE_SPACE = Scratch(RACE_TABLE)


class _Estimates(NamedTuple):
    """What is known of the hands, as the opponents are included one by one."""

    wins: Array  # [hand, level]: the probability of beating all the opponents so far
    stake: Array  # [hand, level]: the probability of that level, times `wins`
    price: Array  # [hand, rank]


def decide(
    winner: WinnerPolicy, match: MatchState, blocks: Array, hands: int, context: TurnContext
) -> None:
    """Fill `on_top` and `on_drawn` in the first `hands` lanes of the blocks."""
    wins = _WINS_SPACE(hands, LEVELS)
    stake = _STAKE_SPACE(hands, LEVELS)
    price = _PRICE_SPACE(hands, PADDED_RANKS)
    wins.fill(1)
    # In its default mode, `take` would go through a buffer.
    winner.own[context.turn].take(own_positions(blocks, hands), axis=0, out=stake, mode="clip")
    if context.is_last_step:
        price.fill(0)
    _include_opponents(
        winner.distributions,
        match if len(match.totals) else None,
        context.step % context.players,
        read_opponents(winner.model, winner.tells, blocks, hands, context, context.players - 1),
        not context.is_last_step,
        _Estimates(wins, stake, price),
        _RACE_SPACE(2),
        _PRODUCT_SPACE(2, LEVELS),
    )
    loss = np.subtract(_LOSS_PER_POINT * winner.distributions.scores, wins, out=wins)
    losses = LevelLosses(loss, winner.level, winner.own_by_new_rank[context.turn])
    choose_moves(winner.model, losses, price, blocks, context)


def kernel_calls(
    winner: WinnerPolicy, match: MatchState, blocks: Array, context: TurnContext
) -> list[KernelCall]:
    """Return the calls of kernels that `decide` makes."""
    by_level = _WINS_SPACE(1, LEVELS)
    price = _PRICE_SPACE(1, PADDED_RANKS)
    reading = reading_call(winner.model, winner.tells, blocks, context)
    race = (winner.distributions, match if len(match.totals) else None, 0, reading.arguments[-1])
    memory = (_Estimates(by_level, by_level, price), _RACE_SPACE(2), by_level)
    losses = LevelLosses(by_level, winner.level, winner.own_by_new_rank[context.turn])
    return [
        reading,
        KernelCall(_include_opponents, (*race, True, *memory)),
        search_call(winner.model, losses, price, blocks, context),
    ]


@kernel
def _include_opponents(
    tables: ScoreDistributions,
    match: MatchState | None,
    us: int,
    public_rows: Array,
    offers_discard: bool,
    estimates: _Estimates,
    races: Array,
    products: Array,
) -> None:
    """Multiply `wins` and `stake` by the probability of beating each opponent, and set `price`.

    `us` is the seat of `winner`, and `public_rows[opponent, hand]` starts with the next player.
    `match` is None for single hands. `races[2]` and `products[2, level]` are working memory.
    """
    wins, stake, price = estimates
    threat = products[1]
    players = len(public_rows) + 1
    # LLVM vectorises a loop up to `levels`, but would leave one up to `LEVELS` scalar.
    hands, levels = wins.shape
    # The next player comes last, when the stake against all the others is known.
    for distance in range(players - 1, 0, -1):
        them = (us + distance) % players
        rows = public_rows[distance - 1]
        sets_price = distance == 1 and offers_discard
        for hand in range(hands):
            # `weighted_row_sum(v, m, out, columns, rows)` sets `out` to the product `v @ m`.
            if match is None:
                they_beat_us = tables.hand_race
                ahead = tables.ahead[rows[hand]]
            else:
                update_races(tables, match, hand, us, them, races[: 2 if sets_price else 1])
                we_beat_them = races[0].wins
                they_beat_us = races[1].wins[:]
                ahead = products[0]
                weighted_row_sum(tables.public[rows[hand]], we_beat_them, ahead, LEVELS, LEVELS)
            if sets_price:
                weighted_row_sum(stake[hand], they_beat_us, threat, LEVELS, LEVELS)
                their_levels = tables.public_by_pile[rows[hand]]
                weighted_row_sum(threat, their_levels, price[hand], PADDED_RANKS, LEVELS)
            for level in range(levels):
                wins[hand, level] *= ahead[level]
                stake[hand, level] *= ahead[level]
