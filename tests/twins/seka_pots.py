"""Seka's pots: how a deal's chips are cut, raked and shared."""

from dataclasses import dataclass, field
from itertools import pairwise
from math import floor, inf

from twins.seka_rules import exact


@dataclass
class Pot:
    chips: int  # Before the rake.
    open_to: list
    raked: int  # How many of the chips the house takes its percentage of.
    winners: list = field(default_factory=list)
    rake: int = 0

    def shares(self):
        """{seat: chips won}."""
        share, odd_chips = divmod(self.chips - self.rake, len(self.winners))
        return {seat: share + (place < odd_chips) for place, seat in enumerate(self.winners)}


def showdown_pots(betting, carried):
    """The pots, lowest first. `carried` is the pot that stayed for a replay, with the buy-ins."""
    able = betting.with_chips()
    cuts = sorted({betting.paid[seat - 1] for seat in betting.live if seat not in able})
    slices = []  # (what each seat put in, who may win it)
    for bottom, top in pairwise([0, *cuts, inf]):
        parts = [max(min(paid, top) - bottom, 0) for paid in betting.paid]
        open_to = [seat for seat in betting.live if seat in able or betting.paid[seat - 1] >= top]
        if not open_to:
            below, open_to = slices.pop()
            parts = [one + other for one, other in zip(below, parts, strict=True)]
        slices.append((parts, open_to))

    pots = []
    for parts, open_to in slices:
        stayed = 0 if pots else carried
        chips = sum(parts) + stayed
        several_paid = stayed > 0 or sum(part > 0 for part in parts) > 1
        if chips:
            pots.append(Pot(chips, open_to, raked=chips if several_paid else 0))
    return pots


def uncontested_pot(betting, carried, moves):
    """Everything, for the last player left. `moves` are those of the whole hand."""
    chips = betting.pot + carried
    payments = [move for move in moves if move["paid"] > 0]
    spared = payments[-1]["paid"] if payments and payments[-1]["seat"] in betting.live else 0
    # A payment from before a replay may have gone to a side pot, and be more than what stayed.
    return Pot(chips, list(betting.live), raked=max(chips - spared, 0))


def rake(pot, earlier, rules):
    """What the house keeps of `pot`, after the `earlier` pots of the hand."""
    cap = inf if rules["rake_cap"] is None else rules["rake_cap"]
    return min(
        floor(pot.raked * exact(rules["rake_percent"]) / 100),
        cap - sum(paid.rake for paid in earlier),
    )
