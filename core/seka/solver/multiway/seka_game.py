"""Seka as a `Game`: its betting with some sizes, and a standing strategy in each seat."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ....engine.arrays import Array
from ....engine.numba_ext.jit import i64, kernel_helper
from ...rules import pots
from ...rules.hand import BettingRules
from ...rules.moves import move_of
from ...rules.phases import max_turns
from ...rules.position import Position
from ...rules.scoring import ranking_of
from ...rules.seats import has_bit
from ...strategy import position_records
from ...strategy.bet_sizes import BetSizes, sizes_as_amounts
from ...strategy.choices import list_choice, list_moves
from ...strategy.lineup import (
    BUCKET_SHIFT,
    Lineup,
    blind_or_join_probability,
    joined_trees,
    mixed_strategy_of,
    policy_row,
)
from ...strategy.tabular import TabularPolicy
from ...strategy.tree import BettingTree
from .. import replays
from ..replays import SPLIT_TIES, TieValues


class SekaGame(NamedTuple):
    """It ends with the deal: a tie is worth what `ties` say."""

    root: Array
    players: int
    max_moves: int
    max_depth: int
    betting_rules: BettingRules
    sizes: Array
    lineup: Lineup
    tree: BettingTree
    buckets: Array  # [seat, the solver's group]: what the standing strategy calls it
    ties: TieValues

    @classmethod
    def of(
        cls,
        start: Position,
        sizes: BetSizes,
        plays: Sequence[TabularPolicy],
        hands: Array,
        ties: TieValues = SPLIT_TIES,
    ) -> "SekaGame":
        """`plays` are by seat, and `hands` has one of each of the solver's groups."""
        lineup, players = Lineup.of(plays, ranking_of(start.rules)), start.hand.players
        own_moves = max(
            min(play.policy.moves.size, play.buckets * play.policy.moves.shape[1]) for play in plays
        )
        return cls(
            root=position_records.position_record(start, plays, lineup),
            players=players,
            max_moves=2 + 3 * len(sizes) + own_moves,  # with room to spell one choice out
            max_depth=max_turns(players, start.betting_rules.rounds),
            betting_rules=start.betting_rules._replace(replays_ties=False),
            sizes=np.array(sizes_as_amounts(sizes)),
            lineup=lineup,
            tree=joined_trees(plays),
            buckets=np.ascontiguousarray(lineup.seen[:, hands] >> BUCKET_SHIFT),
            ties=ties,
        )

    def offer(self, at: Any, is_held: bool, moves: Array, chances: Array) -> int:
        player, groups, node = self.lineup.players[at.seat], self.buckets[at.seat], at.node[at.seat]
        count = offered = list_moves(at, self.betting_rules, self.sizes, moves)
        for each in range(count):
            _clear(chances[each])
        if at.blind:
            chance = blind_or_join_probability(self.tree, player, node, at)
            _add(chances[0], 0, len(groups), chance)
            _add(chances[1], 0, len(groups), 1 - chance)
            return count
        row, end = policy_row(player, node, at, self.betting_rules), i64(0)
        while end < len(groups):  # a run of groups that play alike at a time
            start, mix = end, mixed_strategy_of(self.lineup, player, row, groups[end])
            while (
                end < len(groups)
                and mixed_strategy_of(self.lineup, player, row, groups[end]) == mix
            ):
                end += 1
            first = player.first_choice + mix * player.width
            for column in range(first, first + player.width):
                if self.lineup.probabilities[column]:
                    meant = moves[len(moves) - len(self.sizes) :]
                    ways = list_choice(
                        at, self.betting_rules, self.lineup.choices[column], self.sizes, meant
                    )
                    for way in range(ways):
                        place = (
                            _nearest(moves, offered, meant[way])
                            if is_held
                            else _place(moves, count, meant[way])
                        )
                        if place == count:
                            moves[count], count = meant[way], count + 1
                            _clear(chances[place])
                        _add(chances[place], start, end, self.lineup.probabilities[column] / ways)
        return count

    def advance(self, line: Array, depth: int, move: int) -> None:
        position_records.advance(self.lineup, self.tree, self.betting_rules, line, depth, move)

    def prize(self, line: Array, depth: int, seat: int, stronger: int, tied: int) -> int:
        line[depth + 1] = line[depth]
        after = line[depth + 1]
        for each in range(self.players):
            after.strength[each] = 2 if has_bit(stronger, each) else has_bit(tied | 1 << seat, each)
        pots.settle(after, self.betting_rules)
        return int(after.won[seat] - line[depth].won[seat])

    def capped(self, at: Any, contenders: int) -> int:
        return pots.next_side_pot(at, contenders)[1]

    def tie_factor(self, at: Any, seat: int, other: int) -> float:
        return replays.tie_factor(self.ties, at, seat, other)


@kernel_helper
def _clear(row: Array) -> None:
    for place in range(len(row)):
        row[place] = 0


@kernel_helper
def _add(row: Array, start: int, end: int, chance: float) -> None:
    for place in range(start, end):
        row[place] += chance


@kernel_helper
def _place(moves: Array, count: int, wanted: int) -> int:
    """Where a move is among the first `count`, or `count` if it is not."""
    place = 0
    while place < count and moves[place] != wanted:
        place += 1
    return place


@kernel_helper
def _nearest(moves: Array, count: int, wanted: int) -> int:
    """The place of the same move at the nearest amount."""
    best = -1
    for place in range(count):
        if move_of(moves[place]) == move_of(wanted) and (
            best < 0 or moves[place] - wanted < wanted - moves[best]
        ):
            best = place
    return best
