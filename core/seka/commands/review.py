"""`review`: grade one player's decisions, in a log or in a hand that was written down, as `advise` values them."""

import os
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from functools import cache

from ...errors import InputError
from ...files import FilePath
from ...game.checking import LoggedHand
from ...game.review import Decision, Grader, Scale, Subject, review_rows, review_work
from ...inputs.cards import Cards, ace_notes, as_text
from ...inputs.specs import StrategySpecs, as_specs, label, parse_spec
from ...inputs.text import TextFile
from ...inputs.values import COUNT, Count, whole
from ...report import Progress, Report, Row
from ...runs.run import Run
from ...runs.work import Command, Work, checked, new_report
from ..advice.spots import Spot
from ..advice.values import Values, values_of
from ..rules.history import read_history
from ..rules.isomorphism import hand_classes
from ..rules.moves import Move
from ..rules.position import Position
from ..rules.scoring import ranking_of
from ..rules.settings import Rules, RulesSource
from ..rules.stacks import Stacks, read_stacks, stack_option
from ..rules.state import State
from ..solver.sizes import USUAL_SIZES, Sizes, offered, read_sizes
from ..strategy.tabulated import Tabulated
from .check import referee
from .opponents import REINTERPRETED, Opposition, check_room

LOG_SAMPLES = 5_000
MISTAKE, BLUNDER = 0.2, 1  # antes
_REMEMBERED = 20_000  # decisions


@Command
def review(
    source: FilePath | Cards,
    *,
    seat: int | str | None = None,
    player: int | str | None = None,
    hands: Count | None = None,
    history: str | Sequence[str] | None = None,
    players: int | str | None = None,
    stack: Stacks = None,
    against: StrategySpecs = (),
    sizes: str = USUAL_SIZES,
    samples: Count | None = None,
    encoding: str | None = None,
    rules: RulesSource = None,
    seed: int | str | None = None,
    threads: int | str | None = None,
    progress: Progress | None = None,
) -> Work:
    """A row for each decision of that seat or player, the costliest first. `details["Summary"]` adds them up.

    `source` is a log or, with a `history`, the player's cards.
    """
    rules, running = Rules.load(rules), checked({"seed": seed, "threads": threads, "progress": progress})
    subject, bets, named = Subject.of(seat, player, hands), read_sizes(sizes, rules), as_specs(against)
    count = COUNT.read("samples", samples) if samples is not None else LOG_SAMPLES if history is None else None
    scale = Scale("chips", MISTAKE * rules.ante, BLUNDER * rules.ante)
    options = {**subject._asdict(), "against": list(map(label, named)), "sizes": ",".join(bets), "samples": count}
    report = new_report("review", scale.layout(), rules, source=_text(source), **options)
    against_whom = ", ".join(map(label, named)) or "equilibrium heads-up, and expert at a larger table"
    report.note(f"A cost is in chips, against {against_whom}.")
    grader = _Grader(against, bets, count, report)
    files = [spec.name for each in named if not callable(each) and (spec := parse_spec(label(each))).file_type]
    if history is None:
        if players is not None or stack is not None or _are_cards(_text(source), rules):
            raise InputError("to review cards, give their --history; a log gives its own players and stacks")
        log = TextFile(_text(source), encoding, is_strict=False)
        return review_work(report, log, referee, rules, subject, grader.grader_of(subject), scale, running, files)

    size = rules.table_sizes.read("players", 2 if players is None else players)
    own, stacks = whole(1, size).read("seat", subject.seat or subject.player) - 1, read_stacks(stack, size)
    deck = ranking_of(rules).deck
    hand = deck.number_of(deck.read_hand(_text(source)))
    line = read_history(as_text(history), Position.start(rules, size, stacks))
    if not any(step.seat == own for step in line[-1].steps):
        raise InputError(f"seat {own + 1} makes no move in this history")
    check_room(against, size)
    report.meta["options"] |= {"history": line[-1].told, "players": size, **stack_option(stacks)}
    report.notes += ace_notes(_text(source), suited=True)

    def produce(run: Run) -> Iterator[Row]:
        others = [each for each in range(size) if each != own]
        decisions = list(grader.decisions(line, own, [hand], others, run))
        cells = {"hand": 1, "seat": own + 1, "seed": report.meta.get("seed")}
        return review_rows([(cells, decisions)], scale, report)

    return Work(report, produce, running, inputs=files)


