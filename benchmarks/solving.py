"""How much a best response gains from Seka's `expert`, and how long `expert` takes to be ready.

    python benchmarks/solving.py [WORDS ...] [--quick]

The first three tables are those of docs/expert.md. An argument chooses the rows that have all of
its words, as "stacks 60" and "reuse ante 5" do. The tables' own words are `presets`, `stacks`,
`reuse` and `seconds`.
"""

import statistics
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from measuring import CARDODDS, QUICK, folder, run, scaled, seconds, show, show_machine

from cardodds import seka
from cardodds.report import Report
from cardodds.runs.run import open_run
from cardodds.seka.reports.solution import estimate_in_words
from cardodds.seka.rules.position import Position
from cardodds.seka.solver.best_response.exploitability import (
    SeatExploitability,
    measure_exploitability,
)
from cardodds.seka.solver.expert import expert
from cardodds.seka.solver.library.measuring import SAMPLES, measure_heads_up
from cardodds.seka.solver.library.shipped import MAX_PLAYERS, Entry
from cardodds.seka.solver.solutions import Figure, mean_of_estimates
from cardodds.seka.strategy.bet_sizes import every_size
from cardodds.seka.strategy.tabular import TabularPolicy

TABLE_SIZES = range(2, MAX_PLAYERS + 1)

STACKS = ["60", "130", "500,120,60"]
STACK_TABLE_SIZES = [3, 6]
STACK_SAMPLES = 200_000
MIN_SAMPLES = 1000  # the least that `exploit` accepts

SOLVED_FOR = seka.Rules()  # every preset has this ante and this limit
REUSE_TABLES = [("classic", 2), ("classic", 3), ("russian", 2), ("russian", 3)]
OTHER_ANTES = [15, 20]
RAKES = {
    "rake 5%": {"rake_percent": 5},
    "rake 10%": {"rake_percent": 10},
    "rake 10%, capped at 30": {"rake_percent": 10, "rake_cap": 30},
}

LOADS = 5  # of which the median is taken
UNSHIPPED_LIMIT = 80  # no shipped solution serves this `max_bet` at the presets' ante

CHOICES = [argument for argument in sys.argv[1:] if argument != "--quick"]


def chosen(table: str, labels: Iterable[str]) -> list[str]:
    """Return the labels of the rows that the command line asks for; with --quick, just one."""

    def is_chosen(label: str) -> bool:
        words = {table, *label.split()}
        return not CHOICES or any(words.issuperset(choice.split()) for choice in CHOICES)

    labels = list(filter(is_chosen, labels))
    return labels[:1] if QUICK else labels


def mean_in_words(by_seat: Sequence[Figure], scale: float = 1) -> str:
    """Return the scaled mean over the seats, with its 95% interval unless it is exact."""
    mean, error = mean_of_estimates(by_seat)
    return estimate_in_words(mean * scale, error * scale)


def samples(count: int) -> int:
    """Return the effort of a sampled best response, which --quick reduces."""
    return max(scaled(count), MIN_SAMPLES)


def load_expert(rules: seka.Rules, players: int) -> TabularPolicy:
    """Return `expert` for a table, without reporting progress."""
    return expert(rules, players, progress=lambda share: None)


def strength_by_preset() -> Iterator[list[object]]:
    """Yield the gains that were measured when the library was made, by table size."""
    for preset in chosen("presets", seka.Rules.presets):
        row: list[object] = [preset]
        for players in TABLE_SIZES:
            seats = Entry(preset, players).figures()
            row.append(mean_in_words([(seat.gain, seat.gain_se) for seat in seats]))
        yield row


def strength_with_stacks() -> Iterator[list[object]]:
    """Yield what `exploit` wins with limited stacks, by table size.

    With no rake the seats' own values add up to 0, so the mean of the winnings is the mean gain.
    """
    for stack in chosen("stacks", STACKS):
        row: list[object] = [stack.replace(",", ", ")]
        for players in STACK_TABLE_SIZES:
            seats = seka.exploit(
                "expert",
                players=players,
                stack=stack,
                sizes="min,max",
                samples=samples(STACK_SAMPLES),
            ).rows
            row.append(mean_in_words([(seat["loss"], seat["loss_se"]) for seat in seats]))
        yield row


def measure_expert(rules: seka.Rules, players: int) -> list[SeatExploitability]:
    """Return each seat's figures under any rules, measured as the library's own are."""
    policy = load_expert(rules, players)
    start = Position.start(rules, players)
    sizes = every_size(rules)
    if players == 2:
        return measure_heads_up(policy, start, sizes)
    with open_run(Report((), {}), {}, {"seed": 0}) as measuring:
        return list(measure_exploitability(start, sizes, policy, samples(SAMPLES), measuring))


def stakes_by_label() -> dict[str, dict[str, int]]:
    """Return the settings of each row of the table of reuse. The first is the library's own."""
    limit_in_antes = SOLVED_FOR.largest_bet // SOLVED_FOR.ante
    antes = {
        f"ante {ante}": {"ante": ante, "max_bet": ante * limit_in_antes}
        for ante in [SOLVED_FOR.ante, *OTHER_ANTES]
    }
    return antes | RAKES


def cost_of_reuse() -> Iterator[list[object]]:
    """Yield the gains at other antes and rakes, scaled to the ante that was solved for."""
    stakes = stakes_by_label()
    for label in chosen("reuse", stakes):
        row: list[object] = [label]
        for preset, players in REUSE_TABLES:
            rules = seka.Rules.load(preset, **stakes[label])
            gains = [(seat.gain, seat.gain_se) for seat in measure_expert(rules, players)]
            row.append(mean_in_words(gains, scale=SOLVED_FOR.ante / rules.ante))
        yield row


def waits() -> Iterator[list[object]]:
    """Yield the seconds to load a six-player solution, and the cost of solving one on first use.

    The first use is a whole command with an empty cache, so it includes compiling.
    """
    for preset in chosen("seconds", seka.Rules.presets):
        load = partial(load_expert, seka.Rules.load(preset), MAX_PLAYERS)
        loading = statistics.median(seconds(load) for _ in range(LOADS))
        strategy = "odds" if QUICK else "expert"
        command = (
            f"seka simulate -s {strategy} --hands 10 --players {MAX_PLAYERS} "
            f"--rules {preset} --max-bet {UNSHIPPED_LIMIT}"
        )
        with folder() as empty_cache:
            first_use = run(*CARDODDS, *command.split(), CARDODDS_CACHE_DIR=str(empty_cache))
        yield [preset, loading, *first_use]


def main() -> None:
    """Print the tables that have a chosen row."""
    show_machine()
    stack_tables = [f"{players} players" for players in STACK_TABLE_SIZES]
    reuse_tables = [f"{preset}, {players} players" for preset, players in REUSE_TABLES]
    first_use = f"first use with --max-bet {UNSHIPPED_LIMIT}, s"
    tables = [
        (["rules", *(f"{players} players" for players in TABLE_SIZES)], strength_by_preset()),
        (["stacks", *stack_tables], strength_with_stacks()),
        (["stakes", *reuse_tables], cost_of_reuse()),
        (["rules", "to load, s", first_use, "peak MB"], waits()),
    ]
    for headings, pending_rows in tables:
        if rows := list(pending_rows):
            show(headings, rows)


if __name__ == "__main__":
    main()
