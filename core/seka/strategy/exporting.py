"""A tabular policy under readable keys. docs/export.md says how to play from them.

The file calls a bucket a *group*, and a mixed strategy a *mix*.
"""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import Any

import numpy as np

from ...game.export import readable_mixed_strategy
from ..rules.moves import (
    ANY_AMOUNT,
    CALL,
    FOLD,
    MAX_AMOUNT,
    MIN_AMOUNT,
    MOVE_NAMES,
    SHOW,
    SIZED_MOVES,
    amount_of,
    move_of,
)
from ..rules.scoring import ranking_of
from ..rules.seats import has_bit
from ..rules.settings import Rules
from ..rules.situations import situations_shape
from .stages import stages
from .tabular import TabularPolicy
from .tree import NO_LIMIT, OFF_TREE, BettingTree

FORMAT = 2

_AMOUNT_NAMES = {MIN_AMOUNT: "min", MAX_AMOUNT: "max", ANY_AMOUNT: "any"}


def exported_policy(
    policy: TabularPolicy, rules: Rules, players: int, is_brief: bool = False
) -> dict[str, object]:
    """Return the keys of an export that are Seka's own.

    A brief export numbers its buckets, as their names would be half of the file.
    """
    buckets = _named_buckets(policy, rules)
    if is_brief:
        buckets = {str(number): hands for number, hands in enumerate(buckets.values(), 1)}
    tree = policy.tree
    writer = _RowWriter(policy, list(buckets))
    rows = _situations(rules, policy.players) if policy.has_situations else [("any", 0)]
    situations = {key: writer.row(tree.size + row) for key, row in rows}
    nodes = [{"play": writer.row(node), **_links(tree, node, rules)} for node in range(tree.size)]
    return {
        "stacks": policy.stacks,
        "groups": [{"name": name, "hands": hands} for name, hands in buckets.items()],
        "blind": policy.blind[:players].tolist(),
        "join": _joins(policy, rules, players),
        "situations": situations,
        "tree": nodes,
        "mixes": writer.mixed_strategies,
        "roots": [_root(root) for root in tree.roots],
    }


class _RowWriter:
    """Writes the rows of a policy, and collects the mixed strategies to which they refer."""

    def __init__(self, policy: TabularPolicy, bucket_names: list[str]) -> None:
        self._table = policy.policy
        self._entries = policy.rows
        self._bucket_names = bucket_names
        self._written: dict[int, str | int] = {}  # by the table's own number for a mixed strategy
        self._numbers: dict[tuple[tuple[str, float], ...], int] = {}

    @property
    def mixed_strategies(self) -> list[dict[str, float]]:
        """Return the mixed strategies of the rows so far, in the order of their numbers."""
        return [dict(moves) for moves in self._numbers]

    def row(self, row: int) -> dict[str, str | int]:
        """Return what each bucket plays, where that differs from the bucket before it."""
        changes = {}
        previous = None
        for name, entry in zip(self._bucket_names, self._entries[row].tolist()):
            if entry not in self._written:
                self._written[entry] = self._move_or_number(entry)
            if self._written[entry] != previous:
                previous = self._written[entry]
                changes[name] = previous
        return changes

    def _move_or_number(self, entry: int) -> str | int:
        names = map(_choice_name, self._table.moves[entry].tolist())
        moves = readable_mixed_strategy(zip(names, self._table.probabilities[entry].tolist()))
        if isinstance(moves, str):
            return moves
        return self._numbers.setdefault(tuple(moves.items()), len(self._numbers))


def _choice_name(choice: int) -> str:
    """Return a choice as one of the moves that docs/export.md lists.

    Any other choice, such as going all in, plays as the cheapest way to stay in. So does a call.
    """
    move = move_of(choice)
    if move in SIZED_MOVES:
        amount = amount_of(choice)
        return f"{MOVE_NAMES[move]}={_AMOUNT_NAMES.get(amount, amount)}"
    return MOVE_NAMES[move if move in (FOLD, SHOW) else CALL]


def _links(tree: BettingTree, node: int, rules: Rules) -> dict[str, object]:
    """Return a node's `next`, its `mover` and, unless it is 0, its probability of a `blind`."""
    first_edge, mover, blind = tree.nodes[node].item()
    edges = tree.edges[first_edge : tree.nodes[node + 1]["first_edge"]].tolist()
    links = {"next": dict(_next_nodes(edges, rules.largest_bet)), "mover": mover + 1}
    if blind:
        links["blind"] = blind
    return links


def _next_nodes(edges: list[tuple[int, int]], largest_bet: int) -> Iterator[tuple[str, object]]:
    """Yield the name of each move at a node, and where it leads."""
    for move, same_move in groupby(edges, lambda edge: move_of(edge[0])):
        ways = [(min(amount_of(limit), largest_bet), _node(node)) for limit, node in same_move]
        nodes = [node for _, node in ways]
        if move in SIZED_MOVES:
            # Of two neighbouring sizes that both leave the tree, the larger serves for both.
            distinct = [way for way, larger in pairwise(ways) if way[1] != larger[1]]
            yield MOVE_NAMES[move], [*distinct, ways[-1]]
        elif len(nodes) > 1:
            yield from zip(("show lost", "show won"), nodes)
        else:
            yield MOVE_NAMES[move], nodes[0]


def _node(node: int) -> int | None:
    return None if node == OFF_TREE else int(node)


def _root(root: Any) -> dict[str, object]:
    orders = range(root["players"])
    return {
        "players": len(orders),
        "orders": [order + 1 for order in orders if has_bit(int(root["orders"]), order)],
        "stacks": [_limit(stack) for stack in root["stacks"][orders]],
        "pot": _limit(root["pot"]),
        "node": _node(root["node"]),
        "worth": root["worth"][orders].tolist(),
    }


def _limit(chips: int) -> int | None:
    return None if chips == NO_LIMIT else int(chips)


def _joins(policy: TabularPolicy, rules: Rules, players: int) -> dict[str, float]:
    """Return the probability of joining each replay that can come up."""
    if rules.ties != "replay":
        return {}
    return {
        f"{tied} tied, {joined} joined": float(policy.join[tied, joined])
        for tied in range(2, players)
        for joined in range(players - tied)
    }


def _named_buckets(policy: TabularPolicy, rules: Rules) -> dict[str, list[str]]:
    """Return each bucket's hands. Its name is a holding, numbered if several buckets share it."""
    ranking = ranking_of(rules)
    deck = ranking.deck
    members = [np.flatnonzero(deck.dealt & (policy.bucket == n)) for n in range(policy.buckets)]
    holdings = [str(ranking.holdings[ranking.holding[hands[0]]]) for hands in members]
    sharing = Counter(holdings)
    so_far = Counter[str]()
    buckets = {}
    for holding, hands in zip(holdings, members):
        so_far[holding] += 1
        name = f"{holding} #{so_far[holding]}" if sharing[holding] > 1 else holding
        buckets[name] = [deck.write_hand(hand) for hand in hands.tolist()]
    return buckets


def _situations(rules: Rules, players: int) -> Iterator[tuple[str, int]]:
    """Yield the key and the policy's row of each situation that can come up."""
    shape = situations_shape(rules.rounds, players)
    rows = np.arange(math.prod(shape)).reshape(shape)
    for stage in stages(rules):
        opened = "open" if stage.open_stands else "no open"
        lowest_price = 1 if stage.has_bet else 0
        for (others, band), row in np.ndenumerate(rows[stage.cells]):
            key = f"round {stage.round}, {others + 2} in, {opened}, room {stage.room}"
            yield f"{key}, price {lowest_price + band}", int(row)
