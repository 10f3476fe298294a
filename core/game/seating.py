"""Seating players at a table, and splitting a run's hand numbers into batches by seating.

Players and seats count from 0 here. A seating is an array that gives the player in each seat.
"""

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

MAX_BATCH = 2**18  # hands
# Hands times players: enough to hide Python's overhead, and few enough to stay in the CPU's cache.
SEATS_IN_A_BATCH = 2**19

_NUMBERS_SPACE = Scratch(np.int64)


def fill_lineup(
    strategies: StrategySpecs, players: int | str | None, sizes: Validator, default: str
) -> list[StrategySpec]:
    """Return a strategy for each player. The last one named, or else `default`, fills the table.

    `sizes` validates the number of players, which defaults to the number of strategies, or two.
    """
    named = as_specs(strategies) or [default]
    size: int = sizes.read("players", max(2, len(named)) if players is None else players)
    if len(named) > size:
        raise InputError(f"{len(named)} strategies are named for {size} players; raise --players")
    return named + named[-1:] * (size - len(named))


def rotated_seating(players: int, hand: int) -> Array:
    """Return the player in each seat after the deal has passed `hand` times."""
    return (np.arange(players) + hand % players) % players


def hand_number_batches(first: int, count: int, players: int, step: int = 1) -> Iterator[Array]:
    """Yield every `step`th of the `count` hand numbers from `first`, in batches.

    The batches share one buffer, so each overwrites the one before.
    """
    batch_size = min(MAX_BATCH, SEATS_IN_A_BATCH // players) // LANES * LANES
    end = first + count
    for start in range(first, end, batch_size * step):
        remaining = len(range(start, end, step))
        numbers = _NUMBERS_SPACE(min(batch_size, remaining))
        fill_range(start, step, numbers)
        yield numbers


def seatings(first: int, count: int, players: int, rotate: bool) -> Iterator[tuple[Array, Array]]:
    """Yield batches of hand numbers, each with the seating that all of its hands share."""
    step = players if rotate else 1
    for offset in range(min(step, count)):
        seating = rotated_seating(players, first + offset if rotate else 0)
        for numbers in hand_number_batches(first + offset, count - offset, players, step):
            yield numbers, seating


def tally_players(
    batches: Iterator[tuple[Array, Array]], tally_seats: Callable[[Array, Array], Tally]
) -> Tally:
    """Return the total of the batches from `seatings`, with a row for each player.

    `tally_seats(numbers, seating)` plays one batch, and returns a tally with a row for each seat.
    """

    def tally_batch(numbers: Array, seating: Array) -> Tally:
        seat_of_player = np.argsort(seating)
        return {name: rows[seat_of_player] for name, rows in tally_seats(numbers, seating).items()}

    return sum_tallies(tally_batch(numbers, seating) for numbers, seating in batches)


def player_rows(labels: Sequence[str]) -> list[Row]:
    """Return the cells `player`, which counts from 1, and `strategy` for each player."""
    return [{"player": player, "strategy": label} for player, label in enumerate(labels, 1)]
