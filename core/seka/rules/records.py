"""A hand as the log writes it."""

from collections.abc import Iterable, Sequence
from typing import Any

from .moves import LOOK, Step

Dealt = Sequence[Sequence[str] | None]  # by seat; None for a seat that is out of a replay


def record_of(
    deals: Sequence[Dealt],
    steps: Iterable[Step],
    net: Sequence[int] | None,
    rake: int,
    stacks: Sequence[int] | None,
) -> dict[str, Any]:
    """`net` is None while the hand goes on."""
    told: list[dict[str, Any]] = [
        {"dealt": [cards and list(cards) for cards in deal], "moves": []} for deal in deals
    ]
    for step in steps:
        if step.move != LOOK:
            told[step.replay]["moves"].append(step.logged())
    record = told[0]
    for key, value in (
        ("replays", told[1:]),
        ("net", net and list(net)),
        ("rake", rake),
        ("stacks", stacks and list(stacks)),
    ):
        if value:
            record[key] = value
    return record
