"""`review`: grade one player's decisions, in a log, a notebook or a single hand."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Unpack

from ...errors import InputError
from ...files import FilePath
from ...game.review import GradedHand, ReviewSubject, count_lines, review_rows, review_work
from ...inputs.cards import Cards, cards_text, cyrillic_ace_notes
from ...inputs.sheets import is_workbook
from ...inputs.specs import StrategySpecs, as_specs, strategy_files_of, strategy_label
from ...inputs.text import TextFile
from ...inputs.validators import COUNT, Count
from ...report import Progress, Report, Row
from ...runs.run import Run
from ...runs.work import Work, command, new_report, read_run_options
from ..advice.grading import SAMPLE_SIZES, Grader, SeatHistory, verdict_scale
from ..advice.opponents import check_opponent_count
from ..advice.wording import decision_in_words
from ..logs.headings import ColumnChoice, read_column_choice
from ..logs.notebook import COUNTED_PLAYERS_NOTE, is_notebook, read_notebook
from ..logs.referee import referee
from ..logs.written_hands import UnknownSeat, WrittenHand, default_cells, written_hand
from ..rules.keywords import RuleKeywords
from ..rules.own_hand import TYPICAL_HAND_NOTE, read_own_hand
from ..rules.scoring import ranking_of
from ..rules.settings import Rules, RulesSource
from ..rules.stacks import Stacks, read_stacks, stack_option
from ..strategy.bet_sizes import ANY_SIZE, read_sizes


@command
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
    sizes: str = ANY_SIZE,
    samples: Count | None = None,
    columns: ColumnChoice = None,
    encoding: str | None = None,
    rules: RulesSource = None,
    seed: int | str | None = None,
    threads: int | str | None = None,
    progress: Progress | None = None,
    **_settings: Unpack[RuleKeywords],
) -> Work:
    """Return a row for each decision of that seat or player, the costliest first.

    `source` is a log, a notebook or, with a `history`, the player's cards. The report's
    `details["Summary"]` adds up the rows. `columns` says which of a notebook's columns holds what,
    as in `{"cards": "Mine", "history": 3}`.
    """
    rules = Rules.load(rules)
    running = read_run_options({"seed": seed, "threads": threads, "progress": progress})
    text = os.fspath(source) if isinstance(source, os.PathLike) else cards_text(source)
    if history is None and _are_cards(text, rules):
        raise InputError("to review cards, give their --history")
    file = TextFile(text, encoding, is_strict=False)
    has_notebook = history is None and is_notebook(file)
    column_choice = read_column_choice(columns)
    if column_choice and not has_notebook:
        raise InputError("--columns is only for a notebook")
    has_log = history is None and not has_notebook
    subject = ReviewSubject.of(seat, player, hands, is_needed=has_log)
    listed_sizes = read_sizes(sizes, rules)
    deals = None if samples is None else COUNT.read("samples", samples)
    opponents = as_specs(against)
    options = {
        **subject._asdict(),
        "against": list(map(strategy_label, opponents)),
        "sizes": ",".join(listed_sizes or [ANY_SIZE]),
        "samples": deals,
    }
    layout = verdict_scale(rules).layout(decision_in_words)
    report = new_report("review", layout, rules, source=text, **options)
    # A single hand can afford the larger samples that `advise` takes.
    efforts = [deals] if deals or history is not None else SAMPLE_SIZES
    grader = Grader(against, listed_sizes, efforts, report)
    inputs = strategy_files_of(opponents)

    if has_log:
        if players is not None or stack is not None:
            raise InputError("a log gives its own players and stacks; leave out those options")
        grade = partial(grader.grade_logged, by_player=not subject.seat)
        return review_work(
            report,
            file,
            referee,
            rules,
            subject=subject,
            grade=grade,
            options=running,
            inputs=inputs,
        )

    defaults = default_cells(rules, players, stack, subject.seat or subject.player)
    if history is None:
        written = read_notebook(file, defaults, rules, report, column_choice)
        seats = int(defaults.get("players", 2))
        inputs = [text, *inputs]
        if column_choice:
            report.meta["options"]["columns"] = column_choice
    else:
        cells = defaults | {"cards": text, "history": cards_text(history)}
        hand = _single_hand(cells, rules, report)
        written = iter([({"hand": 1}, hand)])
        seats = len(hand.players)
        check_opponent_count(against, seats)
    report.meta["options"] |= _table_options(seats, defaults.get("stacks"), rules)

    def produce(run: Run) -> Iterator[Row]:
        is_countable = has_notebook and not is_workbook(file)
        expected = count_lines(text, subject.hands) if is_countable else 1
        chosen = islice(written, subject.hands)
        by_player = "writer" in defaults
        return review_rows(_graded_hands(chosen, expected, grader, by_player, report, run), report)

    return Work(report, produce, running, inputs=inputs)


def _table_options(seats: int, stacks: str | None, rules: Rules) -> Row:
    """Return the size of the table and its stacks, for the report's options.

    A notebook's rows may have more than `seats` players, and so more stacks may have been given.
    """
    stacks_given = len(stacks.split(",")) if stacks else 0
    by_seat = read_stacks(stacks, max(seats, stacks_given), rules.ante)
    return {"players": seats, **stack_option(by_seat)}


def _single_hand(cells: dict[str, str], rules: Rules, report: Report) -> WrittenHand:
    """Return the hand of a `--history`, and note in the report how it was read.

    The writer must have a move to grade.
    """
    try:
        hand = written_hand(cells, rules)
    except UnknownSeat:
        raise InputError(
            "say whose decisions to review, with --seat, or with I before your moves"
        ) from None
    if all(step.seat != hand.seat for step in hand.history.line[-1].steps):
        raise InputError(f"seat {hand.seat + 1} makes no move in this history")
    report.meta["options"]["history"] = hand.history.history_text
    report.notes += cyrillic_ace_notes(cells["cards"], suited=True)
    if hand.is_size_counted:
        report.note(COUNTED_PLAYERS_NOTE)
    return hand


def _graded_hands(
    hands: Iterable[tuple[Row, WrittenHand]],
    expected: int,
    grader: Grader,
    by_player: bool,
    report: Report,
    run: Run,
) -> Iterator[tuple[Row, GradedHand]]:
    """Grade hands that were written down, each with the cells that identify it in the report.

    `expected` is roughly how many there are, for the progress bar. The named opponents keep to
    their seats, unless they are matched `by_player`.
    """
    for done, (cells, hand) in enumerate(hands):
        if hand.has_holdings:
            report.note(TYPICAL_HAND_NOTE)
        line = hand.history.line
        players: Sequence[object] = range(1, len(hand.players) + 1)
        if by_player and None not in hand.players:
            players = hand.players
        others = grader.opponent_indexes(players, hand.seat)
        history = SeatHistory(line, hand.seat, hand.held, others)
        graded = grader.grade(history, hand.net, run.subrun(done, max(expected, done + 1)))
        yield cells | {"seat": hand.seat + 1, "seed": report.meta.get("seed")}, graded


def _are_cards(text: str, rules: Rules) -> bool:
    """Return whether a source is a hand of cards, and not the name of a file."""
    if os.path.exists(text):
        return False
    try:
        read_own_hand(ranking_of(rules), text)
    except InputError:
        return False
    return True
