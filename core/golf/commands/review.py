"""`golf review`: grade one player's decisions in a log, as `advise` would have valued them."""

from typing import Unpack

from ...files import FilePath
from ...game.checking import LoggedHand
from ...game.review import GradedHand, ReviewSubject, review_work
from ...inputs.specs import StrategySpecs, as_specs, strategy_files_of, strategy_label
from ...inputs.text import TextFile
from ...inputs.validators import MAX_COUNT, Count, integer_between
from ...report import Progress
from ...runs.run import Run
from ...runs.work import Work, command, new_report, read_run_options
from ..advice.goals import GOAL, refuse_sampling
from ..advice.grading import DEFAULT_SAMPLES, Grader
from ..advice.standings import MatchLedger, is_in_a_match
from ..logs.referee import referee
from ..rules.keywords import RuleKeywords
from ..rules.settings import Rules, RulesSource

# Fewer samples give no confidence interval that a verdict could rest on.
SAMPLES = integer_between(100, MAX_COUNT)


@command
def review(
    file: FilePath,
    *,
    seat: int | str | None = None,
    player: int | str | None = None,
    hands: Count | None = None,
    goal: str | None = None,
    against: StrategySpecs = (),
    samples: Count | None = None,
    encoding: str | None = None,
    rules: RulesSource = None,
    seed: int | str | None = None,
    threads: int | str | None = None,
    progress: Progress | None = None,
    **_settings: Unpack[RuleKeywords],
) -> Work:
    """Report each decision of that seat or player, the costliest first.

    `goal` defaults to `match` if the player's first hand belongs to a match, and otherwise to
    `score`. `details["Summary"]` adds the decisions up.
    """
    rules = Rules.load(rules)
    subject = ReviewSubject.of(seat, player, hands)
    options = read_run_options({"seed": seed, "threads": threads, "progress": progress})
    opponents = as_specs(against)
    count = SAMPLES.read("samples", DEFAULT_SAMPLES if samples is None else samples)
    # Every goal has the same columns, so any layout will do until the goal is known.
    layout = Grader("score").layout()
    report = new_report("review", layout, rules, file=str(file), **subject._asdict(), goal=None)

    def grader_for(goal: str) -> Grader:
        report.meta["options"]["goal"] = goal
        if goal == "score":
            refuse_sampling(against, samples)
        else:
            labels = [strategy_label(spec) for spec in opponents]
            report.meta["options"].update(against=labels, samples=count)
        chosen = Grader(goal, opponents, count)
        report.layout = chosen.layout()
        report.note(chosen.cost_note())
        return chosen

    # The log may be a pipe, which can be read only once, so the default goal waits for its hands.
    grader = None if goal is None else grader_for(GOAL.read("goal", goal))
    ledger = MatchLedger()

    def grade(hand: LoggedHand, seat: int, run: Run) -> GradedHand:
        nonlocal grader
        if grader is None:
            grader = grader_for("match" if is_in_a_match(hand) else "score")
        standing = ledger.standing_before(hand) if grader.goal == "match" else None
        return grader.grade_hand(hand.states, seat, standing, run)

    log = TextFile(file, encoding, is_strict=False)
    files = strategy_files_of(opponents)
    return review_work(
        report, log, referee, rules, subject=subject, grade=grade, options=options, inputs=files
    )
