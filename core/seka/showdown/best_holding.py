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
from ..rules.scoring import ranking_of
from ..rules.settings import Rules
from .enumeration import Enumeration
from .matchup import Matchup
from .methods import EXACT_SECONDS, table_sizes, too_slow
from .ranges import RANDOM_PLAYER
from .sieve import Sieve

MAX_ENUMERATED = 3  # players; beyond this a sieve is quicker


def best_holding_odds(
    rules: Rules,
    groups: list[tuple[Row, tuple[int, ...]]],
    *,
    by: str,
    named: tuple[Column, ...],
    players: int | str,
    method: str,
    samples: Count | None,
    options: dict[str, Any],
) -> Work:
    ranking = ranking_of(rules)
    sizes: list[int] = table_sizes(rules.max_players).read("players", players)
    count = run_length("samples", samples, options)
    tables = {size: Matchup(ranking, (RANDOM_PLAYER,) * size) for size in sizes}
    enumerated = [size for size in sizes if size <= MAX_ENUMERATED and method != "sample"]
    sieved = [size for size in sizes if size not in enumerated and method != "sample"]
    while (
        sieved
        and Sieve(ranking, ranking.deck.gap, sieved[-1]).seconds(len(ranking.holdings))
        > EXACT_SECONDS[method]
    ):
        if method == "exact":
            raise too_slow(tables[sieved[-1]])
        sieved.pop()

    def produce(run: Run) -> Iterator[Row]:
        exact = {
            size: Enumeration(tables[size], EXACT_SECONDS["exact"]).best_holdings(lambda _: None)
            for size in enumerated
        }
        if sieved:
            exact |= Sieve(ranking, ranking.deck.gap, sieved[-1]).best_holdings(sieved, run.map)
        for index, size in enumerate(sizes):
            rows = (
                _exact_rows(exact[size])
                if size in exact
                else _sampled_rows(tables[size], run.subrun(index, len(sizes)))
            )
            so_far = Fraction()
            for row, (cells, _) in zip(rows, groups):
                so_far += Fraction(row["probability"])
                chances = {
                    "probability": float(row["probability"]),
                    "cumulative": round(float(so_far), 15),
                }
                yield {"players": size, **cells, **row, **chances}

    def _exact_rows(chances: list[Fraction]) -> Iterator[Row]:
        for _, group in groups:
            yield {
                "probability": sum(chances[each] for each in group),
                "probability_se": 0.0,
                "method": "exact",
            }

    def _sampled_rows(table: Matchup, run: Run) -> Iterator[Row]:
        from .sampling import BestHoldingSampler

        job = BestHoldingSampler.of(table, tuple(group for _, group in groups)).seeded(run.seed)
        return ({**row, "method": "sample"} for row in run.sample(job, count))

    chances = (*with_standard_errors(PROBABILITY), share_column("cumulative"))
    layout = Layout(
        TABLE_SIZE,
        named,
        chances,
        "method",
        PROVENANCE,
        hidden_columns("samples"),
        chart="probability",
    )
    report = new_report("odds", layout, rules, by=by, players=players, method=method, samples=count)
    return Work(report, produce, options, {"by": by, "players": sizes, "method": method})
