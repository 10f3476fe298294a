"""The tables that `winner` reasons with: not the mean of each final score, but its odds.

Scores are rounded to the nearest of the LEVELS likeliest, so that the tables have one size under any rules.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ..rules.positions import DOWN_COUNTS, DRAWN, TOP, UNKNOWN_RANK, UP_COUNTS, turn_layout
from ..rules.scoring import rank_values, score_table
from ..rules.settings import DRAW, KEEP, REJECT, SLOTS, TAKE, Rules
from . import expert_tables
from .expert_tables import FIRST_UP, LookaheadModel, rounded
from .induction import (
    UNREACHED_WEIGHT,
    Lookahead,
    expect,
    forward_pass,
    lookahead,
    move_probability_lookup,
    reach_of,
    remembered_cards,
)

LEVELS = 32
PADDED_RANKS = 16  # whole vectors
FIRST_RAISING = (0, DOWN_COUNTS[1])  # for the first two turns; the last two are worked out in play


class ScoreDistributions(NamedTuple):
    """The chance of finishing on each level, for a player who goes on as `lookahead` would."""

    scores: Array  # [level]
    level: Array  # [final hand]
    mean: float  # of a hand's score
    deviation: float
    own: Array  # [position, level]
    raising: Array  # [FIRST_RAISING[turn] + up * DOWN_COUNTS[turn + 1] + the rest, level and rank that goes face up]
    others: Array  # [FIRST_UP[turn] + up, has told, cards remembered, level]: seen from outside; then the final hands
    offered: Array  # [the same three, level and rank on the pile]
    tells: (
        Array  # [FIRST_UP[turn] + up, rank]: to take or keep it suggests that its twin is face down
    )


class WinnerPolicy(NamedTuple):
    model: LookaheadModel
    distributions: ScoreDistributions


def build(rules: Rules, players: int) -> WinnerPolicy:
    solved, reach, points = (
        lookahead(rules, players),
        reach_of(None, rules, players),
        score_table(rules),
    )
    final = reach[SLOTS][:, 0]
    scores, level = _levels(points, final)
    mean = float(rounded(final @ points))
    deviation = float(rounded(np.sqrt(final @ (points - mean) ** 2)))
    forecasts = list(_forecast(solved, level, rules.peek))
    tells = _tells(rules)
    untold = forward_pass(
        solved.policy, solved.values, solved.piles, remembered_cards(rules), tells
    ).reach
    reaches = [
        np.stack([quiet, np.maximum(every - quiet, 0)], axis=1)
        for quiet, every in zip(untold, reach)
    ]
    tables = (
        *_own(forecasts),
        *_from_outside(forecasts, reaches, level, rules.peek),
        np.vstack(tells),
    )
    return WinnerPolicy(
        expert_tables.build(rules, players, 0.0).model,
        ScoreDistributions(scores, level, mean, deviation, *tables),
    )


def _tells(rules: Rules) -> list[Array]:
    """[turn][up, rank]: the cards that are costlier than most, and match none face up."""
    values = rank_values(rules)
    costly = values > values.mean()
    return [
        costly & (turn_layout(turn).up[..., None] != np.arange(UNKNOWN_RANK)).all(axis=1)
        for turn in range(SLOTS)
    ]


def _levels(points: Array, chance: Array) -> tuple[Array, Array]:
    """The score of each level, and the level of each final hand."""
    scores, which = np.unique(points, return_inverse=True)
    likeliest = np.sort(
        scores[np.argsort(-rounded(np.bincount(which, chance)), kind="stable")[:LEVELS]]
    )
    levels = np.pad(likeliest, (0, LEVELS - len(likeliest)), "edge")
    return levels.astype(np.float32), np.abs(points[:, None] - levels).argmin(axis=1).astype(
        np.uint8
    )


class _Forecast(NamedTuple):
    turn: int
    downs: Array  # those that the rules can reach
    facing: Array  # [up, one of `downs`, rank on the pile, level]
    before: Array  # [up, down, level]


def _forecast(solved: Lookahead, level: Array, peek: int) -> Iterator[_Forecast]:
    """Backwards from the last turn. `lookahead` neither mixes nor flips."""
    after = np.eye(LEVELS)[level][:, None]
    for turn in reversed(range(SLOTS)):
        layout = turn_layout(turn)
        downs = np.flatnonzero((layout.down < UNKNOWN_RANK).sum(axis=1) <= peek)
        ups, chance = np.arange(UP_COUNTS[turn])[:, None], solved.values[turn].chance[:, downs]
        odds = partial(move_probability_lookup(solved.policy, turn), ups, downs)
        drawing, taken = np.zeros((*chance.shape[:2], LEVELS)), np.zeros(chance.shape, np.intp)
        after = after.reshape(-1, LEVELS)
        for place in range(SLOTS - turn):
            arrival = (
                layout.raised[:, None] * DOWN_COUNTS[turn + 1] + layout.without[downs, place, None]
            )
            rank = layout.down[downs, place, None]
            old_card = np.where(rank == UNKNOWN_RANK, chance, rank == np.arange(UNKNOWN_RANK))
            turned = expect(chance, odds(DRAWN, REJECT + place))[..., None] * old_card
            drawing += ((chance * odds(DRAWN, KEEP + place) + turned)[:, :, None] @ after[arrival])[
                :, :, 0
            ]
            taken += arrival * (odds(TOP, TAKE + place) > 0)
        drawn = len(after) + np.arange(drawing.size // LEVELS).reshape(*drawing.shape[:2], 1)
        facing = np.vstack([after, drawing.reshape(-1, LEVELS)])[
            np.where(odds(TOP, DRAW) > 0, drawn, taken)
        ]
        after = np.zeros((UP_COUNTS[turn], DOWN_COUNTS[turn], LEVELS))
        pile = (
            solved.piles[turn] * chance + UNREACHED_WEIGHT
        )  # a rank that the player holds is offered less often
        after[:, downs] = ((pile / pile.sum(axis=-1, keepdims=True))[:, :, None] @ facing)[:, :, 0]
        yield _Forecast(turn, downs, facing, after)


def _own(forecasts: list[_Forecast]) -> list[Array]:
    before = [_packed(each.before) for each in reversed(forecasts)]
    raising = [
        _side_by_side(before[turn + 1][turn_layout(turn).raised].transpose(0, 2, 3, 1))
        for turn in range(len(FIRST_RAISING))
    ]
    return [
        np.vstack([each.reshape(-1, each.shape[-1]) for each in tables])
        for tables in (before, raising)
    ]


def _from_outside(
    forecasts: list[_Forecast], reach: list[Array], level: Array, peek: int
) -> tuple[Array, Array]:
    """Averaged over the cards that `lookahead` would still be holding back."""
    before = np.zeros((FIRST_UP[SLOTS], 2, peek + 1, LEVELS))
    offered = np.zeros((*before.shape, UNKNOWN_RANK))
    for turn, downs, facing, own in forecasts:
        known = (turn_layout(turn).down[downs] < UNKNOWN_RANK).sum(axis=1)
        weight = (reach[turn][:, :, None, downs] + UNREACHED_WEIGHT) * (
            known == np.arange(peek + 1)[:, None]
        )
        weight /= np.maximum(weight.sum(axis=-1, keepdims=True), UNREACHED_WEIGHT)
        seen = (weight @ facing.reshape(len(facing), 1, len(downs), -1)).reshape(
            *weight.shape[:3], UNKNOWN_RANK, LEVELS
        )
        ups = slice(FIRST_UP[turn], FIRST_UP[turn + 1])
        before[ups], offered[ups] = weight @ own[:, None, downs], seen.swapaxes(3, 4)
    finished = np.tile(np.eye(LEVELS)[level][:, None, None], (1, 2, peek + 1, 1))
    return _packed(np.vstack([before, finished])), _side_by_side(_packed(offered))


def _packed(chances: Array) -> Array:
    """Rounded as `rounded` explains, to whole parts that a small float holds exactly."""
    return np.asarray(np.rint(chances * 2**20 + 1e-3) / 2**20, np.float32)


def _side_by_side(table: Array) -> Array:
    """From [..., level, rank] to [..., level * PADDED_RANKS + rank]."""
    padded = np.zeros((*table.shape[:-1], PADDED_RANKS), np.float32)
    padded[..., :UNKNOWN_RANK] = table
    return padded.reshape(*table.shape[:-2], -1)
