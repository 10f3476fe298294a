"""A file that holds how far each job of a command has got."""

import logging
import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from typing import Any

import numpy as np

from .. import stored
from ..errors import InputError, brief_repr, error_context
from ..files import FilePath
from ..inputs.validators import SEED
from ..report import Row
from .runner import RunState

KIND = "checkpoint"
FORMAT = 1
SAVE_EVERY = 2.0  # seconds

_DIGESTED = {
    "plan": "its plan had other cells, rules or strategies",
    "file": "its file had other hands",
}


def check_same_run(
    path: FilePath | None, ours: Mapping[str, Any], theirs: Mapping[str, Any]
) -> None:
    for name in {**ours, **theirs}:
        if ours.get(name) != theirs.get(name):
            change = (
                _DIGESTED.get(name)
                or f"it has {name} {brief_repr(theirs.get(name))}, not {brief_repr(ours.get(name))}"
            )
            raise InputError(
                f"checkpoint {path} belongs to another run: {change}. "
                "Repeat its command, or name another checkpoint file"
            )


class Checkpoint:
    """With no path it remembers nothing."""

    def __init__(self, path: FilePath | None, identity: dict[str, Any], seed: int | None) -> None:
        self.path = path
        self.seed = int.from_bytes(os.urandom(8)) % 10**11 if seed is None else seed
        self._identity = identity
        self._jobs: dict[str, Any] = {}
        self._results: dict[str, Any] = {}
        self._unsaved = self._failing = False
        self._due = time.monotonic() + SAVE_EVERY
        if path is not None:
            if os.path.exists(path):
                self._resume(stored.load(path, KIND, FORMAT, stored.MAX_FILE_SIZE), seed)
            else:
                self._write(path)

    def _resume(self, saved: dict[str, Any], seed: int | None) -> None:
        with self.guard():
            theirs = {**saved["run"], "seed": SEED.read("seed", saved["seed"])}
            self._jobs, self._results = dict(saved["jobs"]), dict(saved["results"])
        check_same_run(
            self.path, {**self._identity, "seed": saved["seed"] if seed is None else seed}, theirs
        )
        self.seed = theirs["seed"]

    @contextmanager
    def guard(self) -> Iterator[None]:
        with error_context(f"checkpoint {self.path} is damaged"), stored.reporting_malformed():
            yield

    def saved_state(self, key: str) -> RunState:
        with self.guard():
            saved = self._jobs.get(key, {"done": 0, "tally": {}})
            tally = {name: np.array(counts, object) for name, counts in saved["tally"].items()}
            numbers = [
                saved["done"],
                *(number for counts in tally.values() for number in counts.flat),
            ]
            if (
                set(map(type, numbers)) != {int}
                or saved["done"] < 0
                or bool(saved["done"]) != bool(tally)
            ):
                raise ValueError(key)
            spreads = {
                int(mark): list(map(float, each)) for mark, each in saved.get("spreads", {}).items()
            }
        return RunState(saved["done"], tally, spreads)

    def outdated(self, key: str, editions: dict[str, str]) -> str:
        """The names of whatever has changed its edition since this work was saved."""
        with self.guard():
            saved = self._jobs.get(key) or self._results.get(key)
            then = saved.get("editions", {}) if saved else editions
            return " and ".join(name for name in editions if then.get(name) != editions[name])

    def record(self, key: str, standing: RunState, editions: dict[str, str]) -> None:
        if self.path is not None and standing.done > self._jobs.get(key, {"done": 0})["done"]:
            tally = {name: counts.tolist() for name, counts in standing.tally.items()}
            self._jobs[key] = {"done": standing.done, "tally": tally} | (
                {"editions": editions} if editions else {}
            )
            if standing.spreads:
                self._jobs[key]["spreads"] = {
                    str(mark): each for mark, each in standing.spreads.items()
                }
            self._unsaved = True

    def has_tallies(self, key: str) -> bool:
        """Whether that job, or any of its parts, has one."""
        return any(f"{each}/".startswith(f"{key}/") for each in self._jobs)

    def result(self, key: str) -> tuple[list[Row], list[str]] | None:
        """The rows and notes of finished work that keeps no tally. A fraction is kept as a pair of integers."""
        with self.guard():
            if (saved := self._results.get(key)) is None:
                return None
            rows = [
                {name: Fraction(*x) if isinstance(x, list) else x for name, x in row.items()}
                for row in saved["rows"]
            ]
            return rows, list(map(str, saved["notes"]))

    def record_result(
        self, key: str, rows: list[Row], notes: list[str], editions: dict[str, str]
    ) -> None:
        if self.path is not None:
            kept = [
                {
                    name: x.as_integer_ratio() if isinstance(x, Fraction) else x
                    for name, x in row.items()
                }
                for row in rows
            ]
            self._results[key] = {"rows": kept, "notes": notes, "editions": editions}
            self._unsaved = True

    def save_if_due(self) -> None:
        if time.monotonic() >= self._due:
            self.save()

    def save(self) -> None:
        """A failure leaves the last good checkpoint in place and the run going."""
        if self.path is None or not self._unsaved:
            return
        started = time.monotonic()
        try:
            self._write(self.path)
            self._unsaved = self._failing = False
        except InputError as error:
            if not self._failing:
                logging.getLogger("cardodds").warning(
                    "%s. The last checkpoint stands; the run goes on.", error
                )
            self._failing = True
        now = time.monotonic()
        self._due = now + max(SAVE_EVERY, 10 * (now - started))

    def _write(self, path: FilePath) -> None:
        content = {
            "run": self._identity,
            "seed": self.seed,
            "jobs": self._jobs,
            "results": self._results,
        }
        stored.save(path, KIND, FORMAT, content)
