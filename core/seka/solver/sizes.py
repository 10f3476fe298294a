"""The bet sizes that a game tree offers, and how closely it is solved."""

import re
from collections.abc import Sequence
from functools import lru_cache

from ...errors import InputError
from ...inputs.values import Kind, real, whole
from ..rules.moves import LEAST, MOST, Move
from ..rules.position import Position
from ..rules.settings import LARGEST_BET, Rules
from ..strategy.choices import list_amounts

EVERY_SIZE = "any"
LARGEST_SIZE = 20  # antes, in a ladder
USUAL_SIZES = "min,max"
USUAL_TOLERANCE = 0.01
MOST_SIZES = 100
MOST_ITERATIONS = 200_000

_HALVINGS = [step / 2 for step in range(1, 2 * LARGEST_SIZE.bit_length())]

Sizes = tuple[str, ...]


def _read_sizes(value: object) -> Sizes:
    text = ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    words = {word.strip() for word in re.split("[,+]", text.lower())}
    if len(words) > MOST_SIZES:
        raise ValueError
    amounts = sorted({whole(1, LARGEST_BET).convert(word) for word in words - {"min", "max"}})
    return (*({"min"} & words), *map(str, amounts), *({"max"} & words))


def _read_size(sizes: Sizes) -> int:
    (size,) = as_numbers(sizes)
    return size


SIZES = Kind(f"up to {MOST_SIZES} of min, max and amounts, as in min,40,max", _read_sizes)
SIZE = Kind("min, max or an amount", lambda value: _read_size(_read_sizes(value)))
TOLERANCE = Kind("a number of chips from 1e-06 up, such as 0.01", real(1e-6, LARGEST_BET).convert)


def read_sizes(sizes: object, rules: Rules) -> Sizes:
    if str(sizes).strip().lower() == EVERY_SIZE:
        return ladder(rules)
    read: Sizes = SIZES.read("sizes", sizes)
    for size in read:
        if size.isdigit() and not rules.ante <= int(size) <= rules.largest_bet:
            raise InputError(f"sizes: {size} is not a legal bet; bets run from {rules.ante} to {rules.largest_bet}")
    return read


def ladder(rules: Rules, halvings: Sequence[float] = _HALVINGS, with_halves: bool = True) -> Sizes:
    """Sizes that stand for every amount. What matters most is how many doublings a bet leaves, so each is just over
    the largest bet halved so many times. `with_halves` adds the largest amounts that leave one, two and three.
    """
    top = min(rules.largest_bet, LARGEST_SIZE * rules.ante)
    rungs = {int(top / 2**times) + 1 for times in halvings}
    rungs |= {rules.largest_bet // times for times in (2, 4, 8) if with_halves}
    between = sorted(each for each in rungs if rules.ante < each < top)
    return ("min", *map(str, between), "max" if top == rules.largest_bet else str(top))


def amounts(sizes: Sizes, least: int, most: int) -> list[int]:
    listed = [0] * len(sizes)
    return listed[: list_amounts(as_numbers(sizes), least, most, listed)]


@lru_cache(maxsize=256)
def as_numbers(sizes: Sizes) -> list[int]:
    return sorted(LEAST if size == "min" else MOST if size == "max" else int(size) for size in sizes)


def offered(position: Position, sizes: Sizes) -> list[Move]:
    return [Move(move, amount) for move, span in position.legal.items() for amount in amounts(sizes, *span)]
