"""The tables that `expert` reads in simulator/readers/. `winner` uses them too.

They are the solution of `lookahead` and the layouts of rules/positions.py, in the types that
kernels read. All come from the rules in force; nothing is fitted.

An *up row* numbers the face-up cards of any turn: it is `first_up[turn] + up` in the `Numbering`.
A *public row* numbers all that a reader knows of an opponent. For `expert` it is the flat index of
[up row, cards remembered], where from 0 to `peek` face-down cards can be remembered.
"""

from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ..rules.positions import numbering, turn_layout
from ..rules.scoring import score_table
from ..rules.settings import SLOTS, Rules
from .induction import UNREACHED_WEIGHT, Lookahead, forward_pass, lookahead

# The first turn, from 0, on which a reader counts cards. Counting pays only when all the remaining
# turns are valued with the same counts. Earlier, it would make a card drawn now look different from
# one drawn later.
COUNTING_FROM = SLOTS - 2


class TurnModel(NamedTuple):
    """Where the moves of one turn lead, and what a player who goes on as `lookahead` can expect."""

    turn: int  # from 0
    down: Array  # as in `TurnLayout`
    next_down: Array
    next_up: Array
    final_hand: Array  # [up, rank]: the `next_up` of the last turn
    # [up, down]: the expected final score in the next turn's positions. From `COUNTING_FROM` on,
    # it is the score as [final hand, 0].
    expected_score: Array
    # [rank]: in proportion to the probability that one card of it is on the pile on the last turn.
    last_pile: Array


class LookaheadModel(NamedTuple):
    """The tables that both readers use."""

    turns: list[TurnModel]
    next_up_row: Array  # [up row, rank]: the up row once that rank is face up too


class ExpertPolicy(NamedTuple):
    """All that the kernels need to play `expert`."""

    spite: float  # the points that it will give up to cost the next player one point
    model: LookaheadModel
    # [public row, rank on the pile]: a player's expected final score, as an opponent estimates it.
    public_expected_score: Array


def build(rules: Rules, players: int, spite: float | None) -> ExpertPolicy:
    """Return `expert` for this table. By default, spite is 1 heads-up and 0 at larger tables."""
    if spite is None:
        spite = 1.0 if players == 2 else 0.0
    public_scores = _public_expected_scores(lookahead(rules, players), rules.peek)
    return ExpertPolicy(spite, lookahead_model(rules, players), rounded(public_scores))


def lookahead_model(rules: Rules, players: int) -> LookaheadModel:
    """Solve `lookahead`, and return it in the form that kernels read."""
    solved = lookahead(rules, players)
    layouts = [turn_layout(turn, len(rules.ranks)) for turn in range(SLOTS)]
    first_up = numbering(len(rules.ranks)).first_up
    final_scores = score_table(rules).astype(float)[:, None]
    turns = []
    for turn, layout in enumerate(layouts):
        scores = solved.values[turn + 1].before if turn < COUNTING_FROM else final_scores
        turn_model = TurnModel(
            turn=turn,
            down=_as_indices(layout.down),
            next_down=_as_indices(layout.next_down),
            next_up=_as_indices(layout.next_up),
            final_hand=_as_indices(layouts[-1].next_up),
            expected_score=np.ascontiguousarray(rounded(scores)),
            last_pile=rounded(solved.piles[-1] / solved.abundance),
        )
        turns.append(turn_model)
    next_up_rows = [first_up[turn + 1] + layout.next_up for turn, layout in enumerate(layouts)]
    return LookaheadModel(turns, _as_indices(np.vstack(next_up_rows)))


def _as_indices(table: Array) -> Array:
    """Return a table with an unsigned type, which numba need not test for negative indices."""
    return np.ascontiguousarray(table, np.uint16)


def rounded(values: Array) -> Array:
    """Round away the last bits of sums, which differ between processors and must decide no tie."""
    return np.asarray(np.round(values, 7))


def _public_expected_scores(solved: Lookahead, peek: int) -> Array:
    """Average the expected score over the face-down cards, as often as `lookahead` holds them."""
    reach = forward_pass(solved.policy, solved.values, solved.piles, peek).reach
    ranks = solved.piles.shape[-1]
    first_up = numbering(ranks).first_up
    scores = np.zeros((first_up[SLOTS], SLOTS + 1, ranks))
    for turn in range(SLOTS):
        up_rows = slice(first_up[turn], first_up[turn + 1])
        known = turn_layout(turn, ranks).remembered
        for remembered in range(SLOTS - turn + 1):
            downs = known == remembered
            weights = (reach[turn] + UNREACHED_WEIGHT)[:, downs, None]
            total = (weights * solved.values[turn].given_pile[:, downs]).sum(axis=1)
            scores[up_rows, remembered] = total / weights.sum(axis=1)
    return scores[:, : peek + 1].reshape(-1, ranks)
