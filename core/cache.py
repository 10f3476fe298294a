"""Where compiled kernels and solved strategies are kept between runs."""

import hashlib
import os
import shutil
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

DIGEST_LENGTH = 16
DAYS_KEPT = 30

_DIGEST = "[0-9a-f]" * DIGEST_LENGTH


@cache
def source_digest() -> str:
    """numba notices only edits to a kernel's own file, so the cache is keyed on the whole library."""
    root = Path(__file__).parent
    sources = sorted(path.relative_to(root).as_posix() for path in root.rglob("*.py"))
    texts = [
        (root / name).read_text(encoding="utf-8") for name in sources if not name.startswith("cli/")
    ]
    return hashlib.sha256("".join(texts).encode()).hexdigest()[:DIGEST_LENGTH]


def kernel_folder() -> Path | None:
    """This build's folder of kernels, or None if it cannot be written."""
    return _made(source_digest())


def solution_path(name: str) -> Path | None:
    """The place of a solved strategy. Its name must tell all that decides it, so that any build can use it."""
    if (solutions := _made("solutions")) is None:
        return None
    with suppress(OSError):
        os.utime(solutions / name)  # marks it as in use
    for other in solutions.glob(f"*-{_DIGEST}.*"):
        with suppress(OSError):
            if _is_long_unused(other):
                other.unlink()
    return solutions / name


@cache
def _made(name: str) -> Path | None:
    try:
        path = _root() / name
        if not path.exists():
            path.mkdir(parents=True, exist_ok=True)
            _prune(path.parent)
    except (OSError, RuntimeError):  # RuntimeError: there is no home folder
        return None
    with suppress(OSError):
        os.utime(path)  # marks it as in use
    return path if os.access(path, os.W_OK) else None


def _root() -> Path:
    if chosen := os.environ.get("CARDODDS_CACHE_DIR"):
        return Path(chosen)
    if shared := os.environ.get("NUMBA_CACHE_DIR") or os.environ.get("XDG_CACHE_HOME"):
        return Path(shared) / "cardodds"
    from platformdirs import user_cache_path

    return user_cache_path("cardodds", appauthor=False)


def _prune(root: Path) -> None:
    """Another release may be installed beside this one, so its folder goes only once it has lain unused."""
    for other in root.glob(_DIGEST):
        with suppress(OSError):
            is_ours = any(
                each.name.startswith(("kernels-", "equilibrium-")) for each in other.iterdir()
            )
            if is_ours and _is_long_unused(other):
                shutil.rmtree(other)


def _is_long_unused(path: Path) -> bool:
    return time.time() - path.stat().st_mtime > DAYS_KEPT * 86400
