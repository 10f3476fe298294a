"""The table for which a sheet is made, and what following the sheet wins or loses there."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...game.seating import hand_number_batches
from ..rules.settings import Rules
from ..simulator.simulator import Simulator
from ..solver.exploitative import sample_mean, seating_from
from ..solver.solutions import Figure
from ..strategy.tabular import TabularPolicy

MEASURED_HANDS = 600_000  # that the sheet plays, in all the seats together


class SheetTable(NamedTuple):
    """A table at which player 0, who has the sheet, takes each seat in turn."""

    rules: Rules
    players: int
    stacks: tuple[int, ...] | None  # by player with named opponents, and otherwise by seat
    opponents: Sequence[TabularPolicy]  # the named ones from player 0's left, if there are any
    seed: int

    @property
    def antes(self) -> int:
        """The pot before the betting."""
        ante = self.rules.ante
        return sum(min(stack, ante) for stack in self.stacks or [ante] * self.players)

    def simulator(self, policies: Sequence[TabularPolicy]) -> Simulator:
        """Return a simulator of this table for some policies."""
        return Simulator(self.rules, self.players, [], tuple(policies), self.seed)

    def seatings(self) -> Iterator[tuple[Array, Array | None]]:
        """Yield each seat's player and each seat's stack, with player 0 in each seat in turn."""
        for seat in range(self.players):
            seating = np.array(seating_from(self.players, seat))
            stacks = None if self.stacks is None else np.array(self.stacks)
            if stacks is not None and self.opponents:
                stacks = stacks[seating]
            yield seating, stacks


class Trial(NamedTuple):
    """How a sheet did, in chips per hand and averaged over the seats."""

    net: Figure
    loss: Figure  # what another strategy won in its place, less that


def try_sheet(
    table: SheetTable,
    sheet: TabularPolicy,
    other: TabularPolicy,
    opponents: Sequence[TabularPolicy],
) -> Trial:
    """Play the same deals with the sheet and with `other` as player 0, in every seat."""
    players = table.players
    simulator = table.simulator([sheet, *opponents, other])
    has_stacks_by_player = table.stacks is not None and bool(table.opponents)
    # Where `other` plays only itself, one play of a deal gives its net in every seat.
    is_self_play = all(policy is other for policy in opponents) and not has_stacks_by_player
    nets = []
    losses = []
    for numbers in hand_number_batches(0, MEASURED_HANDS // players, players):
        sheet_net = np.zeros(len(numbers))
        other_net = np.zeros(len(numbers))
        for seat, (seating, stacks) in enumerate(table.seatings()):
            sheet_net += simulator.play_by_rules(numbers, seating, stacks).net()[seat]
            with_other = np.where(seating == 0, players, seating)
            if not is_self_play:
                other_net += simulator.play_by_rules(numbers, with_other, stacks).net()[seat]
            elif seat == 0:
                other_net += simulator.play_by_rules(numbers, with_other, stacks).net().sum(axis=0)
        nets.append(sheet_net / players)
        losses.append((other_net - sheet_net) / players)
    return Trial(sample_mean(nets), sample_mean(losses))
