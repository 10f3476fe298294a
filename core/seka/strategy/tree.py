"""The betting tree of a solved strategy, and how it keeps its place there whatever is really bet.

A node is a turn with the cards seen. An edge takes every amount of its move up to a limit. Seats are named by their
*order* among those dealt in, so that one tree serves any of them. Kernels compile these functions too.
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
NO_LIMIT = 2**62  # of a stack or a pot

# `mover` is the order of the seat to move.
NODE = np.dtype([("first_edge", np.int32), ("mover", np.int32), ("blind", np.float64)])
EDGE = np.dtype([("limit", np.int32), ("next", np.int32)])  # the limit is a move's code
# A root serves the `orders` (a mask) of a deal to so many `players`, up to some `stacks` by order, and up to some
# carried `pot`, which is 0 in a first deal. It starts after `moves_before`. `worth` is the share of a replay's
# pot that each order can count on, or 0 if that is not known.
ROOT = np.dtype(
    [
        *((name, np.int64) for name in ("players", "orders", "pot", "moves_before", "node")),
        ("stacks", np.int64, (MAX_PLAYERS,)),
        ("worth", np.float64, (MAX_PLAYERS,)),
    ]
)


class BettingTree(NamedTuple):
    """No line of edges comes back to a node, and a node's edges are in the order in which moves are listed."""

    nodes: Array  # with one more, to end the last node's edges
    edges: Array
    roots: Array  # the first that fits is used

    @property
    def size(self) -> int:
        return len(self.nodes) - 1

    @property
    def deep_stack(self) -> int:
        """With more chips than these, it plays as it does with endless ones."""
        stacks = self.roots["stacks"]
        return int(stacks[stacks < NO_LIMIT].max(initial=0))

    def standard_roots(self, players: int) -> Array:
        """Which roots are for a first deal to so many players, with deep stacks."""
        roots = self.roots
        return np.asarray(
            (roots["players"] == players)
            & (roots["pot"] == 0)
            & (roots["stacks"] == NO_LIMIT).all(1)
        )

    @classmethod
    def joined(cls, trees: Sequence["BettingTree"]) -> "BettingTree":
        """Each tree's nodes follow those of the one before."""
        nodes = np.concatenate([*(tree.nodes[:-1] for tree in trees), NO_TREE.nodes])
        edges, roots = (
            np.concatenate([tree.edges for tree in trees]),
            np.concatenate([tree.roots for tree in trees]),
        )
        node = edge = root = 0
        for tree in trees:
            nodes["first_edge"][node : node + tree.size] += edge
            for links in (
                edges["next"][edge : edge + len(tree.edges)],
                roots["node"][root : root + len(tree.roots)],
            ):
                links += node * (links != OFF_TREE)
            node, edge, root = node + tree.size, edge + len(tree.edges), root + len(tree.roots)
        nodes["first_edge"][-1] = edge
        return cls(nodes, edges, roots)


NO_TREE = BettingTree(np.zeros(1, NODE), np.zeros(0, EDGE), np.zeros(0, ROOT))


def order_of(seat: int, seats: int) -> int:
    return bit_count(seats & (1 << seat) - 1)


def _serves(root: Any, seats: int, seat: int, pot: int) -> bool:
    is_its_deal = root["players"] == bit_count(seats) and (root["pot"] > 0) == (pot > 0)
    return bool(
        is_its_deal and pot <= root["pot"] and has_bit(root["orders"], order_of(seat, seats))
    )


def find_root(roots: Array, seats: int, seat: int, pot: int) -> int:
    """For a deal with deep stacks."""
    for each in range(len(roots)):
        fits = _serves(roots[each], seats, seat, pot)
        for order in range(bit_count(seats) * fits):
            fits &= roots[each]["stacks"][order] == NO_LIMIT
        if fits:
            return each
    return OFF_TREE


def root_of(roots: Array, hand: HandState, seat: int) -> int:
    """For the deal in progress. Chips that nobody else could match make no difference."""
    carried, deepest, matched = hand.pot, 0, 0
    for other in range(hand.players):
        carried -= hand.wagered[other]
        stack = (hand.chips[other] + hand.wagered[other]) * has_bit(hand.dealt_in, other)
        deepest, matched = max(deepest, stack), max(matched, min(deepest, stack))
    for each in range(len(roots)):
        fits = _serves(roots[each], hand.dealt_in, seat, carried)
        for other in range(hand.players * fits):
            stack = min(hand.chips[other] + hand.wagered[other], matched) * has_bit(
                hand.dealt_in, other
            )
            fits &= stack <= roots[each]["stacks"][order_of(other, hand.dealt_in)]
        if fits:
            return each
    return OFF_TREE


def observed_move_code(move: int, bet: int, is_still_in: bool) -> int:
    """The code by which a move that has been made finds its edge."""
    return int(move_code(move, bet if is_sized(move) else ASKER_OUT + is_still_in))


def translate_action(tree: BettingTree, node: int, made: int) -> int:
    """The node after a move. If the tree has no such way to stay in, it takes the cheapest that it has."""
    if node == OFF_TREE or move_of(made) == LOOK:
        return node
    cheapest = OFF_TREE
    for each in range(tree.nodes[node]["first_edge"], tree.nodes[node + 1]["first_edge"]):
        limit = tree.edges[each]["limit"]
        if move_of(limit) == move_of(made) and amount_of(made) <= amount_of(limit):
            return int(tree.edges[each]["next"])
        if cheapest == OFF_TREE and move_of(limit) != FOLD and move_of(limit) != BLIND:
            cheapest = each
    if cheapest == OFF_TREE or move_of(made) == FOLD:
        return OFF_TREE
    return int(tree.edges[cheapest]["next"])


def skip_all_in_seats(tree: BettingTree, node: int, seat: int, dealt_in: int, all_in: int) -> int:
    """The node at which `seat` is to move. Those who are all in take no turns, and are read as staying in."""
    while node != OFF_TREE and seat != NOBODY:
        mover, later = tree.nodes[node]["mover"], dealt_in
        if mover == order_of(seat, dealt_in):
            break
        for _ in range(mover):
            later &= later - 1
        node = (
            translate_action(tree, node, _NO_SUCH_MOVE)
            if later and has_bit(all_in, lowest_bit(later))
            else OFF_TREE
        )
    return node


_NO_SUCH_MOVE = move_code(BLIND, MAX_AMOUNT + 1)


def tree_blind_or_join_probability(
    tree: BettingTree, roots: Array, node: int, hand: HandState, otherwise: float
) -> float:
    """Of a blind, or of joining a replay, which it does if its place there is worth the buy-in."""
    if not hand.invited:
        return otherwise if node == OFF_TREE else float(tree.nodes[node]["blind"])
    seats, pot = hand.live | 1 << hand.seat, hand.pot + hand.buy_in
    root = find_root(roots, seats, hand.seat, pot)
    worth = 0.0 if root == OFF_TREE else roots[root]["worth"][order_of(hand.seat, seats)]
    return 1.0 * bool(worth * pot >= hand.buy_in) if worth else otherwise
