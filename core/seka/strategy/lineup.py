"""A table's strategies as kernels read them: the simulator, the multiway solver and advice.

The arrays have the same types for any strategies, so that nothing compiles again. A seat's move is
found in four steps:

    policy_row         the row of its table: its node in its tree, or else its situation
    Lineup.seen        the bucket of its cards
    mixed_strategy_of  the mixed strategy at that row and bucket
    alias_cells_start  the alias table from which to draw a choice; or else read `choices` and
                       `probabilities`, to weigh them all

`first_node` and `follow_move` keep each seat's node up to date as the betting goes on.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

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

# What a player sees of a hand is `bucket << BUCKET_SHIFT | strength`. A strength is a level plus 1.
BUCKET_SHIFT = 8
STRENGTH_MASK = (1 << BUCKET_SHIFT) - 1
CELL_WORDS = 3  # in a column of an alias table: a threshold, the choice below it, and that above

# One strategy of a line-up. A callback policy sets only the first three fields.
PLAYER_RECORD = np.dtype(
    [
        ("is_callback", np.int64),
        ("picks_any_amount", np.int64),  # whether it may bet a random amount
        ("buckets", np.int64),
        ("has_situations", np.int64),  # whether it has a row for each situation, or just one
        ("depends_on_price", np.int64),  # whether those rows differ between price bands
        ("players", np.int64),  # the size of the table that it was built for
        ("width", np.int64),  # the number of choices in each of its mixed strategies
        ("first_entry", np.int64),  # where its part of `Lineup.entries` starts
        ("first_choice", np.int64),  # likewise of `choices` and `probabilities`
        ("first_cell", np.int64),  # likewise of `cells`
        ("first_node", np.int64),  # likewise of the nodes of `joined_trees`
        ("nodes", np.int64),  # how many nodes its tree has
        ("first_root", np.int64),  # its part of the roots of `joined_trees`
        ("end_of_roots", np.int64),
        ("first_standard_root", np.int64),  # from `first_root`; see `BettingTree.standard_roots`
        ("deep_stack", np.int64),  # see `BettingTree.deep_stack`
        ("blind", np.float64, (MAX_PLAYERS,)),  # these two are as in `TabularPolicy`
        ("join", np.float64, (MAX_PLAYERS, MAX_PLAYERS)),
    ]
)


class Lineup(NamedTuple):
    """Some strategies. The last four arrays are flat: each distinct strategy's part in turn."""

    players: Array  # a PLAYER_RECORD for each strategy
    seen: Array  # [strategy, hand]: the hand's bucket and strength
    entries: Array  # [row, bucket]: the number of a mixed strategy
    choices: Array  # [mixed strategy, column]: a move's code
    probabilities: Array  # [mixed strategy, column]: that of the choice
    cells: Array  # each mixed strategy again, as an alias table: see `alias_rows`

    @classmethod
    def of(cls, policies: Sequence[AnyPolicy], ranking: Ranking) -> "Lineup":
        """Return the line-up of some policies, in their order. Repeated ones share their tables."""
        distinct = tuple(dict.fromkeys(policies))
        lineup = _lineup_of_distinct(distinct, ranking)
        order = [distinct.index(policy) for policy in policies]
        return lineup._replace(players=lineup.players[order], seen=lineup.seen[order])


@lru_cache(maxsize=2)
def _lineup_of_distinct(policies: Sequence[AnyPolicy], ranking: Ranking) -> Lineup:
    players = np.zeros(len(policies), PLAYER_RECORD)
    seen = []
    entries: list[Array] = []
    choices: list[Array] = []
    probabilities: list[Array] = []
    cells: list[Array] = []
    nodes = roots = 0
    for player, policy in zip(players, policies):
        if isinstance(policy, TabularPolicy):
            table, bucket = _merge_buckets(policy)
            _describe(player, policy, table)
            player["first_entry"] = sum(map(len, entries))
            player["first_choice"] = sum(map(len, choices))
            player["first_cell"] = sum(map(len, cells))
            player["first_node"] = nodes
            player["first_root"] = roots
            if policy.tree.size:
                nodes += policy.tree.size
                roots += len(policy.tree.roots)
            player["end_of_roots"] = roots
            entries.append(table.ravel())
            choices.append(policy.policy.moves.ravel())
            probabilities.append(policy.policy.probabilities.ravel())
            cells.append(alias_rows(policy.policy).ravel())
        else:
            bucket = ranking.holding
            player["is_callback"] = player["picks_any_amount"] = True
        player["buckets"] = bucket.max() + 1
        seen.append(bucket << BUCKET_SHIFT | (ranking.level + 1))
    return Lineup(
        players=players,
        seen=np.array(seen, np.uint32),
        entries=_end_to_end(entries, np.uint32),
        choices=_end_to_end(choices, np.int32),
        probabilities=_end_to_end(probabilities, np.float64),
        cells=_end_to_end(cells, np.uint32),
    )


def _end_to_end(arrays: list[Array], dtype: DTypeLike) -> Array:
    """Concatenate some arrays. A solved strategy's is large, so one alone is not copied."""
    if len(arrays) == 1:
        return arrays[0].astype(dtype, copy=False)
    return np.concatenate([np.zeros(0, dtype), *arrays], dtype=dtype, casting="unsafe")


