"""Choosing how to work a showdown out: enumerate it, sieve it, or sample it."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial

from ...errors import InputError
from ...inputs.validators import Validator, integer_between
from ...report import Row
from ...runs.run import Run
from ..rules.settings import HAND_SIZE
from .enumeration import Enumeration
from .matchup import Chances, Matchup
from .sieve import Sieve

EXACT_SECONDS = {
    "auto": 1.5,
    "exact": 90.0,
    "sample": 0.0,
}  # the most that an exact answer may be expected to take
NO_NEED_TO_SIEVE = 0.3  # seconds; a sieve must first load numba
FEW_SAMPLES = 1000

TableAnswer = Callable[[Run], Iterator[Row]]  # a row for each player of one table


def table_sizes(largest: int, smallest: int = 2) -> Validator:
    def convert(value: object) -> list[int]:
        ends = [
            largest if end.strip() == "max" else integer_between(smallest, largest).convert(end)
            for end in str(value).lower().split("-")
        ]
        if len(ends) > 2 or ends[0] > ends[-1]:
            raise ValueError
        return list(range(ends[0], ends[-1] + 1))

    return Validator(
        f"a number from {smallest} to {largest} here, or a span such as {smallest}-max", convert
    )


def too_slow(matchup: Matchup) -> InputError:
    return InputError(
        f"an exact answer for these {len(matchup.players)} players would take minutes or more; "
        "use --method sample, with --precision or --samples for a narrower error bar"
    )


def choose_methods(
    tables: Sequence[Matchup], method: str, seconds: float, samples: int, for_all: bool
) -> list[TableAnswer]:
    """A way to answer each of some tables that differ only in their number of random players.

    `seconds` is what an exact answer may cost. Without `for_all`, only the first player's row is needed.
    """
    answers: dict[Matchup, TableAnswer] = {}
    if method != "sample":
        quick = min(seconds, NO_NEED_TO_SIEVE)
        answers |= _enumerated({table: quick if _can_sieve(table) else seconds for table in tables})
        sievable = [table for table in tables if table not in answers and _can_sieve(table)]
        answers |= _sieved(sievable, seconds, for_all)
        # A deck too large to sieve can still be enumerated.
        answers |= _enumerated({table: seconds for table in sievable if table not in answers})
    for table in tables:
        if table not in answers:
            if method == "exact":
                raise too_slow(table)
            answers[table] = _sampled(table, samples)
    return [answers[table] for table in tables]


def _exact_row(chances: Chances) -> Row:
    figures = {**chances._asdict(), "lose": 1 - chances.win - chances.tie}
    return {**figures, **{f"{name}_se": 0.0 for name in figures}, "method": "exact"}


def _enumerated(seconds_for: dict[Matchup, float]) -> dict[Matchup, TableAnswer]:
    """The tables in order, up to the first that would take more than its time."""

    def answer(enumeration: Enumeration, run: Run) -> Iterator[Row]:
        return map(_exact_row, enumeration.chances(run.progress))

    answers: dict[Matchup, TableAnswer] = {}
    for table, seconds in seconds_for.items():
        if (enumeration := Enumeration(table, seconds)).seconds > seconds:
            break
        if not enumeration.has_a_deal():
            raise table.impossible()
        answers[table] = partial(answer, enumeration)
    return answers


def _can_sieve(table: Matchup) -> bool:
    """Whether it is some wholly known hands against random ones."""
    sorts = {"random" if player.is_random else len(player.known) for player in table.players}
    return sorts == {"random", HAND_SIZE}


def _randoms(table: Matchup) -> int:
    return sum(player.is_random for player in table.players)


def _sieved(tables: list[Matchup], seconds: float, for_all: bool) -> dict[Matchup, TableAnswer]:
    """One sieve answers all the tables that it can afford."""
    if not tables or seconds < NO_NEED_TO_SIEVE:
        return {}
    ranking = tables[0].ranking
    levels = {
        player: ranking.holding_of(player.known).level
        for player in tables[0].players
        if player.known
    }
    top = max(levels.values())
    for_all |= tables[0].players[0].is_random
    told_apart = ranking.holdings[-1].level - top if for_all else 1
    while (sieve := Sieve(ranking, tables[0].taken, _randoms(tables[-1]))).seconds(
        told_apart
    ) > seconds:
        if not (tables := tables[:-1]):
            return {}
    solved: dict[int, list[Chances]] = {}

    def answer(table: Matchup, run: Run) -> Iterator[Row]:
        if not solved:
            leaders, sizes = list(levels.values()).count(top), list(map(_randoms, tables))
            solved.update(sieve.chances(top, leaders, sizes, for_all, run.map))
        known, *random = solved[_randoms(table)]
        for player in table.players if for_all else table.players[:1]:
            beaten = Chances(Fraction(), Fraction(), Fraction())
            yield _exact_row(
                random[0] if player.is_random else known if levels[player] == top else beaten
            )

    return {table: partial(answer, table) for table in tables}


def _sampled(table: Matchup, samples: int) -> TableAnswer:
    from .sampling import EquitySampler

    if any(player.weights for player in table.players):
        EquitySampler.of(table)  # an impossible table is an error before any work starts

    def answer(run: Run) -> Iterator[Row]:
        for row in run.sample(EquitySampler.of(table).seeded(run.seed), samples):
            if row.pop("effective") < min(FEW_SAMPLES, row["samples"] / 2):
                run.report.note(
                    "So few deals fit these ranges that the error bars are rough; raise --samples."
                )
            yield {**row, "method": "sample"}

    return answer
