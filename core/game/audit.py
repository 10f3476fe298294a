"""`audit` for any game: is the shuffle fair, and does anybody play as if they saw hidden cards?

Each game turns a logged hand into an `AuditedHand`. This module feeds those to the tests in
significance.py, for the table and for each player, and gives a row for each test. The limit on
p-values is divided among the rows (the Bonferroni correction).
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from ..errors import InputError, brief_repr
from ..files import FilePath
from ..inputs.settings import Settings
from ..inputs.text import TextFile
from ..layout import Column, Layout, key_columns
from ..report import Report, Row
from ..runs.work import Work, new_report
from .checking import LoggedHand, Referee, hands_with_progress
from .significance import (
    MIN_HANDS,
    AuditResult,
    ChiSquaredTest,
    DeckShape,
    MartingaleTest,
    RepeatedDealTest,
    StratifiedTest,
)

if TYPE_CHECKING:
    from ..runs.run import Run

# Half of the 1 in 100 that the manual promises, since the p-values are approximate.
FALSE_ALARM_RATE = 0.005
LATER_PEEKING = "peeking-later"  # the test that is fed with `LaterMove`s
LAYOUT = Layout(
    key_columns("test", "player"),
    "hands",
    Column("statistic", decimals=1),
    Column("p_value", decimals=6),
    "verdict",
    footer="{rules}",
)


class PeekingEvidence(NamedTuple):
    """A player's choice, and how lucky it was in the cards that the player could not see."""

    test: str
    seat: int  # from 0
    luck: float  # how far those cards favoured a high `choice`; its mean is 0 in honest play
    variance: float  # of the luck
    choice: float | None = None  # from 0 to about 1; None where only making the move counts
    situation: Hashable = None  # what an honest choice mostly depends on


class LaterMove(NamedTuple):
    """A move made after the others' moves have said something about their cards."""

    seat: int  # from 0
    situation: Hashable  # all that the player could honestly know
    boldness: int  # 0 to fold, 1 to stay in and 2 to raise
    is_ahead: bool  # whether no hand that is still in is better


class AuditedHand(NamedTuple):
    """What the first deal of one hand gives an audit.

    If any card is xx, only `deck` and `cards` are given.
    """

    deck: DeckShape
    cards: Sequence[Sequence[int] | None]  # each seat's kinds of card; None if one of them is xx
    is_ordered: bool = False  # whether each card has its own position in a hand, as in Golf
    strengths: Sequence[float] = ()  # by seat; the higher the better
    evidence: Sequence[PeekingEvidence] = ()
    later_moves: Sequence[LaterMove] = ()
    face_up: Sequence[int] = ()  # cards that the deal gives to nobody


@dataclass
class _MeanChoice:
    """The mean of a player's choices in one situation. It starts from one neutral choice."""

    total: float = 0.5
    count: int = 1


class _PlayerTests:
    """The tests of one player."""

    def __init__(self, name: Any) -> None:
        self.name: int | str = name if type(name) in (int, str) else brief_repr(name)
        self.had_unseen_cards = False
        self.cards = ChiSquaredTest()
        self.strength = MartingaleTest(is_two_sided=True)
        self.peeking: defaultdict[str, MartingaleTest] = defaultdict(MartingaleTest)  # by test
        self.later_peeking = StratifiedTest()
        self._mean_choices: defaultdict[Hashable, _MeanChoice] = defaultdict(_MeanChoice)

    def add_evidence(self, evidence: PeekingEvidence) -> None:
        """Add the luck, weighted by how far the choice is from the player's mean so far.

        The mean is of earlier choices only, so this hand's hidden cards cannot affect it.
        """
        weight = 1.0
        if evidence.choice is not None:
            mean = self._mean_choices[evidence.situation]
            weight = evidence.choice - mean.total / mean.count
            mean.total += evidence.choice
            mean.count += 1
        self.peeking[evidence.test].add(weight * evidence.luck, weight**2 * evidence.variance)

    def peeking_result(self, test: str) -> AuditResult:
        if test == LATER_PEEKING:
            return self.later_peeking.result()
        return self.peeking[test].result()


