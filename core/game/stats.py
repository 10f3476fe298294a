"""What `stats` shares between the games: reading a log, means, rates, and the players' order."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from math import sqrt
from typing import TYPE_CHECKING

from ..engine.tally import rate_with_error
from ..errors import InputError
from ..inputs.text import TextFile
from ..intervals import skewed_margin
from ..layout import Column, hidden_columns
from ..report import Report, Row
from .checking import LoggedHand, R, Referee, ValidHands, hands_with_progress

if TYPE_CHECKING:
    from ..runs.run import Run

METHOD = "counted (± is a 95% interval)"
MAX_DIGITS = 15  # of a player's number; a longer one stays text, which no reader rounds


@dataclass
class Mean:
    """The exact sums of the first three powers of some values, from which their mean is found."""

    count: int = 0
    total: Fraction | int = 0
    squares: Fraction | int = 0
    cubes: Fraction | int = 0

    def add(self, value: Fraction | int) -> None:
        """Count one more value."""
        self.count += 1
        self.total += value
        self.squares += value**2
        self.cubes += value**3

    def cells(self, name: str) -> Row:
        """Return the mean, with `NAME_se` and `NAME_margin` if there are two values or more."""
        if not self.count:
            return {}
        mean = Fraction(self.total, self.count)
        if self.count == 1:
            return {name: float(mean)}
        variance = Fraction(self.squares, self.count) - mean**2
        third_moment = Fraction(self.cubes, self.count) - 3 * mean * variance - mean**3
        skewness = float(third_moment) / float(variance) ** 1.5 if variance else 0.0
        error = sqrt(variance / (self.count - 1))
        margin = skewed_margin(error, self.count, skewness)
        return {name: float(mean), f"{name}_se": error, f"{name}_margin": margin}


@dataclass
class Rate:
    """How often a player did something, out of the times that they could have."""

    hits: int = 0
    trials: int = 0

    def add(self, is_hit: bool) -> None:
        """Count one more trial."""
        self.trials += 1
        if is_hit:
            self.hits += 1

    def cells(self, name: str) -> Row:
        """Return the rate, if it has had a trial, and the cells of `rate_error_columns`."""
        figures = rate_with_error(name, self.hits, self.trials) if self.trials else {}
        return figures | {f"{name}_samples": self.trials}


def rate_error_columns(*rates: Column) -> tuple[Column, ...]:
    """Return the columns of each rate's standard error and number of trials."""
    names = [f"{rate.name}_{suffix}" for rate in rates for suffix in ("se", "samples")]
    return hidden_columns(*names)


def in_player_order(names: Iterable[str]) -> list[tuple[int | str, str]]:
    """Return each player's cell and name: numbers first, as numbers, and then names from A to Z."""
    numbered = []
    named = []
    for name in names:
        is_number = name.isascii() and name.isdigit() and len(name) <= MAX_DIGITS
        if is_number and name == str(int(name)):
            numbered.append((int(name), name))
        else:
            named.append((name, name))
    return [*sorted(numbered), *sorted(named, key=lambda pair: pair[1].casefold())]


def valid_hands(
    log: TextFile, referee: Referee[R], rules: R, run: "Run", report: Report
) -> Iterator[LoggedHand]:
    """Yield the hands of a log that have no fault, and raise an InputError if there are none."""
    run = replace(run, report=report)  # in a batch, the run's own report is the whole plan's
    hands = ValidHands(hands_with_progress(log, referee, rules, run), report)
    is_empty = True
    for hand in hands:
        is_empty = False
        if type(hand.record.get("players", [])) is not list:
            report.note('Where "players" is not a list of names, a row is for a seat\'s number.')
        yield hand
    if is_empty:
        raise InputError(f"{log.name} has no good hand; {hands.first_fault}")
    report.notes += log.notes
    report.needs_bom = log.needs_bom
