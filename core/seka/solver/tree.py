"""The public tree of heads-up Seka, as a game that cfr.py can work on."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...errors import InputError
from ..rules.isomorphism import hand_classes
from ..rules.lane_betting import LOOK
from ..rules.scoring import Ranking, ranking_of
from ..rules.settings import Rules
from .cfr import LEAF, Game
from .headsup import HeadsUp, Move, State
from .sizes import Sizes

MOST_CELLS = 7_500_000  # nodes times classes: 52,000 nodes of the usual deck, in about 600 MB
_BEYOND_COUNTING = 10**9


class Node(NamedTuple):
    state: State
    history: tuple[Move, ...]
    children: range

    @property
    def told(self) -> str:
        return " ".join(str(move) for move in self.history if move.move != LOOK)


class Tree(NamedTuple):
    nodes: list[Node]
    game: Game

    def moves(self, node: Node) -> list[Move]:
        return [self.nodes[child].history[-1] for child in node.children]


def most_nodes(rules: Rules) -> int:
    return MOST_CELLS // len(hand_classes(ranking_of(rules)).size)


def check_size(rules: Rules, sizes: Sizes) -> int:
    """The number of nodes, counted without building them. Refuses a tree that is too large to solve."""
    headsup, counted = HeadsUp(rules), {}

    def count(state: State) -> int:
        if state[:5] not in counted:
            total = 1
            for move in [] if state.is_over else headsup.moves(state, sizes):
                total += count(headsup.after(state, move)) if total < _BEYOND_COUNTING else 0
            counted[state[:5]] = total
        return counted[state[:5]]

    nodes = count(headsup.start)
    size = f"{nodes:,}" if nodes < _BEYOND_COUNTING else f"over {_BEYOND_COUNTING:,}"
    if nodes > most_nodes(rules):
        raise InputError(
            f"this game's tree has {size} nodes, and the limit is {most_nodes(rules):,}; "
            "use fewer --sizes, a lower --max-bet or fewer --rounds"
        )
    if rules.max_bet is None and "max" in sizes:
        raise InputError(
            f"with no max_bet, this game's tree of {size} nodes has bets of {rules.largest_bet:,} chips and is "
            "too large to solve; set --max-bet, or give --sizes without max"
        )
    return nodes


def grow(rules: Rules, root: Node, moves_at: Callable[[Node], list[Move]]) -> Tree:
    headsup, nodes, limit = HeadsUp(rules), [root], most_nodes(rules)
    for index, node in enumerate(nodes):  # the list grows as it is read
        moves = [] if node.state.is_over else moves_at(node)
        nodes[index] = node._replace(children=range(len(nodes), len(nodes) + len(moves)))
        nodes += [Node(headsup.after(node.state, move), (*node.history, move), range(0)) for move in moves]
        if len(nodes) > limit:
            raise InputError(
                f"this game's tree has more than the limit of {limit:,} nodes; use fewer --sizes or --rounds"
            )
    ranking, no_payoff = ranking_of(rules), [[0] * 3] * 2
    game = Game.of(
        np.array([LEAF if node.state.is_over else node.state.seat for node in nodes], np.int64),
        np.array([(node.children.start, node.children.stop) for node in nodes], np.int64),
        np.array([node.state.may_blind for node in nodes]),
        np.array([headsup.payoffs(node.state) if node.state.is_over else no_payoff for node in nodes], float),
        deal_counts(ranking),
        ranking.level[hand_classes(ranking).example],
    )
    return Tree(nodes, game)


def whole_tree(rules: Rules, sizes: Sizes) -> Tree:
    check_size(rules, sizes)
    headsup = HeadsUp(rules)
    return grow(rules, Node(headsup.start, (), range(0)), lambda node: headsup.moves(node.state, sizes))


@lru_cache(maxsize=8)
def deal_counts(ranking: Ranking) -> Array:
    """[class, class]: the deals that give two players those classes. This is all of card removal."""
    deck, classes = ranking.deck, hand_classes(ranking)
    others = [deck.dealt & (deck.masks & deck.masks[hand] == 0) for hand in classes.example]
    met = [np.bincount(classes.of_hand[each], minlength=len(others)) for each in others]
    return np.asarray(classes.size[:, None] * met)
