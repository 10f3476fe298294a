"""What `expert` reads from the table: the cards still unseen, and what the next player would like."""

from typing import NamedTuple

from ...engine.arrays import Array
from ...engine.jit import helper, i64, u64
from ...engine.lanes import Block
from ..positions import DOWN_COUNTS, DRAWN, FIRST_POSITION, TOP, UNSEEN
from ..rules import DRAW, FLIP, KEEP, SLOTS, TAKE
from .model import FIRST_DOWN, FIRST_UP, Model

_NEVER_QUITE_NONE = 0.001  # a reshuffle brings back cards that were counted out
_POSITION, _OLD_CARD, _TOP, _CARD, _MOVE = range(5)  # what `notes.moves` keeps of each move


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
def price_discards(sight: Sight, model: Model, spite: float, lane: int, notes: Block) -> None:
    """The price of leaving each rank on the pile: `spite` times the points that it saves the next player.

    Their score is averaged over the cards they could be remembering. Cards with which `lookahead` would
    have moved otherwise are ruled out, unless that rules out all.
    """
    for rank in range(UNSEEN):
        notes.price[rank] = 0
    turn, seat = divmod(sight.step + 1, sight.players)
    if turn == SLOTS or spite == 0:
        return
    up, remembered = _review_moves(sight, model, lane, seat, turn, notes.moves)
    # UNSEEN sorts last, so the hands with this many unknown cards have consecutive numbers.
    first = DOWN_COUNTS[turn] - DOWN_COUNTS[SLOTS - remembered]
    end = DOWN_COUNTS[turn] - (DOWN_COUNTS[SLOTS - remembered + 1] if remembered else 0)
    facing = model.facing[FIRST_POSITION[turn] + up * DOWN_COUNTS[turn] :]
    total = 0.0
    for trusting in (True, False):
        for down in range(first, end):
            if not trusting or _explains(model, notes.moves, turn, down):
                ways = _ways(model.down[FIRST_DOWN[turn] + down], remembered, notes.unseen)
                total += ways
                for rank in range(UNSEEN):
                    notes.price[rank] += ways * facing[down, rank]
        if total:
            break
    for rank in range(UNSEEN):
        notes.price[rank] *= -spite / total


@helper
def _review_moves(
    sight: Sight, model: Model, lane: int, seat: int, turns: int, moves: Array
) -> tuple[int, int]:
    """Note a seat's moves so far. Returns the number of its face-up cards, and how many it remembers."""
    up, remembered = 0, sight.peek
    for turn in range(turns):
        step = turn * sight.players + seat
        move, shown, left = sight.move[step, lane], sight.shown[step, lane], sight.top[step + 1, lane]
        old, card = (left, shown) if move <= KEEP else (shown, left)
        peeked = sight.slot[step, lane] < sight.peek
        moves[turn, _POSITION] = FIRST_POSITION[turn] + up * DOWN_COUNTS[turn]
        moves[turn, _OLD_CARD] = old if peeked else UNSEEN
        moves[turn, _TOP], moves[turn, _CARD], moves[turn, _MOVE] = sight.top[step, lane], card, move
        remembered -= peeked
        up = i64(model.raised[FIRST_UP[turn] + up, shown])
    return up, remembered


@helper
def _explains(model: Model, moves: Array, turns: int, down: int) -> bool:
    """Whether `lookahead` would have made these moves, and ended up with these face-down cards."""
    earlier = u64(down)
    for turn in range(turns - 1, -1, -1):
        move = moves[turn]
        earlier = u64(model.restored[u64(FIRST_DOWN[turn + 1]) + earlier, move[_OLD_CARD]])
        habit = model.habit[move[_POSITION] + earlier]
        on_top, on_drawn = habit[TOP, move[_TOP]], habit[DRAWN, move[_CARD]]
        if (on_drawn if on_top == DRAW << 4 else on_top) != move[_MOVE] << 4 | move[_OLD_CARD]:
            return False
    return True


@helper
def _ways(ranks: Array, count: int, unseen: Array) -> float:
    """The ways to pick the first `count` of these sorted ranks from the unseen cards."""
    ways, repeats = 1.0, 0
    for place in range(count):
        repeats = repeats + 1 if place and ranks[place] == ranks[place - 1] else 0
        ways *= max(unseen[ranks[place]] - repeats, _NEVER_QUITE_NONE) / (repeats + 1)
    return ways
