"""What `expert` is solved for: its subgames, their bet sizes, and the effort spent on each.

A recipe covers the deals to one number of players: the deal with deep stacks, deals with some
shorter stacks, and replays at five sizes of pot. `expert` for a table also holds the subgames of
every smaller table, since players leave, and fewer take part in a replay.

A *depth* is a stack in antes, or `inf` for unlimited chips. Effort is counted in *visits*: the
decisions that the multiway solver works on.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from math import inf
from typing import NamedTuple

import numpy as np

from ..rules.hand import UNLIMITED_CHIPS
from ..rules.position import Position
from ..rules.settings import Rules
from ..strategy.bet_sizes import BetSizes, bet_abstraction, coarse_sizes
from ..strategy.tree import NO_LIMIT
from .replays import replay_starts
from .solved_tree import root_at
from .subgames import REPLAY_WEIGHTS, REPLAYS_SHARE, Subgame

_MILLION = 10**6
_SMALL_TABLE = 4  # up to so many players, subgames are cheap enough to have more bet sizes
_MANY_DEPTHS_TABLE = 3  # and up to so many, to have more kinds of short stack
_DEEP = 15  # antes: a deeper stack makes a tree little larger

# Depths of stack, in antes. A stack plays as the next larger depth or else as an unlimited one,
# which beats a rough solution of its own.
_DEPTHS = (5, 6, 8, 10)
_DEEPER_DEPTHS = {2: (12.5, 15, 20), 3: (12.5, 15)}  # by the number of players
_ROUGH_DEPTHS = (6, 10)  # With three players: the others' depth, and that of one short seat.
_ONE_SHORT = ((10, 5), (15, 6), (inf, 5), (inf, 7), (inf, 10))
_FEW_ONE_SHORT = ((inf, 5), (inf, 10))  # for a solve on first use

# Millions of visits for the shipped solutions, by the number of players. Two players are solved
# exactly, by library/heads_up.py.
_SHIPPED_DEEP = {
    "classic": {3: 100, 4: 100, 5: 140, 6: 280},
    "russian": {3: 100, 4: 90, 5: 120, 6: 180},
    "svara": {3: 45, 4: 55, 5: 90, 6: 90},
    "seka36": {3: 55, 4: 65, 5: 110, 6: 110},
    "bulgarian": {3: 25, 4: 35, 5: 60, 6: 60},
}
_SHIPPED_SHORT = {3: 21.1873, 4: 12, 5: 12, 6: 12}
_SHIPPED_REPLAYS = {3: 36, 4: 6, 5: 3, 6: 3}
_WELL_SOLVED_REPLAY_DISCOUNT = 0.95  # `Subgame.discount`, for the shipped replays of three

# Shares of a first-use solve, apart from its replays. The rest goes on the full table's deep deal.
_SHORT_SHARE = 0.14
_MANY_DEPTHS_SHARE = 0.28
_SMALLER_TABLES_SHARE = 0.08


class Recipe(NamedTuple):
    """The subgames for one number of players, with the visits for each kind of them."""

    players: int
    sizes: BetSizes  # of the deal with deep stacks
    deep_visits: float
    short_stacks: Sequence[Sequence[float]]  # for each short subgame, each seat's depth
    short_visits: float
    replay_visits: float

    def subgames(self, rules: Rules, is_full_table: bool) -> list[Subgame]:
        """Return the subgames. The deep one is last, and at the full table is the main one."""
        start = Position.start(rules, self.players)
        deep = Subgame(start, root_at(start), self.sizes, self.deep_visits, is_main=is_full_table)
        return [*self._replays(start), *self._short_subgames(rules), deep]

    def _replays(self, start: Position) -> Iterator[Subgame]:
        starts = [
            (position, pot)
            for position, pot in replay_starts(start)
            if position.hand.players == self.players
        ]
        sizes = bet_abstraction(start.rules)
        if self.players > 3:  # these are rare, and their trees are large
            sizes = (sizes[0], sizes[-1])
        for position, pot in starts:
            visits = self.replay_visits / len(starts)
            yield Subgame(position, root_at(position, pot=pot), sizes, visits)

    def _short_subgames(self, rules: Rules) -> Iterator[Subgame]:
        """Yield the deals with short stacks, shortest first: a deal takes the first that fits."""
        sizes = _short_sizes(rules, self.players)
        total_size = sum(map(_tree_size, self.short_stacks))
        for depths in sorted(self.short_stacks, key=_overall_depth):
            stacks = [NO_LIMIT if depth == inf else int(depth * rules.ante) for depth in depths]
            chips = [min(stack, UNLIMITED_CHIPS) for stack in stacks]
            start = Position.start(rules, self.players, chips)
            roots = [root_at(start, stacks=stacks)]
            if self.players > _MANY_DEPTHS_TABLE:  # a short stack plays as if all were as short
                roots = [
                    root_at(start, orders=1 << seat, stacks=[NO_LIMIT] * seat + [stack])
                    for seat, stack in enumerate(stacks)
                ]
            visits = self.short_visits * _tree_size(depths) / total_size
            yield Subgame(start, np.concatenate(roots), sizes, visits)


def _tree_size(depths: Sequence[float]) -> float:
    """Return a figure that grows as the subgame's tree does."""
    return sum(min(depth, _DEEP) ** 2 for depth in depths)


