"""`solve`: the heads-up equilibrium."""

from collections.abc import Iterator
from functools import partial
from typing import Unpack

from ...errors import InputError
from ...files import FilePath, check_distinct, check_writable, suffix
from ...inputs.values import choice
from ...layout import PROBABILITY, Layout, amount, keys, prose, share
from ...report import Row
from ...runs.run import Run
from ...runs.work import Command, RunOptions, Work, checked, new_report
from ..rules.settings import Rules, RulesSource
from ..solver import efg as gambit
from ..solver import strategy_file as solved
from ..solver.convergence import Solution, solve_game
from ..solver.description import Description
from ..solver.opponent import note_split_ties
from ..solver.sizes import TOLERANCE, USUAL_SIZES, USUAL_TOLERANCE, read_sizes
from ..solver.tree import Tree, check_size, whole_tree
from .columns import CHIPS_A_HAND, HOLDING

METHOD = "discounted CFR"
LAYOUTS = {
    "game": Layout(
        amount("value", CHIPS_A_HAND, "value for seat 1"),
        *("exploitability", "iterations", "nodes", "value_seat2", "gain_seat1", "gain_seat2"),
        details=[prose("play")],
        chart="value",
        method=METHOD,
    ),
    "hand": Layout(keys("seat", "history"), HOLDING, "move", PROBABILITY, share("reached"), method=METHOD),
}


@Command
def solve(
    *,
    sizes: str = USUAL_SIZES,
    exploitability: float | str = USUAL_TOLERANCE,
    by: str = "game",
    save: FilePath | None = None,
    efg: FilePath | None = None,
    rules: RulesSource = None,
    **running: Unpack[RunOptions],
) -> Work:
    """Solve heads-up play until a best response gains at most `exploitability` chips a hand."""
    rules, by = Rules.load(rules), choice(*LAYOUTS).read("by", by)
    offered, tolerance = read_sizes(sizes, rules), TOLERANCE.read("exploitability", exploitability)
    nodes = check_size(rules, offered)
    if save is not None and suffix(save) != "json":
        raise InputError(f"the solved strategy {save} must end in .json, which is how -s knows it")
    if efg is not None:
        gambit.check_export(rules, nodes)
    check_distinct(strategy=save, export=efg)
    for path in filter(None, (save, efg)):
        check_writable(path)
    report = new_report("solve", LAYOUTS[by], rules, sizes=",".join(offered), exploitability=tolerance, by=by)
    note_split_ties(report, rules)
    if rules.rake_percent:
        report.note("With a rake the game is not zero-sum: each gain is what that seat could add by deviating.")

    def tell(tree: Tree, solution: Solution) -> Iterator[Row]:
        description = Description(solved.Solved(rules, offered, tree, solution.parts))
        report.notes[:0] = description.blinds()
        (values, gains), reached = solution.assessment, solution.assessment.exploitability
        if reached > tolerance:
            report.note(f"It stopped after {solution.iterations:,} iterations, at an exploitability of {reached:.3g}.")
        if by == "hand":
            yield from description.rows()
        else:
            report.details.update(description.charts())
            yield dict(zip(report.columns, (values[0], reached, solution.iterations, nodes, values[1], *gains)))

    def produce(run: Run) -> Iterator[Row]:
        tree, latest = whole_tree(rules, offered), None
        if efg is not None:
            gambit.export(efg, rules, tree, run.progress)
        try:
            for solution in solve_game(tree.game, tolerance, run.call):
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

    work = Work(report, produce, checked(running))
    return work
