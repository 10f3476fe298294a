"""What each move of a decision is worth: exactly where that is quick, and otherwise by sampling."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...engine.numba_ext.side_by_side import KernelCall
from ...engine.random_stream import RandomStream
from ...errors import InputError
from ...report import Z95
from ...runs.run import Run
from ..rules.isomorphism import hand_classes
from ..rules.moves import Move
from ..strategy.tabular import AnyPolicy, TabularPolicy
from .deals import SeatKnowledge, WeightedDeals, enumerate_deals
from .evaluator import MoveEvaluator, MoveOutcome, max_depth
from .sampling import CHAINS, blank_sample, sample_deals
from .spots import Spot

# Work is counted in steps of the search and not in seconds, so that a seed gives the same answer
# on every machine.
_EXACT_WORK = 10_000_000  # for each move, against two opponents
_HEADS_UP_WORK = 2_000_000_000  # for each move
_SAMPLED_WORK = 20_000_000  # for all the moves, in each of the two searches
_PILOT_WORK = 3_000_000  # for each move

_PILOT_DEALS = 2_000
_PILOT_PARTS = 20  # the pilot counts as one of so many parts of the progress bar
_MIN_PILOT_FIT = 0.5  # the share of its deals that must fit, or the ranges contradict each other
_MAX_DEALS = 100_000
_MIN_DEALS = 32  # for the cautious search to choose a move by
_MAX_BRANCHES = 8_000_000  # in a batch of deals, which bounds the memory

_FULL_FORESIGHT = 99
_FORESIGHTS = (_FULL_FORESIGHT, 3, 1)  # tried in turn, until the pilot is within its work

# Asking a callback policy is too slow for a pilot.
_CALLBACK_FORESIGHT = 3
_CALLBACK_DEALS = 4_000


class _SearchedDeals(NamedTuple):
    """Some deals, and each move's outcome in the searches that err low and high."""

    deals: WeightedDeals
    low: list[MoveOutcome]
    high: list[MoveOutcome]


class MoveValues(NamedTuple):
    """The player's expected chips from here on, after each move.

    A sample gives each move two estimates, one that errs low and one that errs high. Where the
    values are exact the two are equal, and all the deals count as one chain.
    """

    is_exact: bool
    deals: int  # how many were searched
    moves: Sequence[Move]
    sums: Array  # [low or high, move, chain]: the weighted sum of its deals' values
    weights: Array  # [chain]: the sum of its deals' weights
    holdings: Array  # [seat, holding]: the probability that the opponent there has it
    turns: float  # how many decisions the opponents have to come, on average over the moves
    fallback_turns: float  # how many of those a solved strategy leaves to its fallback policy
    foresight: int | None = None  # how many of their later moves the player chooses, if not all

    def of(self, move: Move, less: Move | None = None) -> tuple[float, float]:
        """Return a move's value, or its lead over the move `less`, and a standard error.

        The 95% interval that they give holds the intervals of both estimates.
        """
        if less == move:
            return 0.0, 0.0
        sums = self.sums[:, self.moves.index(move)]
        if less is not None:
            # A lead is lowest where the other move is at its highest.
            sums = sums - self.sums[::-1, self.moves.index(less)]
        means = sums.sum(axis=1) / self.weights.sum()
        margins = 0 if self.is_exact else self._margins(sums, means)
        low = (means - margins).min()
        high = (means + margins).max()
        middle = round(float(low + high) / 2, 12) + 0.0  # never -0.0
        return middle, round(float(high - low) / 2 / Z95, 12)

    def _margins(self, sums: Array, means: Array) -> Array:
        """Return the 95% margin of each estimate, from the spread between the chains."""
        chains = len(self.weights)
        squares = ((sums - np.outer(means, self.weights)) ** 2).sum(axis=1)
        return np.asarray(Z95 * np.sqrt(squares * chains / (chains - 1)) / self.weights.sum())

    @property
    def ranked(self) -> list[Move]:
        """Return the moves, best first. Those that differ only by rounding keep their order."""
        return sorted(self.moves, key=lambda move: -round(self.of(move)[0], 9))

    def cost(self, played: Move) -> tuple[Move, float, float]:
        """Return the best move, its lead over the one played, and a standard error.

        The error is wide enough to allow for any of the moves being the true best.
        """
        leads = {move: self.of(move, played) for move in self.ranked}
        best = next((move for move, (lead, _) in leads.items() if lead > 1e-9), played)
        cost, _ = leads[best]
        widest = max(error + (lead - cost) / Z95 for lead, error in leads.values())
        return best, cost, round(widest, 9)

    def is_undersampled(self, move: Move) -> bool:
        """Return whether the gap between the two estimates is most of the move's interval."""
        low, high = self.sums[:, self.moves.index(move)].sum(axis=1) / self.weights.sum()
        _, error = self.of(move)
        return bool(high - low > Z95 * error)


def move_values(spot: Spot, moves: Sequence[Move], run: Run, samples: int | None) -> MoveValues:
    """Return the values of some moves.

    Where they cannot be exact, `samples` deals are drawn or, for None, as many as are quick.
    """
    policies = run.call(lambda: spot.policies)
    evaluator_of = partial(
        MoveEvaluator, spot.position, policies, spot.sizes, solved_seats=spot.solved_seats
    )
    # Ranges that fit one by one may not fit together. Somebody must then have slipped.
    for is_loose in (False, True):
        known = run.call(partial(spot.known, is_loose))
        deals = enumerate_deals(known, _opponents_buckets(known, policies))
        if deals is not None and len(deals.weight):
            max_work = _HEADS_UP_WORK if len(known.others) == 1 else _EXACT_WORK
            outcomes = _outcomes(evaluator_of(deals, max_work=max_work), moves, run)
            if outcomes:
                return _summed(known, moves, [_SearchedDeals(deals, outcomes, outcomes)], chains=1)
        run.compile(partial(_kernel_calls, known, evaluator_of))
        pilot = _draw(known, _PILOT_DEALS, 0, run)
        if pilot.weight.mean() > _MIN_PILOT_FIT:
            return _sampled_values(known, evaluator_of(pilot), moves, run, samples)
    raise InputError("no deal fits both these cards and the shows in this history")


