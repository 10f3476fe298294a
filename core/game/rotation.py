"""Deciding whether the deal passes from player to player between single hands."""

from collections.abc import Sequence

from ..files import FilePath
from ..inputs.specs import StrategySpec
from ..inputs.validators import BOOLEAN
from ..runs.checkpoint import KEPT_SEATS, stored_identity


def passes_deal(
    rotate: bool | None, specs: Sequence[StrategySpec], checkpoint: FilePath | None = None
) -> bool:
    """Return whether the deal passes after each hand.

    The user's `rotate` decides first, and then the checkpoint that is being resumed. Otherwise the
    deal passes where the strategies differ, so that none of them owes its result to a seat. A
    table of one strategy keeps its seats, and so shows what each seat is worth.
    """
    if rotate is not None:
        return bool(BOOLEAN.read("rotate", rotate))
    stored = stored_identity(checkpoint).get("rotate")
    if isinstance(stored, bool):
        return stored
    return any(spec != specs[0] for spec in specs)


def rotation_notes(rotate: bool | None, specs: Sequence[StrategySpec], passes: bool) -> list[str]:
    """Return a note if only the checkpoint keeps different strategies in their seats."""
    if passes_deal(rotate, specs) and not passes:
        return [KEPT_SEATS]
    return []
