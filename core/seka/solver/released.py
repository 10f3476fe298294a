"""Reading the solved strategies that releases 1.0 and 1.1 saved. They keep their moves, and how they read a bet."""

import base64
import math
import zlib
from functools import partial
from typing import Any

import numpy as np

from ...engine.arrays import Array
from ...engine.policy import Policy
from ..rules.hand import NOBODY
from ..rules.isomorphism import hand_classes
from ..rules.moves import ANY, BLIND, LOOK, amount_of, from_released
from ..rules.position import Position
from ..rules.scoring import ranking_of
from ..rules.settings import Rules
from ..rules.situations import shape
from ..strategy.heuristics import fair_joins
from ..strategy.tabulated import Tabulated
from ..strategy.tree import OFF
from .archive import require
from .exact.equilibrium import as_plan, as_play
from .exact.tree import start, whole_tree
from .plan import Plan, root_at
from .playing import over
from .rounding import PARTS
from .sampled.vectors import WIDTH
from .sizes import read_sizes

_MOST_NODES = 4_800_000
_MOST_EDGES = 2**23  # decisions, times the most moves at one


def _heads_up(content: dict[str, Any], rules: Rules) -> Tabulated:
    ranking, tree = ranking_of(rules), whole_tree(start(rules), read_sizes(content["sizes"], rules))
    names = [ranking.deck.write_hand(hand) for hand in hand_classes(ranking).example]
    rows = [[1] * len(names), *(content["strategy"][" ".join(map(str, node.history))] for node in tree.nodes[1:])]
    parts = np.array(rows, np.int32)[:, [content["hands"].index(name) for name in names]]
    return as_play([as_plan(tree, np.ascontiguousarray(parts))], rules)


def _unpacked(text: str, kind: str, *dimensions: int) -> Array:
    try:
        data = zlib.decompressobj().decompress(
            base64.b64decode(text), math.prod(dimensions) * np.dtype(kind).itemsize + 1
        )
    except zlib.error as error:
        raise ValueError(error) from None
    return np.frombuffer(bytearray(data), kind).reshape(dimensions)


def _full_table(content: dict[str, Any], rules: Rules) -> Tabulated:
    players, nodes = rules.table_sizes.read("players", content["players"]), content["nodes"]
    ranking, fallback = ranking_of(rules), content["fallback"]
    group = _unpacked(content["group"], "u1", len(ranking.holding)).astype(np.intp)
    require(0 < nodes <= _MOST_NODES and group.max() < WIDTH and np.bincount(group).all())
    first, arity, move = (_unpacked(content[name], "<i4", nodes) for name in ("first", "arity", "move"))
    parts = _unpacked(content["parts"], "u1", nodes, int(group.max()) + 1)
    require(len(content["roots"]) == players and all(0 <= root < nodes and arity[root] for root in content["roots"]))
    roots = root_at(Position.start(rules, players)).repeat(players)
    roots["orders"], roots["node"] = 1 << np.arange(players), content["roots"]
    _check(plan := Plan(first, arity, from_released(move), np.full(nodes, NOBODY), np.full(nodes, OFF), parts, roots))
    entries = _unpacked(fallback["entries"], "u1", math.prod(shape(rules.rounds, players)) * len(ranking.holdings))
    policy = Policy(entries, from_released(np.array(fallback["moves"], np.int32)), np.array(fallback["odds"], float))
    require(policy.moves.shape == policy.odds.shape and entries.max() < len(policy.odds) and policy.odds.shape[1] < 8)
    require((policy.odds >= 0).all() and np.allclose(policy.odds.sum(axis=1), 1) and _are_moves(policy.moves))
    rule = Tabulated(policy, ranking.holding, np.zeros(players), fair_joins(rules, players))
    return over(plan, group, rule, partial(_boundary, rules.largest_bet), rules.largest_bet)


def _boundary(max_bet: int, smaller: Array, larger: Array) -> Array:
    """An amount goes to the close size that leaves as many raises, or else to the nearer by ratio."""
    doublings = [np.frexp(max_bet // each)[1] for each in (smaller, larger)]
    nearer = np.sqrt(smaller.astype(float) * larger).astype(int)
    return np.asarray(np.where(doublings[0] == doublings[1] + 1, max_bet >> doublings[1], nearer))


def _check(plan: Plan) -> None:
    """Kernels trust what they are given."""
    parents = np.flatnonzero(plan.arity)
    first, count = plan.first[parents], plan.arity[parents]
    require(count.min() > 0 and len(parents) * int(count.max()) <= _MOST_EDGES and _are_moves(plan.move))
    require(((parents < first) & (first <= len(plan.first) - count)).all() and plan.first.min() >= 0)
    require(plan.first.max() < len(plan.first) and count.sum() < len(plan.first))
    is_unseen = plan.move[first] == BLIND
    require((count[is_unseen] == 2).all() and (plan.move[first[is_unseen] + 1] == LOOK).all())
    sums = np.zeros((len(first), plan.parts.shape[1]), np.uint16)
    for child in range(count.max()):
        sums[count > child] += plan.parts[first[count > child] + child]
    require((sums == PARTS).all() and not is_unseen.all())


def _are_moves(codes: Array) -> bool:
    return bool(codes.min() >= 0 and amount_of(codes.max()) < ANY)


READERS = {1: _heads_up, 2: _full_table}
