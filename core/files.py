"""Writing files so that a failure leaves the old one as it was."""

import errno
import glob
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from .errors import InputError

FilePath = str | os.PathLike[str]

_OPEN_FILE = re.compile(rf"/(?:dev|proc/{os.getpid()})/fd/(\d+)")
_MAX_LINKS = 40
STANDARD_OUTPUT = "<stdout>"  # Windows has no path for it


def _descriptor(path: FilePath) -> int | None:
    """The number behind a name such as /dev/stdout. Opened by name, it would start its file afresh."""
    if path == STANDARD_OUTPUT:
        return 1
    for _ in range(_MAX_LINKS):
        folder, name = os.path.split(path)
        path = os.path.join(folder := os.path.realpath(folder), name)
        if found := _OPEN_FILE.fullmatch(path):
            return int(found[1])
        if not os.path.islink(path):
            break
        path = os.path.join(folder, os.readlink(path))
    return None


def is_stream(path: FilePath) -> bool:
    """Devices, pipes and files that the shell opened are written in place: they cannot be replaced."""
    return _descriptor(path) is not None or (os.path.exists(path) and not os.path.isfile(path))


def check_writable(path: FilePath) -> None:
    target = os.path.realpath(path)
    folder = os.path.dirname(target)
    if os.path.isdir(target) or os.fspath(path).endswith(os.sep):
        raise InputError(f"cannot write {path}: it is a folder; name a file")
    if (descriptor := _descriptor(path)) is not None:
        with reporting_write_errors(path):
            os.write(descriptor, b"")
        return
    if os.path.exists(path) and not os.access(path, os.W_OK):
        raise InputError(f"cannot write {path}: permission denied")
    if is_stream(path):
        return
    if not os.path.isdir(folder):
        raise InputError(f"cannot write {path}: the folder {folder} does not exist")
    with reporting_write_errors(path), _draft(target):
        pass
    if _drafts(target):
        with exclusive_lock(path):  # which clears them, or refuses if their writer still lives
            pass


def check_distinct_paths(**paths: FilePath | None) -> None:
    """Refuse to let one of a command's files overwrite another."""
    roles: dict[str, str] = {}
    for role, path in paths.items():
        if (
            path
            and not is_stream(path)
            and (other := roles.setdefault(os.path.realpath(path), role)) != role
        ):
            raise InputError(f"{path} is given as both the {other} and the {role}; use two names")


@contextmanager
def exclusive_lock(path: FilePath) -> Iterator[None]:
    """Keep other runs off a file that is written over a long time, and clear the drafts that a killed one left."""
    from filelock import FileLock, Timeout  # slow to load, so a quick write makes no claim

    target = Path(os.path.realpath(path))
    lock = target.with_name(f".{target.name}.cardodds-lock")
    with ExitStack() as stack:
        try:
            if not is_stream(path):
                stack.enter_context(FileLock(lock, timeout=0))
                stack.callback(_remove, lock)
                for draft in _drafts(str(target)):
                    _remove(draft)
        except Timeout:
            raise InputError(
                f"another run is writing {path}; wait, name another file or, if no run is, delete {lock}"
            ) from None
        except (OSError, NotImplementedError):
            pass  # some network shares have no locks
        yield


@contextmanager
def atomic_write(path: FilePath) -> Iterator[BinaryIO]:
    """Write beside `path`, and put the result in its place only once all of it is on the disk."""
    with reporting_write_errors(path):
        if is_stream(path):
            descriptor = _descriptor(path)
            with open(path if descriptor is None else os.dup(descriptor), "wb") as stream:
                yield stream
            return
        target = os.path.realpath(path)
        with _draft(target) as draft:
            yield draft
            draft.flush()
            try:
                os.fsync(draft.fileno())
            except OSError as error:
                if error.errno not in (
                    errno.EINVAL,
                    errno.ENOTSUP,
                ):  # not every file system offers it
                    raise
            draft.close()
            with suppress(OSError):  # there is no old file, or its file system has no permissions
                os.chmod(draft.name, os.stat(target).st_mode)
            os.replace(draft.name, target)


@contextmanager
def _draft(target: str) -> Iterator[BinaryIO]:
    name = f"{target}.{os.urandom(4).hex()}.tmp"
    try:
        with open(name, "xb") as draft:
            yield draft
    finally:
        _remove(name)


def _drafts(target: str) -> list[str]:
    return glob.glob(f"{glob.escape(target)}.{'[0-9a-f]' * 8}.tmp")


def _remove(path: FilePath) -> None:
    with suppress(OSError):
        os.unlink(path)


@contextmanager
def reporting_write_errors(path: FilePath) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None


def file_suffix(path: FilePath) -> str:
    return Path(path).suffix.lower().lstrip(".")
