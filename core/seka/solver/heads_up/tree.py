"""The public tree of one heads-up deal of Seka, as the game that cfr.py solves."""

from collections import deque
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ....engine.arrays import Array
from ....errors import InputError
from ...rules.betting import legal_moves, max_amount
from ...rules.hand import UNLIMITED_CHIPS
from ...rules.isomorphism import hand_classes
from ...rules.moves import RAISE, Move, Step
from ...rules.position import Position
from ...rules.scoring import Ranking, ranking_of
from ...rules.seats import several_bits
from ...rules.settings import Rules
from ...strategy.bet_sizes import BetSizes, abstract_moves
from .cfr import LEAF, HeadsUpGame

MAX_CELLS = 7_500_000  # nodes times hand classes: 52,000 nodes with the default deck
_MAX_COUNTED = 10**9  # nodes
_NO_PAYOFFS = 0  # the row of payoffs for a node that is not terminal

ReplayValues = Mapping[int, Sequence[float]]  # by pot, in rising order: each seat's chips from it


class TreeTooLarge(InputError):
    """A game's tree would not fit in the memory that the solver allows itself."""


class Node(NamedTuple):
    """A position of the tree, and the numbers of the nodes that follow it.

    Only the steps to the position are kept. Whole positions would take several times the memory,
    and keep Python's cycle collector busy.
    """

    root: Position
    steps: tuple[Step, ...]  # every move of the hand so far
    children: range

    @property
    def history(self) -> tuple[Move, ...]:
        """Return the moves that lead to the node."""
        return tuple(step.as_move for step in self.steps)

    @property
    def state(self) -> Position:
        """Return the node's position, by making its moves again from the root."""
        position = self.root
        for move in self.history[len(self.root.steps) :]:
            position = position.after(move)
        return position


class GameTree(NamedTuple):
    """The game that the solver works on, and the position that each of its nodes stands for."""

    nodes: list[Node]
    game: HeadsUpGame

    def moves(self, node: Node) -> list[Move]:
        """Return the move that leads to each child of a node."""
        return [self.nodes[child].steps[-1].as_move for child in node.children]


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
    moves_at: Callable[[int, Position], list[Move]],
    replays: ReplayValues | None = None,
    max_cells: int = MAX_CELLS,
) -> GameTree:
    """Return the tree from `root` to the end of the deal, built breadth first.

    `moves_at` is given each decision's node number and position, in the order of those numbers.
    A tie splits the pot, unless `replays` say what playing for it again is worth.
    """
    root = root._replace(betting_rules=root.betting_rules._replace(replays_ties=bool(replays)))
    limit = _max_nodes(root.rules, max_cells)
    endings = _Endings(replays or {})
    nodes = []
    traits = []  # by node: the actor, whether they are yet to look, and the row of the payoffs
    waiting = deque([root])
    numbered = 1
    while waiting:
        position = waiting.popleft()
        if position.is_over:
            nodes.append(Node(root, position.steps, range(numbered, numbered)))
            traits.append((LEAF, False, endings.row_of(position)))
            continue
        moves = moves_at(len(nodes), position)
        nodes.append(Node(root, position.steps, range(numbered, numbered + len(moves))))
        traits.append((position.seat, position.may_blind, _NO_PAYOFFS))
        waiting.extend(map(position.after, moves))
        numbered += len(moves)
        if numbered > limit:
            raise TreeTooLarge(
                f"this game's tree has more than the limit of {limit:,} nodes; "
                "use fewer --sizes or --rounds"
            )
    actor, is_unseen, payoff_row = np.array(traits, np.int64).T.copy()
    ranking = ranking_of(root.rules)
    game = HeadsUpGame.of(
        actor=actor,
        children=np.array([(node.children.start, node.children.stop) for node in nodes], np.int64),
        cardless=is_unseen.astype(bool),
        payoff=np.array(endings.payoffs, float)[payoff_row],
        ways=deal_counts(ranking),
        level=ranking.level[hand_classes(ranking).example],
    )
    return GameTree(nodes, game)


def whole_tree(root: Position, sizes: BetSizes, replays: ReplayValues | None = None) -> GameTree:
    """Return the tree in which both seats have every legal move, at each of the sizes."""
    check_tree_size(root, sizes)
    every_move = move_lister(sizes)
    return build_tree(root, lambda _, position: every_move(position), replays)


def move_lister(sizes: BetSizes) -> Callable[[Position], list[Move]]:
    """Return `abstract_moves` at some sizes, remembering the few lists that a tree has."""
    known: dict[Hashable, list[Move]] = {}

    def every_move(position: Position) -> list[Move]:
        key = legal_moves_key(position)
        if key not in known:
            known[key] = abstract_moves(position, sizes)
        return known[key]

    return every_move


def legal_moves_key(position: Position) -> Hashable:
    """Return what decides the legal moves and their amounts, among the positions of one tree."""
    hand = position.hand
    rules = position.betting_rules
    return legal_moves(hand, rules), hand.bet, max_amount(hand, rules, RAISE)


class _Endings:
    """The payoffs of a tree. Many lines of betting end with the same chips in, and share a row."""

    def __init__(self, replays: ReplayValues) -> None:
        self._replays = replays
        self._rows: dict[Hashable, int] = {}
        self.payoffs = [[[0.0] * 3] * 2]  # [row, seat, 3], starting with _NO_PAYOFFS

    def row_of(self, position: Position) -> int:
        hand = position.hand
        is_raked = position.betting_rules.rake.numerator > 0
        unraked = (hand.last_payer, hand.last_payment) if is_raked else None
        ending = (hand.live, hand.funded, *hand.wagered, unraked)
        if ending not in self._rows:
            self._rows[ending] = len(self.payoffs)
            self.payoffs.append(_payoffs(position, self._replays))
        return self._rows[ending]


def _payoffs(position: Position, replays: ReplayValues) -> list[list[float]]:
    """Return each seat's net chips with the worse hand, an equal one, and the better."""
    if not several_bits(position.hand.live):  # after a fold, the cards play no part
        return [[net] * 3 for net in position.settled([0, 0]).net]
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
