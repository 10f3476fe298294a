"""Holding Ctrl-C and its like back until a run is between two chunks."""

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
    """Yields a function that runs the usual handler of any signal that has come."""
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
