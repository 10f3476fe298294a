"""What the moves of a deal tell of each player's cards. A `line` is every position so far."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import pairwise
from math import log
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ..rules import betting
from ..rules.hand import NOBODY
from ..rules.moves import BET, FOLD, LOOK, NAMES, RAISE, SIZED, Move, Step
from ..rules.position import Position
from ..rules.scoring import ranking_of
from ..rules.seats import count
from ..solver.sizes import Sizes, amounts
from ..solver.solving import solve_from
from ..strategy.odds import move_odds
from ..strategy.tabulated import Play

_SLIP = 0.003  # how often a player is taken to make a move that their strategy does not
_USED = 0.01  # a size that is played less often says little of who plays it
_NEAR = 1.5  # an amount within this ratio of a size that is used is read as that
_VISITS, _MOST_SOLVES = 70_000, 4
_MOST_SOLVED = 6  # players still in


class Reading(NamedTuple):
    reach: Array  # [hand]: the chance that the seat's strategy would have played its part
    surprise: str | None  # the first move that it would not make with any hand that it could hold


def is_solvable(position: Position) -> bool:
    return not position.hand.invited and count(position.hand.live) <= _MOST_SOLVED


def moves_of(line: Sequence[Position]) -> Iterator[tuple[Position, Step]]:
    """Those of the last deal's betting."""
    for before, after in pairwise(line):
        if before.hand.replay == line[-1].hand.replay and not before.hand.invited:
            yield before, after.steps[-1]


def _odds(play: Play, before: Position, played: Move, sizes: Sizes, hands: Array) -> dict[Move, Array]:
    """Any amount stands for the sizes and the amount that was played."""
    return move_odds(play, before, hands, lambda *span: amounts((*sizes, str(played.amount)), *span))


def read_strictly(line: Sequence[Position], seat: int, play: Play, sizes: Sizes, possible: Array) -> Reading:
    dealt = ranking_of(line[0].rules).deck.dealt
    hands, reach, surprise = np.flatnonzero(dealt), dealt.astype(float), None
    for before, step in moves_of(line):
        if step.seat == seat and not surprise:
            odds = _odds(play, before, step.played, sizes, hands)
            made = [move for move, chance in odds.items() if (chance * (reach * possible)[hands]).any()]
            surprise = None if step.played in made else _surprise(before, step.played, made)
            reach[hands] *= odds.get(step.played, 0)
    return Reading(reach, surprise)


def _surprise(before: Position, played: Move, made: list[Move]) -> str:
    where = f"after '{before.told}'" if before.told else "at the start"
    names = list(map(str, made))
    instead = "looks at its cards" if names == [NAMES[LOOK]] else f"plays {', '.join(names)}"
    return f"would never play {played} {where}; there it {instead}"


def read_loosely(line: Sequence[Position], plays: Mapping[int, Play], adapting: Collection[int], sizes: Sizes) -> Array:
    """[seat, hand]: like a `reach`, but never 0, as it allows for other amounts and for slips.

    Where an `adapting` seat bets far from its sizes, the game is solved from there with that amount as its only
    one, to learn which hands a good player would bet it with.
    """
    ranking, plays, solves = ranking_of(line[0].rules), dict(plays), 0
    hands, reach = np.flatnonzero(ranking.deck.dealt), np.ones((line[0].hand.players, 1)) * ranking.deck.dealt
    beats = np.array([each.beats for each in ranking.holdings])[ranking.holding[hands]]
    for before, step in moves_of(line):
        if before.may_blind:
            continue
        played, held = step.played, reach[step.seat, hands]
        odds = _odds(plays[step.seat], before, played, sizes, hands)
        used = [move for move, chance in odds.items() if (chance * held).sum() >= _USED * held.sum()]
        near = [size for move, size in used if move == played.move and size / _NEAR <= played.amount <= size * _NEAR]
        if (
            played.move in SIZED
            and not near
            and step.seat in adapting
            and solves < _MOST_SOLVES
            and is_solvable(before)
        ):
            plays |= dict.fromkeys(adapting, solve_from(before, reach, (str(played.amount),), _VISITS))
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
            rival = betting.rival(before.hand)
            shows.append((step.seat, rival, 1) if step.loser == rival else (rival, step.seat, 0))
    return np.array(shows, np.int64).reshape(-1, 3)
