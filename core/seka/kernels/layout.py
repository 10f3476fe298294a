"""What the kernels take and give."""

from typing import Any, NamedTuple

import numpy as np

from ...engine.arrays import Array
from ..rules.course import most_turns
from ..rules.hand import Stakes
from ..rules.moves import NAMES, Step
from ..rules.settings import MOST_PLAYERS, MOST_REPLAYS, MOST_ROUNDS
from .lineup import Lineup

BLINDING, CHOOSING, SIZING, JOINING = 1, 2, 3, 4  # purposes of random draws
CERTAIN = 2**32  # a chance is a whole number of parts of this

# An outcome is a row: each seat's net, each seat's `sharers << FATE_BITS | fate`, and then the figures.
UNCONTESTED, FOLDED, SHOWN = range(3)  # how a seat's first deal ended
FATE_BITS = 2
FIGURES = ("pot", "moves", "rake", "showdown", "tie", "capped")

DEALT = len(NAMES)  # in a trail, a step that gives a seat the hand `paid` in a replay
FORCED, OFF_THE_GRAPH = -1, -2  # in place of a step's `draw`: it had no other way to go, or the graph cannot tell how
LONGEST_HAND = (MOST_REPLAYS + 1) * (MOST_PLAYERS + most_turns(MOST_PLAYERS, MOST_ROUNDS))  # with its DEALT steps

# A step and, for the graph, how it was chosen: the draw fell in this column of a mix, and on this side of its cut.
# A table gave the `mix` from a `row` of its entries. The graph notes the `node`, and the word that it `filled`.
_CHOSEN = ("group", "is_heads", "draw", "width", "column", "cut", "side", "strategy", "row", "mix", "node", "filled")
STEP = np.dtype([(name, np.int64) for name in (*Step._fields, *_CHOSEN)])
NO_ROW = -1
# Where a hand's steps end. `live` is 0 if the seats still in and the winners do not settle its outcome.
ENDING = np.dtype(
    [
        (name, np.int64)
        for name in ("place", "end", "live", "winners", "question", "position", "strategy", "cards", "reads_cards")
    ]
)


class Setup(NamedTuple):
    seed: Any  # a uint64
    deck: int
    gap: int  # the number that no card has
    stakes: Stakes
    lineup: Lineup
    replays: bool | None  # None if ties are split, so that dealing again is not compiled


class Batch(NamedTuple):
    """Hands to play, and what came of them. A hand's place is its index here."""

    numbers: Array
    seated: Array  # [place, seat], or one row for all: the player of the line-up
    stacks: Array  # likewise; a table that is not full ends in zeros
    hands: Array  # [seat, place]: the first deal
    results: Array  # [place]: its row in `outcomes`
    outcomes: Array  # the graph's, and from `first_own` on one for each place
    first_own: int


class Trail(NamedTuple):
    """The story of the hands that one call has played. A hand that ends in a question leaves its HAND in `asking`."""

    is_kept: bool
    steps: Array
    endings: Array
    asking: Array
