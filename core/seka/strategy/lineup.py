"""A table's strategies as the simulator, the solver and advice all read them, and each seat's place in its tree.

The arrays have the same types for any strategies, so that nothing compiles again.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...engine.numba_ext.jit import i64, kernel_helper, u64
from ...engine.policy import PolicyTable
from ..rules.hand import BettingRules
from ..rules.moves import LOOK
from ..rules.scoring import Ranking
from ..rules.seats import bit_count, has_bit
from ..rules.settings import MAX_PLAYERS
from ..rules.situations import BANDS, situation_index
from . import compiled_rules  # noqa: F401 (it lets kernels call the rules)
from .tabular import AnyPolicy, TabularPolicy
from .tree import (
    NO_TREE,
    OFF_TREE,
    BettingTree,
    observed_move_code,
    root_of,
    skip_all_in_seats,
    translate_action,
    tree_blind_or_join_probability,
)

BUCKET_SHIFT = 8  # what a player sees of a hand is `group << GROUP_SHIFT | strength`

_FACTS = (
    "is_callback",
    "depends_on_price",
    "picks_any_amount",
    "has_situations",
    "players",
    "buckets",
    "width",
)
_ROOTS = ("deep_stack", "first_standard_root")
_PARTS = (
    "first_entry",
    "first_choice",
    "first_cell",
    "first_node",
    "nodes",
    "first_root",
    "end_of_roots",
)
PLAYER_RECORD = np.dtype(
    [
        *((name, np.int64) for name in (*_FACTS, *_ROOTS, *_PARTS)),
        ("blind", np.float64, (MAX_PLAYERS,)),
        ("join", np.float64, (MAX_PLAYERS, MAX_PLAYERS)),
    ]
)


class Lineup(NamedTuple):
    """The flat arrays hold each distinct strategy's part in turn. A mix has `width` choices."""

    players: Array  # a PLAYER for each of the plays
    seen: Array  # [player, hand]
    entries: Array  # [row, group]: the number of a mix
    choices: Array  # [mix, column]
    probabilities: Array
    cells: Array  # each mix again, for drawing from: see `alias_rows`

    @classmethod
    def of(cls, plays: Sequence[AnyPolicy], ranking: Ranking) -> "Lineup":
        distinct = tuple(dict.fromkeys(plays))
        lineup, seated = (
            cls._of_distinct(distinct, ranking),
            [distinct.index(play) for play in plays],
        )
        return lineup._replace(players=lineup.players[seated], seen=lineup.seen[seated])

    @classmethod
    @lru_cache(maxsize=2)
    def _of_distinct(cls, distinct: Sequence[AnyPolicy], ranking: Ranking) -> "Lineup":
        nodes = roots = 0
        players, seen = np.zeros(len(distinct), PLAYER_RECORD), []
        entries, choices, odds, cells = (
            [np.zeros(0, kind)] for kind in (np.uint32, np.int32, float, np.uint32)
        )
        for player, play in zip(players, distinct):
            group = ranking.holding
            player["is_callback"] = player["picks_any_amount"] = True
            if isinstance(play, TabularPolicy):
                table, group = _merged_groups(play)
                _describe(player, play, table)
                player["first_node"], player["first_root"] = nodes, roots
                nodes, roots = (
                    nodes + play.tree.size,
                    roots + len(play.tree.roots) * bool(play.tree.size),
                )
                player["end_of_roots"] = roots
                for start, parts in {
                    "first_entry": entries,
                    "first_choice": choices,
                    "first_cell": cells,
                }.items():
                    player[start] = sum(map(len, parts))
                entries.append(table.ravel().astype(np.uint32, copy=False))
                choices.append(play.policy.moves.ravel())
                odds.append(play.policy.probabilities.ravel())
                cells.append(alias_rows(play.policy).ravel())
            player["buckets"] = group.max() + 1
            seen.append(group << BUCKET_SHIFT | ranking.level + 1)
        return cls(
            players, np.array(seen, np.uint32), *map(_end_to_end, (entries, choices, odds, cells))
        )


def _end_to_end(parts: list[Array]) -> Array:
    """The first part is empty. A solved strategy's is large, and is not copied if it is alone."""
    return parts[1].astype(parts[0].dtype, copy=False) if len(parts) == 2 else np.concatenate(parts)


def joined_trees(plays: Sequence[AnyPolicy]) -> BettingTree:
    """The trees of a line-up. They are apart from it, so that a simulation with none does not compile their code."""
    return _joined(
        tuple(
            play
            for play in dict.fromkeys(plays)
            if isinstance(play, TabularPolicy) and play.tree.size
        )
    )


@lru_cache(maxsize=2)
def _joined(plays: Sequence[TabularPolicy]) -> BettingTree:
    trees = [play.tree for play in plays]
    return trees[0] if len(trees) == 1 else BettingTree.joined([NO_TREE, *trees])


