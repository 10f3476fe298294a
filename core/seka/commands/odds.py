"""`odds`: how often each holding is dealt, or is the best at a table."""

from collections.abc import Iterator
from typing import Unpack

from ...errors import InputError
from ...inputs.validators import Count, one_of_words
from ...layout import DEALT, FREQUENCY_COLUMNS, Layout
from ...report import Row, frequency_rows
from ...runs.work import DirectRows, Work, command, new_report, read_run_options
from ..reports.columns import HOLDING_COLUMNS, KIND_COLUMN
from ..rules.keywords import RunKeywords
from ..rules.scoring import KINDS, Ranking, ranking_of
from ..rules.settings import Rules, RulesSource
from ..showdown.matchup import METHOD


@command
def odds(
    *,
    by: str = "points",
    players: int | str | None = None,
    method: str = "auto",
    samples: Count | None = None,
    rules: RulesSource = None,
    **running: Unpack[RunKeywords],
) -> Work:
    """Report the probability of being dealt each holding, best first.

    With `players`, report the probability that it is the best at a table of that size. With
    `by="kind"`, `cumulative` is empty, because the kinds overlap in strength.
    """
    rules = Rules.load(rules)
    by = one_of_words("points", "kind").read("by", by)
    options = read_run_options(running)
    method = METHOD.read("method", method)
    key_columns = HOLDING_COLUMNS if by == "points" else (KIND_COLUMN,)
    ranking = ranking_of(rules)
    categories = _categories(ranking, by)
    if players is not None:
        # Imported here so that the plain table starts quickly.
        from ..showdown.best_holding import best_holding_odds

        return best_holding_odds(
            rules,
            categories,
            by=by,
            key_columns=key_columns,
            players=players,
            method=method,
            samples=samples,
            options=options,
        )
    if method == "sample":
        raise InputError(
            "the odds of a dealt hand are always exact; --method sample needs --players"
        )

    @DirectRows
    def produce() -> Iterator[Row]:
        counted = []
        for cells, holdings in categories:
            counted.append((cells, sum(ranking.holdings[holding].hands for holding in holdings)))
        return frequency_rows(counted, is_ranked=by == "points")

    layout = Layout(key_columns, FREQUENCY_COLUMNS, chart="probability", chart_title=DEALT)
    return Work(new_report("odds", layout, rules, by=by), produce)


def _categories(ranking: Ranking, by: str) -> list[tuple[Row, tuple[int, ...]]]:
    """Return each row's key cells and the numbers of the holdings that it counts, best first."""
    best_first = list(enumerate(ranking.holdings))[::-1]
    categories: list[tuple[Row, tuple[int, ...]]] = []
    if by == "points":
        for number, holding in best_first:
            categories.append(({"kind": holding.kind, "points": holding.points}, (number,)))
        return categories
    for kind in reversed(KINDS):
        numbers = tuple(number for number, holding in best_first if holding.kind == kind)
        if numbers:
            categories.append(({"kind": kind}, numbers))
    return categories
