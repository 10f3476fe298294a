"""The situations of a strategy's table, in groups that have the same legal moves."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ..rules import betting, situations
from ..rules.hand import BY_CALL, BY_OPEN, NOBODY
from ..rules.moves import FOLD, moves_in_mask
from ..rules.position import Position
from ..rules.settings import Rules


class Stage(NamedTuple):
    """Its situations differ only in players left and in price."""

    round: int
    open_stands: bool
    room: int
    has_bet: bool
    legal: list[int]

    @property
    def cells(self) -> tuple[Any, ...]:
        """Picks [players left - 2, band] out of a table of `situations.shape`."""
        bands = slice(1, None) if self.has_bet else slice(0, 1)
        return (self.round - 1, slice(None), int(self.open_stands), self.room, bands)

    @property
    def stay(self) -> int:
        return betting.cheapest_stay(sum(1 << move for move in self.legal if move != FOLD))


def stages(rules: Rules) -> Iterator[Stage]:
    _, stakes, hand, _ = Position.start(rules, 2).after_looking
    most_room = situations.doublings_left(0, stakes)
    yield Stage(1, False, most_room, False, moves_in_mask(betting.legal_moves(hand, stakes)))
    for hand.round in range(1, rules.rounds + 2):
        for open_stands in (
            (False, True) if hand.round > 1 and stakes.showdown == BY_OPEN else (False,)
        ):
            hand.closer = 1 if open_stands or stakes.showdown == BY_CALL else NOBODY
            for room in range(most_room + 1):
                hand.bet = stakes.max_bet >> room
                yield Stage(
                    hand.round,
                    open_stands,
                    room,
                    True,
                    moves_in_mask(betting.legal_moves(hand, stakes)),
                )
