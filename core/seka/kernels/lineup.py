"""A table's strategies as the simulator, the solver and advice all read them, and each seat's place in its tree.

The arrays have the same types for any strategies, so that nothing compiles again.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...engine.jit import helper, i64, u64
from ...engine.policy import Policy
from ..rules.hand import Stakes
from ..rules.moves import LOOK
from ..rules.scoring import Ranking
from ..rules.seats import count, has
from ..rules.settings import MOST_PLAYERS
from ..rules.situations import BANDS, situation
from ..strategy.tabulated import Play, Tabulated
from ..strategy.tree import NO_TREE, OFF, Tree, as_read, caught_up, chance_unseen, follow, root_of
from . import compiled  # noqa: F401 (it lets kernels call the rules)

GROUP_SHIFT = 8  # what a player sees of a hand is `group << GROUP_SHIFT | strength`

_FACTS = ("is_live", "heeds_price", "picks_any_amount", "knows_situations", "players", "groups", "width")
_ROOTS = ("deep_stack", "first_usual_root")
_PARTS = ("first_entry", "first_choice", "first_cell", "first_node", "nodes", "first_root", "end_of_roots")
PLAYER = np.dtype(
    [
        *((name, np.int64) for name in (*_FACTS, *_ROOTS, *_PARTS)),
        ("blind", np.float64, (MOST_PLAYERS,)),
        ("join", np.float64, (MOST_PLAYERS, MOST_PLAYERS)),
    ]
)


class Lineup(NamedTuple):
    """The flat arrays hold each distinct strategy's part in turn. A mix has `width` choices."""

    players: Array  # a PLAYER for each of the plays
    seen: Array  # [player, hand]
    entries: Array  # [row, group]: the number of a mix
    choices: Array  # [mix, column]
    odds: Array
    cells: Array  # each mix again, for drawing from: see `as_cells`

    @classmethod
    def of(cls, plays: Sequence[Play], ranking: Ranking) -> "Lineup":
        distinct = tuple(dict.fromkeys(plays))
        lineup, seated = cls._of_distinct(distinct, ranking), [distinct.index(play) for play in plays]
        return lineup._replace(players=lineup.players[seated], seen=lineup.seen[seated])

    @classmethod
    @lru_cache(maxsize=2)
    def _of_distinct(cls, distinct: Sequence[Play], ranking: Ranking) -> "Lineup":
        nodes = roots = 0
        players, seen = np.zeros(len(distinct), PLAYER), []
        entries, choices, odds, cells = ([np.zeros(0, kind)] for kind in (np.uint32, np.int32, float, np.uint32))
        for player, play in zip(players, distinct):
            group = ranking.holding
            player["is_live"] = player["picks_any_amount"] = True
            if isinstance(play, Tabulated):
                table, group = _merged_groups(play)
                _describe(player, play, table)
                player["first_node"], player["first_root"] = nodes, roots
                nodes, roots = nodes + play.tree.size, roots + len(play.tree.roots) * bool(play.tree.size)
                player["end_of_roots"] = roots
                for start, parts in {"first_entry": entries, "first_choice": choices, "first_cell": cells}.items():
                    player[start] = sum(map(len, parts))
                entries.append(table.ravel().astype(np.uint32, copy=False))
                choices.append(play.policy.moves.ravel())
                odds.append(play.policy.odds.ravel())
                cells.append(as_cells(play.policy).ravel())
            player["groups"] = group.max() + 1
            seen.append(group << GROUP_SHIFT | ranking.level + 1)
        return cls(players, np.array(seen, np.uint32), *map(_end_to_end, (entries, choices, odds, cells)))


def _end_to_end(parts: list[Array]) -> Array:
    """The first part is empty. A solved strategy's is large, and is not copied if it is alone."""
    return parts[1].astype(parts[0].dtype, copy=False) if len(parts) == 2 else np.concatenate(parts)


def tree_of(plays: Sequence[Play]) -> Tree:
    """The trees of a line-up. They are apart from it, so that a simulation with none does not compile their code."""
    return _joined(tuple(play for play in dict.fromkeys(plays) if isinstance(play, Tabulated) and play.tree.size))


@lru_cache(maxsize=2)
def _joined(plays: Sequence[Tabulated]) -> Tree:
    trees = [play.tree for play in plays]
    return trees[0] if len(trees) == 1 else Tree.joined([NO_TREE, *trees])


