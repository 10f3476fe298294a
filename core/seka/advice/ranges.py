"""What the moves of a deal reveal about each player's cards.

A range is found by Bayes' rule: each hand is weighted by the probability that the player would have
made their moves with it. A *strict* range takes the player's strategy at its word. A *loose* one
also allows for other amounts and for slips, so it fits any history. A `line` is every position of
the hand so far.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from itertools import pairwise
from math import log, log2
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ..rules import betting
from ..rules.hand import NOBODY
from ..rules.moves import BET, FOLD, RAISE, SIZED_MOVES, Move, Step
from ..rules.position import Position
from ..rules.scoring import ranking_of
from ..rules.seats import bit_count
from ..solver.subgames import resolve_subgame
from ..strategy.bet_sizes import BetSizes, legal_amounts
from ..strategy.probabilities import move_probabilities
from ..strategy.tabular import AnyPolicy

_SLIP = 0.003  # how often a player is assumed to make a move that their strategy does not
_SLIP_FLOOR = 0.05  # the weight of a slip with the least likely hand; the likeliest adds 1
_STAY_POWER = 2  # a slip's weight rises as this power of the share of hands that a hand beats
_RAISE_POWER = 4  # likewise, for a slip that raises
_MIN_USE = 0.01  # a size that is played less often says little about who plays it
_NEAR_RATIO = 1.5  # an amount this close to a size that is used is read as that size

_RESOLVE_VISITS = 70_000
_MAX_RESOLVES = 4  # for one history
_MAX_RESOLVED_PLAYERS = 6  # still in the hand


class RangeEstimate(NamedTuple):
    """One seat's strict range."""

    reach: Array  # [hand]: the probability that the seat's strategy would have made its moves
    slip: str | None  # the first move that it would make with no possible hand, and when it came


def is_solvable(position: Position) -> bool:
    """Return whether the subgame that starts at a position can be re-solved."""
    return not position.hand.invited and bit_count(position.hand.live) <= _MAX_RESOLVED_PLAYERS


def moves_of(line: Sequence[Position]) -> Iterator[tuple[Position, Step]]:
    """Yield each move of the last deal's betting, with the position in which it was made."""
    for before, after in pairwise(line):
        if before.hand.replay == line[-1].hand.replay and not before.hand.invited:
            yield before, after.steps[-1]


def _probabilities(
    policy: AnyPolicy, before: Position, played: Move, sizes: BetSizes, hands: Array
) -> dict[Move, Array]:
    """Return each move's probability by hand.

    A policy that bets any amount chooses among the sizes and the amount that was played.
    """
    amounts = partial(legal_amounts, (*sizes, str(played.amount)))
    return move_probabilities(policy, before, hands, amounts)


def strict_range(
    line: Sequence[Position], seat: int, policy: AnyPolicy, sizes: BetSizes, possible: Array
) -> RangeEstimate:
    """Return a seat's range if it follows a policy. `possible[hand]` is whether it can hold it."""
    dealt = ranking_of(line[0].rules).deck.dealt
    hands = np.flatnonzero(dealt)
    reach = dealt.astype(float)
    for before, step in moves_of(line):
        if step.seat != seat:
            continue
        played = step.as_move
        by_move = _probabilities(policy, before, played, sizes, hands)
        held = (reach * possible)[hands]
        probability = by_move.get(played, 0)
        reach[hands] *= probability
        if not (probability * held).any():
            when = f"after '{before.history_text}'" if before.history_text else "at the start"
            return RangeEstimate(reach, f"{played} {when}")
    return RangeEstimate(reach, None)


