"""The tables that `expert` reasons with. All come from the rules in force; nothing is fitted."""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ..rules.positions import DOWN_COUNTS, UNKNOWN_RANK, UP_COUNTS, join_turns, turn_layout
from ..rules.scoring import score_table
from ..rules.settings import SLOTS, Rules
from .induction import UNREACHED_WEIGHT, Lookahead, forward_pass, lookahead

FIRST_DOWN = (0, *accumulate(DOWN_COUNTS))
FIRST_UP = (0, *accumulate(UP_COUNTS))


class LookaheadModel(NamedTuple):
    """What `lookahead` expects, and the layout of positions in a form that kernels can index."""

    future: Array  # [position]: the expected final score; the final hands follow the last position
    outlook: Array  # [FIRST_UP[turn] + up, cards remembered, rank on the pile]: the same, seen from outside
    last_pile: Array  # [rank]: how often each is on offer on the last turn
    down: Array  # [FIRST_DOWN[turn] + down, place]: its ranks
    without: Array  # [FIRST_DOWN[turn] + down, place]
    raised: Array  # [FIRST_UP[turn] + up, rank]


class ExpertPolicy(NamedTuple):
    spite: float
    model: LookaheadModel


def build(rules: Rules, players: int, spite: float | None) -> ExpertPolicy:
    solved = lookahead(rules, players)
    layouts = [turn_layout(turn) for turn in range(SLOTS)]
    model = LookaheadModel(
        rounded(
            np.concatenate(
                [join_turns([turn.before for turn in solved.values]), score_table(rules)]
            )
        ),
        rounded(_outlook(solved, rules.peek)),
        rounded(solved.piles[-1]),
        _stacked([layout.down for layout in layouts]),
        _stacked([layout.without for layout in layouts]),
        _stacked([layout.raised for layout in layouts]),
    )
    return ExpertPolicy(float(players == 2) if spite is None else spite, model)


def rounded(values: Array) -> Array:
    """NumPy's sums differ in their last bits between processors, and that must not decide a tie."""
    return np.asarray(np.round(values, 7))


def _outlook(solved: Lookahead, peek: int) -> Array:
    """A player's expected score, averaged over the cards that `lookahead` would still be holding back."""
    outlook = np.zeros((FIRST_UP[SLOTS], SLOTS + 1, UNKNOWN_RANK))
    for turn, reach in enumerate(
        forward_pass(solved.policy, solved.values, solved.piles, peek).reach[:SLOTS]
    ):
        known = (turn_layout(turn).down < UNKNOWN_RANK).sum(axis=1)
        for remembered in range(SLOTS - turn + 1):
            weight = (reach + UNREACHED_WEIGHT)[:, known == remembered, None]
            total = (weight * solved.values[turn].facing[:, known == remembered]).sum(axis=1)
            outlook[FIRST_UP[turn] : FIRST_UP[turn + 1], remembered] = total / weight.sum(axis=1)
    return outlook


def _stacked(tables: list[Array]) -> Array:
    width = max(table.shape[1] for table in tables)
    padded = [np.pad(table, ((0, 0), (0, width - table.shape[1]))) for table in tables]
    return np.ascontiguousarray(np.concatenate(padded), np.uint16)
