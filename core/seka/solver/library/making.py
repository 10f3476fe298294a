"""Solving one file of the library, and making it small enough to ship."""

from collections.abc import Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np

from ....runs.threads import Threads
from ...rules.scoring import ranking_of
from ...rules.settings import Rules
from ...strategy.heuristics import fallback_policy
from ...strategy.tabular import TabularPolicy
from ..blueprints import Blueprint
from ..parallel import map_on_threads
from ..recipes import shipped_subgames
from ..solved_tree import SolvedTree
from ..storage import blueprint_files
from ..storage.checkpoint import SolverCheckpoint
from ..subgames import Subgame, SubgameSolver, multiway_policy, sizes_by_root
from ..trimming import trimmed
from .heads_up import solve_heads_up
from .shipped import Entry

# By the number of players: a node that comes up less often is left to the fallback policy. These
# figures keep the whole library under 30 MB.
_MIN_FREQUENCY = {
    "classic": {2: 1.5e-6, 3: 1e-5, 4: 1.5e-5, 5: 1.5e-5, 6: 3e-6},
    "russian": {2: 1e-6, 3: 1e-5, 4: 1.5e-5, 5: 1.5e-5, 6: 1e-5},
    "svara": {2: 3e-6, 3: 1.5e-5, 4: 2e-5, 5: 2e-5, 6: 1.5e-5},
    "seka36": {2: 3e-6, 3: 1.5e-5, 4: 2e-5, 5: 2e-5, 6: 1.5e-5},
    "bulgarian": {2: 1e-6, 3: 1e-5, 4: 1.5e-5, 5: 1.5e-5, 6: 1e-5},
}
# Likewise, how often a replay and a depth of stack are taken to come up.
_REPLAY_FREQUENCY = {2: 0.03, 3: 0.03, 4: 0.01, 5: 0.03, 6: 0.03}
_SHORT_STACK_FREQUENCY = {2: 0.03, 3: 0.25, 4: 0.15, 5: 0.03, 6: 0.03}


def make_entry(entry: Entry, folder: Path, threads: int | None) -> None:
    """Solve an entry and write its file. The folder must hold the preset's smaller tables."""
    rules = Rules.load(entry.preset)
    subgames = shipped_subgames(*entry)
    if entry.players == 2:
        policy = _heads_up_policy(rules, subgames, threads)
    else:
        smaller = [Entry(entry.preset, players).read(folder) for players in range(2, entry.players)]
        known_roots = [blueprint.tree.roots for blueprint in smaller]
        solver = SubgameSolver(rules, entry.players, subgames, known_roots=known_roots)
        policy = solver.run(threads, lambda _: None, SolverCheckpoint(None, {}, len(subgames)))
    write_entry(entry, folder, policy, subgames)


def write_entry(
    entry: Entry, folder: Path, policy: TabularPolicy, subgames: Sequence[Subgame]
) -> None:
    """Trim the policy of an entry's subgames, and write it as a blueprint."""
    dealt = ranking_of(Rules.load(entry.preset)).deck.dealt
    bucket_sizes = np.bincount(policy.bucket[dealt])
    min_frequency = _MIN_FREQUENCY[entry.preset][entry.players]
    minor_frequency = np.where(
        policy.tree.roots["pot"] > 0,
        _REPLAY_FREQUENCY[entry.players],
        _SHORT_STACK_FREQUENCY[entry.players],
    )
    small = trimmed(policy, bucket_sizes, min_frequency, minor_frequency)
    blueprint = Blueprint.of(small, sizes_by_root(subgames))
    blueprint_files.write(entry.path(folder), blueprint, entry._asdict())


def _heads_up_policy(
    rules: Rules, subgames: Sequence[Subgame], threads: int | None
) -> TabularPolicy:
    """Solve the subgames in turn. The replays come first, as the main one needs their values."""
    solved: list[SolvedTree] = []
    with closing(Threads(threads)) as pool:
        for subgame in subgames:
            replays = [earlier for earlier in solved if earlier.roots["pot"].any()]
            solved.append(solve_heads_up(subgame, replays, partial(map_on_threads, pool)))
    return multiway_policy(solved, rules, subgames[-1].sizes, fallback_policy(rules, 2))
