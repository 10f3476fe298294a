"""`expert`: solved on first use, for the table and rules at hand, and then kept.

It is many solutions in one: for the full table and each smaller one, at several depths of stack, and for replays.
"""

import logging
import math
import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from math import inf

import numpy as np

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
from .solving import REPLAYS_SHARE, Part, Solve, replay_parts

REVISION = 3  # of the solver and of this recipe; a test fails if they change and this does not
VISITS = 100_000_000  # at a table of six

_DEPTHS = (5, 6, 8, 10, 12, 15, 20)  # antes. A stack plays as the next larger of these, or as endless
_ONE_SHORT = ((10, 5), (15, 6), (20, 10), (inf, 5), (inf, 7), (inf, 10), (inf, 15), (inf, 20))  # the others', its own
_MORE_DEPTHS = (13.5, 17.5)
_SMALL_TABLE = 4  # up to so many players, there is time for those two as well
_DEEP = 30  # antes: more make a tree no larger
_SMALLER_TABLES_SHARE = 0.06


def edition(rules: Rules, players: int) -> str:
    """A digest of all that decides its moves."""
    return stored.digest([REVISION, VISITS, _as_solved(rules).to_dict(), players])[:16]


def _as_solved(rules: Rules) -> Rules:
    return rules if rules.ties == "replay" else same_game(rules)


def expert(rules: Rules, players: int, progress: Progress, threads: int | None = None) -> Tabulated:
    name = f"expert-{edition(rules, players)}"

    def solve() -> Tabulated:
        logging.getLogger("cardodds").info("Solving these rules for expert. It takes a few minutes and happens once.")
        parts, path = _parts(rules, players), cache.solution(f"{name}-unfinished.npz")
        visits = VISITS * min(players + 4, 10, 70 // players) // 10  # a visit takes longer at a very large table
        job = Solve(rules, players, ladder(rules, with_halves=False), parts, visits)
        try:
            return job.run(threads, progress, SolverCheckpoint(path, {}, len(parts), is_kept=False))
        except InputError:  # what an interrupted solve left is damaged
            return job.run(threads, progress, SolverCheckpoint(None, {}, len(parts)))

    play = cached(name, rules, solve)
    with suppress(OSError):
        os.remove(cache.solution(f"{name}-unfinished.npz") or "")
    return play


def _parts(rules: Rules, players: int) -> list[Part]:
    smaller = [[depth] * size for size in range(2, players) for depth in (*_DEPTHS[1::2], inf)]
    short: list[list[float]] = [[depth] * players for depth in _DEPTHS]
    short_share = 0.28
    if 2 < players <= _SMALL_TABLE:
        for (depth, own), seat in product(_ONE_SHORT, range(players)):
            short.append([own if each == seat else depth for each in range(players)])
        short += [[depth] * players for depth in _MORE_DEPTHS]
        short_share *= 2
    full, sizes = Position.start(rules, players), ladder(rules, with_halves=players <= _SMALL_TABLE)
    replays = [
        part._replace(sizes=(sizes[0], sizes[-1])) if part.start.hand.players > 3 else part
        for part in replay_parts(full)
    ]
    left = 1 - REPLAYS_SHARE * bool(replays)
    lesser = [
        *replays,
        *_sharing(rules, left * _SMALLER_TABLES_SHARE, smaller),
        *_sharing(rules, left * short_share, short),
    ]
    return [*lesser, Part(full, root_at(full), 1 - math.fsum(part.share for part in lesser), is_main=True, sizes=sizes)]


def _sharing(rules: Rules, share: float, tables: list[list[float]]) -> Iterator[Part]:
    """Each table is its stacks, in antes. The first root that fits is used, so the shortest come first."""
    sizes = [len(antes) * sum(min(each, _DEEP) for each in antes) for antes in tables]
    for size, antes in sorted(zip(sizes, tables), key=lambda pair: math.prod(min(each, _DEEP) for each in pair[1])):
        stacks, seats = [ANY_SIZE if each == inf else int(each * rules.ante) for each in antes], range(len(antes))
        start = Position.start(rules, len(stacks), [min(stack, ENDLESS) for stack in stacks])
        roots = [root_at(start, stacks=stacks)]
        if len(stacks) > _SMALL_TABLE:  # a short stack plays as if the others were as short
            roots = [root_at(start, orders=1 << seat, stacks=[ANY_SIZE] * seat + [stacks[seat]]) for seat in seats]
        yield Part(start, np.concatenate(roots), share * size / sum(sizes))
