"""The strategies that follow a rule."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from ...engine.arrays import Array
from ...engine.policy import Mix, MixBook
from ..rules.lane_betting import ANY, FOLD, OPEN, RAISE, SIZED_MOVES, House, Part, code
from ..rules.scoring import ranking_of
from ..rules.settings import Rules
from .situations import PRICE_BANDS, Stage, shape, stages
from .tabulated import Play

# For a stage: some mixes, and which of them is played at each [players left - 2, band, holding].
Rule = Callable[[Stage], tuple[Sequence[Mix], Array | int]]

_FOLDS = {code(FOLD): 1.0}


def _tabulate(rules: Rules, players: int, rule: Rule, blind: float = 0, join: float | None = None) -> Play:
    ranking, book = ranking_of(rules), MixBook()
    entries = np.full((*shape(rules, players), len(ranking.holdings)), book.number(_FOLDS), np.uint8)
    for stage in stages(rules):
        mixes, chosen = rule(stage)
        entries[stage.cells] = np.array([book.number(mix) for mix in mixes])[chosen]
    joins = _fair_joins(rules, players) if join is None else np.full((players, players), float(join))
    return Play(book.policy(entries), ranking.holding, np.full(players, float(blind)), joins)


def _fair_joins(rules: Rules, players: int) -> Array:
    """Join a replay when an equal share of the raked pot is worth the buy-in."""
    price, house = Part.of(rules.buy_in), House.of(rules).share
    tied, joined = np.indices((players, players), dtype=object)
    pot = (price.denominator + price.numerator * (joined + 1)) * (house.denominator - house.numerator)
    return np.asarray(pot >= price.numerator * (tied + joined + 1) * house.denominator, float)


def _press_for_showdown(stage: Stage) -> int:
    return code(OPEN if OPEN in stage.legal else stage.stay)


def _raise_if_allowed(stage: Stage) -> int:
    return code(RAISE) if RAISE in stage.legal else _press_for_showdown(stage)


def _grade(rules: Rules, stay: int, raises: int) -> Array:
    """For each holding: 0 to fold, 1 to stay, 2 to raise."""
    ranking = ranking_of(rules)
    return np.asarray(np.array(ranking.at_least(stay)) * (1 + np.array(ranking.at_least(raises))))


def caller(rules: Rules, players: int) -> Play:
    return _tabulate(rules, players, lambda stage: ([{code(stage.stay): 1.0}], 0), join=1)


def random(rules: Rules, players: int, blind: float, join: float) -> Play:
    def rule(stage: Stage) -> tuple[list[Mix], int]:
        return [{code(move, ANY * (move in SIZED_MOVES)): 1 / len(stage.legal) for move in stage.legal}], 0

    return _tabulate(rules, players, rule, blind, join)


def threshold(rules: Rules, players: int, **points: int) -> Play:
    grade = _grade(rules, points["stay"], points["raise"])

    def rule(stage: Stage) -> tuple[list[Mix], Array]:
        return [_FOLDS, {_press_for_showdown(stage): 1.0}, {_raise_if_allowed(stage): 1.0}], grade

    return _tabulate(rules, players, rule)


def aggressive(rules: Rules, players: int, bluff: float, blind: float, **points: int) -> Play:
    grade = _grade(rules, points["stay"], points["raise"])

    def rule(stage: Stage) -> tuple[list[Mix], Array]:
        bluffs = {code(FOLD): 1 - bluff, _raise_if_allowed(stage): bluff}
        can_bluff = RAISE in stage.legal or not stage.has_bet
        mixes: list[Mix] = [{_press_for_showdown(stage): 1.0}, {_raise_if_allowed(stage): 1.0}]
        return [bluffs if can_bluff else _FOLDS, *mixes], grade

    return _tabulate(rules, players, rule, blind)


def odds(rules: Rules, players: int, respect: float, margin: float, **chances: float) -> Play:
    """Opponents are taken to hold the stronger hands only: more so each time that the bet has doubled."""
    share_beaten = np.array([each.beats + each.ties / 2 for each in ranking_of(rules).holdings])
    kept = 1 - float(rules.rake_percent) / 100 * (rules.rake_cap is None)
    most_room, left = next(stages(rules)).room, np.arange(2, players + 1)[:, None, None]

    def rule(stage: Stage) -> tuple[list[Mix], Array]:
        possible = math.prod([1 - respect] * (stage.has_bet + most_room - stage.room))
        beats_one = np.maximum(share_beaten - (1 - possible), 0) / possible
        chance = np.cumprod(np.tile(beats_one, (players - 1, 1)), axis=0)[:, None] * kept
        price = (np.arange(PRICE_BANDS)[:, None] + 0.5) / PRICE_BANDS if stage.has_bet else 1 / (left + 1)
        stays = chance >= price * (margin if stage.round == 1 else 1)  # round 1 is never the last payment
        mixes: list[Mix] = [{_press_for_showdown(stage): 1.0}, {_raise_if_allowed(stage): 1.0}]
        return [_FOLDS, *mixes], stays * (1 + (chance >= chances["raise"]))

    return _tabulate(rules, players, rule)