def _overall_depth(depths: Sequence[float]) -> float:
    """Return a key that sorts a deal before every deal with deeper stacks."""
    return math.prod(min(depth, 2 * _DEEP) for depth in depths)


def _short_stacks(players: int, one_short: Sequence[tuple[float, float]]) -> list[list[float]]:
    """Return each seat's depth in each short subgame: equal ones, and then one seat short."""
    depths = (*_DEPTHS, *_DEEPER_DEPTHS.get(players, ()))
    tables = [[depth] * players for depth in depths]
    if players == _MANY_DEPTHS_TABLE:
        for (others, own), short_seat in product(one_short, range(players)):
            tables.append([own if seat == short_seat else others for seat in range(players)])
    return tables


def _deep_sizes(rules: Rules, players: int) -> BetSizes:
    """Where every open has a size too, a large table loses more by spreading its effort over
    three more sizes than it loses by misreading them.
    """
    is_large_tree = players > _SMALL_TABLE and rules.showdown == "open"
    return bet_abstraction(rules, with_halves=not is_large_tree)


def _short_sizes(rules: Rules, players: int) -> BetSizes:
    if players > _SMALL_TABLE:
        return coarse_sizes(rules)
    return bet_abstraction(rules, with_halves=players == 2)


def shipped_subgames(preset: str, players: int) -> list[Subgame]:
    """Return the subgames of one of the solutions that come with the package."""
    rules = Rules.load(preset)
    recipe = Recipe(
        players,
        _deep_sizes(rules, players),
        deep_visits=_SHIPPED_DEEP[preset].get(players, 0) * _MILLION,
        short_stacks=_short_stacks(players, _ONE_SHORT),
        short_visits=_SHIPPED_SHORT.get(players, 0) * _MILLION,
        replay_visits=_SHIPPED_REPLAYS.get(players, 0) * _MILLION,
    )
    subgames = recipe.subgames(rules, is_full_table=True)
    if players == 3:
        return [subgame._replace(discount=_WELL_SOLVED_REPLAY_DISCOUNT) for subgame in subgames]
    return subgames


def first_use_subgames(rules: Rules, table_sizes: range, visits: float) -> list[Subgame]:
    """Return the subgames to solve while a user waits, which share the `visits`.

    The largest of the `table_sizes` is the user's own table. The others are solved only roughly.
    """
    *smaller_tables, players = table_sizes
    replay_weights = {dealt_in: REPLAY_WEIGHTS.get(dealt_in, 0) for dealt_in in table_sizes}
    replay_visits = dict.fromkeys(table_sizes, 0.0)
    if rules.ties == "replay" and any(replay_weights.values()):
        for dealt_in, weight in replay_weights.items():
            replay_visits[dealt_in] = visits * REPLAYS_SHARE * weight / sum(replay_weights.values())
    first_deal_visits = visits - sum(replay_visits.values())

    subgames = []
    smaller_visits = first_deal_visits * _SMALLER_TABLES_SHARE if smaller_tables else 0
    for dealt_in in smaller_tables:
        # A table's share grows with its size. Half goes on deep stacks, and half on short ones.
        half = smaller_visits * dealt_in / sum(smaller_tables) / 2
        depths = [[depth] * dealt_in for depth in _ROUGH_DEPTHS]
        sizes = _short_sizes(rules, players)
        rough = Recipe(dealt_in, sizes, half, depths, half, replay_visits[dealt_in])
        subgames += rough.subgames(rules, is_full_table=False)
    short_share = _SHORT_SHARE if players > _MANY_DEPTHS_TABLE else _MANY_DEPTHS_SHARE
    short_visits = first_deal_visits * short_share
    full = Recipe(
        players,
        _deep_sizes(rules, players),
        deep_visits=first_deal_visits - smaller_visits - short_visits,
        short_stacks=_short_stacks(players, _FEW_ONE_SHORT),
        short_visits=short_visits,
        replay_visits=replay_visits[players],
    )
    return subgames + full.subgames(rules, is_full_table=True)
