"""`simulate`: play single hands or whole sessions with full betting, and report the chips won."""

from typing import Unpack

from ...errors import InputError
from ...files import FilePath
from ...game.logs import log_target
from ...game.rotation import passes_deal, rotation_notes
from ...game.seating import fill_lineup
from ...inputs.specs import StrategySpecs, as_specs
from ...inputs.validators import Count, one_of_words
from ...runs.jobs import refuse_together, run_length
from ...runs.work import Work, command, read_run_options
from ..reports import exact_results
from ..reports.hands import LAYOUTS, hands_work
from ..reports.sessions import sessions_work
from ..rules.keywords import RunKeywords
from ..rules.settings import Rules, RulesSource
from ..rules.stacks import Stacks, read_stacks
from ..solver.heads_up.results import check_exact
from ..solver.registry import REGISTRY
from ..strategy.solved_stacks import check_solved_stacks


@command
def simulate(
    strategies: StrategySpecs = (),
    *,
    players: int | str | None = None,
    hands: Count | None = None,
    by: str = "player",
    rotate: bool | None = None,
    stack: Stacks = None,
    sessions: Count | None = None,
    length: Count | None = None,
    rebuys: Count | None = None,
    method: str = "sample",
    log: FilePath | None = None,
    decimal_comma: bool = False,
    device: str = "cpu",
    rules: RulesSource = None,
    **running: Unpack[RunKeywords],
) -> Work:
    """Play hands or sessions, and report the chips won.

    The deal passes between single hands where the strategies differ, unless `rotate` says
    otherwise. In a session, a player who goes bust buys the same stack again, up to `rebuys` times.
    `decimal_comma` separates the fields of a CSV log with semicolons.
    """
    rules = Rules.load(rules)
    is_exact = exact_results.METHOD.read("method", method) == "exact"
    options = read_run_options(running, device, log=log, method_exact=is_exact)
    by = one_of_words(*LAYOUTS, "net").read("by", by)
    target = log_target(log, decimal_comma, options)
    specs = fill_lineup(strategies, players, rules.table_sizes, REGISTRY.default)
    stacks = read_stacks(stack, len(specs), rules.ante)
    passes = passes_deal(rotate, specs, options.get("checkpoint"))
    is_session = any(option is not None for option in (sessions, length, rebuys))
    if is_exact:
        check_exact(rules, len(specs))
        refuse_together(**{"method exact": True}, sessions=is_session)
        refuse_together(**{"method exact": True}, log=log)
    if by == "net" and not is_session:
        raise InputError("--by net reports whole sessions, so it needs --sessions and a --stack")

    if is_session:
        _check_sessions(by, hands, rebuys)
        work = sessions_work(
            specs,
            rules,
            stacks,
            sessions=sessions,
            length=length,
            rebuys=rebuys,
            by=by,
            target=target,
            options=options,
        )
    else:
        count = None if is_exact else run_length("hands", hands, options)
        table = REGISTRY.table(specs, rules, len(specs))
        check_solved_stacks(table.strategies, stacks)
        work = hands_work(
            table, stacks, count, by=by, rotate=passes, target=target, options=options
        )
        work.report.notes += rotation_notes(rotate, specs, passes)
    if len(specs) > 2 and not as_specs(strategies):
        work.report.notes.append(
            "The default strategy, odds, plays a full table poorly. -s expert plays it well."
        )
    return work


def _check_sessions(by: str, hands: Count | None, rebuys: Count | None) -> None:
    """Refuse the options that apply only to single hands."""
    if rebuys is not None and hands is not None:
        raise InputError("--rebuys applies to sessions; use --sessions and --length, not --hands")
    refuse_together(sessions=True, hands=hands)
    if by not in ("player", "net"):
        refuse_together(sessions=True, **{f"by {by}": True})
