"""`Job`: what the runner needs to know about a sampled command."""

from collections.abc import Callable
from typing import Protocol

from ..engine.tally import Tally
from ..errors import InputError
from ..inputs.validators import COUNT, MAX_COUNT, Count
from ..report import Row

DEFAULT_COUNT = 1_000_000

# Takes `first` and `count`, as `Job.run` does, and returns the log's lines for those hands.
LogWriter = Callable[[int, int], str]


class Job(Protocol):
    """A simulation that can be split into chunks. It must be immutable and picklable.

    It counts hands, matches, deals or samples, which are numbered from 0. This package calls
    all of them hands.
    """

    @property
    def unit(self) -> str:
        """What is counted, in the plural."""

    @property
    def grain(self) -> int:
        """The smallest chunk: a count that takes well under a second with any strategies."""

    def run(self, first: int, count: int) -> Tally:
        """Play `count` hands, starting with number `first`, and return their tally."""

    def rows(self, tally: Tally, count: int) -> list[Row]:
        """Return the report's rows for a tally of `count` hands.

        In each row, the first key that ends in `_se` is the standard error of the headline
        figure, which is the one that `--precision` applies to.
        """


def run_length(
    name: str, count: Count | None, options: dict[str, object], default: int = DEFAULT_COUNT
) -> int:
    """Return the most hands to play. With a precision and no count there is no practical limit.

    `name` is the argument that `count` came from, for any error message.
    """
    if count is not None:
        return int(COUNT.read(name, count))
    return MAX_COUNT if "precision" in options else default


def refuse_together(**pair: object) -> None:
    """Raise InputError if both of two flags are set."""
    if all(value not in (None, False) for value in pair.values()):
        one, other = pair
        raise InputError(f"--{one} and --{other} cannot be used together; leave one out")
