"""`solve`: an equilibrium, or the best play against named opponents, and how to play it."""

from collections.abc import Iterator
from functools import partial
from typing import Unpack

from ...errors import InputError
from ...files import FilePath, check_distinct, check_writable, suffix
from ...inputs.specs import StrategySpecs, as_specs
from ...inputs.values import CHANCE, Count, choice, whole
from ...report import Row
from ...runs.run import Run
from ...runs.work import Command, RunOptions, Work, checked, new_report
from ..rules.settings import Rules, RulesSource
from ..rules.stacks import Stacks, read_stacks, stack_notes, stack_option
from ..solver import files
from ..solver.exact.efg import check_export
from ..solver.exact.tree import check_size
from ..solver.sizes import MOST_ITERATIONS, TOLERANCE, USUAL_SIZES, USUAL_TOLERANCE, read_sizes
from ..solver.solving import check_table
from .opponents import check_room
from .registry import REGISTRY
from .solutions import Request, Solution, against_named, at_a_table, heads_up
from .solved import layout, note_replays, rows

MOST_PLAYERS = 6
USUAL_TRUST = 0.8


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
    stack: Stacks = None,
    against: StrategySpecs = (),
    trust: float | str | None = None,
    rules: RulesSource = None,
    **running: Unpack[RunOptions],
) -> Work:
    """Solve heads-up play until a best response gains at most `exploitability` chips a hand, or play at a table
    of up to six `players` for some `iterations`. With `against`, find the best play against those opponents.
    """
    rules, by, options = Rules.load(rules), choice("game", "hand", "seat").read("by", by), checked(running)
    named, table_sizes = as_specs(against or ()), whole(2, min(MOST_PLAYERS, rules.most_players))
    seats = table_sizes.read("players", max(2, len(named) + 1) if players is None else players)
    check_room(named, seats)
    if trust is not None and not named:
        raise InputError("--trust is how far to trust the opponents named with --against; name them")
    opponents = REGISTRY.table((named + named[-1:] * seats)[: seats - 1], rules, seats)
    request = Request(
        rules=rules,
        players=seats,
        stacks=read_stacks(stack, seats, rules.ante),
        sizes=read_sizes(sizes, rules),
        tolerance=TOLERANCE.read("exploitability", exploitability),
        iterations=None if iterations is None else whole(1, MOST_ITERATIONS).read("iterations", iterations),
        opponents=opponents,
        trust=CHANCE.read("trust", USUAL_TRUST if trust is None else trust),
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
    asked |= stack_option(request.stacks) | ({"against": opponents.labels, "trust": request.trust} if named else {})
    report = new_report("solve", layout(by, request), rules, **asked)
    note_replays(report, rules)
    if rules.rake_percent:
        report.note("With a rake the game is not zero-sum: each gain is what that seat could add by deviating.")

    def produce(run: Run) -> Iterator[Row]:
        if not run.in_sweep:
            report.notes += stack_notes(request.stacks, "player" if named else "seat")
        latest: Solution | None = None
        try:
            for solution in (against_named if named else heads_up if seats == 2 else at_a_table)(request, run):
                latest = solution
        except KeyboardInterrupt:
            if save is not None:
                report.note(f"The strategy is unfinished, so {save} was not written.")
            if latest:
                yield from rows(report, request, latest)
            raise
        if save is not None:
            work.finish = partial(files.save, save, solution.play(), rules, solution.about(request))
        yield from rows(report, request, solution)

    work = Work(report, produce, options, opponents.identity if named else {}, opponents.files)
    return work


def _check(request: Request, save: FilePath | None) -> None:
    if save is not None and suffix(save) != "json":
        raise InputError(f"the solved strategy {save} must end in .json, which is how -s knows it")
    check_distinct(strategy=save, export=request.efg, checkpoint=request.checkpoint)
    for path in filter(None, (save, request.efg, request.checkpoint)):
        check_writable(path)
    if (start := request.start).is_over:
        raise InputError("with these stacks the antes end the hand, so there is nothing to solve")
    if request.opponents.strategies and not start.hand.chips[0]:
        raise InputError("your own stack comes first, and the ante takes all of it, so there is nothing to solve")
    if request.is_exact:
        nodes = check_size(start, request.sizes)
        if request.efg is not None:
            check_export(request.rules, nodes)
    elif request.efg is not None:
        raise InputError("--efg exports heads-up games only, with no --against")
    elif request.tolerance != USUAL_TOLERANCE:
        raise InputError("--exploitability is for heads-up play; with more players, set the effort with --iterations")
    else:
        check_table(start, request.sizes)
