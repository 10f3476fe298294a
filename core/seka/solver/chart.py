"""A full table's solution as a person can follow it: each seat's blind, and its first move with cards seen."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...report import Row
from ..rules.moves import BET, BLIND, FOLD, RAISE, Move
from ..rules.position import Position
from ..rules.scoring import ranking_of
from ..strategy.choices import MOVE_BITS
from .description import holdings_in_words
from .sampled.removal import groups_of
from .solving import Solution

FACING = ("no bet", "unraised", "a raise", "the limit")
CHARTED = 0.02  # a seat's rarer situations are left out of the chart,
LISTED = 0.001  # and rarer histories out of the rows
_FOLLOWED = 2e-5
_FOLDS, _CALLS, _RAISES = range(3)


class Decision(NamedTuple):
    position: Position
    reached: float
    held: Array  # [group]: the mover's range
    moves: list[Move]
    chances: Array  # [move, group]


class Chart:
    def __init__(self, solution: Solution) -> None:
        self._solution, self._ranking = solution, ranking_of(solution.start.rules)
        dealt, groups = self._ranking.deck.dealt, solution.plan.parts.shape[1]
        self._hands = np.zeros((len(self._ranking.holdings), groups))  # by holding and group
        np.add.at(self._hands, (self._ranking.holding[dealt], solution.group[dealt]), 1)
        self._together = groups_of(self._ranking).deals.together[:groups, :groups].astype(float)
        ranges = np.tile(self._hands.sum(axis=0), (solution.start.hand.players, 1))
        self._decisions = list(self._first_decisions(solution.start, 0, 1.0, ranges, 0))

    def _first_decisions(
        self, at: Position, node: int, reached: float, ranges: Array, moved: int
    ) -> Iterator[Decision]:
        """`moved` is the seats that have moved with their cards seen. Ranges change as in beliefs.py."""
        plan = self._solution.plan
        if reached < _FOLLOWED or not plan.arity[node] or not at.hand.live & ~moved:
            return
        children, held = plan.children(node), ranges[at.seat] / ranges[at.seat].sum()
        moves = [Move(*divmod(int(code), 1 << MOVE_BITS)[::-1]) for code in plan.move[children]]
        chances = plan.parts[children] / plan.parts[children].sum(axis=0)
        if not moved >> at.seat & 1:
            yield Decision(at, reached, held, moves, chances)
        fits = ((chances * held)[:, :, None] * self._together).sum(axis=1)
        for move, child, chance, fit in zip(moves, children, chances, fits):
            after = ranges * fit / np.maximum(fits.sum(axis=0), 1e-9)
            after[at.seat] = held * chance
            seen = moved | (not at.may_blind) << at.seat
            yield from self._first_decisions(at.after(move), child, reached * after[at.seat].sum(), after, seen)

    def rows(self) -> Iterator[Row]:
        holdings = [(each.kind, each.points, hands) for each, hands in zip(self._ranking.holdings, self._hands)][::-1]
        for at, reached, held, moves, chances in sorted(self._decisions, key=lambda each: each.position.seat):
            if reached >= LISTED:
                where = {"seat": at.seat + 1, "history": at.told, "reached": float(reached)}
                for kind, points, hands in [("unseen", None, held)] if at.may_blind else holdings:
                    for move, chance in zip(moves, ((chances * hands).sum(axis=1) / hands.sum()).tolist()):
                        yield {**where, "kind": kind, "points": points, "move": str(move), "probability": chance}

    def lines(self) -> Iterator[Row]:
        """One for each seat and what it faces, summed over the histories that lead there."""
        plays = defaultdict[tuple[int, int], Array](lambda: np.zeros((3, self._hands.shape[1])))
        for at, reached, held, moves, chances in self._decisions:
            for (move, amount), chance in zip(moves, chances) if not at.may_blind else ():
                raises = move in (BET, RAISE) or amount > at.hand.bet
                plays[at.seat, _facing(at)][_FOLDS if move == FOLD else _CALLS + raises] += reached * held * chance
        for seat, blind in enumerate(self._solution.play.blind.tolist()):
            likely = [facing for facing in range(len(FACING)) if plays[seat, facing].sum() >= CHARTED]
            for facing in likely:
                told = {"seat": seat + 1, "blind": blind if facing == likely[0] else None, "facing": FACING[facing]}
                yield told | {"often": float(plays[seat, facing].sum())} | self._by_holding(plays[seat, facing])

    def _by_holding(self, plays: Array) -> Row:
        """Each holding goes under its usual move. `bluff` is how often those under `fold` bet or raise."""
        ranking, level = self._ranking, self._ranking.level_of_holding
        of_group = level[self._hands.argmax(axis=0)]
        by_level = np.array([np.bincount(of_group, each) for each in plays])
        usual = np.where(
            by_level[_FOLDS] > by_level[_CALLS:].sum(axis=0), _FOLDS, _CALLS + by_level[_CALLS:].argmax(axis=0)
        )
        spans: list[list[str]] = [[], [], []]
        for play, holdings in groupby(range(len(level)), lambda holding: usual[level[holding]]):
            held = list(holdings)
            spans[play].append(
                f"{holdings_in_words(ranking, held[:1])}+"
                if held[-1] == len(level) - 1
                else holdings_in_words(ranking, held).replace(" to ", "-")
            )
        weak = by_level[:, usual == _FOLDS].sum(axis=1)
        cells: Row = dict(zip(("fold", "call", "bet or raise"), map(", ".join, spans)))
        return cells | {"bluff": float(weak[_RAISES] / weak.sum()) if weak.any() else None}


def _facing(at: Position) -> int:
    """A bet is unraised while it is the last blind's, or the ante."""
    usual = max([at.stakes.ante, *(step.bet for step in at.steps if step.move == BLIND)])
    return 0 if not at.hand.bet else 1 if at.hand.bet <= usual else 2 if at.hand.bet < at.stakes.max_bet else 3