def _describe(player: Any, play: TabularPolicy, table: Array) -> None:
    by_band = table[play.tree.size :].reshape(
        -1, BANDS if play.has_situations else 1, table.shape[1]
    )
    player["is_callback"], player["picks_any_amount"] = False, play.picks_any_amount
    player["depends_on_price"], player["has_situations"] = (
        (by_band[:, 1:] != by_band[:, 1:2]).any(),
        play.has_situations,
    )
    player["players"], player["nodes"], player["width"] = (
        play.players,
        play.tree.size,
        play.policy.probabilities.shape[1],
    )
    player["deep_stack"] = play.tree.deep_stack
    player["first_standard_root"] = np.append(play.tree.standard_roots(play.players), True).argmax()
    player["blind"][: play.players], player["join"][: play.players, : play.players] = (
        play.blind,
        play.join,
    )


def alias_rows(policy: PolicyTable) -> Array:
    """A row for each mix: how many columns to draw among, and then Walker's alias cell for each column.

    A cell is a cut, the choice below it, and the choice otherwise. A mix that is certain has one column.
    """
    cells, is_certain = policy.alias_cells, np.count_nonzero(policy.probabilities, axis=1) == 1
    certain = np.take_along_axis(
        policy.moves, policy.probabilities.argmax(axis=1)[:, None], axis=1
    )[is_certain]
    cells[is_certain, 0] = certain * [0, 1, 1]
    columns = np.where(is_certain, 1, cells.shape[1]).astype(np.uint32)
    return np.column_stack([columns, cells.reshape(len(cells), -1)])


def _merged_groups(play: TabularPolicy) -> tuple[Array, Array]:
    """Its entries, and each hand's group. Groups that always play alike become one, which keeps the graph small."""
    table = play.policy.entries.reshape(-1, play.buckets)
    if play.tree.size:
        return table, play.bucket
    firsts: dict[bytes, int] = {}
    kept, merged = np.unique(
        [firsts.setdefault(column.tobytes(), at) for at, column in enumerate(table.T)],
        return_inverse=True,
    )
    return table[:, kept], merged[play.bucket]


@kernel_helper
def first_node(tree: BettingTree, player: Any, hand: Any, seat: int) -> int:
    """A seat's node once the betting of a deal has started. A usual deal passes over the roots for the others."""
    is_usual = hand.replay == 0 and bit_count(hand.dealt_in) == player.players
    for other in range(hand.players):
        is_usual &= hand.chips[other] > player.deep_stack
    roots = tree.roots[
        player.first_root + player.first_standard_root * is_usual : player.end_of_roots
    ]
    root = root_of(roots, hand, seat)
    return (
        OFF_TREE
        if root == OFF_TREE
        else skip_all_in_seats(
            tree, roots[root].node, hand.seat, hand.dealt_in, hand.live & ~hand.funded
        )
    )


@kernel_helper
def follow_move(tree: BettingTree, nodes: Any, hand: Any, mover: int, move: int) -> None:
    """Move each seat's node on, once a move has been made."""
    made, before, after = (
        observed_move_code(move, hand.bet, has_bit(hand.live, mover)),
        OFF_TREE,
        OFF_TREE,
    )
    for seat in range(hand.players * (move != LOOK)):
        if nodes[seat] != before:  # neighbours often share a node
            before = nodes[seat]
            after = skip_all_in_seats(
                tree,
                translate_action(tree, before, made),
                hand.seat,
                hand.dealt_in,
                hand.live & ~hand.funded,
            )
        nodes[seat] = after


@kernel_helper
def blind_or_join_probability(tree: BettingTree | None, player: Any, node: int, hand: Any) -> float:
    """The chance that the seat to move bets blind, or joins a replay."""
    tied = bit_count(hand.winners)
    usual: float = (
        player.join[tied, bit_count(hand.live) - tied] if hand.invited else player.blind[hand.seat]
    )
    if tree is None:
        return usual
    return tree_blind_or_join_probability(
        tree, tree.roots[player.first_root : player.end_of_roots], node, hand, usual
    )


@kernel_helper
def policy_row(player: Any, node: int, hand: Any, stakes: BettingRules) -> int:
    """The row of its entries by which the seat to move plays."""
    if node != OFF_TREE:
        return int(node - player.first_node)
    if player.has_situations:
        return int(
            player.nodes
            + situation_index(hand, stakes, player.players, player.depends_on_price != 0)
        )
    return int(player.nodes)


@kernel_helper
def mixed_strategy_of(lineup: Lineup, player: Any, row: int, group: int) -> Any:
    return i64(lineup.entries[u64(player.first_entry + row * player.buckets + group)])


@kernel_helper
def alias_cells_start(player: Any, mix: int) -> Any:
    """Where a mix starts in `cells`."""
    return player.first_cell + mix * (1 + 3 * player.width)
