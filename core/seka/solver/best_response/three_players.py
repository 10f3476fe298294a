"""The exact best response at a table of three, by a full walk of the game.

Card removal is exact among all three players. The *responder* is the seat under study, and tells
every class of hands apart. The two *others* are the next seat and the one after it, in that order,
and each holds a bucket. Stacks, private shows and replays are not handled.
"""

from typing import NamedTuple

import numpy as np

from ....engine.arrays import Array
from ....engine.numba_ext.jit import i64, kernel, kernel_helper
from ...rules.hand import NOBODY
from ...rules.isomorphism import hand_classes
from ...rules.scoring import Ranking
from ...rules.seats import has_bit
from ..multiway.card_removal import pair_counts
from ..multiway.game import MultiwayGame, advance, offer, prize

MAX_WORK = 3 * 10**10  # multiplications
_WORK_PER_POSITION = 20_000  # besides that of a showdown
_VALUE, _REACH = range(2)  # the rows of a node's values


class Triples(NamedTuple):
    """How the three hands are dealt."""

    probability: Array  # [one other's bucket, the second's bucket, the responder's class]
    bucket_level: Array  # [bucket]
    class_level: Array  # [class]
    class_bucket: Array  # [class]
    example: Array  # [bucket]: one of its hands


class _Descent(NamedTuple):
    """The stack of a depth-first walk."""

    seat: int  # the responder
    responds: bool  # or else it plays the game's policy, like the others
    line: Array  # [depth]: the position
    reach: Array  # [depth, other, bucket]: the probability that it plays to here
    moves: Array  # [depth, move]
    probabilities: Array  # [depth, move, bucket]
    # [depth, _VALUE or _REACH, class]. _REACH is the probability that the responder holds the class
    # and the others play to here. _VALUE is its chips from here on, weighted by that.
    values: Array
    # [level + 1, a mask of the others, class]. At a showdown, the part of _REACH in which just
    # those others hold their best hand, at that level. Row 0 is for when both have folded.
    best_of_others: Array
    work: Array  # [1]: the multiplications so far


def triples_of(ranking: Ranking, policy_bucket: Array) -> Triples:
    """Return the deals, for others who play by `policy_bucket`, which is by hand.

    The hands of a class must share a bucket. Buckets are split by level where they must be.
    """
    classes = hand_classes(ranking)
    deck = ranking.deck
    class_level = ranking.level[classes.example]
    keys = policy_bucket[classes.example].astype(int) * len(ranking.holdings) + class_level
    _, first_class, class_bucket = np.unique(keys, return_index=True, return_inverse=True)
    bucket = class_bucket[classes.of_hand]
    pairs = [pair_counts(deck, bucket, int(deck.masks[hand])) for hand in classes.example]
    ways = np.stack(pairs, axis=2) * classes.size
    return Triples(
        probability=np.ascontiguousarray(ways / ways.sum()),
        bucket_level=class_level[first_class],
        class_level=class_level,
        class_bucket=class_bucket,
        example=classes.example[first_class],
    )


def exact_value(game: MultiwayGame, triples: Triples, seat: int, responds: bool) -> float | None:
    """Return a seat's net chips per hand, or None if that takes more than MAX_WORK.

    If it `responds`, it plays a best response. Otherwise it plays the game's policy.
    """
    depths = game.max_depth + 2
    buckets, _, classes = triples.probability.shape
    descent = _Descent(
        seat=seat,
        responds=responds,
        line=np.repeat(game.root, depths),
        reach=np.ones((depths, 2, buckets)),
        moves=np.zeros((depths, game.max_moves), np.int64),
        probabilities=np.zeros((depths, game.max_moves, buckets)),
        values=np.zeros((depths, 2, classes)),
        best_of_others=np.zeros((triples.class_level.max() + 2, 4, classes)),
        work=np.zeros(1, np.int64),
    )
    _evaluate(game, triples, descent, 0)
    if descent.work[0] > MAX_WORK:
        return None
    return float(descent.values[0, _VALUE].sum() - game.root[0]["paid"][seat])


