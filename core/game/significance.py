"""The statistical tests of an audit. Each errs towards finding nothing.

A test is fed as the log is read, and its `result` gives a statistic and a p-value.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple, Self

MIN_HANDS = 100
MIN_EXPECTED = 10  # how often each card must be expected, before its counts are judged
MAX_STRATA = 500_000  # bounds the memory of a `StratifiedTest`
BOLDNESS_LEVELS = 3  # a `StratifiedTest` scores a move from 0 to 2


class AuditResult(NamedTuple):
    """What one test found. The statistic and the p-value are None if the hands are too few."""

    hands: int
    statistic: float | None = None
    p_value: float | None = None


class DeckShape(NamedTuple):
    """A deck, as the tests see it: `size` cards of so many `kinds`."""

    size: int
    kinds: int  # Golf's are the ranks; in Seka every card is its own kind
    copies: tuple[int, ...] = ()  # of each kind; empty if all are equally common

    @classmethod
    def of(cls, copies: tuple[int, ...]) -> Self:
        """Return the deck that has so many cards of each kind."""
        return cls(sum(copies), len(copies), copies if len(set(copies)) > 1 else ())

    def copies_of(self, kind: int) -> int:
        """Return how many cards of one kind the deck has."""
        return self.copies[kind] if self.copies else self.size // self.kinds


class ChiSquaredTest:
    """Pearson's chi-squared test that each position gets each kind of card as often as it should.

    The positions' statistics and degrees of freedom are summed. Positions share one deck, so
    they are not quite independent, and the most that this can add is taken off the statistic.
    """

    def __init__(self) -> None:
        self.hands = 0
        # For each deck and position, how often each kind of card came.
        self.cards: defaultdict[tuple[DeckShape, Hashable], Counter[int]] = defaultdict(Counter)

    def result(self) -> AuditResult:
        """Return chi-squared over the positions that have had enough cards."""
        statistic = 0.0
        degrees_of_freedom = 0
        for (deck, _), counts in self.cards.items():
            fewest = min(map(deck.copies_of, range(deck.kinds)))
            expected = counts.total() * fewest / deck.size  # of the rarest kind
            if expected >= MIN_EXPECTED:
                squares = (n**2 * fewest / deck.copies_of(kind) for kind, n in counts.items())
                pearson = sum(squares) / expected - counts.total()
                statistic += pearson * (1 - 1 / deck.size)
                degrees_of_freedom += deck.kinds - 1
        if not degrees_of_freedom or self.hands < MIN_HANDS:
            return AuditResult(self.hands)
        return AuditResult(self.hands, statistic, chi_squared_tail(statistic, degrees_of_freedom))


def chi_squared_tail(statistic: float, degrees_of_freedom: int) -> float:
    """Return the probability of a chi-squared at least this large.

    This is the finite series for the upper incomplete gamma function at a whole or half order.
    """
    half = max(statistic / 2, 1e-300)  # its logarithm is taken
    tail = 0.0
    for step in range(1, degrees_of_freedom // 2 + 1):
        power = degrees_of_freedom / 2 - step
        tail += math.exp(power * math.log(half) - half - math.lgamma(power + 1))
    if degrees_of_freedom % 2:
        tail += math.erfc(math.sqrt(half))
    return min(tail, 1.0)


class RepeatedDealTest:
    """A Poisson test of how many deals equal an earlier one, as in the birthday problem.

    Two deals are equal if they hold the same hands, in whichever seats. A hand whose cards are
    not all known still counts as a chance of a repeat. So the test stays valid however a log
    chooses the cards that it shows.
    """

    def __init__(self) -> None:
        self._hands = 0  # those whose cards are all known
        self._repeats = 0
        self._expected = 0.0
        # For each deck and number of seats: the hashes of its deals, and one deal's probability.
        self._deals: defaultdict[Hashable, set[int]] = defaultdict(set)
        self._probability: defaultdict[Hashable, float] = defaultdict(float)

    def add_trial(self, deck: DeckShape, seats: int) -> None:
        """Count a deal's chance of being a repeat. That is all there is to do if a card is xx."""
        table = (deck, seats)
        self._expected += len(self._deals[table]) * self._probability[table]

    def add(
        self,
        deck: DeckShape,
        cards: Sequence[Sequence[int]],
        face_up: Sequence[int],
        is_ordered: bool,
    ) -> bool:
        """Count a deal, and return whether it has come before.

        `cards` has each seat's hand. `is_ordered` says whether the order within a hand matters.
        """
        self.add_trial(deck, len(cards))
        table = (deck, len(cards))
        earlier_deals = self._deals[table]
        hands = [tuple(hand if is_ordered else sorted(hand)) for hand in cards]
        if not earlier_deals:
            self._probability[table] = _deal_probability(deck, hands, len(face_up), is_ordered)
        self._hands += 1
        deal = hash((*sorted(hands), *face_up))
        if deal in earlier_deals:
            self._repeats += 1
            return True
        earlier_deals.add(deal)
        return False

    def result(self) -> AuditResult:
        """Return the number of repeats. The test is exact, so any repeat is judged at once."""
        if self._hands < MIN_HANDS and not self._repeats:
            return AuditResult(self._hands)
        # A Poisson count is below k as often as chi-squared on 2k degrees exceeds twice its mean.
        fewer = chi_squared_tail(2 * self._expected, 2 * self._repeats)
        return AuditResult(self._hands, float(self._repeats), 1 - fewer)


