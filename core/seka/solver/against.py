"""The best play against named opponents, who sit in order from the player's left."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from ...game.seating import batches
from ...runs.run import Run
from ..kernels.simulator import Simulator
from ..rules.position import Position
from ..rules.settings import Rules
from ..strategy.tabulated import Tabulated
from ..strategy.tree import ANY_SIZE
from .assessment import USUAL_SAMPLES, nets_of
from .plan import root_at
from .replays import replay_starts
from .solving import Part

_LESSER_SHARE = 0.1  # of the effort for the replays, and as much for the smaller tables of a session


def seated(players: int, seat: int) -> list[int]:
    """The player in each seat, when player 0 is in that one."""
    return [(each - seat) % players for each in range(players)]


def starts(rules: Rules, players: int, stacks: Sequence[int] | None) -> list[Position]:
    """With the player in each seat. The stacks are by player."""
    return [
        Position.start(rules, players, stacks and [stacks[each] for each in seated(players, seat)])
        for seat in range(players)
    ]


def parts_against(rules: Rules, models: Sequence[Tabulated], stacks: Sequence[int] | None) -> Iterator[Part]:
    """Where fewer are dealt in, they are taken to be the opponents nearest on the left."""

    def part(start: Position, seat: int, share: float, pot: int = ANY_SIZE) -> Part:
        others = tuple(models[each - 1] if each else None for each in seated(start.hand.players, seat))
        is_main = start.hand.players == players and not start.hand.replay
        return Part(start, root_at(start, orders=1 << seat, pot=pot), share, is_main, others)

    players = len(models) + 1
    full = starts(rules, players, stacks)
    replays = [(at, seat, pot) for at, pot in replay_starts(full[0]) for seat in range(at.hand.players)]
    smaller = [(at, seat) for size in range(2, players) for seat, at in enumerate(starts(rules, size, stacks))]
    yield from (part(at, seat, _LESSER_SHARE / len(replays), pot=pot) for at, seat, pot in replays)
    yield from (part(at, seat, _LESSER_SHARE / len(smaller)) for at, seat in smaller)
    yield from (part(at, seat, (1 - 2 * _LESSER_SHARE) / players) for seat, at in enumerate(full))


def winnings(plays: Sequence[Tabulated], by_seat: Sequence[Position], run: Run) -> Iterator[tuple[float, float]]:
    """The first player's chips a hand in each seat, and their standard error, from hands that are really played."""
    players = len(plays)
    simulator = Simulator(by_seat[0].rules, players, [], tuple(plays), run.seed)

    def in_seat(seat: int) -> tuple[float, float]:
        hands, order = batches(seat * USUAL_SAMPLES, USUAL_SAMPLES, players), np.array(seated(players, seat))
        nets = np.concatenate([nets_of(simulator, by_seat[seat], numbers, order)[seat] for numbers in hands])
        return float(nets.mean()), float(nets.std(ddof=1)) / math.sqrt(len(nets))

    return run.map(in_seat, range(players))
