"""Standard output that fails with a one-line error, whether a command or click writes to it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from cardodds.files import STANDARD_OUTPUT, reporting_write_errors

from .stderr import discard_output


class CheckedOutput:
    """Wraps a stream. A failed write raises InputError, or BrokenPipeError for a closed pipe."""

    def __init__(self, stream: IO[Any]) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._stream, name)
        return CheckedOutput(value) if name == "buffer" else value

    def write(self, data: Any) -> int:
        """Write text or bytes, as the wrapped stream does."""
        if not data:  # click probes a stream with empty writes, and swallows any failure
            return self._stream.write(data)
        with self._checked():
            return self._stream.write(data)

    def flush(self) -> None:
        """Flush the wrapped stream."""
        with self._checked():
            self._stream.flush()

    @contextmanager
    def _checked(self) -> Iterator[None]:
        with reporting_write_errors(STANDARD_OUTPUT):
            try:
                yield
            except OSError:
                discard_output(self._stream)
                raise
