"""Finding the built-in strategy, and its parameters, that plays most like one player.

Each strategy's parameters are fitted by maximum likelihood (see likelihood.py). The strategies are
then compared by the Bayesian information criterion (Schwarz, 1978), so that a parameter is named
only where the hands call for it. Bet sizes and joining are fitted afterwards, for the winner.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from math import log
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ..rules.moves import BET, BLIND, JOIN, MAX_AMOUNT, MIN_AMOUNT, RAISE
from ..rules.scoring import ranking_of
from ..rules.settings import Rules
from ..solver.registry import REGISTRY
from ..strategy.probabilities import move_probabilities
from ..strategy.tabular import TabularPolicy
from .likelihood import SLIP, SLIP_RATES, MoveSample
from .observations import MadeMove, ObservedDeal

MIN_DEALS = 50  # in which the player moved with cards seen
MAX_DEALS = 3_000  # more would change a model too little to be worth their time and memory

_NEVER = 100  # points that no hand has
_USUAL_RAISE = 27  # points; it is preferred where the hands do not decide `raise`
_BLUFFS = np.arange(101) / 100
_ODDS_GRID = {
    "margin": (0.4, 0.6, 0.8, 0.9, 1, 1.1, 1.2, 1.3, 1.4, 1.6, 1.8, 2, 2.5, 3),
    "respect": (0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6),
    "raise": (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 1),
}
_SIZE_NAMES = {MIN_AMOUNT: "min", MAX_AMOUNT: "max"}
_ANY_HAND = np.zeros(1, int)  # for the moves that are made without cards

Parameters = Mapping[str, object]


@dataclass
class PlayerMoves:
    """What one player has done under one set of rules."""

    deals: list[ObservedDeal] = field(default_factory=list)
    blinds: list[MadeMove] = field(default_factory=list)  # and looks
    joins: list[MadeMove] = field(default_factory=list)  # and declines, where it could have paid


class _ThresholdPair(NamedTuple):
    """Values of `stay` and `raise`."""

    parameters: Parameters
    stays: Array  # [holding]: whether it has the points to stay in
    raises: Array  # [holding]: likewise, to raise


class _Fit(NamedTuple):
    """A strategy with its best parameters."""

    name: str
    parameters: Parameters
    log_likelihood: float


def closest_strategy(moves: PlayerMoves) -> str | None:
    """Return the strategy as a user would name it, or None if the deals are too few to say."""
    if len(moves.deals) < MIN_DEALS:
        return None
    sample = MoveSample(moves.deals)
    penalty = log(len(moves.deals))  # for each parameter
    best = max(
        _fits(sample, moves.blinds),
        key=lambda fit: fit.log_likelihood - penalty * len(fit.parameters),
    )
    parameters = dict(best.parameters)
    if moves.joins:
        policy = _policy(sample, best.name, parameters)
        rate = _share_of(JOIN, moves.joins)
        gain = _rate_likelihood(JOIN, moves.joins, rate) - _policy_likelihood(moves.joins, policy)
        if gain > penalty:
            parameters["join"] = rate
    size = _closest_size(moves.deals)
    if "size" in REGISTRY.builtins[best.name].parameters and size != MIN_AMOUNT:
        parameters["size"] = _SIZE_NAMES.get(size, size)
    return _spec(best.name, parameters)


def _spec(name: str, parameters: Parameters) -> str:
    """Return a strategy as users write it, with its parameters in the order of `strategies`."""
    assignments = [
        f"{key}={parameters[key]}".removesuffix(".0")
        for key in REGISTRY.builtins[name].parameters
        if key in parameters
    ]
    return f"{name}:{','.join(assignments)}" if assignments else name


def _policy(sample: MoveSample, name: str, parameters: Parameters) -> TabularPolicy:
    return _built(_spec(name, parameters), sample.rules, sample.players)


@lru_cache(maxsize=256)  # the searches for different players try many of the same
def _built(spec: str, rules: Rules, players: int) -> TabularPolicy:
    (strategy,) = REGISTRY.table([spec], rules, players).strategies
    policy = strategy.build(lambda share: None)
    assert isinstance(policy, TabularPolicy)
    return policy


def _fits(sample: MoveSample, blinds: Sequence[MadeMove]) -> Iterator[_Fit]:
    """Yield each strategy that is ready without solving. The likelihoods include the blinds."""
    from ..solver.library.shipped import largest_shipped_table  # it loads numba

    blind_rate = {"blind": _share_of(BLIND, blinds)}
    as_observed = _rate_likelihood(BLIND, blinds, blind_rate["blind"])
    never_blind = _rate_likelihood(BLIND, blinds, 0)

    yield _Fit("caller", {}, _likelihood(sample, "caller", {}) + never_blind)
    yield _Fit("random", blind_rate, _likelihood(sample, "random", {}) + as_observed)

    pairs = _threshold_pairs(sample.rules)
    by_slip_rate = [_threshold_likelihoods(sample, pairs, rate) for rate in SLIP_RATES]
    by_pair_and_bluff = np.max(by_slip_rate, axis=0)
    honest = by_pair_and_bluff[:, 0]
    yield _Fit("threshold", pairs[honest.argmax()].parameters, honest.max() + never_blind)
    pair, bluff = np.unravel_index(by_pair_and_bluff.argmax(), by_pair_and_bluff.shape)
    parameters = {"bluff": float(_BLUFFS[bluff]), **blind_rate, **pairs[pair].parameters}
    yield _Fit("aggressive", parameters, by_pair_and_bluff.max() + as_observed)

    odds = _fit_odds(sample)
    yield odds._replace(log_likelihood=odds.log_likelihood + never_blind)

    if sample.players <= largest_shipped_table(sample.rules):
        expert = _policy(sample, "expert", {})
        likelihood = sample.log_likelihood(sample.by_solution(expert))
        yield _Fit("expert", {}, likelihood + _policy_likelihood(blinds, expert))


def _likelihood(sample: MoveSample, name: str, parameters: Parameters) -> float:
    return sample.log_likelihood(sample.by_rule(_policy(sample, name, parameters)))


def _threshold_pairs(rules: Rules) -> list[_ThresholdPair]:
    """Return every pair that plays differently. Of equally likely pairs, the first is chosen."""
    ranking = ranking_of(rules)
    every_points = sorted({holding.points for holding in ranking.holdings} | {_NEVER})
    distinct = {tuple(ranking.at_least(points)): points for points in every_points}
    is_met = {points: np.array(by_holding) for by_holding, points in distinct.items()}
    usual_first = sorted(is_met, key=lambda points: abs(points - _USUAL_RAISE))
    return [
        _ThresholdPair({"stay": stay, "raise": raise_from}, is_met[stay], is_met[raise_from])
        for raise_from in usual_first
        for stay in is_met
        if stay <= raise_from
    ]


def _threshold_likelihoods(
    sample: MoveSample, pairs: Sequence[_ThresholdPair], slip_rate: float
) -> Array:
    """Return [pair, bluff]: the likelihood of `aggressive`, which with no bluffs is `threshold`.

    These strategies tell only weak, medium and strong hands apart. So each kind's probabilities
    are found once, and then summed in each pair's proportions.
    """

    def by_decision(stay_from: int, raise_from: int, bluff: int = 0) -> Array:
        parameters = {"stay": stay_from, "raise": raise_from, "bluff": bluff}
        return sample.by_rule(_policy(sample, "aggressive", parameters))[:, :1]

    folding = by_decision(_NEVER, _NEVER)
    bluffing = by_decision(_NEVER, _NEVER, bluff=1)
    weak = sample.by_case((1 - _BLUFFS) * folding + _BLUFFS * bluffing, slip_rate)  # [case, bluff]
    medium = sample.by_case(by_decision(0, _NEVER), slip_rate)
    strong = sample.by_case(by_decision(0, 0), slip_rate)

    # Many cases differ only in positions that these strategies treat alike.
    features = np.hstack([weak, medium, strong, sample.priors])
    alike: dict[bytes, int] = {}
    first_alike = [alike.setdefault(row.tobytes(), case) for case, row in enumerate(features)]
    cases = list(alike.values())
    weights = np.bincount(first_alike, sample.weights)[cases]
    priors = sample.priors[cases]

    likelihoods = []
    for _, stays, raises in pairs:
        as_weak = weak[cases] * (priors @ ~stays)[:, None]
        as_medium = medium[cases] * (priors @ (stays & ~raises))[:, None]
        as_strong = strong[cases] * (priors @ raises)[:, None]
        likelihoods.append(weights @ np.log(as_weak + as_medium + as_strong))
    return np.round(likelihoods, 6)  # so that rounding errors do not break ties


def _fit_odds(sample: MoveSample) -> _Fit:
    """Return the best `odds` that changing one parameter at a time finds, from its defaults."""
    defaults = REGISTRY.builtins["odds"].parameters
    start = {name: defaults[name].default for name in _ODDS_GRID}
    best = _Fit("odds", start, _likelihood(sample, "odds", start))
    before = None
    while best != before:
        before = best
        for name, values in _ODDS_GRID.items():
            for value in values:
                parameters = {**best.parameters, name: value}
                likelihood = _likelihood(sample, "odds", parameters)
                if likelihood > best.log_likelihood:
                    best = _Fit("odds", parameters, likelihood)
    return best


def _share_of(move: int, choices: Sequence[MadeMove]) -> float:
    """Return the share of some choices that were this move, to two decimals; 0 of none."""
    times = sum(step.move == move for _, step in choices)
    return round(times / max(len(choices), 1), 2)


def _rate_likelihood(move: int, choices: Sequence[MadeMove], rate: float) -> float:
    """Return the log-probability of some choices between two moves, if this one has that rate."""
    return sum(_log_with_slips(rate if step.move == move else 1 - rate) for _, step in choices)


def _policy_likelihood(choices: Sequence[MadeMove], policy: TabularPolicy) -> float:
    """Return the log-probability that a policy makes some choices between two moves."""
    total = 0.0
    for position, step in choices:
        (probability,) = move_probabilities(policy, position, _ANY_HAND)[step.as_move]
        total += _log_with_slips(probability)
    return total


def _log_with_slips(probability: float) -> float:
    return log((1 - SLIP) * probability + SLIP / 2)


def _closest_size(deals: Sequence[ObservedDeal]) -> int:
    """Return the `size` that is nearest by ratio to the bets and raises, once it is made legal."""
    bets: Counter[tuple[int, int, int]] = Counter()
    for deal in deals:
        for position, step in deal.moves:
            if step.move in (BET, RAISE):
                bets[step.bet, *position.amount_range(step.move)] += 1

    def distance(size: int) -> float:
        return sum(
            times * abs(log(amount / min(max(size, least), most)))
            for (amount, least, most), times in bets.items()
        )

    amounts = sorted({amount for amount, _, _ in bets})
    return min([MIN_AMOUNT, MAX_AMOUNT, *amounts], key=distance)
