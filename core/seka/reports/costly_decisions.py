"""The decisions by which a heads-up strategy loses most to a best response."""

from collections import Counter, defaultdict

import numpy as np

from ...engine.arrays import Array
from ...report import Row
from ..rules.isomorphism import hand_classes
from ..rules.moves import SIZED_MOVES
from ..rules.scoring import holdings_in_words, ranking_of
from ..solver.best_response.two_players import TREMBLE
from ..solver.heads_up.cfr import evaluate, normalised
from ..solver.heads_up.tree import GameTree

DECISIONS_SHOWN = 6  # for each seat
_NEGLIGIBLE_COST = 1e-7


def response_amounts(tree: GameTree, strategy: Array, seat: int) -> Counter[int]:
    """Return how often the opponent of `seat` leaves the bet at each amount."""
    own_reach = evaluate(tree.game, strategy, 1 - seat).reach.mean(axis=1)
    response_reach = evaluate(tree.game, strategy, seat).reach.mean(axis=1)
    frequency = own_reach * response_reach
    amounts = Counter[int]()
    for child in np.flatnonzero(frequency[1:]) + 1:
        steps = tree.nodes[child].steps
        if steps[-1].seat != seat and steps[-1].move in SIZED_MOVES:
            amounts[steps[-1].bet] += frequency[child]
    return amounts


def costly_decisions(tree: GameTree, played: Array, seat: int) -> list[Row]:
    """Return what one change of move would save, if all else and the response stay as they are.

    The tree must hold the alternatives to the moves of `played`, the strategy in `seat`.
    """
    ranking = ranking_of(tree.nodes[0].state.rules)
    holding_of = ranking.holding[hand_classes(ranking).example]
    # The tremble gives the response a sensible answer to moves that the strategy never makes.
    strategy = normalised(tree.game, played + TREMBLE)
    own_reach = evaluate(tree.game, strategy, 1 - seat, respond=True).reach
    node_values = evaluate(tree.game, strategy, seat).value

    # By the node, the move played and the better one: the cost with each holding.
    costs = defaultdict[tuple[int, int, int], dict[int, float]](lambda: defaultdict(float))
    for index in np.flatnonzero(tree.game.actor == seat).tolist():
        node = tree.nodes[index]
        values = node_values[node.children] * own_reach[index]
        if tree.game.cardless[index]:
            values = np.broadcast_to(values.mean(axis=1, keepdims=True), values.shape)
        lost = played[node.children] * (values.max(axis=0) - values)
        for move, hand_class in zip(*np.nonzero(lost > _NEGLIGIBLE_COST)):
            better = values[:, hand_class].argmax()
            costs[index, move, better][holding_of[hand_class]] += lost[move, hand_class]

    costliest = sorted(costs.items(), key=lambda item: -sum(item[1].values()))
    rows = []
    for (index, move, better), by_holding in costliest[:DECISIONS_SHOWN]:
        node = tree.nodes[index]
        moves = tree.moves(node)
        holdings = "unseen" if node.state.may_blind else holdings_in_words(ranking, by_holding)
        rows.append(
            {
                "seat": seat + 1,
                "after": node.state.history_text or "(start)",
                "holding": holdings,
                "plays": str(moves[move]),
                "better": str(moves[better]),
                "cost": float(sum(by_holding.values())),
            }
        )
    return rows
