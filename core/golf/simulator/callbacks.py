"""Asking a user's function that reads the table, in every lane."""

from bisect import bisect
from collections.abc import Iterator
from functools import cache, lru_cache, partial
from itertools import accumulate, repeat
from typing import Any

import numpy as np

from ...engine.arrays import Array
from ...engine.random_stream import RandomStream
from ...game.callbacks import CallbackPolicy, answer_probabilities
from ..rules.positions import UNKNOWN_RANK, turn_layout
from ..rules.settings import (
    CHOICE_PURPOSE,
    DRAW,
    FLIP,
    KEEP,
    MOVE_NAMES,
    RANKS,
    REJECT,
    SLOTS,
    TAKE,
    Rules,
)
from ..rules.view import UNKNOWN_CARD, PublicInformation, TableView, Turn
from ..strategy.user_functions import encode_move

Own = tuple[tuple[str, ...], tuple[str, ...], int]


def lanes(blocks: Array, name: str, hands: int, *row: int) -> Array:
    """One variable of the first so many hands."""
    variable: Any = blocks[name]
    return np.asarray(variable[:, *row].reshape(-1)[:hands])


def read_turns(blocks: Array, hands: int, step: int, players: int) -> list[Turn]:
    """The turn taken at that step of each hand."""
    now = (lanes(blocks, name, hands, step).tolist() for name in ("move", "slot", "top", "shown"))
    discards = lanes(blocks, "top", hands, step + 1).tolist()
    return list(map(partial(_turn, step % players + 1), *now, discards))


@cache
def _turn(seat: int, move: int, slot: int, top: int, shown: int, discard: int) -> Turn:
    drawn = {TAKE: None, FLIP: None, KEEP: RANKS[shown], REJECT: RANKS[discard]}[move]
    return Turn(seat, MOVE_NAMES[move], slot + 1, drawn, RANKS[top], RANKS[shown])


@cache
def _own_cards(turn: int) -> list[Own]:
    """The first fields of a view, by position."""
    layout = turn_layout(turn)
    ups, downs = (
        [tuple(RANKS[rank] for rank in ranks if rank != UNKNOWN_RANK) for ranks in group.tolist()]
        for group in (layout.up, layout.down)
    )
    return [(up, known, SLOTS - turn - len(known)) for up in ups for known in downs]


@cache
def _with_card(up: tuple[str, ...], rank: str) -> tuple[str, ...]:
    return tuple(sorted((*up, rank), key=RANKS.index))


@lru_cache(maxsize=2**14)
def _understood(
    answer: object, known: tuple[str, ...], unknown: int, drawn: bool
) -> tuple[list[int], list[float]]:
    """The codes of an answer's moves, and the share of the dice that lies below each but the first."""
    odds = answer_probabilities(
        answer, partial(encode_move, known + (UNKNOWN_CARD,) * (unknown > 0), drawn)
    )
    *cuts, total = accumulate(odds.values())
    return list(odds), [cut / total for cut in cuts]


class CallbackRunner:
    """Puts the questions of some hands as they are played. `totals[seat, hand]` is empty outside a match."""

    def __init__(
        self, rules: Rules, players: int, seed: int, numbers: Array, blocks: Array, totals: Array
    ) -> None:
        self._shared, self._players, self._blocks = (
            (dict(rules.values), players, rules),
            players,
            blocks,
        )
        self._hands, self._totals = len(numbers), totals.tolist()
        self._dice = cache(lambda lane: RandomStream(seed, int(numbers[lane])))
        self._turns: list[tuple[Turn, ...]] = [()] * len(numbers)
        self._shown: list[list[tuple[str, ...]]] = [[()] * len(numbers)] * players  # [seat][hand]

    def _tables(self, step: int) -> Iterator[tuple[Any, ...]]:
        """Each hand's `PublicInformation`, less its last field."""
        blocks, hands, players, seat = (
            self._blocks,
            self._hands,
            self._players,
            step % self._players,
        )
        for past in range(len(self._turns[0]), step):
            turns = read_turns(blocks, hands, past, players)
            self._turns = [(*before, turn) for before, turn in zip(self._turns, turns)]
            self._shown[past % players] = list(
                map(_with_card, self._shown[past % players], [t.shown for t in turns])
            )
        opponents = zip(*self._shown[seat + 1 :], *self._shown[:seat])
        totals = zip(*self._totals[seat:], *self._totals[:seat]) if self._totals else repeat(None)
        tops = map(RANKS.__getitem__, lanes(blocks, "top", hands, step).tolist())
        return zip(tops, repeat(seat + 1), self._turns, opponents, totals)

    def ask(self, live: CallbackPolicy, step: int) -> None:
        """Fill `on_top` and `on_drawn`."""
        blocks, hands, own, shared = (
            self._blocks,
            self._hands,
            _own_cards(step // self._players),
            self._shared,
        )

        def choose(lane: int, cards: Own, card: str, drawn: bool, table: tuple[Any, ...]) -> int:
            view = TableView.of(
                (*cards, card, drawn, *shared), tuple.__new__(PublicInformation, (*table, drawn))
            )
            codes, cuts = _understood(caller.ask(view), cards[1], cards[2], drawn)
            return codes[
                bisect(cuts, self._dice(lane).bits(0, CHOICE_PURPOSE, 2 * step + drawn) / 2**64)
                if cuts
                else 0
            ]

        positions, draws = (lanes(blocks, name, hands).tolist() for name in ("position", "drawn"))
        on_top, on_drawn = [], []
        with live.calling() as caller:
            for lane, table in enumerate(self._tables(step)):
                cards = own[positions[lane]]
                on_top.append(move := choose(lane, cards, table[0], False, table))
                on_drawn.append(
                    choose(lane, cards, RANKS[draws[lane]], True, table) if move == DRAW else move
                )
        blocks["on_top"].flat[:hands], blocks["on_drawn"].flat[:hands] = on_top, on_drawn
