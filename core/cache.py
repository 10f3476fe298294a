"""Where compiled kernels and solved equilibria are kept between runs."""

import hashlib
import os
import sys
from functools import cache
from pathlib import Path


@cache
def source_digest() -> str:
    """numba notices only edits to a kernel's own file, so the cache is keyed on the whole library."""
    root = Path(__file__).parent
    sources = sorted(path.relative_to(root).as_posix() for path in root.rglob("*.py"))
    texts = [(root / name).read_text(encoding="utf-8") for name in sources if not name.startswith("cli/")]
    return hashlib.sha256("".join(texts).encode()).hexdigest()[:16]


@cache
def folder() -> Path | None:
    """This build's cache folder, or None if it cannot be written."""
    try:
        path = _root() / source_digest()
        path.mkdir(parents=True, exist_ok=True)
    except (OSError, RuntimeError):  # RuntimeError: there is no home folder
        return None
    return path if os.access(path, os.W_OK) else None


def _root() -> Path:
    if chosen := os.environ.get("CARDODDS_CACHE_DIR"):
        return Path(chosen)
    usual = os.environ.get("LOCALAPPDATA" if sys.platform == "win32" else "XDG_CACHE_HOME")
    return Path(os.environ.get("NUMBA_CACHE_DIR") or usual or Path.home() / ".cache") / "cardodds"
