"""The chart of a solved strategy: the first move of each seat with each holding."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...report import Row
from ..rules.moves import BET, BLIND, FOLD, RAISE, Move
from ..rules.position import Position
from ..rules.scoring import holdings_in_words, ranking_of
from ..solver.multiway.card_removal import pair_counts
from ..solver.solutions import ChartSeating
from ..strategy.bet_sizes import BetSizes
from ..strategy.tabular import TabularPolicy
from .decisions import ChartedDecision, charted_decisions

# What a seat can face.
_NO_BET, _UNRAISED, _RAISED, _LIMIT = range(4)
_FACING_NAMES = ("no bet", "unraised", "a raise", "the limit")
_FOLDS, _CALLS, _RAISES = range(3)  # the kinds of move

_MIN_SITUATION = 0.02  # a rarer situation has no line in the chart
_MIN_LISTED_HISTORY = 0.001  # at a full table, a rarer history has no rows

# Heads-up, the likeliest histories each have a table.
_MIN_TABLE_HISTORY = 0.01
_TABLES_PER_SEAT = 3
_MAIN_MOVE = 0.2  # holdings share a line if the same moves are at least this likely with each
_MIN_SHOWN_MOVE = 0.05
_MIN_SHOWN_AMOUNT = 0.15  # of its move's probability


class _Situation(NamedTuple):
    """A line of the chart: the first moves of a seat that face one kind of bet."""

    seat: int
    facing: int
    by_kind: Array  # [kind of move, level]: how often a hand comes here and makes such a move

    @property
    def main_kinds(self) -> Array:
        """Return each level's main kind of move. That is a fold only if it folds over half."""
        folds, calls, raises = self.by_kind
        staying = np.where(raises > calls, _RAISES, _CALLS)
        return np.where(folds > calls + raises, _FOLDS, staying)


class StrategyChart:
    """The tables that describe a strategy, from its play in some seatings."""

    def __init__(
        self, policy: TabularPolicy, sizes: BetSizes, seatings: Sequence[ChartSeating]
    ) -> None:
        start = seatings[0].start
        ranking = ranking_of(start.rules)
        dealt = np.flatnonzero(ranking.deck.dealt)
        examples = dealt[np.unique(policy.bucket[dealt], return_index=True)[1]]
        self._players = start.hand.players
        self._ranking = ranking
        self._level_of_bucket = ranking.level[examples]
        self._hand_counts = np.zeros((len(ranking.holdings), policy.buckets))  # [holding, bucket]
        np.add.at(self._hand_counts, (ranking.holding[dealt], policy.bucket[dealt]), 1)

        pairs = pair_counts(ranking.deck, policy.bucket)
        self._first_moves: list[ChartedDecision] = []
        for seating in seatings:
            self._first_moves += charted_decisions(seating, sizes, examples, pairs)

    @property
    def blinds(self) -> dict[int, float]:
        """Return the probability of a blind for each seat that may bet one."""
        return {
            decision.position.seat: float(decision.probabilities[Move(BLIND)][0])
            for decision in self._first_moves
            if decision.position.may_blind
        }

    def rows(self) -> Iterator[Row]:
        """Yield the probability of each first move, for each history and holding."""
        decisions = self._first_moves
        if self._players > 2:
            decisions = [each for each in decisions if each.reach >= _MIN_LISTED_HISTORY]
            decisions.sort(key=lambda decision: decision.position.seat)
        for decision in decisions:
            position = decision.position
            for kind, points, hand_counts in self._holdings_at(position):
                for move, probability in _mean_probabilities(decision, hand_counts).items():
                    yield {
                        "seat": position.seat + 1,
                        "history": position.history_text,
                        "reached": decision.reach,
                        "kind": kind,
                        "points": points,
                        "move": str(move),
                        "probability": probability,
                    }

    def _holdings_at(self, position: Position) -> list[tuple[str, int | None, Array]]:
        """Return the kind, points and hands by bucket of all that the mover can tell apart."""
        if position.may_blind:
            return [("unseen", None, self._hand_counts.sum(axis=0))]
        holdings = zip(self._ranking.holdings[::-1], self._hand_counts[::-1])
        return [(holding.kind, holding.points, counts) for holding, counts in holdings]

    def by_history(self) -> dict[str, list[Row]]:
        """Return a table of first moves after each of a seat's likeliest histories, by title."""
        tables = {}
        for seat in range(self._players):
            decisions = [
                decision
                for decision in self._first_moves
                if decision.position.seat == seat
                and not decision.position.may_blind
                and decision.reach >= _MIN_TABLE_HISTORY
            ]
            decisions.sort(key=lambda decision: decision.reach, reverse=True)
            for decision in decisions[:_TABLES_PER_SEAT]:
                history = decision.position.history_text
                when = f"after {history}" if history else "first move after looking"
                tables[f"Seat {seat + 1}, {when}"] = list(self._history_table(decision))
        return tables

    def _history_table(self, decision: ChartedDecision) -> Iterator[Row]:
        """Yield a line for each run of holdings with the same main moves, strongest first."""
        levels = self._ranking.level_of_holding

        def main_moves(holding: int) -> set[int]:
            hand_counts = self._hand_counts[levels == levels[holding]].sum(axis=0)
            by_move = _by_move(_mean_probabilities(decision, hand_counts))
            return {move for move, sizes in by_move.items() if sum(sizes.values()) >= _MAIN_MOVE}

        for _, run in groupby(reversed(range(len(levels))), main_moves):
            holdings = list(run)
            probabilities = _mean_probabilities(decision, self._hand_counts[holdings].sum(axis=0))
            yield {
                "holding": holdings_in_words(self._ranking, holdings),
                "play": _mixed_strategy_in_words(probabilities),
            }

    def by_seat(self) -> Iterator[Row]:
        """Yield a line for each seat and what it faces at its first move, over all histories."""
        blinds = self.blinds
        for situation in self._situations():
            by_kind = situation.by_kind
            folding = by_kind[:, situation.main_kinds == _FOLDS].sum(axis=1)
            folds, calls, raises = self._holdings_by_kind(situation)
            yield {
                "seat": situation.seat + 1,
                "blind": blinds.pop(situation.seat, None),  # on the seat's first line only
                "facing": _FACING_NAMES[situation.facing],
                "often": float(by_kind.sum()),
                "fold": folds,
                "call": calls,
                "bet or raise": raises,
                # How often the holdings that are listed under `fold` bet or raise.
                "bluff": float(folding[_RAISES] / folding.sum()) if folding.any() else None,
            }

    def _holdings_by_kind(self, situation: _Situation) -> list[str]:
        """Return the holdings that mainly fold, call and raise, each as in `8-10, 18+`."""
        kinds = situation.main_kinds[self._ranking.level_of_holding]
        spans: list[list[str]] = [[], [], []]
        for kind, run in groupby(range(len(kinds)), lambda holding: int(kinds[holding])):
            holdings = list(run)
            if holdings[-1] == len(kinds) - 1:
                span = holdings_in_words(self._ranking, holdings[:1]) + "+"
            else:
                span = holdings_in_words(self._ranking, holdings).replace(" to ", "-")
            spans[kind].append(span)
        return [", ".join(of_kind) for of_kind in spans]

    def _situations(self) -> list[_Situation]:
        """Return the likely situations in order, each summed over its decisions."""
        levels = self._level_of_bucket.max() + 1
        summed: dict[tuple[int, int], Array] = defaultdict(lambda: np.zeros((3, levels)))
        for decision in self._first_moves:
            position = decision.position
            if position.may_blind:
                continue
            by_kind = summed[position.seat, _facing(position)]
            for move, probability in decision.probabilities.items():
                by_bucket = decision.reach * decision.range * probability
                by_kind[_kind(position, move)] += np.bincount(self._level_of_bucket, by_bucket)
        situations = [_Situation(*key, summed[key]) for key in sorted(summed)]
        return [situation for situation in situations if situation.by_kind.sum() >= _MIN_SITUATION]


