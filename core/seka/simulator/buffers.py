"""What the kernels take and give."""

from typing import Any, NamedTuple

import numpy as np

from ...engine.arrays import Array
from ..rules.hand import BettingRules
from ..rules.moves import MOVE_NAMES, Step
from ..rules.phases import CARRIED_FACTS, max_turns
from ..rules.settings import MAX_PLAYERS, MAX_REPLAYS, MAX_ROUNDS
from ..strategy.lineup import Lineup


def _numbers(*names: str) -> np.dtype[np.void]:
    return np.dtype([(name, np.int64) for name in names])


def outcome_width(players: int) -> int:
    return 3 * players + len(TABLE_FIGURES)


BLIND_PURPOSE, CHOICE_PURPOSE, SIZE_PURPOSE, JOIN_PURPOSE = 1, 2, 3, 4  # purposes of random draws
CERTAIN = 2**32  # a chance is a whole number of parts of this

# An outcome is a row: each seat's net, each seat's `sharers << FATE_BITS | fate`, and then the figures.
# The graph's rows, and those that it learns from, go on with what each seat paid.
UNCONTESTED, FOLDED, SHOWN = range(3)  # how a seat's first deal ended
FATE_BITS = 2
TABLE_FIGURES = ("pot", "moves", "rake", "showdown", "tie", "capped")

DEALT = len(MOVE_NAMES)  # in a trail, a step that gives a seat the hand `paid` in a replay
FORCED, OFF_THE_GRAPH = (
    -1,
    -2,
)  # in place of a step's `draw`: it had no other way to go, or the graph cannot tell how
MAX_HAND_STEPS = (MAX_REPLAYS + 1) * (
    MAX_PLAYERS + max_turns(MAX_PLAYERS, MAX_ROUNDS)
)  # with its DEALT steps

# A step and, for the graph, how it was chosen: the draw fell in this column of a mix, and on this side of its cut.
# The `order` of a private show is 1 if the asker was the stronger, and -1 if the rival was. The last two are for the
# graph's own notes.
_CHOSEN = (
    "strategy",
    "row",
    "group",
    "draw",
    "width",
    "column",
    "cut",
    "side",
    "choice",
    "rival",
    "order",
)
STEP = _numbers(*Step._fields, *_CHOSEN, "node", "new_child")
NO_ROW = -1  # in place of the row of a strategy's table
ENDING = _numbers(
    "place", "end", "deals", "question", "position", "strategy", "cards", "reads_cards"
)  # of a hand
# A deal, up to the end of the hand or the next deal. `live` is 0 if those seats and the winners do not settle it.
DEAL = np.dtype(
    [
        *_numbers("place", "replay", "start", "end", "live", "winners", "is_replayed").descr,
        ("carried", np.uint32, (CARRIED_FACTS,)),
        ("outcome", np.int32, (outcome_width(MAX_PLAYERS),)),  # of the hand so far
    ]
)


class Setup(NamedTuple):
    seed: Any  # a uint64
    deck: int
    gap: int  # the number that no card has
    betting_rules: BettingRules
    lineup: Lineup
    replays: bool | None  # None if ties are split, so that dealing again is not compiled


class Batch(NamedTuple):
    """Hands to play, and what came of them. A hand's place is its index here."""

    numbers: Array
    seated: Array  # [place, seat], or one row for all: the player of the line-up
    stacks: Array  # likewise; a table that is not full ends in zeros
    hands: Array  # [seat, place]: the first deal
    results: Array  # [place]: its row in `outcomes`
    outcomes: Array  # the graph's, and from `first_own` on two for each place
    first_own: int


class Trace(NamedTuple):
    """The story of the hands that one call has played. A hand that ends in a question leaves its HAND in `asking`."""

    is_kept: bool
    steps: Array
    endings: Array
    asking: Array
    deals: Any  # a DEAL for each, or None if the graph will not learn from them
