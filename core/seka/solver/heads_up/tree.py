"""The public tree of heads-up Seka, as a game that cfr.py can work on."""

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

MAX_CELLS = 7_500_000  # nodes times classes: 52,000 nodes of the usual deck, in about 600 MB
_BEYOND_COUNTING = 10**9

ReplayValues = Mapping[int, Sequence[float]]  # each seat's chips from a replay, at some rising pots


class Node(NamedTuple):
    state: Position
    children: range

    @property
    def history(self) -> tuple[Move, ...]:
        return tuple(step.as_move for step in self.state.steps)


class GameTree(NamedTuple):
    nodes: list[Node]
    game: HeadsUpGame

    def moves(self, node: Node) -> list[Move]:
        return [self.nodes[child].state.steps[-1].as_move for child in node.children]


def heads_up_start(rules: Rules) -> Position:
    return Position.start(rules, 2)


def most_nodes(rules: Rules) -> int:
    return MAX_CELLS // len(hand_classes(ranking_of(rules)).size)


def check_tree_size(root: Position, sizes: BetSizes) -> int:
    """The number of nodes, counted without building them. Refuses a tree that is too large to solve."""
    rules, counted = root.rules, dict[object, int]()
    has_stacks = min(root.hand.chips) < UNLIMITED_CHIPS // 2

    most = (
        most_nodes(rules) + 1 if has_stacks else _BEYOND_COUNTING
    )  # with stacks, few positions are alike

    def count(position: Position) -> int:
        hand = position.hand
        if (
            key := (
                hand.seat,
                hand.round,
                hand.bet,
                hand.closer,
                hand.blind,
                *hand.chips * has_stacks,
            )
        ) not in counted:
            total = 1
            for move in abstract_moves(position, sizes):
                total += count(position.after(move)) if total < most else 0
            counted[key] = total
        return counted[key]

    nodes = count(root)
    size = f"{nodes:,}" if nodes < most else f"over {most:,}"
    if nodes > most_nodes(rules):
        raise InputError(
            f"this game's tree has {size} nodes, and the limit is {most_nodes(rules):,}; "
            "use fewer --sizes, a lower --max-bet or fewer --rounds"
        )
    if rules.max_bet is None and "max" in sizes and not has_stacks:
        raise InputError(
            f"with no max_bet, this game's tree of {size} nodes has bets of {rules.largest_bet:,} chips and is "
            "too large to solve; set --max-bet, or give --sizes without max"
        )
    return nodes


def build_tree(
    root: Position, moves_at: Callable[[Position], list[Move]], replays: ReplayValues | None = None
) -> GameTree:
    """It ends with the deal. A tie is split, unless `replays` say what it is worth."""
    rules, root = (
        root.rules,
        root._replace(betting_rules=root.betting_rules._replace(replays_ties=bool(replays))),
    )
    nodes, limit = [Node(root, range(0))], most_nodes(rules)
    for index, (position, _) in enumerate(nodes):  # the list grows as it is read
        moves = [] if position.is_over else moves_at(position)
        nodes[index] = Node(position, range(len(nodes), len(nodes) + len(moves)))
        nodes += [Node(position.after(move), range(0)) for move in moves]
        if len(nodes) > limit:
            raise InputError(
                f"this game's tree has more than the limit of {limit:,} nodes; use fewer --sizes or --rounds"
            )
    ranking, no_payoff = ranking_of(rules), [[0] * 3] * 2
    game = HeadsUpGame.of(
        np.array([LEAF if node.state.is_over else node.state.seat for node in nodes], np.int64),
        np.array([(node.children.start, node.children.stop) for node in nodes], np.int64),
        np.array([node.state.may_blind for node in nodes]),
        np.array(
            [
                _payoffs(node.state, replays or {}) if node.state.is_over else no_payoff
                for node in nodes
            ],
            float,
        ),
        deal_counts(ranking),
        ranking.level[hand_classes(ranking).example],
    )
    return GameTree(nodes, game)


def whole_tree(root: Position, sizes: BetSizes, replays: ReplayValues | None = None) -> GameTree:
    check_tree_size(root, sizes)
    return build_tree(root, lambda position: abstract_moves(position, sizes), replays)


def _payoffs(position: Position, replays: ReplayValues) -> list[list[float]]:
    """Each seat's net chips with the worse hand, an equal one, and the better."""
    ends = [position.settled([strength, 1]) for strength in range(3)]
    first, second = (list[float](each) for each in zip(*(end.net for end in ends)))
    if pot := ends[1].hand.pot:
        for seat, net in enumerate((first, second)):
            net[1] += pot * float(
                np.interp(pot, list(replays), [each[seat] / at for at, each in replays.items()])
            )
    return [first, second[::-1]]


@lru_cache(maxsize=8)
def deal_counts(ranking: Ranking) -> Array:
    """[class, class]: the deals that give two players those classes. This is all of card removal."""
    deck, classes = ranking.deck, hand_classes(ranking)
    others = [deck.dealt & (deck.masks & deck.masks[hand] == 0) for hand in classes.example]
    met = [np.bincount(classes.of_hand[each], minlength=len(others)) for each in others]
    return np.asarray(classes.size[:, None] * met)