def _kind(position: Position, move: Move) -> int:
    """Return whether a move folds, calls or raises."""
    if move.move in (BET, RAISE) or move.amount > position.hand.bet:
        return _RAISES
    return _FOLDS if move.move == FOLD else _CALLS


def _facing(position: Position) -> int:
    """Return the kind of bet that the mover faces. The ante and the last blind are unraised."""
    bet = position.hand.bet
    blinds = [step.bet for step in position.steps if step.move == BLIND]
    if not bet:
        return _NO_BET
    if bet <= max([position.betting_rules.ante, *blinds]):
        return _UNRAISED
    return _RAISED if bet < position.betting_rules.max_bet else _LIMIT


def _mean_probabilities(decision: ChartedDecision, hand_counts: Array) -> dict[Move, float]:
    """Return the probability of each move, over some hands that are counted by bucket."""
    return {
        move: float((probability * hand_counts).sum() / hand_counts.sum())
        for move, probability in decision.probabilities.items()
    }


def _by_move(probabilities: dict[Move, float]) -> dict[int, dict[Move, float]]:
    """Return the probabilities with the sizes of each move together."""
    grouped: dict[int, dict[Move, float]] = defaultdict(dict)
    for move, probability in probabilities.items():
        grouped[move.move][move] = probability
    return grouped


def _mixed_strategy_in_words(probabilities: dict[Move, float]) -> str:
    """Return text such as `raise=40..100 70%, call 30%`, with the likeliest move first."""
    shown = {}
    for sizes in _by_move(probabilities).values():
        total = sum(sizes.values())
        if total >= _MIN_SHOWN_MOVE:
            least = min(_MIN_SHOWN_AMOUNT * total, max(sizes.values()))
            common = sorted(move for move, probability in sizes.items() if probability >= least)
            span = f"{common[0]}..{common[-1].amount}" if len(common) > 1 else str(common[0])
            shown[span] = total
    if len(shown) == 1:
        return next(iter(shown))
    likeliest_first = sorted(shown, key=shown.__getitem__, reverse=True)
    return ", ".join(f"{span} {shown[span]:.0%}" for span in likeliest_first)
