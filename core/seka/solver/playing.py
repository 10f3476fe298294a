"""A plan in the form that the simulator plays."""

from collections.abc import Sequence

import numpy as np

from ...engine.arrays import Array
from ...engine.dealing import draw
from ...engine.jit import i64, scalar_kernel, u64
from ...engine.policy import Policy
from ..rules.moves import BLIND, DECLINE, FOLD, JOIN, LOOK, SIZED
from ..rules.position import Position
from ..strategy.choices import MOVE_BITS
from ..strategy.tabulated import Tabulated, Translation
from .plan import PARTS, Plan

_MOVE = (1 << MOVE_BITS) - 1


def as_play(plan: Plan, roots: Sequence[int], group: Array, fallback: Tabulated, start: Position) -> Tabulated:
    """`roots` are each seat's node at `start`. Other deals, and smaller tables, are left to `fallback`."""
    is_unseen = (plan.arity > 0) & (plan.move[plan.first] == BLIND)
    deciding = np.flatnonzero((plan.arity > 0) & ~is_unseen)
    hand = start.hand
    earlier = sum(step.replay == hand.replay and step.move not in (LOOK, JOIN, DECLINE) for step in start.steps)
    deciding, rows = np.append(deciding[:1].repeat(earlier), deciding), earlier + len(deciding)
    row = np.full(len(plan.arity), rows, np.uint32)
    row[deciding[earlier:]] = np.arange(earlier, rows)
    row[is_unseen] = row[plan.first[is_unseen] + 1]  # looking is no move, so it stays on the row that follows
    blind = np.zeros(fallback.players)
    for seat, node in enumerate(roots):
        for _ in range(hand.seat, seat):
            node = plan.first[node] if is_unseen[node] else node
        blind[seat] = is_unseen[node] * plan.parts[plan.first[node], 0] / PARTS
    starts = np.full((fallback.players + 1, fallback.players), rows)
    starts[0 if hand.replay else hand.players] = 0 if earlier else row[list(roots)]
    limit, next_row = _edges(plan, row, rows, start.stakes.max_bet)
    for step in range(earlier):  # each move before `start` leads on, whatever it is
        next_row[step] = step + 1 if step + 1 < earlier else row[roots[0]]
    tree = Translation(rows, limit.shape[2], limit.ravel(), next_row.ravel(), starts)
    return Tabulated(_policy(plan, deciding, group, fallback), group, blind, fallback.join, tree)


def _edges(plan: Plan, row: Array, rows: int, max_bet: int) -> tuple[Array, Array]:
    """A Translation's `limit` and `next_row`. Over twice the largest size, a bet leads off the tree."""
    parents = np.flatnonzero((plan.arity > 0) & (row < rows))
    count = plan.arity[parents]
    child = np.repeat(plan.first[parents] - np.cumsum(count) + count, count) + np.arange(count.sum())
    source, move, amount = np.repeat(row[parents], count), plan.move[child] & _MOVE, plan.move[child] >> MOVE_BITS
    has_larger = np.append((source[1:] == source[:-1]) & (move[1:] == move[:-1]), False)
    is_outgrown, order = ~has_larger & np.isin(move, SIZED) & (2 * amount < max_bet), np.arange(len(child))
    size = order - np.maximum.accumulate(order * ~np.roll(has_larger, 1))
    limit = np.full((rows, 1 << MOVE_BITS, (size + is_outgrown).max() + 1), max_bet, np.int32)
    next_row = np.full(limit.shape, rows, np.uint32)
    next_row[source, move, size] = row[child]
    largest = np.where(is_outgrown, 2 * amount, max_bet)
    largest[has_larger] = _boundary(amount[has_larger], amount[np.roll(has_larger, 1)], max_bet)
    limit[source, move, size] = largest
    return limit, next_row


def _boundary(smaller: Array, larger: Array, max_bet: int) -> Array:
    """The largest amount read as `smaller`. An amount goes to the close size that leaves as many raises, or else
    to the nearer by ratio.
    """
    doublings = [np.frexp(max_bet // each)[1] for each in (smaller, larger)]
    nearer = np.sqrt(smaller.astype(float) * larger).astype(int)
    return np.asarray(np.where(doublings[0] == doublings[1] + 1, max_bet >> doublings[1], nearer))


def _policy(plan: Plan, deciding: Array, group: Array, fallback: Tabulated) -> Policy:
    groups, old = plan.parts.shape[1], fallback.policy
    situations = old.entries.reshape(-1, fallback.groups)[:, fallback.group[np.unique(group, return_index=True)[1]]]
    entries, slots = np.empty((len(deciding) + len(situations), groups), np.uint32), 2**19
    while (mixes := _number_mixes(plan, deciding, entries, *(space := np.zeros((3, slots), np.int64)))) < 0:
        slots *= 4
    entries[len(deciding) :] = situations + np.uint32(mixes)
    node, held = np.divmod(space[2, :mixes], groups)
    column = np.arange(max(plan.arity.max(), old.moves.shape[1]))
    child = plan.first[node, None] + np.minimum(column, plan.arity[node, None] - 1)
    parts = plan.parts[child, held[:, None]] * (column < plan.arity[node, None])
    width = max(np.count_nonzero(parts, axis=1).max(initial=0), old.moves.shape[1])
    played = np.arange(mixes)[:, None], np.argsort(parts == 0, axis=1, kind="stable")[:, :width]
    wider = ((0, 0), (0, width - old.moves.shape[1]))
    moves = np.concatenate([plan.move[child[played]], np.pad(old.moves, wider, constant_values=FOLD)])
    return Policy(entries.ravel(), moves, np.concatenate([parts[played] / PARTS, np.pad(old.odds, wider)]))


@scalar_kernel
def _number_mixes(plan: Plan, deciding: Array, entries: Array, hashes: Array, numbers: Array, examples: Array) -> int:
    """Give entries that play alike one number. Returns how many there are, or -1 if the hash table is too small."""
    mixes, groups = 0, plan.parts.shape[1]
    for row, node in enumerate(deciding):
        for group in range(groups):
            mix = 0
            for child in range(plan.first[node], plan.first[node] + plan.arity[node]):
                if plan.parts[child, group]:
                    mix = i64(draw(u64(mix), u64(plan.move[child] << 8 | plan.parts[child, group]))) | 1
            slot = mix >> 1 & len(hashes) - 1
            while hashes[slot] and hashes[slot] != mix:
                slot = slot + 1 & len(hashes) - 1
            if not hashes[slot]:
                if 2 * mixes > len(hashes):
                    return -1
                hashes[slot], numbers[slot], examples[mixes], mixes = mix, mixes, node * groups + group, mixes + 1
            entries[row, group] = numbers[slot]
    return mixes
