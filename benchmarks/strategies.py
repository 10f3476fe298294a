"""How strong and how fast the strategies are, and what pairing the deals saves.

python benchmarks/strategies.py
"""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import variance
from types import ModuleType

from measuring import EXAMPLES, folder, in_turn, scaled, seconds, show, show_machine

from cardodds import Report, golf, seka
from cardodds.report import Z95

SEED = 2026
MILLION = scaled(1_000_000)
PERCENT = 100
SPEED_REPEATS = 9


def interval(report: Report, column: str, scale: float = 1) -> str:
    """Return a figure of a report's first row, with its 95% confidence interval."""
    row = report.rows[0]
    margin = Z95 * row[f"{column}_se"]
    return f"{scale * row[column]:.3f} ± {scale * margin:.3f}"


def golf_scores() -> Iterator[list[object]]:
    """Yield each strategy's mean score against itself, and its results against `lookahead`."""
    for name in ("flip", "random", "threshold", "chart", "lookahead", "expert", "winner"):
        hands = MILLION // 4 if name == "winner" else 4 * MILLION
        scores = []
        for players in (2, 6):
            report = golf.simulate(name, players=players, hands=hands, rotate=True, seed=SEED)
            scores.append(interval(report, "mean_score"))
        deals = golf.compare([name, "lookahead"], deals=2 * MILLION, seed=SEED)
        matches = golf.compare([name, "lookahead"], matches=MILLION // 5, seed=SEED)
        yield [name, *scores, interval(deals, "edge"), interval(matches, "win_share", PERCENT)]


def expert_at_larger_tables() -> Iterator[list[object]]:
    """Yield the edge of Golf's `expert` over `lookahead`, by the size of the table."""
    for players in (3, 4, 6, 8, 14, 28):
        deals = 8 * MILLION // players
        report = golf.compare("expert", field="lookahead", players=players, deals=deals, seed=SEED)
        yield [players, interval(report, "edge")]


def golf_wins() -> Iterator[list[object]]:
    """Yield the shares of hands and of matches that a strategy wins at a table of `lookahead`."""
    for name in ("threshold", "expert", "winner"):
        lineup = [name, "lookahead"]
        reports = [
            golf.simulate(lineup, players=players, hands=MILLION, rotate=True, seed=SEED)
            for players in (2, 4, 6)
        ]
        matches = golf.compare(name, field="lookahead", players=4, matches=MILLION // 20, seed=SEED)
        yield [name, *(interval(report, "win_share", PERCENT) for report in [*reports, matches])]


def seka_losses() -> Iterator[list[object]]:
    """Yield what each strategy loses to a best response heads-up, and what it wins from `odds`."""
    for name in ("caller", "random", "aggressive", "threshold", "odds", "equilibrium"):
        losses = [row["loss"] for row in seka.exploit(name, sizes="min,max").rows]
        against_odds = seka.compare([name, "odds"], deals=4 * MILLION, seed=SEED)
        yield [name, *losses, sum(losses) / 2, interval(against_odds, "edge")]


def pairing() -> Iterator[list[object]]:
    """Yield how many times more hands independent deals would need for the same standard error.

    `compare` averages the gap between two strategies over both seatings of one deal. With
    independent deals, the variances of the two seatings would simply add up.
    """
    deals = MILLION // 10
    for game, pair in [
        (golf, ["expert", "lookahead"]),
        (golf, ["lookahead", "chart"]),
        (seka, ["odds", "threshold"]),
        (seka, ["odds", "aggressive"]),
    ]:
        paired = game.compare(pair, deals=deals, seed=SEED).rows[0]["edge_se"] ** 2
        both_seatings = gap_variance(game, pair, deals) + gap_variance(game, pair[::-1], deals)
        independent = both_seatings / 4 / deals
        if game is seka:  # its edge is one player's net, which is half of the gap
            independent /= 4
        yield [game.Rules.game, " v ".join(pair), independent / paired]


def gap_variance(game: ModuleType, lineup: list[str], hands: int) -> float:
    """Return the variance of the difference between two seats' results in a hand."""
    key = "scores" if game is golf else "net"
    with folder() as scratch:
        path = scratch / "log.jsonl"
        game.simulate(lineup, rotate=False, hands=hands, seed=SEED, log=path)
        with open(path) as log:
            results = [json.loads(line)[key] for line in log]
    return variance(float(first - second) for first, second in results)


def reads_its_cards(view: seka.View) -> str:
    """Play by the cards themselves, so that no answer can be cached by holding."""
    return "stay" if view.cards[0] > "8" and view.beats > view.price else "fold"


def bluffs_by_the_history(view: seka.View) -> object:
    """Play a mixed strategy that needs more points as the hand goes on."""
    stay = "open" if "open" in view.legal else "stay"
    if view.points >= 18 + len(view.history) // 4:
        return stay
    return {"fold": 0.9, stay: 0.1}


def seka_callback_speeds() -> Iterator[list[object]]:
    """Yield the speed of functions that are called during play, starting with no cached answer."""
    for strategy, players, hands in [
        (EXAMPLES / "seka_table_strategy.py", 6, 50 * MILLION),
        (bluffs_by_the_history, 6, 20 * MILLION),
        (reads_its_cards, 2, MILLION // 20),
    ]:
        seka.simulate(strategy, hands=1)  # compiles
        elapsed = seconds(partial(seka.simulate, strategy, players=players, hands=hands, threads=1))
        name = strategy.name if isinstance(strategy, Path) else strategy.__name__
        yield [name, players, hands, round(hands / elapsed)]


def speed(game: ModuleType, strategy: object, hands: int) -> float:
    """Return millions of heads-up hands per second, on one thread."""
    return hands / 1e6 / seconds(partial(game.simulate, strategy, hands=hands, threads=1))


def speeds() -> Iterator[list[object]]:
    """Yield each strategy's time to prepare, and its speed against that of a built-in one."""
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
        game.simulate(builtin, hands=MILLION)  # compiles
        preparing = seconds(partial(game.simulate, strategy, hands=1))
        own = partial(speed, game, strategy, hands)
        baseline = partial(speed, game, builtin, hands)
        own_speed, _, ratio = in_turn(own, baseline, SPEED_REPEATS)
        yield [Path(strategy).name, preparing, own_speed, builtin, ratio]


def main() -> None:
    """Print every table."""
    show_machine()
    show(["strategy", "s to prepare", "M hands/s", "against", "ratio"], speeds())
    headers = ["Seka function that reads the table", "players", "hands", "hands/s"]
    show(headers, seka_callback_speeds())
    headers = ["golf", "score, 2 alike", "score, 6 alike", "edge over lookahead", "matches won, %"]
    show(headers, golf_scores())
    show(["golf", "hands won of 2, %", "of 4", "of 6", "matches won of 4, %"], golf_wins())
    show(["players", "expert's edge at a table of lookahead"], expert_at_larger_tables())
    show(["Seka", "loss in seat 1", "in seat 2", "mean", "edge over odds"], seka_losses())
    show(["game", "pair", "times fewer hands with paired deals"], pairing())


if __name__ == "__main__":
    main()
