"""The tables that `winner` reasons with: not the mean of each final score, but its odds.

Scores are rounded to the nearest of the LEVELS likeliest, so that the tables have one size under any rules.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ..rules.positions import DOWN_COUNTS, DRAWN, FIRST_POSITION, TOP, UNSEEN, UP_COUNTS, turn_layout
from ..rules.scoring import score_table
from ..rules.settings import DRAW, KEEP, REJECT, SLOTS, TAKE, Rules
from . import expert
from .expert import FIRST_UP, Model, rounded
from .induction import RARE, Lookahead, expect, follow, lookahead, move_odds, remembered_cards

LEVELS = 32
PADDED_RANKS = 16  # two whole vectors


class Odds(NamedTuple):
    """The chance of finishing on each level, for a player who goes on as `lookahead` would."""

    scores: Array  # [level]
    level: Array  # [final hand]
    mean: float  # of a hand's score
    deviation: float
    own: Array  # [position, level]
    raising: Array  # [FIRST_RAISING[turn] + up * DOWN_COUNTS[turn + 1] + the rest, level, rank that goes face up]
    others: Array  # [FIRST_UP[turn] + up, cards remembered, level]: seen from outside
    offered: Array  # [the same two, level, rank on the pile]


FIRST_RAISING = (0, DOWN_COUNTS[1])  # the last two turns are worked out in play


class Winner(NamedTuple):
    model: Model
    odds: Odds


def build(rules: Rules, players: int) -> Winner:
    solved = lookahead(rules, players)
    reach = follow(solved.policy, solved.values, solved.piles, remembered_cards(rules)).reach
    scores, level = _levels(score_table(rules), reach[SLOTS][:, 0])
    after = np.eye(LEVELS, dtype=np.float32)[level][:, None]
    own = np.zeros((FIRST_POSITION[SLOTS], LEVELS), np.float32)
    raising: list[Array] = []
    others = np.zeros((FIRST_UP[SLOTS], rules.peek + 1, LEVELS))
    offered = np.zeros((*others.shape, PADDED_RANKS), np.float32)
    for turn in reversed(range(SLOTS)):
        layout, ups = turn_layout(turn), slice(FIRST_UP[turn], FIRST_UP[turn + 1])
        if turn < len(FIRST_RAISING):
            raising.insert(0, after[layout.raised].transpose(0, 2, 3, 1).reshape(-1, LEVELS, UNSEEN))
        known = (layout.down < UNSEEN).sum(axis=1)
        before = own[FIRST_POSITION[turn] : FIRST_POSITION[turn + 1]].reshape(UP_COUNTS[turn], -1, LEVELS)
        for remembered in range(min(rules.peek, SLOTS - turn) + 1):
            downs = np.flatnonzero(known == remembered)
            facing = _facing(solved, turn, downs, after)
            before[:, downs] = rounded(np.einsum("r,udrl->udl", solved.piles[turn], facing))
            weight = reach[turn][:, downs] + RARE
            seen = np.einsum("ud,udrl->ulr", weight / weight.sum(axis=1, keepdims=True), facing)
            offered[ups, remembered, :, :UNSEEN] = rounded(seen)
            others[ups, remembered] = rounded(expect(solved.piles[turn], seen))
        after = before
    final, points = reach[SLOTS][:, 0], score_table(rules)
    mean = float(rounded(final @ points))
    deviation = float(rounded(np.sqrt(final @ (points - mean) ** 2)))
    padded = np.pad(np.concatenate(raising), ((0, 0), (0, 0), (0, PADDED_RANKS - UNSEEN)))
    tables = (np.ascontiguousarray(table, np.float32) for table in (own, padded, others, offered))
    return Winner(expert.build(rules, players, 0.0).model, Odds(scores, level, mean, deviation, *tables))


def _levels(points: Array, chance: Array) -> tuple[Array, Array]:
    """The score of each level, and the level of each final hand."""
    scores, which = np.unique(points, return_inverse=True)
    likeliest = np.sort(scores[np.argsort(-rounded(np.bincount(which, chance)), kind="stable")[:LEVELS]])
    levels = np.pad(likeliest, (0, LEVELS - len(likeliest)), "edge")
    return levels.astype(np.float32), np.abs(points[:, None] - levels).argmin(axis=1).astype(np.uint8)


def _facing(solved: Lookahead, turn: int, downs: Array, after: Array) -> Array:
    """[up, down, rank on the pile, level], from the next turn's `after[up, down, level]`."""
    layout, chance = turn_layout(turn), solved.values[turn].chance[:, downs]
    odds = partial(move_odds(solved.policy, turn), np.arange(UP_COUNTS[turn])[:, None], downs)
    facing, drawing = np.zeros((*chance.shape, LEVELS)), np.zeros((*chance.shape[:2], 1, LEVELS))
    for place in range(SLOTS - turn):
        raised = after[layout.raised[:, None], layout.without[downs, place, None]]
        rank = layout.down[downs, place, None]
        old_card = np.where(rank == UNSEEN, chance, rank == np.arange(UNSEEN))
        going_up = (
            chance * odds(DRAWN, KEEP + place) + expect(chance, odds(DRAWN, REJECT + place))[..., None] * old_card
        )
        drawing += going_up[:, :, None] @ raised
        taking = odds(TOP, TAKE + place) > 0
        facing[taking] = raised[taking]
    return np.where(odds(TOP, DRAW)[..., None] > 0, drawing, facing)