def loose_ranges(
    line: Sequence[Position],
    policies: Mapping[int, AnyPolicy],
    adapting: Collection[int],
    sizes: BetSizes,
) -> Array:
    """Return [seat, hand]: each seat's range, in which no hand that can be dealt has weight 0.

    Where an `adapting` seat bets far from its own sizes, the subgame is re-solved with that amount
    as its only size, to learn which hands a good player would bet it with. That needs every seat's
    range at that point, so all are found together. Any other seat's bet is read as its nearest
    size, and as a stronger hand's if it exceeds all of the seat's sizes.
    """
    ranking = ranking_of(line[0].rules)
    hands = np.flatnonzero(ranking.deck.dealt)
    beats = np.array([holding.beats for holding in ranking.holdings])[ranking.holding[hands]]
    reach = np.ones((line[0].hand.players, 1)) * ranking.deck.dealt
    policies = dict(policies)
    resolves = 0
    for before, step in moves_of(line):
        if before.may_blind:  # a move made without looking reveals nothing
            continue
        played = step.as_move
        held = reach[step.seat, hands]
        by_move = _probabilities(policies[step.seat], before, played, sizes, hands)
        may_resolve = step.seat in adapting and resolves < _MAX_RESOLVES and is_solvable(before)
        if may_resolve and _is_unfamiliar_amount(played, by_move, held):
            resolved = resolve_subgame(before, reach, (str(played.amount),), _RESOLVE_VISITS)
            resolves += 1
            policies |= dict.fromkeys(adapting, resolved)
            by_move = _probabilities(resolved, before, played, sizes, hands)
        explained = _translated_probability(by_move, played)
        if step.seat not in adapting:
            explained = explained * _oversize_weights(by_move, played, beats)
        slip = _slip_weights(before, played, beats)
        held *= explained + _SLIP * slip / slip.mean()
        reach[step.seat, hands] = held / held.max()
    return reach


def _is_unfamiliar_amount(played: Move, by_move: dict[Move, Array], held: Array) -> bool:
    """Return whether a move's amount is far from all that the policy uses with the range `held`."""
    if played.move not in SIZED_MOVES:
        return False
    for (move, size), probability in by_move.items():
        is_used = (probability * held).sum() >= _MIN_USE * held.sum()
        is_near = size / _NEAR_RATIO <= played.amount <= size * _NEAR_RATIO
        if move == played.move and is_used and is_near:
            return False
    return True


def _translated_probability(by_move: dict[Move, Array], played: Move) -> Array | float:
    """Return a move's probability by hand, after action translation.

    An amount between two of the policy's sizes is read as partly each, by its ratios to them.
    """
    sizes = [amount for move, amount in by_move if move == played.move]
    if played in by_move or not sizes:
        return by_move.get(played, 0.0)
    lower = max((size for size in sizes if size < played.amount), default=min(sizes))
    upper = min((size for size in sizes if size > played.amount), default=max(sizes))
    upper_share = log(played.amount / lower) / log(upper / lower) if upper > lower else 0.0
    as_lower = by_move[Move(played.move, lower)]
    as_upper = by_move[Move(played.move, upper)]
    return (1 - upper_share) * as_lower + upper_share * as_upper


def _oversize_weights(by_move: dict[Move, Array], played: Move, beats: Array) -> Array | float:
    """Return [hand]: how likely it is, against others, to bet more than the policy ever does.

    Action translation alone would read the largest bet of a player who always bets the least as
    any three cards. Each doubling beyond the policy's sizes tilts the range to stronger hands, as
    far as a slip that raises does.
    """
    sizes = [amount for move, amount in by_move if move == played.move]
    if not sizes or played.amount <= max(sizes):
        return 1.0
    doublings = log2(played.amount / max(sizes))
    return np.asarray(_SLIP_FLOOR + beats ** min(doublings, _RAISE_POWER))


def _slip_weights(before: Position, played: Move, beats: Array) -> Array:
    """Return [hand]: how likely it is, against others, to make a move that no strategy explains.

    `beats[hand]` is the share of hands that it beats. A slip that folds is mostly a weak hand's,
    one that stays in is a strong hand's, and one that raises is a still stronger one's.
    """
    if played.move == FOLD:
        return np.asarray(_SLIP_FLOOR + (1 - beats))
    raises = played.move in (BET, RAISE) or played.amount > before.hand.bet
    return np.asarray(_SLIP_FLOOR + beats ** (_RAISE_POWER if raises else _STAY_POWER))


def shows_in(line: Sequence[Position]) -> Array:
    """Return [show, 3]: each private show's winner, its loser, and the winner's least lead.

    The lead is in levels. Of equal hands the asker's is out, so only an asker must lead to win.
    """
    shows = []
    for before, step in moves_of(line):
        if step.loser != NOBODY:
            rival = betting.show_rival(before.hand)
            shows.append((step.seat, rival, 1) if step.loser == rival else (rival, step.seat, 0))
    return np.array(shows, np.int64).reshape(-1, 3)
