"""Messages on standard error. A closed terminal or a full disk must not cost the results."""

import os
import sys
from typing import IO, Any


def say(message: str, end: str = "\n") -> None:
    """Print a message on standard error, or drop it if that fails."""
    try:
        print(message, end=end, file=sys.stderr, flush=True)
    except OSError:
        discard_output(sys.stderr)


def discard_output(stream: IO[Any]) -> None:
    """Point a stream that has failed at the null device.

    Otherwise Python would try to flush it again at exit, and print a traceback.
    """
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
