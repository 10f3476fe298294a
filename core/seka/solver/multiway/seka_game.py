"""Seka as a `MultiwayGame`: its betting at some sizes, and a fallback policy in each seat."""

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

_WEAKER, _EQUAL, _STRONGER = range(3)  # strengths that stand for hands, relative to one seat's


class SekaGame(NamedTuple):
    """One deal of Seka. It has no replays: a tie is worth what `ties` says.

    game.py describes the first four fields, and the methods that kernels call.
    """

    root: Array
    players: int
    max_moves: int
    max_depth: int
    betting_rules: BettingRules
    sizes: Array  # the bet abstraction, as rising amounts
    lineup: Lineup  # the fallback policies
    tree: BettingTree  # their trees, joined
    buckets: Array  # [seat, the solver's bucket]: the fallback policy's own bucket for it
    ties: TieValues

    @classmethod
    def of(
        cls,
        start: Position,
        sizes: BetSizes,
        policies: Sequence[TabularPolicy],
        examples: Array,
        ties: TieValues = SPLIT_TIES,
    ) -> "SekaGame":
        """Return the game. `policies` are by seat, and `examples` has a hand of each bucket."""
        lineup = Lineup.of(policies, ranking_of(start.rules))
        # Two moves without sizes, two with them, and room for `offer` to spell out one choice.
        games_moves = 2 + 3 * len(sizes)
        return cls(
            root=position_records.position_record(start, policies, lineup),
            players=start.hand.players,
            max_moves=games_moves + max(map(_max_choices, policies)),
            max_depth=max_turns(start.hand.players, start.betting_rules.rounds),
            betting_rules=start.betting_rules._replace(replays_ties=False),
            sizes=np.array(sizes_as_amounts(sizes)),
            lineup=lineup,
            tree=joined_trees(policies),
            buckets=np.ascontiguousarray(lineup.seen[:, examples] >> BUCKET_SHIFT),
            ties=ties,
        )

    def offer(self, position: Any, sizes_only: bool, moves: Array, probabilities: Array) -> int:
        """List the legal moves at the game's sizes, and how the mover's policy plays them."""
        lineup = self.lineup
        rules = self.betting_rules
        player = lineup.players[position.seat]
        buckets = self.buckets[position.seat]
        node = position.node[position.seat]
        count = offered = list_moves(position, rules, self.sizes, moves)
        for move in range(count):
            _clear(probabilities[move])
        if position.blind:
            blind = blind_or_join_probability(self.tree, player, node, position)
            _add(probabilities[0], 0, len(buckets), blind)
            _add(probabilities[1], 0, len(buckets), 1 - blind)
            return count

        row = policy_row(player, node, position, rules)
        end = i64(0)
        while end < len(buckets):  # one run of buckets with the same mixed strategy at a time
            start = end
            mixed = mixed_strategy_of(lineup, player, row, buckets[start])
            while end < len(buckets):
                if mixed_strategy_of(lineup, player, row, buckets[end]) != mixed:
                    break
                end += 1
            first_column = player.first_choice + mixed * player.width
            for column in range(first_column, first_column + player.width):
                if not lineup.probabilities[column]:
                    continue
                codes = moves[len(moves) - len(self.sizes) :]
                ways = list_choice(position, rules, lineup.choices[column], self.sizes, codes)
                for way in range(ways):
                    if sizes_only:
                        move = _nearest_size(moves, offered, codes[way])
                    else:
                        move = _index_of(moves, count, codes[way])
                    if move == count:
                        moves[count] = codes[way]
                        _clear(probabilities[count])
                        count += 1
                    _add(probabilities[move], start, end, lineup.probabilities[column] / ways)
        return count

    def advance(self, line: Array, depth: int, move: int) -> None:
        """Make a move, and follow it in each policy's tree."""
        position_records.advance(self.lineup, self.tree, self.betting_rules, line, depth, move)

    def prize(self, line: Array, depth: int, seat: int, stronger: int, tied: int) -> int:
        """Settle a copy of the position, in `line[depth + 1]`, and return what the seat takes."""
        line[depth + 1] = line[depth]
        settled = line[depth + 1]
        for other in range(self.players):
            strength = _EQUAL if has_bit(tied | 1 << seat, other) else _WEAKER
            settled.strength[other] = _STRONGER if has_bit(stronger, other) else strength
        pots.settle(settled, self.betting_rules)
        return int(settled.won[seat] - line[depth].won[seat])

    def capped(self, position: Any, contenders: int) -> int:
        """Return the contenders who have put the least into the pot."""
        return pots.next_side_pot(position, contenders)[1]

    def tie_factor(self, position: Any, seat: int, other: int) -> float:
        """Return what the replay after a tie is worth, relative to a split."""
        return replays.tie_factor(self.ties, position, seat, other)


def _max_choices(policy: TabularPolicy) -> int:
    """Return a bound on the distinct choices that a policy makes at one position."""
    choices = policy.policy.moves
    return int(min(choices.size, policy.buckets * choices.shape[1]))


@kernel_helper
def _clear(row: Array) -> None:
    for bucket in range(len(row)):
        row[bucket] = 0


@kernel_helper
def _add(row: Array, start: int, end: int, probability: float) -> None:
    for bucket in range(start, end):
        row[bucket] += probability


@kernel_helper
def _index_of(moves: Array, count: int, wanted: int) -> int:
    """Return where a move is among the first `count`, or `count` if it is not among them."""
    index = 0
    while index < count and moves[index] != wanted:
        index += 1
    return index


@kernel_helper
def _nearest_size(moves: Array, count: int, wanted: int) -> int:
    """Return the index of the same move at the nearest amount. Amounts are in rising order."""
    nearest = -1
    for index in range(count):
        is_same_move = move_of(moves[index]) == move_of(wanted)
        if is_same_move and (nearest < 0 or moves[index] - wanted < wanted - moves[nearest]):
            nearest = index
    return nearest
