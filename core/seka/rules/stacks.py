"""The chips that players bring."""

import re
from collections.abc import Sequence

from ...errors import InputError, show
from ...inputs.values import Kind, from_numpy, whole
from .settings import MOST_PLAYERS

STACK = whole(1, 10**9)
HELD = whole(1, MOST_PLAYERS * 10**9)  # later in a session, one player may hold everybody's chips

Stacks = int | str | Sequence[int | str] | None


def read_stacks(
    stacks: Stacks, players: int, may_be_empty: bool = False, stack: Kind = STACK
) -> tuple[int, ...] | None:
    """A stack for each player, from `500` or `500,120,60`. The last fills the rest."""
    if stacks is None:
        return None
    stacks = from_numpy(stacks)
    given = list(stacks) if isinstance(stacks, list | tuple) else re.split(r"\s*,\s*|\s+", str(stacks).strip())
    if any(re.fullmatch(r"0\d\d", str(each)) for each in given[1:]):
        raise InputError(f"stack: the commas in {show(stacks)} part players; write a thousand as 1000 or 1k")
    if not 1 <= len(given) <= players:
        raise InputError(f"{len(given)} stacks are given for {players} players; give from 1 to {players}")
    read = [0 if may_be_empty and str(each) == "0" else stack.read("a stack", each) for each in given]
    return (*read, *read[-1:] * (players - len(read)))


def stack_option(stacks: tuple[int, ...] | None) -> dict[str, str]:
    """For a report's options and a checkpoint's identity, which say nothing of stacks where there are none."""
    return {"stack": ",".join(map(str, stacks))} if stacks else {}


def stack_notes(stacks: tuple[int, ...] | None, by: str, only_doubts: bool = False) -> list[str]:
    """They say how the stacks were read."""
    if not stacks:
        return []
    told = f"The stacks, by {by}, are {', '.join(map(str, stacks))}."
    if 0 < stacks[0] < 10 and 100 <= stacks[1] < 1000:
        return [f"{told} If you meant {stacks[0]}{stacks[1]} each, leave out the comma."]
    return [] if only_doubts else [told if len(set(stacks)) > 1 else f"Everyone starts with {stacks[0]} chips."]
