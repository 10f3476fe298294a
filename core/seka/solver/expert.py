"""`expert`: solved on first use, for the table and rules at hand, and then kept.

It is many solutions in one: for the full table and each smaller one, at several depths of stack, and for replays.
"""

import logging
import os
from collections.abc import Iterator
from contextlib import suppress

from ... import cache, stored
from ...errors import InputError
from ...report import Progress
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
_MAIN, _DEPTHS_SHARE, _SMALLER_SHARE, _REPLAYS_SHARE = 0.58, 0.2, 0.12, 0.1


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
    full, depths = Position.start(rules, players), [round(antes * rules.ante) for antes in _DEPTHS]
    yield from replay_parts(full, _REPLAYS_SHARE)
    smaller = {(size, depth): size * (1 if depth else 12) for size in range(2, players) for depth in [*depths[1::2], 0]}
    shares = {key: _SMALLER_SHARE * weight / sum(smaller.values()) for key, weight in smaller.items()}
    shares |= {(players, depth): _DEPTHS_SHARE * depth / sum(depths) for depth in depths}
    for (size, depth), share in shares.items():
        start = Position.start(rules, size, [depth] * size if depth else None)
        yield Part(start, root_at(start, stack=depth or ANY_SIZE), share)
    yield Part(full, root_at(full), _MAIN + _REPLAYS_SHARE * (rules.ties != "replay"), is_main=True)
