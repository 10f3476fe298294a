"""Deferring Ctrl-C and other stop signals until the program is at a safe point."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

STOP_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]


@contextmanager
def deferred_signals() -> Iterator[Callable[[], None]]:
    """Hold stop signals back until the block ends, and then run their handler.

    The block is given a function that runs the handler earlier, if a signal has arrived. Only
    the main thread receives signals, so in any other thread this does nothing.
    """
    handlers: dict[int, Any] = {}
    pending: list[int] = []

    def deliver() -> None:
        if pending:
            number = pending[0]
            pending.clear()
            handlers[number](number, None)

    if threading.current_thread() is threading.main_thread():
        for number in STOP_SIGNALS:
            if callable(signal.getsignal(number)):
                handlers[number] = signal.signal(number, lambda caught, _: pending.append(caught))
    try:
        yield deliver
    finally:
        for caught, handler in handlers.items():
            signal.signal(caught, handler)
    deliver()
