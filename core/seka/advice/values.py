"""What each move of a decision is worth: exactly where that is quick, and otherwise from a sample."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...engine.random_stream import RandomStream
from ...errors import InputError
from ...report import Z95
from ...runs.run import Run
from ..rules.isomorphism import hand_classes
from ..rules.moves import Move
from ..rules.scoring import ranking_of
from ..solver.best_response.two_players import FixedOpponent
from ..solver.heads_up.cfr import evaluate
from ..strategy.tabular import AnyPolicy, TabularPolicy
from .deals import CHAINS, SeatKnowledge, WeightedDeals, enumerate_deals, sample_deals
from .evaluator import MoveEvaluator, MoveOutcome, max_depth
from .spots import Spot

# Work is counted in steps of the search and not in seconds, so that a seed gives the same answer everywhere.
_EXACT_WORK, _HEADS_UP_WORK = 10_000_000, 2_000_000_000  # for each move
_SAMPLED_WORK = 20_000_000  # for all the moves, in each of the two walks
_PILOT, _MAX_PILOT_WORK = 2_000, 3_000_000
_FORESIGHTS, _LIVE_FORESIGHT = (99, 3, 1), 3
_MAX_DEALS, _LIVE_DEALS = 100_000, 4_000
_MIN_DEALS = 32  # for the low estimate to choose a move on
_MAX_BRANCHES = 8_000_000  # in a batch


class _Batch(NamedTuple):
    deals: WeightedDeals
    low: list[MoveOutcome]  # by move
    high: list[MoveOutcome]


class MoveValues(NamedTuple):
    """Chips from here on. A sample gives each move a value that errs low and one that errs high."""

    is_exact: bool
    deals: int
    moves: Sequence[Move]
    sums: Array  # [low or high, move, run of deals]
    weights: Array  # [run of deals]
    holdings: Array  # [seat, holding]: its chance
    turns: float = 0  # how many decisions the others have to come, on average over the moves
    fallback_turns: float = 0  # how many of those a solved strategy leaves to its rule
    foresight: int | None = None  # how many of its later moves the seat chooses, if not all

    def of(self, move: Move, less: Move | None = None) -> tuple[float, float]:
        """A move's value, or by how much it beats another, and an error whose 95% interval holds both estimates."""
        sums = self.sums[:, self.moves.index(move)]
        if less is not None:
            sums = (sums - self.sums[::-1, self.moves.index(less)]) * (less != move)
        total, runs = self.weights.sum(), len(self.weights)
        means = sums.sum(axis=1) / total
        squares = ((sums - np.outer(means, self.weights)) ** 2).sum(axis=1)
        margins = 0 if self.is_exact else Z95 * np.sqrt(squares * runs / (runs - 1)) / total
        low, high = (means - margins).min(), (means + margins).max()
        return round(float(low + high) / 2, 12) + 0.0, round(float(high - low) / 2 / Z95, 12)

    @property
    def ranked(self) -> list[Move]:
        return sorted(self.moves, key=lambda move: -round(self.of(move)[0], 9))

    def cost(self, played: Move) -> tuple[Move, float, float]:
        """The best move, how much better it is than the one played, and an error that allows for any being best."""
        leads = {move: self.of(move, played) for move in self.ranked}
        best = next((move for move, (lead, _) in leads.items() if lead > 1e-9), played)
        cost = leads[best][0]
        return (
            best,
            cost,
            round(max(error + (lead - cost) / Z95 for lead, error in leads.values()), 9),
        )

    def is_undersampled(self, move: Move) -> bool:
        """Whether the gap between the two estimates makes up most of the move's interval."""
        low, high = self.sums[:, self.moves.index(move)].sum(axis=1) / self.weights.sum()
        return bool(high - low > Z95 * self.of(move)[1])


def move_values(spot: Spot, moves: Sequence[Move], run: Run, samples: int | None) -> MoveValues:
    """With no number of `samples` it takes as many as are quick."""
    plays = run.call(lambda: spot.policies)
    if (
        len(plays) == 2
        and spot.position.may_blind
        and (whole := run.call(partial(_before_looking, spot, plays)))
    ):
        return whole
    trial_of = partial(MoveEvaluator, spot.position, plays, spot.sizes, solved=spot.solved_seats)
    for is_loose in (False, True):  # ranges that fit one by one may not fit together
        known = run.call(partial(spot.known, is_loose))
        deals = enumerate_deals(known, _groups(known, plays))
        if deals is not None and len(deals.weight):
            trial = trial_of(deals, most_work=_EXACT_WORK if known.others[1:] else _HEADS_UP_WORK)
            if found := _tried(trial, moves, run):
                return _summed(known, moves, [_Batch(deals, found, found)], 1)
        pilot = run.call(
            partial(sample_deals, known, _PILOT, RandomStream(run.seed, 0).bits(0, 0, 0))
        )
        if pilot.weight.mean() > 0.5:
            return _sampled(known, trial_of(pilot), moves, run, samples)
    raise InputError("no deal fits both these cards and the shows in this history")