def _text(source: FilePath | Cards) -> str:
    return os.fspath(source) if isinstance(source, os.PathLike) else as_text(source)


def _are_cards(text: str, rules: Rules) -> bool:
    with suppress(InputError):
        return not os.path.exists(text) and bool(ranking_of(rules).deck.read_hand(text))
    return False


class _Grader:
    def __init__(self, against: StrategySpecs, sizes: Sizes, samples: int | None, report: Report) -> None:
        self._sizes, self._samples, self._report = sizes, samples, report
        self._opposition = cache(lambda rules, players: Opposition.of(against, rules, players, sizes))
        self._values: dict[Hashable, Values] = {}

    def grader_of(self, subject: Subject) -> Grader:
        def grade(hand: LoggedHand, seat: int, run: Run) -> Iterator[Decision]:
            line, last = _line_of(hand.states), hand.states[-1]
            others, names = [each for each in range(len(last.result)) if each != seat - 1], hand.record.get("players")
            if subject.player and type(names) is list and len(names) > len(others) and {*map(type, names)} == {int}:
                others.sort(key=names.__getitem__)
            deck = ranking_of(last.rules).deck
            held = [deck.number_of(deal[seat - 1]) if deal[seat - 1] else None for deal in last._deals]
            return self.decisions(line, seat - 1, held, others, run)

        return grade

    def decisions(
        self, line: list[Position], seat: int, held: Sequence[int | None], others: list[int], run: Run
    ) -> Iterator[Decision]:
        """`held` is the seat's hand in each deal, and `others` are the seats in the order of the opponents."""
        rules, players = line[0].rules, line[0].hand.players
        opponents = dict(zip(others, self._opposition(rules, players).built(run.part(0, 100).progress)))
        turns = [place for place, at in enumerate(line[:-1]) if at.seat == seat and len(at.legal) > 1]
        for done, place in enumerate(turns):
            at, played = line[place], line[place + 1].steps[-1].played
            cards = None if at.may_blind or at.hand.invited else held[at.hand.replay]
            values = self._valued(
                Spot(line[: place + 1], cards, opponents, self._sizes), played, run.part(done, len(turns))
            )
            best = values.ranked[0] if values.of(values.ranked[0], played)[0] > 1e-9 else played
            step, seen = len(at.history) + 1, "unseen" if cards is None else ranking_of(rules).deck.write_hand(cards)
            where = f"{seen} after '{at.told}'" if at.told else f"{seen}, first to play"
            yield Decision(step, str(played), str(best), *values.of(best, played), where)

    def _valued(self, spot: Spot, played: Move, run: Run) -> Values:
        """The same decisions come up again and again in a log."""
        at, moves, cards = spot.position, sorted({*offered(spot.position, self._sizes), played}), spot.cards
        if cards is not None and all(isinstance(each.play, Tabulated) for each in spot.opponents.values()):
            cards = int(hand_classes(ranking_of(at.rules)).of_hand[cards])
        key = at.rules, tuple(spot.line[0].hand.chips), at.steps, repr(at.hand.chips), cards, *spot.opponents, *moves
        if key not in self._values:
            if len(self._values) == _REMEMBERED:
                self._values.clear()
            if spot.is_outside or any(each.surprise for each in spot.readings.values()):
                self._report.note(REINTERPRETED)
            self._values[key] = values_of(spot, moves, run, self._samples)
        if not self._values[key].is_exact:
            self._report.meta["seed"] = run.seed
        return self._values[key]


def _line_of(states: Sequence[State]) -> list[Position]:
    """Each position, with those after a look that the log leaves out."""
    line = [states[0]._position]
    for state in states[1:]:
        if len(state._position.steps) > len(line[-1].steps) + 1:
            line.append(line[-1].looked)
        line.append(state._position)
    return line
