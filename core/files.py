"""Writing files so that a failure leaves the old one as it was."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from .errors import InputError

FilePath = str | os.PathLike[str]


def _is_stream(path: FilePath) -> bool:
    """Devices and pipes are written in place: they cannot be replaced."""
    return os.path.exists(path) and not os.path.isfile(path)


def check_writable(path: FilePath) -> None:
    target = os.path.realpath(path)
    folder = os.path.dirname(target)
    if os.path.isdir(target) or os.fspath(path).endswith(os.sep):
        raise InputError(f"cannot write {path}: it is a folder; name a file")
    if os.path.exists(path) and not os.access(path, os.W_OK):
        raise InputError(f"cannot write {path}: permission denied")
    if _is_stream(path):
        return
    if not os.path.isdir(folder):
        raise InputError(f"cannot write {path}: the folder {folder} does not exist")
    with explained(path), _draft(target):
        pass


def check_distinct(**paths: FilePath | None) -> None:
    """Refuse to let one of a command's files overwrite another."""
    roles: dict[str, str] = {}
    for role, path in paths.items():
        if path and not _is_stream(path) and (other := roles.setdefault(os.path.realpath(path), role)) != role:
            raise InputError(f"{path} is given as both the {other} and the {role}; use two names")


@contextmanager
def replacing(path: FilePath) -> Iterator[BinaryIO]:
    """Write beside `path`, and put the result in its place only once all of it is on the disk."""
    with explained(path):
        if _is_stream(path):
            with open(path, "wb") as stream:
                yield stream
            return
        target = os.path.realpath(path)
        with _draft(target) as draft:
            yield draft
            draft.flush()
            os.fsync(draft.fileno())
            draft.close()
            with suppress(FileNotFoundError):
                os.chmod(draft.name, os.stat(target).st_mode)
            os.replace(draft.name, target)


@contextmanager
def _draft(target: str) -> Iterator[BinaryIO]:
    name = f"{target}.{os.urandom(4).hex()}.tmp"
    try:
        with open(name, "xb") as draft:
            yield draft
    finally:
        with suppress(OSError):
            os.unlink(name)


@contextmanager
def explained(path: FilePath) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None


def suffix(path: FilePath) -> str:
    return Path(path).suffix.lower().lstrip(".")
