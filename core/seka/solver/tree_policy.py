"""From a plan to a strategy that plays."""

from collections.abc import Callable

import numpy as np

from ...engine.arrays import Array
from ...engine.dealing import random_bits
from ...engine.numba_ext.jit import i64, scalar_kernel, u64
from ...engine.policy import PolicyTable
from ..rules.hand import NOBODY
from ..rules.moves import (
    BLIND,
    CALL,
    DISPLAY_ORDER,
    FOLD,
    LOOK,
    MAX_AMOUNT,
    amount_of,
    is_show_outcome,
    is_sized,
    move_code,
    move_of,
)
from ..strategy.tabular import TabularPolicy
from ..strategy.tree import EDGE, NODE, OFF_TREE, BettingTree, find_root, translate_action
from .solved_tree import SolvedTree, children_of

TranslationThreshold = Callable[
    [Array, Array], Array
]  # from two neighbouring sizes, the largest amount read as the smaller


def translation_threshold(max_bet: int, smaller: Array, larger: Array) -> Array:
    """An amount is read as the nearer size by ratio, but never as one that leaves fewer raises than it does."""
    doublings_left = np.frexp(max_bet // larger)[1] - 1
    return np.asarray(
        np.maximum(
            np.sqrt(smaller.astype(float) * larger).astype(int), max_bet >> doublings_left + 1
        )
    )


def tree_of_edges(
    nodes: Array,
    source: Array,
    edges: Array,
    roots: Array,
    limits: TranslationThreshold,
    outgrown: int = 0,
) -> BettingTree:
    """`edges` hold their very moves, in any order. With a largest bet `outgrown`, twice the largest size leads off."""
    rank = np.argsort(DISPLAY_ORDER)[move_of(edges["limit"])]
    order = np.lexsort((edges["limit"], rank, source))
    source, edges = source[order], edges[order]
    move, amount = move_of(edges["limit"]), amount_of(edges["limit"])
    has_larger = np.append((source[1:] == source[:-1]) & (move[1:] == move[:-1]), False)[
        : len(edges)
    ]
    is_outgrown, between = (
        ~has_larger & is_sized(move) & (2 * amount < outgrown),
        has_larger & is_sized(move),
    )
    largest = np.where(has_larger, amount, np.where(is_outgrown, 2 * amount, MAX_AMOUNT))
    largest[between] = limits(amount[between], amount[np.roll(between, 1)])
    edges["limit"] = move_code(move, largest)
    exits = np.full(np.count_nonzero(is_outgrown), OFF_TREE, EDGE)
    exits["limit"], places = (
        move_code(move[is_outgrown], MAX_AMOUNT),
        np.flatnonzero(is_outgrown) + 1,
    )
    nodes = np.append(nodes, np.zeros(1, NODE))
    nodes["first_edge"] = np.searchsorted(
        np.insert(source, places, source[is_outgrown]), np.arange(len(nodes))
    )
    return BettingTree(nodes, np.insert(edges, places, exits), roots)


def decision_nodes(plan: SolvedTree) -> Array:
    """The plan's nodes at which a seat moves with its cards seen."""
    is_blind, look = plan.move[plan.first] == BLIND, np.minimum(plan.first + 1, len(plan.first) - 1)
    never_looks = (
        is_blind & (plan.arity[look] == 0) & (plan.mover != NOBODY)
    )  # its blind still needs a node
    return np.flatnonzero(
        (plan.arity > 0) & (~is_blind | never_looks) & ~is_show_outcome(plan.move[plan.first])
    )


def betting_tree_of(
    plan: SolvedTree, turns: Array, limits: TranslationThreshold, outgrown: int = 0
) -> BettingTree:
    """Its nodes are the `turns`. A blind shares the node of the look, and a show's outcomes that of the show."""
    number = np.where(plan.beneath == OFF_TREE, OFF_TREE, plan.beneath + len(turns))
    number[turns], nodes = np.arange(len(turns)), np.zeros(len(turns), NODE)
    nodes["mover"], owner = plan.mover[turns], np.full(len(number), OFF_TREE)
    owner[turns] = number[turns]
    blinds = np.flatnonzero((plan.arity > 0) & (plan.move[plan.first] == BLIND))
    looking = blinds[owner[blinds] == OFF_TREE]
    owner[looking], number[looking] = (
        owner[plan.first[looking] + 1],
        number[plan.first[looking] + 1],
    )
    blinds = blinds[owner[blinds] != OFF_TREE]
    blind_weight = plan.parts[plan.first[blinds], 0].astype(float)
    look_weight = plan.parts[plan.first[blinds] + 1, 0]
    nodes["blind"][owner[blinds]] = blind_weight / (blind_weight + look_weight)
    parent, child = children_of(plan.first, plan.arity)
    is_show = (plan.arity[child] > 0) & is_show_outcome(plan.move[plan.first[child]])
    owner[child[is_show]] = owner[parent[is_show]]
    is_edge = (owner[parent] != OFF_TREE) & ~is_show & (plan.move[child] != LOOK)
    edges, roots = np.zeros(np.count_nonzero(is_edge), EDGE), plan.roots.copy()
    edges["limit"], edges["next"], roots["node"] = (
        plan.move[child[is_edge]],
        number[child[is_edge]],
        number[roots["node"]],
    )
    return tree_of_edges(nodes, owner[parent[is_edge]], edges, roots, limits, outgrown)


def policy_with_fallback(
    plan: SolvedTree,
    group: Array,
    fallback: TabularPolicy,
    limits: TranslationThreshold,
    outgrown: int = 0,
) -> TabularPolicy:
    """The strategy of a plan whose weights are whole numbers. Wherever that ends, the fallback plays on."""
    turns = decision_nodes(plan)
    tree = BettingTree.joined([betting_tree_of(plan, turns, limits, outgrown), fallback.tree])
    return TabularPolicy(
        policy_table_of(plan, turns, group, fallback),
        group,
        _blinds(tree, fallback.blind),
        fallback.join,
        tree,
    )


def policy_calling_down(
    plan: SolvedTree, turns: Array, group: Array, limits: TranslationThreshold
) -> TabularPolicy:
    """The heads-up strategy of a plan with exact chances. Wherever that ends, it calls to the showdown."""
    column, groups = np.arange(plan.arity[turns].max(initial=1)), plan.parts.shape[1]
    child, is_child = _children(plan, turns, column)
    moves = np.append(
        np.where(is_child, plan.move[child], CALL), [column * 0 + CALL], axis=0
    ).astype(np.int32)
    odds = np.zeros((len(moves), groups, len(column)))
    odds[:-1], odds[-1, :, 0] = plan.parts[child].transpose(0, 2, 1) * is_child[:, None], 1
    policy = PolicyTable(
        np.arange(len(moves) * groups), moves.repeat(groups, axis=0), odds.reshape(-1, len(column))
    )
    tree = betting_tree_of(plan, turns, limits)
    return TabularPolicy(policy, group, _blinds(tree, np.zeros(2)), np.zeros((2, 2)), tree)


def _children(plan: SolvedTree, nodes: Array, column: Array) -> tuple[Array, Array]:
    """[node, column]: each child, the last repeated, and whether it is no repeat."""
    arity = plan.arity[nodes, None]
    return plan.first[nodes, None] + np.minimum(column, arity - 1), column < arity


def _blinds(tree: BettingTree, otherwise: Array) -> Array:
    """Each seat's chance of a blind at a full table with deep stacks, which it also uses off the tree."""
    blind, players = otherwise.copy(), len(otherwise)
    for seat in range(players):
        root = find_root(tree.roots, (1 << players) - 1, seat, 0)
        node = OFF_TREE if root == OFF_TREE else int(tree.roots[root]["node"])
        for _ in range(seat):
            node = translate_action(tree, node, BLIND)
        if node != OFF_TREE:
            blind[seat] = tree.nodes[node]["blind"]
    return blind


def policy_table_of(
    plan: SolvedTree, turns: Array, group: Array, fallback: TabularPolicy
) -> PolicyTable:
    """A row for each turn, and then the fallback's rows. Entries that play alike share a mix."""
    groups, old = plan.parts.shape[1], fallback.policy
    rows, its_groups = (
        old.entries.reshape(-1, fallback.buckets),
        fallback.bucket[np.unique(group, return_index=True)[1]],
    )
    entries, slots = np.empty((len(turns) + len(rows), groups), np.uint32), 2**19
    while (
        mixes := _number_mixes(
            plan[:3], plan.parts, turns, entries, space := np.zeros((3, slots), np.int64)
        )
    ) < 0:
        slots *= 4
    np.take(
        rows.astype(np.uint32, copy=False),
        its_groups,
        axis=1,
        out=entries[len(turns) :],
        mode="clip",
    )
    entries[len(turns) :] += np.uint32(mixes)
    node, held = np.divmod(space[2, :mixes], groups)
    child, is_child = _children(
        plan, node, np.arange(max(plan.arity.max(), old.moves.shape[1]), dtype=np.int32)
    )
    parts = plan.parts[child, held[:, None]] * is_child
    width = max(np.count_nonzero(parts, axis=1).max(initial=0), old.moves.shape[1])
    played = np.arange(mixes)[:, None], np.argsort(parts == 0, axis=1, kind="stable")[:, :width]
    wider = ((0, 0), (0, width - old.moves.shape[1]))
    moves = np.concatenate(
        [plan.move[child[played]], np.pad(old.moves, wider, constant_values=FOLD)]
    )
    return PolicyTable(
        entries.ravel(),
        moves,
        np.concatenate(
            [parts[played] / parts.sum(axis=1, keepdims=True), np.pad(old.probabilities, wider)]
        ),
    )


@scalar_kernel
def _number_mixes(
    shape: tuple[Array, ...], parts: Array, turns: Array, entries: Array, table: Array
) -> int:
    """Fill in the entries, and return how many mixes there are, or -1 if the hash table is too small.

    The table's rows are each slot's hash and its mix, and for each mix an entry of the plan that plays it.
    """
    (first, arity, move), mixes, groups = shape, 0, parts.shape[1]
    hashes, numbers, examples = table[0], table[1], table[2]
    for row, node in enumerate(turns):
        for group in range(groups):
            mix = 0
            for child in range(first[node], first[node] + arity[node]):
                if parts[child, group]:
                    mix = (
                        i64(
                            random_bits(u64(mix), u64(i64(move[child]) << 32 | parts[child, group]))
                        )
                        | 1
                    )
            slot = mix >> 1 & len(hashes) - 1
            while hashes[slot] and hashes[slot] != mix:
                slot = slot + 1 & len(hashes) - 1
            if not hashes[slot]:
                if 2 * mixes > len(hashes):
                    return -1
                hashes[slot], numbers[slot], examples[mixes], mixes = (
                    mix,
                    mixes,
                    node * groups + group,
                    mixes + 1,
                )
            entries[row, group] = numbers[slot]
    return mixes
