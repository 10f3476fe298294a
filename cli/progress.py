"""What standard error shows while a command runs: a progress bar, and the library's messages."""

import logging
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from .stderr import say

QUIET_SECONDS = 1.0  # a command that ends sooner shows no bar
REDRAW_SECONDS = 0.1

_MAX_BAR_WIDTH = 40
_LABEL_WIDTH = 26  # columns kept for the percentage and the time left
_ECHO_WIDTH = len("^C")  # what a terminal adds to the bar on Ctrl-C


class _Reading(NamedTuple):
    """The fraction of the work that was done at some time."""

    time: float
    share: float


def _format_duration(seconds: float) -> str:
    for unit, length in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{seconds:.0f} s"


class Status(logging.Handler):
    """Draws the progress bar, and prints each distinct message from the library once.

    Warnings are always printed. The bar and lesser messages appear only on a terminal.
    """

    def __init__(self) -> None:
        super().__init__()
        self.has_compiled = False  # whether a kernel was compiled, which spoils any timing
        self._on_terminal = sys.stderr.isatty()
        self._next_redraw = time.monotonic() + QUIET_SECONDS
        self._first_reading: _Reading | None = None  # when the work was first seen to move
        self._drawn_width = 0
        self._printed: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        """Print a log record in place of the bar."""
        if record.name == "cardodds.compiling":
            self.has_compiled = True
        if not self._on_terminal and record.levelno < logging.WARNING:
            return
        message = record.getMessage()
        if message not in self._printed:
            self._printed.add(message)
            self.clear()
            say(message)

    def progress(self, share: float) -> None:
        """Redraw the bar for this fraction of the work. 0 starts a new phase, and 1 erases it."""
        if share == 0:
            self._first_reading = None
        if share >= 1:
            self.clear()
            return
        now = time.monotonic()
        if not self._on_terminal or now < self._next_redraw:
            return
        self._next_redraw = now + REDRAW_SECONDS
        reading = _Reading(now, share)
        if share > 0 and self._first_reading is None:
            self._first_reading = reading
        self._draw(reading)

    def _draw(self, reading: _Reading) -> None:
        columns = shutil.get_terminal_size().columns - 1  # the last column would wrap
        bar_width = max(0, min(_MAX_BAR_WIDTH, columns - _LABEL_WIDTH))
        bar = "#" * int(reading.share * bar_width)
        line = f"[{bar:{bar_width}}] {reading.share:4.0%}"
        first = self._first_reading
        if first and reading.share > first.share:
            seconds_for_all = (reading.time - first.time) / (reading.share - first.share)
            line += f"  {_format_duration(seconds_for_all * (1 - reading.share))} left"
        line = line[:columns]
        say("\r" + line.ljust(self._drawn_width), end="")
        self._drawn_width = len(line)

    def clear(self) -> None:
        """Erase the bar, if it is showing, and any ^C after it."""
        if self._drawn_width:
            columns = shutil.get_terminal_size().columns - 1
            say("\r" + " " * min(self._drawn_width + _ECHO_WIDTH, columns) + "\r", end="")
            self._drawn_width = 0


@contextmanager
def showing_progress() -> Iterator[Status]:
    """Yield a `Status` that receives the library's log messages, and erase its bar afterwards."""
    status = Status()
    logger = logging.getLogger("cardodds")
    logger.addHandler(status)
    logger.setLevel(logging.INFO)
    try:
        yield status
    finally:
        status.clear()
        logger.removeHandler(status)
