"""Who sits where, and hand numbers in batches."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ..engine.arrays import Array, Scratch
from ..engine.dealing import fill_range
from ..engine.lanes import LANES
from ..engine.tally import Tally, sum_tallies
from ..errors import InputError
from ..inputs.specs import StrategySpec, StrategySpecs, as_specs
from ..inputs.validators import Validator
from ..report import Row

MAX_BATCH = 2**18
SEATS_IN_A_BATCH = (
    2**19
)  # enough to hide Python's share of the time; few enough to stay in the cache

_NUMBERS_SPACE = Scratch(np.int64)


def fill_lineup(
    strategies: StrategySpecs, players: int | str | None, sizes: Validator, usual: str
) -> list[StrategySpec]:
    """A strategy for each player. The last one named fills the table."""
    named = as_specs(strategies) or [usual]
    size: int = sizes.read("players", max(2, len(named)) if players is None else players)
    if len(named) > size:
        raise InputError(f"{len(named)} strategies are named for {size} players; raise --players")
    return named + named[-1:] * (size - len(named))


def rotated_seating(players: int, hand: int) -> Array:
    """The player in each seat after the deal has moved on `hand` times."""
    return (np.arange(players) + hand % players) % players


def hand_number_batches(first: int, count: int, players: int, step: int = 1) -> Iterator[Array]:
    """Every `step`th of `count` hand numbers. Each batch overwrites the one before."""
    size = min(MAX_BATCH, SEATS_IN_A_BATCH // players) // LANES * LANES
    for start in range(first, first + count, size * step):
        length = min(size, len(range(start, first + count, step)))
        numbers = _NUMBERS_SPACE(length)
        fill_range(start, step, numbers)
        yield numbers


def seatings(first: int, count: int, players: int, rotate: bool) -> Iterator[tuple[Array, Array]]:
    """Batches of hand numbers, each with the player in every seat."""
    step = players if rotate else 1
    for offset in range(min(step, count)):
        seated = rotated_seating(players, first + offset if rotate else 0)
        for numbers in hand_number_batches(first + offset, count - offset, players, step):
            yield numbers, seated


def tally_players(
    seats: Iterator[tuple[Array, Array]], tally: Callable[[Array, Array], Tally]
) -> Tally:
    """Add up tallies that have a row for each seat into one with a row for each player."""
    return sum_tallies(
        {name: rows[np.argsort(seated)] for name, rows in tally(numbers, seated).items()}
        for numbers, seated in seats
    )


def player_rows(labels: Sequence[str]) -> list[Row]:
    """The first two cells of each player's rows."""
    return [{"player": player, "strategy": label} for player, label in enumerate(labels, 1)]
