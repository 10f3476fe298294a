"""A solver's whole memory in a file. It can be a gigabyte, so it is a zip of raw arrays and not JSON."""

import json
import logging
import os
import time
import zipfile
from typing import Any

import numpy as np

from ... import stored
from ...errors import InputError, blaming, show
from ...files import FilePath, replacing
from ...version import VERSION
from .sampled.cfr import MOST_NODES, Solver, Tree
from .sizes import MOST_ITERATIONS

KIND = "cardodds solver checkpoint"
FORMAT = 1
SAVE_EVERY = 20.0  # seconds


class SolverCheckpoint:
    """With no path it remembers nothing. `identity` is what decides the solution, apart from the effort."""

    def __init__(self, path: FilePath | None, identity: dict[str, Any], solver: Solver) -> None:
        self._path, self._identity, self._solver = path, identity, solver
        if path is not None and os.path.exists(path):
            self._resume(path)
        self._saved, self._due = solver.iterations, time.monotonic() + SAVE_EVERY

    def _resume(self, path: FilePath) -> None:
        try:
            with zipfile.ZipFile(path) as archive, archive.open("about.json") as file:
                about = json.loads(file.read(2**20))
                self._check_kin(about)
                with blaming(f"checkpoint {path} is damaged"), stored.well_formed():
                    self._read(archive, about)
        except InputError:
            raise
        except (OSError, zipfile.BadZipFile, LookupError, ValueError, TypeError, EOFError, NotImplementedError):
            raise InputError(f"{path} is damaged, or is not a checkpoint of `solve`; name another file") from None

    def _check_kin(self, about: dict[str, Any]) -> None:
        if (about["kind"], about["format"]) != (KIND, FORMAT):
            raise InputError(f"{self._path} is a checkpoint in format {show(about['format'])}; upgrade cardodds")
        for name, ours in self._identity.items():
            if about["run"][name] != ours:
                raise InputError(
                    f"checkpoint {self._path} belongs to another run: it has {name} {show(about['run'][name])}, "
                    f"not {show(ours)}. Repeat its command, or name another checkpoint file"
                )

    def _read(self, archive: zipfile.ZipFile, about: dict[str, Any]) -> None:
        solver = self._solver
        solver.nodes, solver.iterations, solver.visits = (
            int(about[name]) for name in ("nodes", "iterations", "visits")
        )
        if not 0 < solver.nodes <= MOST_NODES or not 0 <= solver.iterations <= MOST_ITERATIONS:
            raise ValueError("nodes or iterations")
        for name, array in zip(Tree._fields, solver.tree):
            with archive.open(name) as file:
                space = array[: solver.nodes].reshape(-1).view(np.uint8)
                for start in range(0, len(space), 2**24):
                    space[start : start + 2**24] = np.frombuffer(file.read(2**24), np.uint8)
        if not solver.fits_its_game():
            raise ValueError("tree")

    def save_if_due(self) -> None:
        if time.monotonic() >= self._due:
            self.save()

    def save(self) -> None:
        """A failure leaves the last good checkpoint in place and the run going."""
        solver, started = self._solver, time.monotonic()
        if self._path is None or solver.iterations == self._saved:
            return
        about = {"kind": KIND, "format": FORMAT, "version": VERSION, "run": self._identity}
        about |= {name: getattr(solver, name) for name in ("nodes", "iterations", "visits")}
        try:
            with replacing(self._path) as file, zipfile.ZipFile(file, "w") as archive:
                archive.writestr(zipfile.ZipInfo("about.json"), json.dumps(about))
                for name, array in zip(Tree._fields, solver.tree):
                    archive.writestr(zipfile.ZipInfo(name), array[: solver.nodes].reshape(-1).view(np.uint8).data)
            self._saved = solver.iterations
        except InputError as error:
            logging.getLogger("cardodds").warning("%s. The last checkpoint stands; the run goes on.", error)
        self._due = time.monotonic() + max(SAVE_EVERY, 10 * (time.monotonic() - started))
