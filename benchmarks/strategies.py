"""How strong and how fast the strategies are, and what pairing the deals saves.

python benchmarks/strategies.py
"""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import variance
from types import ModuleType
from typing import Any

from measuring import EXAMPLES, folder, in_turn, scaled, seconds, show, show_machine

from cardodds import golf, seka
from cardodds.report import Z95

SEED = 2026
MILLION = scaled(1_000_000)


def interval(row: dict[str, Any], name: str, scale: float = 1) -> str:
    return f"{scale * row[name]:.3f} ± {scale * Z95 * row[f'{name}_se']:.3f}"


def golf_scores() -> Iterator[list[object]]:
    for name in ("flip", "random", "threshold", "chart", "lookahead", "expert", "winner"):
        hands = MILLION // 4 if name == "winner" else 4 * MILLION
        means = [
            golf.simulate(name, players=size, hands=hands, rotate=True, seed=SEED).rows[0]
            for size in (2, 6)
        ]
        edge = golf.compare([name, "lookahead"], deals=2 * MILLION, seed=SEED).rows[0]
        matches = golf.compare([name, "lookahead"], matches=MILLION // 5, seed=SEED).rows[0]
        yield [
            name,
            *(interval(row, "mean_score") for row in means),
            interval(edge, "edge"),
            interval(matches, "win_share", 100),
        ]


def expert_at_larger_tables() -> Iterator[list[object]]:
    for size in (3, 4, 6, 8, 14, 28):
        (row,) = golf.compare(
            "expert", field="lookahead", players=size, deals=8 * MILLION // size, seed=SEED
        ).rows
        yield [size, interval(row, "edge")]


def golf_wins() -> Iterator[list[object]]:
    for name in ("threshold", "expert", "winner"):
        hands = (
            golf.simulate([name, "lookahead"], players=size, hands=MILLION, rotate=True, seed=SEED)
            for size in (2, 4, 6)
        )
        matches = golf.compare(name, field="lookahead", players=4, matches=MILLION // 20, seed=SEED)
        yield [name, *(interval(report.rows[0], "win_share", 100) for report in (*hands, matches))]


def seka_losses() -> Iterator[list[object]]:
    for name in ("caller", "random", "aggressive", "threshold", "odds", "equilibrium"):
        losses = [row["loss"] for row in seka.exploit(name).rows]
        yield [
            name,
            *losses,
            sum(losses) / 2,
            interval(seka.compare([name, "odds"], deals=4 * MILLION, seed=SEED).rows[0], "edge"),
        ]


def pairing() -> Iterator[list[object]]:
    """Hands needed for one error bar. Independent deals have the same variance with each pair's halves apart."""
    for game, pair in [
        (golf, ["expert", "lookahead"]),
        (golf, ["lookahead", "chart"]),
        (seka, ["odds", "threshold"]),
        (seka, ["odds", "aggressive"]),
    ]:
        deals, figure = MILLION // 10, "scores" if game is golf else "net"
        paired = game.compare(pair, deals=deals, seed=SEED).rows[0]["edge_se"] ** 2
        apart = (
            sum(_gap_variance(game, order, deals, figure) for order in (pair, pair[::-1]))
            / 4
            / deals
        )
        yield [game.Rules.game, " v ".join(pair), apart / (1 if game is golf else 4) / paired]


def _gap_variance(game: ModuleType, lineup: list[str], hands: int, figure: str) -> float:
    with folder() as scratch:
        game.simulate(lineup, rotate=False, hands=hands, seed=SEED, log=scratch / "log.jsonl")
        with open(scratch / "log.jsonl") as log:
            return variance(
                float(one - other) for one, other in (json.loads(line)[figure] for line in log)
            )


def reads_its_cards(view: seka.View) -> str:
    return "stay" if view.cards[0] > "8" and view.beats > view.price else "fold"


def bluffs_by_the_history(view: seka.View) -> object:
    stay = "open" if "open" in view.legal else "stay"
    return stay if view.points >= 18 + len(view.history) // 4 else {"fold": 0.9, stay: 0.1}


def live_seka() -> Iterator[list[object]]:
    """The whole run counts, from an empty memory."""
    for strategy, players, hands in [
        (EXAMPLES / "seka_table_strategy.py", 6, 50 * MILLION),
        (bluffs_by_the_history, 6, 20 * MILLION),
        (reads_its_cards, 2, MILLION // 20),
    ]:
        seka.simulate(strategy, hands=1)
        taken = seconds(partial(seka.simulate, strategy, players=players, hands=hands, threads=1))
        yield [
            getattr(strategy, "name", None) or strategy.__name__,
            players,
            hands,
            round(hands / taken),
        ]


def speeds() -> Iterator[list[object]]:
    def speed(game: ModuleType, strategy: object, hands: int) -> float:
        return hands / 1e6 / seconds(partial(game.simulate, strategy, hands=hands, threads=1))

    seka.simulate("equilibrium", hands=1)  # the solve is timed in costs.py
    for game, strategy, builtin, hands in [
        (golf, EXAMPLES / "golf_strategy.py", "lookahead", 20 * MILLION),
        (seka, EXAMPLES / "seka_strategy.py", "threshold", 30 * MILLION),
        (seka, f"{EXAMPLES / 'seka_strategy.py'}:bluff=0.1", "aggressive", 20 * MILLION),
        (seka, "equilibrium", "aggressive", 10 * MILLION),
        (golf, "expert", "lookahead", MILLION // 2),
        (golf, "winner", "lookahead", MILLION // 4),
        (golf, EXAMPLES / "golf_table_strategy.py", "lookahead", MILLION // 100),
    ]:
        game.simulate(builtin, hands=MILLION)
        preparing = seconds(partial(game.simulate, strategy, hands=1))
        own, _, ratio = in_turn(
            partial(speed, game, strategy, hands), partial(speed, game, builtin, hands), 9
        )
        yield [Path(strategy).name, preparing, own, builtin, ratio]


if __name__ == "__main__":
    show_machine()
    show(["strategy", "s to prepare", "M hands/s", "against", "ratio"], speeds())
    show(["Seka function that reads the table", "players", "hands", "hands/s"], live_seka())
    show(
        ["golf", "score, 2 alike", "score, 6 alike", "edge over lookahead", "matches won, %"],
        golf_scores(),
    )
    show(["golf", "hands won of 2, %", "of 4", "of 6", "matches won of 4, %"], golf_wins())
    show(["players", "expert's edge at a table of lookahead"], expert_at_larger_tables())
    show(["Seka", "loss in seat 1", "in seat 2", "mean", "edge over odds"], seka_losses())
    show(["game", "pair", "times fewer hands with paired deals"], pairing())
