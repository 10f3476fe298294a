"""`solve`: an equilibrium, and how to play it."""

from collections.abc import Iterator
from functools import partial
from typing import Any, Unpack

from ...errors import InputError
from ...files import FilePath, check_distinct, check_writable, suffix
from ...inputs.values import Count, choice, whole
from ...layout import PROBABILITY, Layout, amount, keys, prose, share
from ...report import Report, Row
from ...runs.run import Run
from ...runs.work import Command, RunOptions, Work, checked, new_report
from ..rules.position import Position
from ..rules.settings import Rules, RulesSource
from ..solver import strategy_file as solved
from ..solver.assessment import EXACT
from ..solver.description import Description
from ..solver.exact import efg as gambit
from ..solver.exact.convergence import Solution, solve_game
from ..solver.exact.opponent import note_split_ties
from ..solver.exact.tree import Tree, check_size, whole_tree
from ..solver.sizes import MOST_ITERATIONS, TOLERANCE, USUAL_SIZES, USUAL_TOLERANCE, Sizes, read_sizes
from ..solver.solving import check_table
from .columns import CHIPS_A_HAND, HOLDING
from .solve_table import solve_table

MOST_PLAYERS = 6


def _layout(by: str, method: str) -> Layout:
    if by == "hand":
        return Layout(keys("seat", "history"), HOLDING, "move", PROBABILITY, share("reached"), method=method)
    return Layout(
        amount("value", CHIPS_A_HAND, "value for seat 1"),
        *("exploitability", "iterations", "nodes", "value_seat2", "gain_seat1", "gain_seat2"),
        *("exploitability_se", "method"),
        details=[prose("play"), *map(share, ("blind", "often", "bluff"))],
        chart="value",
        method=method,
    )


@Command
def solve(
    *,
    players: int | str | None = None,
    sizes: str = USUAL_SIZES,
    exploitability: float | str = USUAL_TOLERANCE,
    iterations: Count | None = None,
    by: str = "game",
    save: FilePath | None = None,
    efg: FilePath | None = None,
    rules: RulesSource = None,
    **running: Unpack[RunOptions],
) -> Work:
    """Solve heads-up play until a best response gains at most `exploitability` chips a hand, or play at a table
    of up to six `players` for some `iterations`.
    """
    rules, by, options = Rules.load(rules), choice("game", "hand").read("by", by), checked(running)
    seats = whole(2, min(MOST_PLAYERS, rules.most_players)).read("players", 2 if players is None else players)
    offered, tolerance = read_sizes(sizes, rules), TOLERANCE.read("exploitability", exploitability)
    effort = None if iterations is None else whole(1, MOST_ITERATIONS).read("iterations", iterations)
    if save is not None and suffix(save) != "json":
        raise InputError(f"the solved strategy {save} must end in .json, which is how -s knows it")
    check_distinct(strategy=save, export=efg, checkpoint=options.get("checkpoint"))
    for path in filter(None, (save, efg, options.get("checkpoint"))):
        check_writable(path)
    asked = {"sizes": ",".join(offered), "exploitability": tolerance, "by": by} | (
        {"iterations": effort} if effort else {}
    )
    if seats == 2:
        report = _new_report(_layout(by, "discounted CFR"), rules, asked)
        return _solve_heads_up(report, rules, offered, tolerance, effort, save, efg, options)
    if efg is not None:
        raise InputError("--efg exports heads-up games only")
    if asked.pop("exploitability") != USUAL_TOLERANCE:
        raise InputError("--exploitability is for heads-up play; with more players, set the effort with --iterations")
    check_table(start := Position.start(rules, seats), offered)
    report = _new_report(_layout(by, "Monte Carlo CFR"), rules, asked | {"players": seats})
    return solve_table(report, start, offered, effort, save, options)


def _new_report(layout: Layout, rules: Rules, asked: dict[str, Any]) -> Report:
    report = new_report("solve", layout, rules, **asked)
    note_split_ties(report, rules)
    if rules.rake_percent:
        report.note("With a rake the game is not zero-sum: each gain is what that seat could add by deviating.")
    return report


def _solve_heads_up(
    report: Report,
    rules: Rules,
    offered: Sizes,
    tolerance: float,
    iterations: int | None,
    save: FilePath | None,
    efg: FilePath | None,
    options: dict[str, Any],
) -> Work:
    nodes = check_size(rules, offered)
    if efg is not None:
        gambit.check_export(rules, nodes)

    def tell(tree: Tree, solution: Solution) -> Iterator[Row]:
        description = Description(solved.Solved(rules, offered, tree, solution.parts))
        report.notes[:0] = description.blinds()
        (values, gains), reached = solution.assessment, solution.assessment.exploitability
        if reached > tolerance:
            report.note(f"It stopped after {solution.iterations:,} iterations, at an exploitability of {reached:.3g}.")
        if "reached" in report.columns:
            yield from description.rows()
        else:
            report.details.update(description.charts())
            yield dict(
                zip(report.columns, (values[0], reached, solution.iterations, nodes, values[1], *gains, 0.0, EXACT))
            )

    def produce(run: Run) -> Iterator[Row]:
        tree, latest = whole_tree(rules, offered), None
        if efg is not None:
            gambit.export(efg, rules, tree, run.progress)
        try:
            for solution in solve_game(tree.game, tolerance, run.call, iterations):
                latest = solution
        except KeyboardInterrupt:
            if save is not None:
                report.note(f"The strategy is unfinished, so {save} was not written.")
            if latest:
                yield from tell(tree, latest)
            raise
        if save is not None:
            work.finish = partial(solved.save, save, rules, offered, tree, solution)
        yield from tell(tree, solution)

    work = Work(report, produce, options)
    return work
