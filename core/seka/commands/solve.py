"""`solve`: an equilibrium, or the best play against named opponents, and how to play it."""

from collections.abc import Iterator
from functools import partial
from typing import Any, Unpack

from ...errors import InputError
from ...files import FilePath, check_distinct_paths, check_writable, file_suffix
from ...inputs.specs import StrategySpecs, as_specs
from ...inputs.validators import BOOLEAN, PROBABILITY_VALUE, Count, integer_between, one_of_words
from ...report import Report, Row
from ...runs.run import Run
from ...runs.work import Work, command, new_report, read_run_options
from ..advice.opponents import check_opponent_count, filled_table
from ..reports.solution import solution_layout, solution_rows
from ..rules.keywords import RunKeywords
from ..rules.position import Position
from ..rules.settings import Rules, RulesSource
from ..rules.stacks import Stacks, read_stacks, stack_notes, stack_option
from ..sheet.making import make_sheet
from ..solver.expert import edition
from ..solver.heads_up.efg import check_export
from ..solver.heads_up.tree import TreeTooLarge, check_tree_size
from ..solver.library.shipped import largest_shipped_table
from ..solver.limits import MAX_ITERATIONS, TOLERANCE, StoppingRule
from ..solver.registry import REGISTRY
from ..solver.solutions import Solution, SolveRequest, solutions
from ..solver.storage import strategy_files
from ..solver.subgames import check_solvable
from ..strategy.bet_sizes import ANY_SIZE, BetSizes, every_size, read_sizes
from ..strategy.solved_stacks import check_solved_stacks

MAX_PLAYERS = 6
DEFAULT_TRUST = 0.8


@command
def solve(
    *,
    players: int | str | None = None,
    sizes: str = ANY_SIZE,
    exploitability: float | str | None = None,
    iterations: Count | None = None,
    by: str = "game",
    save: FilePath | None = None,
    efg: FilePath | None = None,
    stack: Stacks = None,
    against: StrategySpecs = (),
    trust: float | str | None = None,
    fresh: bool = False,
    rules: RulesSource = None,
    **running: Unpack[RunKeywords],
) -> Work:
    """Find an equilibrium for up to six `players` or, with `against`, the best play against those.

    Where a shipped solution serves the table, that is the answer, unless `fresh` or an option of
    the solver asks for a new one. A heads-up solve stops once a best response gains at most
    `exploitability` chips per hand. Any solve stops after `iterations`.
    """
    rules = Rules.load(rules)
    by = one_of_words("game", "hand", "seat").read("by", by)
    options = read_run_options(running)
    named = as_specs(against or ())
    if players is None:
        players = max(2, len(named) + 1)
    seats = integer_between(2, min(MAX_PLAYERS, rules.max_players)).read("players", players)
    check_opponent_count(named, seats)
    if trust is not None and not named:
        raise InputError("--trust is for the opponents of --against; name them")
    stacks = read_stacks(stack, seats, rules.ante)
    listed_sizes = read_sizes(sizes, rules)
    bet_sizes = listed_sizes or every_size(rules, has_stacks=bool(stacks))
    checkpoint = options.pop("checkpoint", None)  # the solver keeps its own kind

    is_another_game = bool(listed_sizes or stacks or named)
    has_own_effort = exploitability is not None or iterations is not None
    is_shipped_table = seats <= largest_shipped_table(rules)
    could_be_shipped = is_shipped_table and not is_another_game and not has_own_effort
    needs_solver = efg is not None or checkpoint is not None or "seed" in options
    is_fresh = BOOLEAN.read("fresh", fresh) or needs_solver
    is_shipped = could_be_shipped and not is_fresh

    is_exact = seats == 2 and not named
    may_be_sampled = listed_sizes is None and exploitability is None and efg is None
    if is_exact and may_be_sampled and not is_shipped:
        is_exact = _fits_the_exact_solver(Position.start(rules, seats, stacks), bet_sizes)
    if exploitability is not None and not is_exact:
        raise InputError(
            "--exploitability is for heads-up play; with more players, set the effort with "
            "--iterations"
        )
    request = SolveRequest(
        rules=rules,
        players=seats,
        stacks=stacks,
        sizes=bet_sizes,
        stopping=_stopping_rule(exploitability, iterations, rules),
        opponents=REGISTRY.table(filled_table(named, seats - 1), rules, seats),
        trust=PROBABILITY_VALUE.read("trust", DEFAULT_TRUST if trust is None else trust),
        efg=efg,
        checkpoint=checkpoint,
        is_shipped=is_shipped,
        is_exact=is_exact,
        is_measured=by != "hand",
    )
    _check(request, save)
    check_solved_stacks(request.opponents.strategies, stacks)
    if not is_exact:
        options.setdefault("seed", 0)
    asked = _options_asked(request, ",".join(listed_sizes or [ANY_SIZE]), by)
    if could_be_shipped and is_fresh:
        asked["fresh"] = True
    report = new_report("solve", solution_layout(by, request), rules, **asked)
    return _solving_work(request, report, options, save)


