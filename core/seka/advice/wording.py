"""The values of a decision, in the words of one player to another."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from ...game.review import VerdictScale
from ...report import Z95, Row
from ..rules.moves import MOVE_NAMES, SIZED_MOVES, Move
from ..rules.scoring import ranking_of
from ..rules.seats import has_bit
from .spots import Spot
from .values import MoveValues

_WORDS = {"raise": "raise to", "open": "open at", "blind": "bet blind", "all-in": "go all-in"}
_LIKELY_HANDS = (0.1, 0.9)  # the quantiles between which an opponent "most likely" is
_ALMOST_AS_GOOD = 0.25  # of the cost of a mistake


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


def recommendation(values: MoveValues, scale: VerdictScale) -> str:
    """Return the best move, and how it compares with the best move of another kind."""
    best, *others = values.ranked
    advice = move_in_words(best).capitalize()
    rival = next((move for move in others if move.move != best.move), None)
    if rival is None:
        return f"{advice}. It is your only move."
    alternative = move_in_words(rival)
    lead, error = values.of(best, rival)
    if lead <= Z95 * error:
        return f"{advice} or {alternative}: neither is clearly better."
    if lead < _ALMOST_AS_GOOD * scale.mistake:
        return f"{advice}. To {alternative} is almost as good."
    chips = f"{lead:,.0f}" if lead >= 10 else f"{lead:.1f}"
    return f"{advice}. If you {alternative} instead, you lose {chips} chips on average."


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
