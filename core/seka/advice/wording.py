"""The values of a decision, in the words of one player to another."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from ...report import Z95, Row
from ..rules.moves import FOLD, MOVE_NAMES, SIZED_MOVES, Move
from ..rules.scoring import ranking_of
from ..rules.seats import has_bit
from .grading import verdict_scale
from .spots import Spot
from .values import MoveValues

_WORDS = {"raise": "raise to", "open": "open at", "blind": "bet blind", "all-in": "go all-in"}
_LIKELY_HANDS = (0.1, 0.9)  # the quantiles between which an opponent "most likely" is
_ALMOST_AS_GOOD = 0.25  # of the cost of a mistake

# The shares of all hands that a hand beats.
_WEAK_HAND = 0.7  # below this, a player is always tempted to fold
_STRONG_HAND = 0.9  # from this, a player folds only if it costs next to nothing


def move_name_in_words(name: str, amount: object = None) -> str:
    """Return a move as people say it, such as "raise to 40"."""
    words = _WORDS.get(name, name)
    return f"{words} {amount}" if amount else words


def move_in_words(move: Move) -> str:
    """Return a move as people say it, with its amount if the player chooses one."""
    amount = move.amount if move.move in SIZED_MOVES else None
    return move_name_in_words(MOVE_NAMES[move.move], amount)


def notable_moves(values: MoveValues) -> list[Move]:
    """Return the moves worth showing, best first: of each kind the best, smallest and largest."""
    by_kind = defaultdict(list)
    for move in values.ranked:
        by_kind[move.move].append(move)
    notable = {move for alike in by_kind.values() for move in (alike[0], min(alike), max(alike))}
    return [move for move in values.ranked if move in notable]


def decision_in_words(row: Row) -> str:
    """Return a row of a review as a sentence or two."""
    move = move_name_in_words(*row["move"].split("="))
    best = move_name_in_words(*row["best"].split("="))
    position = row["position"].replace("unseen", "Cards unseen")
    chosen = f"{position}: you chose to {move}."
    return chosen if best == move else f"{chosen} Better: {best}."


def recommendation(spot: Spot, values: MoveValues) -> str:
    """Return the best move, and how it compares with the runner-up."""
    best = values.ranked[0]
    advice = move_in_words(best).capitalize()
    if len(values.moves) == 1:
        return f"{advice}. It is your only move."
    rival = _runner_up(spot, values)
    if rival is None:
        return f"{advice}. Your hand is too good to fold."
    scale = verdict_scale(spot.position.rules)
    alternative = move_in_words(rival)
    lead, error = values.of(best, rival)
    if lead <= Z95 * error:
        return f"{advice} or {alternative}: neither is clearly better."
    if lead < _ALMOST_AS_GOOD * scale.mistake:
        return f"{advice}. To {alternative} is almost as good."
    chips = f"{lead:,.0f}" if lead >= 10 else f"{lead:.1f}"
    return f"{advice}. If you {alternative} instead, you lose {chips} chips on average."


def _runner_up(spot: Spot, values: MoveValues) -> Move | None:
    """Return the best other move that somebody might make, or None if there is no such move.

    A move of another kind is preferred to the smallest or largest amount of the best one.
    """
    best, *others = notable_moves(values)
    if not _might_fold(spot, values):
        others = [move for move in others if move.move != FOLD]
    other_kinds = [move for move in others if move.move != best.move]
    return next(iter(other_kinds or others), None)


def _might_fold(spot: Spot, values: MoveValues) -> bool:
    """Return whether a player would consider folding.

    They would if it is no blunder, or their hand is weak. With a middling hand they would if
    somebody has bet more than the ante.
    """
    position = spot.position
    value, _ = values.of(values.ranked[0])  # a fold is worth 0
    if spot.cards is None or value < verdict_scale(position.rules).blunder:
        return True
    ranking = ranking_of(position.rules)
    beats = ranking.holdings[ranking.holding[spot.cards]].beats
    if beats >= _STRONG_HAND:
        return False
    return beats < _WEAK_HAND or position.hand.bet > position.rules.ante


def opponents_in_brief(spot: Spot, values: MoveValues) -> Iterator[Row]:
    """Yield a table with a column for each opponent still in, once the player has looked."""
    if spot.cards is None:
        return
    ranking = ranking_of(spot.position.rules)
    is_stronger = ranking.level_of_holding > ranking.level[spot.cards]
    likely = {"opponent": "most likely has"}
    stronger = {"opponent": "beats you"}
    for seat in spot.opponents:
        if not has_bit(spot.position.hand.live, seat):
            continue
        probabilities = values.holdings[seat]
        ends = []
        for index in np.searchsorted(probabilities.cumsum(), _LIKELY_HANDS):
            holding = ranking.holdings[index]
            ends.append("trips" if holding.kind == "trips" else str(holding.points))
        likely[f"seat {seat + 1}"] = " to ".join(dict.fromkeys(ends))
        stronger[f"seat {seat + 1}"] = f"{probabilities[is_stronger].sum():.0%}"
    yield likely
    yield stronger
