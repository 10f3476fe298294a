"""A position as one player knows it, and what each move is worth by backward induction."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ...engine.arrays import Array
from ..rules.positions import UNKNOWN_RANK, layouts_from, multiset_index
from ..rules.scoring import NOT_SEEN, ranks_of, score_table
from ..rules.settings import RANKS, SLOTS, Rules
from ..rules.view import UNKNOWN_CARD, View
from .induction import TIE_TOLERANCE, backward_induction, lookahead

TargetedMove = tuple[str, str | None]  # a move, and the face-down card that it names


@dataclass(frozen=True)
class KnownPosition:
    rules: Rules
    players: int
    up: list[int]
    down: list[int]  # remembered ranks, then UNSEEN
    top: int | None
    drawn: int | None
    seen: list[int]  # other cards that are out
    opponents: list[list[int]]  # their face-up cards, the next to play first

    @classmethod
    def of(cls, view: View) -> Self:
        def seen(cards: Sequence[str]) -> list[int]:
            return ranks_of([card for card in cards if card != NOT_SEEN])

        *buried, on_pile = view.pile
        if len(buried) == view.rules.stock(view.players):  # the next draw shuffles them back
            buried = []
        down, drawn = (
            ranks_of(view.known) + [UNKNOWN_RANK] * view.unknown,
            RANKS.index(view.card) if view.drawn else None,
        )
        top, others = next(iter(seen([on_pile])), None), list(map(seen, view.opponents))
        return cls(
            view.rules, view.players, ranks_of(view.up), down, top, drawn, seen(buried), others
        )

    @cached_property
    def in_sight(self) -> Array:
        """How many of each rank the player holds or is offered."""
        offered = [card for card in (self.top, self.drawn) if card is not None]
        return np.bincount(self.up + self.down + offered, minlength=UNKNOWN_RANK + 1)[:UNKNOWN_RANK]

    @cached_property
    def unseen(self) -> Array:
        """How many of each rank could be anywhere."""
        out = np.array([*self.seen, *(card for cards in self.opponents for card in cards)], int)
        return np.asarray(
            self.rules.copies(self.players)
            - self.in_sight
            - np.bincount(out, minlength=UNKNOWN_RANK)
        )


def rank_name(rank: int) -> str:
    return UNKNOWN_CARD if rank == UNKNOWN_RANK else RANKS[rank]


def move_values(position: KnownPosition, loss: Array | None = None) -> dict[TargetedMove, float]:
    """Each move's expected `loss[final hand]`, the least first. The usual loss is the score."""
    swapping = _swapping(position, score_table(position.rules) if loss is None else loss)

    def turning(rank: int, unseen: Array) -> float:
        return float(
            swapping[rank] @ unseen / unseen.sum() if rank == UNKNOWN_RANK else swapping[rank][rank]
        )

    def moves(swap: str, turn: str, card: int, unseen: Array) -> dict[TargetedMove, float]:
        return {
            (swap, rank_name(rank)): float(values[card]) for rank, values in swapping.items()
        } | {(turn, rank_name(rank)): turning(rank, unseen) for rank in swapping}

    unseen = position.unseen
    if position.top is None or position.drawn is not None:
        values = moves("keep", "reject", position.drawn or 0, unseen)
    else:
        best = [
            unseen[card]
            * min(
                moves("keep", "reject", card, unseen - (np.arange(UNKNOWN_RANK) == card)).values()
            )
            for card in np.flatnonzero(unseen).tolist()
        ]
        values = {("draw", None): float(sum(best) / unseen.sum())} | moves(
            "take", "flip", position.top, unseen
        )
    return dict(sorted(values.items(), key=lambda pair: round(pair[1] / TIE_TOLERANCE)))


def _swapping(position: KnownPosition, loss: Array) -> dict[int, Array]:
    """For each face-down rank, the value of each rank's going face up in its place."""
    raised = multiset_index(np.array([[*position.up, rank] for rank in range(UNKNOWN_RANK)]))
    rests = {
        rank: multiset_index(np.delete(np.array(position.down), place))
        for place, rank in enumerate(position.down)
    }
    if len(position.up) == SLOTS - 1:
        return dict.fromkeys(rests, loss[raised])
    layouts, hands = layouts_from(len(position.up) + 1, raised, np.array(list(rests.values())))
    piles = (
        lookahead(position.rules, position.players).piles + TIE_TOLERANCE
    ) * position.unseen  # TIE: if only keepers are left
    piles /= piles.sum(axis=1, keepdims=True)
    after = backward_induction(
        loss[hands], position.unseen + position.in_sight, piles, position.in_sight, layouts
    )[0].before
    return dict(zip(rests, np.ascontiguousarray(after.T)))
