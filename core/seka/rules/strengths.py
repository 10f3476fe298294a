"""How strong each seat's cards are, as far as that is known.

A log may hide a hand as `xx xx xx`. Its shows and winnings still bound that hand's strength, and a
log is legal if some strengths within those bounds explain it.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...errors import brief_repr
from ...game.faults import Fault
from .deck import NOT_SEEN
from .hand import UNLIMITED_CHIPS, HandState
from .scoring import Ranking
from .seats import has_bit, seats_of


class Strengths(NamedTuple):
    """The levels of the hands in one deal."""

    levels: list[int]  # by seat; for a hand that was not seen, the least that it can be
    unseen: int  # the mask of the seats with a card that is xx
    top: int  # the level of the best hand in the deck

    @classmethod
    def of(cls, deal: Sequence[Sequence[int]], ranking: Ranking) -> "Strengths":
        """Return the strengths of each seat's card numbers. Unseen and empty hands have level 0."""
        levels = [0] * len(deal)
        unseen = 0
        for seat, cards in enumerate(deal):
            if NOT_SEEN in cards:
                unseen |= 1 << seat
            elif cards:
                levels[seat] = ranking.holding_of(cards).level
        return cls(levels, unseen, ranking.holdings[-1].level)

    def after_show(self, asker: int, rival: int, logged_loser: object) -> "Strengths":
        """Return strengths under which a private show has the log's loser, if the cards allow it.

        `logged_loser` counts seats from 1. An unseen winner is raised just enough to win.
        """
        if not (has_bit(self.unseen, asker) or has_bit(self.unseen, rival)):
            return self
        if logged_loser not in (asker + 1, rival + 1):
            message = (
                f"seat {asker + 1}'s show has cards that are xx, "
                f'so it needs a "loser": {rival + 1} or {asker + 1}'
            )
            if logged_loser is not None:
                message += f", not {brief_repr(logged_loser)}"
            raise Fault(message, "show")
        if logged_loser == asker + 1:
            winner = rival
            needed = self.levels[asker]  # of equal hands, the asker's loses
        else:
            winner = asker
            needed = self.levels[rival] + 1
        levels = self.levels.copy()
        if has_bit(self.unseen, winner):
            levels[winner] = min(max(levels[winner], needed), self.top)
        return self._replace(levels=levels)

    def rankings(self, hand: HandState, winners: int, doubtful: int) -> Iterator[list[int]]:
        """Yield the levels that could explain a showdown, the likeliest first.

        Each unseen seat in the mask `winners` takes or shares a pot, and each in `doubtful` may.
        The other unseen hands stay as weak as they can be. The search is depth-first, and fixes
        the seats from the top pot down.
        """
        # A seat contends for the pots up to its reach.
        reach = [
            UNLIMITED_CHIPS if has_bit(hand.funded, seat) else wagered
            for seat, wagered in enumerate(hand.wagered)
        ]
        live = seats_of(hand.live)
        live.sort(key=lambda seat: -reach[seat])

        def candidates(levels: list[int], seat: int) -> Iterator[int]:
            """Yield levels for one seat. Only how they compare with the other levels matters."""
            if has_bit(doubtful, seat):
                yield levels[seat]
            in_its_top_pot = [other for other in live if reach[other] >= reach[seat]]
            losers = [other for other in live if not has_bit(winners, other)]
            # Most often a winner beats those outright.
            yield 1 + max(levels[other] for other in in_its_top_pot + losers)
            least = max(levels[other] for other in in_its_top_pot)
            to_tie = {levels[other] for other in live if levels[other] >= least}
            to_beat = {level + 1 for level in to_tie}
            yield from sorted(to_tie | to_beat)

        def search(levels: list[int], waiting: list[int]) -> Iterator[list[int]]:
            if not waiting:
                yield levels
                return
            seat, *rest = waiting
            possible = (min(level, self.top) for level in candidates(levels, seat))
            for level in dict.fromkeys(possible):
                yield from search([*levels[:seat], level, *levels[seat + 1 :]], rest)

        undecided = self.unseen & (winners | doubtful)
        return search(self.levels, [seat for seat in live if has_bit(undecided, seat)])

    def tied(self, seats: int) -> "Strengths":
        """Return the strengths once a mask of seats is known to have tied.

        The unseen hands among them become as strong as a seen one, or else as strong as can be.
        """
        seen = seats & ~self.unseen
        seen_levels = [level for seat, level in enumerate(self.levels) if has_bit(seen, seat)]
        tied_level = max(seen_levels, default=self.top)
        levels = [
            max(level, tied_level) if has_bit(seats & self.unseen, seat) else level
            for seat, level in enumerate(self.levels)
        ]
        return Strengths(levels, self.unseen & ~seats, self.top)
