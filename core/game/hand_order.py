"""Reading the order of a log's hands from their names, which are numbers or time stamps."""

import re
from datetime import UTC, datetime
from typing import NamedTuple

_NUMBERED_NAME = re.compile(r"(\D*)(\d{1,30})\s*")  # as in "2", "007" or "hand-12"
_FIRST_UNIX_TIME = 10**9  # in 2001. A larger number is read as a time, in any unit.


class HandOrder(NamedTuple):
    """Where a hand stands in its session or match."""

    value: float  # the hand's number, or its time
    is_time: bool
    prefix: str = ""  # the text before the number

    @property
    def number(self) -> int | None:
        """The hand's number, or None if it has a time stamp instead."""
        return None if self.is_time else int(self.value)

    @property
    def is_first(self) -> bool:
        """Whether a session or match may start with this hand."""
        return not self.is_time and self.value <= 1

    def direction_to(self, other: "HandOrder") -> int:
        """Return 1 if `other` is later, -1 if it is earlier, and 0 if it is equal or unrelated."""
        is_comparable = self.is_time == other.is_time and self.prefix == other.prefix
        if not is_comparable or self.value == other.value:
            return 0
        return 1 if other.value > self.value else -1

    def has_gap_to(self, other: "HandOrder") -> bool:
        """Return whether hand numbers are skipped between the two. Time stamps show no gaps."""
        return not self.is_time and abs(other.value - self.value) != 1


def hand_order(name: object) -> HandOrder | None:
    """Return the order that a record's `hand` gives, or None if it gives none."""
    if type(name) is int or type(name) is float:
        return _order_of_number(name)
    if type(name) is not str:
        return None
    if match := _NUMBERED_NAME.fullmatch(name):
        return _order_of_number(int(match[2]), prefix=match[1])
    try:
        time = datetime.fromisoformat(name.strip())
    except ValueError:
        return None
    if time.tzinfo is None:
        time = time.replace(tzinfo=UTC)  # any fixed zone gives the same order
    return HandOrder(time.timestamp(), is_time=True)


def _order_of_number(number: float, prefix: str = "") -> HandOrder | None:
    if number >= _FIRST_UNIX_TIME:
        return HandOrder(number, is_time=True, prefix=prefix)
    if type(number) is int:
        return HandOrder(number, is_time=False, prefix=prefix)
    return None
