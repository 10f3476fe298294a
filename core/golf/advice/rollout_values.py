"""Valuing moves by the share of hands or matches that they win, by Monte Carlo rollouts.

Each move is played out many times, on the same samples of the unseen cards. The player continues
as `winner` in this hand, and as the much faster `lookahead` in a match's later hands.
"""

from collections.abc import Iterator
from dataclasses import replace

from ...errors import InputError
from ...game.callbacks import CallbackPolicy
from ...game.seating import fill_lineup
from ...inputs.specs import StrategySpecs, as_specs
from ...report import Row
from ...runs.run import Run
from ..rules.settings import PLAYERS, Rules
from ..simulator.rollouts import Rollouts
from ..simulator.simulator import Simulator
from ..strategy.move_values import KnownPosition, TargetedMove, move_values
from ..strategy.registry import REGISTRY, GolfTable, checked_table
from .elimination import sample_in_rounds
from .goals import exact_win_shares

OWN_STRATEGIES = ("winner", "lookahead")  # in this hand, and in later ones
_TIE_DECIMALS = 12  # exact shares that agree to so many decimals differ only by rounding


def rollout_table(against: StrategySpecs, rules: Rules, players: int) -> GolfTable:
    """Return the strategies that `Rollouts` takes: `OWN_STRATEGIES`, then each opponent's."""
    named = as_specs(against)
    if len(named) >= players:
        raise InputError(
            f"--against names {len(named)} strategies, and the opponents are only {players - 1}"
        )
    opponents = fill_lineup(named, players, PLAYERS, REGISTRY.default)[:-1]
    return checked_table([*OWN_STRATEGIES, *opponents], rules, players)


def win_values(
    position: KnownPosition,
    totals: tuple[int, ...] | None,
    table: GolfTable,
    run: Run,
    samples: int,
    played: TargetedMove | None = None,
    drops_worse: bool = False,
) -> Iterator[Row]:
    """Yield a row for each move, the best first. Its `value` is its share of wins.

    `totals` are the match's, the player's own first; None judges the hand alone. With `played`,
    a value is how much more the move wins than that move, and its error is that of the difference.
    With `drops_worse`, the moves that are clearly worse than another get fewer `samples`.
    """
    # The sorts below are stable, so moves that win equally often stay in order of their scores.
    moves = list(move_values(position))
    exact = exact_win_shares(position, totals)
    if exact is not None:
        baseline = exact[played] if played else 0.0
        for word, target in sorted(moves, key=lambda move: -round(exact[move], _TIE_DECIMALS)):
            value = exact[word, target] - baseline
            yield {
                "move": word,
                "target": target,
                "value": value,
                "value_se": 0.0,
                "method": "exact",
            }
        return
    simulator = Simulator.of(replace(table, rules=position.rules), run)
    _refuse_callbacks(simulator)
    job = Rollouts(simulator, position, moves, totals, played)
    run.compile(job.kernel_calls)
    rows = sample_in_rounds(job, run, samples) if drops_worse else run.sample(job, samples)
    latest = {}
    try:
        for row in rows:
            latest[row["move"], row["target"]] = row
    finally:  # Ctrl-C leaves the rows of the samples so far
        for row in sorted(latest.values(), key=lambda row: -row["value"]):
            yield row | {"method": "sample"}


def _refuse_callbacks(simulator: Simulator) -> None:
    for label, policy in zip(simulator.labels, simulator.policies):
        if isinstance(policy, CallbackPolicy):
            raise InputError(
                f"{label} reads the moves so far, which a position does not give; "
                "name another in --against"
            )
