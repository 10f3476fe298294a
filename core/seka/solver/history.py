"""A heads-up history as users write it: `blind call raise=20` or `bet 10, raise 20`. Looking is implied."""

import re

from ...errors import InputError, show
from ...inputs.values import whole
from ..rules.lane_betting import BLIND, LOOK, MOVES, SIZED_MOVES
from ..rules.settings import LARGEST_BET
from .headsup import HeadsUp, Move, State
from .tree import Node


def read_history(text: str, headsup: HeadsUp) -> list[Node]:
    """Every point along the history, from the start to its end."""
    points = [Node(headsup.start, (), range(0))]

    def play(move: Move) -> None:
        points.append(Node(headsup.after(points[-1].state, move), (*points[-1].history, move), range(0)))

    text = " ".join(re.sub(r"(?<!\d),|,(?!\d)", " ", text.lower()).split())  # a comma may be inside an amount
    words = re.sub(r"\s*=\s*|(?<=[a-z]) (?:to )?(?=\d|min|max)", "=", text).split()
    for number, word in enumerate(words, 1):
        before = points[-1].state
        if before.is_over:
            raise InputError(f"move {number} of the history, {show(word)}, comes after the hand has ended")
        if before.may_blind and word != MOVES[BLIND]:
            play(Move(LOOK))
        if (move := _read_move(word, headsup.legal(points[-1].state))) is None:
            raise InputError(
                f"move {number} of the history, {show(word)}, is not legal; seat {before.seat + 1} may play "
                + _legal_in_words(headsup, before)
            )
        play(move)
    if points[-1].state.is_over:
        raise InputError("the history ends the hand, so there is no move to advise on")
    return points


def _read_move(word: str, legal: dict[int, tuple[int, int]]) -> Move | None:
    """A bet, raise or open with no amount is the smallest."""
    name, equals, written = word.partition("=")
    move = next((move for move in legal if MOVES[move] == name and move != LOOK), None)
    if move is None or (equals and move not in SIZED_MOVES):
        return None
    least, most = legal[move]
    named = {"min": least, "max": most}
    try:
        amount = named.get(written) or whole(1, LARGEST_BET).convert(written) if equals else least
    except ValueError:
        return None
    return Move(move, amount) if least <= amount <= most else None


def _legal_in_words(headsup: HeadsUp, state: State) -> str:
    words = [MOVES[BLIND]] if state.may_blind else []
    for move, (least, most) in headsup.legal(state._replace(may_blind=False)).items():
        words.append(str(Move(move, least)) + (f"..{most}" if most > least else ""))
    return ", ".join(words)
