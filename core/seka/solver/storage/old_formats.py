"""Reading what releases 1.0 and 1.1 stored: strategies in formats 1 and 2, and checkpoints in 1.

A strategy keeps its moves and its action translation. Its policy table is also built exactly as
it was, since released checkpoints know a file by a digest of that table.
"""

import base64
import math
import zlib
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from ....engine.arrays import Array
from ....engine.numba_ext.vectors import VECTOR_WIDTH
from ....engine.policy import PolicyTable
from ...rules.hand import NOBODY
from ...rules.isomorphism import hand_classes
from ...rules.moves import ANY_AMOUNT, CALL, LOOK, OLD_MOVE_BITS, amount_of, move_code
from ...rules.position import Position
from ...rules.scoring import ranking_of
from ...rules.settings import Rules
from ...rules.situations import situations_shape
from ...strategy.bet_sizes import read_listed_sizes
from ...strategy.joining import first_edition_joins
from ...strategy.tabular import TabularPolicy
from ...strategy.tree import NO_LIMIT
from ..heads_up.cfr import normalised
from ..heads_up.equilibrium import heads_up_solved_tree
from ..heads_up.tree import heads_up_start, whole_tree
from ..mixed_strategies import WeightedMoves
from ..multiway.cfr import MultiwaySolver
from ..rounding import PERCENT
from ..solved_tree import SolvedTree, root_at
from ..tree_policy import (
    betting_tree_of,
    blind_nodes,
    blinds_by_seat,
    decision_nodes,
    policy_with_fallback,
    translation_threshold,
    weighted_moves,
)
from ..working_tree import WorkingTree, sibling_batches
from .archive import require

# The most that format 2 could hold.
_MAX_NODES = 4_800_000
_MAX_EDGES = 2**23  # decisions, times the most moves at one
_MAX_FALLBACK_WIDTH = 7


def read_format_1(content: dict[str, Any], rules: Rules) -> TabularPolicy:
    """Return a heads-up strategy, which was stored as weights by history and hand class."""
    ranking = ranking_of(rules)
    classes = hand_classes(ranking)
    game_tree = whole_tree(heads_up_start(rules), read_listed_sizes(content["sizes"], rules))
    columns = [content["hands"].index(ranking.deck.write_hand(hand)) for hand in classes.example]
    histories = [" ".join(map(str, node.history)) for node in game_tree.nodes[1:]]
    rows = [[1] * len(columns), *(content["strategy"][history] for history in histories)]
    weights = np.ascontiguousarray(np.array(rows, np.int32)[:, columns])

    solved = heads_up_solved_tree(game_tree, weights)
    roots = solved.roots.repeat(2)
    roots["pot"][1] = NO_LIMIT  # it plays a replay as it does a first deal
    unnamed = solved.tree._replace(mover=np.full(solved.tree.size, NOBODY))
    solved = solved._replace(tree=unnamed, roots=roots)
    decisions = decision_nodes(solved.tree)
    is_first_turn = (decisions == 0) | (decisions == solved.tree.first[0] + 1)
    decisions = decisions[np.argsort(~is_first_turn, kind="stable")]  # the released order of rows

    tree = betting_tree_of(solved, decisions, partial(translation_threshold, rules.largest_bet))
    probabilities = normalised(game_tree.game, weights.astype(float))
    table = _table_calling_down(weighted_moves(solved, decisions), probabilities)
    blinds = blinds_by_seat(tree, np.zeros(2))
    return TabularPolicy(table, classes.of_hand, blinds, np.zeros((2, 2)), tree)


def _table_calling_down(moves: WeightedMoves, probabilities: Array) -> PolicyTable:
    """Return a table with an entry of its own for each decision and bucket. Off the tree it calls.

    `probabilities` is [move, bucket].
    """
    decisions = len(moves.first)
    buckets = probabilities.shape[1]
    width = moves.arity.max(initial=1)
    index, is_move = moves.padded(np.arange(decisions), width)
    codes = np.full((decisions + 1, width), CALL, np.int32)
    codes[:-1][is_move] = moves.codes[index[is_move]]
    by_row = np.zeros((decisions + 1, buckets, width))
    by_row[:-1] = probabilities[index].transpose(0, 2, 1) * is_move[:, None]
    by_row[-1, :, 0] = 1
    entries = np.arange((decisions + 1) * buckets)
    return PolicyTable(entries, codes.repeat(buckets, axis=0), by_row.reshape(-1, width))


