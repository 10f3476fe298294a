"""Seka as a `Game`: its betting with some sizes, and a standing strategy in each seat."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ....engine.arrays import Array
from ....engine.jit import helper, i64
from ...kernels import places
from ...kernels.lineup import GROUP_SHIFT, Lineup, mix_of, row_of, tree_of, unseen_chance
from ...rules import pots
from ...rules.course import most_turns
from ...rules.hand import Stakes
from ...rules.moves import move_of
from ...rules.position import Position
from ...rules.scoring import ranking_of
from ...rules.seats import has
from ...strategy.choices import list_choice, list_moves
from ...strategy.tabulated import Tabulated
from ...strategy.tree import Tree
from .. import replays
from ..replays import SPLIT, Ties
from ..sizes import Sizes, as_numbers


class Table(NamedTuple):
    """It ends with the deal: a tie is worth what `ties` say."""

    root: Array
    players: int
    most_moves: int
    longest_line: int
    stakes: Stakes
    sizes: Array
    lineup: Lineup
    tree: Tree
    groups: Array  # [seat, the solver's group]: what the standing strategy calls it
    ties: Ties

    @classmethod
    def of(cls, start: Position, sizes: Sizes, plays: Sequence[Tabulated], hands: Array, ties: Ties = SPLIT) -> "Table":
        """`plays` are by seat, and `hands` has one of each of the solver's groups."""
        lineup, players = Lineup.of(plays, ranking_of(start.rules)), start.hand.players
        own_moves = max(min(play.policy.moves.size, play.groups * play.policy.moves.shape[1]) for play in plays)
        return cls(
            root=places.place_of(start, plays, lineup),
            players=players,
            most_moves=2 + 3 * len(sizes) + own_moves,  # with room to spell one choice out
            longest_line=most_turns(players, start.stakes.rounds),
            stakes=start.stakes._replace(replays_ties=False),
            sizes=np.array(as_numbers(sizes)),
            lineup=lineup,
            tree=tree_of(plays),
            groups=np.ascontiguousarray(lineup.seen[:, hands] >> GROUP_SHIFT),
            ties=ties,
        )

    def offer(self, at: Any, is_held: bool, moves: Array, chances: Array) -> int:
        player, groups, node = self.lineup.players[at.seat], self.groups[at.seat], at.node[at.seat]
        count = offered = list_moves(at, self.stakes, self.sizes, moves)
        for each in range(count):
            _clear(chances[each])
        if at.blind:
            chance = unseen_chance(self.tree, player, node, at)
            _add(chances[0], 0, len(groups), chance)
            _add(chances[1], 0, len(groups), 1 - chance)
            return count
        row, end = row_of(player, node, at, self.stakes), i64(0)
        while end < len(groups):  # a run of groups that play alike at a time
            start, mix = end, mix_of(self.lineup, player, row, groups[end])
            while end < len(groups) and mix_of(self.lineup, player, row, groups[end]) == mix:
                end += 1
            first = player.first_choice + mix * player.width
            for column in range(first, first + player.width):
                if self.lineup.odds[column]:
                    meant = moves[len(moves) - len(self.sizes) :]
                    ways = list_choice(at, self.stakes, self.lineup.choices[column], self.sizes, meant)
                    for way in range(ways):
                        place = _nearest(moves, offered, meant[way]) if is_held else _place(moves, count, meant[way])
                        if place == count:
                            moves[count], count = meant[way], count + 1
                            _clear(chances[place])
                        _add(chances[place], start, end, self.lineup.odds[column] / ways)
        return count

    def advance(self, line: Array, depth: int, move: int) -> None:
        places.advance(self.lineup, self.tree, self.stakes, line, depth, move)

    def prize(self, line: Array, depth: int, seat: int, stronger: int, tied: int) -> int:
        line[depth + 1] = line[depth]
        after = line[depth + 1]
        for each in range(self.players):
            after.strength[each] = 2 if has(stronger, each) else has(tied | 1 << seat, each)
        pots.settle(after, self.stakes)
        return int(after.won[seat] - line[depth].won[seat])

    def capped(self, at: Any, contenders: int) -> int:
        return pots.next_cut(at, contenders)[1]

    def tie_factor(self, at: Any, seat: int, other: int) -> float:
        return replays.tie_factor(self.ties, at, seat, other)


@helper
def _clear(row: Array) -> None:
    for place in range(len(row)):
        row[place] = 0


@helper
def _add(row: Array, start: int, end: int, chance: float) -> None:
    for place in range(start, end):
        row[place] += chance


@helper
def _place(moves: Array, count: int, wanted: int) -> int:
    """Where a move is among the first `count`, or `count` if it is not."""
    place = 0
    while place < count and moves[place] != wanted:
        place += 1
    return place


@helper
def _nearest(moves: Array, count: int, wanted: int) -> int:
    """The place of the same move at the nearest amount."""
    best = -1
    for place in range(count):
        if move_of(moves[place]) == move_of(wanted) and (best < 0 or moves[place] - wanted < wanted - moves[best]):
            best = place
    return best
