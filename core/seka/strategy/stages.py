"""The situations of a strategy's table (see rules/situations.py), sorted by their legal moves."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ..rules import betting, situations
from ..rules.hand import BY_CALL, BY_OPEN, NOBODY
from ..rules.moves import FOLD, moves_in_mask
from ..rules.position import Position
from ..rules.settings import Rules


class Stage(NamedTuple):
    """The situations that differ only in the players left and in the price."""

    round: int
    open_stands: bool
    room: int  # how many times the bet can still double
    has_bet: bool
    legal: list[int]  # the legal moves, given enough chips

    @property
    def cells(self) -> tuple[Any, ...]:
        """The index that picks [players left - 2, band] out of a table of `situations_shape`."""
        bands = slice(1, None) if self.has_bet else slice(0, 1)
        return (self.round - 1, slice(None), int(self.open_stands), self.room, bands)

    @property
    def stay(self) -> int:
        """The cheapest move that stays in the hand."""
        return betting.cheapest_stay(sum(1 << move for move in self.legal if move != FOLD))


def stages(rules: Rules) -> Iterator[Stage]:
    """Yield every stage that the rules allow, starting with the one before any bet."""
    # The legal moves come from the rules themselves, which are shown a made-up hand for each.
    start = Position.start(rules, 2).after_looking
    hand = start.hand
    betting_rules = start.betting_rules

    def legal() -> list[int]:
        return moves_in_mask(betting.legal_moves(hand, betting_rules))

    max_room = situations.doublings_left(0, betting_rules)
    yield Stage(round=1, open_stands=False, room=max_room, has_bet=False, legal=legal())
    opponent = 1
    for round_ in range(1, rules.rounds + 2):
        hand.round = round_
        may_be_opened = round_ > 1 and betting_rules.showdown == BY_OPEN
        for open_stands in (False, True) if may_be_opened else (False,):
            has_closer = open_stands or betting_rules.showdown == BY_CALL
            hand.closer = opponent if has_closer else NOBODY
            for room in range(max_room + 1):
                hand.bet = betting_rules.max_bet >> room
                yield Stage(round_, open_stands, room, has_bet=True, legal=legal())
