"""The strategies that follow a rule."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from ...engine.arrays import Array
from ...engine.policy import Mix, MixBook
from ..rules.hand import stakes_of
from ..rules.moves import ANY, BET, FOLD, LEAST, OPEN, RAISE, SHOW, SIZED, code
from ..rules.scoring import ranking_of
from ..rules.settings import Rules
from ..rules.situations import PRICE_BANDS, shape
from .stages import Stage, stages
from .tabulated import Tabulated

# For a stage: some mixes, and which of them is played at each [players left - 2, band, holding].
Rule = Callable[[Stage], tuple[Sequence[Mix], Array | int]]

_FOLDS = {code(FOLD): 1.0}


def _tabulate(rules: Rules, players: int, rule: Rule, blind: float = 0, join: float | None = None) -> Tabulated:
    ranking, book = ranking_of(rules), MixBook()
    entries = np.full((*shape(rules.rounds, players), len(ranking.holdings)), book.number(_FOLDS), np.uint8)
    for stage in stages(rules):
        mixes, chosen = rule(stage)
        entries[stage.cells] = np.array([book.number(mix) for mix in mixes])[chosen]
    joins = fair_joins(rules, players) if join is None else np.full((players, players), float(join))
    return Tabulated(book.policy(entries), ranking.holding, np.full(players, float(blind)), joins)


def fair_joins(rules: Rules, players: int) -> Array:
    """Join a replay when an equal share of the raked pot is worth the buy-in."""
    stakes, (tied, joined) = stakes_of(rules), np.indices((players, players), dtype=object)
    price, whole = stakes.buy_in.numerator, stakes.buy_in.denominator * (tied if stakes.buy_in_is_shared else 1)
    pot = (whole + price * (joined + 1)) * (stakes.rake.denominator - stakes.rake.numerator)
    return np.asarray(pot >= price * (tied + joined + 1) * stakes.rake.denominator, float)


def share_kept(rules: Rules) -> float:
    """Of a pot, after the rake. A capped rake is taken to be small."""
    return 1 - float(rules.rake_percent) / 100 * (rules.rake_cap is None)


def rake_deters_joining(rules: Rules) -> bool:
    """Whether, after a tie of two, it alone keeps the first of the others out of the replay."""
    return bool(fair_joins(rules, 3)[2, 0] < fair_joins(Rules.load(rules, rake_percent=0), 3)[2, 0])


def _press_for_showdown(stage: Stage, size: int) -> int:
    move = next((move for move in (OPEN, SHOW) if move in stage.legal), stage.stay)
    return int(code(move, size * (move == BET)))


def _raise_if_allowed(stage: Stage, size: int) -> int:
    return int(code(RAISE, size)) if RAISE in stage.legal else _press_for_showdown(stage, size)


def _grade(rules: Rules, stay: int, raises: int) -> Array:
    """For each holding: 0 to fold, 1 to stay, 2 to raise."""
    ranking = ranking_of(rules)
    return np.asarray(np.array(ranking.at_least(stay)) * (1 + np.array(ranking.at_least(raises))))


def caller(rules: Rules, players: int, join: float) -> Tabulated:
    return _tabulate(rules, players, lambda stage: ([{code(stage.stay): 1.0}], 0), join=join)


def random(rules: Rules, players: int, blind: float, join: float) -> Tabulated:
    def rule(stage: Stage) -> tuple[list[Mix], int]:
        return [{code(move, ANY * (move in SIZED)): 1 / len(stage.legal) for move in stage.legal}], 0

    return _tabulate(rules, players, rule, blind, join)


def threshold(rules: Rules, players: int, join: float | None, size: int, **points: int) -> Tabulated:
    grade = _grade(rules, points["stay"], points["raise"])

    def rule(stage: Stage) -> tuple[list[Mix], Array]:
        return [_FOLDS, {_press_for_showdown(stage, size): 1.0}, {_raise_if_allowed(stage, size): 1.0}], grade

    return _tabulate(rules, players, rule, join=join)


def aggressive(
    rules: Rules, players: int, *, bluff: float, blind: float, join: float | None, size: int, **points: int
) -> Tabulated:
    grade = _grade(rules, points["stay"], points["raise"])

    def rule(stage: Stage) -> tuple[list[Mix], Array]:
        bluffs = {code(FOLD): 1 - bluff, _raise_if_allowed(stage, size): bluff}
        can_bluff = RAISE in stage.legal or not stage.has_bet
        mixes: list[Mix] = [{_press_for_showdown(stage, size): 1.0}, {_raise_if_allowed(stage, size): 1.0}]
        return [bluffs if can_bluff else _FOLDS, *mixes], grade

    return _tabulate(rules, players, rule, blind, join)


def odds(
    rules: Rules, players: int, *, respect: float, margin: float, join: float | None, size: int, **chances: float
) -> Tabulated:
    """Opponents are taken to hold the stronger hands only: more so each time that the bet has doubled."""

    def possible(has_bet: bool, doublings: int, round_: int) -> float:
        return math.prod([1 - respect] * (has_bet + doublings))

    return _by_pot_odds(rules, players, possible, margin=margin, raises=chances["raise"], join=join, size=size)


def experts_rule(rules: Rules, players: int) -> Tabulated:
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
    size: int = LEAST,
) -> Tabulated:
    """`share_possible(has_bet, doublings, round)` is the strongest share of hands that an opponent may hold."""
    share_beaten = np.array([each.beats + each.ties / 2 for each in ranking_of(rules).holdings])
    kept = share_kept(rules)
    most_room, left = next(stages(rules)).room, np.arange(2, players + 1)[:, None, None]

    def rule(stage: Stage) -> tuple[list[Mix], Array]:
        possible = share_possible(stage.has_bet, most_room - stage.room, stage.round)
        beats_one = np.maximum(share_beaten - (1 - possible), 0) / possible
        chance = np.cumprod(np.tile(beats_one, (players - 1, 1)), axis=0)[:, None] * kept
        price = (np.arange(PRICE_BANDS)[:, None] + 0.5) / PRICE_BANDS if stage.has_bet else 1 / (left + 1)
        stays = chance >= price * (margin if stage.round == 1 else 1)  # round 1 is never the last payment
        mixes: list[Mix] = [{_press_for_showdown(stage, size): 1.0}, {_raise_if_allowed(stage, size): 1.0}]
        return [_FOLDS, *mixes], stays * (1 + (chance >= raises))

    return _tabulate(rules, players, rule, join=join)