@kernel
def _evaluate(game: MultiwayGame, triples: Triples, descent: _Descent, depth: int) -> None:
    """Fill in `descent.values[depth]`. They are all 0 once the responder has folded."""
    position = descent.line[depth]
    values = descent.values[depth]
    _clear(values)
    descent.work[0] += _WORK_PER_POSITION
    if not has_bit(position.live, descent.seat) or descent.work[0] > MAX_WORK:
        return
    if position.seat == NOBODY:
        _find_best_of_others(triples, descent, depth)
        _settle(game, triples, descent, depth)
        return
    is_own = position.seat == descent.seat
    mover = (position.seat + 2 - descent.seat) % 3  # 0 or 1 for the others, 2 for the responder
    probabilities = descent.probabilities[depth]
    count = offer(game, position, is_own and descent.responds, descent.moves[depth], probabilities)
    for move in range(count):
        if _narrow_reach(descent.reach, depth, mover, probabilities[move]) or is_own:
            advance(game, descent.line, depth, descent.moves[depth, move])
            _evaluate(game, triples, descent, depth + 1)
            child = descent.values[depth + 1]
            cost = descent.line[depth + 1].paid[descent.seat] - position.paid[descent.seat]
            for held in range(values.shape[1]):
                child[_VALUE, held] -= cost * child[_REACH, held]
            if not is_own:
                _add_others_move(values, child)
            elif descent.responds:
                _keep_better(values, child, move == 0, position.blind != 0)
            else:
                _add_own_move(values, child, probabilities[move], triples.class_bucket)


@kernel_helper
def _narrow_reach(reach: Array, depth: int, mover: int, probabilities: Array) -> bool:
    """Carry the others' reach past a move. Return whether one of them makes it with any hand."""
    is_played = False
    for other in range(2):
        for bucket in range(len(probabilities)):
            factor = probabilities[bucket] if other == mover else 1
            reach[depth + 1, other, bucket] = reach[depth, other, bucket] * factor
            is_played |= other == mover and reach[depth + 1, other, bucket] > 0
    return is_played


@kernel_helper
def _add_others_move(values: Array, child: Array) -> None:
    for held in range(values.shape[1]):
        values[_VALUE, held] += child[_VALUE, held]
        values[_REACH, held] += child[_REACH, held]


@kernel_helper
def _add_own_move(values: Array, child: Array, probabilities: Array, class_bucket: Array) -> None:
    """Add one of the responder's moves, at the policy's probability.

    Its own moves do not change _REACH, but a fold reports it as 0. So the largest is kept.
    """
    for held in range(values.shape[1]):
        values[_VALUE, held] += child[_VALUE, held] * probabilities[class_bucket[held]]
        values[_REACH, held] = max(values[_REACH, held], child[_REACH, held])


@kernel_helper
def _keep_better(values: Array, child: Array, is_first: bool, is_blind: bool) -> None:
    """Take the move for each class that it suits. Before a look, all must make the same move."""
    total_gain = 0.0
    for held in range(values.shape[1]):
        total_gain += child[_VALUE, held] - values[_VALUE, held]
    for held in range(values.shape[1]):
        gain = total_gain if is_blind else child[_VALUE, held] - values[_VALUE, held]
        if is_first or gain >= 0:
            values[_VALUE, held] = child[_VALUE, held]
        values[_REACH, held] = max(values[_REACH, held], child[_REACH, held])


@kernel_helper
def _clear(rows: Array) -> None:
    for row in rows:
        for column in range(len(row)):
            row[column] = 0


@kernel_helper
def _find_best_of_others(triples: Triples, descent: _Descent, depth: int) -> None:
    """Fill in `descent.best_of_others`, by summing over the others' buckets."""
    reach = descent.reach[depth]
    first_is_in = has_bit(descent.line[depth].live, (descent.seat + 1) % 3)
    second_is_in = has_bit(descent.line[depth].live, (descent.seat + 2) % 3)
    for level in descent.best_of_others:
        _clear(level)
    for first in range(reach.shape[1]):
        if not reach[0, first]:
            continue
        for second in range(reach.shape[1]):
            both = reach[0, first] * reach[1, second]
            if not both:
                continue
            first_level = triples.bucket_level[first] + 1 if first_is_in else 0
            second_level = triples.bucket_level[second] + 1 if second_is_in else 0
            best = max(first_level, second_level)
            holders = (1 if first_level == best else 0) | (2 if second_level == best else 0)
            sums = descent.best_of_others[best, holders]
            dealt = triples.probability[first, second]
            for held in range(len(sums)):
                sums[held] += both * dealt[held]
            descent.work[0] += len(sums)


@kernel_helper
def _settle(game: MultiwayGame, triples: Triples, descent: _Descent, depth: int) -> None:
    """Add up what the responder takes at a showdown. The inner loop has no branches, for speed."""
    seat = descent.seat
    values = descent.values[depth]
    won = prize(game, descent.line, depth, seat, i64(0), i64(0))
    for holders in range(1, 4):
        tied_seats = (holders & 1) << (seat + 1) % 3 | (holders >> 1) << (seat + 2) % 3
        shared = prize(game, descent.line, depth, seat, i64(0), tied_seats)
        for level in range(len(descent.best_of_others)):
            reach = descent.best_of_others[level, holders]
            for held in range(len(reach)):
                own_level = triples.class_level[held] + 1
                chips = won * (own_level > level) + shared * (own_level == level)
                values[_VALUE, held] += reach[held] * chips
                values[_REACH, held] += reach[held]
