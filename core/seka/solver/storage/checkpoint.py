"""How far a solve has got: its finished subgames, and the solver's state in the next one."""

import logging
import os
import time
import zipfile
from collections.abc import Mapping
from contextlib import AbstractContextManager, suppress
from typing import Any

import numpy as np

from .... import stored
from ....engine.arrays import Array
from ....errors import InputError, brief_repr
from ....files import FilePath, atomic_write
from ....runs import checkpoint as run_checkpoint
from ....version import VERSION
from ...strategy.tree import OFF_TREE, ROOT
from ..heads_up.cfr import HeadsUpSolver
from ..limits import MAX_ITERATIONS
from ..multiway.cfr import MAX_NODES, MultiwaySolver
from ..solved_tree import SolvedTree
from ..working_tree import WorkingTree
from . import archive
from .archive import require
from .old_formats import converted_solver_arrays
from .old_trees import name_working_movers

KIND = "cardodds solver checkpoint"
FORMAT = 2
SAVE_EVERY = 45.0  # seconds

_COUNTS = ("nodes", "iterations", "visits")
# The stored names of a SolvedTree's arrays, in order. "beneath" is `fallback_node`, and "parts" is
# `weights`. In the header, "part" is the number of the subgame that the stored solver works on.
_SUBGAME_ARRAYS = (*WorkingTree._fields, "beneath", "parts", "roots")
_WORK_PER_SAVE = 20  # the wait between saves is at least so many times as long as a save takes

Solver = HeadsUpSolver | MultiwaySolver


class SolverCheckpoint:
    """A solve's checkpoint file. With no path it remembers nothing.

    `identity` is what decides the solution, apart from the effort, and `subgames` is how many it
    has. A solver that is saved or restored works on the first subgame that is not `finished`.
    """

    def __init__(
        self,
        path: FilePath | None,
        identity: Mapping[str, Any],
        subgames: int,
        is_kept: bool = True,
    ) -> None:
        self.is_kept = is_kept  # once the solve is finished, so that it can be taken further
        self.finished: dict[int, SolvedTree] = {}  # by the number of the subgame
        self._path = path
        self._identity = identity
        self._due = time.monotonic() + SAVE_EVERY
        self._unrestored: int | None = None  # the subgame whose solver is only in the file
        self._saved: object = None  # the file's count of finished subgames, and its iterations
        if path is None or not os.path.exists(path) or _holds_no_work(path):
            return
        with _opened(path) as (about, arrays):
            self._check_same_solve(about)
            for number in about.get("finished", ()):
                self.finished[number] = _finished_subgame(arrays, number)
            self._unrestored = about.get("part", subgames - 1)  # format 1 knew only the last

    def _check_same_solve(self, about: dict[str, Any]) -> None:
        require(about["kind"] == KIND)
        if about["format"] not in range(1, FORMAT + 1):
            found = brief_repr(about["format"])
            raise InputError(f"{self._path} is a checkpoint in format {found}; upgrade cardodds")
        ours = dict(self._identity)
        if about["format"] == 1:
            ours.pop("replays", None)  # its solver valued a tie as a split; going on mends that
        run_checkpoint.check_same_run(self._path, ours, about["run"])

    def restore(self, solver: Solver, iterations: int | None) -> None:
        """Put a new solver in the saved state, which may not be past those `iterations`."""
        if self._path is None or self._unrestored != len(self.finished):
            return
        with _opened(self._path) as (about, arrays):
            require(0 <= int(about["iterations"]) <= MAX_ITERATIONS)
            if isinstance(solver, HeadsUpSolver):
                _restore_heads_up(solver, about, arrays)
            else:
                _restore_multiway(solver, about, arrays)
        if iterations and solver.iterations > iterations:
            raise InputError(
                f"the checkpoint already holds {solver.iterations:,} iterations, more than the "
                f"{iterations:,} asked for. Ask for at least that many, or name another "
                "checkpoint file"
            )
        self._unrestored = None
        self._saved = (len(self.finished), solver.iterations)

    def save_if_due(self, solver: Solver | None = None) -> None:
        """Save, if the last save is long enough ago."""
        if time.monotonic() >= self._due:
            self.save(solver)

    def save(self, solver: Solver | None = None) -> None:
        """Write the file. A failure leaves the last good checkpoint in place and the run going."""
        started = time.monotonic()
        state = (len(self.finished), solver and solver.iterations)
        if self._path is None or self._unrestored is not None or state == self._saved:
            return
        try:
            with atomic_write(self._path) as file:
                archive.write(file, *self._content(solver))
            self._saved = state
        except InputError as error:
            log = logging.getLogger("cardodds")
            log.warning("%s. The last checkpoint stands; the run goes on.", error)
        now = time.monotonic()
        self._due = now + max(SAVE_EVERY, _WORK_PER_SAVE * (now - started))

    def _content(self, solver: Solver | None) -> tuple[dict[str, object], dict[str, Array]]:
        about: dict[str, object] = {
            "kind": KIND,
            "format": FORMAT,
            "version": VERSION,
            "run": self._identity,
            "finished": sorted(self.finished),
            "part": len(self.finished) if solver else None,
        }
        arrays = {}
        for number in sorted(self.finished):
            tree, *others = self.finished[number]
            for name, array in zip(_SUBGAME_ARRAYS, [*tree, *others]):
                arrays[f"{number} {name}"] = array
        if isinstance(solver, HeadsUpSolver):
            about["iterations"] = solver.iterations
            arrays["regret"] = solver.regrets.regret
            arrays["average"] = solver.regrets.average
        elif solver:
            about |= {name: getattr(solver, name) for name in _COUNTS}
            arrays |= solver.arrays
        return about, arrays


