"""The chips that players bring."""

import re
from collections.abc import Sequence

from ...errors import InputError, brief_repr
from ...inputs.validators import Validator, from_numpy, integer_between
from .settings import MAX_PLAYERS

MAX_STACK = 10**9
MAX_REBUYS = 1000  # for each player; so that every net is below the 2^44 that tallies can square

STACK = integer_between(1, MAX_STACK)
REBUYS = integer_between(0, MAX_REBUYS)
# Later in a session, one player may hold all the chips that anybody has bought.
HELD = integer_between(1, MAX_PLAYERS * MAX_STACK * (1 + MAX_REBUYS))

Stacks = int | str | Sequence[int | str] | None

# Up to three digits, and then three more after one comma or space: the shape of 1,500.
_GROUPED = re.compile(r"(?<![^,\s])(\d{1,3})(?=[,\s](\d{3})(?![^,\s]))", re.ASCII)


def read_stacks(
    stacks: Stacks, players: int, ante: int, may_be_empty: bool = False, stack: Validator = STACK
) -> tuple[int, ...] | None:
    """Return a stack for each player, from `500` or `500,120,60`. The last fills the rest."""
    if stacks is None:
        return None
    stacks = from_numpy(stacks)
    if isinstance(stacks, list | tuple):
        given = list(stacks)
    else:
        text = " ".join(str(stacks).split())
        _refuse_thousands(text, ante)
        given = re.split(" ?, ?| ", text)
    if not 1 <= len(given) <= players:
        raise InputError(
            f"{len(given)} stacks are given for {players} players; give from 1 to {players}"
        )
    read: list[int] = []
    for entry in given:
        is_empty = may_be_empty and str(entry) == "0"
        read.append(0 if is_empty else stack.read("a stack", entry))
    return (*read, *read[-1:] * (players - len(read)))


def _refuse_thousands(text: str, ante: int) -> None:
    """Refuse two stacks that are more likely one number, with a separator for its thousands.

    That is so where the first could not pay the ante, or the second has a leading zero.
    """
    for first, second in _GROUPED.findall(text):
        if 0 < int(first) < ante or second.startswith("0"):
            raise InputError(
                f"stack: {brief_repr(text)} is ambiguous, as commas and spaces separate players; "
                f"write {first}{second} for one stack, or '{first}, {int(second)}' for two"
            )


def stack_option(stacks: tuple[int, ...] | None) -> dict[str, str]:
    """Return the stacks as an entry for a report's options or a checkpoint's identity, if any."""
    return {"stack": ",".join(map(str, stacks))} if stacks else {}


def stack_notes(stacks: tuple[int, ...] | None, by: str) -> list[str]:
    """Return a note that says what each player or seat starts with, if there are stacks."""
    if not stacks:
        return []
    if len(set(stacks)) == 1:
        return [f"Everyone starts with {stacks[0]} chips."]
    return [f"The stacks, by {by}, are {', '.join(map(str, stacks))}."]