def _describe(player: Any, play: Tabulated, table: Array) -> None:
    by_band = table[play.tree.size :].reshape(-1, BANDS if play.knows_situations else 1, table.shape[1])
    player["is_live"], player["picks_any_amount"] = False, play.picks_any_amount
    player["heeds_price"], player["knows_situations"] = (by_band[:, 1:] != by_band[:, 1:2]).any(), play.knows_situations
    player["players"], player["nodes"], player["width"] = play.players, play.tree.size, play.policy.odds.shape[1]
    player["deep_stack"] = play.tree.deep_stack
    player["first_usual_root"] = np.append(play.tree.are_usual(play.players), True).argmax()
    player["blind"][: play.players], player["join"][: play.players, : play.players] = play.blind, play.join


def as_cells(policy: Policy) -> Array:
    """A row for each mix: how many columns to draw among, and then Walker's alias cell for each column.

    A cell is a cut, the choice below it, and the choice otherwise. A mix that is certain has one column.
    """
    cells, is_certain = policy.alias_cells, np.count_nonzero(policy.odds, axis=1) == 1
    certain = np.take_along_axis(policy.moves, policy.odds.argmax(axis=1)[:, None], axis=1)[is_certain]
    cells[is_certain, 0] = certain * [0, 1, 1]
    columns = np.where(is_certain, 1, cells.shape[1]).astype(np.uint32)
    return np.column_stack([columns, cells.reshape(len(cells), -1)])


def _merged_groups(play: Tabulated) -> tuple[Array, Array]:
    """Its entries, and each hand's group. Groups that always play alike become one, which keeps the graph small."""
    table = play.policy.entries.reshape(-1, play.groups)
    if play.tree.size:
        return table, play.group
    firsts: dict[bytes, int] = {}
    kept, merged = np.unique(
        [firsts.setdefault(column.tobytes(), at) for at, column in enumerate(table.T)], return_inverse=True
    )
    return table[:, kept], merged[play.group]


@helper
def first_node(tree: Tree, player: Any, hand: Any, seat: int) -> int:
    """A seat's node once the betting of a deal has started. A usual deal passes over the roots for the others."""
    is_usual = hand.replay == 0 and count(hand.dealt_in) == player.players
    for other in range(hand.players):
        is_usual &= hand.chips[other] > player.deep_stack
    roots = tree.roots[player.first_root + player.first_usual_root * is_usual : player.end_of_roots]
    root = root_of(roots, hand, seat)
    return OFF if root == OFF else caught_up(tree, roots[root].node, hand.seat, hand.dealt_in, hand.live & ~hand.funded)


@helper
def follow_move(tree: Tree, nodes: Any, hand: Any, mover: int, move: int) -> None:
    """Move each seat's node on, once a move has been made."""
    made, before, after = as_read(move, hand.bet, has(hand.live, mover)), OFF, OFF
    for seat in range(hand.players * (move != LOOK)):
        if nodes[seat] != before:  # neighbours often share a node
            before = nodes[seat]
            after = caught_up(tree, follow(tree, before, made), hand.seat, hand.dealt_in, hand.live & ~hand.funded)
        nodes[seat] = after


@helper
def unseen_chance(tree: Tree | None, player: Any, node: int, hand: Any) -> float:
    """The chance that the seat to move bets blind, or joins a replay."""
    tied = count(hand.winners)
    usual: float = player.join[tied, count(hand.live) - tied] if hand.invited else player.blind[hand.seat]
    if tree is None:
        return usual
    return chance_unseen(tree, tree.roots[player.first_root : player.end_of_roots], node, hand, usual)


@helper
def row_of(player: Any, node: int, hand: Any, stakes: Stakes) -> int:
    """The row of its entries by which the seat to move plays."""
    if node != OFF:
        return int(node - player.first_node)
    if player.knows_situations:
        return int(player.nodes + situation(hand, stakes, player.players, player.heeds_price != 0))
    return int(player.nodes)


@helper
def mix_of(lineup: Lineup, player: Any, row: int, group: int) -> Any:
    return i64(lineup.entries[u64(player.first_entry + row * player.groups + group)])


@helper
def cells_of(player: Any, mix: int) -> Any:
    """Where a mix starts in `cells`."""
    return player.first_cell + mix * (1 + 3 * player.width)
