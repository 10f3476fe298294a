"""Reading the move that a person types at `play`'s prompt. It takes the words of any history."""

import re

from ...errors import InputError, brief_repr
from ...game.play import complete_word
from ..rules.entries import MOVES, Entry, read_entries
from ..rules.legality import NamedMove
from ..rules.moves import BET, MOVE_NAMES, SIZED_MOVES
from ..rules.position import Position
from ..rules.state import State, position_of
from ..rules.words import CHECK, WRITER, meaning_of, spellings, word_key
from ..rules.written_moves import move_meant, read_move, why_wrong_price
from .wording import move_name_in_words

# One word and any amount, as in "r", "r40", "rai to 40" or "rmax". Either may be missing.
_SHORT_FORM = re.compile(r"([^\W\d]*?|all-\w*)[ =]*((?:to |at )?(?:\d.*|min|max))?")


def read_typed_move(text: str, state: State) -> NamedMove:
    """Return the legal move that was typed, or raise an InputError.

    The first letters of a move are enough, and a number alone bets it or raises to it. A betting
    move in place of a blind implies a look.
    """
    position = position_of(state)
    entry = _only_entry(_completed(text, position), text)
    move = move_meant(entry.meaning, position)
    if move not in position.legal:
        position = position.after_looking
    if move not in position.legal:
        raise _no_such_move(text)
    name = MOVE_NAMES[move]
    legal = read_move(entry, position)
    if legal:
        return (name, legal.amount) if move in SIZED_MOVES else name
    if move not in SIZED_MOVES:
        price = why_wrong_price(entry, position)
        raise InputError(price.capitalize() if price else "It takes no amount")
    least, most = position.amount_range(move)
    larger = f", or any amount up to {most}" if most > least else ""
    raise InputError(f"You can {move_name_in_words(name, least)}{larger}")


def _completed(text: str, position: Position) -> str:
    """Return the text with its move spelled out, if it has only the first letters or an amount."""
    short_form = _SHORT_FORM.fullmatch(text)
    if not short_form or meaning_of(text) in MOVES:
        return text
    typed = word_key(short_form[1])
    amount = short_form[2] or ""
    looked = position.after_looking
    if not typed:
        return f"{'bet' if BET in looked.legal else 'raise'} {amount}"
    if meaning_of(typed) in MOVES | {CHECK}:
        return text
    # A move's own name comes before its other words, and a blind or look before a betting move.
    moves_in_order = [looked.legal] if amount else []
    moves_in_order += [position.legal, looked.legal]
    for legal in moves_in_order:
        names = [MOVE_NAMES[move] for move in legal]
        if any(name.startswith(short_form[1]) for name in names):
            return f"{complete_word(short_form[1], names)} {amount}"
    fitting = {
        MOVE_NAMES[move_meant(meaning, position)]
        for meaning in MOVES
        if any(word.startswith(typed) for word in _cyrillic_words(meaning))
    }
    names = [MOVE_NAMES[move] for move in position.legal | looked.legal]
    names = [name for name in names if name in fitting]
    if len(names) > 1:
        raise InputError(f"{brief_repr(typed)} could be {' or '.join(names)}")
    return f"{names[0]} {amount}" if names else text


def _cyrillic_words(meaning: str) -> list[str]:
    """Return a move's Russian and Ukrainian words, without phrases that start as other moves do."""
    return [word for word in spellings(meaning) if not word.isascii() and " " not in word]


def _only_entry(completed: str, typed: str) -> Entry:
    """Return the one move in a text. `typed` is that text as the person typed it."""
    if meaning_of(completed) == CHECK:
        raise InputError("Nobody may check in Seka")
    try:
        entries = read_entries(completed)
    except InputError:
        raise _no_such_move(typed) from None
    if len(entries) != 1 or entries[0].meaning not in MOVES:
        raise _no_such_move(typed)
    if entries[0].name not in ("", WRITER) or entries[0].cards:
        raise _no_such_move(typed)
    return entries[0]


def _no_such_move(text: str) -> InputError:
    return InputError(f"{brief_repr(text)} is not a move that you can make now")
