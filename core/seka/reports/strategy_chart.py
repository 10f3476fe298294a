"""A solved strategy as a person can follow it: what each seat does with each holding."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...report import Row
from ..rules.moves import BET, BLIND, FOLD, MOVE_NAMES, RAISE, Move
from ..rules.position import Position
from ..rules.scoring import holdings_in_words, ranking_of
from ..rules.seats import has_bit
from ..solver.multiway.card_removal import pair_counts
from ..solver.solutions import ChartSeating
from ..strategy.bet_sizes import BetSizes, abstract_moves, legal_amounts
from ..strategy.probabilities import move_probabilities
from ..strategy.tabular import TabularPolicy

FACING = ("no bet", "unraised", "a raise", "the limit")
CHARTED = 0.02  # a seat's rarer situations are left out of the chart,
LISTED = 0.001  # and, at a full table, rarer histories out of the rows
LIKELY, WORTH_TELLING = (
    0.01,
    0.05,
)  # heads-up, a rarer history has no table, and a rarer move is left out of one
_FOLLOWED, _FOLLOWED_LATER = 2e-5, 2e-4
_FOLDS, _CALLS, _RAISES = range(3)

_Made = dict[
    tuple[str, int], Array
]  # by a move's name, and whether it folds, calls or raises: how often, by group


class ChartedDecision(NamedTuple):
    position: Position
    is_first: bool  # its seat has made no move yet but a blind
    reached: float
    held: Array  # [group]: the mover's range
    odds: dict[Move, Array]  # by group


class StrategyChart:
    def __init__(
        self, play: TabularPolicy, sizes: BetSizes, seatings: Sequence[ChartSeating]
    ) -> None:
        self._sizes, self._players = sizes, seatings[0].start.hand.players
        self._ranking = ranking = ranking_of(seatings[0].start.rules)
        dealt = np.flatnonzero(ranking.deck.dealt)
        self._example = dealt[np.unique(play.bucket[dealt], return_index=True)[1]]
        self._hands = np.zeros((len(ranking.holdings), play.buckets))  # by holding and group
        np.add.at(self._hands, (ranking.holding[dealt], play.bucket[dealt]), 1)
        ways = pair_counts(ranking.deck, play.bucket)
        self._leaves = ways / np.outer(ways.sum(axis=1), ways.sum(axis=0)) * ways.sum()
        self._decisions = [each for seating in seatings for each in self._walk(seating)]
        self._firsts = [each for each in self._decisions if each.is_first]

    def _walk(self, seating: ChartSeating) -> Iterator[ChartedDecision]:
        """Shortest histories first. Ranges change as in beliefs.py, but a show is taken to go either way alike."""
        waiting = [(seating.start, 1.0, np.tile(self._hands.sum(axis=0), (self._players, 1)), 0)]
        for at, reached, ranges, moved in waiting:  # the list grows as it is read
            is_early = seating.charted & at.hand.live & ~moved
            least = _FOLLOWED * (self._players > 2) if is_early else _FOLLOWED_LATER
            if at.is_over or reached < least or not seating.charted & at.hand.live:
                continue
            held, played = (
                ranges[at.seat] / max(ranges[at.seat].sum(), 1e-300),
                self._odds(seating, at),
            )
            if has_bit(seating.charted, at.seat):
                yield ChartedDecision(at, not has_bit(moved, at.seat), reached, held, played)
            fits = np.einsum("mg,gh->mh", np.array(list(played.values())) * held, self._leaves)
            for (move, chance), fit in zip(played.items(), fits):
                after = ranges * fit / np.maximum(fits.sum(axis=0), 1e-300)
                after[at.seat], seen = held * chance, moved | (not at.may_blind) << at.seat
                if (going := reached * after[at.seat].sum()) >= least:
                    ways = at.successors(move)
                    waiting += [(way, going / len(ways), after, seen) for way in ways]

    def _odds(self, seating: ChartSeating, at: Position) -> dict[Move, Array]:
        never = dict.fromkeys(abstract_moves(at, self._sizes), np.zeros(len(self._example)))
        return never | move_probabilities(
            seating.policies[at.seat], at, self._example, partial(legal_amounts, self._sizes)
        )

    def rows(self) -> Iterator[Row]:
        """Each first move's chance by holding."""
        holdings = [
            (each.kind, each.points, hands)
            for each, hands in zip(self._ranking.holdings, self._hands)
        ][::-1]
        likely = sorted(
            (each for each in self._firsts if each.reached >= LISTED),
            key=lambda each: each.position.seat,
        )
        for at, _, reached, _, odds in likely if self._players > 2 else self._firsts:
            where = {"seat": at.seat + 1, "history": at.history_text, "reached": float(reached)}
            for kind, points, hands in (
                [("unseen", None, self._hands.sum(axis=0))] if at.may_blind else holdings
            ):
                for move, chance in _mean_odds(odds, hands).items():
                    yield {
                        **where,
                        "kind": kind,
                        "points": points,
                        "move": str(move),
                        "probability": chance,
                    }

    @property
    def blinds(self) -> dict[int, float]:
        """By seat, where it may bet one."""
        return {
            at.seat: float(odds[Move(BLIND)][0]) for at, *_, odds in self._firsts if at.may_blind
        }

    def by_history(self) -> dict[str, list[Row]]:
        """Heads-up, a table for each likely first move. Neighbouring holdings that play alike share a line."""
        level, tables = self._ranking.level_of_holding, {}
        for at, _, reached, _, odds in self._firsts:
            if not at.may_blind and (reached >= LIKELY or not at.history_text):
                told = [
                    _in_words(_mean_odds(odds, self._hands[level == each].sum(axis=0)))
                    for each in level
                ]
                title = f"Seat {at.seat + 1}, " + (
                    f"after {at.history_text}" if at.history_text else "first move after looking"
                )
                tables[title] = [
                    {"holding": holdings_in_words(self._ranking, list(held)), "play": text}
                    for text, held in groupby(range(len(level))[::-1], told.__getitem__)
                ]
        return tables

    def by_seat(self) -> Iterator[Row]:
        """A line for each seat and what it faces at its first move, summed over the histories that lead there."""
        blinds = self.blinds
        for (seat, facing), moves in self._summed(self._firsts, lambda at: at.seat):
            told = {"seat": seat + 1, "blind": blinds.pop(seat, None), "facing": FACING[facing]}
            yield (
                told
                | {"often": float(np.sum(list(moves.values())))}
                | self._spans(self._by_level(moves))
            )

    def cheat_sheet(self) -> Iterator[Row]:
        """Each holding's usual move, for each seat's first move and for the later rounds."""
        ranking, later = self._ranking, [each for each in self._decisions if not each.is_first]
        blinds = {
            seat: f" (blind {chance:.0%})" * (chance >= 0.005)
            for seat, chance in self.blinds.items()
        }
        first = self._summed(self._firsts, lambda at: at.seat)
        lines = [
            (f"Seat {seat + 1}{blinds.get(seat, '')}", facing, moves)
            for (seat, facing), moves in first
        ]
        rounds = self._summed(later, lambda at: at.hand.round)
        lines += [(f"Round {round_}", facing, moves) for (round_, facing), moves in rounds]
        for title, facing, moves in lines:
            usual, shares = (
                _usual(self._by_level(moves)),
                {move: self._of_levels(each) for move, each in moves.items()},
            )
            row: Row = {
                "when": f"{title}, facing {FACING[facing]}".replace("unraised", "an unraised bet")
            }
            for holding, level in enumerate(ranking.level_of_holding):
                made = {
                    move: each[level]
                    for (move, kind), each in shares.items()
                    if kind == usual[level] and each[level]
                }
                row[holdings_in_words(ranking, [holding])] = (
                    max(made, key=made.__getitem__) if made else None
                )
            yield row

    def _summed(
        self, decisions: Iterable[ChartedDecision], by: Callable[[Position], int]
    ) -> list[tuple[tuple[int, int], _Made]]:
        """For each likely situation: how often each group comes to it and makes each move."""
        made = defaultdict[tuple[int, int], _Made](
            lambda: defaultdict(lambda: np.zeros(len(self._example)))
        )
        for at, _, reached, held, odds in decisions:
            for move, chance in odds.items() if not at.may_blind else ():
                raises = move.move in (BET, RAISE) or move.amount > at.hand.bet
                kind = _FOLDS if move.move == FOLD else _CALLS + raises
                made[by(at), _facing(at)][str(move) if raises else MOVE_NAMES[move.move], kind] += (
                    reached * held * chance
                )
        return [
            (key, moves)
            for key, moves in sorted(made.items())
            if np.sum(list(moves.values())) >= CHARTED
        ]

    def _of_levels(self, by_group: Array) -> Array:
        return np.bincount(self._ranking.level[self._example], by_group)

    def _by_level(self, moves: _Made) -> Array:
        """[fold, call or raise, level]"""
        plays = np.zeros((3, len(self._example)))
        for (_, kind), often in moves.items():
            plays[kind] += often
        return np.array([self._of_levels(each) for each in plays])

    def _spans(self, by_level: Array) -> Row:
        """Each holding goes under its usual move. `bluff` is how often those under `fold` bet or raise."""
        ranking, level, usual = self._ranking, self._ranking.level_of_holding, _usual(by_level)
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


def _mean_odds(odds: dict[Move, Array], hands: Array) -> dict[Move, float]:
    return {move: float((chance * hands).sum() / hands.sum()) for move, chance in odds.items()}


def _in_words(odds: dict[Move, float]) -> str:
    told = [
        (move, chance)
        for move, chance in sorted(odds.items(), key=lambda pair: -pair[1])
        if chance >= WORTH_TELLING
    ]
    return (
        str(told[0][0])
        if len(told) == 1
        else ", ".join(f"{move} {chance:.0%}" for move, chance in told)
    )


def _usual(by_level: Array) -> Array:
    staying = by_level[_CALLS:]
    return np.where(by_level[_FOLDS] > staying.sum(axis=0), _FOLDS, _CALLS + staying.argmax(axis=0))


def _facing(at: Position) -> int:
    """A bet is unraised while it is the last blind's, or the ante."""
    usual = max([at.betting_rules.ante, *(step.bet for step in at.steps if step.move == BLIND)])
    return (
        0
        if not at.hand.bet
        else 1
        if at.hand.bet <= usual
        else 2
        if at.hand.bet < at.betting_rules.max_bet
        else 3
    )
