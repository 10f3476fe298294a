"""The checkpoint of a sampled command or a batch: how far each of its jobs has got.

The file is JSON (see stored.py) with these keys:

- `run`: the identity of the command, which a resumed run must match.
- `seed`.
- `jobs`: for each job's key, the hands `done`, their `tally`, and any `editions` and `spreads`.
- `results`: for each finished cell of a batch that has no tally, its `rows`, `notes` and
  `editions`.
"""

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
from ..files import FilePath, is_stream
from ..inputs.validators import SEED
from ..report import Row
from .runner import RunState

KIND = "checkpoint"
FORMAT = 1
SAVE_EVERY = 2.0  # seconds
KEPT_SEATS = "The players keep their seats, as they did in the checkpoint."

_SEED_LIMIT = 10**11  # a drawn seed is short enough to type, and to survive a spreadsheet
_PLAY_PER_SAVE = 10  # a slow save is followed by at least this many times as long of play

# These keys of an identity hold a digest, which would mean nothing in a message.
_DIGEST_MISMATCHES = {
    "plan": "its plan had other cells, rules or strategies",
    "file": "its file had other hands",
}


def check_same_run(
    path: FilePath | None, ours: Mapping[str, Any], theirs: Mapping[str, Any]
) -> None:
    """Raise InputError, naming the first difference, unless the two identities are equal."""
    for name in {**ours, **theirs}:
        our_value = ours.get(name)
        their_value = theirs.get(name)
        if our_value != their_value:
            difference = f"it has {name} {brief_repr(their_value)}, not {brief_repr(our_value)}"
            raise InputError(
                f"checkpoint {path} belongs to another run: "
                f"{_DIGEST_MISMATCHES.get(name, difference)}. "
                "Repeat its command, or name another checkpoint file"
            )


def stored_identity(path: FilePath | None) -> dict[str, Any]:
    """Return the identity of the run that a checkpoint holds, or {} if there is no file yet."""
    if path is None or not os.path.exists(path) or is_stream(path):
        return {}
    saved = stored.load(path, KIND, FORMAT, stored.MAX_FILE_SIZE)
    with error_context(f"checkpoint {path} is damaged"), stored.reporting_malformed():
        return dict(saved["run"])


class Checkpoint:
    """Resumes from the file at `path`, or creates it. With no path, nothing is recorded.

    `seed` is the one given, or else the file's, or else a random one.
    """

    def __init__(self, path: FilePath | None, identity: dict[str, Any], seed: int | None) -> None:
        self.path = path
        self.seed = int.from_bytes(os.urandom(8)) % _SEED_LIMIT if seed is None else seed
        self._identity = identity
        self._jobs: dict[str, Any] = {}
        self._results: dict[str, Any] = {}
        self._has_unsaved_work = False
        self._last_save_failed = False
        self._next_save = time.monotonic() + SAVE_EVERY
        if path is None:
            return
        if os.path.exists(path):
            self._resume(stored.load(path, KIND, FORMAT, max_values=stored.MAX_FILE_SIZE), seed)
        else:
            self._write(path)

    def _resume(self, saved: dict[str, Any], seed: int | None) -> None:
        with self.guard():
            theirs = {**saved["run"], "seed": SEED.read("seed", saved["seed"])}
            self._jobs = dict(saved["jobs"])
            self._results = dict(saved["results"])
        ours = {**self._identity, "seed": saved["seed"] if seed is None else seed}
        check_same_run(self.path, ours, theirs)
        self.seed = theirs["seed"]

    @contextmanager
    def guard(self) -> Iterator[None]:
        """Report any error in the block as damage to the checkpoint."""
        with error_context(f"checkpoint {self.path} is damaged"), stored.reporting_malformed():
            yield

    def saved_state(self, key: str) -> RunState:
        """Return how far a job has got. One that has not started has no hands and no tally."""
        with self.guard():
            saved = self._jobs.get(key, {"done": 0, "tally": {}})
            done = saved["done"]
            tally = {name: np.array(counts, object) for name, counts in saved["tally"].items()}
            number_types = {type(done)}
            for counts in tally.values():
                number_types.update(map(type, counts.flat))
            if number_types != {int} or done < 0 or bool(done) != bool(tally):
                raise ValueError(key)
            spreads = {}
            for mark, sums in saved.get("spreads", {}).items():
                spreads[int(mark)] = list(map(float, sums))
        return RunState(done, tally, spreads)

    def outdated(self, key: str, editions: dict[str, str]) -> str:
        """Return the names of whatever has a new edition since this work was saved, or ""."""
        with self.guard():
            saved = self._jobs.get(key) or self._results.get(key)
            if not saved:
                return ""
            saved_editions = saved.get("editions", {})
            changed = [name for name in editions if saved_editions.get(name) != editions[name]]
        return " and ".join(changed)

    def record(self, key: str, state: RunState, editions: dict[str, str]) -> None:
        """Remember a job's state, to be written by the next save."""
        if self.path is None or state.done <= self._jobs.get(key, {"done": 0})["done"]:
            return
        tally = {name: counts.tolist() for name, counts in state.tally.items()}
        job = {"done": state.done, "tally": tally}
        if editions:
            job["editions"] = editions
        if state.spreads:
            job["spreads"] = {str(mark): sums for mark, sums in state.spreads.items()}
        self._jobs[key] = job
        self._has_unsaved_work = True

    def has_tallies(self, key: str) -> bool:
        """Return whether this job, or any of its subruns, has recorded a tally."""
        return any(job == key or job.startswith(f"{key}/") for job in self._jobs)

    def result(self, key: str) -> tuple[list[Row], list[str]] | None:
        """Return the rows and notes from `record_result`, or None if there are none."""
        with self.guard():
            saved = self._results.get(key)
            if saved is None:
                return None
            return list(map(_decode_row, saved["rows"])), list(map(str, saved["notes"]))

    def record_result(
        self, key: str, rows: list[Row], notes: list[str], editions: dict[str, str]
    ) -> None:
        """Remember finished work that has no tally, to be written by the next save."""
        if self.path is not None:
            encoded = list(map(_encode_row, rows))
            self._results[key] = {"rows": encoded, "notes": notes, "editions": editions}
            self._has_unsaved_work = True

    def save_if_due(self) -> None:
        """Save, unless the last save was too recent."""
        if time.monotonic() >= self._next_save:
            self.save()

    def save(self) -> None:
        """Write any new work. A failure is only a warning: the last good file stays in place."""
        if self.path is None or not self._has_unsaved_work:
            return
        started = time.monotonic()
        try:
            self._write(self.path)
        except InputError as error:
            if not self._last_save_failed:
                logging.getLogger("cardodds").warning(
                    "%s. The last checkpoint is kept, and the run continues.", error
                )
            self._last_save_failed = True
        else:
            self._has_unsaved_work = False
            self._last_save_failed = False
        now = time.monotonic()
        self._next_save = now + max(SAVE_EVERY, _PLAY_PER_SAVE * (now - started))

    def _write(self, path: FilePath) -> None:
        content = {
            "run": self._identity,
            "seed": self.seed,
            "jobs": self._jobs,
            "results": self._results,
        }
        stored.save(path, KIND, FORMAT, content)


def _encode_row(row: Row) -> Row:
    """Return the row with each fraction as a pair of integers, which JSON can hold."""
    return {
        name: value.as_integer_ratio() if isinstance(value, Fraction) else value
        for name, value in row.items()
    }


def _decode_row(row: Row) -> Row:
    return {
        name: Fraction(*value) if isinstance(value, list) else value for name, value in row.items()
    }
