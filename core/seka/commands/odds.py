"""`odds`: how often each holding is dealt."""

from typing import Unpack

from ...errors import InputError
from ...inputs.validators import Count, one_of_words
from ...layout import FREQUENCY_COLUMNS, Layout
from ...report import Row, frequency_rows
from ...runs.work import Command, DirectRows, RunOptions, Work, new_report, read_run_options
from ..reports.columns import HOLDING_COLUMNS, KIND_COLUMN
from ..rules.scoring import KINDS, Ranking, ranking_of
from ..rules.settings import Rules, RulesSource
from ..showdown.matchup import METHOD


@Command
def odds(
    *,
    by: str = "points",
    players: int | str | None = None,
    method: str = "auto",
    samples: Count | None = None,
    rules: RulesSource = None,
    **running: Unpack[RunOptions],
) -> Work:
    """The odds of being dealt each holding, best first; with `players`, of its being the best at the table."""
    rules, by, options = (
        Rules.load(rules),
        one_of_words("points", "kind").read("by", by),
        read_run_options(running),
    )
    method = METHOD.read("method", method)
    named = HOLDING_COLUMNS if by == "points" else (KIND_COLUMN,)
    ranking = ranking_of(rules)
    groups = _groups(ranking, by)
    if players is not None:
        from ..showdown.best_holding import best_holding_odds

        return best_holding_odds(
            rules,
            groups,
            by=by,
            named=named,
            players=players,
            method=method,
            samples=samples,
            options=options,
        )
    if method == "sample":
        raise InputError(
            "the odds of a dealt hand are always exact; --method sample needs --players"
        )
    counted = [
        (cells, sum(ranking.holdings[each].hands for each in group)) for cells, group in groups
    ]
    return Work(
        new_report("odds", Layout(named, FREQUENCY_COLUMNS, chart="probability"), rules, by=by),
        DirectRows(lambda: frequency_rows(counted)),
    )


def _groups(ranking: Ranking, by: str) -> list[tuple[Row, tuple[int, ...]]]:
    """The first cells of each row, best first, and the holdings that it counts."""
    numbered = list(enumerate(ranking.holdings))[::-1]
    if by == "points":
        return [
            ({"kind": each.kind, "points": each.points}, (number,)) for number, each in numbered
        ]
    kinds = [
        ({"kind": kind}, tuple(number for number, each in numbered if each.kind == kind))
        for kind in KINDS[::-1]
    ]
    return [group for group in kinds if group[1]]
