"""`review`: grade one player's decisions, in a log or in a hand that was written down, as `advise` values them."""

import os
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress

from ...errors import InputError
from ...files import FilePath
from ...game.checking import LoggedHand
from ...game.review import Decision, Grader, Scale, Subject, players_of, review_rows, review_work
from ...inputs.cards import Cards, ace_notes, as_text
from ...inputs.specs import StrategySpecs, as_specs, label, parse_spec
from ...inputs.text import TextFile
from ...inputs.values import COUNT, Count, whole
from ...report import Progress, Report, Row
from ...runs.run import Run
from ...runs.work import Command, Work, checked, new_report
from ..advice.spots import Spot
from ..advice.values import Values, values_of
from ..rules.history import first_position, read_history
from ..rules.isomorphism import hand_classes
from ..rules.moves import Move
from ..rules.position import Position
from ..rules.scoring import ranking_of
from ..rules.settings import MOST_PLAYERS, Rules, RulesSource
from ..rules.stacks import Stacks, read_stacks, stack_option
from ..rules.state import State
from ..solver.sizes import USUAL_SIZES, Sizes, offered, read_sizes
from ..strategy.tabulated import Tabulated
from .check import referee
from .opponents import REINTERPRETED, Opposition, caveats, check_room

LOG_SAMPLES, CLOSER_LOOK = 5_000, 40_000  # the second where the first leaves the verdict unclear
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
    count = None if samples is None else COUNT.read("samples", samples)
    efforts = [count] if count or history is not None else [LOG_SAMPLES, CLOSER_LOOK]
    options = {**subject._asdict(), "against": list(map(label, named)), "sizes": ",".join(bets), "samples": count}
    report = new_report("review", scale_of(rules).layout(), rules, source=_text(source), **options)
    against_whom = ", ".join(map(label, named)) or "equilibrium heads-up, and expert at a larger table"
    report.note(f"A cost is in chips, against {against_whom}.")
    grader = _Grader(against, bets, efforts, report)
    files = [spec.name for each in named if not callable(each) and (spec := parse_spec(label(each))).file_type]
    if history is None:
        if players is not None or stack is not None or _are_cards(_text(source), rules):
            raise InputError("to review cards, give their --history; a log gives its own players and stacks")
        log = TextFile(_text(source), encoding, is_strict=False)
        return review_work(report, log, referee, rules, subject, grader.grader_of(subject), running, files)

    size = rules.table_sizes.read("players", 2 if players is None else players)
    own, stacks = whole(1, size).read("seat", subject.seat or subject.player) - 1, read_stacks(stack, size)
    deck = ranking_of(rules).deck
    hand = deck.number_of(deck.read_hand(_text(source)))
    line = read_history(as_text(history), first_position(rules, size, stacks))
    if not any(step.seat == own for step in line[-1].steps):
        raise InputError(f"seat {own + 1} makes no move in this history")
    check_room(against, size)
    report.meta["options"] |= {"history": line[-1].told, "players": size, **stack_option(stacks)}
    report.notes += ace_notes(_text(source), suited=True)

    def produce(run: Run) -> Iterator[Row]:
        others = {each: each - (each > own) for each in range(size) if each != own}
        decisions = list(grader.decisions(line, own, [hand], others, run))
        cells = {"hand": 1, "seat": own + 1, "seed": report.meta.get("seed")}
        return review_rows([(cells, decisions)], report)

    return Work(report, produce, running, inputs=files)


def scale_of(rules: Rules) -> Scale:
    return Scale("chips", MISTAKE * rules.ante, BLUNDER * rules.ante)


def _text(source: FilePath | Cards) -> str:
    return os.fspath(source) if isinstance(source, os.PathLike) else as_text(source)


def _are_cards(text: str, rules: Rules) -> bool:
    with suppress(InputError):
        return not os.path.exists(text) and bool(ranking_of(rules).deck.read_hand(text))
    return False


