"""Replays are games of their own: a big pot, no antes or blinds, and fewer players.

A few are solved, by players and pot. What each seat wins in them says who should join, and what a tie is worth.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import combinations, pairwise
from statistics import median
from typing import Any, NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...engine.numba_ext.jit import kernel_helper
from ..rules.hand import UNLIMITED_CHIPS, HandState, betting_rules_of
from ..rules.position import Position
from ..rules.settings import MAX_PLAYERS, Rules
from ..strategy.joining import share_after_rake
from ..strategy.probabilities import move_probabilities
from ..strategy.tabular import AnyPolicy, TabularPolicy
from ..strategy.tree import NO_LIMIT, OFF_TREE, find_root, order_of

MAX_REPLAYING = 6  # larger replays are left to the rule
_POTS = (4, 8, 16, 32, 64)  # antes a player


def after_tie(rules: Rules, chips: Sequence[int], tied: int, pot: int) -> Position:
    """The position in which the seats `tied` have just tied for a pot, and the others are invited."""
    hand = HandState.with_chips(list(chips))
    hand.pot, hand.dealt_in, hand.live, hand.funded = pot, (1 << len(chips)) - 1, tied, tied
    return Position(rules, betting_rules_of(rules), hand).settled([0] * len(chips))


def replay_starts(start: Position) -> Iterator[tuple[Position, int]]:
    """The replays to solve for a table, each with the largest pot that it stands for."""
    rules, hand = start.rules, start.hand
    for players in range(2, min(hand.players, MAX_REPLAYING) + 1 if rules.ties == "replay" else 0):
        pots = [antes * rules.ante * players for antes in _POTS]
        for pot, limit in zip(
            pots, [*(math.isqrt(low * high) for low, high in pairwise(pots)), NO_LIMIT]
        ):
            chips = max(int(median(hand.chips)) - pot // players, rules.ante)
            yield after_tie(rules, [chips] * players, (1 << players) - 1, pot).dealt_again(), limit


def with_replay_values(play: TabularPolicy, *roots: Array) -> TabularPolicy:
    """The strategy, told what the replays among some other roots are worth, and so which to join."""
    replays = [each[each["worth"].any(axis=1)] for each in roots]
    for each in replays:
        each["node"] = OFF_TREE
    own = play.tree.roots[~play.tree.roots["worth"].any(axis=1)]
    return replace(play, tree=play.tree._replace(roots=np.concatenate([own, *replays])))


class TieValues(NamedTuple):
    pots: Array  # rising
    factors: Array  # [pot, seat, other]: how many times half the pot a tie between the two is worth to the first


SPLIT_TIES = TieValues(np.array([NO_LIMIT]), np.ones((1, MAX_PLAYERS, MAX_PLAYERS)))


def tie_values_at(position: Position, plays: tuple[AnyPolicy, ...]) -> TieValues:
    """A tie in a replay counts as a split."""
    return SPLIT_TIES if position.hand.replay else tie_values_among(position.rules, plays)


@lru_cache(maxsize=8)
def tie_values_among(rules: Rules, plays: tuple[AnyPolicy, ...]) -> TieValues:
    """The others join as they most likely would. For a seat that has solved no replays, a tie is a split."""
    if rules.ties != "replay" or not any(
        isinstance(play, TabularPolicy) and play.tree.roots["worth"].any() for play in plays
    ):
        return SPLIT_TIES
    pots, kept = 2 * rules.ante * np.array(_POTS), share_after_rake(rules)
    factors = np.ones((len(pots), MAX_PLAYERS, MAX_PLAYERS))
    for by_seats, pot in zip(factors, pots.tolist()):
        for pair in combinations(range(len(plays)), 2):
            at = after_tie(
                rules, [UNLIMITED_CHIPS] * len(plays), sum(1 << seat for seat in pair), pot
            )
            while not at.is_over:
                odds = move_probabilities(plays[at.seat], at, np.zeros(1, int))
                at = at.after(max(odds, key=lambda move: odds[move][0]))
            for seat, other in (pair, pair[::-1]):
                if worth := _worth(plays[seat], at.hand, seat):
                    by_seats[seat, other] = worth * at.hand.pot / (max(kept, 1e-9) * pot / 2)
    return TieValues(pots, factors)


def _worth(play: AnyPolicy, hand: HandState, seat: int) -> float:
    if (
        not isinstance(play, TabularPolicy)
        or (root := find_root(play.tree.roots, hand.live, seat, hand.pot)) == OFF_TREE
    ):
        return 0.0
    return float(play.tree.roots[root]["worth"][order_of(seat, hand.live)])


@kernel_helper
def tie_factor(ties: TieValues, at: Any, seat: int, other: int) -> float:
    """At the nearest pot by ratio. With no chips left to bet, a replay is worth no more than a split."""
    place = 0
    while (
        place + 1 < len(ties.pots) and float(at.pot) ** 2 > ties.pots[place] * ties.pots[place + 1]
    ):
        place += 1
    return float(ties.factors[place, seat, other]) if at.funded == at.live else 1.0
