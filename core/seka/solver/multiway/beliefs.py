"""What one seat, the *learner*, believes of the others' hands as it walks down the betting.

Both CFR (sweep.py) and the sampled best response use it. A Vector has a number for each bucket, so
the learner works on all of its possible hands at once. Vectors have no branches: a comparison gives
0 or 1 for each bucket, and is multiplied in.

The beliefs are a range for each seat, updated by Bayes' rule. Card removal comes in through the
*fit* of a range with a bucket b, which is how many times as likely the range is when another player
holds b:

    fit[b] = sum over a of range[a] * compatibility[a, b]

If a move narrows the mover's range, the fit after it divided by the fit before it is the move's
*likelihood*: how many times as likely the move is when another player holds b.

Card removal between any two players is exact. Among more it is approximate: a move changes the
mover's range, and each other player's range is then weighted by how likely the move is when that
player holds those cards.

A private show fits this model too. Its loser is out, so what the two saw does not matter
afterwards, and the winner's range is weighted by its probability of having won.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from ....engine.arrays import Array
from ....engine.dealing import draw_address, random_bits
from ....engine.numba_ext.jit import i64, kernel_helper, u64
from ....engine.numba_ext.vectors import (
    VECTOR_WIDTH,
    Vector,
    broadcast,
    load,
    positive_mask,
    store,
    vector_rows,
    vector_sum,
)
from ...rules.hand import NOBODY
from ...rules.moves import ASKER_OUT, RIVAL_OUT, SHOW, move_code
from ...rules.seats import has_bit, lowest_bit
from ...strategy import compiled_rules  # noqa: F401 (it lets kernels call the rules)
from .game import MultiwayGame, advance, capped, offer, prize, tie_factor

# The rows of a belief about one seat: its range, and the probabilities that its hand is weaker
# than each of the learner's buckets, or tied with it. The learner's own RANGE is its prior times
# the likelihoods of the others' moves. Counterfactual values leave its own moves out of that.
RANGE, WEAKER, TIED = range(3)
_BELIEF_ROWS = 3
TINY = 1e-15  # keeps divisors above zero
_NEGLIGIBLE = 1e-9  # dropped from a range, before it turns subnormal and slow
_GAUSS_POINTS = (0.21132486540518713, 0.7886751345948129)  # of two-point quadrature on [0, 1]
_ASKER_LOSES, _ASKER_WINS = range(2)  # the outcomes of a private show, as indices of moves


class DealModel(NamedTuple):
    """How buckets are dealt. The arrays by bucket are padded to VECTOR_WIDTH."""

    prior: Array  # [bucket]: the probability of being dealt it
    # [bucket, bucket]: the probability that two players hold them, over the product of the priors.
    compatibility: Array
    levels: Array  # the first bucket of each level, weakest first, and then the number of buckets

    @classmethod
    def of(cls, pair_counts: Array, level: Array) -> "DealModel":
        """Return the model, given the ways to deal each [bucket, bucket] to two players.

        The buckets must be sorted by `level`, of which the higher wins.
        """
        buckets = len(level)
        prior = pair_counts.sum(axis=1) / pair_counts.sum()
        compatibility = vector_rows(VECTOR_WIDTH)
        compatibility[:buckets, :buckets] = pair_counts / pair_counts.sum() / np.outer(prior, prior)
        levels = np.append(np.unique(level, return_index=True)[1], buckets)
        padded = np.pad(prior, (0, VECTOR_WIDTH - buckets)).astype(np.float32)
        return cls(padded, compatibility, levels)


class Traversal(NamedTuple):
    """One thread's stack for a depth-first walk of the game, as the learner sees it."""

    seat: int  # the learner
    deals: DealModel
    line: Array  # [depth]: the position record, with the fields that game.py lists
    beliefs: Array  # [depth, seat, RANGE or WEAKER or TIED, bucket]
    moves: Array  # [depth, move]: its code
    probabilities: Array  # [depth, move, bucket]: that the mover makes it with that bucket
    values: Array  # [depth, move, bucket]: the learner's net chips from there on, if it makes it
    result: Array  # [bucket]: the value at the root, once a walk is done
    scratch: Array  # [level + 1, bucket]: working space for `_complete_belief`; row 0 stays zero

    @classmethod
    def at_root(
        cls, game: MultiwayGame, deals: DealModel, seat: int, reach: Array | None = None
    ) -> "Traversal":
        """Return a new stack.

        `reach[seat, bucket]` is the probability that a seat plays to the root with that bucket.
        By default it is 1.
        """
        depths = game.max_depth + 2
        if reach is None:
            reach = np.ones((game.players, 1))
        beliefs = vector_rows(depths, game.players, _BELIEF_ROWS)
        beliefs[0] = _first_beliefs(deals, seat, reach)
        probabilities, values = vector_rows(2, depths, game.max_moves)
        return cls(
            seat=seat,
            deals=deals,
            line=np.repeat(game.root, depths),
            beliefs=beliefs,
            moves=np.zeros((depths, game.max_moves), np.int64),
            probabilities=probabilities,
            values=values,
            result=vector_rows(),
            scratch=vector_rows(VECTOR_WIDTH + 1),
        )

    @property
    def root_value(self) -> float:
        """Return the learner's mean chips from the root on, as the last walk found them."""
        return math.fsum(self.result * self.deals.prior)


