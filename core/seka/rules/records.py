"""A hand as the log writes it."""

from collections.abc import Iterable, Sequence
from typing import Any

from .moves import LOOK, Step

Dealt = Sequence[Sequence[str] | None]  # card names by seat; None for a seat out of a replay


def record_of(
    deals: Sequence[Dealt],
    steps: Iterable[Step],
    net: Sequence[int] | None,
    rake: int,
    stacks: Sequence[int] | None,
) -> dict[str, Any]:
    """Return a hand's record, without its rules. Keys that would be empty are left out.

    `deals` holds the first deal and then each replay. `net` is None while the hand goes on.
    """
    entries: list[dict[str, Any]] = []
    for deal in deals:
        entries.append({"dealt": [cards and list(cards) for cards in deal], "moves": []})
    for step in steps:
        if step.move != LOOK:
            entries[step.replay]["moves"].append(step.logged())
    record, *replays = entries
    if replays:
        record["replays"] = replays
    if net:
        record["net"] = list(net)
    if rake:
        record["rake"] = rake
    if stacks:
        record["stacks"] = list(stacks)
    return record