def _deal_probability(
    deck: DeckShape, hands: Sequence[Sequence[int]], face_up: int, is_ordered: bool
) -> float:
    """Return the probability of any one deal of this size. Where cards share a kind, a bound."""
    cards = sum(map(len, hands)) + face_up
    copies = max(map(deck.copies_of, range(deck.kinds)))
    ways: int = math.factorial(len(hands)) * copies**cards
    if not is_ordered:
        ways *= math.prod(math.factorial(len(hand)) for hand in hands)
    return ways / math.perm(deck.size, cards)


class MartingaleTest:
    """A z-test of a sum of terms, each with mean 0 and a known variance whatever came before it."""

    def __init__(self, is_two_sided: bool = False) -> None:
        self.hands = 0
        self._is_two_sided = is_two_sided
        self._total = 0.0
        self._variance = 0.0
        self._largest_term = 0.0

    def add(self, term: float, variance: float) -> None:
        """Add a term, with the variance that it had before its value was known."""
        self._total += term
        self._variance += variance
        self._largest_term = max(self._largest_term, abs(term))

    def result(self) -> AuditResult:
        """Return z. Unless the test is two-sided, only a high sum is suspicious."""
        if self.hands < MIN_HANDS:
            return AuditResult(self.hands)
        z = _cautious_z(self._total, self._variance, self._largest_term)
        p_value = 2 * _normal_tail(abs(z)) if self._is_two_sided else _normal_tail(z)
        return AuditResult(self.hands, z, p_value)


class StratifiedTest:
    """A test that bold moves go with being ahead, among moves made with the same knowledge.

    It is the Cochran-Mantel-Haenszel test with ordered scores (Mantel, 1963). A stratum holds the
    moves of one situation, in which an honest player's boldness is independent of who is ahead.
    The covariances of the two are summed over the strata, and so are their variances under
    permutation. Ours is one-sided, and discounts a sum that rests on a few moves.
    """

    def __init__(self) -> None:
        self.hands = 0  # those with a move whose situation had come before
        # For the hash of each situation, the moves by boldness when behind, then when ahead.
        self._strata: dict[int, list[int]] = {}

    def add_hand(self, moves: Iterable[tuple[Hashable, int, bool]]) -> None:
        """Count one player's moves in a hand, each as its situation, boldness and being ahead."""
        is_comparable = False
        for situation, boldness, is_ahead in moves:
            key = hash(situation)
            if key in self._strata:
                is_comparable = True
            elif len(self._strata) < MAX_STRATA:
                self._strata[key] = [0] * (2 * BOLDNESS_LEVELS)
            else:
                continue
            offset = BOLDNESS_LEVELS if is_ahead else 0
            self._strata[key][offset + boldness] += 1
        if is_comparable:
            self.hands += 1

    def result(self) -> AuditResult:
        """Return z, which is high for a player who is bolder when ahead."""
        if self.hands < MIN_HANDS:
            return AuditResult(self.hands)
        total = 0.0
        variance = 0.0
        largest_term = 0.0
        for counts in self._strata.values():
            moves = sum(counts)
            if moves < 2:
                continue
            cells = _centred_cells(counts)
            total += sum(count * boldness * lead for count, boldness, lead in cells)
            boldness_squares = sum(count * boldness**2 for count, boldness, _ in cells)
            lead_squares = sum(count * lead**2 for count, _, lead in cells)
            variance += boldness_squares * lead_squares / (moves - 1)
            largest_term = max(largest_term, *(abs(boldness * lead) for _, boldness, lead in cells))
        z = _cautious_z(total, variance, largest_term)
        return AuditResult(self.hands, z, _normal_tail(z))


def _centred_cells(counts: list[int]) -> list[tuple[int, float, float]]:
    """Return a stratum's cells that are not empty, each as a count, a boldness and a lead.

    The lead is 1 when ahead and 0 when behind. It and the boldness are given less their means.
    """
    cells = [
        (count, index % BOLDNESS_LEVELS, index // BOLDNESS_LEVELS)
        for index, count in enumerate(counts)
        if count
    ]
    mean_boldness = sum(count * boldness for count, boldness, _ in cells) / sum(counts)
    mean_lead = sum(count * lead for count, _, lead in cells) / sum(counts)
    return [(count, boldness - mean_boldness, lead - mean_lead) for count, boldness, lead in cells]


def _cautious_z(total: float, variance: float, largest_term: float) -> float:
    """Return a sum's z. As in Bernstein's inequality, a few large terms count for less."""
    spread = math.sqrt(variance + largest_term * abs(total) / 3)
    return total / spread if spread else 0.0


def _normal_tail(z: float) -> float:
    return math.erfc(z / math.sqrt(2)) / 2
