"""The betting situations that a tabulated strategy can tell apart. Exact amounts are too many to list."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ..rules.lane_betting import BET, CALL, OPEN, legal_moves
from ..rules.settings import Rules

ROOMS = 4  # no more doublings of the bet, one, two, or three and more
PRICE_BANDS = 20
BANDS = PRICE_BANDS + 1  # band 0 is "no bet yet"

# Every step is cast, to keep the kernel's lanes narrow.
_u8: Any = np.uint8
_i32: Any = np.int32


def situation_number(
    round_index: Any, players: Any, left: Any, open_stands: Any, bet: Any, price: Any, pot: Any, ante: Any, max_bet: Any
) -> Any:
    """A row of a policy, in the order of `shape`. Kernels use it too."""
    least = max(bet, ante)
    room = _i32(least <= _i32(max_bet >> 1)) + _i32(least <= _i32(max_bet >> 2)) + _i32(least <= _i32(max_bet >> 3))
    share = np.float32(PRICE_BANDS) * np.float32(price) / np.float32(_i32(pot + price))
    band = min(_i32(_i32(share) + 1), _i32(PRICE_BANDS) if bet > 0 else _i32(0))
    table = _i32(2 * (round_index * (players - 1) - 2)) + _u8(_u8(left + left) + _u8(open_stands))
    return _i32(_i32(_i32(table * ROOMS + room) * BANDS) + band)


def shape(rules: Rules, players: int) -> tuple[int, ...]:
    """All the rounds after `rounds` share the last index."""
    return (rules.rounds + 1, players - 1, 2, ROOMS, BANDS)


class Stage(NamedTuple):
    """The situations that have the same legal moves: they differ only in players left and in price."""

    round: int
    open_stands: bool
    room: int
    has_bet: bool
    legal: list[int]

    @property
    def cells(self) -> tuple[Any, ...]:
        """Picks [players left - 2, band] out of a table of `shape`."""
        bands = slice(1, None) if self.has_bet else slice(0, 1)
        return (self.round - 1, slice(None), int(self.open_stands), self.room, bands)

    @property
    def stay(self) -> int:
        """The cheapest way to stay in."""
        return next(move for move in (BET, CALL, OPEN) if move in self.legal)


def stages(rules: Rules) -> Iterator[Stage]:
    most_room = min(ROOMS - 1, (rules.largest_bet // rules.ante).bit_length() - 1)
    yield Stage(1, False, most_room, False, legal_moves(False, 1, False, False, True))
    for round_ in range(1, rules.rounds + 2):
        for open_stands in (False, True) if round_ > 1 else (False,):
            for room in range(most_room + 1):
                legal = legal_moves(True, round_, round_ > rules.rounds, open_stands, room > 0)
                yield Stage(round_, open_stands, room, True, legal)
