"""A solved strategy, in terms that a person can follow."""

from collections.abc import Iterable, Iterator

import numpy as np

from ...engine.arrays import Array
from ...report import Row
from ..rules.isomorphism import hand_classes
from ..rules.moves import BLIND, LOOK
from ..rules.scoring import Ranking, ranking_of
from .exact.cfr import evaluate
from .exact.tree import Node, deal_counts
from .strategy_file import Solved

WORTH_TELLING = 0.05  # the table leaves out moves that are rarer than this
LIKELY = 0.01  # and situations that are


def holdings_in_words(ranking: Ranking, holdings: Iterable[int]) -> str:
    """The span of some holdings, as in `17 to 21` or `30 to trips 24`."""
    ends = [ranking.holdings[end] for end in (min(holdings), max(holdings))]
    names = [str(end) if end.kind == "trips" else str(end.points) for end in ends]
    return " to ".join(dict.fromkeys(names))


class Description:
    """Covers each seat's blind, and its first move with cards seen."""

    def __init__(self, solved: Solved) -> None:
        self._tree, self._strategy = solved.tree, solved.strategy
        self._ranking = ranking_of(solved.rules)
        self._classes = hand_classes(self._ranking)
        game = self._tree.game
        self._reach = [evaluate(game, self._strategy, 1 - seat).reach for seat in (0, 1)]
        self._first_moves = [
            (index, node) for index, node in enumerate(self._tree.nodes) if node.children and _is_first_move(node)
        ]

    def _reached(self, index: int) -> float:
        deals = deal_counts(self._ranking)
        return float((self._reach[0][index][:, None] * deals * self._reach[1][index]).sum() / deals.sum())

    def _odds(self, node: Node, members: Array) -> dict[str, float]:
        weights = self._classes.size * members
        chances = (self._strategy[node.children] * weights).sum(axis=1) / weights.sum()
        return dict(zip(map(str, self._tree.moves(node)), chances.tolist()))

    def rows(self) -> Iterator[Row]:
        holding = self._ranking.holding[self._classes.example]
        held = [(each.kind, each.points, holding == number) for number, each in enumerate(self._ranking.holdings)]
        for index, node in self._first_moves:
            where = {"seat": node.state.seat + 1, "history": node.told, "reached": self._reached(index)}
            for kind, points, members in [("unseen", None, holding >= 0)] if node.state.may_blind else held[::-1]:
                for move, chance in self._odds(node, members).items():
                    yield {**where, "kind": kind, "points": points, "move": move, "probability": chance}

    def blinds(self) -> Iterator[str]:
        for _, node in self._first_moves:
            if node.state.may_blind:
                after = "After that blind, seat 2" if node.state.seat else "Seat 1"
                yield f"{after} bets blind {self._strategy[node.children[0], 0]:.1%} of the time."

    def charts(self) -> dict[str, list[Row]]:
        """For each likely situation, the moves by holding. Neighbours that play alike share a line."""
        level, charts = self._ranking.level[self._classes.example], {}
        for index, node in self._first_moves:
            if node.state.may_blind or (node.told and self._reached(index) < LIKELY):
                continue
            lines: list[tuple[str, list[int]]] = []
            for each in np.unique(level)[::-1]:
                odds = sorted(self._odds(node, level == each).items(), key=lambda pair: -pair[1])
                told = [(move, chance) for move, chance in odds if chance >= WORTH_TELLING]
                text = told[0][0] if len(told) == 1 else ", ".join(f"{move} {chance:.0%}" for move, chance in told)
                if not lines or lines[-1][0] != text:
                    lines.append((text, []))
                lines[-1][1].extend(np.flatnonzero(self._ranking.level_of_holding == each).tolist())
            title = f"Seat {node.state.seat + 1}, " + (
                f"after {node.told}" if node.told else "first move after looking"
            )
            charts[title] = [{"holding": holdings_in_words(self._ranking, held), "play": text} for text, held in lines]
        return charts


def _is_first_move(node: Node) -> bool:
    """Whether the seat to move has made no move yet but a blind."""
    made = [move.move for move in node.history if move.move != LOOK]
    return all(move == BLIND for move in made[node.state.seat :: 2])
