"""Reading a trail: from the kernel's steps to hands as the log writes them."""

from typing import Any

from ...engine.arrays import Array
from ..rules.deck import CardNames
from ..rules.hand import UNLIMITED_CHIPS
from ..rules.moves import Step
from ..rules.records import record_of
from ..rules.scoring import ranking_of
from ..rules.settings import Rules
from .buffers import DEALT, TABLE_FIGURES, Batch, Trace


def as_steps(steps: Array) -> list[Step]:
    return [
        tuple.__new__(Step, step) for step in steps[list(Step._fields)].tolist()
    ]  # quicker than `Step._make`


def read_trace(rules: Rules, batch: Batch, trail: Trace, done: int) -> dict[int, dict[str, Any]]:
    """The record of each hand that was played to its end, by its place."""
    names, described, endings = (
        ranking_of(rules).deck.hand_names,
        rules.for_logs(),
        trail.endings[:done],
    )
    places, steps = endings["place"], as_steps(trail.steps[: endings["end"][-1]])
    stacks = batch.stacks[places * (len(batch.stacks) > 1)]
    by_hand = (
        endings[["place", "end", "question"]],
        batch.hands.T[places],
        stacks,
        batch.outcomes[batch.first_own + places],
    )
    records, end, rake = {}, 0, 2 * len(batch.hands) + TABLE_FIGURES.index("rake")
    for (place, following, question), hands, chips, outcome in zip(
        *(part.tolist() for part in by_hand)
    ):
        told, end, players = steps[end:following], following, len(chips) - chips.count(0)
        if not question:
            deals = _deals([names[hand] for hand in hands[:players]], told, names)
            moves, brought = (
                [step for step in told if step.move != DEALT],
                None if chips[0] == UNLIMITED_CHIPS else chips[:players],
            )
            records[place] = (
                record_of(deals, moves, outcome[:players], outcome[rake], brought) | described
            )
    return records


def _deals(
    first: list[CardNames], steps: list[Step], names: list[CardNames]
) -> list[list[CardNames | None]]:
    deals: list[list[CardNames | None]] = [[*first]]
    for step in steps if steps and steps[-1].replay else ():
        if step.replay == len(deals):
            deals.append([None] * len(first))
        if step.move == DEALT:
            deals[-1][step.seat] = names[step.paid]
    return deals
