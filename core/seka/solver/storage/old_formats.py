"""Reading the solved strategies that releases 1.0 and 1.1 saved. They keep their moves, and how they read a bet."""

import base64
import math
import zlib
from functools import partial
from typing import Any

import numpy as np

from ....engine.arrays import Array
from ....engine.numba_ext.vectors import VECTOR_WIDTH
from ....engine.policy import PolicyTable
from ...rules.hand import NOBODY
from ...rules.isomorphism import hand_classes
from ...rules.moves import ANY_AMOUNT, BLIND, LOOK, OLD_MOVE_BITS, amount_of, move_code
from ...rules.position import Position
from ...rules.scoring import ranking_of
from ...rules.settings import Rules
from ...rules.situations import situations_shape
from ...strategy.bet_sizes import read_listed_sizes
from ...strategy.joining import first_edition_joins
from ...strategy.tabular import TabularPolicy
from ...strategy.tree import NO_LIMIT, OFF_TREE
from ..heads_up.cfr import normalised
from ..heads_up.equilibrium import heads_up_solved_tree
from ..heads_up.tree import heads_up_start, whole_tree
from ..multiway.cfr import MultiwaySolver
from ..rounding import PERCENT
from ..solved_tree import SolvedTree, root_at
from ..tree_policy import (
    decision_nodes,
    policy_calling_down,
    policy_with_fallback,
    translation_threshold,
)
from .archive import require

_MAX_NODES = 4_800_000
_MAX_EDGES = 2**23  # decisions, times the most moves at one


def _heads_up(content: dict[str, Any], rules: Rules) -> TabularPolicy:
    ranking, tree = (
        ranking_of(rules),
        whole_tree(heads_up_start(rules), read_listed_sizes(content["sizes"], rules)),
    )
    names = [ranking.deck.write_hand(hand) for hand in hand_classes(ranking).example]
    rows = [
        [1] * len(names),
        *(content["strategy"][" ".join(map(str, node.history))] for node in tree.nodes[1:]),
    ]
    parts = np.array(rows, np.int32)[:, [content["hands"].index(name) for name in names]]
    solved = heads_up_solved_tree(tree, normalised(tree.game, np.ascontiguousarray(parts, float)))
    solved = solved._replace(mover=np.full_like(solved.mover, NOBODY), roots=solved.roots.repeat(2))
    solved.roots["pot"][1] = NO_LIMIT  # it plays replays as it does a first deal
    # The digests in released checkpoints have the first two decisions in front.
    turns = decision_nodes(solved)
    turns = turns[np.argsort((turns != solved.first[0] + 1) & (turns != 0), kind="stable")]
    threshold = partial(translation_threshold, rules.largest_bet)
    return policy_calling_down(solved, turns, hand_classes(ranking).of_hand, threshold)


def _unpacked(text: str, kind: str, *dimensions: int) -> Array:
    try:
        data = zlib.decompressobj().decompress(
            base64.b64decode(text), math.prod(dimensions) * np.dtype(kind).itemsize + 1
        )
    except zlib.error as error:
        raise ValueError(error) from None
    return np.frombuffer(bytearray(data), kind).reshape(dimensions)


def _full_table(content: dict[str, Any], rules: Rules) -> TabularPolicy:
    players, nodes = rules.table_sizes.read("players", content["players"]), content["nodes"]
    ranking, fallback = ranking_of(rules), content["fallback"]
    group = _unpacked(content["group"], "u1", len(ranking.holding)).astype(np.intp)
    require(0 < nodes <= _MAX_NODES and group.max() < VECTOR_WIDTH and np.bincount(group).all())
    first, arity, move = (
        _unpacked(content[name], "<i4", nodes) for name in ("first", "arity", "move")
    )
    parts = _unpacked(content["parts"], "u1", nodes, int(group.max()) + 1)
    require(
        len(content["roots"]) == players
        and all(0 <= root < nodes and arity[root] for root in content["roots"])
    )
    roots = root_at(Position.start(rules, players)).repeat(players)
    roots["orders"], roots["node"] = 1 << np.arange(players), content["roots"]
    _check(
        plan := SolvedTree(
            first,
            arity,
            from_old_code(move),
            np.full(nodes, NOBODY),
            np.full(nodes, OFF_TREE),
            parts,
            roots,
        )
    )
    entries = _unpacked(
        fallback["entries"],
        "u1",
        math.prod(situations_shape(rules.rounds, players)) * len(ranking.holdings),
    )
    policy = PolicyTable(
        entries,
        from_old_code(np.array(fallback["moves"], np.int32)),
        np.array(fallback["odds"], float),
    )
    require(
        policy.moves.shape == policy.probabilities.shape
        and entries.max() < len(policy.probabilities)
        and policy.probabilities.shape[1] < 8
    )
    require(
        (policy.probabilities >= 0).all()
        and np.allclose(policy.probabilities.sum(axis=1), 1)
        and _are_moves(policy.moves)
    )
    joins = first_edition_joins(rules, players)
    rule = TabularPolicy(policy, ranking.holding, np.zeros(players), joins)
    return policy_with_fallback(
        plan, group, rule, partial(_boundary, rules.largest_bet), rules.largest_bet
    )


def _boundary(max_bet: int, smaller: Array, larger: Array) -> Array:
    """An amount goes to the close size that leaves as many raises, or else to the nearer by ratio."""
    doublings = [np.frexp(max_bet // each)[1] for each in (smaller, larger)]
    nearer = np.sqrt(smaller.astype(float) * larger).astype(int)
    return np.asarray(np.where(doublings[0] == doublings[1] + 1, max_bet >> doublings[1], nearer))


def _check(plan: SolvedTree) -> None:
    """Kernels trust what they are given."""
    parents = np.flatnonzero(plan.arity)
    first, count = plan.first[parents], plan.arity[parents]
    require(
        count.min() > 0 and len(parents) * int(count.max()) <= _MAX_EDGES and _are_moves(plan.move)
    )
    require(
        ((parents < first) & (first <= len(plan.first) - count)).all() and plan.first.min() >= 0
    )
    require(plan.first.max() < len(plan.first) and count.sum() < len(plan.first))
    is_unseen = plan.move[first] == BLIND
    require((count[is_unseen] == 2).all() and (plan.move[first[is_unseen] + 1] == LOOK).all())
    sums = np.zeros((len(first), plan.parts.shape[1]), np.uint16)
    for child in range(count.max()):
        sums[count > child] += plan.parts[first[count > child] + child]
    require((sums == PERCENT).all() and not is_unseen.all())


def _are_moves(codes: Array) -> bool:
    return bool(codes.min() >= 0 and amount_of(codes.max()) < ANY_AMOUNT)


READERS = {1: _heads_up, 2: _full_table}


def format_1_weight(solver: MultiwaySolver) -> float:
    """`Solver.weight`, as format 1 scaled the averages."""
    return float(solver.iterations**7 / 7e16 * (solver.game.players - 1))


def from_old_code(coded: Any) -> Any:
    """Files of releases 1.0 and 1.1, and the digests in checkpoints, have three bits for the move."""
    return move_code(coded & (1 << OLD_MOVE_BITS) - 1, coded >> OLD_MOVE_BITS)