class _TableTests:
    """All the tests of one log."""

    def __init__(self) -> None:
        self.hands_with_unseen_cards = 0
        self._all_cards = ChiSquaredTest()
        self._cards_by_position = ChiSquaredTest()
        self._repeated_deals = RepeatedDealTest()
        self._players: dict[str, _PlayerTests] = {}

    def add(self, hand: AuditedHand, names: Any) -> None:
        """Add a hand. `names` is the record's `players`; without a list, a seat is a player."""
        if type(names) is not list:
            names = range(1, len(hand.cards) + 1)
        players = [self._player(name) for name in names]
        if not hand.strengths:
            self.hands_with_unseen_cards += 1
            self._repeated_deals.add_trial(hand.deck, len(players))
            self._add_cards(hand, players)
            return
        deal = [cards for cards in hand.cards if cards is not None]
        if self._repeated_deals.add(hand.deck, deal, hand.face_up, hand.is_ordered):
            return  # the other tests assume independent deals, and would blame honest players
        self._add_cards(hand, players)
        _add_strengths(hand.strengths, players)
        _add_moves(hand, players)

    def _player(self, name: Any) -> _PlayerTests:
        if str(name) not in self._players:
            self._players[str(name)] = _PlayerTests(name)
        return self._players[str(name)]

    def _add_cards(self, hand: AuditedHand, players: list[_PlayerTests]) -> None:
        self._all_cards.hands += 1
        self._cards_by_position.hands += 1
        for player, cards in zip(players, hand.cards):
            player.had_unseen_cards |= cards is None
            player.cards.hands += 1
            player.cards.cards[hand.deck, None].update(cards or ())
        for holder, cards in enumerate([hand.face_up, *hand.cards]):
            for slot, card in enumerate(cards or ()):
                position = (holder, slot) if hand.is_ordered else holder
                self._all_cards.cards[hand.deck, None][card] += 1
                self._cards_by_position.cards[hand.deck, position][card] += 1

    def results(self, peeking_tests: Sequence[str]) -> Iterator[tuple[str, object, AuditResult]]:
        """Yield each test's name, its player or None, and its result.

        Cards that are logged only sometimes, such as at showdowns, are not a fair sample. So a
        test that rests on such cards gives no result.
        """

        def if_all_seen(result: AuditResult) -> AuditResult:
            return AuditResult(0) if self.hands_with_unseen_cards else result

        players = sorted(
            self._players.values(), key=lambda player: (type(player.name) is str, player.name)
        )
        yield "shuffle", None, if_all_seen(self._all_cards.result())
        yield "shuffle-places", None, if_all_seen(self._cards_by_position.result())
        yield "shuffle-repeats", None, self._repeated_deals.result()
        for player in players:
            result = AuditResult(0) if player.had_unseen_cards else player.cards.result()
            yield "shuffle", player.name, result
        for player in players:
            yield "shuffle-strength", player.name, if_all_seen(player.strength.result())
        for test in peeking_tests:
            for player in players:
                yield test, player.name, if_all_seen(player.peeking_result(test))


def _add_strengths(strengths: Sequence[float], players: list[_PlayerTests]) -> None:
    """Compare each hand with its own table: in a fair deal, any of them might be anybody's."""
    mean = sum(strengths) / len(strengths)
    variance = sum((strength - mean) ** 2 for strength in strengths) / len(strengths)
    for player, strength in zip(players, strengths):
        player.strength.hands += 1
        player.strength.add(strength - mean, variance)


