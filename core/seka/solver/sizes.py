"""The bet sizes that a game tree offers, and how closely it is solved."""

import re

from ...errors import InputError
from ...inputs.values import Kind, real, whole
from ..rules.moves import Move
from ..rules.position import Position
from ..rules.settings import LARGEST_BET, Rules

USUAL_SIZES = "min,max"
USUAL_TOLERANCE = 0.01
MOST_SIZES = 100
MOST_ITERATIONS = 200_000

Sizes = tuple[str, ...]


def _read_sizes(value: object) -> Sizes:
    text = ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    words = {word.strip() for word in re.split("[,+]", text.lower())}
    if len(words) > MOST_SIZES:
        raise ValueError
    amounts = sorted({whole(1, LARGEST_BET).convert(word) for word in words - {"min", "max"}})
    return (*({"min"} & words), *map(str, amounts), *({"max"} & words))


SIZES = Kind(f"up to {MOST_SIZES} of min, max and amounts, as in min,40,max", _read_sizes)
TOLERANCE = Kind("a number of chips from 1e-06 up, such as 0.01", real(1e-6, LARGEST_BET).convert)


def read_sizes(sizes: object, rules: Rules) -> Sizes:
    read: Sizes = SIZES.read("sizes", sizes)
    for size in read:
        if size.isdigit() and not rules.ante <= int(size) <= rules.largest_bet:
            raise InputError(f"sizes: {size} is not a legal bet; bets run from {rules.ante} to {rules.largest_bet}")
    return read


def amounts(sizes: Sizes, least: int, most: int) -> list[int]:
    """The sizes that are legal now. If none is, the move stays in the game at the nearest legal amount."""
    wanted = [least if size == "min" else most if size == "max" else int(size) for size in sizes]
    return sorted({each for each in wanted if least <= each <= most} or {min(max(wanted[-1], least), most)})


def offered(position: Position, sizes: Sizes) -> list[Move]:
    return [Move(move, amount) for move, span in position.legal.items() for amount in amounts(sizes, *span)]