def _first_beliefs(deals: DealModel, learner: int, reach: Array) -> Array:
    """Return the learner's belief about each seat at the root, as [seat, row, bucket].

    A seat's range is its prior, times its reach, times the fit of every third player's range.
    """
    ranges = deals.prior.astype(float) * reach
    ranges[learner] = deals.prior
    ranges /= ranges.sum(axis=1, keepdims=True)
    fits = (ranges[:, :, None] * deals.compatibility).sum(axis=1)  # [seat, another's bucket]
    level = np.searchsorted(deals.levels, np.arange(VECTOR_WIDTH), "right")
    beliefs = np.zeros((len(ranges), _BELIEF_ROWS, VECTOR_WIDTH))
    for seat, belief in enumerate(beliefs):
        belief[RANGE] = ranges[seat] * np.delete(fits, [seat, learner], axis=0).prod(axis=0)
        pairs = belief[RANGE, :, None] * deals.compatibility  # [its bucket, the learner's]
        total = pairs.sum(axis=0) + TINY
        belief[WEAKER] = (pairs * (level[:, None] < level)).sum(axis=0) / total
        belief[TIED] = (pairs * (level[:, None] == level)).sum(axis=0) / total
    return beliefs


@kernel_helper
def has_ended(walk: Traversal, depth: int) -> bool:
    """Return whether the betting is over, or the learner is out."""
    return walk.line[depth].seat == NOBODY or not has_bit(walk.line[depth].live, walk.seat)


@kernel_helper
def is_own_turn(walk: Traversal, depth: int) -> bool:
    """Return whether the learner is to choose a move. The outcome of its show is no choice."""
    return bool(walk.line[depth].seat == walk.seat and walk.line[depth].rival == NOBODY)


@kernel_helper
def list_options(game: MultiwayGame, walk: Traversal, depth: int, sizes_only: bool) -> int:
    """Fill in the walk's `moves` and `probabilities` at a depth, and return the number of moves.

    They are the mover's moves as its fallback policy plays them (see `offer` for `sizes_only`). In
    a private show they are its two outcomes, whose real probabilities `move_probability` gives.
    """
    position = walk.line[depth]
    if position.rival == NOBODY:
        return offer(game, position, sizes_only, walk.moves[depth], walk.probabilities[depth])
    walk.moves[depth, _ASKER_LOSES] = move_code(SHOW, ASKER_OUT)
    walk.moves[depth, _ASKER_WINS] = move_code(SHOW, RIVAL_OUT)
    store(walk.probabilities[depth, _ASKER_LOSES], broadcast(0.5))
    store(walk.probabilities[depth, _ASKER_WINS], broadcast(0.5))
    return 2


@kernel_helper
def terminal_values(game: MultiwayGame, walk: Traversal, depth: int) -> Vector:
    """Return the learner's expected winnings at a terminal node, for each bucket.

    Side pots are valued one at a time, lowest first. A pot's size is what the learner would stop
    winning if the players who are all in at that level had stronger hands.
    """
    position = walk.line[depth]
    contenders = position.live
    value = broadcast(0)
    chips = 0  # in this pot and those above it
    if has_bit(contenders, walk.seat):
        chips = prize(game, walk.line, depth, walk.seat, i64(0), i64(0))
    while chips:
        remaining = contenders & ~capped(game, position, contenders)  # those in the next pot
        chips_above = 0
        if has_bit(remaining, walk.seat):
            stronger = position.live & ~remaining
            chips_above = prize(game, walk.line, depth, walk.seat, stronger, i64(0))
        value += _share_of_pot(game, walk, depth, contenders) * (chips - chips_above)
        chips = chips_above
        contenders = remaining
    return value


