"""What a terminal shows while a command runs: a progress bar, and notes."""

import logging
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from .stderr import say

QUIET_SECONDS = 1.0
REDRAW_SECONDS = 0.1


def duration(seconds: float) -> str:
    for unit, length in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{seconds:.0f} s"


class Status(logging.Handler):
    """Warnings always go to stderr. The bar and lesser notes go there only if it is a terminal."""

    def __init__(self) -> None:
        super().__init__()
        self.has_compiled = False
        self._on_terminal = sys.stderr.isatty()
        self._due = time.monotonic() + QUIET_SECONDS
        self._origin: tuple[float, float] | None = (
            None  # (time, share) when the work was first seen to move
        )
        self._shown = 0
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        self.has_compiled |= record.name == "cardodds.compiling"
        is_wanted = self._on_terminal or record.levelno >= logging.WARNING
        if is_wanted and (message := record.getMessage()) not in self._said:
            self._said.add(message)
            self.clear()
            say(message)

    def progress(self, share: float) -> None:
        now = time.monotonic()
        if share == 0:  # a new phase, such as the work after a long check
            self._origin = None
        if share >= 1:
            self.clear()
        if share >= 1 or not self._on_terminal or now < self._due:
            return
        self._due = now + REDRAW_SECONDS
        if share > 0 and self._origin is None:
            self._origin = (now, share)
        left = ""
        if self._origin and share > self._origin[1]:
            left = f"  {duration((now - self._origin[0]) * (1 - share) / (share - self._origin[1]))} left"
        columns = shutil.get_terminal_size().columns - 1
        width = max(0, min(40, columns - 26))
        line = f"[{'#' * int(share * width):{width}}] {share:4.0%}{left}"[:columns]
        say("\r" + line.ljust(self._shown), end="")
        self._shown = len(line)

    def clear(self) -> None:
        if self._shown:
            say("\r" + " " * self._shown + "\r", end="")
            self._shown = 0


@contextmanager
def showing_progress() -> Iterator[Status]:
    status, logger = Status(), logging.getLogger("cardodds")
    logger.addHandler(status)
    logger.setLevel(logging.INFO)
    try:
        yield status
    finally:
        status.clear()
        logger.removeHandler(status)
