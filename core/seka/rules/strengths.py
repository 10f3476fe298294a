"""How strong each seat's cards are, as far as that is known."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...errors import brief_repr
from ...game.faults import Fault
from .deck import NOT_SEEN
from .hand import UNLIMITED_CHIPS, HandState
from .scoring import Ranking
from .seats import has_bit


class Strengths(NamedTuple):
    levels: list[int]  # by seat; for a hand that was not seen, the least that it can be
    unseen: int  # the seats with a card that is xx
    top: int  # the level of the best hand in the deck

    @classmethod
    def of(cls, deal: Sequence[Sequence[int]], ranking: Ranking) -> "Strengths":
        levels = [
            ranking.holding_of(cards).level if cards and NOT_SEEN not in cards else 0
            for cards in deal
        ]
        unseen = sum(1 << seat for seat, cards in enumerate(deal) if NOT_SEEN in cards)
        return cls(levels, unseen, ranking.holdings[-1].level)

    def after_show(self, asker: int, rival: int, named: object) -> "Strengths":
        """Levels under which a private show puts out the seat that the log has `named`, where the cards allow it."""
        if not (has_bit(self.unseen, asker) or has_bit(self.unseen, rival)):
            return self
        if named not in (asker + 1, rival + 1):
            told = f'seat {asker + 1}\'s show has cards that are xx, so it needs a "loser": {rival + 1} or {asker + 1}'
            raise Fault(told + f", not {brief_repr(named)}" * (named is not None), "show")
        winner, loser = (rival, asker) if named == asker + 1 else (asker, rival)
        levels, needed = (
            self.levels[:],
            self.levels[loser] + (winner == asker),
        )  # of equal hands, the asker's loses
        if has_bit(self.unseen, winner):
            levels[winner] = min(max(levels[winner], needed), self.top)
        return self._replace(levels=levels)

    def rankings(self, hand: HandState, winners: int, doubtful: int) -> Iterator[list[int]]:
        """The levels under which each of the unseen `winners` takes or shares a pot, and each `doubtful` seat may.

        The other unseen hands stay as weak as they can be. Seats are placed from the top pot down.
        """
        reach = [
            UNLIMITED_CHIPS if has_bit(hand.funded, seat) else chips
            for seat, chips in enumerate(hand.wagered)
        ]
        seats = sorted(
            (seat for seat in range(hand.players) if has_bit(hand.live, seat)),
            key=lambda seat: -reach[seat],
        )
        open_seats = self.unseen & (winners | doubtful)

        def placed(levels: list[int], waiting: list[int]) -> Iterator[list[int]]:
            if not waiting:
                yield levels
                return
            seat, *rest = waiting
            rivals = [each for each in seats if reach[each] >= reach[seat]]
            least = max(levels[each] for each in rivals)
            likeliest = 1 + max(
                levels[each] for each in seats if each in rivals or not has_bit(winners, each)
            )
            edges = sorted(
                {levels[each] + more for each in seats for more in (0, 1) if levels[each] >= least}
            )
            tried = [levels[seat]] * has_bit(doubtful, seat) + [likeliest, *edges]
            for level in dict.fromkeys(min(each, self.top) for each in tried):
                yield from placed([*levels[:seat], level, *levels[seat + 1 :]], rest)

        return placed(self.levels, [seat for seat in seats if has_bit(open_seats, seat)])

    def tied(self, seats: int) -> "Strengths":
        """With the unseen hands among these seats as strong as a seen one of them, or else as strong as can be."""
        seen = [
            level for seat, level in enumerate(self.levels) if has_bit(seats & ~self.unseen, seat)
        ]
        level, raised = max(seen, default=self.top), seats & self.unseen
        levels = [
            max(level, each) if has_bit(raised, seat) else each
            for seat, each in enumerate(self.levels)
        ]
        return Strengths(levels, self.unseen & ~seats, self.top)
