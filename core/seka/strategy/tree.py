"""The betting tree of a solved strategy, and the action translation that follows real play in it.

A node is one player's turn. An edge stands for every amount of its move up to a limit, so any real
bet maps to a bet of the tree. Seats are named by their *order* among those dealt in, counted from
0, so that one tree serves whichever seats those are. A tree has a root for each sort of deal that
was solved: by the number of players, the stacks, and the pot carried into a replay.

Kernels compile these functions too, so some of them multiply by a boolean to avoid a branch.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...engine.arrays import Array
from ..rules.hand import NOBODY, HandState
from ..rules.moves import (
    ASKER_OUT,
    BLIND,
    FOLD,
    LOOK,
    MAX_AMOUNT,
    amount_of,
    is_sized,
    move_code,
    move_of,
)
from ..rules.seats import bit_count, has_bit, lowest_bit
from ..rules.settings import MAX_PLAYERS

OFF_TREE = -1  # in place of a node or a root
NO_LIMIT = 2**62  # in place of a stack or a pot
_NO_SUCH_MOVE = move_code(BLIND, MAX_AMOUNT + 1)  # it matches no edge

NODE = np.dtype(
    [
        ("first_edge", np.int32),  # its edges end where those of the next node start
        ("mover", np.int32),  # the order of the seat to move
        ("blind", np.float64),  # the probability of betting blind before looking
    ]
)
EDGE = np.dtype(
    [
        ("limit", np.int32),  # the code of its move, with the largest amount that it stands for
        ("next", np.int32),  # a node, or OFF_TREE
    ]
)
ROOT = np.dtype(
    [
        ("players", np.int64),  # how many are dealt in
        ("orders", np.int64),  # a mask of the orders that may use this root
        ("pot", np.int64),  # the largest carried pot that it serves; 0 in a first deal
        ("moves_before", np.int64),  # how many moves of the deal come before its node
        ("node", np.int64),
        ("stacks", np.int64, (MAX_PLAYERS,)),  # by order: the largest stack that it serves
        # By order: the expected share of a replay's pot, or 0 if that is not known.
        ("worth", np.float64, (MAX_PLAYERS,)),
    ]
)


class BettingTree(NamedTuple):
    """Arrays of NODE, EDGE and ROOT records.

    The edges form no cycle, and those of a node are in the order in which moves are listed.
    """

    nodes: Array  # with one extra, whose `first_edge` ends the edges of the last node
    edges: Array
    roots: Array  # the first that fits a deal is used

    @property
    def size(self) -> int:
        """The number of nodes."""
        return len(self.nodes) - 1

    @property
    def deep_stack(self) -> int:
        """The stack above which the strategy plays as it does with unlimited chips."""
        stacks = self.roots["stacks"]
        return int(stacks[stacks < NO_LIMIT].max(initial=0))

    def standard_roots(self, players: int) -> Array:
        """Return a mask of the roots for a first deal to so many players, with deep stacks."""
        roots = self.roots
        is_first_deal = roots["pot"] == 0
        is_deep = (roots["stacks"] == NO_LIMIT).all(axis=1)
        return np.asarray((roots["players"] == players) & is_first_deal & is_deep)

    @classmethod
    def joined(cls, trees: Sequence["BettingTree"]) -> "BettingTree":
        """Return one tree that holds the nodes, edges and roots of several, in the same order."""
        nodes = np.concatenate([*(tree.nodes[:-1] for tree in trees), NO_TREE.nodes])
        edges = np.concatenate([tree.edges for tree in trees])
        roots = np.concatenate([tree.roots for tree in trees])
        first_node = first_edge = first_root = 0
        for tree in trees:
            nodes["first_edge"][first_node : first_node + tree.size] += first_edge
            edge_targets = edges["next"][first_edge : first_edge + len(tree.edges)]
            root_targets = roots["node"][first_root : first_root + len(tree.roots)]
            for targets in (edge_targets, root_targets):
                targets[targets != OFF_TREE] += first_node
            first_node += tree.size
            first_edge += len(tree.edges)
            first_root += len(tree.roots)
        nodes["first_edge"][-1] = first_edge
        return cls(nodes, edges, roots)


NO_TREE = BettingTree(np.zeros(1, NODE), np.zeros(0, EDGE), np.zeros(0, ROOT))


def order_of(seat: int, seats: int) -> int:
    """Return how many of the seats in a mask come before `seat`."""
    return bit_count(seats & (1 << seat) - 1)


def _serves(root: Any, seats: int, seat: int, pot: int) -> bool:
    """Return whether a root fits a seat in a deal to `seats`, whatever the stacks."""
    is_its_deal = root["players"] == bit_count(seats) and (root["pot"] > 0) == (pot > 0)
    return bool(
        is_its_deal and pot <= root["pot"] and has_bit(root["orders"], order_of(seat, seats))
    )


def find_root(roots: Array, seats: int, seat: int, pot: int) -> int:
    """Return the index of a seat's root in a deal with deep stacks, or OFF_TREE.

    `seats` is the mask of those dealt in, and `pot` is what was carried into the deal.
    """
    for root in range(len(roots)):
        fits = _serves(roots[root], seats, seat, pot)
        for order in range(bit_count(seats) * fits):
            fits &= roots[root]["stacks"][order] == NO_LIMIT
        if fits:
            return root
    return OFF_TREE


def root_of(roots: Array, hand: HandState, seat: int) -> int:
    """Return the index of a seat's root in the deal in progress, or OFF_TREE.

    Roots are compared with effective stacks: those at the start of the deal, less any chips that
    nobody else could match.
    """
    carried_pot = hand.pot
    deepest = 0
    second_deepest = 0
    for other in range(hand.players):
        carried_pot -= hand.wagered[other]
        stack = (hand.chips[other] + hand.wagered[other]) * has_bit(hand.dealt_in, other)
        second_deepest = max(second_deepest, min(deepest, stack))
        deepest = max(deepest, stack)
    for root in range(len(roots)):
        fits = _serves(roots[root], hand.dealt_in, seat, carried_pot)
        for other in range(hand.players * fits):
            effective = min(hand.chips[other] + hand.wagered[other], second_deepest)
            stack = effective * has_bit(hand.dealt_in, other)
            fits &= stack <= roots[root]["stacks"][order_of(other, hand.dealt_in)]
        if fits:
            return root
    return OFF_TREE


def observed_move_code(move: int, bet: int, is_still_in: bool) -> int:
    """Return the code that `translate_action` takes for a move that has been made.

    For a show, the amount says who lost: RIVAL_OUT is ASKER_OUT + 1.
    """
    return int(move_code(move, bet if is_sized(move) else ASKER_OUT + is_still_in))


def translate_action(tree: BettingTree, node: int, code: int) -> int:
    """Return the node that follows a move, or OFF_TREE.

    The move takes the first edge whose limit covers its amount. A way of staying in that matches
    no edge is read as the cheapest way that the node has.
    """
    if node == OFF_TREE or move_of(code) == LOOK:
        return node
    cheapest = OFF_TREE
    for edge in range(tree.nodes[node]["first_edge"], tree.nodes[node + 1]["first_edge"]):
        limit = tree.edges[edge]["limit"]
        if move_of(limit) == move_of(code) and amount_of(code) <= amount_of(limit):
            return int(tree.edges[edge]["next"])
        if cheapest == OFF_TREE and move_of(limit) != FOLD and move_of(limit) != BLIND:
            cheapest = edge
    if cheapest == OFF_TREE or move_of(code) == FOLD:
        return OFF_TREE
    return int(tree.edges[cheapest]["next"])


def skip_all_in_seats(tree: BettingTree, node: int, seat: int, dealt_in: int, all_in: int) -> int:
    """Return the node at which `seat` is to move, from `node` onward, or OFF_TREE.

    Seats in the mask `all_in` take no turns. Where the tree expects one of them to move, it is
    read as staying in by the cheapest way.
    """
    while node != OFF_TREE and seat != NOBODY:
        mover = tree.nodes[node]["mover"]
        if mover == order_of(seat, dealt_in):
            break
        from_mover_on = dealt_in
        for _ in range(mover):
            from_mover_on &= from_mover_on - 1  # drops the lowest seat
        if from_mover_on and has_bit(all_in, lowest_bit(from_mover_on)):
            node = translate_action(tree, node, _NO_SUCH_MOVE)
        else:
            node = OFF_TREE
    return node


def tree_blind_or_join_probability(
    tree: BettingTree, roots: Array, node: int, hand: HandState, otherwise: float
) -> float:
    """Return the probability that the seat to move bets blind or, if invited, joins the replay.

    It joins when its expected share of the replay's pot covers the buy-in. Where the tree has no
    answer, the result is `otherwise`.
    """
    if not hand.invited:
        return otherwise if node == OFF_TREE else float(tree.nodes[node]["blind"])
    seats = hand.live | 1 << hand.seat
    pot = hand.pot + hand.buy_in
    root = find_root(roots, seats, hand.seat, pot)
    worth = 0.0 if root == OFF_TREE else roots[root]["worth"][order_of(hand.seat, seats)]
    if not worth:
        return otherwise
    return 1.0 if worth * pot >= hand.buy_in else 0.0
