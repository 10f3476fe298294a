"""What the first step of a command, which checks and tabulates, needs to know of its caller."""

from collections.abc import Callable
from contextvars import ContextVar

ONLY_CHECKING = ContextVar("only_checking", default=False)  # the work will be thrown away, so build no built-in
ON_PROGRESS: ContextVar[Callable[[float], None] | None] = ContextVar("on_progress", default=None)


def tell_progress(share: float) -> None:
    if listener := ON_PROGRESS.get():
        listener(share)
