"""The bet sizes that a game tree offers, and how closely it is solved."""

import re
from collections.abc import Sequence
from functools import lru_cache

from ...errors import InputError
from ...inputs.validators import Validator, integer_between
from ..rules.moves import MAX_AMOUNT, MIN_AMOUNT, Move
from ..rules.position import Position
from ..rules.settings import MAX_BET, Rules
from .choices import list_amounts

EVERY_SIZE = "any"
MAX_SIZE_IN_ANTES = 20  # antes, in a ladder
DEFAULT_SIZES = "min,max"
MAX_SIZES = 100

_HALVINGS = [step / 2 for step in range(1, 2 * MAX_SIZE_IN_ANTES.bit_length())]

BetSizes = tuple[str, ...]


def _read_sizes(value: object) -> BetSizes:
    text = ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    words = {word.strip() for word in re.split("[,+]", text.lower())}
    if len(words) > MAX_SIZES:
        raise ValueError
    amounts = sorted({integer_between(1, MAX_BET).convert(word) for word in words - {"min", "max"}})
    return (*({"min"} & words), *map(str, amounts), *({"max"} & words))


def _read_size(sizes: BetSizes) -> int:
    (size,) = sizes_as_amounts(sizes)
    return size


SIZES = Validator(f"up to {MAX_SIZES} of min, max and amounts, as in min,40,max", _read_sizes)
SIZE = Validator("min, max or an amount", lambda value: _read_size(_read_sizes(value)))


def read_sizes(sizes: object, rules: Rules) -> BetSizes:
    if str(sizes).strip().lower() == EVERY_SIZE:
        return bet_abstraction(rules)
    read: BetSizes = SIZES.read("sizes", sizes)
    for size in read:
        if size.isdigit() and not rules.ante <= int(size) <= rules.largest_bet:
            raise InputError(
                f"sizes: {size} is not a legal bet; bets run from {rules.ante} to {rules.largest_bet}"
            )
    return read


def bet_abstraction(
    rules: Rules, halvings: Sequence[float] = _HALVINGS, with_halves: bool = True
) -> BetSizes:
    """Sizes that stand for every amount. What matters most is how many doublings a bet leaves, so each is just over
    the largest bet halved so many times. `with_halves` adds the largest amounts that leave one, two and three.
    """
    top = min(rules.largest_bet, MAX_SIZE_IN_ANTES * rules.ante)
    rungs = {int(top / 2**times) + 1 for times in halvings}
    rungs |= {rules.largest_bet // times for times in (2, 4, 8) if with_halves}
    between = sorted(each for each in rungs if rules.ante < each < top)
    return ("min", *map(str, between), "max" if top == rules.largest_bet else str(top))


def legal_amounts(sizes: BetSizes, least: int, most: int) -> list[int]:
    listed = [0] * len(sizes)
    return listed[: list_amounts(sizes_as_amounts(sizes), least, most, listed)]


@lru_cache(maxsize=256)
def sizes_as_amounts(sizes: BetSizes) -> list[int]:
    return sorted(
        MIN_AMOUNT if size == "min" else MAX_AMOUNT if size == "max" else int(size)
        for size in sizes
    )


def abstract_moves(position: Position, sizes: BetSizes) -> list[Move]:
    return [
        Move(move, amount)
        for move, span in position.legal.items()
        for amount in legal_amounts(sizes, *span)
    ]