@kernel_helper
def _share_of_pot(game: MultiwayGame, walk: Traversal, depth: int, contenders: int) -> Vector:
    """Return the learner's expected share of one pot, for each bucket.

    A tie with k others pays 1 / (k + 1), which is the integral of x**k from 0 to 1. So the share
    is the integral of the product of each other contender's WEAKER + x * TIED. Two-point Gaussian
    quadrature gives that exactly for up to three others, and closely for more.
    """
    low = high = broadcast(0.5)  # the two terms of the quadrature, which weigh a half each
    for other in range(game.players):
        if other != walk.seat and has_bit(contenders, other):
            weaker = load(walk.beliefs[depth, other, WEAKER])
            tied = load(walk.beliefs[depth, other, TIED])
            tied *= tie_factor(game, walk.line[depth], walk.seat, other)
            low *= weaker + tied * _GAUSS_POINTS[0]
            high *= weaker + tied * _GAUSS_POINTS[1]
    return low + high


@kernel_helper
def make_own_move(game: MultiwayGame, walk: Traversal, depth: int, move: int) -> int:
    """Go one level deeper by a move that changes no belief, and return what it costs the learner.

    `move` is an index into `walk.moves[depth]`, as it is throughout this module.
    """
    advance(game, walk.line, depth, walk.moves[depth, move])
    for seat in range(game.players):
        if has_bit(walk.line[depth + 1].live, seat):
            for row in range(_BELIEF_ROWS):
                store(walk.beliefs[depth + 1, seat, row], load(walk.beliefs[depth, seat, row]))
    return int(walk.line[depth + 1].paid[walk.seat] - walk.line[depth].paid[walk.seat])


@kernel_helper
def averaged_if_blind(walk: Traversal, depth: int, value: Vector) -> Vector:
    """Return the values by bucket or, if the mover has not seen its cards, their mean in each."""
    if walk.line[depth].blind:
        return broadcast(vector_sum(value * load(walk.deals.prior)))
    return value


@kernel_helper
def movers_range(walk: Traversal, depth: int) -> tuple[Vector, Vector]:
    """Scale the mover's range to sum to 1. Return it, and its fit with each bucket."""
    row = walk.beliefs[depth, walk.line[depth].seat, RANGE]
    scaled = load(row) / (vector_sum(load(row)) + TINY)
    store(row, scaled)
    return scaled, _fit(walk.deals, row) + TINY


@kernel_helper
def _fit(deals: DealModel, hand_range: Array) -> Vector:
    """Return the fit of a range with each bucket. Only the buckets in the range cost any time."""
    fit = broadcast(0)
    buckets = positive_mask(load(hand_range))
    while buckets:
        bucket = u64(lowest_bit(buckets))
        buckets &= buckets - 1
        fit += load(deals.compatibility[bucket]) * hand_range[bucket]
    return fit


@kernel_helper
def move_probability(walk: Traversal, depth: int, move: int, joint: Vector) -> float:
    """Return the probability of another seat's move, or of a show's outcome.

    `joint` is the probability that the mover holds each bucket and makes the move.

    A show that the learner loses wins it nothing more. So in its own show the win counts as
    certain here, and the likelihood that `observe` returns is the real probability of that win.
    """
    position = walk.line[depth]
    if position.rival == NOBODY:
        return float(vector_sum(joint))
    if walk.seat == position.seat or walk.seat == position.rival:
        learner_wins = (walk.seat == position.seat) == (move == _ASKER_WINS)
        return 1.0 if learner_wins else 0.0
    asker = load(walk.beliefs[depth, position.seat, RANGE])
    beats_rival = load(walk.beliefs[depth, position.rival, WEAKER])
    asker_wins = float(vector_sum(asker * beats_rival) / (vector_sum(asker) + TINY))
    return min(asker_wins, 1.0) if move == _ASKER_WINS else max(1 - asker_wins, 0.0)


