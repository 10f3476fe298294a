"""`Job` and `LogOutput`: what the runner needs to know about a sampled command and its log."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, NamedTuple, Protocol

from ..engine.tally import Tally
from ..errors import InputError
from ..files import FilePath
from ..inputs.validators import COUNT, MAX_COUNT, Count
from ..report import Row

DEFAULT_COUNT = 1_000_000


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


class LogPiece(Protocol):
    """One chunk's part of a log. Only the log's destination knows what it holds."""

    @property
    def nbytes(self) -> int:
        """The memory that it takes."""


class LogProgress(NamedTuple):
    """How far a logged run has got."""

    done: int  # hands, with those of the latest piece
    expected: int  # hands in the whole run; with a precision this is an estimate


# Does what `Job.run` does, and returns the log of those hands as well as their tally.
LogWriter = Callable[[int, int], tuple[Tally, LogPiece]]
# Is called with each `LogPiece` in turn.
LogConsumer = Callable[[Any, LogProgress], object]


class LogDestination(Protocol):
    """Where the pieces of a log go."""

    @property
    def path(self) -> FilePath | None:
        """The log's file, if it has one."""

    def open(self, is_complete: Callable[[], bool], /) -> AbstractContextManager[LogConsumer]:
        """Start the log. `is_complete` may be called as it closes, and says if the run finished."""


class LogOutput(NamedTuple):
    """A log of every hand of a job."""

    log_writer: LogWriter
    grain: int  # replaces the job's own
    destination: LogDestination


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
