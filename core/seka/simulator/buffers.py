"""The arrays that the simulator's kernels take and fill.

A hand's *number* fixes its cards and random draws, and its *index* is its position in a `Batch`.
A *strategy* is an index into `Lineup.players`.

An *outcome* is what came of a hand. It is one row of 32-bit integers, in four sections:

    net      for each seat, its winnings less its payments
    finish   for each seat, `sharers << FATE_BITS | fate`. `sharers` is the number of winners of
             the lowest pot if the seat is one of them, and otherwise 0
    figures  the TABLE_FIGURES
    paid     for each seat, its payments. These are filled in only for the graph

A *trace* lists the steps of the hands that were played by the rules. Logs are written from it,
callback policies are asked from it, and the graph learns from it.
"""

from typing import Any, NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...engine.numba_ext.jit import shared_with_kernels
from ..rules.hand import BettingRules
from ..rules.moves import MOVE_NAMES, Step
from ..rules.phases import CARRIED_FACTS, max_turns
from ..rules.settings import HAND_SIZE, MAX_PLAYERS, MAX_REPLAYS, MAX_ROUNDS
from ..strategy.compiled_rules import HAND_RECORD
from ..strategy.lineup import Lineup

# The purposes of random draws; see engine/random_stream.py. Seeded results depend on them.
BLIND_PURPOSE = 1
CHOICE_PURPOSE = 2
SIZE_PURPOSE = 3
JOIN_PURPOSE = 4
CERTAIN = 2**32  # kernels hold a probability as a whole number of parts of this

UNCONTESTED, FOLDED, SHOWN = range(3)  # the fates: how a seat's first deal ended
FATE_BITS = 2
TABLE_FIGURES = ("pot", "moves", "rake", "showdown", "tie", "capped")
NO_OUTCOME = 0  # in place of the row of a hand that is still to be played


def outcome_width(players: int) -> int:
    """Return the number of columns in an outcome."""
    return 3 * players + len(TABLE_FIGURES)


@shared_with_kernels
def pot_column(players: int) -> int:
    """Return the column of an outcome that holds all the chips paid in."""
    return 2 * players  # it is the first of the TABLE_FIGURES


def _integers(*names: str) -> list[tuple[str, Any]]:
    return [(name, np.int64) for name in names]


# The hand that the kernel is playing: the fields of a `HandState`, and the kernel's own.
PLAYED_HAND = np.dtype(
    [
        *HAND_RECORD.descr,
        ("strategy", np.int64, (MAX_PLAYERS,)),  # by seat
        ("cards", np.int64, (MAX_PLAYERS,)),  # by seat: the row in `Deck.hands`
        ("bucket", np.int64, (MAX_PLAYERS,)),  # by seat: of those cards, for the seat's strategy
        ("node", np.int64, (MAX_PLAYERS,)),  # by seat: in its strategy's tree, or OFF_TREE
        ("drawn", np.int64, (HAND_SIZE * MAX_PLAYERS,)),  # working memory for dealing a replay
        *_integers(
            "index",  # in the batch
            "key",  # of the hand's random stream
            "moves",  # how many have been made, not counting looks
            "shown",  # the seats still in when the first deal's betting ended
            "compared",  # the seats that took part in a private show in the first deal
            "folded",  # the seats that folded in the first deal
            "capped",  # 1 if the first deal went on past the last round of raising
            "contenders",  # the seats still in after this deal's betting; 0 with side pots
            "question",  # the hash of what a callback policy must be asked first, or 0
            "ending",  # the hand's row in `Trace.endings`
            "first_step",  # its first row in `Trace.steps`
            "deal_start",  # the first row of this deal there
            "step_count",  # how many rows of `Trace.steps` are filled, by earlier hands too
            "deal_count",  # likewise of `Trace.deals`
        ),
    ]
)

DEALT = len(MOVE_NAMES)  # the move of a step that deals a seat its cards, `paid`, in a replay
MAX_HAND_STEPS = (MAX_REPLAYS + 1) * (MAX_PLAYERS + max_turns(MAX_PLAYERS, MAX_ROUNDS))

# In place of a step's `draw`:
FORCED = -1  # the betting so far leaves no other step, so the graph needs no node for it
OFF_THE_GRAPH = -2  # the step depends on something that no node can hold, such as a random amount
NO_ROW = -1  # in place of a step's `row`, for a callback policy

# A step of a trace: a `Step` and, for the graph, how it was chosen.
STEP = np.dtype(
    _integers(
        *Step._fields,
        "strategy",
        "row",  # of the strategy's table
        "bucket",
        "draw",  # `purpose << PURPOSE_SHIFT | index` of the random draw that chose it
        "width",  # the number of columns in the alias table that the draw sampled
        "column",  # the one in which the draw fell
        "threshold",  # of that column, in parts of CERTAIN
        "side",  # 0 if the draw fell below the threshold, and otherwise 1
        "choice",  # the code that the strategy chose, before it was made legal
        "rival",  # of a private show
        "comparison",  # of a private show: 1 if the asker was stronger, 0 if equal, -1 if weaker
        "turn_node",  # this and the next are working memory for graph/learning.py
        "new_child",
    )
)

# Where a traced hand stopped: at its end, or at a question for a callback policy.
ENDING = np.dtype(
    _integers(
        "index",  # in the batch
        "steps_end",  # one past its last row in `Trace.steps`
        "deals_end",  # likewise in `Trace.deals`
        "question",  # 0 if the hand is over; the other fields then mean nothing
        "position",  # the hash of the question without the cards
        "strategy",  # the one to ask
        "cards",  # its row in `Deck.hands`, or NO_CARDS before it has looked
        "reads_cards",  # 1 if it must be shown the cards, and not only their holding
    )
)

# A traced deal. The answers to a replay's invitation end the deal before that replay.
DEAL = np.dtype(
    [
        *_integers(
            "index",  # of its hand in the batch
            "replay",  # 0 for a first deal
            "start",  # its rows in `Trace.steps`
            "end",
            "contenders",  # the seats still in; 0 if side pots need more than the winners
            "winners",
            "is_replayed",
        ),
        ("carried", np.uint32, (CARRIED_FACTS,)),  # `phases.carried_over`, for that replay
        ("outcome", np.int32, (outcome_width(MAX_PLAYERS),)),  # of the hand so far
    ]
)


class Setup(NamedTuple):
    """What is the same in every hand of a run."""

    seed: Any  # a uint64
    deck_size: int
    gap: int  # the number that no card has
    betting_rules: BettingRules
    lineup: Lineup
    replays: bool | None  # None if ties are split, so that dealing again is not compiled


class Batch(NamedTuple):
    """Hands to play, and what came of them."""

    numbers: Array  # [index]
    seated: Array  # [index, seat], or one row for all the hands: the strategy
    stacks: Array  # [index, seat], or one row for all; a table that is not full ends in zeros
    hands: Array  # [seat, index]: the first deal, as rows of `Deck.hands`
    row_of: Array  # [index]: the hand's row in `outcomes`, or NO_OUTCOME
    outcomes: Array  # [row, column]
    first_own_row: int  # a hand played by the rules gets row `first_own_row + index`


class Trace(NamedTuple):
    """The hands that one call of the kernel has played, in order."""

    is_kept: bool  # if not, the arrays hold nothing of use
    steps: Array  # of STEP
    endings: Array  # an ENDING for each hand
    waiting: Array  # beside each ending that is a question, the PLAYED_HAND at that point
    deals: Any  # a DEAL for each deal, or None on a GPU, which has no graph
