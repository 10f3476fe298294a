"""The public tree of one heads-up deal of Seka, as the game that cfr.py solves."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ....engine.arrays import Array
from ....errors import InputError
from ...rules.hand import UNLIMITED_CHIPS
from ...rules.isomorphism import hand_classes
from ...rules.moves import Move
from ...rules.position import Position
from ...rules.scoring import Ranking, ranking_of
from ...rules.settings import Rules
from ...strategy.bet_sizes import BetSizes, abstract_moves
from .cfr import LEAF, HeadsUpGame

MAX_CELLS = 7_500_000  # nodes times hand classes: 52,000 nodes with the default deck
_MAX_COUNTED = 10**9  # nodes
_NO_PAYOFFS = [[0.0] * 3] * 2

ReplayValues = Mapping[int, Sequence[float]]  # by pot, in rising order: each seat's chips from it


class TreeTooLarge(InputError):
    """A game's tree would not fit in the memory that the solver allows itself."""


class Node(NamedTuple):
    """A position of the tree, and the numbers of the nodes that follow it."""

    state: Position
    children: range

    @property
    def history(self) -> tuple[Move, ...]:
        """Return the moves that lead to the node."""
        return tuple(step.as_move for step in self.state.steps)


class GameTree(NamedTuple):
    """The game that the solver works on, and the position that each of its nodes stands for."""

    nodes: list[Node]
    game: HeadsUpGame

    def moves(self, node: Node) -> list[Move]:
        """Return the move that leads to each child of a node."""
        return [self.nodes[child].state.steps[-1].as_move for child in node.children]


def heads_up_start(rules: Rules) -> Position:
    """Return the position after the antes, with unlimited stacks."""
    return Position.start(rules, 2)


def _max_nodes(rules: Rules, max_cells: int = MAX_CELLS) -> int:
    return max_cells // len(hand_classes(ranking_of(rules)).size)


def check_tree_size(root: Position, sizes: BetSizes) -> int:
    """Return the number of nodes without building them, or refuse a tree too large to solve."""
    rules = root.rules
    limit = _max_nodes(rules)
    has_stacks = min(root.hand.chips) < UNLIMITED_CHIPS // 2
    # With stacks few positions are alike, so counting is as slow as building, and stops early.
    enough = limit + 1 if has_stacks else _MAX_COUNTED
    counted: dict[tuple[int, ...], int] = {}

    def count(position: Position) -> int:
        hand = position.hand
        chips = hand.chips if has_stacks else ()
        key = (hand.seat, hand.round, hand.bet, hand.closer, hand.blind, *chips)
        if key not in counted:
            total = 1
            for move in abstract_moves(position, sizes):
                if total < enough:
                    total += count(position.after(move))
            counted[key] = total
        return counted[key]

    nodes = count(root)
    size = f"{nodes:,}" if nodes < enough else f"over {enough:,}"
    if nodes > limit:
        raise TreeTooLarge(
            f"this game's tree has {size} nodes, and the limit is {limit:,}; "
            "use fewer --sizes, a lower --max-bet or fewer --rounds"
        )
    if rules.max_bet is None and "max" in sizes and not has_stacks:
        raise InputError(
            f"with no max_bet, this game's tree of {size} nodes has bets of {rules.largest_bet:,} "
            "chips and is too large to solve; set --max-bet, or give --sizes without max"
        )
    return nodes


def build_tree(
    root: Position,
    moves_at: Callable[[Position], list[Move]],
    replays: ReplayValues | None = None,
    max_cells: int = MAX_CELLS,
) -> GameTree:
    """Return the tree from `root` to the end of the deal, built breadth first.

    A tie splits the pot, unless `replays` say what playing for it again is worth.
    """
    root = root._replace(betting_rules=root.betting_rules._replace(replays_ties=bool(replays)))
    limit = _max_nodes(root.rules, max_cells)
    nodes = [Node(root, range(0))]
    for index, (position, _) in enumerate(nodes):  # the list grows as it is read
        moves = [] if position.is_over else moves_at(position)
        nodes[index] = Node(position, range(len(nodes), len(nodes) + len(moves)))
        nodes += [Node(position.after(move), range(0)) for move in moves]
        if len(nodes) > limit:
            raise TreeTooLarge(
                f"this game's tree has more than the limit of {limit:,} nodes; "
                "use fewer --sizes or --rounds"
            )
    return GameTree(nodes, _game_of(nodes, replays or {}))


def whole_tree(root: Position, sizes: BetSizes, replays: ReplayValues | None = None) -> GameTree:
    """Return the tree in which both seats have every legal move, at each of the sizes."""
    check_tree_size(root, sizes)
    return build_tree(root, lambda position: abstract_moves(position, sizes), replays)


def _game_of(nodes: Sequence[Node], replays: ReplayValues) -> HeadsUpGame:
    positions = [node.state for node in nodes]
    actors = [LEAF if position.is_over else position.seat for position in positions]
    children = [(node.children.start, node.children.stop) for node in nodes]
    payoffs = [_payoffs(position, replays) for position in positions]
    ranking = ranking_of(positions[0].rules)
    return HeadsUpGame.of(
        actor=np.array(actors, np.int64),
        children=np.array(children, np.int64),
        cardless=np.array([position.may_blind for position in positions]),
        payoff=np.array(payoffs, float),
        ways=deal_counts(ranking),
        level=ranking.level[hand_classes(ranking).example],
    )


def _payoffs(position: Position, replays: ReplayValues) -> list[list[float]]:
    """Return each seat's net chips with the worse hand, an equal one, and the better."""
    if not position.is_over:
        return _NO_PAYOFFS
    second_wins, tie, first_wins = (position.settled([strength, 1]) for strength in range(3))
    tie_nets: list[float] = list(tie.net)
    if replayed_pot := tie.hand.pot:
        for seat in (0, 1):
            shares = [values[seat] / pot for pot, values in replays.items()]
            tie_nets[seat] += replayed_pot * float(np.interp(replayed_pot, list(replays), shares))
    return [
        [second_wins.net[0], tie_nets[0], first_wins.net[0]],
        [first_wins.net[1], tie_nets[1], second_wins.net[1]],
    ]


@lru_cache(maxsize=8)
def deal_counts(ranking: Ranking) -> Array:
    """Return [class, class]: the number of deals that give two players hands of those classes.

    These counts are all that the solver needs to know of card removal.
    """
    deck = ranking.deck
    classes = hand_classes(ranking)
    opponents = []
    for hand in classes.example:
        shares_no_card = deck.dealt & (deck.masks & deck.masks[hand] == 0)
        opponents.append(np.bincount(classes.of_hand[shares_no_card], minlength=len(classes.size)))
    return np.asarray(classes.size[:, None] * opponents)
