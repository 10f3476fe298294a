"""Seka's rule-based strategies, and the fallback policy of the solved ones.

Each function returns a table with a mixed strategy for every situation and holding. `registry.py`
describes their parameters. A `join` of None stands for `auto`. One parameter is named `raise`,
which is a Python keyword, so it arrives among the `**` arguments.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np

from ...engine.arrays import Array
from ...engine.policy import MixedStrategy, MixedStrategyIndex
from ..rules.moves import (
    ANY_AMOUNT,
    BET,
    FOLD,
    MIN_AMOUNT,
    OPEN,
    RAISE,
    SHOW,
    SIZED_MOVES,
    move_code,
)
from ..rules.scoring import ranking_of
from ..rules.settings import Rules
from ..rules.situations import PRICE_BANDS, situations_shape
from .joining import auto_joins, share_after_rake
from .stages import Stage, stages
from .tabular import TabularPolicy

# Some mixed strategies, and the index of the one to play. The indices broadcast to the shape
# [players left - 2, price band, holding].
StagePolicy = tuple[Sequence[MixedStrategy], Array | int]

_WEAK, _MEDIUM, _STRONG = range(3)  # a hand's grade, which indexes the list of `_by_grade`
_ALWAYS_FOLD: MixedStrategy = {move_code(FOLD): 1.0}


def caller(rules: Rules, players: int, join: float) -> TabularPolicy:
    """Return the strategy that always stays in, by the cheapest move."""

    def policy_at(stage: Stage) -> StagePolicy:
        return [{move_code(stage.stay): 1.0}], 0

    return _tabulate(rules, players, policy_at, join=join)


def random(rules: Rules, players: int, blind: float, join: float) -> TabularPolicy:
    """Return the strategy that picks a legal move uniformly, and then a legal amount."""

    def policy_at(stage: Stage) -> StagePolicy:
        uniform = {}
        for move in stage.legal:
            code = move_code(move, ANY_AMOUNT) if move in SIZED_MOVES else move_code(move)
            uniform[code] = 1 / len(stage.legal)
        return [uniform], 0

    return _tabulate(rules, players, policy_at, blind, join)


def threshold(
    rules: Rules, players: int, join: float | None, size: int, **points: int
) -> TabularPolicy:
    """Return the strategy that stays in from `stay` points, and raises from `raise` points."""
    grades = _grades_by_points(rules, points["stay"], points["raise"])

    def policy_at(stage: Stage) -> StagePolicy:
        return _by_grade(stage, size), grades

    return _tabulate(rules, players, policy_at, join=join)


def aggressive(
    rules: Rules,
    players: int,
    *,
    bluff: float,
    blind: float,
    join: float | None,
    size: int,
    **points: int,
) -> TabularPolicy:
    """Return a `threshold` strategy that bets or raises a weak hand with probability `bluff`."""
    grades = _grades_by_points(rules, points["stay"], points["raise"])

    def policy_at(stage: Stage) -> StagePolicy:
        strategies = _by_grade(stage, size)
        if RAISE in stage.legal or not stage.has_bet:
            strategies[_WEAK] = {move_code(FOLD): 1 - bluff, _raising_move(stage, size): bluff}
        return strategies, grades

    return _tabulate(rules, players, policy_at, blind, join)


def odds(
    rules: Rules,
    players: int,
    *,
    respect: float,
    margin: float,
    join: float | None,
    size: int,
    **probabilities: float,
) -> TabularPolicy:
    """Return the strategy that compares its probability of winning with the pot odds.

    The first bet, and each doubling of it, removes the weakest share `respect` of the hands that
    an opponent may still hold.
    """

    def range_width(has_bet: bool, doublings: int, round_number: int) -> float:
        signs_of_strength = doublings + 1 if has_bet else doublings
        return math.prod([1 - respect] * signs_of_strength)

    raise_from = probabilities["raise"]
    return _by_pot_odds(
        rules, players, range_width, margin=margin, raise_from=raise_from, join=join, size=size
    )


def fallback_policy(rules: Rules, players: int) -> TabularPolicy:
    """Return the policy that `expert` follows where nothing is solved.

    It is like `odds`, but reads more strength into a bet and into each round survived, and less
    into a doubling. Its constants come from a search for the least loss.
    """

    def range_width(has_bet: bool, doublings: int, round_number: int) -> float:
        for_the_bet = [0.7] if has_bet else []
        return math.prod(for_the_bet + [0.85] * (doublings + round_number - 1))

    return _by_pot_odds(rules, players, range_width, margin=1.1, raise_from=0.9, join=None)


def _by_pot_odds(
    rules: Rules,
    players: int,
    range_width: Callable[[bool, int, int], float],
    *,
    margin: float,
    raise_from: float,
    join: float | None,
    size: int = MIN_AMOUNT,
) -> TabularPolicy:
    """Return a strategy that stays in when its expected share of the pot covers the price.

    Each opponent is taken to hold one of the strongest hands, independently of the others.
    `range_width(has_bet, doublings, round)` is the share of all hands that this leaves them.
    """
    holdings = ranking_of(rules).holdings
    share_beaten = np.array([holding.beats + holding.ties / 2 for holding in holdings])
    after_rake = share_after_rake(rules)
    first_room = next(stages(rules)).room
    players_left = np.arange(2, players + 1)[:, None, None]
    band_middles = (np.arange(PRICE_BANDS)[:, None] + 0.5) / PRICE_BANDS

    def policy_at(stage: Stage) -> StagePolicy:
        width = range_width(stage.has_bet, first_room - stage.room, stage.round)
        beats_one = np.maximum(share_beaten - (1 - width), 0) / width
        beats_all = np.cumprod(np.tile(beats_one, (players - 1, 1)), axis=0)
        equity = beats_all[:, None] * after_rake  # [players left - 2, 1, holding]
        price = band_middles if stage.has_bet else 1 / (players_left + 1)
        if stage.round == 1:  # staying in now is never the last payment
            price = price * margin
        return _by_grade(stage, size), _grades(equity >= price, equity >= raise_from)

    return _tabulate(rules, players, policy_at, join=join)


def _tabulate(
    rules: Rules,
    players: int,
    policy_at: Callable[[Stage], StagePolicy],
    blind: float = 0,
    join: float | None = None,
) -> TabularPolicy:
    """Return the table of a policy. Situations that cannot occur are filled with a fold."""
    ranking = ranking_of(rules)
    index = MixedStrategyIndex()
    shape = (*situations_shape(rules.rounds, players), len(ranking.holdings))
    entries = np.full(shape, index.number(_ALWAYS_FOLD), np.uint8)
    for stage in stages(rules):
        strategies, chosen = policy_at(stage)
        numbers = np.array([index.number(strategy) for strategy in strategies])
        entries[stage.cells] = numbers[chosen]
    blinds = np.full(players, float(blind))
    joins = auto_joins(rules, players) if join is None else np.full((players, players), float(join))
    return TabularPolicy(index.policy(entries), ranking.holding, blinds, joins)


def _grades_by_points(rules: Rules, stay_from: int, raise_from: int) -> Array:
    """Return the grade of each holding."""
    ranking = ranking_of(rules)
    return _grades(np.array(ranking.at_least(stay_from)), np.array(ranking.at_least(raise_from)))


def _grades(stays: Array, raises: Array) -> Array:
    """Return grades from two masks. A hand that does not stay in does not raise either."""
    return np.where(stays, np.where(raises, _STRONG, _MEDIUM), _WEAK)


def _by_grade(stage: Stage, size: int) -> list[MixedStrategy]:
    """Return what weak, medium and strong hands do: fold, stay in, and raise."""
    return [_ALWAYS_FOLD, {_staying_move(stage, size): 1.0}, {_raising_move(stage, size): 1.0}]


def _staying_move(stage: Stage, size: int) -> int:
    """Return the code of the way to stay in that brings the showdown soonest."""
    for move in (OPEN, SHOW):
        if move in stage.legal:
            return int(move_code(move))
    amount = size if stage.stay == BET else MIN_AMOUNT
    return int(move_code(stage.stay, amount))


def _raising_move(stage: Stage, size: int) -> int:
    """Return the code of a raise or, where none is allowed, of staying in."""
    if RAISE in stage.legal:
        return int(move_code(RAISE, size))
    return _staying_move(stage, size)
