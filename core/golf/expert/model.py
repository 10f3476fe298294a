"""The tables that `expert` reasons with. All come from the rules in force; nothing is fitted."""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ..induction import lookahead
from ..positions import DOWN_COUNTS, UNSEEN, UP_COUNTS, join_turns, multisets, turn_layout, with_each
from ..rules import DRAW, SLOTS, Rules
from ..scoring import score_table

FIRST_DOWN = (0, *accumulate(DOWN_COUNTS))
FIRST_UP = (0, *accumulate(UP_COUNTS))


class Model(NamedTuple):
    """What `lookahead` expects and does, and the layout of positions in a form that kernels can index."""

    future: Array  # [position]: the expected final score; the final hands follow the last position
    facing: Array  # [position, rank]: the same, once that rank is seen on the pile
    habit: Array  # [position, TOP or DRAWN, rank]: its move, as `move << 4 | rank in the place chosen`
    last_pile: Array  # [rank]: how often each is on offer on the last turn
    down: Array  # [FIRST_DOWN[turn] + down, place]: its ranks
    without: Array  # [FIRST_DOWN[turn] + down, place]
    restored: Array  # [FIRST_DOWN[turn] + down, rank]: the `down` of the turn before, with that rank back
    raised: Array  # [FIRST_UP[turn] + up, rank]


_NO_LAYOUT = np.zeros((0, 0), np.uint16)
NO_MODEL = Model(
    np.zeros(0), np.zeros((0, 0), np.float32), np.zeros((0, 0, 0), np.uint8), np.zeros(0), *[_NO_LAYOUT] * 4
)


class Expert(NamedTuple):
    spite: float
    model: Model


def build(rules: Rules, players: int, spite: float | None) -> Expert:
    solved = lookahead(rules, players)
    layouts = [turn_layout(turn) for turn in range(SLOTS)]
    downs = [multisets(SLOTS - turn, UNSEEN + 1) for turn in range(SLOTS + 1)]
    model = Model(
        np.concatenate([join_turns([turn.before for turn in solved.values]), score_table(rules)]),
        join_turns([turn.facing for turn in solved.values]).astype(np.float32),
        join_turns([_habit(moves, down) for moves, down in zip(solved.moves, downs)]),
        solved.piles[-1],
        _stacked(downs),
        _stacked([layout.without for layout in layouts]),
        _stacked([np.zeros((len(downs[0]), 0)), *(with_each(down, UNSEEN + 1) for down in downs[1:])]),
        _stacked([layout.raised for layout in layouts]),
    )
    return Expert(float(players == 2) if spite is None else spite, model)


def _habit(moves: Array, down: Array) -> Array:
    target = down[np.arange(len(down))[:, None, None], moves & 3]
    return np.where(moves >> 2 == DRAW, DRAW << 4, moves >> 2 << 4 | target).astype(np.uint8)


def _stacked(tables: list[Array]) -> Array:
    width = max(table.shape[1] for table in tables)
    padded = [np.pad(table, ((0, 0), (0, width - table.shape[1]))) for table in tables]
    return np.ascontiguousarray(np.concatenate(padded), np.uint16)
