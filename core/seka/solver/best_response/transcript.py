"""A callback policy, written out as a tree of its answers, so that kernels can respond to it."""

from functools import partial
from typing import NamedTuple

import numpy as np

from ....engine.arrays import Array
from ....engine.policy import MixedStrategyIndex, PolicyTable
from ....errors import InputError
from ....game.callbacks import CallbackPolicy, NeedsCallback
from ....report import Progress
from ...rules.moves import BLIND, FOLD, Move, move_code
from ...rules.position import Position
from ...rules.scoring import ranking_of
from ...rules.seats import several_bits
from ...rules.view import view_of, with_cards
from ...strategy.bet_sizes import BetSizes, abstract_moves, legal_amounts
from ...strategy.probabilities import move_probabilities
from ...strategy.tabular import TabularPolicy
from ...strategy.tree import EDGE, NODE, OFF_TREE, observed_move_code
from ...strategy.user_functions import answer_choices
from ..solved_tree import root_at
from ..tree_policy import tree_of_edges

MAX_POSITIONS = 200_000


class _Turn(NamedTuple):
    """A node of the transcript."""

    position: Position
    arrives: Array  # [seat, holding]: whether the callback would play to here with it
    deviated: int  # a mask of the seats that have made a move that the callback never would

    def after(self, move: Move, probability: Array | float) -> list["_Turn"]:
        """Return the turns after a move, which the callback makes with that probability."""
        seat = self.position.seat
        arrives = self.arrives.copy()
        arrives[seat] &= probability > 0
        deviated = self.deviated if arrives[seat].any() else self.deviated | 1 << seat
        before = self.position if move.move == BLIND else self.position.after_looking
        return [_Turn(position, arrives, deviated) for position in before.successors(move)]

    @property
    def can_arise(self) -> bool:
        """Return whether there is a move to make, with at most one deviating seat, still in."""
        has_left = self.deviated & ~self.position.hand.live
        return not (self.position.is_over or several_bits(self.deviated) or has_left)


def transcribe(
    callback: CallbackPolicy, start: Position, sizes: BetSizes, progress: Progress
) -> TabularPolicy:
    """Return a table of the callback's answers, by holding.

    It covers every position that can arise when one seat plays as it likes, at those sizes.
    """
    ranking = ranking_of(start.rules)
    players = start.hand.players
    examples = ranking.example_hands()
    index = MixedStrategyIndex()
    blind = np.zeros(players)
    join = np.zeros((players, players))
    turns = [_Turn(start, np.ones((players, len(examples)), bool), 0)]
    entries = []
    nodes = []
    sources = []
    edges = []
    for node, turn in enumerate(turns):  # the list grows as it is read
        progress(0)
        position = turn.position
        seat = position.seat
        looked = position.after_looking
        answers = _answers(callback, looked)
        entries.append([index.number(answer) for answer in answers])
        table = PolicyTable.of(np.arange(len(answers)), answers)
        here = TabularPolicy(table, ranking.holding, blind, join)
        probabilities = move_probabilities(here, looked, examples, partial(legal_amounts, sizes))
        if position.may_blind:
            blind[seat] = move_probabilities(callback, position, examples)[Move(BLIND)][0]
            for move in probabilities:
                probabilities[move] = probabilities[move] * (1 - blind[seat])
            probabilities[Move(BLIND)] = blind[[seat]]
        nodes.append((0, seat, blind[seat]))

        for move in sorted({*probabilities, *abstract_moves(looked, sizes)}):
            for child in turn.after(move, probabilities.get(move, 0)):
                is_still_in = child.position.steps[-1].loser != seat
                code = observed_move_code(move.move, child.position.hand.bet, is_still_in)
                sources.append(node)
                edges.append((code, len(turns) if child.can_arise else OFF_TREE))
                if child.can_arise:
                    turns.append(child)
        if len(turns) > MAX_POSITIONS:
            raise InputError(
                f"{callback.name} reads the table, so it is asked about every position, and there "
                f"are more than {MAX_POSITIONS:,}; use fewer --players, --sizes or --rounds"
            )
    entries.append([index.number({move_code(FOLD): 1.0})] * len(examples))  # off the tree
    tree = tree_of_edges(
        np.array(nodes, NODE), np.array(sources), np.array(edges, EDGE), root_at(start), np.minimum
    )
    table = index.policy(np.array(entries, np.uint32))
    return TabularPolicy(table, ranking.holding, blind, join, tree)


def _answers(callback: CallbackPolicy, position: Position) -> list[dict[int, float]]:
    """Return the callback's probability of each choice, for each holding."""
    view = view_of(position, position.seat, None, None)
    views = [with_cards(view, holding, None) for holding in ranking_of(position.rules).holdings]
    try:
        with callback.calling() as caller:
            return [answer_choices(position, caller.ask(view)) for view in views]
    except NeedsCallback:
        raise InputError(
            f"{callback.name} reads view.cards, and such a strategy can be exploited only heads-up"
        ) from None
