"""A tabulated strategy under readable keys. docs/export.md says how to play from them."""

from collections import Counter
from collections.abc import Iterator
from functools import cache

import numpy as np

from ...engine.arrays import Array
from ...game.export import readable_mix
from ..rules.moves import NAMES, SIZED
from ..rules.scoring import ranking_of
from ..rules.settings import Rules
from ..rules.situations import shape
from .choices import ANY, LEAST, MOST, MOVE_BITS
from .stages import stages
from .tabulated import Tabulated

_AMOUNTS = {LEAST: "min", MOST: "max", ANY: "any"}


def readable(play: Tabulated, rules: Rules, players: int) -> dict[str, object]:
    groups, tree, mixes = _groups(play, rules), play.tree, list[object]()
    names, entries = list(groups), play.policy.entries.reshape(-1, play.groups)

    @cache
    def named(mix: int) -> object:
        pairs = zip(map(_choice, play.policy.moves[mix].tolist()), play.policy.odds[mix].tolist())
        return moves if isinstance(moves := readable_mix(pairs), str) else numbered(tuple(moves.items()))

    @cache
    def numbered(mix: tuple[tuple[str, float], ...]) -> int:
        mixes.append(dict(mix))
        return len(mixes) - 1

    def by_group(row: int) -> dict[str, object]:
        """Only where it changes."""
        played = list(map(named, entries[row].tolist()))
        return {name: each for name, each, before in zip(names, played, [None, *played]) if each != before}

    def node(row: int) -> int | None:
        return row if row < tree.rows else None

    def next_nodes(limits: list[list[int]], rows: list[list[int]]) -> Iterator[tuple[str, object]]:
        for move, (its_limits, its_rows) in enumerate(zip(limits, rows)):
            if min(its_rows) < tree.rows:
                tops = [*(limit for limit in its_limits[:-1] if limit < rules.largest_bet), rules.largest_bet]
                yield NAMES[move], list(zip(tops, map(node, its_rows))) if move in SIZED else its_rows[0]

    edges = (each.reshape(-1, 1 << MOVE_BITS, max(tree.sizes, 1))[: tree.rows] for each in (tree.limit, tree.next_row))
    starts = {f"{size} players" if size else "replay": roots for size, roots in enumerate(tree.roots.tolist())}
    situations = _situations(rules, play.players) if play.knows_situations else [("any", 0)]
    return {
        "groups": [{"name": name, "hands": hands} for name, hands in groups.items()],
        "blind": play.blind[:players].tolist(),
        "join": {
            f"{tied} tied, {joined} joined": float(play.join[tied, joined])
            for tied in range(2, players if rules.ties == "replay" else 0)
            for joined in range(players - tied)
        },
        "situations": {key: by_group(tree.rows + row) for key, row in situations},
        "starts": {key: list(map(node, roots)) for key, roots in starts.items() if key != "1 players"},
        "tree": [
            {"play": by_group(row), "next": dict(next_nodes(limits.tolist(), rows.tolist()))}
            for row, (limits, rows) in enumerate(zip(*edges))
        ],
        "mixes": mixes,
    }


def _choice(choice: int) -> str:
    amount, move = divmod(choice, 1 << MOVE_BITS)
    return f"{NAMES[move]}={_AMOUNTS.get(amount, amount)}" if move in SIZED else NAMES[move]


def _groups(play: Tabulated, rules: Rules) -> dict[str, list[str]]:
    """Named by a holding in them, and numbered where several share that."""
    ranking = ranking_of(rules)
    hands: list[Array] = [np.flatnonzero(ranking.deck.dealt & (play.group == group)) for group in range(play.groups)]
    names = [str(ranking.holdings[ranking.holding[each[0]]]) for each in hands]
    sharing, so_far, groups = Counter(names), Counter[str](), {}
    for name, members in zip(names, hands):
        so_far[name] += 1
        groups[name + f" #{so_far[name]}" * (sharing[name] > 1)] = list(map(ranking.deck.write_hand, members))
    return groups


def _situations(rules: Rules, players: int) -> Iterator[tuple[str, int]]:
    """The key and the row of each that can come up."""
    rows = np.arange(np.prod(shape(rules.rounds, players))).reshape(shape(rules.rounds, players))
    for stage in stages(rules):
        for (others, band), row in np.ndenumerate(rows[stage.cells]):
            told = f"round {stage.round}, {others + 2} in, {'open' if stage.open_stands else 'no open'}"
            yield f"{told}, room {stage.room}, price {band + stage.has_bet}", int(row)