class _Grader:
    """`efforts` are the numbers of deals to try in turn, until a verdict is clear."""

    def __init__(self, against: StrategySpecs, sizes: Sizes, efforts: Sequence[int | None], report: Report) -> None:
        self._against, self._sizes, self._efforts, self._report = as_specs(against), sizes, efforts, report
        self._oppositions: dict[Hashable, Opposition] = {}
        self._values: dict[Hashable, tuple[Values, float]] = {}
        self._roster: dict[str, int] = {}
        self._graded, self._by_rule, self._caveats = 0, 0.0, list[str]()
        self._foresight: int | None = None

    def grader_of(self, subject: Subject) -> Grader:
        def grade(hand: LoggedHand, seat: int, run: Run) -> Iterator[Decision]:
            line, last, names = _line_of(hand.states), hand.states[-1], players_of(hand)
            others = self._places(names if subject.player else range(1, len(names) + 1), seat - 1)
            deck = ranking_of(last.rules).deck
            held = [deck.number_of(deal[seat - 1]) if deal[seat - 1] else None for deal in last._deals]
            return self.decisions(line, seat - 1, held, others, run)

        return grade

    def _places(self, players: Sequence[object], own: int) -> dict[int, int]:
        """For each other seat, its player's place among the named opponents, whoever has left the table."""
        names = {seat: str(name) for seat, name in enumerate(players) if seat != own}
        if {*map(str, players)} <= {str(number + 1) for number in range(MOST_PLAYERS)}:
            return {seat: int(name) - 1 - (int(name) > int(str(players[own]))) for seat, name in names.items()}
        for name in sorted(names.values(), key=lambda name: (len(name), name) if name.isdigit() else (0, "")):
            self._roster.setdefault(name, len(self._roster))
        return {seat: self._roster[name] for seat, name in names.items()}

    def decisions(
        self, line: list[Position], seat: int, held: Sequence[int | None], others: Mapping[int, int], run: Run
    ) -> Iterator[Decision]:
        """`held` is the seat's hand in each deal, and `others` gives each other seat's place among the opponents."""
        rules, named = line[0].rules, self._against
        places = tuple(min(place, len(named) - 1) for place in others.values())
        if (table := (rules, places)) not in self._oppositions:
            specs = named and [named[place] for place in places]
            self._oppositions[table] = Opposition.of(specs, rules, len(others) + 1, self._sizes)
        opponents = dict(zip(others, self._oppositions[table].built(run.part(0, 100).progress, run.threads.count)))
        turns = [place for place, at in enumerate(line[:-1]) if at.seat == seat and len(at.legal) > 1]
        for done, place in enumerate(turns):
            at, played = line[place], line[place + 1].steps[-1].played
            cards = None if at.may_blind or at.hand.invited else held[at.hand.replay]
            spot = Spot(line[: place + 1], cards, opponents, self._sizes)
            best, cost, error = self._valued(spot, played, table, run.part(done, len(turns))).cost(played)
            step, seen = len(at.history) + 1, "unseen" if cards is None else ranking_of(rules).deck.write_hand(cards)
            where = f"{seen} after '{at.told}'" if at.told else f"{seen}, first to play"
            yield Decision(step, str(played), str(best), cost, error, scale_of(rules).verdict(cost, error), where)

    def _valued(self, spot: Spot, played: Move, table: Hashable, run: Run) -> Values:
        """The same decisions come up again and again in a log."""
        at, moves, cards = spot.position, sorted({*offered(spot.position, self._sizes), played}), spot.cards
        if cards is not None and all(isinstance(each.play, Tabulated) for each in spot.opponents.values()):
            cards = int(hand_classes(ranking_of(at.rules)).of_hand[cards])
        if len(self._values) >= _REMEMBERED:
            self._values.clear()
        for samples in self._efforts:
            key = table, tuple(spot.line[0].hand.chips), at.steps, repr(at.hand.chips), cards, samples, *moves
            if key not in self._values:
                if spot.is_outside or any(each.surprise for each in spot.readings.values()):
                    self._report.note(REINTERPRETED)
                values = values_of(spot, moves, run, samples)
                self._values[key] = values, spot.share_by_rule(values.turns, values.ruled)
            values, by_rule = self._values[key]
            if scale_of(at.rules).verdict(*values.cost(played)[1:]) != "unclear":
                break
        if not values.is_exact:
            self._report.meta["seed"] = run.seed
        self._note_caveats(by_rule, values.foresight)
        return values

    def _note_caveats(self, by_rule: float, foresight: int | None) -> None:
        """They are brought up to date at each decision, so that an interrupted review has them too."""
        others = [note for note in self._report.notes if note not in self._caveats]
        self._graded, self._by_rule = self._graded + 1, self._by_rule + by_rule
        self._foresight = self._foresight if foresight is None else foresight
        self._caveats = caveats(self._by_rule / self._graded, self._foresight)
        self._report.notes[:] = others + self._caveats


def _line_of(states: Sequence[State]) -> list[Position]:
    """Each position, with those after a look that the log leaves out."""
    line = [states[0]._position]
    for state in states[1:]:
        if len(state._position.steps) > len(line[-1].steps) + 1:
            line.append(line[-1].looked)
        line.append(state._position)
    return line
