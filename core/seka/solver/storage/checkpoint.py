"""How far a solve has got: the plans of its finished parts, and the solver's whole memory of the part in hand."""

import logging
import os
import time
from collections.abc import Mapping
from typing import Any

import numpy as np

from ....errors import InputError, brief_repr
from ....files import FilePath, atomic_write
from ....runs.checkpoint import check_same_run
from ....version import VERSION
from ...rules.hand import NOBODY
from ..limits import MAX_ITERATIONS
from ..multiway.cfr import MAX_NODES, MultiwaySolver, RegretTree
from ..solved_tree import SolvedTree
from . import archive
from .archive import require
from .old_formats import format_1_weight, from_old_code

KIND = "cardodds solver checkpoint"
FORMAT = 2
SAVE_EVERY = 45.0  # seconds

_COUNTS = ("nodes", "iterations", "visits")


class SolverCheckpoint:
    """With no path it remembers nothing. `identity` is what decides the solution, apart from the effort."""

    def __init__(
        self, path: FilePath | None, identity: Mapping[str, Any], parts: int, is_kept: bool = True
    ) -> None:
        self.is_kept = is_kept  # once the solve is finished, so that it can be taken further
        self.plans: dict[int, SolvedTree] = {}  # by part
        self._path, self._identity, self._due = path, identity, time.monotonic() + SAVE_EVERY
        self._waiting: int | None = (
            None  # the part whose solver the file holds, until that is restored
        )
        self._saved: object = None
        if path is not None and os.path.exists(path):
            with self._opened(path) as (about, arrays):
                self._check_kin(about)
                for part in about.get("finished", ()):
                    self.plans[part] = SolvedTree(
                        *(arrays[f"{part} {name}"] for name in SolvedTree._fields)
                    )
                    require(self.plans[part].is_well_formed)
                self._waiting = about.get("part", parts - 1)  # format 1 knew only the last

    @staticmethod
    def _opened(path: FilePath) -> Any:
        return archive.open_archive(
            path, f"{path} is damaged, or is not a checkpoint of `solve`; name another file"
        )

    def _check_kin(self, about: dict[str, Any]) -> None:
        if about["kind"] != KIND or about["format"] not in range(1, FORMAT + 1):
            raise InputError(
                f"{self._path} is a checkpoint in format {brief_repr(about['format'])}; upgrade cardodds"
            )
        ours = dict(self._identity)
        if about["format"] == 1:
            ours.pop("replays", None)  # its solver valued a tie as a split, and now learns better
        check_same_run(self._path, ours, about["run"])

    def restore(self, part: int, solver: MultiwaySolver) -> None:
        if self._path is None or part != self._waiting:
            return
        with self._opened(self._path) as (about, arrays):
            solver.nodes, solver.iterations, solver.visits = (int(about[name]) for name in _COUNTS)
            require(0 < solver.nodes <= MAX_NODES and 0 <= solver.iterations <= MAX_ITERATIONS)
            memory = RegretTree(*(array[: solver.nodes] for array in solver.memory))
            for name, array in zip(RegretTree._fields, memory):
                is_missing = name == "mover" and about["format"] == 1
                array[:] = (
                    NOBODY
                    if is_missing
                    else np.frombuffer(arrays[name], array.dtype).reshape(array.shape)
                )
            if about["format"] == 1:
                memory.move[:] = from_old_code(memory.move)
                memory.average[:] *= solver.weight / (format_1_weight(solver) or 1)
            require(solver.fits_its_game())
        self._waiting, self._saved = None, (len(self.plans), solver.iterations)

    def save_if_due(self, part: int | None = None, solver: MultiwaySolver | None = None) -> None:
        if time.monotonic() >= self._due:
            self.save(part, solver)

    def save(self, part: int | None = None, solver: MultiwaySolver | None = None) -> None:
        """A failure leaves the last good checkpoint in place and the run going."""
        started, state = time.monotonic(), (len(self.plans), solver and solver.iterations)
        if self._path is None or self._waiting is not None or state == self._saved:
            return
        about = {"kind": KIND, "format": FORMAT, "version": VERSION, "run": self._identity}
        about |= {"finished": sorted(self.plans), "part": part}
        arrays = {
            f"{each} {name}": x
            for each in sorted(self.plans)
            for name, x in self.plans[each]._asdict().items()
        }
        if solver:
            about |= {name: getattr(solver, name) for name in _COUNTS}
            arrays |= {
                name: array[: solver.nodes] for name, array in solver.memory._asdict().items()
            }
        try:
            with atomic_write(self._path) as file:
                archive.write(file, about, arrays)
            self._saved = state
        except InputError as error:
            logging.getLogger("cardodds").warning(
                "%s. The last checkpoint stands; the run goes on.", error
            )
        self._due = time.monotonic() + max(SAVE_EVERY, 20 * (time.monotonic() - started))
