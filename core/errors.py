"""The errors that callers are meant to catch, and help with wording them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Something given to cardodds cannot be used. The message is one line and names the cause."""


class RunAborted(InputError):
    """The workers were lost, or the GPU failed. What was finished still stands."""


def brief_repr(value: object) -> str:
    """A user's value, short enough for a one-line message."""
    text = repr(value) if isinstance(value, str) else " ".join(str(value).split())
    return text if len(text) <= 70 else text[:67] + "..."


def unknown_name_error(what: str, name: object, known: Iterable[str]) -> InputError:
    from difflib import get_close_matches

    names = list(known)
    nearest = get_close_matches(str(name)[:70].lower(), names, n=1, cutoff=0.5)
    hint = f" Did you mean {nearest[0]}?" if nearest else ""
    accepted = f"Accepted: {', '.join(names)}" if names else "There are none to set"
    return InputError(f"unknown {what} {brief_repr(name)}.{hint} {accepted}")


@contextmanager
def error_context(place: str) -> Iterator[None]:
    """Say where a bad value was found."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def missing_extra_error(flag: str, extra: str) -> InputError:
    return InputError(
        f"{flag} needs the '{extra}' extra: run pip install \".[{extra}]\" in the cardodds folder"
    )
