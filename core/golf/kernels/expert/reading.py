"""What `expert` reads from the table: the cards still unseen, and what the next player would like."""

from typing import NamedTuple

from ....engine.arrays import Array
from ....engine.jit import helper, i64
from ...rules.positions import UNSEEN
from ...rules.settings import FLIP, SLOTS, TAKE
from ...strategy.expert import FIRST_UP, Model

_NEVER_QUITE_NONE = 0.001  # a reshuffle brings back cards that were counted out


class Sight(NamedTuple):
    """All that an expert is handed: its own hand and the public history, as lane variables of block.py."""

    players: int
    step: int
    copies: int
    peek: int
    hand: Array
    position: Array
    top: Array
    move: Array
    slot: Array
    shown: Array


@helper
def count_unseen(sight: Sight, lane: int, whole_table: bool, unseen: Array) -> None:
    """How many of each rank are unseen, going by the whole table or by the player's own cards alone."""
    for rank in range(UNSEEN):
        unseen[rank] = sight.copies
    for card in range(sight.step // sight.players if whole_table else 0, SLOTS):
        unseen[sight.hand[card, lane] >> 2] -= 1
    if whole_table:
        unseen[sight.top[0, lane]] -= 1
        for step in range(sight.step):
            move = sight.move[step, lane]
            unseen[sight.shown[step, lane]] -= move != TAKE
            unseen[sight.top[step + 1, lane]] -= move != FLIP
    for rank in range(UNSEEN):
        unseen[rank] = max(unseen[rank], _NEVER_QUITE_NONE)


@helper
def price_discards(sight: Sight, model: Model, spite: float, lane: int, price: Array) -> None:
    """The price of leaving each rank on the pile: `spite` times the points that it saves the next player.

    That goes by their face-up cards, and by how many of the cards that they peeked at are still face down.
    """
    turns, seat = divmod(sight.step + 1, sight.players)
    if turns == SLOTS:  # nobody plays next
        turns, spite = 0, 0.0
    up, remembered = 0, sight.peek
    for turn in range(turns):
        step = turn * sight.players + seat
        up = i64(model.raised[FIRST_UP[turn] + up, sight.shown[step, lane]])
        remembered -= sight.slot[step, lane] < sight.peek
    for rank in range(UNSEEN):
        price[rank] = -spite * model.outlook[FIRST_UP[turns] + up, remembered, rank]
