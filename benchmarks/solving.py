"""Solving Seka at a full table: the time and memory it takes, how close it comes, and how strong `expert` is.

python benchmarks/solving.py        (a long run: it solves a dozen games)
"""

import csv
from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path
from statistics import fmean

from measuring import CARDODDS, QUICK, folder, in_turn, run, scaled, seconds, show, show_machine

from cardodds import seka
from cardodds.report import Z95
from cardodds.seka.solver import expert
from cardodds.seka.solver.assessment import USUAL_SAMPLES

SEED = 2026
EFFORTS = [(3, None), (4, None), (5, None), (6, None), (4, 1200), (6, 900)]
TABLES = (3, 4, 6, 9)
RIVALS = [
    *(f"threshold:stay={stay},raise={raises}" for stay, raises in product((20, 21, 22), (22, 29, 99))),
    *(
        f"aggressive:stay=21,{style},raise={raises}"
        for style, raises in product(("bluff=0,blind=1", "bluff=0.1,blind=0", "bluff=1,blind=0"), (27, 99))
    ),
    *(f"odds:respect={respect},margin={margin}" for respect, margin in product((0.1, 0.3), (0.6, 1, 1.3))),
]


def mean_loss(strategy: object, players: int, samples: int | None) -> float:
    return fmean(row["loss"] for row in seka.exploit(str(strategy), players=players, samples=samples).rows)


def solutions(place: Path) -> Iterator[list[object]]:
    """The times are with the kernels compiled, and include measuring the solution."""
    samples, hands = max(scaled(USUAL_SAMPLES), 1000), scaled(20_000_000)
    for players in (3, 4):
        seka.solve(players=players, iterations=1, rules=seka.Rules(rounds=1, max_bet=10))
    for players, iterations in [(3, 2)] if QUICK else EFFORTS:
        saved, results = place / f"{players}-{iterations}.json", place / "results.csv"
        effort = ["--iterations", iterations] if iterations else []
        taken, megabytes = run(
            *CARDODDS, "seka", "solve", "--players", players, *effort, "--save", saved, "-o", results
        )
        (row,) = csv.DictReader(results.read_text().splitlines())
        gain = f"{float(row['exploitability']):.3f} ± {Z95 * float(row['exploitability_se']):.3f}"
        searched = [mean_loss(saved, players, effort * samples) for effort in (1, 2)]
        plays = [
            partial(seka.simulate, name, players=players, hands=hands, threads=1) for name in ("aggressive", str(saved))
        ]
        speed = in_turn(*(partial(seconds, play) for play in plays), 3)[2]  # type: ignore[call-arg]
        yield [players, int(row["iterations"]), taken, megabytes, saved.stat().st_size / 1e6, gain, *searched, speed]


def edge(strategies: list[str], field: str, players: int, deals: int) -> tuple[str, str]:
    """The best of them, measured again on fresh deals."""
    compare = partial(seka.compare, field=field, players=players)
    rows = compare(strategies, deals=max(deals // 10, 10), seed=SEED).rows
    best = max(rows, key=lambda row: row["edge"])["strategy"]
    (row,) = compare(best, deals=deals, seed=SEED + 1).rows
    return best, f"{row['edge']:.2f} ± {Z95 * row['edge_se']:.2f}"


def expert_at_tables() -> Iterator[list[object]]:
    deals = scaled(1_000_000)
    for players in TABLES[:1] if QUICK else TABLES:
        first_use = seconds(partial(seka.simulate, "expert", players=players, hands=1))
        gains = [edge(["expert"], field, players, deals)[1] for field in ("odds", "threshold", "caller", "random")]
        yield [players, first_use, *gains, *edge(RIVALS[:: 30 if QUICK else 1], "expert", players, deals)]


def losses() -> Iterator[list[object]]:
    for name in ("caller", "random", "aggressive", "threshold", "odds", "expert")[4 * QUICK :]:
        yield [
            name,
            *(
                mean_loss(name, players, 1000 if QUICK else None if name == "expert" or players == 3 else 100_000)
                for players in TABLES[: 1 if QUICK else 3]
            ),
        ]


def heads_up() -> Iterator[list[object]]:
    """The last sizes lie at the ends of the spans that `expert` reads as one bet."""
    for sizes in ("min,max", "min,50,max", "min,12,13,20,21,25,26,36,37,50,51,67,68,85,86,max")[: 1 if QUICK else 3]:
        yield [
            sizes,
            *(fmean(row["loss"] for row in seka.exploit(name, sizes=sizes).rows) for name in ("equilibrium", "expert")),
        ]


if __name__ == "__main__":
    show_machine()
    if QUICK:
        expert.VISITS = 2000
    with folder() as place:
        figures = ["seconds", "peak MB", "file MB", "best response gains", "sampled", "with twice the samples"]
        show(["players", "iterations", *figures, "speed against aggressive's"], solutions(place))
    fields = ["among odds", "threshold", "caller", "random"]
    show(["players", "expert's first use, s", *fields, "best built-in among expert", "gains"], expert_at_tables())
    show(["loss to a best response", "3 players", "4", "6"], losses())
    show(["heads-up loss to sizes", "equilibrium", "expert"], heads_up())
