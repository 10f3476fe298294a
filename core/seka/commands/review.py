"""`review`: grade one player's decisions, in a log, in a notebook, or in a hand that was written down."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice

from ...errors import InputError
from ...files import FilePath
from ...game.review import GradedHand, ReviewSubject, count_lines, review_rows, review_work
from ...inputs.cards import Cards, cards_text, cyrillic_ace_notes
from ...inputs.specs import StrategySpecs, as_specs, strategy_files_of, strategy_label
from ...inputs.text import TextFile
from ...inputs.validators import COUNT, Count
from ...report import Progress, Row
from ...runs.run import Run
from ...runs.work import Command, Work, new_report, read_run_options
from ..advice.grading import SAMPLE_SIZES, Grader, SeatHistory, verdict_scale
from ..advice.opponents import check_opponent_count
from ..advice.wording import decision_in_words
from ..logs.notebook import is_notebook, read_notebook, written_hand
from ..logs.referee import referee
from ..rules.own_hand import TYPICAL_HAND_NOTE, read_own_hand
from ..rules.scoring import ranking_of
from ..rules.settings import Rules, RulesSource
from ..rules.stacks import Stacks, read_stacks, stack_option
from ..strategy.bet_sizes import ANY_SIZE, read_sizes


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
    sizes: str = ANY_SIZE,
    samples: Count | None = None,
    encoding: str | None = None,
    rules: RulesSource = None,
    seed: int | str | None = None,
    threads: int | str | None = None,
    progress: Progress | None = None,
) -> Work:
    """A row for each decision of that seat or player, the costliest first. `details["Summary"]` adds them up.

    `source` is a log, a notebook or, with a `history`, the player's cards.
    """
    rules, running = (
        Rules.load(rules),
        read_run_options({"seed": seed, "threads": threads, "progress": progress}),
    )
    text = os.fspath(source) if isinstance(source, os.PathLike) else cards_text(source)
    if history is None and _are_cards(text, rules):
        raise InputError("to review cards, give their --history")
    file = TextFile(text, encoding, is_strict=False)
    has_notebook = history is None and is_notebook(file)
    subject = ReviewSubject.of(seat, player, hands, is_needed=not has_notebook)
    bets = read_sizes(sizes, rules)
    count, named = None if samples is None else COUNT.read("samples", samples), as_specs(against)
    options = {
        **subject._asdict(),
        "against": list(map(strategy_label, named)),
        "sizes": ",".join(bets or [ANY_SIZE]),
        "samples": count,
    }
    report = new_report(
        "review", verdict_scale(rules).layout(decision_in_words), rules, source=text, **options
    )
    judge = Grader(against, bets, [count] if count or history is not None else SAMPLE_SIZES, report)
    files = strategy_files_of(named)
    if history is None and not has_notebook:
        if players is not None or stack is not None:
            raise InputError("a log gives its own players and stacks; leave out those options")
        grade = partial(judge.grade_logged, by_player=not subject.seat)
        return review_work(
            report,
            file,
            referee,
            rules,
            subject=subject,
            grade=grade,
            options=running,
            inputs=files,
        )

    size = rules.table_sizes.read("players", 2 if players is None else players)
    chips = read_stacks(stack, size, rules.ante)
    stacks = stack_option(chips)
    usual = {
        "seat": str(subject.seat or subject.player or ""),
        "players": str(size),
        "stacks": ", ".join(map(str, chips or ())),
    }
    if history is None:
        found = read_notebook(file, usual, rules, report)
        files = [text, *files]
    else:
        hand = written_hand(usual | {"cards": text, "history": cards_text(history)}, rules)
        check_opponent_count(against, size)
        report.meta["options"]["history"] = hand.history.history_text
        report.notes += cyrillic_ace_notes(text, suited=True)
        found = iter([({"hand": 1}, hand)])
    report.meta["options"] |= {"players": size, **stacks}

    def graded(run: Run) -> Iterator[tuple[Row, GradedHand]]:
        total = count_lines(text, subject.hands) if has_notebook else 1
        for done, (cells, hand) in enumerate(islice(found, subject.hands)):
            if hand.has_holdings:
                report.note(TYPICAL_HAND_NOTE)
            line, own = hand.history.line, hand.seat
            told = SeatHistory(
                line,
                own,
                hand.held,
                judge.opponent_indexes(range(1, line[0].hand.players + 1), own),
            )
            result = judge.grade(told, hand.net, run.subrun(done, max(total, done + 1)))
            yield cells | {"seat": own + 1, "seed": report.meta.get("seed")}, result

    return Work(report, lambda run: review_rows(graded(run), report), running, inputs=files)


def _are_cards(text: str, rules: Rules) -> bool:
    with suppress(InputError):
        return not os.path.exists(text) and read_own_hand(ranking_of(rules), text) >= 0
    return False
