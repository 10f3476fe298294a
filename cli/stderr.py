"""Messages, which must never cost the results: a terminal may have closed, or a disk filled."""

import os
import sys


def say(message: str, end: str = "\n") -> None:
    try:
        print(message, end=end, file=sys.stderr, flush=True)
    except OSError:
        os.dup2(
            os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno()
        )  # or Python tries again as it exits