def read_format_2(content: dict[str, Any], rules: Rules) -> TabularPolicy:
    """Return a multiway strategy, which was stored as a working tree and a fallback policy."""
    players = rules.table_sizes.read("players", content["players"])
    nodes = content["nodes"]
    bucket = _unpacked(content["group"], "u1", len(ranking_of(rules).holding)).astype(np.intp)
    require(0 < nodes <= _MAX_NODES and bucket.max() < VECTOR_WIDTH and np.bincount(bucket).all())
    tree = WorkingTree(
        first=_unpacked(content["first"], "<i4", nodes),
        arity=_unpacked(content["arity"], "<i4", nodes),
        move=from_old_code(_unpacked(content["move"], "<i4", nodes)),
        mover=np.full(nodes, NOBODY),
    )
    percentages = _unpacked(content["parts"], "u1", nodes, int(bucket.max()) + 1)
    _check_format_2(tree, percentages)
    require(len(content["roots"]) == players)
    require(all(0 <= root < nodes and tree.arity[root] for root in content["roots"]))
    roots = root_at(Position.start(rules, players)).repeat(players)
    roots["orders"] = 1 << np.arange(players)
    roots["node"] = content["roots"]

    # In this format, the tree ends at a blind unless it also has moves after the look.
    blinds = blind_nodes(tree)
    tree.arity[blinds[tree.arity[tree.first[blinds] + 1] == 0]] = 0
    return policy_with_fallback(
        SolvedTree.standalone(tree, percentages, roots),
        bucket,
        _format_2_fallback(content["fallback"], rules, players),
        partial(_format_2_threshold, rules.largest_bet),
        rules.largest_bet,
    )


def _check_format_2(tree: WorkingTree, percentages: Array) -> None:
    """Raise ValueError unless the tree is sound, since kernels trust their arrays."""
    parents = np.flatnonzero(tree.arity)
    arity = tree.arity[parents]
    require(tree.is_in_order() and tree.first[parents].min() > 0 and tree.first.max() < tree.size)
    require(arity.sum() < tree.size and len(parents) * int(arity.max()) <= _MAX_EDGES)
    require(_are_move_codes(tree.move))
    blinds = blind_nodes(tree)
    require(len(blinds) < len(parents) and (tree.arity[blinds] == 2).all())
    require((tree.move[tree.first[blinds] + 1] == LOOK).all())
    for _, children in sibling_batches(tree.first, tree.arity):
        require((percentages[children].sum(axis=1) == PERCENT).all())


def _format_2_fallback(content: dict[str, Any], rules: Rules, players: int) -> TabularPolicy:
    ranking = ranking_of(rules)
    situations = math.prod(situations_shape(rules.rounds, players))
    entries = _unpacked(content["entries"], "u1", situations * len(ranking.holdings))
    moves = from_old_code(np.array(content["moves"], np.int32))
    probabilities = np.array(content["odds"], float)
    require(moves.shape == probabilities.shape and moves.shape[1] <= _MAX_FALLBACK_WIDTH)
    require(entries.max() < len(moves) and _are_move_codes(moves))
    require((probabilities >= 0).all() and np.allclose(probabilities.sum(axis=1), 1))
    table = PolicyTable(entries, moves, probabilities)
    joins = first_edition_joins(rules, players)
    return TabularPolicy(table, ranking.holding, np.zeros(players), joins)


def _format_2_threshold(max_bet: int, smaller: Array, larger: Array) -> Array:
    """Return the largest amount that format 2 translates to the smaller of two sizes.

    Where the sizes differ by one in the raises that they leave, an amount goes to the size that
    leaves as many. Otherwise it goes to the nearer by ratio.
    """
    bits_of_smaller = np.frexp(max_bet // smaller)[1]
    bits_of_larger = np.frexp(max_bet // larger)[1]
    nearer_by_ratio = np.sqrt(smaller.astype(float) * larger).astype(int)
    differ_by_one = bits_of_smaller == bits_of_larger + 1
    return np.asarray(np.where(differ_by_one, max_bet >> bits_of_larger, nearer_by_ratio))


def _unpacked(text: str, dtype: str, *shape: int) -> Array:
    """Return an array from base64 and zlib, without unpacking more than its shape can hold."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    try:
        data = zlib.decompressobj().decompress(base64.b64decode(text), size + 1)
    except zlib.error as error:
        raise ValueError(error) from None
    return np.frombuffer(bytearray(data), dtype).reshape(shape)


def _are_move_codes(codes: Array) -> bool:
    return bool(codes.min() >= 0 and amount_of(codes.max()) < ANY_AMOUNT)


def converted_solver_arrays(solver: MultiwaySolver, arrays: Mapping[str, Any]) -> dict[str, Array]:
    """Return the arrays of a checkpoint in format 1 as a solver holds them, but flat.

    The solver must have the checkpoint's counts already. The movers are left unnamed.
    """
    converted = {
        name: np.frombuffer(arrays[name], array.dtype)
        for name, array in solver.arrays.items()
        if name != "mover"
    }
    converted["mover"] = np.full(solver.nodes, NOBODY, np.int32)
    converted["move"] = from_old_code(converted["move"])
    old_weight = solver.iterations**7 / 7e16 * (solver.game.players - 1)  # as `solver.weight`
    converted["average"] = converted["average"] * (solver.weight / (old_weight or 1))
    return converted


def from_old_code(codes: Any) -> Any:
    """Return the move codes for old ones, which have three bits for the move."""
    return move_code(codes & ((1 << OLD_MOVE_BITS) - 1), codes >> OLD_MOVE_BITS)
