"""Choosing how to compute a showdown: by enumeration, by the sieve, or by sampling.

The choice rests on fixed estimates of cost and never on a clock, so it is the same everywhere.
"""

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

# For each `--method`, the longest that an exact answer may be expected to take.
EXACT_SECONDS = {"auto": 1.5, "exact": 90.0, "sample": 0.0}
SIEVE_STARTUP_SECONDS = 0.3  # the sieve must first load numba, so a quicker enumeration beats it
MIN_EFFECTIVE_SAMPLES = 1000  # with fewer, uneven weights make a standard error unreliable

TableAnswer = Callable[[Run], Iterator[Row]]  # computes a row for each player of one table

_BEATEN = Chances(Fraction(), Fraction(), Fraction())


def table_sizes(largest: int, smallest: int = 2) -> Validator:
    """Return a validator that reads `4`, `2-6` or `2-max` as an ascending list of table sizes."""

    def read_end(text: str) -> int:
        if text.strip() == "max":
            return largest
        return int(integer_between(smallest, largest).convert(text))

    def convert(value: object) -> list[int]:
        ends = [read_end(text) for text in str(value).lower().split("-")]
        if len(ends) > 2 or ends[0] > ends[-1]:
            raise ValueError
        return list(range(ends[0], ends[-1] + 1))

    accepts = f"a number from {smallest} to {largest} here, or a span such as {smallest}-max"
    return Validator(accepts, convert)


def too_slow(matchup: Matchup) -> InputError:
    """Return the error for a table that `--method exact` cannot afford."""
    return InputError(
        f"an exact answer for these {len(matchup.players)} players would take minutes or more; "
        "use --method sample, with --precision or --samples for a narrower interval"
    )


def choose_methods(
    tables: Sequence[Matchup], method: str, seconds: float, samples: int, for_all: bool
) -> list[TableAnswer]:
    """Return a function that answers each table.

    The tables differ only in their number of random players, which rises. `seconds` is what an
    exact answer may cost. Unless `for_all`, only the first player's row is needed.
    """
    answers: dict[Matchup, TableAnswer] = {}
    if method != "sample":
        quick = min(seconds, SIEVE_STARTUP_SECONDS)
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
    errors = {f"{name}_se": 0.0 for name in figures}
    return {**figures, **errors, "method": "exact"}


def _enumerated(seconds_by_table: dict[Matchup, float]) -> dict[Matchup, TableAnswer]:
    """Answer the tables in order, stopping at the first that would take more than its time."""

    def answer(enumeration: Enumeration, run: Run) -> Iterator[Row]:
        return map(_exact_row, enumeration.chances(run.progress))

    answers: dict[Matchup, TableAnswer] = {}
    for table, seconds in seconds_by_table.items():
        enumeration = Enumeration(table, seconds)
        if enumeration.seconds > seconds:
            break
        if not enumeration.has_a_deal():
            raise table.no_deal_error()
        answers[table] = partial(answer, enumeration)
    return answers


def _can_sieve(table: Matchup) -> bool:
    """Return whether the table has fully known hands and random hands, and nothing else."""
    known = sum(len(player.known) == HAND_SIZE for player in table.players)
    random = _random_players(table)
    return known > 0 and random > 0 and known + random == len(table.players)


def _random_players(table: Matchup) -> int:
    return sum(player.is_random for player in table.players)


def _affordable_sieve(
    tables: list[Matchup], levels: int, seconds: float
) -> tuple[Sieve, list[Matchup]] | None:
    """Return the largest sieve that fits the time, with the tables that it answers."""
    for count in range(len(tables), 0, -1):
        largest = tables[count - 1]
        sieve = Sieve(largest.ranking, largest.taken, _random_players(largest))
        if sieve.seconds(levels) <= seconds:
            return sieve, tables[:count]
    return None


def _sieved(tables: list[Matchup], seconds: float, for_all: bool) -> dict[Matchup, TableAnswer]:
    """Answer as many of the tables as one sieve can afford. It runs when the first is asked for."""
    if not tables or seconds < SIEVE_STARTUP_SECONDS:
        return {}
    ranking = tables[0].ranking
    known_players = [player for player in tables[0].players if player.known]
    level_of = {player: ranking.holding_of(player.known).level for player in known_players}
    top_level = max(level_of.values())
    leaders = list(level_of.values()).count(top_level)
    for_all |= tables[0].players[0].is_random
    # A random player's own chances depend on which level they reach above the best known hand.
    levels = ranking.holdings[-1].level - top_level if for_all else 1
    affordable = _affordable_sieve(tables, levels, seconds)
    if affordable is None:
        return {}
    sieve, answered = affordable
    chances_by_size: dict[int, list[Chances]] = {}

    def answer(table: Matchup, run: Run) -> Iterator[Row]:
        if not chances_by_size:
            sizes = list(map(_random_players, answered))
            chances_by_size.update(sieve.chances(top_level, leaders, sizes, for_all, run.map))
        chances = chances_by_size[_random_players(table)]
        for player in table.players if for_all else table.players[:1]:
            if player.is_random:
                yield _exact_row(chances[1])
            else:
                yield _exact_row(chances[0] if level_of[player] == top_level else _BEATEN)

    return {table: partial(answer, table) for table in answered}


def _sampled(table: Matchup, samples: int) -> TableAnswer:
    from .sampling import EquitySampler  # this loads numba

    if any(player.weights for player in table.players):
        EquitySampler.of(table)  # an impossible table is an error before any work starts

    def answer(run: Run) -> Iterator[Row]:
        for row in run.sample(EquitySampler.of(table).seeded(run.seed), samples):
            if row.pop("effective") < min(MIN_EFFECTIVE_SAMPLES, row["samples"] / 2):
                run.report.note(
                    "So few deals fit these ranges that the intervals are rough; raise --samples."
                )
            yield {**row, "method": "sample"}

    return answer
