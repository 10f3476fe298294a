"""`odds --players`: how often each holding is the best at a table of random hands."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from ...inputs.validators import Count
from ...layout import PROBABILITY, TABLE_SIZE, Column, Layout, hidden_columns, share_column
from ...report import PROVENANCE, Row, with_standard_errors
from ...runs.jobs import run_length
from ...runs.run import Run
from ...runs.work import Work, new_report
from ..rules.scoring import Ranking, ranking_of
from ..rules.settings import Rules
from .enumeration import Enumeration
from .matchup import Matchup
from .methods import EXACT_SECONDS, table_sizes, too_slow
from .player import RANDOM_PLAYER
from .sieve import Sieve

MAX_ENUMERATED = 3  # players; for more, the sieve is quicker

# For each row of a table's results, the numbers of the holdings that the row counts.
HoldingsByRow = tuple[tuple[int, ...], ...]


def best_holding_odds(
    rules: Rules,
    categories: list[tuple[Row, tuple[int, ...]]],
    *,
    by: str,
    key_columns: tuple[Column, ...],
    players: int | str,
    method: str,
    samples: Count | None,
    options: dict[str, Any],
) -> Work:
    """Check the request, and return the work that gives a row for each table size and category.

    A category is a row's cells for `key_columns`, and the holdings that the row counts.
    """
    ranking = ranking_of(rules)
    sizes: list[int] = table_sizes(rules.max_players).read("players", players)
    count = run_length("samples", samples, options)
    exact_sizes = _exact_sizes(ranking, sizes, method)
    holdings_by_row = tuple(holdings for _, holdings in categories)

    def produce(run: Run) -> Iterator[Row]:
        exact = _exact_probabilities(ranking, exact_sizes, run)
        for index, size in enumerate(sizes):
            if size in exact:
                rows = _exact_rows(exact[size], holdings_by_row)
            else:
                table = _random_table(ranking, size)
                rows = _sampled_rows(table, holdings_by_row, count, run.subrun(index, len(sizes)))
            cumulative = Fraction()
            for row, (cells, _) in zip(rows, categories):
                cumulative += Fraction(row["probability"])
                row["probability"] = float(row["probability"])
                if by == "points":  # kinds overlap in strength, so their sum would mean nothing
                    row["cumulative"] = round(float(cumulative), 15)
                yield {"players": size, **cells, **row}

    layout = Layout(
        TABLE_SIZE,
        key_columns,
        with_standard_errors(PROBABILITY),
        share_column("cumulative"),
        "method",
        PROVENANCE,
        hidden_columns("samples"),
        chart="probability",
        chart_title="probability of the table's best hand",
    )
    report = new_report("odds", layout, rules, by=by, players=players, method=method, samples=count)
    return Work(report, produce, options, {"by": by, "players": sizes, "method": method})


def _random_table(ranking: Ranking, size: int) -> Matchup:
    return Matchup(ranking, (RANDOM_PLAYER,) * size)


def _exact_sizes(ranking: Ranking, sizes: list[int], method: str) -> list[int]:
    """Return those of the ascending table sizes that `method` has the time to compute exactly."""
    if method == "sample":
        return []
    affordable = list(sizes)
    while affordable and affordable[-1] > MAX_ENUMERATED:
        sieve = Sieve(ranking, ranking.deck.gap, affordable[-1])
        if sieve.seconds(len(ranking.holdings)) <= EXACT_SECONDS[method]:
            break
        if method == "exact":
            raise too_slow(_random_table(ranking, affordable[-1]))
        affordable.pop()
    return affordable


def _exact_probabilities(ranking: Ranking, sizes: list[int], run: Run) -> dict[int, list[Fraction]]:
    """Return, for each table size, the probability that each holding is the best."""
    probabilities = {}
    for size in sizes:
        if size <= MAX_ENUMERATED:
            enumeration = Enumeration(_random_table(ranking, size), EXACT_SECONDS["exact"])
            probabilities[size] = enumeration.best_holdings(lambda _: None)
    if larger := [size for size in sizes if size > MAX_ENUMERATED]:
        sieve = Sieve(ranking, ranking.deck.gap, larger[-1])
        probabilities |= sieve.best_holdings(larger, run.map)
    return probabilities


def _exact_rows(probabilities: list[Fraction], holdings_by_row: HoldingsByRow) -> Iterator[Row]:
    for holdings in holdings_by_row:
        probability = sum(probabilities[holding] for holding in holdings)
        yield {"probability": probability, "probability_se": 0.0, "method": "exact"}


def _sampled_rows(
    table: Matchup, holdings_by_row: HoldingsByRow, samples: int, run: Run
) -> Iterator[Row]:
    from .sampling import BestHoldingSampler  # this loads numba

    job = BestHoldingSampler.of(table, holdings_by_row).seeded(run.seed)
    for row in run.sample(job, samples):
        yield {**row, "method": "sample"}
