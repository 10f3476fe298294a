"""Replays as subgames: a big pot, no antes or blinds, and fewer players.

A few are solved, by number of players and size of pot. What each seat wins in those says who
should join a replay, and what a tie is worth.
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

MAX_REPLAYING = 6  # players; a larger replay is left to the fallback policy
_POTS = (4, 8, 16, 32, 64)  # that are solved, in antes per player


def after_tie(rules: Rules, chips: Sequence[int], tied: int, pot: int) -> Position:
    """Return the position in which the seats of a mask have just tied, and the rest are invited."""
    hand = HandState.with_chips(list(chips))
    hand.pot = pot
    hand.dealt_in = (1 << len(chips)) - 1
    hand.live = hand.funded = tied
    return Position(rules, betting_rules_of(rules), hand).settled([0] * len(chips))


def replay_starts(start: Position) -> Iterator[tuple[Position, int]]:
    """Yield the replays to solve for a table, each with the largest pot that it stands for."""
    rules = start.rules
    if rules.ties != "replay":
        return
    stack = int(median(start.hand.chips))
    for players in range(2, min(start.hand.players, MAX_REPLAYING) + 1):
        pots = [antes * rules.ante * players for antes in _POTS]
        limits = [math.isqrt(smaller * larger) for smaller, larger in pairwise(pots)]
        for pot, limit in zip(pots, [*limits, NO_LIMIT]):
            chips = max(stack - pot // players, rules.ante)
            yield after_tie(rules, [chips] * players, (1 << players) - 1, pot).dealt_again(), limit


def with_replay_values(policy: TabularPolicy, *roots: Array) -> TabularPolicy:
    """Return the policy, but joining replays by what those among some other roots are worth."""
    replays = [others[others["worth"].any(axis=1)] for others in roots]
    for copied in replays:
        copied["node"] = OFF_TREE
    own = policy.tree.roots[~policy.tree.roots["worth"].any(axis=1)]
    return replace(policy, tree=policy.tree._replace(roots=np.concatenate([own, *replays])))


class TieValues(NamedTuple):
    """What a tie between two seats is worth, at some sizes of pot."""

    pots: Array  # rising
    factors: Array  # [pot, seat, other]: its worth to `seat`, as a multiple of half the pot


SPLIT_TIES = TieValues(np.array([NO_LIMIT]), np.ones((1, MAX_PLAYERS, MAX_PLAYERS)))


def tie_values_at(position: Position, policies: tuple[AnyPolicy, ...]) -> TieValues:
    """Return what ties are worth in a position's deal. A tie in a replay counts as a split."""
    return SPLIT_TIES if position.hand.replay else tie_values_among(position.rules, policies)


@lru_cache(maxsize=8)
def tie_values_among(rules: Rules, policies: tuple[AnyPolicy, ...]) -> TieValues:
    """Return what ties are worth in a first deal, with those policies by seat.

    The other seats join as they most likely would. For a seat whose policy has solved no
    replays, a tie is a split.
    """
    if rules.ties != "replay" or not any(map(_has_solved_replays, policies)):
        return SPLIT_TIES
    pots = 2 * rules.ante * np.array(_POTS)
    after_rake = max(share_after_rake(rules), 1e-9)
    factors = np.ones((len(pots), MAX_PLAYERS, MAX_PLAYERS))
    for by_seats, pot in zip(factors, pots.tolist()):
        for one, other in combinations(range(len(policies)), 2):
            replay = _likeliest_replay(rules, policies, 1 << one | 1 << other, pot)
            for seat, rival in [(one, other), (other, one)]:
                if share := _share_of_replay(policies[seat], replay, seat):
                    by_seats[seat, rival] = share * replay.pot / (after_rake * pot / 2)
    return TieValues(pots, factors)


def _has_solved_replays(policy: AnyPolicy) -> bool:
    return isinstance(policy, TabularPolicy) and bool(policy.tree.roots["worth"].any())


def _likeliest_replay(
    rules: Rules, policies: Sequence[AnyPolicy], tied: int, pot: int
) -> HandState:
    """Return the hand once each invited seat has given its likelier answer."""
    position = after_tie(rules, [UNLIMITED_CHIPS] * len(policies), tied, pot)
    while not position.is_over:
        answers = move_probabilities(policies[position.seat], position, np.zeros(1, int))
        position = position.after(max(answers, key=lambda move: answers[move][0]))
    return position.hand


def _share_of_replay(policy: AnyPolicy, replay: HandState, seat: int) -> float:
    """Return the share of a replay's pot that the policy expects in a seat, or 0 if unknown."""
    if not isinstance(policy, TabularPolicy):
        return 0.0
    root = find_root(policy.tree.roots, replay.live, seat, replay.pot)
    if root == OFF_TREE:
        return 0.0
    return float(policy.tree.roots[root]["worth"][order_of(seat, replay.live)])


@kernel_helper
def tie_factor(ties: TieValues, position: Any, seat: int, other: int) -> float:
    """Return the factor at the nearest pot by ratio.

    With a player all in there is nothing to bet, so a replay is worth no more than a split.
    """
    nearest = 0
    while nearest + 1 < len(ties.pots):
        if float(position.pot) ** 2 <= ties.pots[nearest] * ties.pots[nearest + 1]:
            break
        nearest += 1
    return float(ties.factors[nearest, seat, other]) if position.funded == position.live else 1.0
