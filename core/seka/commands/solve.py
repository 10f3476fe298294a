"""`solve`: an equilibrium, or the best play against named opponents, and how to play it."""

from collections.abc import Iterator
from functools import partial
from typing import Unpack

from ...errors import InputError
from ...files import FilePath, check_distinct_paths, check_writable, file_suffix
from ...inputs.specs import StrategySpecs, as_specs
from ...inputs.validators import PROBABILITY_VALUE, Count, integer_between, one_of_words
from ...report import Row
from ...runs.run import Run
from ...runs.work import Command, RunOptions, Work, new_report, read_run_options
from ..advice.opponents import check_opponent_count
from ..reports.solution import note_replays, solution_layout, solution_rows
from ..rules.settings import Rules, RulesSource
from ..rules.stacks import Stacks, read_stacks, stack_notes, stack_option
from ..solver.heads_up.efg import check_export
from ..solver.heads_up.tree import check_tree_size
from ..solver.limits import DEFAULT_TOLERANCE, MAX_ITERATIONS, TOLERANCE
from ..solver.registry import REGISTRY
from ..solver.solutions import Solution, SolveRequest, solve_against, solve_heads_up, solve_multiway
from ..solver.storage import strategy_files
from ..solver.subgames import check_solvable
from ..strategy.bet_sizes import DEFAULT_SIZES, read_sizes

MAX_PLAYERS = 6
DEFAULT_TRUST = 0.8


@Command
def solve(
    *,
    players: int | str | None = None,
    sizes: str = DEFAULT_SIZES,
    exploitability: float | str = DEFAULT_TOLERANCE,
    iterations: Count | None = None,
    by: str = "game",
    save: FilePath | None = None,
    efg: FilePath | None = None,
    stack: Stacks = None,
    against: StrategySpecs = (),
    trust: float | str | None = None,
    rules: RulesSource = None,
    **running: Unpack[RunOptions],
) -> Work:
    """Solve heads-up play until a best response gains at most `exploitability` chips a hand, or play at a table
    of up to six `players` for some `iterations`. With `against`, find the best play against those opponents.
    """
    rules, by, options = (
        Rules.load(rules),
        one_of_words("game", "hand", "seat").read("by", by),
        read_run_options(running),
    )
    named, table_sizes = (
        as_specs(against or ()),
        integer_between(2, min(MAX_PLAYERS, rules.max_players)),
    )
    seats = table_sizes.read("players", max(2, len(named) + 1) if players is None else players)
    check_opponent_count(named, seats)
    if trust is not None and not named:
        raise InputError(
            "--trust is how far to trust the opponents named with --against; name them"
        )
    opponents = REGISTRY.table((named + named[-1:] * seats)[: seats - 1], rules, seats)
    request = SolveRequest(
        rules=rules,
        players=seats,
        stacks=read_stacks(stack, seats, rules.ante),
        sizes=read_sizes(sizes, rules),
        tolerance=TOLERANCE.read("exploitability", exploitability),
        iterations=None
        if iterations is None
        else integer_between(1, MAX_ITERATIONS).read("iterations", iterations),
        opponents=opponents,
        trust=PROBABILITY_VALUE.read("trust", DEFAULT_TRUST if trust is None else trust),
        efg=efg,
        checkpoint=options.get("checkpoint"),
        is_measured=by != "hand",
    )
    _check(request, save)
    asked = {"sizes": ",".join(request.sizes), "exploitability": request.tolerance, "by": by}
    asked |= {"iterations": request.iterations} if request.iterations else {}
    if not request.is_exact:
        del asked["exploitability"]
        asked["players"], options = seats, {"seed": 0} | options
        options.pop("checkpoint", None)  # it is the solver's own
    asked |= stack_option(request.stacks) | (
        {"against": opponents.labels, "trust": request.trust} if named else {}
    )
    report = new_report("solve", solution_layout(by, request), rules, **asked)
    note_replays(report, rules)
    if rules.rake_percent:
        report.note(
            "With a rake the game is not zero-sum: each gain is what that seat could add by deviating."
        )

    def produce(run: Run) -> Iterator[Row]:
        if not run.in_sweep:
            report.notes += stack_notes(request.stacks, "player" if named else "seat")
        latest: Solution | None = None
        try:
            for solution in (
                solve_against if named else solve_heads_up if seats == 2 else solve_multiway
            )(request, run):
                latest = solution
        except KeyboardInterrupt:
            if save is not None:
                report.note(f"The strategy is unfinished, so {save} was not written.")
            if latest:
                yield from solution_rows(report, request, latest)
            raise
        if save is not None:
            work.finish = partial(
                strategy_files.save, save, solution.policy(), rules, solution.about(request)
            )
        yield from solution_rows(report, request, solution)

    work = Work(report, produce, options, opponents.identity if named else {}, opponents.files)
    return work


def _check(request: SolveRequest, save: FilePath | None) -> None:
    if save is not None and file_suffix(save) != "json":
        raise InputError(f"the solved strategy {save} must end in .json, which is how -s knows it")
    check_distinct_paths(strategy=save, export=request.efg, checkpoint=request.checkpoint)
    for path in filter(None, (save, request.efg, request.checkpoint)):
        check_writable(path)
    if (start := request.start).is_over:
        raise InputError("with these stacks the antes end the hand, so there is nothing to solve")
    if request.opponents.strategies and not start.hand.chips[0]:
        raise InputError(
            "your own stack comes first, and the ante takes all of it, so there is nothing to solve"
        )
    if request.is_exact:
        nodes = check_tree_size(start, request.sizes)
        if request.efg is not None:
            check_export(request.rules, nodes)
    elif request.efg is not None:
        raise InputError("--efg exports heads-up games only, with no --against")
    elif request.tolerance != DEFAULT_TOLERANCE:
        raise InputError(
            "--exploitability is for heads-up play; with more players, set the effort with --iterations"
        )
    else:
        check_solvable(start, request.sizes)
