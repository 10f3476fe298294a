"""A tabulated strategy under readable keys. docs/export.md says how to play from them."""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from typing import Any

import numpy as np

from ...engine.arrays import Array
from ...game.export import readable_mixed_strategy
from ..rules.hand import NOBODY
from ..rules.moves import (
    ANY_AMOUNT,
    BLIND,
    MAX_AMOUNT,
    MIN_AMOUNT,
    MOVE_NAMES,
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
from .tree import NO_LIMIT, OFF_TREE, BettingTree, find_root

_AMOUNTS = {MIN_AMOUNT: "min", MAX_AMOUNT: "max", ANY_AMOUNT: "any"}


def exported_policy(
    play: TabularPolicy, rules: Rules, players: int, is_brief: bool = False
) -> dict[str, object]:
    """If it `is_brief`, groups have numbers for names, as those would be half of the file."""
    groups, tree, mixes = _groups(play, rules), play.tree, list[object]()
    if is_brief:
        groups = {str(number): hands for number, hands in enumerate(groups.values(), 1)}
    names, entries = list(groups), play.policy.entries.reshape(-1, play.buckets)

    @cache
    def named(mix: int) -> object:
        pairs = zip(
            map(_choice, play.policy.moves[mix].tolist()), play.policy.probabilities[mix].tolist()
        )
        return (
            moves
            if isinstance(moves := readable_mixed_strategy(pairs), str)
            else numbered(tuple(moves.items()))
        )

    @cache
    def numbered(mix: tuple[tuple[str, float], ...]) -> int:
        mixes.append(dict(mix))
        return len(mixes) - 1

    def by_group(row: int) -> dict[str, object]:
        """Only where it changes."""
        played = list(map(named, entries[row].tolist()))
        return {
            name: each
            for name, each, before in zip(names, played, [None, *played])
            if each != before
        }

    def told(node: int) -> dict[str, object]:
        """A released reader knows only `play` and `next`."""
        start, mover, blind = tree.nodes[node].item()
        edges = tree.edges[start : tree.nodes[node + 1]["first_edge"]].tolist()
        more = {} if mover == NOBODY else {"mover": mover + 1} | ({"blind": blind} if blind else {})
        following = dict(_next_nodes(edges, mover == NOBODY, rules.largest_bet))
        if play.players > 2 and any(move_of(limit) == BLIND for limit, _ in edges):
            following["look"] = node  # as released
        return {"play": by_group(node), "next": following, **more}

    situations = _situations(rules, play.players) if play.has_situations else [("any", 0)]
    return {
        "groups": [{"name": name, "hands": hands} for name, hands in groups.items()],
        "blind": play.blind[:players].tolist(),
        "join": {
            f"{tied} tied, {joined} joined": float(play.join[tied, joined])
            for tied in range(2, players if rules.ties == "replay" else 0)
            for joined in range(players - tied)
        },
        "situations": {key: by_group(tree.size + row) for key, row in situations},
        "starts": dict(_starts(tree, play.players)) if tree.size else {},
        "tree": list(map(told, range(tree.size))),
        "mixes": mixes,
        "roots": [_root(each) for each in tree.roots],
    }


def _node(node: int) -> int | None:
    return None if node == OFF_TREE else int(node)


def _next_nodes(
    edges: list[tuple[int, int]], is_strict: bool, largest_bet: int
) -> Iterator[tuple[str, object]]:
    for move, same in groupby(edges, lambda edge: move_of(edge[0])):
        ways = [(min(amount_of(limit), largest_bet), _node(node)) for limit, node in same]
        if move in SIZED_MOVES:  # of neighbours that both leave the tree, the larger serves
            ways = [
                way for way, after in zip(ways, [*ways[1:], (0, OFF_TREE)]) if way[1] != after[1]
            ]
        if is_strict and all(node is None for _, node in ways):
            continue
        if move in SIZED_MOVES:
            yield MOVE_NAMES[move], ways
        elif len(ways) > 1:
            yield from zip(("show lost", "show won"), (node for _, node in ways))
        else:
            yield MOVE_NAMES[move], ways[0][1]


def _starts(tree: BettingTree, players: int) -> Iterator[tuple[str, list[int | None]]]:
    """With deep stacks. Only heads-up is every replay between the same seats."""
    for size in (0, *range(2, players + 1)):
        seats = (1 << (size or 2)) - 1 if size or players == 2 else 0
        roots = [find_root(tree.roots, seats, seat, 0 if size else 1) for seat in range(players)]
        yield (
            f"{size} players" if size else "replay",
            [None if each == OFF_TREE else _node(tree.roots[each]["node"]) for each in roots],
        )


def _root(root: Any) -> dict[str, object]:
    orders = range(root["players"])
    return {
        "players": len(orders),
        "orders": [order + 1 for order in orders if has_bit(int(root["orders"]), order)],
        "stacks": [_limit(each) for each in root["stacks"][orders]],
        "pot": _limit(root["pot"]),
        "node": _node(root["node"]),
        "worth": root["worth"][orders].tolist(),
    }


def _limit(chips: int) -> int | None:
    return None if chips == NO_LIMIT else int(chips)


def _choice(choice: int) -> str:
    amount, move = amount_of(choice), move_of(choice)
    return (
        f"{MOVE_NAMES[move]}={_AMOUNTS.get(amount, amount)}"
        if move in SIZED_MOVES
        else MOVE_NAMES[move]
    )


def _groups(play: TabularPolicy, rules: Rules) -> dict[str, list[str]]:
    """Named by a holding in them, and numbered where several share that."""
    ranking = ranking_of(rules)
    hands: list[Array] = [
        np.flatnonzero(ranking.deck.dealt & (play.bucket == group)) for group in range(play.buckets)
    ]
    names = [str(ranking.holdings[ranking.holding[each[0]]]) for each in hands]
    sharing, so_far, groups = Counter(names), Counter[str](), {}
    for name, members in zip(names, hands):
        so_far[name] += 1
        groups[name + f" #{so_far[name]}" * (sharing[name] > 1)] = list(
            map(ranking.deck.write_hand, members)
        )
    return groups


def _situations(rules: Rules, players: int) -> Iterator[tuple[str, int]]:
    """The key and the row of each that can come up."""
    rows = np.arange(np.prod(situations_shape(rules.rounds, players))).reshape(
        situations_shape(rules.rounds, players)
    )
    for stage in stages(rules):
        for (others, band), row in np.ndenumerate(rows[stage.cells]):
            told = f"round {stage.round}, {others + 2} in, {'open' if stage.open_stands else 'no open'}"
            yield f"{told}, room {stage.room}, price {band + stage.has_bet}", int(row)