def _add_moves(hand: AuditedHand, players: list[_PlayerTests]) -> None:
    for evidence in hand.evidence:
        players[evidence.seat].add_evidence(evidence)
    for test, seat in {(evidence.test, evidence.seat) for evidence in hand.evidence}:
        players[seat].peeking[test].hands += 1

    # An honest player may know how each opponent plays, so who sits where is part of a situation.
    seating = tuple(player.name for player in players)
    for seat in {move.seat for move in hand.later_moves}:
        players[seat].later_peeking.add_hand(
            ((seating, move.situation), move.boldness, move.is_ahead)
            for move in hand.later_moves
            if move.seat == seat
        )


@dataclass
class _LineCounts:
    """How many lines of a log were audited, and how many were left out."""

    audited: int = 0
    repeats: int = 0
    unreadable: int = 0
    first_unreadable: str = ""  # its line and its problem

    def add(self, hand: LoggedHand) -> None:
        if hand.is_repeat:
            self.repeats += 1
        elif hand.fault:
            self.unreadable += 1
            self.first_unreadable = self.first_unreadable or f"line {hand.line}: {hand.problem}"
        else:
            self.audited += 1


def audit_work(
    file: FilePath,
    observe: Referee[Any],
    peeking_tests: Sequence[str],
    rules: Settings,
    encoding: str | None,
) -> Work:
    """Return the work of `audit`. A suspicious row makes the exit code 1.

    `observe` returns a list of one `AuditedHand`, with the evidence for the `peeking_tests`.
    """
    log = TextFile(file, encoding, is_strict=False)
    report = new_report("audit", LAYOUT, rules, file=str(file), encoding=encoding)

    def produce(run: "Run") -> Iterator[Row]:
        tests = _TableTests()
        counts = _LineCounts()
        for hand in hands_with_progress(log, observe, rules, run):
            counts.add(hand)
            if not hand.fault:
                tests.add(hand.states[0], hand.record.get("players"))
        if not counts.audited:
            raise InputError(f"{log.name} has no hand that can be read; {counts.first_unreadable}")

        results = list(tests.results(peeking_tests))
        judged = sum(result.p_value is not None for _, _, result in results)
        limit = FALSE_ALARM_RATE / max(judged, 1)
        rows = [
            {"test": test, "player": player, **result._asdict(), "verdict": _verdict(result, limit)}
            for test, player, result in results
        ]
        if any(row["verdict"] == "suspicious" for row in rows):
            work.exit_code = 1
        report.meta |= {
            "hands": counts.audited,
            "faults": counts.unreadable,
            "limit": limit,
            "repeats": counts.repeats,
        }
        report.notes += log.notes
        _add_notes(report, counts, rows, tests.hands_with_unseen_cards)
        yield from rows

    work = Work(report, produce, inputs=[file])
    return work


def _verdict(result: AuditResult, limit: float) -> str:
    if result.p_value is None:
        return "too-few"
    return "suspicious" if result.p_value < limit else "clear"


def _add_notes(
    report: Report, counts: _LineCounts, rows: list[Row], hands_with_unseen_cards: int
) -> None:
    suspicious = sum(row["verdict"] == "suspicious" for row in rows)
    report.note(f"Hands audited: {counts.audited:,}. Suspicious rows: {suspicious:,}.")
    if suspicious:
        report.note(
            "An honest log gets a suspicious row less than once in 100 audits, "
            "so such a row is a reason to investigate, and not proof."
        )
    if counts.repeats:
        report.note(f"Lines left out because they repeat an earlier hand: {counts.repeats:,}.")
    if counts.unreadable:
        report.note(
            f"Hands that could not be read, which may bias the rest: {counts.unreadable:,}. "
            f"The first is on {counts.first_unreadable}."
        )
    if hands_with_unseen_cards:
        report.note(
            f"Hands with cards that are xx: {hands_with_unseen_cards:,}. "
            "Most tests need a log of every card."
        )
    elif any(row["verdict"] == "too-few" and row["hands"] for row in rows):
        # More hands would not help a test that has had none, such as `peeking` in the last seat.
        report.note(f"A test needs at least {MIN_HANDS} hands in which it has something to judge.")
