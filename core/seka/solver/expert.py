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
from typing import NamedTuple

import numpy as np

from ... import cache, stored
from ...errors import InputError
from ...report import Progress
from ..rules.hand import UNLIMITED_CHIPS
from ..rules.position import Position
from ..rules.settings import Rules
from ..strategy.bet_sizes import BetSizes, bet_abstraction, coarse_sizes
from ..strategy.joining import joining_edition
from ..strategy.tabular import TabularPolicy
from ..strategy.tree import NO_LIMIT
from .solved_tree import root_at
from .storage.checkpoint import SolverCheckpoint
from .storage.strategy_files import cached_solution, without_replay_settings
from .subgames import REPLAYS_SHARE, Subgame, SubgameSolver, replay_subgames

REVISION = 4  # of the solver and of this recipe; a test fails if they change and this does not
VISITS = 90_000_000  # at a table of six

_SMALL_TABLE = 4  # up to so many players, there is time for more
_SMALLER_TABLES_SHARE, _SMALLER_TABLES_DEPTHS = 0.06, (6, 10, inf)
_DEEP = 15  # antes: more make a tree little larger


class _Recipe(NamedTuple):
    """Depths are in antes. A stack plays as the next larger or else as endless, which beats a rough solution."""

    sizes: BetSizes
    short_sizes: BetSizes
    short_share: float  # of the effort
    depths: Sequence[float]
    one_short: Sequence[tuple[float, float]] = ()  # the others' depth, and that of one seat

    @classmethod
    def of(cls, rules: Rules, players: int) -> "_Recipe":
        usual = bet_abstraction(rules, with_halves=False)
        if players > _SMALL_TABLE:
            return cls(usual, coarse_sizes(rules), 0.16, (5, 6, 8, 10))
        one_short = (
            ((10, 5), (15, 6), (20, 10), (inf, 5), (inf, 7), (inf, 10), (inf, 15))
            if players > 2
            else ()
        )
        return cls(
            bet_abstraction(rules),
            usual,
            0.5 if one_short else 0.28,
            (5, 6, 8, 10, 12.5, 15, 20),
            one_short,
        )


def edition(rules: Rules, players: int) -> str:
    """A digest of all that decides its moves."""
    recipe = [REVISION, VISITS, _as_solved(rules).to_dict(), players]
    if joining := joining_edition(rules, players):  # of the fallback policy
        recipe.append(joining)
    return stored.json_digest(recipe)[:16]


def _as_solved(rules: Rules) -> Rules:
    return rules if rules.ties == "replay" else without_replay_settings(rules)


def expert(
    rules: Rules, players: int, progress: Progress, threads: int | None = None
) -> TabularPolicy:
    name = f"expert-{edition(rules, players)}"

    def solve() -> TabularPolicy:
        logging.getLogger("cardodds").info(
            "Solving these rules for expert. It takes a few minutes and happens once."
        )
        parts, path = _parts(rules, players), cache.solution_path(f"{name}-unfinished.npz")
        visits = (
            VISITS * min(3 * players, 10, 70 // players) // 10
        )  # a visit takes longer at a very large table
        job = SubgameSolver(
            rules, players, bet_abstraction(rules, with_halves=False), parts, visits
        )
        try:
            return job.run(threads, progress, SolverCheckpoint(path, {}, len(parts), is_kept=False))
        except InputError:  # what an interrupted solve left is damaged
            return job.run(threads, progress, SolverCheckpoint(None, {}, len(parts)))

    play = cached_solution(name, rules, solve)
    with suppress(OSError):
        os.remove(cache.solution_path(f"{name}-unfinished.npz") or "")
    subgames = _parts(rules, players)
    sizes = bet_abstraction(rules, with_halves=False)
    return play.with_bet_sizes(subgame.sizes or sizes for subgame in subgames for _ in subgame.root)


def _parts(rules: Rules, players: int) -> list[Subgame]:
    recipe, full = _Recipe.of(rules, players), Position.start(rules, players)
    smaller = [[depth] * size for size in range(2, players) for depth in _SMALLER_TABLES_DEPTHS]
    short = [[depth] * players for depth in recipe.depths]
    for (depth, own), seat in product(recipe.one_short, range(players)):
        short.append([own if each == seat else depth for each in range(players)])
    least_or_most = (recipe.sizes[0], recipe.sizes[-1])
    replays = [
        part._replace(sizes=least_or_most) if part.start.hand.players > 3 else part
        for part in replay_subgames(full)
    ]
    left = 1 - REPLAYS_SHARE * bool(replays)
    lesser = [
        *replays,
        *_sharing(rules, left * _SMALLER_TABLES_SHARE, smaller, recipe.short_sizes),
        *_sharing(rules, left * recipe.short_share, short, recipe.short_sizes),
    ]
    share = 1 - math.fsum(part.share for part in lesser)
    return [*lesser, Subgame(full, root_at(full), share, is_main=True, sizes=recipe.sizes)]


def _sharing(
    rules: Rules, share: float, tables: list[list[float]], sizes: BetSizes
) -> Iterator[Subgame]:
    """Each table is its stacks, in antes. The first root that fits is used, so the shortest come first."""

    def effort(antes: list[float]) -> float:
        return len(antes) * sum(min(each, _DEEP) ** 2 for each in antes)

    for antes in sorted(
        tables, key=lambda antes: math.prod(min(each, 2 * _DEEP) for each in antes)
    ):
        stacks, seats = (
            [NO_LIMIT if each == inf else int(each * rules.ante) for each in antes],
            range(len(antes)),
        )
        start = Position.start(
            rules, len(stacks), [min(stack, UNLIMITED_CHIPS) for stack in stacks]
        )
        roots = [root_at(start, stacks=stacks)]
        if len(stacks) > _SMALL_TABLE:  # a short stack plays as if the others were as short
            roots = [
                root_at(start, orders=1 << seat, stacks=[NO_LIMIT] * seat + [stacks[seat]])
                for seat in seats
            ]
        yield Subgame(
            start,
            np.concatenate(roots),
            share * effort(antes) / sum(map(effort, tables)),
            sizes=sizes,
        )
