"""Where compiled kernels and solved strategies are kept between runs."""

import hashlib
import logging
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

DIGEST_LENGTH = 16
DAYS_KEPT = 30
MAX_SOLUTION_BYTES = 2 * 10**9  # of all solutions together, finished or not

_DIGEST_PATTERN = "[0-9a-f]" * DIGEST_LENGTH
_SECONDS_PER_DAY = 86400


@cache
def source_digest() -> str:
    """Return a digest of the whole library, as numba notices only edits to a kernel's own file."""
    root = Path(__file__).parent
    names = sorted(path.relative_to(root).as_posix() for path in root.rglob("*.py"))
    library = [name for name in names if not name.startswith("cli/")]
    text = "".join((root / name).read_text(encoding="utf-8") for name in library)
    return hashlib.sha256(text.encode()).hexdigest()[:DIGEST_LENGTH]


def kernel_folder() -> Path | None:
    """Return this build's folder of kernels, or None if it cannot be written."""
    return _writable_folder(source_digest())


def solution_path(name: str) -> Path | None:
    """Return where a solved strategy is kept, or None if the cache cannot be written.

    The name must hold a digest of all that decides the solution, so that any build can use it.
    """
    folder = _writable_folder("solutions")
    if folder is None:
        return None
    path = folder / name
    _mark_as_used(path)
    evict_solutions(keeping=path)
    return path


def evict_solutions(keeping: Path) -> None:
    """Delete the solutions beside `keeping` that are long unused, or that are over the limit.

    The least recently used go first. Unfinished solves, and drafts that a killed run left,
    count as solutions.
    """
    statuses = {}
    for path in keeping.parent.glob(f"*-{_DIGEST_PATTERN}[-.]*"):
        with suppress(OSError):  # another run has just deleted it
            statuses[path] = path.stat()
    total = sum(status.st_size for status in statuses.values())
    for path in sorted(statuses, key=lambda path: statuses[path].st_mtime):
        with suppress(OSError):
            if path != keeping and (total > MAX_SOLUTION_BYTES or _is_long_unused(path)):
                path.unlink()
                total -= statuses[path].st_size


@contextmanager
def solving_lock(name: str) -> Iterator[None]:
    """Wait until no other run is solving for a name, and keep the others waiting meanwhile."""
    from filelock import FileLock, Timeout  # it is slow to import, and only a solve needs it

    with ExitStack() as stack:
        # Where there are no locks, as on some network shares, each run solves for itself.
        with suppress(OSError, NotImplementedError):
            if folder := _writable_folder("locks"):
                lock = FileLock(folder / name)
                try:
                    stack.enter_context(lock.acquire(timeout=0))
                except Timeout:
                    log = logging.getLogger("cardodds")
                    log.info("Another run is solving the same strategy. Waiting for it to finish.")
                    stack.enter_context(lock.acquire())
        yield


@cache
def _writable_folder(name: str) -> Path | None:
    """Return a folder of the cache, made if need be, or None if it cannot be written."""
    try:
        path = _root() / name
        if not path.exists():
            path.mkdir(parents=True, exist_ok=True)
            _evict_kernels(path.parent)
    except (OSError, RuntimeError):  # RuntimeError: there is no home folder
        return None
    _mark_as_used(path)
    return path if os.access(path, os.W_OK) else None


def _root() -> Path:
    if chosen := os.environ.get("CARDODDS_CACHE_DIR"):
        return Path(chosen)
    if shared := os.environ.get("NUMBA_CACHE_DIR") or os.environ.get("XDG_CACHE_HOME"):
        return Path(shared) / "cardodds"
    from platformdirs import user_cache_path

    return user_cache_path("cardodds", appauthor=False)


def _evict_kernels(root: Path) -> None:
    """Delete other builds' folders, but only long unused ones: they may still be installed."""
    for folder in root.glob(_DIGEST_PATTERN):
        with suppress(OSError):
            names = os.listdir(folder)
            is_ours = any(name.startswith(("kernels-", "equilibrium-")) for name in names)
            if is_ours and _is_long_unused(folder):
                shutil.rmtree(folder)


def _mark_as_used(path: Path) -> None:
    with suppress(OSError):
        os.utime(path)


def _is_long_unused(path: Path) -> bool:
    return time.time() - path.stat().st_mtime > DAYS_KEPT * _SECONDS_PER_DAY
