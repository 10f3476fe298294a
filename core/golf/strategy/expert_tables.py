"""The tables that `expert` reads in simulator/readers/. `winner` uses them too.

They are the solution of `lookahead` and the layouts of rules/positions.py, with the four turns
stacked so that a kernel can index them. All come from the rules in force; nothing is fitted.
"""

from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ..rules.positions import join_turns, numbering, turn_layout
from ..rules.scoring import score_table
from ..rules.settings import SLOTS, Rules
from .induction import UNREACHED_WEIGHT, Lookahead, forward_pass, lookahead


class LookaheadModel(NamedTuple):
    """What a player who goes on as `lookahead` can expect, and how positions follow each other.

    An "up row" is `first_up[turn] + up` in the `Numbering`, and a "down row" likewise.
    """

    # [position]: the expected final score. The final hands follow the last position.
    expected_score: Array
    # [up row, cards remembered, rank on the pile]: the same, as an opponent would estimate it.
    public_expected_score: Array
    # [rank]: in proportion to the probability that one card of it is on the pile on the last turn.
    last_pile: Array
    down: Array  # [down row, place]: the rank
    next_down: Array  # [down row, place]: as in `TurnLayout`
    next_up: Array  # [up row, rank]: as in `TurnLayout`


class ExpertPolicy(NamedTuple):
    """All that the kernel needs to play `expert`."""

    spite: float  # the points that it will give up to cost the next player one point
    model: LookaheadModel


def build(rules: Rules, players: int, spite: float | None) -> ExpertPolicy:
    """Return `expert` for this table. By default, spite is 1 heads-up and 0 at larger tables."""
    if spite is None:
        spite = 1.0 if players == 2 else 0.0
    return ExpertPolicy(spite, lookahead_model(rules, players))


def lookahead_model(rules: Rules, players: int) -> LookaheadModel:
    """Solve `lookahead`, and return it in the form that kernels read."""
    solved = lookahead(rules, players)
    layouts = [turn_layout(turn, len(rules.ranks)) for turn in range(SLOTS)]
    by_position = join_turns([values.before for values in solved.values])
    return LookaheadModel(
        expected_score=rounded(np.concatenate([by_position, score_table(rules)])),
        public_expected_score=rounded(_public_expected_scores(solved, rules.peek)),
        last_pile=rounded(solved.piles[-1] / solved.abundance),
        down=_stack_turns([layout.down for layout in layouts]),
        next_down=_stack_turns([layout.next_down for layout in layouts]),
        next_up=_stack_turns([layout.next_up for layout in layouts]),
    )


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
    return scores


def _stack_turns(tables: list[Array]) -> Array:
    """Concatenate a table for each turn, padding the narrower ones with zeros."""
    width = max(table.shape[1] for table in tables)
    padded = [np.pad(table, ((0, 0), (0, width - table.shape[1]))) for table in tables]
    return np.ascontiguousarray(np.concatenate(padded), np.uint16)
