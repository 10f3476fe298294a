"""Reading a trace: from the kernel's steps to hands as the log writes them."""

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
    """Return some rows of `Trace.steps` as `Step`s."""
    rows = steps[list(Step._fields)].tolist()
    return [tuple.__new__(Step, row) for row in rows]  # quicker than `Step._make`


def read_trace(rules: Rules, batch: Batch, trace: Trace, done: int) -> dict[int, dict[str, Any]]:
    """Return, by index in the batch, the records of the first `done` hands of a trace.

    Hands that stopped at a question are left out.
    """
    names = ranking_of(rules).deck.hand_names
    rules_entry = rules.for_logs()
    rake_column = 2 * len(batch.hands) + TABLE_FIGURES.index("rake")
    endings = trace.endings[:done]
    indices = endings["index"]
    all_steps = as_steps(trace.steps[: endings["steps_end"][-1]])
    tables = indices if len(batch.stacks) > 1 else [0] * done
    by_hand = zip(
        endings[["index", "steps_end", "question"]].tolist(),
        batch.hands.T[indices].tolist(),
        batch.stacks[tables].tolist(),
        batch.outcomes[batch.first_own_row + indices].tolist(),
    )
    records = {}
    start = 0
    for (index, end, question), hands, chips, outcome in by_hand:
        steps = all_steps[start:end]
        start = end
        if question:
            continue
        players = len(chips) - chips.count(0)
        deals = _deals([names[hand] for hand in hands[:players]], steps, names)
        moves = [step for step in steps if step.move != DEALT]
        stacks = None if chips[0] == UNLIMITED_CHIPS else chips[:players]
        record = record_of(deals, moves, outcome[:players], outcome[rake_column], stacks)
        records[index] = record | rules_entry
    return records


def _deals(
    first: list[CardNames], steps: list[Step], names: list[CardNames]
) -> list[list[CardNames | None]]:
    """Return the first deal, and then the deal of each replay in a hand's steps."""
    deals: list[list[CardNames | None]] = [[*first]]
    if not steps or not steps[-1].replay:
        return deals
    for step in steps:
        if step.replay == len(deals):
            deals.append([None] * len(first))
        if step.move == DEALT:
            deals[-1][step.seat] = names[step.paid]
    return deals
