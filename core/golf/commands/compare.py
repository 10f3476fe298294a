"""`golf compare`: strategies compared by their mean score, or by their share of matches won."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Unpack

from ...engine.arrays import Array
from ...engine.tally import share_unit
from ...game.compare import Comparison, Entrants, Played, SeatResults, comparison_layout
from ...game.verdicts import Criterion
from ...inputs.specs import StrategySpec, StrategySpecs
from ...inputs.validators import Count
from ...layout import SHARE, WIN_SHARE, Layout
from ...report import Row, with_standard_errors
from ...runs.jobs import refuse_together, run_length
from ...runs.run import Run
from ...runs.work import Work, command, new_report, read_run_options
from ..rules.keywords import RunKeywords
from ..rules.settings import PLAYERS, Rules, RulesSource, Totals
from ..simulator.matches import Matches, match_calls, match_totals, note_unfinished, win_shares
from ..simulator.simulator import Simulator
from ..strategy.registry import checked_table

BY_SCORE = Criterion("has a lower mean score than", "mean score")
BY_MATCHES = Criterion("wins more matches than", "matches won")


@command
def compare(
    strategies: StrategySpecs,
    *,
    field: StrategySpec | None = None,
    players: int | str | None = None,
    deals: Count | None = None,
    matches: Count | None = None,
    totals: Totals | None = None,
    device: str = "cpu",
    rules: RulesSource = None,
    **running: Unpack[RunKeywords],
) -> Work:
    """Report each pair's edge heads-up or, with `field`, each strategy's at a table of that one.

    The edge is in points per hand or, with `matches`, in the share of matches won. `win_share` is
    the share of the hands or matches that the row's `strategy` won. `hands_to_lead` is how many
    of them it takes, in ordinary play, until the better strategy is ahead 95% of the time.
    """
    rules = Rules.load(rules)
    options = read_run_options(running, device)
    contest = Entrants.of(strategies, field, players, PLAYERS)
    refuse_together(deals=deals, matches=matches)
    totals_option = match_totals(totals, matches, contest.players, rules)
    if matches is None:
        unit = "deals"
        count = run_length(unit, deals, options)
        layout = _layout("points per hand", BY_SCORE, "hands")
    else:
        unit = "matches"
        count = run_length(unit, matches, options)
        layout = _layout(SHARE, BY_MATCHES, "matches")
    table = checked_table(contest.entrants, rules, contest.players)
    arguments = {**contest.options(table.labels), unit: count, **totals_option}
    report = new_report("compare", layout, rules, **arguments)

    def produce(run: Run) -> Iterator[Row]:
        simulator = Simulator.of(table, run)
        if matches is None:
            run.compile(simulator.kernel_calls)
            return _by_score(simulator, contest, run, count)
        run.compile(partial(match_calls, simulator))
        return _by_matches(simulator, contest, run, count, **totals_option)

    return table.work(report, produce, options, unit=unit, field=contest.has_field, **totals_option)


def _layout(unit: str, criterion: Criterion, games: str) -> Layout:
    wins = with_standard_errors(WIN_SHARE._replace(title=f"{games} won"))
    return comparison_layout(unit, *wins, criterion=criterion, games=games)


def _play_hands(simulator: Simulator, numbers: Array, lineup: Array) -> Played:
    outcome = simulator.play(numbers, lineup)
    return outcome.scores, 0, outcome.sharers


def _by_score(simulator: Simulator, contest: Entrants, run: Run, deals: int) -> Iterator[Row]:
    measure = SeatResults(
        simulator,
        partial(_play_hands, simulator),
        start=None,
        sign=-1,
        grain=simulator.grain,
        counts_wins=True,
        criterion=BY_SCORE,
    )
    return Comparison(measure, contest.field_size).produce(run, deals)


def _by_matches(
    simulator: Simulator, contest: Entrants, run: Run, matches: int, totals: Sequence[int] = ()
) -> Iterator[Row]:
    measure = SeatResults(
        simulator,
        partial(win_shares, simulator, totals),
        start=totals,
        sign=1,
        scale=share_unit(contest.players),
        grain=Matches(simulator).grain,
        criterion=BY_MATCHES,
        lead_step=contest.players * share_unit(contest.players),  # what one more win adds
    )
    comparison = Comparison(measure, contest.field_size, "matches")
    for row in comparison.produce(run, matches):
        note_unfinished(run.report, row)
        yield row | comparison.win_share(row["edge"], row["edge_se"])
