"""The error for a logged hand that breaks the rules."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import InputError


class Fault(InputError):
    """A breach of the rules. `check` counts faults by `kind`; docs/check.md lists the kinds."""

    def __init__(self, message: str, kind: str = "format") -> None:
        super().__init__(message)
        self.kind = kind

    @classmethod
    def of(cls, error: InputError, default_kind: str = "format", prefix: str = "") -> "Fault":
        """Return `error` as a fault, with `prefix` before its message. A fault keeps its kind."""
        kind = error.kind if isinstance(error, Fault) else default_kind
        return cls(f"{prefix}{error}", kind)


@contextmanager
def faults_of_kind(kind: str) -> Iterator[None]:
    """Turn an `InputError` in the block into a fault of this kind, unless it already has one."""
    try:
        yield
    except InputError as error:
        raise Fault.of(error, kind) from None
