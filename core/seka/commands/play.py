"""`play`: Seka at the keyboard, against strategies and with a coach."""

from typing import Unpack

from ...files import FilePath
from ...game.play import Console, opponents_of, play_work
from ...inputs.specs import StrategySpecs
from ...inputs.validators import Count
from ...runs.work import RunOptions, Work, new_report, read_run_options
from ..advice.grading import SAMPLE_SIZES, Grader, verdict_scale
from ..advice.host import SekaHost
from ..advice.opponents import DEFAULT_OPPONENT
from ..rules.settings import Rules, RulesSource
from ..rules.stacks import Stacks, read_stacks, stack_option
from ..solver.registry import REGISTRY
from ..strategy.bet_sizes import ANY_SIZE, read_sizes
from ..strategy.solved_stacks import check_solved_stacks


def play(
    console: Console,
    *,
    against: StrategySpecs = (),
    players: int | str | None = None,
    stack: Stacks = None,
    hands: Count | None = None,
    coach: str = "warn",
    log: FilePath | None = None,
    sizes: str = ANY_SIZE,
    rules: RulesSource = None,
    **running: Unpack[RunOptions],
) -> Work:
    """Return the work of a game at the console. Its rows are the review of the person's hands.

    The person is player 1, and the deal moves on. Whoever has no chips leaves the table.
    """
    rules = Rules.load(rules)
    options = read_run_options(running)
    specs = opponents_of(against, players, rules.table_sizes, DEFAULT_OPPONENT)
    table = REGISTRY.table(specs, rules, len(specs) + 1)
    stacks = read_stacks(stack, table.players, rules.ante)
    check_solved_stacks(table.strategies, stacks)
    listed_sizes = read_sizes(sizes, rules)

    layout = verdict_scale(rules).layout(lambda row: host.decision_in_words(row))
    asked = {"against": table.labels, "players": table.players, **stack_option(stacks)}
    report = new_report("play", layout, rules, **asked)
    grader = Grader(against, listed_sizes, SAMPLE_SIZES, report)
    warm_up_grader = Grader(against, listed_sizes, SAMPLE_SIZES, new_report("play", (), rules))
    host = SekaHost(rules, table, stacks, grader, warm_up_grader)
    return play_work(report, host, console, coach=coach, hands=hands, log=log, options=options)
