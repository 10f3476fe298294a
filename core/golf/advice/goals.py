"""Valuing moves by the share of hands or matches that they win."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...errors import InputError
from ...game.callbacks import CallbackPolicy
from ...game.seating import fill_lineup
from ...inputs.specs import StrategySpecs, as_specs
from ...inputs.validators import Count, one_of_words
from ...report import Row
from ...runs.run import Run
from ..rules.scoring import hand_scores, score_table
from ..rules.settings import PLAYERS, SLOTS, Rules, match_is_over
from ..simulator.rollouts import Rollouts
from ..simulator.simulator import Simulator
from ..strategy.move_values import KnownPosition, TargetedMove, move_values
from ..strategy.registry import REGISTRY, GolfTable, checked_table

GOAL = one_of_words("score", "hand", "match")


def rollout_table(against: StrategySpecs, rules: Rules, players: int) -> GolfTable:
    """The strategies in the order that `Rollouts` takes them."""
    if len(named := as_specs(against)) >= players:
        raise InputError(
            f"--against names {len(named)} strategies, and the opponents are only {players - 1}"
        )
    others = fill_lineup(named, players, PLAYERS, REGISTRY.default)[:-1]
    return checked_table(["winner", "lookahead", *others], rules, players)


def win_values(
    position: KnownPosition,
    totals: tuple[int, ...] | None,
    table: GolfTable,
    run: Run,
    samples: int,
    played: TargetedMove | None = None,
) -> Iterator[Row]:
    """Each move's row, the best first. With `played`, a value is what the move wins more than that one."""
    moves = list(move_values(position))  # moves that win as often are ranked by their scores
    if (exact := _exact(position, totals)) is not None:
        less = exact[played] if played else 0.0
        for word, target in sorted(moves, key=lambda move: -round(exact[move], 12)):
            value = exact[word, target] - less
            yield {
                "move": word,
                "target": target,
                "value": value,
                "value_se": 0.0,
                "method": "exact",
            }
        return
    seated = Simulator.of(replace(table, rules=position.rules), run)
    for label, play in zip(seated.labels, seated.policies):
        if isinstance(play, CallbackPolicy):
            raise InputError(
                f"{label} reads the moves so far, which a position does not give; name another in --against"
            )
    rows: list[Row] = []
    try:
        rows.extend(run.sample(Rollouts(seated, position, moves, totals, played), samples))
    finally:  # Ctrl-C leaves the rows so far
        yield from (
            row | {"method": "sampled"} for row in sorted(rows, key=lambda row: -row["value"])
        )


def _exact(
    position: KnownPosition, totals: tuple[int, ...] | None
) -> dict[TargetedMove, float] | None:
    """The values, if this is the hand's last turn and no other hand can follow it."""
    rules = position.rules
    if any(len(cards) < SLOTS for cards in position.opponents):
        return None
    own, *theirs = totals or [0] * position.players
    mine, others = (
        own + score_table(rules),
        hand_scores(np.array(position.opponents), rules) + theirs,
    )
    least = (
        own
        + hand_scores(
            np.array([[*position.up, rank] for rank in range(len(position.unseen))]), rules
        ).min()
    )
    if totals and not match_is_over(rules, 1, max(least, others.max())):
        return None
    shares = (mine <= others.min()) / (1 + (mine[:, None] == others).sum(axis=1))
    return {move: 0.0 - loss for move, loss in move_values(position, -shares).items()}


def refuse_sampling(against: StrategySpecs, samples: Count | None) -> None:
    if against or samples is not None:
        raise InputError(
            f"--{'against' if against else 'samples'} matters only to --goal hand or --goal match"
        )