@kernel_helper
def observe(
    game: MultiwayGame, walk: Traversal, depth: int, move: int, joint: Vector, fit: Vector
) -> Vector:
    """Make another seat's move, or a show's outcome, and update the beliefs.

    `joint` is as in `move_probability`, and `fit` comes from `movers_range`. Return the move's
    likelihood for each of the learner's buckets.
    """
    if walk.line[depth].rival != NOBODY:
        return _observe_show(game, walk, depth, move)
    advance(game, walk.line, depth, walk.moves[depth, move])
    mover = walk.line[depth].seat
    before = walk.beliefs[depth]
    after = walk.beliefs[depth + 1]
    narrowed = joint / vector_sum(joint)
    store(after[mover, RANGE], narrowed * (narrowed > _NEGLIGIBLE))
    if has_bit(walk.line[depth + 1].live, mover):  # a seat that is out needs no WEAKER or TIED
        likelihood = _complete_belief(walk.deals, after[mover], walk.scratch) / fit
    else:
        likelihood = _fit(walk.deals, after[mover, RANGE]) / fit
    for seat in range(game.players):
        if seat != mover and has_bit(walk.line[depth].live, seat):
            store(after[seat, RANGE], load(before[seat, RANGE]) * likelihood)
            store(after[seat, WEAKER], load(before[seat, WEAKER]))
            store(after[seat, TIED], load(before[seat, TIED]))
    return likelihood


@kernel_helper
def _observe_show(game: MultiwayGame, walk: Traversal, depth: int, outcome: int) -> Vector:
    """Do as `observe` does, for the outcome of a private show. The asker loses a tie."""
    position = walk.line[depth]
    asker_wins = outcome == _ASKER_WINS
    winner = position.seat if asker_wins else position.rival
    loser = position.rival if asker_wins else position.seat
    wins = load(walk.beliefs[depth, loser, WEAKER])  # by bucket: the probability of beating it
    if not asker_wins:
        wins += load(walk.beliefs[depth, loser, TIED])
    make_own_move(game, walk, depth, outcome)
    belief = walk.beliefs[depth + 1, winner]
    narrowed = load(belief[RANGE]) * wins
    if winner == walk.seat:
        store(belief[RANGE], narrowed)
        return wins
    narrowed = narrowed / (vector_sum(narrowed) + TINY)
    store(belief[RANGE], narrowed * (narrowed > _NEGLIGIBLE))
    _complete_belief(walk.deals, belief, walk.scratch)
    return broadcast(1)


@kernel_helper
def _complete_belief(deals: DealModel, belief: Array, fit_below: Array) -> Vector:
    """Work out a belief's WEAKER and TIED from its RANGE, and return the fit of that range.

    `fit_below[level]` becomes the fit of the part of the range that is under that level. For a
    bucket of that level, dividing it by the whole fit gives the probability of a weaker hand.
    """
    fit = broadcast(0)
    for level in range(len(deals.levels) - 1):
        for bucket in range(u64(deals.levels[level]), u64(deals.levels[level + 1])):
            if belief[RANGE, bucket]:
                fit += load(deals.compatibility[bucket]) * belief[RANGE, bucket]
        store(fit_below[level + 1], fit)
    for level in range(len(deals.levels) - 1):
        for bucket in range(u64(deals.levels[level]), u64(deals.levels[level + 1])):
            belief[WEAKER, bucket] = fit_below[level, bucket]
            belief[TIED, bucket] = fit_below[level + 1, bucket]  # weaker or tied, so far
    scale = broadcast(1) / (fit + TINY)
    store(belief[TIED], (load(belief[TIED]) - load(belief[WEAKER])) * scale)
    store(belief[WEAKER], load(belief[WEAKER]) * scale)
    return fit


@kernel_helper
def uniform(key: Any) -> float:
    """Return a number from 0 up to 1, made of the top 53 bits of a random key."""
    return float(key >> u64(11)) / 2.0**53


@kernel_helper
def key_after(key: Any, move: int) -> Any:
    """Return the random key after another seat's move.

    The learner's own moves leave the key alone, so that they are compared on the same samples.
    """
    return random_bits(key, draw_address(0, 0, move))