def _before_looking(spot: Spot, plays: Sequence[AnyPolicy]) -> MoveValues | None:
    """Heads-up, the solver's best response covers all the seat's hands at once, if the tree is within its limit."""
    rules, _, hand, _ = spot.position
    if rules.ties == "replay" and not spot.splits_ties:
        return None  # this tree would split them
    opponent, ranking = FixedOpponent(plays[1 - hand.seat], rules, spot.sizes), ranking_of(rules)
    try:
        tree, played = opponent.tree_with_strategy(1 - hand.seat, spot.position)
    except InputError:
        return None
    if opponent.distinguishes_isomorphic_hands:
        return None
    net = (
        evaluate(tree.game, played, hand.seat, respond=True)
        .value[tree.nodes[0].children]
        .sum(axis=1, keepdims=True)
    )
    hands = np.array([[each.hands for each in ranking.holdings]] * 2)
    sums = np.array([net + hand.paid[hand.seat]] * 2)
    return MoveValues(True, 0, tree.moves(tree.nodes[0]), sums, np.ones(1), hands / hands[0].sum())


def _groups(known: SeatKnowledge, plays: Sequence[AnyPolicy]) -> list[Array]:
    """A live strategy is taken to play a class alike, until it is found not to."""
    classes = hand_classes(known.ranking).of_hand
    return [
        play.bucket if isinstance(play, TabularPolicy) else classes
        for play in (plays[seat] for seat in known.others)
    ]


def _tried(trial: MoveEvaluator, moves: Sequence[Move], run: Run) -> list[MoveOutcome]:
    """Nothing, if a move was too much work."""
    found = []
    for each in run.map(trial.value, moves):
        if each is None:
            return []
        found.append(each)
    return found


def _sampled(
    known: SeatKnowledge, pilot: MoveEvaluator, moves: Sequence[Move], run: Run, samples: int | None
) -> MoveValues:
    """A small trial shows how far ahead the seat can afford to choose its moves, and on how many deals."""
    is_callback = not all(isinstance(play, TabularPolicy) for play in pilot.policies)
    foresight, affordable = (_LIVE_FORESIGHT, _LIVE_DEALS) if is_callback else (0, _PILOT)
    for each in () if is_callback else _FORESIGHTS:
        if found := _tried(
            replace(pilot, most_work=_MAX_PILOT_WORK, foresight=each), moves, run.subrun(0, 20)
        ):
            foresight, affordable = (
                each,
                _SAMPLED_WORK * _PILOT // sum(outcome.work for outcome in found),
            )
            break
    largest = _MAX_BRANCHES // max_depth(pilot.position)
    count = samples or min(max(affordable, _PILOT), _MAX_DEALS, largest)
    batches = -(-count // largest)

    def batch(number: int) -> _Batch:
        deals = run.call(
            lambda: sample_deals(
                known, -(-count // batches), RandomStream(run.seed, number + 1).bits(0, 0, 0)
            )
        )
        trial, part = replace(pilot, deals=deals, foresight=foresight), run.subrun(number, batches)
        low = _tried(
            replace(trial, is_cautious=True, fewest_deals=_MIN_DEALS), moves, part.subrun(0, 2)
        )
        return _Batch(deals, low, _tried(trial, moves, part.subrun(1, 2)))

    values = _summed(known, moves, map(batch, range(batches)), CHAINS)
    return values if foresight == _FORESIGHTS[0] else values._replace(foresight=foresight)


def _summed(
    known: SeatKnowledge, moves: Sequence[Move], batches: Iterable[_Batch], runs: int
) -> MoveValues:
    sums, weights, holdings = [], [], np.zeros((len(known.reach), len(known.ranking.holdings)))
    count, decisions = 0, np.zeros(2)
    for deals, low, high in batches:
        count += len(deals.weight)
        sums.append(
            [[each.values.reshape(runs, -1).sum(axis=1) for each in side] for side in (low, high)]
        )
        weights.append(deals.weight.reshape(runs, -1).sum(axis=1))
        decisions += np.mean([(each.turns, each.fallback_turns) for each in high], axis=0)
        held = known.ranking.holding[deals.example]
        holdings += [
            np.bincount(held[kinds], deals.weight, holdings.shape[1]) for kinds in deals.kinds.T
        ]
    chances, (turns, ruled) = (
        holdings / holdings.sum(axis=1, keepdims=True),
        decisions / np.sum(weights),
    )
    return MoveValues(
        runs == 1,
        count,
        moves,
        np.concatenate(sums, axis=2),
        np.hstack(weights),
        chances,
        turns,
        ruled,
    )
