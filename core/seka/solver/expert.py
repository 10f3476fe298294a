"""`expert`: solved on first use, for the table and rules at hand, and then kept.

It is many solutions in one: for the full table and each smaller one, at several depths of stack, and for replays.
"""

import logging
import math
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product
from math import inf

from ... import cache, stored
from ...errors import InputError
from ...report import Progress
from ..rules.hand import ENDLESS
from ..rules.position import Position
from ..rules.settings import Rules
from ..strategy.tabulated import Tabulated
from ..strategy.tree import ANY_SIZE
from .checkpoint import SolverCheckpoint
from .files import cached, same_game
from .plan import root_at
from .sizes import ladder
from .solving import Part, Solve, replay_parts

REVISION = 2  # of the solver and of this recipe; a test fails if they change and this does not
VISITS = 90_000_000

_DEPTHS = (4.5, 6, 8, 11, 15, 21)  # antes. A stack plays as the next larger of these, or as endless
_ONE_SHORT = ((11, 5.5), (21, 6), (21, 11), (inf, 5), (inf, 8), (inf, 13), (inf, 21))  # the others' antes, and its own
_MOST_WITH_ONE_SHORT = 4
_DEEP = 30
_STACKS_SHARE, _SMALLER_SHARE, _REPLAYS_SHARE = (0.2, 0.55), 0.08, 0.1


def edition(rules: Rules, players: int) -> str:
    """A digest of all that decides its moves."""
    return stored.digest([REVISION, VISITS, _as_solved(rules).to_dict(), players])[:16]


def _as_solved(rules: Rules) -> Rules:
    return rules if rules.ties == "replay" else same_game(rules)


def expert(rules: Rules, players: int, progress: Progress, threads: int | None = None) -> Tabulated:
    name = f"expert-{edition(rules, players)}"

    def solve() -> Tabulated:
        logging.getLogger("cardodds").info("Solving these rules for expert. It takes a few minutes and happens once.")
        parts, path = list(_parts(rules, players)), cache.solution(f"{name}-unfinished.npz")
        visits = VISITS * 7 // max(players, 7)  # a visit takes longer at a very large table
        job = Solve(rules, players, ladder(rules, with_halves=False), parts, visits)
        try:
            return job.run(threads, progress, SolverCheckpoint(path, {}, len(parts), is_kept=False))
        except InputError:  # what an interrupted solve left is damaged
            return job.run(threads, progress, SolverCheckpoint(None, {}, len(parts)))

    play = cached(name, rules, solve)
    with suppress(OSError):
        os.remove(cache.solution(f"{name}-unfinished.npz") or "")
    return play


def _parts(rules: Rules, players: int) -> Iterator[Part]:
    def part(antes: Sequence[float], share: float, is_main: bool = False) -> Part:
        stacks = [ANY_SIZE if each == inf else round(each * rules.ante) for each in antes]
        start = Position.start(rules, len(stacks), [min(stack, ENDLESS) for stack in stacks])
        return Part(start, root_at(start, stacks=stacks), share, is_main)

    def sharing(share: float, tables: list[list[float]]) -> Iterator[Part]:
        """A tree grows with the chips behind it. The first root that fits is used, so the shortest come first."""
        sizes = [len(antes) * math.prod(min(each, _DEEP) for each in antes) ** (1.5 / len(antes)) for antes in tables]
        for size, antes in sorted(zip(sizes, tables)):
            yield part(antes, share * size / sum(sizes))

    replays = replay_parts(Position.start(rules, players), _REPLAYS_SHARE)
    stacks_share = _STACKS_SHARE[players <= _MOST_WITH_ONE_SHORT]
    smaller = [[depth] * size for size in range(2, players) for depth in (*_DEPTHS[1::2], inf)]
    yield from (*replays, *sharing(_SMALLER_SHARE * (players - 2) / 4, smaller))
    yield from sharing(stacks_share, [*([depth] * players for depth in _DEPTHS), *_with_one_short(players)])
    yield part([inf] * players, 1 - stacks_share - _SMALLER_SHARE - _REPLAYS_SHARE * bool(replays), is_main=True)


def _with_one_short(players: int) -> Iterator[list[float]]:
    for (depth, short), seat in product(_ONE_SHORT, range(players * (players <= _MOST_WITH_ONE_SHORT))):
        yield [short if each == seat else depth for each in range(players)]