def _describe(player: Any, policy: TabularPolicy, table: Array) -> None:
    """Fill in the fields of a PLAYER_RECORD that do not depend on the other strategies."""
    tree = policy.tree
    if policy.has_situations:
        by_band = table[tree.size :].reshape(-1, BANDS, table.shape[1])
        player["has_situations"] = True
        player["depends_on_price"] = (by_band[:, 1:] != by_band[:, 1:2]).any()
    player["picks_any_amount"] = policy.picks_any_amount
    player["players"] = policy.players
    player["width"] = policy.policy.probabilities.shape[1]
    player["nodes"] = tree.size
    player["deep_stack"] = tree.deep_stack
    player["first_standard_root"] = np.append(tree.standard_roots(policy.players), True).argmax()
    player["blind"][: policy.players] = policy.blind
    player["join"][: policy.players, : policy.players] = policy.join


def _merge_buckets(policy: TabularPolicy) -> tuple[Array, Array]:
    """Return a policy's entries by [row, bucket], and each hand's bucket.

    Unless it has a tree, buckets that always play alike become one, which keeps the graph small.
    """
    table = policy.policy.entries.reshape(-1, policy.buckets)
    if policy.tree.size:
        return table, policy.bucket
    first_with_column: dict[bytes, int] = {}
    first_alike = [
        first_with_column.setdefault(column.tobytes(), bucket)
        for bucket, column in enumerate(table.T)
    ]
    kept, new_bucket = np.unique(first_alike, return_inverse=True)
    return table[:, kept], new_bucket[policy.bucket]


def joined_trees(policies: Sequence[AnyPolicy]) -> BettingTree:
    """Return the trees of a line-up as one tree.

    They are not part of `Lineup`, so that a simulation with no tree does not compile their code.
    """
    tabular = [policy for policy in dict.fromkeys(policies) if isinstance(policy, TabularPolicy)]
    return _join_trees(tuple(policy for policy in tabular if policy.tree.size))


@lru_cache(maxsize=2)
def _join_trees(policies: Sequence[TabularPolicy]) -> BettingTree:
    trees = [policy.tree for policy in policies]
    return trees[0] if len(trees) == 1 else BettingTree.joined([NO_TREE, *trees])


def alias_rows(policy: PolicyTable) -> Array:
    """Return a row for each mixed strategy: its number of columns, and then each column's cell.

    engine/alias_method.py describes the cells. A pure strategy uses just one column, whose
    threshold is 0 and whose two choices are the same.
    """
    cells = policy.alias_cells
    is_pure = np.count_nonzero(policy.probabilities, axis=1) == 1
    likeliest = policy.probabilities.argmax(axis=1)
    only_choice = policy.moves[is_pure, likeliest[is_pure]]
    cells[is_pure, 0, 0] = 0
    cells[is_pure, 0, 1:] = only_choice[:, None]
    columns = np.where(is_pure, 1, cells.shape[1]).astype(np.uint32)
    return np.column_stack([columns, cells.reshape(len(cells), -1)])


@kernel_helper
def first_node(tree: BettingTree, player: Any, hand: Any, seat: int) -> int:
    """Return a seat's node at the start of a deal's betting, or OFF_TREE."""
    # Most deals are first deals at a full table with deep stacks, and skip the other roots.
    is_standard = hand.replay == 0 and bit_count(hand.dealt_in) == player.players
    for other in range(hand.players):
        is_standard &= hand.chips[other] > player.deep_stack
    skipped = player.first_standard_root if is_standard else 0
    roots = tree.roots[player.first_root + skipped : player.end_of_roots]
    root = root_of(roots, hand, seat)
    if root == OFF_TREE:
        return OFF_TREE
    all_in = hand.live & ~hand.funded
    return skip_all_in_seats(tree, roots[root].node, hand.seat, hand.dealt_in, all_in)


@kernel_helper
def follow_move(tree: BettingTree, nodes: Any, hand: Any, mover: int, move: int) -> None:
    """Advance each seat's entry in `nodes` past a move that has just been made in `hand`."""
    if move == LOOK:
        return
    code = observed_move_code(move, hand.bet, has_bit(hand.live, mover))
    all_in = hand.live & ~hand.funded
    before = after = OFF_TREE
    for seat in range(hand.players):
        if nodes[seat] != before:  # neighbours often share a node, and so the next one
            before = nodes[seat]
            after = translate_action(tree, before, code)
            after = skip_all_in_seats(tree, after, hand.seat, hand.dealt_in, all_in)
        nodes[seat] = after


@kernel_helper
def blind_or_join_probability(tree: BettingTree | None, player: Any, node: int, hand: Any) -> float:
    """Return the probability that the seat to move joins a replay, or else bets blind."""
    tied = bit_count(hand.winners)
    joined = bit_count(hand.live) - tied
    off_tree: float = player.join[tied, joined] if hand.invited else player.blind[hand.seat]
    if tree is None:
        return off_tree
    roots = tree.roots[player.first_root : player.end_of_roots]
    return tree_blind_or_join_probability(tree, roots, node, hand, off_tree)


@kernel_helper
def policy_row(player: Any, node: int, hand: Any, rules: BettingRules) -> int:
    """Return the row of its entries by which the seat to move plays."""
    if node != OFF_TREE:
        return int(node - player.first_node)
    if player.has_situations:
        situation = situation_index(hand, rules, player.players, player.depends_on_price != 0)
        return int(player.nodes + situation)
    return int(player.nodes)


@kernel_helper
def mixed_strategy_of(lineup: Lineup, player: Any, row: int, bucket: int) -> Any:
    """Return the number, among the player's own, of its mixed strategy for a row and a bucket."""
    return i64(lineup.entries[u64(player.first_entry + row * player.buckets + bucket)])


@kernel_helper
def alias_cells_start(player: Any, mixed_strategy: int) -> Any:
    """Return where the alias table of one of a player's mixed strategies starts in `cells`."""
    return player.first_cell + mixed_strategy * (1 + CELL_WORDS * player.width)