def _kernel_calls(
    known: SeatKnowledge, evaluator_of: Callable[[WeightedDeals], MoveEvaluator]
) -> list[KernelCall]:
    """Return the calls of the kernels that search a sample and draw it."""
    sampling, deals = blank_sample(known)
    return [evaluator_of(deals).kernel_call(), sampling]


def _opponents_buckets(known: SeatKnowledge, policies: Sequence[AnyPolicy]) -> list[Array]:
    """Return what each opponent tells hands apart by.

    A callback policy is assumed to play a class of hands alike, until the search finds otherwise.
    """
    classes = hand_classes(known.ranking).of_hand
    opponents = [policies[seat] for seat in known.others]
    return [policy.bucket if isinstance(policy, TabularPolicy) else classes for policy in opponents]


def _outcomes(evaluator: MoveEvaluator, moves: Sequence[Move], run: Run) -> list[MoveOutcome]:
    """Return the outcome of each move, or an empty list if the search of any gave up."""
    outcomes = []
    for outcome in run.map(evaluator.value, moves):
        if outcome is None:
            return []
        outcomes.append(outcome)
    return outcomes


def _draw(known: SeatKnowledge, count: int, number: int, run: Run) -> WeightedDeals:
    """Return one of the run's independent samples. Number 0 is the pilot."""
    seed = RandomStream(run.seed, number).bits(0, 0, 0)
    return run.call(partial(sample_deals, known, count, seed))


def _affordable_search(pilot: MoveEvaluator, moves: Sequence[Move], run: Run) -> tuple[int, int]:
    """Return the foresight and the number of deals that fit within the limits on work."""
    if not all(isinstance(policy, TabularPolicy) for policy in pilot.policies):
        return _CALLBACK_FORESIGHT, _CALLBACK_DEALS
    for foresight in _FORESIGHTS:
        trial = replace(pilot, max_work=_PILOT_WORK, foresight=foresight)
        outcomes = _outcomes(trial, moves, run.subrun(0, _PILOT_PARTS))
        if outcomes:
            work = sum(outcome.work for outcome in outcomes)
            return foresight, _SAMPLED_WORK * _PILOT_DEALS // work
    return 0, _PILOT_DEALS


def _sampled_values(
    known: SeatKnowledge, pilot: MoveEvaluator, moves: Sequence[Move], run: Run, samples: int | None
) -> MoveValues:
    """Return the values from a sample, which is searched in batches that fit in memory."""
    foresight, affordable = _affordable_search(pilot, moves, run)
    largest_batch = _MAX_BRANCHES // max_depth(pilot.position)
    count = samples or min(max(affordable, _PILOT_DEALS), _MAX_DEALS, largest_batch)
    batches = -(-count // largest_batch)
    batch_size = -(-count // batches)

    def search_batch(number: int) -> _SearchedDeals:
        deals = _draw(known, batch_size, number + 1, run)
        plain = replace(pilot, deals=deals, foresight=foresight)
        cautious = replace(plain, is_cautious=True, min_deals=_MIN_DEALS)
        batch_run = run.subrun(number, batches)
        low = _outcomes(cautious, moves, batch_run.subrun(0, 2))
        high = _outcomes(plain, moves, batch_run.subrun(1, 2))
        return _SearchedDeals(deals, low, high)

    values = _summed(known, moves, map(search_batch, range(batches)), CHAINS)
    return values if foresight == _FULL_FORESIGHT else values._replace(foresight=foresight)


def _summed(
    known: SeatKnowledge, moves: Sequence[Move], batches: Iterable[_SearchedDeals], chains: int
) -> MoveValues:
    """Add up the batches, one at a time. Each has its deals in so many equal chains."""

    def by_chain(by_deal: Array) -> Array:
        return np.asarray(by_deal.reshape(chains, -1).sum(axis=1))

    count = 0
    sums = []
    weights = []
    turns = np.zeros(2)  # all of them, and those of the fallback policy
    holdings = np.zeros((len(known.reach), len(known.ranking.holdings)))
    for deals, low, high in batches:
        count += len(deals.weight)
        sums.append([[by_chain(outcome.values) for outcome in side] for side in (low, high)])
        weights.append(by_chain(deals.weight))
        turns += np.mean([(outcome.turns, outcome.fallback_turns) for outcome in high], axis=0)
        holding_of_kind = known.ranking.holding[deals.example]
        for seat, kinds in enumerate(deals.kinds.T):
            holdings[seat] += np.bincount(holding_of_kind[kinds], deals.weight, holdings.shape[1])
    mean_turns, mean_fallback_turns = turns / np.sum(weights)
    return MoveValues(
        is_exact=chains == 1,
        deals=count,
        moves=moves,
        sums=np.concatenate(sums, axis=2),
        weights=np.hstack(weights),
        holdings=holdings / holdings.sum(axis=1, keepdims=True),
        turns=mean_turns,
        fallback_turns=mean_fallback_turns,
    )
