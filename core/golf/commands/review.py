"""`review`: grade one player's decisions in a log, as `advise` would have valued them."""

from dataclasses import replace
from functools import cache, partial
from itertools import chain

from ...files import FilePath
from ...game.checking import LoggedHand
from ...game.review import GradedHand, ReviewSubject, Ungradable, players_of, review_work
from ...inputs.specs import StrategySpecs, as_specs, strategy_files_of, strategy_label
from ...inputs.text import TextFile
from ...inputs.validators import MAX_COUNT, Count, integer_between
from ...report import Progress
from ...runs.run import Run
from ...runs.work import Command, Work, new_report, read_run_options
from ..advice.goals import GOAL, refuse_sampling, rollout_table, win_values
from ..advice.grading import (
    POINTS_SCALE,
    WIN_SHARE_SCALE,
    decision_in_words,
    decisions_of,
    grade_hand,
    graded_decision,
)
from ..logs.referee import referee
from ..rules.scoring import NOT_SEEN
from ..rules.settings import SLOTS, Rules, RulesSource, match_is_over
from ..rules.state import known_scores
from ..strategy.move_values import KnownPosition

DEFAULT_SAMPLES = 10_000
SAMPLES = integer_between(100, MAX_COUNT)  # fewer give no error bar that a verdict could rest on


@Command
def review(
    file: FilePath,
    *,
    seat: int | str | None = None,
    player: int | str | None = None,
    hands: Count | None = None,
    goal: str = "score",
    against: StrategySpecs = (),
    samples: Count | None = None,
    encoding: str | None = None,
    rules: RulesSource = None,
    seed: int | str | None = None,
    threads: int | str | None = None,
    progress: Progress | None = None,
) -> Work:
    """A row for each decision of that seat or player, the costliest first. `details["Summary"]` adds them up."""
    rules, goal, subject = (
        Rules.load(rules),
        GOAL.read("goal", goal),
        ReviewSubject.of(seat, player, hands),
    )
    options, named = (
        read_run_options({"seed": seed, "threads": threads, "progress": progress}),
        as_specs(against),
    )
    scale, sampling = POINTS_SCALE if goal == "score" else WIN_SHARE_SCALE, {}
    if goal == "score":
        refuse_sampling(against, samples)
    else:
        count = SAMPLES.read("samples", DEFAULT_SAMPLES if samples is None else samples)
        sampling = {"against": list(map(strategy_label, named)), "samples": count}
    layout = scale.layout(decision_in_words, "lookahead" if goal == "score" else "exact")
    report = new_report(
        "review", layout, rules, file=str(file), **subject._asdict(), goal=goal, **sampling
    )
    effect = (
        "adds to the expected score"
        if goal == "score"
        else f"takes off the chance of winning the {goal}"
    )
    report.note(f"A cost is what the move {effect}.")
    standings, table = _Standings(), cache(partial(rollout_table, named))

    def grade(hand: LoggedHand, seat: int, run: Run) -> GradedHand:
        if goal == "score":
            return grade_hand(hand, seat, run)
        totals, rules = standings.before(hand) if goal == "match" else (None, hand.states[0].rules)
        own_first, decisions = totals and totals[seat - 1 :] + totals[: seat - 1], []
        for index, (step, view, move) in enumerate(decisions_of(hand.states, seat)):
            if NOT_SEEN in chain(view.pile, *view.opponents):
                raise Ungradable(f"--goal {goal} needs every card that was face up, and one is xx")
            position, seated = (
                replace(KnownPosition.of(view), rules=rules),
                table(rules.for_strategies(), view.players),
            )
            first, *_ = win_values(
                position, own_first, seated, run.subrun(index, 2 * SLOTS), count, move
            )
            best = (first["move"], first["target"]), first["value"], first["value_se"] or 0.0
            decisions.append(graded_decision(step, view, move, best, scale))
        return GradedHand(decisions)

    files = strategy_files_of(named)
    log = TextFile(file, encoding, is_strict=False)
    return review_work(
        report, log, referee, rules, subject=subject, grade=grade, options=options, inputs=files
    )


class _Standings:
    """The totals of a log's matches, followed from hand to hand."""

    def __init__(self) -> None:
        self._totals: dict[str, int] = {}
        self._next: tuple[object, object] | None = None

    def before(self, hand: LoggedHand) -> tuple[tuple[int, ...], Rules]:
        """The totals by seat, and the rules for what is left of the match."""
        record, first, last = hand.record, hand.states[0], hand.states[-1]
        number, players = record.get("hand"), players_of(hand)
        is_counted = "match" in record and type(number) is int and number >= 1
        if first.start.totals or (is_counted and number == 1):
            self._totals = dict(zip(players, first.start.totals or [0] * len(players)))
        elif (
            not is_counted
            or self._next != (record["match"], number)
            or set(players) != set(self._totals)
        ):
            raise Ungradable(
                "--goal match needs this hand's totals, or every hand of its match before it, in order"
            )
        totals, rules = tuple(self._totals[player] for player in players), first.rules
        played = record["hand"] - 1 if is_counted else 0
        if match_is_over(rules, played, max(totals)):
            raise Ungradable("the match was over before this hand; give its --target or --holes")
        scores = zip(players, totals, known_scores(last))
        self._totals = {
            player: total + score for player, total, score in scores if score is not None
        }
        self._next = (record.get("match"), played + 2)
        return totals, replace(rules, holes=rules.holes and rules.holes - played)
