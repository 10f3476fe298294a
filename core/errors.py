"""The errors that callers are meant to catch, and helpers for wording their messages."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

_MAX_QUOTED = 70  # characters of a user's value that a message repeats


class InputError(ValueError):
    """Something given to cardodds cannot be used. The message is one line and names the cause."""


class RunAborted(InputError):
    """The cluster was lost or the GPU failed. The hands finished before that are still valid."""


def brief_repr(value: object) -> str:
    """Return a user's value as text that is short enough for a one-line message."""
    text = repr(value) if isinstance(value, str) else " ".join(str(value).split())
    if len(text) <= _MAX_QUOTED:
        return text
    return text[: _MAX_QUOTED - 3] + "..."


def unknown_name_error(what: str, name: object, known: Iterable[str]) -> InputError:
    """Return the error for an unknown name, with the closest match and the accepted names.

    `what` says what sort of name it is, such as "strategy".
    """
    from difflib import get_close_matches

    names = list(known)
    nearest = get_close_matches(str(name)[:_MAX_QUOTED].lower(), names, n=1, cutoff=0.5)
    hint = f" Did you mean {nearest[0]}?" if nearest else ""
    accepted = f"Accepted: {', '.join(names)}" if names else "There are none to set"
    return InputError(f"unknown {what} {brief_repr(name)}.{hint} {accepted}")


@contextmanager
def error_context(location: str) -> Iterator[None]:
    """Prefix the message of any InputError in the block with where the bad value was found."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{location}: {error}") from None


def missing_extra_error(flag: str, extra: str) -> InputError:
    """Return the error for a flag whose optional dependencies are not installed."""
    return InputError(
        f"{flag} needs the '{extra}' extra: run pip install \".[{extra}]\" in the cardodds folder"
    )
