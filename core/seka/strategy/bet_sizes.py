"""Bet abstractions: the few bet sizes that a game tree offers in place of every amount."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from ...errors import InputError
from ...inputs.validators import Validator, integer_between
from ..rules.moves import MAX_AMOUNT, MIN_AMOUNT, Move
from ..rules.position import Position
from ..rules.settings import MAX_BET, Rules
from .choices import list_amounts

ANY_SIZE = "any"
MAX_SIZES = 100

_LARGEST_IN_ANTES = 20  # of the amounts in a bet abstraction
_HALVINGS = [step / 2 for step in range(1, 2 * _LARGEST_IN_ANTES.bit_length())]

BetSizes = tuple[str, ...]  # in rising order: "min", amounts, "max"


def sorted_sizes(sizes: Iterable[object]) -> BetSizes:
    """Return the sizes in rising order, each once."""
    words = set(map(str, sizes))
    amounts = {integer_between(1, MAX_BET).convert(word) for word in words - {"min", "max"}}
    return (*({"min"} & words), *map(str, sorted(amounts)), *({"max"} & words))


def _parse_sizes(value: object) -> BetSizes:
    text = ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    words = {word.strip() for word in re.split("[,+]", text.lower())}
    if len(words) > MAX_SIZES:
        raise ValueError
    return sorted_sizes(words)


def _parse_size(value: object) -> int:
    (size,) = sizes_as_amounts(_parse_sizes(value))
    return size


SIZES = Validator(f"up to {MAX_SIZES} of min, max and amounts, as in min,40,max", _parse_sizes)
SIZE = Validator("min, max or an amount", _parse_size)


def read_sizes(sizes: object, rules: Rules) -> BetSizes | None:
    """Return the sizes that a user has listed, or None for `any`."""
    if str(sizes).strip().lower() == ANY_SIZE:
        return None
    return read_listed_sizes(sizes, rules)


def read_listed_sizes(sizes: object, rules: Rules) -> BetSizes:
    """Return the sizes of a list such as "min,40,max", which must be legal bets."""
    listed: BetSizes = SIZES.read("sizes", sizes)
    for size in listed:
        if size.isdigit() and not rules.ante <= int(size) <= rules.largest_bet:
            raise InputError(
                f"sizes: {size} is not a legal bet; "
                f"bets run from {rules.ante} to {rules.largest_bet}"
            )
    return listed


def bet_abstraction(
    rules: Rules, halvings: Sequence[float] = _HALVINGS, with_halves: bool = True
) -> BetSizes:
    """Return sizes that stand for every amount up to 20 antes.

    A raise must double the bet, so what matters most is how many doublings a bet leaves. Each
    size is therefore just over the largest one halved so many times, which makes it the cheapest
    bet that takes a doubling away. `with_halves` adds the largest bets that leave one, two and
    three doublings, which strong hands want.
    """
    top = min(rules.largest_bet, _LARGEST_IN_ANTES * rules.ante)
    amounts = {int(top / 2**times) + 1 for times in halvings}
    if with_halves:
        amounts |= {rules.largest_bet // divisor for divisor in (2, 4, 8)}
    between = [amount for amount in amounts if rules.ante < amount < top]
    return sorted_sizes(["min", *between, "max" if top == rules.largest_bet else top])


def every_size(rules: Rules, has_stacks: bool = False) -> BetSizes:
    """Return what `any` stands for in a solve: the bet abstraction and the largest bet.

    With no limit and no stacks there is no largest bet to speak of, so it is left out.
    """
    if rules.max_bet is None and not has_stacks:
        return bet_abstraction(rules)
    return sorted_sizes([*bet_abstraction(rules), "max"])


def coarse_sizes(rules: Rules) -> BetSizes:
    """Return the four sizes that matter most, for a tree that has to be small."""
    return bet_abstraction(rules, (1, 2), with_halves=False)


def legal_amounts(sizes: BetSizes, least: int, most: int) -> list[int]:
    """Return the amounts that the sizes come to, where a move may be for `least` to `most`."""
    amounts = [0] * len(sizes)
    count = list_amounts(sizes_as_amounts(sizes), least, most, amounts)
    return amounts[:count]


@lru_cache(maxsize=256)
def sizes_as_amounts(sizes: BetSizes) -> list[int]:
    """Return the sizes as kernels take them: rising numbers, with codes for `min` and `max`."""
    named = {"min": MIN_AMOUNT, "max": MAX_AMOUNT}
    return sorted(named[size] if size in named else int(size) for size in sizes)


def abstract_moves(position: Position, sizes: BetSizes) -> list[Move]:
    """Return every legal move, with a bet, raise or open at each of the sizes."""
    return [
        Move(move, amount)
        for move, (least, most) in position.legal.items()
        for amount in legal_amounts(sizes, least, most)
    ]
