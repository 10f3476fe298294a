"""Judging a response on real deals that it has never seen."""

from typing import Any, NamedTuple

import numpy as np

from ....engine.arrays import Array
from ....engine.chance import DEAL
from ....engine.dealing import address, below, draw
from ....engine.jit import helper, i64, scalar_kernel
from ...kernels.cards import hand_number
from ...rules.hand import NOBODY
from ...rules.scoring import Ranking
from ...rules.seats import first as first_of
from ...rules.seats import has
from .beliefs import uniform
from .cfr import OUTSIDE
from .game import advance, offer, prize
from .response import Response
from .table import Table

_LEVEL, _STANDING, _RESPONDING = range(3)
_MOVES = DEAL + 1  # the purpose of a draw


class Cards(NamedTuple):
    deck: int
    gap: int
    facts: Array  # [hand, 3]: its level, and its group for the standing strategy and for the response

    @classmethod
    def of(cls, ranking: Ranking, standing: Array, responding: Array) -> "Cards":
        deck, facts = ranking.deck, np.stack([ranking.level, standing, responding], axis=1).astype(np.int64)
        return cls(len(deck.cards), first_of(deck.gap) if deck.gap else len(deck.cards), facts)


class _Space(NamedTuple):
    line: Array
    hands: Array
    moves: Array
    chances: Array


def try_out(table: Table, cards: Cards, response: Response, seat: int, key: int, deals: int) -> Array:
    """[deal, 2]: the seat's net chips with the standing strategy and with the response, on the same luck."""
    line, hands = np.repeat(table.root, table.longest_line + 2), np.zeros(table.players, np.int64)
    space = _Space(line, hands, np.zeros(table.most_moves, np.int64), np.zeros((table.most_moves, 1), np.float32))
    nets = np.zeros((deals, 2), np.int64)
    _try_out(table, cards, response, seat, np.uint64(key), space, nets)
    return nets


@scalar_kernel
def _try_out(
    table: Table, cards: Cards, response: Response, seat: int, stream: Any, space: _Space, nets: Array
) -> None:
    for number in range(len(nets)):
        key = draw(stream, address(0, 0, number))
        _deal(cards, key, space.hands)
        for responds in range(2):
            nets[number, responds] = _play(table, cards, response, seat, key, space, 0 if responds else OUTSIDE)


@helper
def _deal(cards: Cards, key: Any, hands: Array) -> None:
    dealt = draws = a = b = c = i64(0)
    for seat in range(len(hands)):
        for _ in range(3):
            a, b = b, c
            while not draws or has(dealt, c):
                c, draws = int(below(draw(key, address(0, DEAL, draws)), cards.deck)), draws + 1
            dealt |= 1 << c
        hands[seat] = hand_number(cards.gap, a, b, c)


@helper
def _play(table: Table, cards: Cards, response: Response, seat: int, key: Any, space: _Space, node: int) -> int:
    line, depth = space.line, i64(0)
    while line[depth].seat != NOBODY and has(line[depth].live, seat):
        facts, is_own = cards.facts[space.hands[line[depth].seat]], line[depth].seat == seat
        group = facts[_STANDING : _STANDING + 1]
        count = offer(table, line[depth], is_own and node != OUTSIDE, group, space.moves, space.chances)
        first, move = 0 if node == OUTSIDE else response.first[node], 0
        if first and is_own:
            while not has(response.chosen[first + move], facts[_RESPONDING]):
                move += 1
        else:
            luck = uniform(draw(key, address(0, _MOVES, depth))) - space.chances[0, 0]
            while luck >= 0 and move + 1 < count:
                move += 1
                luck -= space.chances[move, 0]
        advance(table, line, depth, space.moves[move])
        depth, node = depth + 1, first + move if first else OUTSIDE
    if not has(line[depth].live, seat):
        return int(-line[depth].paid[seat])
    best = winners = 0
    for each in range(table.players):
        level = (cards.facts[space.hands[each], _LEVEL] + 1) * has(line[depth].live, each)
        winners, best = (0 if level > best else winners) | (level >= best) << each, max(best, level)
    return int(prize(table, line, depth, seat, winners) - line[depth].paid[seat])
