"""A table's strategies as arrays, of the same types for any line-up, so that nothing compiles again.

A mix is laid out as its width, and then Walker's alias cell for each column: (cut, choice below it, choice otherwise).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...engine.policy import Policy
from ..rules.scoring import Ranking
from ..rules.settings import MOST_PLAYERS
from ..rules.situations import BANDS
from ..strategy.tabulated import Play, Tabulated

GROUP_SHIFT = 8  # what a player sees of a hand is `group << GROUP_SHIFT | strength`

_NUMBERS = (
    "is_live",
    "heeds_price",
    "picks_any_amount",
    "players",
    "groups",
    "knows_situations",
    "rows",
    "sizes",
    "is_wide",
    "mix_size",
    "coin_column",
    "coin_cut",
)
_STARTS = ("first_entry", "first_mix", "first_edge")
PLAYER = np.dtype(
    [
        *((name, np.int64) for name in (*_NUMBERS, *_STARTS)),
        ("roots", np.int64, (MOST_PLAYERS + 1, MOST_PLAYERS)),
        ("blind", np.int64, (MOST_PLAYERS,)),  # this and the next are chances in 2^32
        ("join", np.int64, (MOST_PLAYERS, MOST_PLAYERS)),
    ]
)


class Packed(NamedTuple):
    players: Array  # a PLAYER for each strategy
    seen: Array  # [strategy, hand]
    entries: Array  # [row, group] of each strategy in turn: the number of a mix, in two halves if `is_wide`
    mixes: Array


class Trees(NamedTuple):
    """The strategies' translations, end to end."""

    limit: Array
    next_row: Array


def trees_of(plays: Sequence[Play]) -> Trees | None:
    trees = [play.tree for play in plays if isinstance(play, Tabulated) and play.tree.rows]
    parts = (np.concatenate([getattr(tree, name) for tree in trees]) for name in Trees._fields)
    return Trees(*parts) if trees else None


def pack(plays: Sequence[Play], ranking: Ranking) -> Packed:
    players, seen = np.zeros(len(plays), PLAYER), []
    entries, mixes, edges = [np.zeros(0, np.uint16)], [np.zeros(0, np.uint32)], 0
    for player, play in zip(players, plays):
        group = ranking.holding
        if isinstance(play, Tabulated):
            (table, group), policy, tree = _merged_groups(play), play.policy, play.tree
            if coin := _only_coin(policy):
                player["coin_column"], player["coin_cut"] = coin
                table, group, policy = *_with_both_sides(table, group), _tails_and_heads(policy, coin[0])
            blocks = laid_out(policy)
            player["first_entry"], player["first_edge"] = sum(map(len, entries)), edges
            player["players"], player["knows_situations"] = play.players, play.knows_situations
            player["rows"], player["sizes"], player["roots"][tuple(map(slice, tree.roots.shape))] = (
                tree.rows,
                tree.sizes,
                tree.roots,
            )
            player["blind"][: play.players] = in_parts(play.blind)
            player["join"][: play.players, : play.players] = in_parts(play.join)
            player["first_mix"], player["mix_size"], player["is_wide"] = (
                sum(map(len, mixes)),
                blocks.shape[1],
                len(blocks) > 2**16,
            )
            entries.append(table.ravel().astype("<u4" if player["is_wide"] else "<u2", copy=False).view("<u2"))
            by_band = table[tree.rows :].reshape(-1, BANDS if play.knows_situations else 1, table.shape[1])
            player["heeds_price"] = (by_band[:, 1:] != by_band[:, 1:2]).any()
            mixes.append(blocks.ravel())
            edges += len(tree.limit)
        player["is_live"], player["groups"] = (
            not isinstance(play, Tabulated),
            group.max() + 1 + bool(player["coin_cut"]),
        )
        player["picks_any_amount"] = not isinstance(play, Tabulated) or play.picks_any_amount
        seen.append(group << GROUP_SHIFT | ranking.level + 1)
    return Packed(players, np.array(seen, np.uint32), np.concatenate(entries), np.concatenate(mixes))


def in_parts(chances: Array | float) -> Array:
    return np.asarray(np.multiply(chances, 2.0**32), np.int64)


def laid_out(policy: Policy) -> Array:
    """A row for each mix. One that is certain has a width of 1."""
    cells, is_certain = policy.alias_cells.copy(), np.count_nonzero(policy.odds, axis=1) == 1
    certain = np.take_along_axis(policy.moves, policy.odds.argmax(axis=1)[:, None], axis=1)[is_certain]
    cells[is_certain, 0] = certain * [0, 1, 1]
    width = np.where(is_certain, 1, cells.shape[1]).astype(np.uint32)
    return np.column_stack([width, cells.reshape(len(cells), -1)])


def _only_coin(policy: Policy) -> tuple[int, int] | None:
    """The column and cut of a policy whose mixes are all one toss of the same coin, as with a fixed rate of bluffs.

    Lanes can toss that before they know the mix, so each side of the coin becomes a group with a sure move.
    """
    if policy.odds.shape[1] != 2:
        return None
    cuts = np.unique(policy.alias_cells[policy.odds.all(axis=1), :, 0], axis=0)
    return (int(cuts[0].argmin()), 2 * int(cuts[0].min())) if len(cuts) == 1 and cuts.all() else None


def _with_both_sides(table: Array, group: Array) -> tuple[Array, Array]:
    return (2 * table[..., None].astype(np.uint32) + np.arange(2, dtype=np.uint32)).reshape(len(table), -1), 2 * group


def _tails_and_heads(policy: Policy, column: int) -> Policy:
    likeliest = np.take_along_axis(policy.moves, policy.odds.argmax(axis=1)[:, None], axis=1)
    is_mixed = policy.odds.all(axis=1, keepdims=True)
    moves = np.where(is_mixed, policy.moves[:, [1 - column, column]], likeliest).reshape(-1, 1)
    return Policy(policy.entries, moves, np.ones(moves.shape))


def _merged_groups(play: Tabulated) -> tuple[Array, Array]:
    """Its entries, and each hand's group. Groups that always play alike become one, which keeps the graph small."""
    table = play.policy.entries.reshape(-1, play.groups)
    if play.tree.rows:
        return table, play.group
    firsts: dict[bytes, int] = {}
    kept, merged = np.unique(
        [firsts.setdefault(column.tobytes(), at) for at, column in enumerate(table.T)], return_inverse=True
    )
    return table[:, kept], merged[play.group]
