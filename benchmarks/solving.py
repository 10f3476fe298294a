"""How much a best response gains from Seka's `expert` and from `solve --stack`, and what they cost to solve.

python benchmarks/solving.py [WORD ...]        (over an hour; words such as "russian 3" choose rows)

The seats of a strategy win nothing in all, so the mean of what a responder wins in them is its gain.
`exploit` is run at two efforts, and the judge of the tests beside it.
"""

import math
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

import numpy as np
from measuring import CARDODDS, QUICK, folder, run, scaled, show, show_machine

from cardodds import seka
from cardodds.report import Z95
from cardodds.seka.rules.scoring import ranking_of
from cardodds.seka.solver import expert
from cardodds.seka.solver.registry import REGISTRY
from cardodds.seka.solver.storage import strategy_files
from cardodds.seka.solver.trimming import trimmed

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from twins import seka_judge

SAMPLES, MORE_EFFORT, JUDGES_DEALS = 200_000, 4, 200_000
TRIM = 3e-5
AMOUNTS = {
    "any": "min,13,16,20,25,30,40,50,55,65,80,max",
    "min,max": "min,max",
}  # most are not among expert's own
TABLES = [("classic", 3), ("classic", 6), ("russian", 3), ("russian", 6), ("bulgarian", 3)]
STACKS = ["40", "60", "100", "130", "50,500", "500,120,60"]
WORDS = [word for word in sys.argv[1:] if word != "--quick"]


def is_chosen(*names: object) -> bool:
    return not WORDS or any(word in " ".join(map(str, names)) for word in WORDS)


def with_error(gains: Sequence[tuple[float, float]]) -> str:
    means, errors = zip(*gains)
    return f"{fmean(means):.2f} ± {Z95 * math.hypot(*errors) / len(errors):.2f}"


def gains(
    strategy: str, preset: str, players: int, sizes: str, stack: str | None = None
) -> list[object]:
    rules, found = seka.Rules.load(preset), []
    least = (
        MORE_EFFORT if (sizes, players) == ("any", 6) else 1
    )  # there are far more lines to search
    for effort in (least, least * MORE_EFFORT):
        options = {
            "sizes": AMOUNTS[sizes],
            "stack": stack,
            "samples": max(scaled(effort * SAMPLES), 1000),
        }
        rows = seka.exploit(strategy, players=players, rules=rules, **options).rows
        found.append(with_error([(row["loss"], row["loss_se"]) for row in rows]))
    play = REGISTRY.resolve(strategy, rules, players).build(lambda share: None)
    amounts = seka_judge.ANY_AMOUNT if sizes == "any" else seka_judge.MIN_OR_MOST
    stacks = stack and [
        int(each) for each in (stack.split(",") + stack.split(",")[-1:] * players)[:players]
    ]
    judged = [
        seka_judge.gain(play, rules, players, seat, scaled(JUDGES_DEALS), amounts, stacks)
        for seat in range(players)
    ]
    return [preset, players, stack or "endless", sizes, *found, with_error(judged)]


def against_expert() -> Iterator[list[object]]:
    cases = [(*table, sizes, None) for table in TABLES for sizes in AMOUNTS]
    cases += [("classic", players, "min,max", stack) for players in (3, 6) for stack in STACKS]
    return (
        gains("expert", *case)
        for case in cases[: 1 if QUICK else None]
        if is_chosen("expert", *case)
    )


def against_solved_stacks(place: Path) -> Iterator[list[object]]:
    for players in (3, 6)[: 1 if QUICK else 2]:
        if is_chosen("solved", players):
            saved, stack = place / "solved.json", "500,120,60"
            seka.solve(
                players=players, stack=stack, by="hand", save=saved, iterations=2 if QUICK else None
            )
            yield gains(str(saved), "classic", players, "min,max", stack)


def trimmed_export(place: Path) -> Iterator[list[object]]:
    if is_chosen("trimmed") and not QUICK:
        (row,) = seka.export("expert", players=6, trim=TRIM, output=place / "export.json").rows
        rules, saved = seka.Rules(), place / "trimmed.json"
        whole = REGISTRY.resolve("expert", rules, 6).build(lambda share: None)
        hands = np.bincount(whole.group[ranking_of(rules).deck.dealt])
        strategy_files.save(saved, trimmed(whole, hands, TRIM), rules, {})
        yield [*gains(str(saved), "classic", 6, "min,max"), row["bytes"] / 1e6]


def first_uses(place: Path) -> Iterator[list[object]]:
    for preset, players in TABLES[: 0 if QUICK else None]:
        if is_chosen("first", preset, players):
            command = [
                *CARDODDS,
                "seka",
                "simulate",
                "-s",
                "expert",
                "--hands",
                10,
                "--players",
                players,
            ]
            first, later = (
                run(
                    *command,
                    "--rules",
                    preset,
                    CARDODDS_CACHE_DIR=str(place / f"{preset}{players}"),
                )
                for _ in range(2)
            )
            yield [preset, players, *first, later[0]]


if __name__ == "__main__":
    show_machine()
    if QUICK:
        expert.VISITS = 2000
    headings = [
        "rules",
        "players",
        "stacks",
        "amounts",
        "exploit",
        f"at {MORE_EFFORT}× the effort",
        "judge",
    ]
    with folder() as place:
        show(headings, against_expert())
        show(headings, against_solved_stacks(place))
        show([*headings, "trimmed export, MB"], trimmed_export(place), 1)
        show(["rules", "players", "first use, s", "peak MB", "later uses, s"], first_uses(place), 1)
