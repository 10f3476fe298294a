"""Serving a bot on standard input and output."""

import sys
from collections.abc import Callable
from typing import Any

from cardodds.game.bot import Bot

from .progress import showing_progress
from .stderr import say


def serve(build: Callable[..., Bot[Any]], **arguments: Any) -> None:
    """Build a bot from the arguments, and answer each line of standard input until it ends."""
    screen = sys.stdout  # kept because `sys.stdout` is redirected while a user's strategy runs
    with showing_progress() as status:
        bot = build(progress=status.progress, **arguments)
        status.clear()
        if sys.stdin.isatty():
            say("Ready. Type one JSON request on each line, and Ctrl-D to stop.")
        for reply in bot.replies(sys.stdin.buffer):
            print(reply, file=screen, flush=True)
