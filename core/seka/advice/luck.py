"""The luck of a deal: what its cards win in that seat, above the seat's average."""

from functools import lru_cache

import numpy as np

from ...engine.arrays import Array
from ..rules.hand import UNLIMITED_CHIPS
from ..rules.position import Position
from ..rules.scoring import ranking_of
from ..rules.settings import Rules
from ..simulator.jobs import HandsJob
from ..simulator.simulator import Simulator
from ..solver.registry import REGISTRY

_SIMULATED_HANDS = 400_000
_STACK_BITS = 3  # a stack is rounded down to so many binary digits of antes: by under a fifth


def luck(strategy: str, start: Position, seat: int, cards: int, threads: int) -> float:
    """Return the luck of some cards in chips, at a table of that strategy with these stacks."""
    table = _luck_table(strategy, start.rules, start.hand.players, _rounded_stacks(start), threads)
    return float(table[seat, cards])


def _rounded_stacks(start: Position) -> tuple[int, ...] | None:
    """Round the stacks, so that the hands of a session can share their simulations."""
    ante = start.rules.ante
    stacks = [chips + paid for chips, paid in zip(start.hand.chips, start.hand.paid)]
    if min(stacks) >= UNLIMITED_CHIPS:
        return None
    rounded = []
    for stack in stacks:
        antes = stack // ante
        dropped = max(antes.bit_length() - _STACK_BITS, 0)
        rounded.append((antes >> dropped << dropped) * ante or stack)
    return tuple(rounded)


@lru_cache(maxsize=256)
def _luck_table(
    strategy: str, rules: Rules, players: int, stacks: tuple[int, ...] | None, threads: int
) -> Array:
    """Return [seat, hand]: the mean net with that hand, less the seat's mean over all hands."""
    ranking = ranking_of(rules)
    index_of = {(held.kind, held.points): index for index, held in enumerate(ranking.holdings)}
    policy = REGISTRY.resolve(strategy, rules, players).build(lambda share: None, threads)
    simulator = Simulator(rules, players, [strategy] * players, (policy,) * players, seed=0)
    job = HandsJob(simulator, stacks=stacks, rotate=False, by="hand")
    by_holding = np.zeros((players, len(index_of)))
    for row in job.rows(job.run(0, _SIMULATED_HANDS), _SIMULATED_HANDS):
        by_holding[row["player"] - 1, index_of[row["kind"], row["points"]]] = row["mean_net"]
    by_hand = by_holding[:, ranking.holding]
    return np.asarray(by_hand - by_hand[:, ranking.deck.dealt].mean(axis=1, keepdims=True))
