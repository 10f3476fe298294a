"""What the runner needs to know of a sampled command."""

from collections.abc import Callable
from typing import Protocol

from ..engine.tally import Tally
from ..errors import InputError
from ..inputs.validators import COUNT, MAX_COUNT, Count
from ..report import Row

DEFAULT_COUNT = 1_000_000

LogWriter = Callable[[int, int], str]  # the lines of a log for `count` hands from `first`


class Job(Protocol):
    """Frozen and picklable. Hands, matches, deals and samples are numbered from 0."""

    @property
    def unit(self) -> str:
        """What is counted, in the plural."""

    @property
    def grain(self) -> int:
        """A count that takes well under a second, whatever the rules and strategies."""

    def run(self, first: int, count: int) -> Tally: ...

    def rows(self, tally: Tally, count: int) -> list[Row]:
        """The first key that ends in `_se` belongs to the headline figure."""


def run_length(
    name: str, count: Count | None, options: dict[str, object], usual: int = DEFAULT_COUNT
) -> int:
    """The count asked for. With a precision and no count there is no ceiling."""
    if count is not None:
        return int(COUNT.read(name, count))
    return MAX_COUNT if "precision" in options else usual


def refuse_together(**pair: object) -> None:
    if all(value not in (None, False) for value in pair.values()):
        one, other = (f"--{name}" for name in pair)
        raise InputError(f"{one} and {other} cannot be used together; leave one out")
