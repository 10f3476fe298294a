"""Seka as a `Game`: its betting with some sizes, and a tabulated strategy as the standing one."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np

from ....engine.arrays import Array
from ....engine.jit import helper, i64
from ...kernels.compiled import HAND
from ...rules import betting, pots
from ...rules.hand import Stakes
from ...rules.moves import BET, BLIND, CALL, FOLD, LOOK, OPEN, RAISE, SHOW
from ...rules.position import Position
from ...rules.seats import has
from ...rules.situations import situation
from ...strategy.choices import ANY, LEAST, MOST, MOVE_BITS, code, follow, legal_amount, legal_move
from ...strategy.odds import row_of
from ...strategy.tabulated import Tabulated
from ..sizes import Sizes

_POSITION = np.dtype([*HAND.descr, ("row", np.int64)])  # `row` is the standing strategy's place in its tree
_MOVE = (1 << MOVE_BITS) - 1


class Table(NamedTuple):
    """A move is a `code` with its real amount. There are no stacks, and ties are split."""

    root: Array
    players: int
    most_moves: int
    longest_line: int
    stakes: Stakes
    sizes: Array  # [seat, size], rising; a short list repeats its last
    entries: Array  # this and the rest are the standing strategy's
    choices: Array
    odds: Array
    blind: Array
    limit: Array
    next_row: Array
    rows: int
    tree_sizes: int
    knows_situations: bool

    @classmethod
    def of(cls, position: Position, sizes: Sequence[Sizes], standing: Tabulated) -> "Table":
        """`sizes` are by seat."""
        root, players, most = np.zeros(1, _POSITION), position.hand.players, max(map(len, sizes))
        for name, value in asdict(position.hand).items():
            root[name] = np.resize(value, root[name].shape)
        root["row"] = min(row_of(standing, position), standing.tree.rows)
        amounts = [[{"min": LEAST, "max": MOST}.get(size, size) for size in each] for each in sizes]
        policy, tree = standing.policy, standing.tree
        entries = policy.entries.astype(np.uint32, copy=False).reshape(-1, standing.groups)
        own_moves = min(len(np.unique(policy.moves)), standing.groups * policy.moves.shape[1])
        return cls(
            root, players, 2 + 2 * most + own_moves, players * (position.stakes.rounds + 3),
            position.stakes._replace(replays_ties=False),
            np.array([each + each[-1:] * (most - len(each)) for each in amounts], np.int64),
            entries, policy.moves, np.ascontiguousarray(policy.odds), standing.blind, tree.limit, tree.next_row,
            tree.rows, tree.sizes, standing.knows_situations,
        )  # fmt: skip

    def offer(self, at: Any, is_held: bool, groups: Array, moves: Array, chances: Array) -> int:
        if at.blind:
            moves[0], moves[1] = BLIND, LOOK
            for place in range(len(groups)):
                chances[0, place], chances[1, place] = self.blind[at.seat], 1 - self.blind[at.seat]
            return 2
        legal = betting.legal(at, self.stakes)
        count = offered = _list_moves(self, at, legal, moves)
        for each in range(count):
            _clear(chances[each], len(groups))
        row, end = at.row, i64(0)
        if row == self.rows and self.knows_situations:
            row += situation(at, self.stakes, len(self.blind))
        while end < len(groups):  # a run of groups that play alike at a time
            start, mix = end, self.entries[row, groups[end]]
            while end < len(groups) and self.entries[row, groups[end]] == mix:
                end += 1
            for column in range(self.odds.shape[1]):
                chance = self.odds[mix, column]
                if chance:
                    first, last = _places(self, at, legal, self.choices[mix, column], is_held, moves, offered, count)
                    if last > count:
                        _clear(chances[first], len(groups))
                        count = last
                    for each in range(first, last):
                        for place in range(start, end):
                            chances[each, place] += chance / (last - first)
        return count

    def advance(self, line: Array, depth: int, move: int) -> None:
        line[depth + 1] = line[depth]
        after = line[depth + 1]
        betting.play(after, self.stakes, move & _MOVE, move >> MOVE_BITS)
        after.row = follow(self.limit, self.next_row, self.rows, self.tree_sizes, after.row, move & _MOVE, after.bet)

    def prize(self, line: Array, depth: int, seat: int, winners: int) -> int:
        line[depth + 1] = line[depth]
        after = line[depth + 1]
        for each in range(self.players):
            after.strength[each] = has(winners, each)
        pots.settle(after, self.stakes)
        return int(after.won[seat] - line[depth].won[seat])


@helper
def _clear(row: Array, length: int) -> None:
    for place in range(length):
        row[place] = 0


@helper
def _list_moves(table: Table, at: Any, legal: int, moves: Array) -> int:
    """With the sizes that are legal. If none is, a move stays in the game at the nearest legal amount."""
    moves[0], count = FOLD, 1
    for move in (BET, CALL, RAISE, OPEN, SHOW):
        if has(legal, move):
            least, most = betting.least(at, table.stakes, move), betting.most(at, table.stakes, move)
            listed = amount = 0
            for size in table.sizes[at.seat]:
                amount = least if size == LEAST else most if size == MOST else size
                if listed < amount and least <= amount <= most:
                    moves[count], count, listed = code(move, amount), count + 1, amount
            if not listed:
                moves[count], count = code(move, min(max(amount, least), most)), count + 1
    return count


@helper
def _places(
    table: Table, at: Any, legal: int, choice: int, is_held: bool, moves: Array, offered: int, count: int
) -> tuple[int, int]:
    """The run of `moves` that a choice stands for. An amount of the strategy's own goes after the first `count`."""
    move, first = legal_move(legal, choice), 0
    while moves[first] & _MOVE != move:
        first += 1
    last = first + 1
    while last < offered and moves[last] & _MOVE == move:
        last += 1
    if move == FOLD or choice == code(move, ANY):
        return first, last
    wanted = code(move, legal_amount(at, table.stakes, move, choice))
    while first + 1 < last and moves[first + 1] - wanted < wanted - moves[first]:
        first += 1
    if not is_held and moves[first] != wanted:
        moves[count], first = wanted, offered
        while moves[first] != wanted:
            first += 1
    return first, first + 1
