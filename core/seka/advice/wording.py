"""The values of a decision, as one player would tell them to another."""

from collections.abc import Iterator

import numpy as np

from ...game.review import VerdictScale
from ...report import Z95, Row
from ..rules.moves import MOVE_NAMES, SIZED_MOVES, Move
from ..rules.scoring import ranking_of
from ..rules.seats import has_bit
from .opponents import caveats
from .spots import Spot
from .values import MoveValues

_WORDS = {"raise": "raise to", "open": "open at", "blind": "bet blind", "all-in": "go all-in"}
_USUAL = (0.1, 0.9)  # the middle of an opponent's hands


def move_name_in_words(name: str, amount: object = None) -> str:
    return _WORDS.get(name, name) + f" {amount}" * bool(amount)


def move_in_words(move: Move) -> str:
    return move_name_in_words(MOVE_NAMES[move.move], move.move in SIZED_MOVES and move.amount)


def rows_in_words(rows: list[Row]) -> list[Row]:
    return [
        row | {"move": move_name_in_words(row["move"], row["target"]), "target": None}
        for row in rows
    ]


def decision_in_words(row: Row) -> str:
    """A decision of a review."""
    move, best = (move_name_in_words(*row[name].split("=")) for name in ("move", "best"))
    position = row["position"].replace("unseen", "Cards unseen")
    return f"{position}: you chose to {move}." + f" Better: {best}." * (best != move)


def recommendation(values: MoveValues, scale: VerdictScale) -> str:
    """The best move, and how it compares with the best of another kind."""
    best, *others = values.ranked
    verdict = f"{move_in_words(best).capitalize()}."
    if (rival := next((each for each in others if each.move != best.move), None)) is None:
        return f"{verdict} It is your only move."
    lead, error = values.of(best, rival)
    if lead <= Z95 * error:
        return f"{move_in_words(best).capitalize()} or {move_in_words(rival)}: neither is clearly better."
    if lead < scale.mistake / 4:
        return f"{verdict} To {move_in_words(rival)} is almost as good."
    return (
        f"{verdict} If you {move_in_words(rival)} instead, you "
        f"lose {lead:,.{0 if lead >= 10 else 1}f} chips on average."
    )


def uncertainty_notes(spot: Spot, values: MoveValues, cure: str = "") -> Iterator[str]:
    if thin := next(filter(values.is_undersampled, values.ranked), None):
        value, error = values.of(thin)
        yield (
            f"The sample is too thin to settle your later moves, so ± is a range: "
            f"{value - Z95 * error:z.1f} to {value + Z95 * error:z.1f} if you {move_in_words(thin)}.{cure}"
        )
    yield from caveats(spot.fallback_share(values.turns, values.fallback_turns), values.foresight)


def opponents_in_brief(spot: Spot, values: MoveValues) -> Iterator[Row]:
    """A column for each seat that is still in, once the player has cards to compare."""
    hand, ranking = spot.position.hand, ranking_of(spot.position.rules)
    if spot.cards is None:
        return
    usual, stronger = {"opponent": "most likely has"}, {"opponent": "beats you"}
    for seat in (each for each in spot.opponents if has_bit(hand.live, each)):
        chances, title = values.holdings[seat], f"seat {seat + 1}"
        ends = [ranking.holdings[end] for end in np.searchsorted(chances.cumsum(), _USUAL)]
        usual[title] = " to ".join(
            dict.fromkeys("trips" if end.kind == "trips" else str(end.points) for end in ends)
        )
        stronger[title] = (
            f"{chances[ranking.level_of_holding > ranking.level[spot.cards]].sum():.0%}"
        )
    yield from (usual, stronger)
