"""English phrases that messages and reports share."""

from collections.abc import Sequence


def counted(count: int, noun: str) -> str:
    """Return text such as `1 chip` or `1,500 chips`. The noun's plural must add an s."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def listed(items: Sequence[str]) -> str:
    """Return one or more items as in `a, b and c`."""
    *leading, last = items
    return f"{', '.join(leading)} and {last}" if leading else last
