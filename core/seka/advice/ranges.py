"""What the moves of a deal tell of each player's cards. A `line` is every position so far."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import pairwise
from math import log
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ..rules import betting
from ..rules.hand import NOBODY
from ..rules.moves import BET, FOLD, LOOK, MOVE_NAMES, RAISE, SIZED_MOVES, Move, Step
from ..rules.position import Position
from ..rules.scoring import ranking_of
from ..rules.seats import bit_count
from ..solver.subgames import resolve_subgame
from ..strategy.bet_sizes import BetSizes, legal_amounts
from ..strategy.probabilities import move_probabilities
from ..strategy.tabular import AnyPolicy

_SLIP = 0.003  # how often a player is taken to make a move that their strategy does not
_USED = 0.01  # a size that is played less often says little of who plays it
_NEAR = 1.5  # an amount within this ratio of a size that is used is read as that
_VISITS, _MAX_SOLVES = 70_000, 4
_MAX_SOLVED = 6  # players still in


class RangeEstimate(NamedTuple):
    reach: Array  # [hand]: the chance that the seat's strategy would have played its part
    surprise: str | None  # the first move that it would not make with any hand that it could hold


def is_solvable(position: Position) -> bool:
    return not position.hand.invited and bit_count(position.hand.live) <= _MAX_SOLVED


def moves_of(line: Sequence[Position]) -> Iterator[tuple[Position, Step]]:
    """Those of the last deal's betting."""
    for before, after in pairwise(line):
        if before.hand.replay == line[-1].hand.replay and not before.hand.invited:
            yield before, after.steps[-1]


def _odds(
    play: AnyPolicy, before: Position, played: Move, sizes: BetSizes, hands: Array
) -> dict[Move, Array]:
    """Any amount stands for the sizes and the amount that was played."""
    return move_probabilities(
        play, before, hands, lambda *span: legal_amounts((*sizes, str(played.amount)), *span)
    )


def read_strictly(
    line: Sequence[Position], seat: int, play: AnyPolicy, sizes: BetSizes, possible: Array
) -> RangeEstimate:
    dealt = ranking_of(line[0].rules).deck.dealt
    hands, reach, surprise = np.flatnonzero(dealt), dealt.astype(float), None
    for before, step in moves_of(line):
        if step.seat == seat and not surprise:
            odds = _odds(play, before, step.as_move, sizes, hands)
            made = [
                move for move, chance in odds.items() if (chance * (reach * possible)[hands]).any()
            ]
            surprise = None if step.as_move in made else _surprise(before, step.as_move, made)
            reach[hands] *= odds.get(step.as_move, 0)
    return RangeEstimate(reach, surprise)


def _surprise(before: Position, played: Move, made: list[Move]) -> str:
    where = f"after '{before.history_text}'" if before.history_text else "at the start"
    names = list(map(str, made))
    instead = "looks at its cards" if names == [MOVE_NAMES[LOOK]] else f"plays {', '.join(names)}"
    return f"would never play {played} {where}; there it {instead}"


def read_loosely(
    line: Sequence[Position],
    plays: Mapping[int, AnyPolicy],
    adapting: Collection[int],
    sizes: BetSizes,
) -> Array:
    """[seat, hand]: like a `reach`, but never 0, as it allows for other amounts and for slips.

    Where an `adapting` seat bets far from its sizes, the game is solved from there with that amount as its only
    one, to learn which hands a good player would bet it with.
    """
    ranking, plays, solves = ranking_of(line[0].rules), dict(plays), 0
    hands, reach = (
        np.flatnonzero(ranking.deck.dealt),
        np.ones((line[0].hand.players, 1)) * ranking.deck.dealt,
    )
    beats = np.array([each.beats for each in ranking.holdings])[ranking.holding[hands]]
    for before, step in moves_of(line):
        if before.may_blind:
            continue
        played, held = step.as_move, reach[step.seat, hands]
        odds = _odds(plays[step.seat], before, played, sizes, hands)
        used = [
            move for move, chance in odds.items() if (chance * held).sum() >= _USED * held.sum()
        ]
        near = [
            size
            for move, size in used
            if move == played.move and size / _NEAR <= played.amount <= size * _NEAR
        ]
        if (
            played.move in SIZED_MOVES
            and not near
            and step.seat in adapting
            and solves < _MAX_SOLVES
            and is_solvable(before)
        ):
            plays |= dict.fromkeys(
                adapting, resolve_subgame(before, reach, (str(played.amount),), _VISITS)
            )
            odds, solves = _odds(plays[step.seat], before, played, sizes, hands), solves + 1
        slip = _slip(before, played, beats)
        held *= _nearest_odds(odds, played) + _SLIP * slip / slip.mean()
        reach[step.seat, hands] = held / held.max()
    return reach


def _nearest_odds(odds: dict[Move, Array], played: Move) -> Array | float:
    """An amount between two of the strategy's is read as partly each, by its ratio to them."""
    sizes = [amount for move, amount in odds if move == played.move]
    if played in odds or not sizes:
        return odds.get(played, 0.0)
    lower = max((size for size in sizes if size < played.amount), default=min(sizes))
    upper = min((size for size in sizes if size > played.amount), default=max(sizes))
    part = log(played.amount / lower) / log(upper / lower) if upper > lower else 0.0
    return (1 - part) * odds[Move(played.move, lower)] + part * odds[Move(played.move, upper)]


def _slip(before: Position, played: Move, beats: Array) -> Array:
    """Who makes a move that no strategy explains: mostly a weak hand if it folds, and a strong one if it raises."""
    raises = played.move in (BET, RAISE) or played.amount > before.hand.bet
    return np.asarray(0.05 + (1 - beats if played.move == FOLD else beats ** (4 if raises else 2)))


def shows_in(line: Sequence[Position]) -> Array:
    """As in `deals.Known`. Between equal hands, the seat that asked goes out."""
    shows = []
    for before, step in moves_of(line):
        if step.loser != NOBODY:
            rival = betting.show_rival(before.hand)
            shows.append((step.seat, rival, 1) if step.loser == rival else (rival, step.seat, 0))
    return np.array(shows, np.int64).reshape(-1, 3)
