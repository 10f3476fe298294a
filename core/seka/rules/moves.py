"""Seka's moves by number."""

# A strategy's table holds those below 8, in three bits. Released checkpoints depend on their numbers.
SHOW, FOLD, BLIND, BET, CALL, RAISE, OPEN, LOOK, ALL_IN, JOIN, DECLINE = range(11)
NAMES = ("show", "fold", "blind", "bet", "call", "raise", "open", "look", "all-in", "join", "decline")
NUMBERS = {name: move for move, name in enumerate(NAMES)}
SIZED = (BET, RAISE, OPEN)

_LISTED = (FOLD, BLIND, BET, CALL, RAISE, OPEN, SHOW, LOOK, ALL_IN, JOIN, DECLINE)


def listed(moves: int) -> list[int]:
    """The moves of a mask, in the order in which people are shown them."""
    return [move for move in _LISTED if moves >> move & 1]
