"""Solutions in the user's cache. Each is solved on first use, and again if its file is damaged.

A solution's name must hold a digest of all that decides it.
"""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from .... import cache
from ....errors import InputError
from ....files import atomic_write
from ...rules.settings import Rules
from ...strategy.tabular import TabularPolicy
from ..blueprints import Blueprint
from . import archive, blueprint_files
from .policy_arrays import arrays_of, policy_of

T = TypeVar("T")


def is_cached(name: str) -> bool:
    """Return whether the cache has a file of that name."""
    path = _path(name)
    return path is not None and path.exists()


def cached_blueprint(name: str, solve: Callable[[], Blueprint]) -> Blueprint:
    """Return a blueprint from the cache, or solve for it and keep it."""

    def read(path: Path) -> Blueprint:
        return blueprint_files.read(path, {"name": name}, "damaged")

    def write(path: Path, blueprint: Blueprint) -> None:
        blueprint_files.write(path, blueprint, {"name": name})

    return _cached(name, read, solve, write)


def cached_solution(name: str, rules: Rules, solve: Callable[[], TabularPolicy]) -> TabularPolicy:
    """Return a policy with exact probabilities from the cache, or solve for it and keep it."""

    def read(path: Path) -> TabularPolicy:
        with archive.open_archive(path, "damaged") as (_, arrays):
            return policy_of(arrays, rules)

    def write(path: Path, policy: TabularPolicy) -> None:
        with atomic_write(path) as file:
            archive.write(file, None, arrays_of(policy))

    return _cached(name, read, solve, write)


def _path(name: str) -> Path | None:
    return cache.solution_path(f"{name}.npz")


def _cached(
    name: str, read: Callable[[Path], T], solve: Callable[[], T], write: Callable[[Path, T], None]
) -> T:
    """Return the solution from its file, or solve for it and write the file.

    Of several runs that need a solution at once, one solves and the others wait.
    """
    path = _path(name)
    if path is None:
        return solve()
    with suppress(InputError):
        return read(path)
    with cache.solving_lock(name):
        with suppress(InputError):  # another run may have solved it meanwhile
            return read(path)
        solution = solve()
        with suppress(InputError):  # a full disk costs only the next run's time
            write(path, solution)
    cache.evict_solutions(keeping=path)
    return solution
