"""`audit` for any game: whether the shuffle is fair, and whether anybody plays as if they saw hidden cards."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from ..errors import InputError, brief_repr
from ..files import FilePath
from ..inputs.settings import Settings
from ..inputs.text import TextFile
from ..layout import Column, Layout, key_columns
from ..report import Row
from ..runs.work import Work, new_report
from .checking import Referee, hands_with_progress
from .significance import MIN_HANDS, AuditResult, ChiSquaredTest, DeckShape, MartingaleTest

if TYPE_CHECKING:
    from ..runs.run import Run

ALARM = 0.005  # shared among a log's rows: half of the 1 in 100 that is promised, since p-values are approximate
LAYOUT = Layout(
    key_columns("test", "player"), "hands", Column("statistic", decimals=1), Column("p_value", decimals=6), "verdict",
    footer="{rules}",
)  # fmt: skip
MEANING = (
    "An honest log gets a suspicious row less than once in 100 audits, so such a row is a reason to look, and not "
    "proof. Clear means only that this test found nothing: a rare or careful cheat can pass it."
)
TOO_FEW = f"A test needs at least {MIN_HANDS} hands in which it has something to judge."
UNSEEN = "Hands with cards that are xx: {:,}. Only a log of every card can be fully audited."


class PeekingEvidence(NamedTuple):
    """A choice, and how the cards that the player could not see then lay."""

    test: str
    seat: int  # from 0
    luck: float  # how far those cards favoured a high `choice`, less what was to be expected
    variance: float  # of the luck
    choice: float | None = None  # None where making the choice at all is what counts
    situation: Hashable = None  # what an honest choice mostly rests on


class AuditedHand(NamedTuple):
    """What one hand gives an audit. Only the first deal is looked at."""

    deck: DeckShape
    cards: Sequence[Sequence[int] | None]  # by seat, the kind of each; None if one of them is xx
    in_dealt_order: bool = False
    strengths: Sequence[float] = ()  # by seat; this and the clues are given only if no card is xx
    clues: Sequence[PeekingEvidence] = ()
    face_up: Sequence[int] = ()  # cards that the deal gives to nobody


class _Player:
    def __init__(self, name: object, tests: Sequence[str]) -> None:
        self.name, self.was_hidden = name if type(name) in (int, str) else brief_repr(name), False
        self.counts, self.strength, self.drifts = (
            ChiSquaredTest(),
            MartingaleTest(sides=2),
            {test: MartingaleTest() for test in tests},
        )
        self._habits: defaultdict[Hashable, list[float]] = defaultdict(
            lambda: [0.5, 1]
        )  # a sum and a count

    def note(self, clue: PeekingEvidence) -> None:
        """Luck is weighed by how the choice differs from the player's earlier ones, which hidden cards cannot sway."""
        weight = 1.0
        if clue.choice is not None:
            total, count = habit = self._habits[clue.situation]
            weight, habit[:] = clue.choice - total / count, (total + clue.choice, count + 1)
        self.drifts[clue.test].add(weight * clue.luck, weight**2 * clue.variance)


class _Tally:
    def __init__(self, tests: Sequence[str]) -> None:
        self._tests, self._table, self._places = tests, ChiSquaredTest(), ChiSquaredTest()
        self._players: dict[str, _Player] = {}
        self.with_unseen = 0

    def add(self, hand: AuditedHand, names: Any) -> None:
        names = names if type(names) is list else range(1, len(hand.cards) + 1)
        for name in names:
            if str(name) not in self._players:
                self._players[str(name)] = _Player(name, self._tests)
        players = [self._players[str(name)] for name in names]
        self._places.hands = self._table.hands = self._table.hands + 1
        self.with_unseen += not hand.strengths
        for player, cards in zip(players, hand.cards):
            player.was_hidden |= cards is None
            player.counts.hands += 1
            player.counts.cards[hand.deck, None].update(cards or ())
        for seat, cards in enumerate([hand.face_up, *hand.cards]):
            for place, card in enumerate(cards or ()):
                self._table.cards[hand.deck, None][card] += 1
                self._places.cards[hand.deck, (seat, place * hand.in_dealt_order)][card] += 1
        if hand.strengths:
            mean = sum(hand.strengths) / len(
                players
            )  # in a fair deal, any of these hands might be anybody's
            variance = sum((each - mean) ** 2 for each in hand.strengths) / len(players)
            for player, strength in zip(players, hand.strengths):
                player.strength.hands += 1
                player.strength.add(strength - mean, variance)
        for clue in hand.clues:
            players[clue.seat].note(clue)
        for test, seat in {clue[:2] for clue in hand.clues}:
            players[seat].drifts[test].hands += 1

    def findings(self) -> Iterator[tuple[str, object, AuditResult]]:
        """Cards that are logged only sometimes, such as at showdowns, are no fair sample, so they are not tested."""

        def unless(is_biased: object, test: ChiSquaredTest | MartingaleTest) -> AuditResult:
            return AuditResult(0) if is_biased else test.finding()

        players = sorted(
            self._players.values(), key=lambda each: (type(each.name) is str, each.name)
        )
        yield "shuffle", None, unless(self.with_unseen, self._table)
        yield "shuffle-places", None, unless(self.with_unseen, self._places)
        yield from (
            ("shuffle", each.name, unless(each.was_hidden, each.counts)) for each in players
        )
        yield from (
            ("shuffle-strength", each.name, unless(self.with_unseen, each.strength))
            for each in players
        )
        for test in self._tests:
            yield from (
                (test, each.name, unless(self.with_unseen, each.drifts[test])) for each in players
            )


def audit_work(
    file: FilePath,
    observe: Referee[Any],
    tests: Sequence[str],
    rules: Settings,
    encoding: str | None,
) -> Work:
    """`observe` gives a list of one `AuditedHand`, whose clues are for the `tests`."""
    log = TextFile(file, encoding, is_strict=False)
    report = new_report("audit", LAYOUT, rules, file=str(file), encoding=encoding)

    def produce(run: "Run") -> Iterator[Row]:
        tally, hands, unread, first = _Tally(tests), 0, 0, None
        for hand in hands_with_progress(log, observe, rules, run):
            hands += 1
            if hand.fault:
                unread, first = unread + 1, first or f"line {hand.line}: {hand.problem}"
            else:
                tally.add(hand.states[0], hand.record.get("players"))
        if unread == hands:
            raise InputError(f"{log.name} has no hand that can be read; {first}")
        findings = list(tally.findings())
        limit = ALARM / max(sum(finding.p_value is not None for *_, finding in findings), 1)
        rows = [
            {"test": test, "player": name, **each._asdict(), "verdict": _verdict(each, limit)}
            for test, name, each in findings
        ]
        verdicts = Counter(row["verdict"] for row in rows)
        work.exit_code = int(verdicts["suspicious"] > 0)
        report.meta |= {"hands": hands - unread, "faults": unread, "limit": limit}
        found = f"Suspicious rows, with p below {limit:.2g}: {verdicts['suspicious']:,}."
        report.notes += [*log.notes, f"Hands audited: {hands - unread:,}. {found}", MEANING]
        if unread:
            report.note(
                f"Hands that could not be read, which may bias the rest: {unread:,}. The first is on {first}."
            )
        if verdicts["too-few"]:
            report.note(UNSEEN.format(tally.with_unseen) if tally.with_unseen else TOO_FEW)
        yield from rows

    work = Work(report, produce, inputs=[file])
    return work


def _verdict(finding: AuditResult, limit: float) -> str:
    return (
        "too-few"
        if finding.p_value is None
        else "suspicious"
        if finding.p_value < limit
        else "clear"
    )
