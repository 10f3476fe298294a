"""A position as one player knows it, and the value of each move in it, for advice.

The method is the backward induction of induction.py, with two differences. It counts every card
that the player has seen, and it solves only the positions that can follow from this one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ...engine.arrays import Array
from ..rules.positions import layouts_from, multiset_index
from ..rules.scoring import NOT_SEEN, ranks_of, score_table
from ..rules.settings import RANKS, SLOTS, Rules
from ..rules.view import UNKNOWN_CARD, View
from .induction import TIE_TOLERANCE, backward_induction, lookahead

TargetedMove = tuple[str, str | None]  # a move's name, and the face-down card that it applies to


@dataclass(frozen=True)
class KnownPosition:
    """The cards that the player to move knows of, as the numbers of their ranks."""

    rules: Rules
    players: int
    up: list[int]  # the player's face-up cards
    down: list[int]  # the remembered face-down cards, then `unknown_rank` for each of the others
    top: int | None  # the top card of the pile, if it is known
    drawn: int | None  # the card that the player has drawn, if any
    seen: list[int]  # other cards that are out of play, such as buried discards
    opponents: list[list[int]]  # their face-up cards, starting with the next to play

    @classmethod
    def of(cls, view: View) -> Self:
        """Return the position that a view shows. Cards that are xx are left out."""
        *buried, top = view.pile
        if len(buried) == view.rules.stock(view.players):  # the next draw shuffles them back
            buried = []
        return cls(
            rules=view.rules,
            players=view.players,
            up=ranks_of(view.up),
            down=ranks_of(view.known) + [len(view.rules.ranks)] * view.unknown,
            top=None if top == NOT_SEEN else RANKS.index(top),
            drawn=RANKS.index(view.card) if view.drawn else None,
            seen=_seen_ranks(buried),
            opponents=[_seen_ranks(cards) for cards in view.opponents],
        )

    @property
    def unknown_rank(self) -> int:
        """The rank of a card that the player does not know, which is also the number of ranks."""
        return len(self.rules.ranks)

    @cached_property
    def in_sight(self) -> Array:
        """How many of each rank the player knows they hold, or is offered."""
        offered = [card for card in (self.top, self.drawn) if card is not None]
        return np.bincount(self.up + self.down + offered, minlength=self.unknown_rank + 1)[:-1]

    @cached_property
    def unseen(self) -> Array:
        """How many of each rank the player has not seen."""
        shown_by_others = [card for cards in self.opponents for card in cards]
        cards_elsewhere = np.array(self.seen + shown_by_others, int)
        elsewhere = np.bincount(cards_elsewhere, minlength=self.unknown_rank)
        return np.asarray(self.rules.rank_counts(self.players) - self.in_sight - elsewhere)


def _seen_ranks(cards: Sequence[str]) -> list[int]:
    return ranks_of([card for card in cards if card != NOT_SEEN])


def rank_name(rank: int, unknown_rank: int) -> str:
    """Return the name by which a move refers to a face-down card of this rank."""
    return UNKNOWN_CARD if rank == unknown_rank else RANKS[rank]


def move_values(position: KnownPosition, loss: Array | None = None) -> dict[TargetedMove, float]:
    """Return each legal move's expected `loss[final hand]`, the lowest first.

    The loss is the score by default.
    """
    if loss is None:
        loss = score_table(position.rules)
    after_swap = _values_after_swap(position, loss)
    unseen = position.unseen
    if position.top is None or position.drawn is not None:
        values = _offer_values(after_swap, "keep", "reject", position.drawn or 0, unseen)
    else:
        values = {("draw", None): _draw_value(after_swap, unseen)}
        values |= _offer_values(after_swap, "take", "flip", position.top, unseen)
    # Rounding keeps tied moves in the order above.
    return dict(sorted(values.items(), key=lambda item: round(item[1] / TIE_TOLERANCE)))


def _offer_values(
    after_swap: dict[int, Array], accept: str, decline: str, offered: int, unseen: Array
) -> dict[TargetedMove, float]:
    """Return the values of the moves, named `accept` and `decline`, on one offered card."""
    unknown_rank = len(unseen)
    values: dict[TargetedMove, float] = {}
    for rank, by_new_rank in after_swap.items():
        values[accept, rank_name(rank, unknown_rank)] = float(by_new_rank[offered])
    for rank, by_new_rank in after_swap.items():
        if rank == unknown_rank:
            values[decline, UNKNOWN_CARD] = float(by_new_rank @ unseen / unseen.sum())
        else:
            values[decline, rank_name(rank, unknown_rank)] = float(by_new_rank[rank])
    return values


def _draw_value(after_swap: dict[int, Array], unseen: Array) -> float:
    """Return the value of drawing: that of the best reply, averaged over the unseen cards."""
    total = 0.0
    for card in np.flatnonzero(unseen).tolist():
        still_unseen = unseen.copy()
        still_unseen[card] -= 1
        replies = _offer_values(after_swap, "keep", "reject", card, still_unseen)
        total += unseen[card] * min(replies.values())
    return float(total / unseen.sum())


def _values_after_swap(position: KnownPosition, loss: Array) -> dict[int, Array]:
    """Return, for each face-down rank, the expected loss if each rank goes face up instead."""
    ranks = len(position.rules.ranks)
    next_ups = multiset_index(np.array([[*position.up, rank] for rank in range(ranks)]))
    next_downs = {
        rank: multiset_index(np.delete(np.array(position.down), place))
        for place, rank in enumerate(position.down)
    }
    next_turn = len(position.up) + 1
    if next_turn == SLOTS:
        return dict.fromkeys(next_downs, loss[next_ups])
    downs = np.array(list(next_downs.values()))
    layouts, final_hands = layouts_from(next_turn, ranks, next_ups, downs)

    # Later piles hold what `lookahead` discards, weighted by the copies that are still unseen. The
    # tolerance keeps the total above zero when all of those are cards that nobody discards.
    solved = lookahead(position.rules, position.players)
    piles = (solved.piles / solved.abundance + TIE_TOLERANCE) * position.unseen
    piles /= piles.sum(axis=1, keepdims=True)

    pool = position.unseen + position.in_sight
    values = backward_induction(loss[final_hands], pool, piles, position.in_sight, layouts)
    return dict(zip(next_downs, np.ascontiguousarray(values[0].before.T)))
