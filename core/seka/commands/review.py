"""`review`: grade one player's decisions, in a log, in a notebook, or in a hand that was written down."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice

from ...errors import InputError
from ...files import FilePath, suffix
from ...game.review import Graded, Subject, lines_in, review_rows, review_work
from ...inputs.cards import Cards, ace_notes, as_text
from ...inputs.specs import StrategySpecs, as_specs, files_of, label
from ...inputs.text import TextFile
from ...inputs.values import COUNT, Count
from ...report import Progress, Report, Row
from ...runs.run import Run
from ...runs.work import Command, Work, checked, new_report
from ..advice.holdings import TYPICAL, read_own_hand
from ..rules.scoring import ranking_of
from ..rules.settings import Rules, RulesSource
from ..rules.stacks import Stacks, read_stacks, stack_option
from ..solver.sizes import USUAL_SIZES, read_sizes
from .check import referee
from .grading import EFFORTS, Judge, Told, scale_of
from .notebook import WrittenHand, notebook, written_hand
from .opponents import check_room
from .wording import in_words

MOST_FAULTS_TOLD = 20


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

    `source` is a log, a notebook that ends in .csv or .tsv or, with a `history`, the player's cards.
    """
    rules, running = Rules.load(rules), checked({"seed": seed, "threads": threads, "progress": progress})
    text = os.fspath(source) if isinstance(source, os.PathLike) else as_text(source)
    is_notebook = history is None and suffix(text) in ("csv", "tsv")
    subject, bets = Subject.of(seat, player, hands, is_needed=not is_notebook), read_sizes(sizes, rules)
    count, named = None if samples is None else COUNT.read("samples", samples), as_specs(against)
    options = {**subject._asdict(), "against": list(map(label, named)), "sizes": ",".join(bets), "samples": count}
    report = new_report("review", scale_of(rules).layout(in_words), rules, source=text, **options)
    judge = Judge(against, bets, [count] if count or history is not None else EFFORTS, report)
    files = files_of(named)
    if history is None and not is_notebook:
        if players is not None or stack is not None or _are_cards(text, rules):
            raise InputError("to review cards, give their --history; a log gives its own players and stacks")
        log, grade = TextFile(text, encoding, is_strict=False), partial(judge.logged, by_player=not subject.seat)
        return review_work(report, log, referee, rules, subject=subject, grade=grade, options=running, inputs=files)

    size = rules.table_sizes.read("players", 2 if players is None else players)
    chips = read_stacks(stack, size, rules.ante)
    stacks = stack_option(chips)
    usual = {
        "seat": str(subject.seat or subject.player or ""),
        "players": str(size),
        "stacks": ", ".join(map(str, chips or ())),
    }
    if history is None:
        found, files = _good_rows(TextFile(text, encoding), usual, rules, report), [text, *files]
    else:
        hand = written_hand(usual | {"cards": text, "history": as_text(history)}, rules)
        check_room(against, size)
        report.meta["options"]["history"] = hand.history.told
        report.notes += ace_notes(text, suited=True)
        found = iter([({"hand": 1}, hand)])
    report.meta["options"] |= {"players": size, **stacks}

    def graded(run: Run) -> Iterator[tuple[Row, Graded]]:
        total = lines_in(text, subject.hands) if is_notebook else 1
        for done, (cells, hand) in enumerate(islice(found, subject.hands)):
            if hand.has_holdings:
                report.note(TYPICAL)
            line, own = hand.history.line, hand.seat
            told = Told(line, own, hand.held, judge.places(range(1, line[0].hand.players + 1), own))
            result = judge.graded(told, hand.net, run.part(done, max(total, done + 1)))
            yield cells | {"seat": own + 1, "seed": report.meta.get("seed")}, result

    return Work(report, lambda run: review_rows(graded(run), report), running, inputs=files)


def _good_rows(
    file: TextFile, usual: dict[str, str], rules: Rules, report: Report
) -> Iterator[tuple[Row, WrittenHand]]:
    """A bad row is named in a note, and left out."""
    rows, faults, first = 0, 0, ""
    for rows, (line, name, hand) in enumerate(notebook(file, usual, rules), 1):
        if isinstance(hand, WrittenHand):
            yield {"hand": name or rows, "line": line}, hand
            continue
        report.meta["faults"] = faults = faults + 1
        first = first or f"; line {line}: {hand}"
        if faults <= MOST_FAULTS_TOLD:
            report.note(f"Left out line {line}: {hand}.")
    if rows == faults:
        raise InputError(f"{file.name} has no good hand{first}")
    if faults > MOST_FAULTS_TOLD:
        report.note(f"Rows left out in all: {faults:,}.")
    report.notes += file.notes


def _are_cards(text: str, rules: Rules) -> bool:
    with suppress(InputError):
        return not os.path.exists(text) and read_own_hand(ranking_of(rules), text) >= 0
    return False
