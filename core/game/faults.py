"""What can be wrong with a logged hand."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import InputError


class Fault(InputError):
    """A breach of the rules. `check` counts faults by their `kind`, and docs/check.md lists the kinds."""

    def __init__(self, message: str, kind: str = "format") -> None:
        super().__init__(message)
        self.kind = kind

    @classmethod
    def of(cls, error: InputError, usual_kind: str = "format", lead: str = "") -> "Fault":
        return cls(f"{lead}{error}", error.kind if isinstance(error, Fault) else usual_kind)


@contextmanager
def faults_of_kind(kind: str) -> Iterator[None]:
    """Give this kind to any error that has none."""
    try:
        yield
    except InputError as error:
        raise Fault.of(error, kind) from None
