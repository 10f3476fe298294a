"""Golf's moves, as a player would say them."""

from ...report import Row
from ..rules.view import UNKNOWN_CARD

_WORDS = {
    "draw": "draw",
    "take": "take {card} in place of {own}",
    "keep": "keep {card} in place of {own}",
    "flip": "turn up {own}",
    "reject": "throw {card} away and turn up {own}",
}


def move_in_words(move: str, target: str | None = None, card: str | None = None) -> str:
    """`target` is the face-down card that the move names, and `card` the one on offer."""
    own = "an unknown card" if target == UNKNOWN_CARD else f"your {target}"
    return _WORDS[move].format(card=f"the {card}" if card else "it", own=own)


def rows_in_words(rows: list[Row], card: str) -> list[Row]:
    return [
        row | {"move": move_in_words(row["move"], row["target"], card), "target": None}
        for row in rows
    ]
