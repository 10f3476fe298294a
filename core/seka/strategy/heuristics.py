"""The strategies that follow a rule."""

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

# For a stage: some mixes, and which of them is played at each [players left - 2, band, holding].
StageRule = Callable[[Stage], tuple[Sequence[MixedStrategy], Array | int]]

_FOLDS = {move_code(FOLD): 1.0}


def _tabulate(
    rules: Rules, players: int, rule: StageRule, blind: float = 0, join: float | None = None
) -> TabularPolicy:
    ranking, book = ranking_of(rules), MixedStrategyIndex()
    entries = np.full(
        (*situations_shape(rules.rounds, players), len(ranking.holdings)),
        book.number(_FOLDS),
        np.uint8,
    )
    for stage in stages(rules):
        mixes, chosen = rule(stage)
        entries[stage.cells] = np.array([book.number(mix) for mix in mixes])[chosen]
    joins = auto_joins(rules, players) if join is None else np.full((players, players), float(join))
    return TabularPolicy(
        book.policy(entries), ranking.holding, np.full(players, float(blind)), joins
    )


def _press_for_showdown(stage: Stage, size: int) -> int:
    move = next((move for move in (OPEN, SHOW) if move in stage.legal), stage.stay)
    return int(move_code(move, size * (move == BET)))


def _raise_if_allowed(stage: Stage, size: int) -> int:
    return int(move_code(RAISE, size)) if RAISE in stage.legal else _press_for_showdown(stage, size)


def _grade(rules: Rules, stay: int, raises: int) -> Array:
    """For each holding: 0 to fold, 1 to stay, 2 to raise."""
    ranking = ranking_of(rules)
    return np.asarray(np.array(ranking.at_least(stay)) * (1 + np.array(ranking.at_least(raises))))


def caller(rules: Rules, players: int, join: float) -> TabularPolicy:
    return _tabulate(rules, players, lambda stage: ([{move_code(stage.stay): 1.0}], 0), join=join)


def random(rules: Rules, players: int, blind: float, join: float) -> TabularPolicy:
    def rule(stage: Stage) -> tuple[list[MixedStrategy], int]:
        return [
            {
                move_code(move, ANY_AMOUNT * (move in SIZED_MOVES)): 1 / len(stage.legal)
                for move in stage.legal
            }
        ], 0

    return _tabulate(rules, players, rule, blind, join)


def threshold(
    rules: Rules, players: int, join: float | None, size: int, **points: int
) -> TabularPolicy:
    grade = _grade(rules, points["stay"], points["raise"])

    def rule(stage: Stage) -> tuple[list[MixedStrategy], Array]:
        return [
            _FOLDS,
            {_press_for_showdown(stage, size): 1.0},
            {_raise_if_allowed(stage, size): 1.0},
        ], grade

    return _tabulate(rules, players, rule, join=join)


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
    grade = _grade(rules, points["stay"], points["raise"])

    def rule(stage: Stage) -> tuple[list[MixedStrategy], Array]:
        bluffs = {move_code(FOLD): 1 - bluff, _raise_if_allowed(stage, size): bluff}
        can_bluff = RAISE in stage.legal or not stage.has_bet
        mixes: list[MixedStrategy] = [
            {_press_for_showdown(stage, size): 1.0},
            {_raise_if_allowed(stage, size): 1.0},
        ]
        return [bluffs if can_bluff else _FOLDS, *mixes], grade

    return _tabulate(rules, players, rule, blind, join)


def odds(
    rules: Rules,
    players: int,
    *,
    respect: float,
    margin: float,
    join: float | None,
    size: int,
    **chances: float,
) -> TabularPolicy:
    """Opponents are taken to hold the stronger hands only: more so each time that the bet has doubled."""

    def possible(has_bet: bool, doublings: int, round_: int) -> float:
        return math.prod([1 - respect] * (has_bet + doublings))

    return _by_pot_odds(
        rules, players, possible, margin=margin, raises=chances["raise"], join=join, size=size
    )


def fallback_policy(rules: Rules, players: int) -> TabularPolicy:
    """What `expert` follows where nothing is solved. Its figures come from a search for the least loss.

    It is as `odds`, but reads more strength into a bet and into each round survived, and less into a doubling.
    """

    def possible(has_bet: bool, doublings: int, round_: int) -> float:
        return math.prod([0.7] * has_bet + [0.85] * (doublings + round_ - 1))

    return _by_pot_odds(rules, players, possible, margin=1.1, raises=0.9, join=None)


def _by_pot_odds(
    rules: Rules,
    players: int,
    share_possible: Callable[[bool, int, int], float],
    *,
    margin: float,
    raises: float,
    join: float | None,
    size: int = MIN_AMOUNT,
) -> TabularPolicy:
    """`share_possible(has_bet, doublings, round)` is the strongest share of hands that an opponent may hold."""
    share_beaten = np.array([each.beats + each.ties / 2 for each in ranking_of(rules).holdings])
    kept = share_after_rake(rules)
    most_room, left = next(stages(rules)).room, np.arange(2, players + 1)[:, None, None]

    def rule(stage: Stage) -> tuple[list[MixedStrategy], Array]:
        possible = share_possible(stage.has_bet, most_room - stage.room, stage.round)
        beats_one = np.maximum(share_beaten - (1 - possible), 0) / possible
        chance = np.cumprod(np.tile(beats_one, (players - 1, 1)), axis=0)[:, None] * kept
        price = (
            (np.arange(PRICE_BANDS)[:, None] + 0.5) / PRICE_BANDS
            if stage.has_bet
            else 1 / (left + 1)
        )
        stays = chance >= price * (
            margin if stage.round == 1 else 1
        )  # round 1 is never the last payment
        mixes: list[MixedStrategy] = [
            {_press_for_showdown(stage, size): 1.0},
            {_raise_if_allowed(stage, size): 1.0},
        ]
        return [_FOLDS, *mixes], stays * (1 + (chance >= raises))

    return _tabulate(rules, players, rule, join=join)
