"""Asking a user's function that reads the table, in every lane."""

from functools import cache, partial
from itertools import accumulate
from typing import Any

import numpy as np

from ...engine.arrays import Array
from ...engine.chance import Dice
from ...game.functions import Live, odds_of
from ..rules.positions import DRAWN, TOP, UNSEEN, turn_layout
from ..rules.settings import CHOOSING, DRAW, FLIP, KEEP, MOVES, RANKS, REJECT, SLOTS, TAKE, Rules
from ..rules.view import Table, TableView, Turn
from ..strategy.tabulated import encode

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
    return Turn(seat, MOVES[move], slot + 1, drawn, RANKS[top], RANKS[shown])


@cache
def _own_cards(turn: int) -> list[Own]:
    """The first fields of a view, by position."""
    layout = turn_layout(turn)
    ups, downs = (
        [tuple(RANKS[rank] for rank in ranks if rank != UNSEEN) for ranks in group.tolist()]
        for group in (layout.up, layout.down)
    )
    return [(up, known, SLOTS - turn - len(known)) for up in ups for known in downs]


class Questions:
    """Puts the questions of some hands as they are played. `totals[seat, hand]` is empty outside a match."""

    def __init__(self, rules: Rules, players: int, seed: int, numbers: Array, blocks: Array, totals: Array) -> None:
        self._rules, self._players, self._seed, self._blocks = rules, players, seed, blocks
        self._numbers: list[int] = numbers.tolist()
        self._totals = list(map(tuple, totals.T.tolist())) if len(totals) else [None] * len(numbers)
        self._turns: list[tuple[Turn, ...]] = [()] * len(numbers)

    def ask(self, live: Live, step: int) -> None:
        """Fill `on_top` and `on_drawn`."""
        blocks, hands, players = self._blocks, len(self._numbers), self._players
        for past in range(len(self._turns[0]), step):
            self._turns = [(*turns, turn) for turns, turn in zip(self._turns, read_turns(blocks, hands, past, players))]
        turn, seat = divmod(step, players)
        own, shared = _own_cards(turn), (dict(self._rules.values), players, self._rules)
        rows = (lanes(blocks, "position", hands), lanes(blocks, "top", hands, step), lanes(blocks, "drawn", hands))
        understood: dict[object, tuple[list[int], list[float]]] = {}

        def choose(number: int, cards: Own, card: str, offer: int, table: Table) -> int:
            view = TableView.of((*cards, card, offer == DRAWN, *shared), table)
            if (key := (caller.ask(view), cards[1], offer)) not in understood:
                odds = odds_of(key[0], partial(encode, view))
                understood[key] = list(odds), list(accumulate(odds.values()))
            codes, cuts = understood[key]
            if len(codes) == 1:
                return codes[0]
            coin = (Dice(self._seed, number).bits(0, CHOOSING, 2 * step + offer) >> 11) / 2**53 * cuts[-1]
            return codes[sum(coin >= cut for cut in cuts[:-1])]

        on_top, on_drawn = [], []
        with live.asking() as caller:
            for number, turns, totals, position, top, drawn in zip(
                self._numbers, self._turns, self._totals, *(row.tolist() for row in rows)
            ):
                cards, top = own[position], RANKS[top]
                move = choose(number, cards, top, TOP, Table(seat + 1, turns, top, False, totals))
                on_top.append(move)
                if move == DRAW:
                    move = choose(number, cards, RANKS[drawn], DRAWN, Table(seat + 1, turns, top, True, totals))
                on_drawn.append(move)
        blocks["on_top"].flat[:hands], blocks["on_drawn"].flat[:hands] = on_top, on_drawn