def _opened(path: FilePath) -> AbstractContextManager[tuple[Any, Mapping[str, Any]]]:
    complaint = f"{path} is damaged, or is not a checkpoint of `solve`; name another file"
    return archive.open_archive(path, complaint)


def _holds_no_work(path: FilePath) -> bool:
    """Return whether this is the empty checkpoint that a heads-up solve wrote up to release 1.2."""
    if zipfile.is_zipfile(path):
        return False
    with suppress(InputError, LookupError, TypeError):
        saved = stored.load(path, run_checkpoint.KIND, run_checkpoint.FORMAT)
        return bool(saved["run"]["command"] == "seka solve")
    return False


def _finished_subgame(arrays: Mapping[str, Array], number: int) -> SolvedTree:
    """Return a finished subgame, after checking it, since kernels trust their arrays."""
    *shape, fallback_node, weights, roots = (arrays[f"{number} {name}"] for name in _SUBGAME_ARRAYS)
    tree = WorkingTree(*shape)
    require(tree.is_in_order() and tree.first[tree.arity > 0].all())
    require(len(fallback_node) == len(weights) == tree.size and (fallback_node == OFF_TREE).all())
    require(roots.dtype == ROOT and not roots["node"].any())
    return SolvedTree(tree, fallback_node, weights, roots)


def _restore_heads_up(
    solver: HeadsUpSolver, about: Mapping[str, Any], arrays: Mapping[str, Array]
) -> None:
    regret = np.ascontiguousarray(arrays["regret"], float)
    average = np.ascontiguousarray(arrays["average"], float)
    require(regret.shape == average.shape == solver.regrets.regret.shape)
    solver.restore(int(about["iterations"]), regret, average)


def _restore_multiway(
    solver: MultiwaySolver, about: Mapping[str, Any], arrays: Mapping[str, Array]
) -> None:
    nodes, solver.iterations, solver.visits = (int(about[name]) for name in _COUNTS)
    require(0 < nodes <= MAX_NODES)
    solver.set_node_count(nodes)
    if about["format"] == 1:
        arrays = converted_solver_arrays(solver, arrays)
    for name, array in solver.arrays.items():
        array[:] = np.frombuffer(arrays[name], array.dtype).reshape(array.shape)
    tree = WorkingTree(*(array[:nodes] for array in solver.tree))
    require(tree.is_in_order() and tree.arity.max() <= solver.game.max_moves)
    name_working_movers(tree, solver.game.players)
