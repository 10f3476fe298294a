"""Any strategy, laid out on a heads-up tree so that a best response to it can be found."""

from functools import partial

import numpy as np

from ....engine.arrays import Array
from ....game.callbacks import CallbackPolicy
from ...rules.isomorphism import hand_classes
from ...rules.moves import Move, Step
from ...rules.position import Position
from ...rules.scoring import ranking_of
from ...rules.settings import Rules
from ...strategy.bet_sizes import BetSizes, abstract_moves, legal_amounts
from ...strategy.probabilities import move_probabilities
from ...strategy.tabular import AnyPolicy
from ..heads_up.cfr import evaluate
from ..heads_up.tree import GameTree, ReplayValues, build_tree
from ..replays import replay_starts


class FixedOpponent:
    def __init__(self, play: AnyPolicy, rules: Rules, sizes: BetSizes) -> None:
        self._play, self._sizes, ranking = play, sizes, ranking_of(rules)
        self._classes = hand_classes(ranking)
        self._hands = np.flatnonzero(ranking.deck.dealt)
        self._reach: dict[
            tuple[Step, ...], Array
        ] = {}  # of a live strategy, by hand, after each of its moves
        self.distinguishes_isomorphic_hands = False

    def odds(self, position: Position) -> dict[Move, Array]:
        """The chance of each move that it makes, by class. "Any amount" is spread over the sizes."""
        spread = partial(legal_amounts, self._sizes)
        if not isinstance(self._play, CallbackPolicy):
            return move_probabilities(self._play, position, self._classes.example, spread)
        # A function that reads its cards may play the hands of a class apart: it gets the mean of those that come here.
        own = [at for at, step in enumerate(position.steps, 1) if step.seat == position.seat]
        reach = self._reach.get(position.steps[: own[-1]] if own else (), np.ones(len(self._hands)))
        here, odds = np.flatnonzero(reach), {}
        classes, size = self._classes.of_hand[self._hands[here]], len(self._classes.size)
        arriving = np.bincount(classes, reach[here], size)
        for move, chance in (
            move_probabilities(self._play, position, self._hands[here], spread).items()
            if len(here)
            else ()
        ):
            going = self._reach[position.after(move).steps] = np.zeros(len(reach))
            going[here] = reach[here] * chance
            odds[move] = np.bincount(classes, going[here], size) / np.maximum(arriving, 1e-300)
            self.distinguishes_isomorphic_hands |= not np.allclose(odds[move][classes], chance)
        for move in abstract_moves(position, self._sizes):
            self._reach.setdefault(position.after(move).steps, np.zeros(0))
        return odds

    def replays_against(self, seat: int, first: Position) -> ReplayValues:
        """What replays are worth with this strategy in `seat`, and a best response in the other."""
        worth = {}
        for at, _ in replay_starts(first):
            tree, played = self.tree_with_strategy(seat, at)
            evaluate(tree.game, played, 1 - seat, respond=True)
            worth[at.hand.pot] = [evaluate(tree.game, played, each).total for each in (0, 1)]
        return worth

    def tree_with_strategy(
        self, seat: int, root: Position, replays: ReplayValues | None = None
    ) -> tuple[GameTree, Array]:
        """The tree from `root` with this strategy in `seat`: the sizes, plus any amounts of its own."""
        played: dict[tuple[tuple[Step, ...], Move], Array] = {}

        self._reach.clear()

        def moves_at(position: Position) -> list[Move]:
            odds = self.odds(position) if position.seat == seat else {}
            played.update({(position.steps, move): chance for move, chance in odds.items()})
            return sorted({*abstract_moves(position, self._sizes), *odds})

        tree, never = build_tree(root, moves_at, replays), np.zeros(len(self._classes.size))
        reached = [
            played.get((node.state.steps[:-1], node.state.steps[-1].as_move), never)
            for node in tree.nodes[1:]
        ]
        return tree, np.array([never, *reached])
