"""What each move of a decision is worth: exactly where that is quick, and otherwise from a sample."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...engine.chance import Dice
from ...errors import InputError
from ...runs.run import Run
from ..rules.isomorphism import hand_classes
from ..rules.moves import Move
from ..rules.position import Position
from ..rules.scoring import ranking_of
from ..solver.exact.cfr import evaluate
from ..solver.exact.opponent import Opponent
from ..strategy.tabulated import Play, Tabulated
from .deals import CHAINS, Deals, Known, every_deal, some_deals
from .spots import Spot
from .trial import Trial, longest_line

# Work is counted in steps of the search and not in seconds, so that a seed gives the same answer everywhere.
_EXACT_WORK, _HEADS_UP_WORK = 10_000_000, 2_000_000_000  # for each move
_SAMPLED_WORK = 12_000_000  # for all the moves
_PILOT, _MOST_PILOT_WORK = 2_000, 3_000_000
_FORESIGHTS = (99, 3, 1)
_MOST_DEALS, _LIVE_DEALS = 100_000, 4_000
_MOST_BRANCHES = 8_000_000  # in a batch


class Values(NamedTuple):
    """Chips from here on."""

    is_exact: bool
    deals: int
    moves: Sequence[Move]
    sums: Array  # [move, run of deals]
    weights: Array  # [run of deals]
    holdings: Array  # [seat, holding]: its chance

    def of(self, move: Move, less: Move | None = None) -> tuple[float, float]:
        """A move's value, or by how much it beats another, with the standard error."""
        sums = self.sums[self.moves.index(move)] - (0 if less is None else self.sums[self.moves.index(less)])
        total, runs = self.weights.sum(), len(self.weights)
        mean = sums.sum() / total
        variance = 0.0 if self.is_exact else ((sums - mean * self.weights) ** 2).sum() * runs / (runs - 1)
        return round(float(mean), 12) + 0.0, round(float(np.sqrt(variance) / total), 12)

    @property
    def ranked(self) -> list[Move]:
        return sorted(self.moves, key=lambda move: -round(self.of(move)[0], 9))


def values_of(spot: Spot, moves: Sequence[Move], run: Run, samples: int | None) -> Values:
    """With no number of `samples` it takes as many as are quick."""
    plays = run.call(spot.plays)
    if len(plays) == 2 and spot.position.may_blind and (whole := run.call(partial(_before_looking, spot, plays))):
        return whole
    for is_loose in (False, True):  # ranges that fit one by one may not fit together
        known = run.call(partial(spot.known, is_loose))
        deals = every_deal(known, _groups(known, plays))
        if deals is not None and len(deals.weight):
            trial = Trial(spot.position, plays, spot.sizes, deals, _EXACT_WORK if known.others[1:] else _HEADS_UP_WORK)
            if found := _tried(trial, moves, run):
                return _summed(known, moves, [(deals, found)], 1)
        pilot = run.call(partial(some_deals, known, _PILOT, Dice(run.seed, 0).bits(0, 0, 0)))
        if pilot.weight.mean() > 0.5:
            return _sampled(known, Trial(spot.position, plays, spot.sizes, pilot), moves, run, samples)
    raise InputError("no deal fits both these cards and the shows in this history")


def _before_looking(spot: Spot, plays: Sequence[Play]) -> Values | None:
    """Heads-up, the solver's best response covers all the seat's hands at once, if the tree is within its limit."""
    rules, stakes, hand, steps = spot.position
    opponent, ranking = Opponent(plays[1 - hand.seat], rules, spot.sizes), ranking_of(rules)
    root = Position(rules, stakes._replace(replays_ties=False), hand, steps)
    try:
        tree, played = opponent.lay_out(1 - hand.seat, root)
    except InputError:
        return None
    if opponent.tells_like_hands_apart:
        return None
    net = evaluate(tree.game, played, hand.seat, respond=True).value[tree.nodes[0].children].sum(axis=1, keepdims=True)
    hands = np.array([[each.hands for each in ranking.holdings]] * 2)
    return Values(True, 0, tree.moves(tree.nodes[0]), net + hand.paid[hand.seat], np.ones(1), hands / hands[0].sum())


def _groups(known: Known, plays: Sequence[Play]) -> list[Array]:
    """A live strategy is taken to play a class alike, until it is found not to."""
    classes = hand_classes(known.ranking).of_hand
    return [play.group if isinstance(play, Tabulated) else classes for play in (plays[seat] for seat in known.others)]


def _tried(trial: Trial, moves: Sequence[Move], run: Run) -> list[tuple[Array, int]]:
    """Nothing, if a move was too much work."""
    found = []
    for each in run.map(trial.value, moves):
        if each is None:
            return []
        found.append(each)
    return found


def _sampled(known: Known, pilot: Trial, moves: Sequence[Move], run: Run, samples: int | None) -> Values:
    """A small trial shows how far ahead the seat can afford to choose its moves, and on how many deals."""
    is_live, foresight, affordable = not all(isinstance(play, Tabulated) for play in pilot.plays), 0, _PILOT
    for each in () if is_live else _FORESIGHTS:
        if found := _tried(replace(pilot, most_work=_MOST_PILOT_WORK, foresight=each), moves, run.part(0, 20)):
            foresight, affordable = each, _SAMPLED_WORK * _PILOT // sum(work for _, work in found)
            break
    largest = min(_MOST_DEALS, _MOST_BRANCHES // longest_line(pilot.position))
    count = samples or (_LIVE_DEALS if is_live else min(max(affordable, _PILOT), largest))
    batches = -(-count // largest)

    def batch(number: int) -> tuple[Deals, list[tuple[Array, int]]]:
        deals = run.call(lambda: some_deals(known, -(-count // batches), Dice(run.seed, number + 1).bits(0, 0, 0)))
        trial = replace(pilot, deals=deals, foresight=3 if is_live else foresight)
        return deals, _tried(trial, moves, run.part(number, batches))

    return _summed(known, moves, map(batch, range(batches)), CHAINS)


def _summed(
    known: Known, moves: Sequence[Move], batches: Iterable[tuple[Deals, list[tuple[Array, int]]]], runs: int
) -> Values:
    sums, weights, holdings = [], [], np.zeros((len(known.reach), len(known.ranking.holdings)))
    count = 0
    for deals, found in batches:
        count += len(deals.weight)
        sums.append([values.reshape(runs, -1).sum(axis=1) for values, _ in found])
        weights.append(deals.weight.reshape(runs, -1).sum(axis=1))
        held = known.ranking.holding[deals.example]
        holdings += [np.bincount(held[kinds], deals.weight, holdings.shape[1]) for kinds in deals.kinds.T]
    return Values(
        runs == 1, count, moves, np.hstack(sums), np.hstack(weights), holdings / holdings.sum(axis=1, keepdims=True)
    )
