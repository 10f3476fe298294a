"""Golf's moves and graded decisions in words."""

import re

from ...inputs.cards import JOKER, JOKER_RANK
from ...report import Row
from ..rules.view import UNKNOWN_CARD, View

_MOVES = {
    "draw": "draw",
    "take": "take {card} in place of {own}",
    "keep": "keep {card} in place of {own}",
    "flip": "turn up {own}",
    "reject": "throw {card} away and turn up {own}",
}


def card_in_words(card: str) -> str:
    """Return a card as a sentence names it: by its rank, with the joker spelled out."""
    return JOKER if card == JOKER_RANK else card


def card_with_article(card: str) -> str:
    """Return a card for a place where a rank needs no article, as in `drew 9` or `drew a joker`."""
    return f"a {JOKER}" if card == JOKER_RANK else card


def move_in_words(move: str, target: str | None = None, card: str | None = None) -> str:
    """Return a move as a phrase, such as `take the 4 in place of your 9`.

    `target` is the face-down card that the move names, and `card` is the one on offer.
    """
    own = "an unknown card" if target == UNKNOWN_CARD else f"your {card_in_words(target or '')}"
    return _MOVES[move].format(card=f"the {card_in_words(card)}" if card else "it", own=own)


def rows_in_words(rows: list[Row], card: str) -> list[Row]:
    """Return the rows of `advise` with `move` and `target` joined into one phrase."""
    return [
        row | {"move": move_in_words(row["move"], row["target"], card), "target": None}
        for row in rows
    ]


def position_code(view: View) -> str:
    """Return the `position` column of a review, such as `99/5?, drew T`.

    It gives the face-up cards, the face-down ones with `?` for each unknown, and the card on offer.
    """
    down = "".join(view.known) + "?" * view.unknown
    source = "drew" if view.drawn else "top"
    return f"{''.join(view.up)}/{down}, {source} {view.card}"


def decision_in_words(row: Row) -> str:
    """Return a row of a review as sentences: the position, the move, and any better move."""
    up, down, source, card = re.split("/|, | ", row["position"])
    held = f"{' '.join(map(card_in_words, down))} down"
    if up:
        held = f"{' '.join(map(card_in_words, up))} up and {held}"
    offer = "drew" if source == "drew" else "were offered"
    move = move_in_words(*row["move"].split())
    best = move_in_words(*row["best"].split())
    sentence = f"With {held}, you {offer} {card_with_article(card)} and chose to {move}."
    return sentence if best == move else f"{sentence} Better: {best}."
