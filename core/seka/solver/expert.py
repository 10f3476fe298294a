"""`expert`: the shipped solutions where they fit a table, and otherwise a solve on first use."""

import logging
from collections.abc import Sequence
from contextlib import suppress

from ... import cache, stored
from ...errors import InputError
from ...report import Progress
from ...runs.threads import usable_cores
from ..rules.settings import Rules
from ..strategy.heuristics import fallback_policy
from ..strategy.joining import joining_edition
from ..strategy.tabular import TabularPolicy
from .blueprints import Blueprint, policy_of_blueprints
from .library.shipped import largest_shipped_table, shipped_blueprints
from .recipes import first_use_subgames
from .storage.cached import cached_blueprint, is_cached
from .storage.checkpoint import SolverCheckpoint
from .storage.strategy_files import without_replay_settings
from .subgames import SubgameSolver, sizes_by_root

REVISION = 5  # of the solver, the recipes and the library; a test fails if only they change
VISITS = 36_000_000  # of a solve on first use, at a table of four to seven

# For the estimate of the wait, from two cores of a recent server.
_SECONDS_PER_VISIT = 1.4e-6
_COMPILING_SECONDS = 15
_MAX_SPEEDUP = 4  # more threads than this add little


def edition(rules: Rules, players: int) -> str:
    """Return a digest of all that decides its moves."""
    solved_for = rules if rules.ties == "replay" else without_replay_settings(rules)
    recipe = [REVISION, VISITS, solved_for.to_dict(), players, joining_edition(rules, players)]
    return stored.json_digest(recipe)[:16]


def expert(
    rules: Rules, players: int, progress: Progress, threads: int | None = None
) -> TabularPolicy:
    """Return the policy for a table of up to so many players."""
    blueprints = shipped_blueprints(rules, players)
    if players > largest_shipped_table(rules):
        name = _cache_name(rules, players)
        shipped = tuple(blueprints)
        blueprints.append(
            cached_blueprint(name, lambda: _solve(rules, players, shipped, progress, threads))
        )
    return policy_of_blueprints(blueprints, fallback_policy(rules, players))


def solving_notice(rules: Rules, players: int, threads: int | None = None) -> str | None:
    """Return a sentence that says how long `expert` must be solved for, or None if it is ready."""
    if players <= largest_shipped_table(rules) or is_cached(_cache_name(rules, players)):
        return None
    return _wait_in_words(rules, players, threads)


def _wait_in_words(rules: Rules, players: int, threads: int | None) -> str:
    speedup = min(threads or usable_cores(), usable_cores(), _MAX_SPEEDUP)
    seconds = _COMPILING_SECONDS + _visits(players) * _SECONDS_PER_VISIT / speedup
    return (
        f"expert has to be solved for {players} players under the rules '{rules.describe()}'. "
        f"That takes about {round(seconds, -1):.0f} seconds, and happens once."
    )


def _cache_name(rules: Rules, players: int) -> str:
    return f"expert-{edition(rules, players)}"


def _visits(players: int) -> int:
    """A small table needs fewer visits, and at a very large one each takes longer."""
    return VISITS * min(3 * players, 10, 70 // players) // 10


def _solve(
    rules: Rules,
    players: int,
    shipped: Sequence[Blueprint],
    progress: Progress,
    threads: int | None,
) -> Blueprint:
    """Solve the tables that are larger than the shipped ones. An interrupted solve resumes."""
    # As a warning, it is printed even where standard error is not a terminal.
    logging.getLogger("cardodds").warning(_wait_in_words(rules, players, threads))
    table_sizes = range(largest_shipped_table(rules) + 1, players + 1)
    subgames = first_use_subgames(rules, table_sizes, _visits(players))
    known_roots = [blueprint.tree.roots for blueprint in shipped]
    solver = SubgameSolver(rules, players, subgames, known_roots=known_roots)
    path = cache.solution_path(f"{_cache_name(rules, players)}-unfinished.npz")
    try:
        checkpoint = SolverCheckpoint(path, {}, len(subgames), is_kept=False)
        policy = solver.run(threads, progress, checkpoint)
    except InputError:  # what an interrupted solve left is damaged
        policy = solver.run(threads, progress, SolverCheckpoint(None, {}, len(subgames)))
    if path:
        with suppress(OSError):
            path.unlink()
    return Blueprint.of(policy, sizes_by_root(subgames))