def _solving_work(
    request: SolveRequest, report: Report, options: dict[str, Any], save: FilePath | None
) -> Work:
    """Return the work of a checked request. The strategy is saved only if it is finished."""
    rules = request.rules
    has_opponents = bool(request.opponents.strategies)

    def produce(run: Run) -> Iterator[Row]:
        if not run.in_sweep:
            report.notes += stack_notes(request.stacks, "player" if has_opponents else "seat")
        latest: Solution | None = None
        try:
            for solution in solutions(request, run):
                latest = solution
        except KeyboardInterrupt:
            if save is not None:
                report.note(f"The strategy is unfinished, so {save} was not written.")
            if latest:
                yield from solution_rows(report, request, latest, None)
            raise
        if save is not None:
            about = solution.about(request)
            work.finish = partial(strategy_files.save, save, solution.policy(), rules, about)
        sheet = None
        try:
            if report.meta["options"]["by"] == "game" or not run.in_sweep:
                sheet = make_sheet(request, solution, run)
        except KeyboardInterrupt:
            yield from solution_rows(report, request, solution, None)
            raise
        yield from solution_rows(report, request, solution, sheet)

    identity = request.opponents.identity if has_opponents else {}
    if request.is_shipped:
        identity = {"editions": {"expert": edition(rules, request.players)}}
    work = Work(report, produce, options, identity, request.opponents.files)
    work.notices = request.opponents.notices
    return work


def _fits_the_exact_solver(start: Position, sizes: BetSizes) -> bool:
    try:
        check_tree_size(start, sizes)
    except TreeTooLarge:
        return False
    return True


def _stopping_rule(
    exploitability: float | str | None, iterations: Count | None, rules: Rules
) -> StoppingRule:
    tolerance = None
    if exploitability is not None:
        tolerance = TOLERANCE.read("exploitability", exploitability)
    count = None
    if iterations is not None:
        count = integer_between(1, MAX_ITERATIONS).read("iterations", iterations)
    return StoppingRule.of(tolerance, count, rules.ante)


def _options_asked(request: SolveRequest, sizes: str, by: str) -> dict[str, Any]:
    """Return the options that repeat this solve."""
    asked: dict[str, Any] = {"sizes": sizes}
    if request.is_exact and not request.stopping.good_enough:
        asked["exploitability"] = request.stopping.tolerance
    asked["by"] = by
    if request.stopping.iterations:
        asked["iterations"] = request.stopping.iterations
    if not request.is_exact:
        asked["players"] = request.players
    asked |= stack_option(request.stacks)
    if request.opponents.strategies:
        asked |= {"against": request.opponents.labels, "trust": request.trust}
    return asked


def _check(request: SolveRequest, save: FilePath | None) -> None:
    if save is not None and file_suffix(save) != "json":
        raise InputError(f"the solved strategy {save} must end in .json, which is how -s knows it")
    check_distinct_paths(strategy=save, export=request.efg, checkpoint=request.checkpoint)
    for path in filter(None, (save, request.efg, request.checkpoint)):
        check_writable(path)
    start = request.start
    if start.is_over:
        raise InputError("with these stacks the antes end the hand, so there is nothing to solve")
    if request.opponents.strategies and not start.hand.chips[0]:
        raise InputError(
            "your own stack comes first, and the ante takes all of it, so there is nothing to solve"
        )
    if request.is_shipped:
        return
    if request.is_exact:
        nodes = check_tree_size(start, request.sizes)
        if request.efg is not None:
            check_export(request.rules, nodes)
    elif request.efg is not None:
        raise InputError("--efg exports heads-up games only, with no --against")
    else:
        check_solvable(start, request.sizes)
