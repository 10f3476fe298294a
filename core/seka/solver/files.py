"""The file of a strategy that was solved for a full table."""

import base64
import math
import zlib
from typing import Any

import numpy as np

from ... import stored
from ...engine.arrays import Array
from ...engine.policy import Policy
from ...files import FilePath
from ..rules.moves import BLIND, LOOK
from ..rules.position import Position
from ..rules.scoring import ranking_of
from ..rules.settings import Rules
from ..rules.situations import shape
from ..strategy.choices import ANY, MOVE_BITS
from ..strategy.heuristics import fair_joins
from ..strategy.tabulated import Tabulated
from .plan import PARTS, Plan
from .sampled.cfr import MOST_NODES
from .sampled.vectors import WIDTH
from .solving import Solution
from .strategy_file import KIND

FORMAT = 2  # of a solved strategy; the first is for heads-up ones

_MOST_EDGES = 2**23  # decisions, times the most moves at one


def save(path: FilePath, solution: Solution, **about: object) -> None:
    """`about` is for people who open the file."""
    plan, fallback = solution.plan, solution.fallback.policy
    content = {
        "rules": solution.start.rules.to_dict(),
        "players": solution.start.hand.players,
        **about,
        "nodes": len(plan.first),
        "roots": list(solution.roots),
        "group": _packed(solution.group, "u1"),
        **{name: _packed(getattr(plan, name), "<i4") for name in ("first", "arity", "move")},
        "parts": _packed(plan.parts, "u1"),
        "fallback": {
            "moves": fallback.moves.tolist(),
            "odds": fallback.odds.tolist(),
            "entries": _packed(fallback.entries, "u1"),
        },
    }
    stored.save(path, KIND, FORMAT, content)


def _packed(array: Array, kind: str) -> str:
    return base64.b64encode(zlib.compress(array.astype(kind, copy=False).tobytes(), 2)).decode()


def _unpacked(text: str, kind: str, *dimensions: int) -> Array:
    try:
        data = zlib.decompressobj().decompress(
            base64.b64decode(text), math.prod(dimensions) * np.dtype(kind).itemsize + 1
        )
    except zlib.error as error:
        raise ValueError(error) from None
    return np.frombuffer(bytearray(data), kind).reshape(dimensions)


def read(content: dict[str, Any]) -> Solution:
    """Of a loaded file, under `stored.well_formed`."""
    rules = Rules.load(**content["rules"])
    players, nodes = rules.table_sizes.read("players", content["players"]), content["nodes"]
    ranking, fallback = ranking_of(rules), content["fallback"]
    group = _unpacked(content["group"], "u1", len(ranking.holding)).astype(np.intp)
    _require(0 < nodes <= 2 * MOST_NODES and group.max() < WIDTH and np.bincount(group).all(), "nodes or group")
    first, count, move = (_unpacked(content[name], "<i4", nodes) for name in ("first", "arity", "move"))
    plan, roots = (
        Plan(first, count, move, _unpacked(content["parts"], "u1", nodes, int(group.max()) + 1)),
        content["roots"],
    )
    _require(len(roots) == players and all(0 <= root < nodes and count[root] for root in roots), "roots")
    _check(plan)
    entries = _unpacked(fallback["entries"], "u1", math.prod(shape(rules.rounds, players)) * len(ranking.holdings))
    policy = Policy(entries, np.array(fallback["moves"], np.int32), np.array(fallback["odds"], float))
    is_table = policy.moves.shape == policy.odds.shape and entries.max() < len(policy.odds) and policy.odds.shape[1] < 8
    adds_up = (policy.odds >= 0).all() and np.allclose(policy.odds.sum(axis=1), 1)
    _require(is_table and adds_up and _are_moves(policy.moves), "fallback")
    play = Tabulated(policy, ranking.holding, np.zeros(players), fair_joins(rules, players))
    return Solution(Position.start(rules, players), plan, roots, group, play)


def _check(plan: Plan) -> None:
    """Kernels trust what they are given."""
    parents = np.flatnonzero(plan.arity)
    first, count = plan.first[parents], plan.arity[parents]
    _require(
        count.min() > 0 and len(parents) * int(count.max()) <= _MOST_EDGES and _are_moves(plan.move), "arity or move"
    )
    _require(((parents < first) & (first <= len(plan.first) - count)).all() and plan.first.min() >= 0, "first")
    _require(plan.first.max() < len(plan.first) and count.sum() < len(plan.first), "first")
    is_unseen = plan.move[first] == BLIND
    _require((count[is_unseen] == 2).all() and (plan.move[first[is_unseen] + 1] == LOOK).all(), "move")
    sums = np.zeros((len(first), plan.parts.shape[1]), np.uint16)
    for child in range(count.max()):
        sums[count > child] += plan.parts[first[count > child] + child]
    _require((sums == PARTS).all() and not is_unseen.all(), "parts")


def _are_moves(codes: Array) -> bool:
    return bool(codes.min() >= 0 and codes.max() >> MOVE_BITS < ANY)


def _require(holds: object, part: str) -> None:
    if not holds:
        raise ValueError(part)
