"""Writing files safely: a failure, an interrupt or a second run never damages an existing file."""

import errno
import glob
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import combinations
from pathlib import Path
from typing import BinaryIO

from .errors import InputError

FilePath = str | os.PathLike[str]

STANDARD_OUTPUT = "<stdout>"  # stands in for a path, since Windows has no /dev/stdout

_DESCRIPTOR_PATH = re.compile(rf"/(?:dev|proc/{os.getpid()})/fd/(\d+)")
_MAX_LINKS = 40  # Linux follows no more symbolic links than this


def file_suffix(path: FilePath) -> str:
    """Return the file's extension in lower case, without the dot."""
    return Path(path).suffix.lower().lstrip(".")


def is_stream(path: FilePath) -> bool:
    """Return whether the path is a device, a pipe or a file that the shell has opened.

    A stream cannot be replaced, so it is written in place.
    """
    if _descriptor(path) is not None:
        return True
    return os.path.exists(path) and not os.path.isfile(path)


def _descriptor(path: FilePath) -> int | None:
    """Return the file descriptor behind a name such as /dev/stdout, or None for any other path.

    Opening such a name would truncate the file that the shell opened, even after `>>`.
    """
    if path == STANDARD_OUTPUT:
        return 1
    for _ in range(_MAX_LINKS):
        folder, name = os.path.split(path)
        folder = os.path.realpath(folder)
        path = os.path.join(folder, name)
        if match := _DESCRIPTOR_PATH.fullmatch(path):
            return int(match[1])
        if not os.path.islink(path):
            break
        path = os.path.join(folder, os.readlink(path))
    return None


def partial_name(path: FilePath) -> str:
    """Return where an interrupted run writes instead: NAME.partial.EXT, or the same stream."""
    if is_stream(path):
        return os.fspath(path)
    name, extension = os.path.splitext(path)
    return f"{name}.partial{extension}"


def check_writable(path: FilePath) -> None:
    """Raise InputError now if the file could not be written once the work is done."""
    target = os.path.realpath(path)
    folder = os.path.dirname(target)
    if os.path.isdir(target) or os.fspath(path).endswith(os.sep):
        raise InputError(f"cannot write {path}: it is a folder; name a file")
    descriptor = _descriptor(path)
    if descriptor is not None:
        with reporting_write_errors(path):
            os.write(descriptor, b"")
        return
    if os.path.exists(path) and not os.access(path, os.W_OK):
        raise InputError(f"cannot write {path}: permission denied")
    if is_stream(path):
        return
    if not os.path.isdir(folder):
        raise InputError(f"cannot write {path}: the folder {folder} does not exist")
    with reporting_write_errors(path), _temporary_file(target):
        pass
    if _temporary_files(target):
        # Taking the lock deletes them, or fails if the run that writes them is still alive.
        with exclusive_lock(path):
            pass


def check_distinct_paths(**paths: FilePath | None) -> None:
    """Refuse to let one of a command's files overwrite another. Each keyword is a file's role."""
    files = [(role, path) for role, path in paths.items() if path and not is_stream(path)]
    for (first_role, first_path), (role, path) in combinations(files, 2):
        if _is_same_file(first_path, path):
            raise InputError(
                f"{path} is given as both the {first_role} and the {role}; use two names"
            )


def _is_same_file(one: FilePath, other: FilePath) -> bool:
    """Return whether two names lead to one file, or may do so once it is written."""
    if os.path.exists(one) and os.path.exists(other):
        return os.path.samefile(one, other)
    if os.path.exists(one) or os.path.exists(other):
        return False
    # There is no file to ask about yet, and Windows and macOS ignore case.
    return os.path.realpath(one).casefold() == os.path.realpath(other).casefold()


@contextmanager
def exclusive_lock(path: FilePath) -> Iterator[None]:
    """Keep other runs from writing the file, and delete temporary files left by a killed run.

    Use it for a file that is written over a long time. A quick write takes no lock, because
    filelock is slow to import.
    """
    from filelock import FileLock, Timeout

    target = Path(os.path.realpath(path))
    lock = target.with_name(f".{target.name}.cardodds-lock")
    with ExitStack() as stack:
        try:
            if not is_stream(path):
                stack.enter_context(FileLock(lock, timeout=0))
                stack.callback(_remove, lock)
                for leftover in _temporary_files(str(target)):
                    _remove(leftover)
        except Timeout:
            raise InputError(
                f"another run is writing {path}; wait, name another file or, "
                f"if no run is, delete {lock}"
            ) from None
        except (OSError, NotImplementedError):
            pass  # some network shares have no locks
        yield


@contextmanager
def atomic_write(
    path: FilePath, is_complete: Callable[[], bool] = lambda: True
) -> Iterator[BinaryIO]:
    """Yield a temporary file, and rename it to `path` once all of it is on the disk.

    `is_complete` is called after the block. If it returns false, `path` is left alone and the
    new file is renamed to `partial_name(path)`. A stream is written directly.
    """
    with reporting_write_errors(path):
        if is_stream(path):
            descriptor = _descriptor(path)
            with open(path if descriptor is None else os.dup(descriptor), "wb") as stream:
                yield stream
            return
        target = os.path.realpath(path)
        with _temporary_file(target) as file:
            yield file
            _flush_to_disk(file)
            file.close()
            # There may be no old file, or its file system may have no permissions.
            with suppress(OSError):
                os.chmod(file.name, os.stat(target).st_mode)
            os.replace(file.name, target if is_complete() else partial_name(path))


def append_line(path: FilePath, line: str) -> None:
    """Append a line to a file, whole or not at all. The caller must hold its `exclusive_lock`."""
    data = line.encode() + b"\n"
    if is_stream(path):
        with atomic_write(path) as stream:
            stream.write(data)
        return
    with reporting_write_errors(path), open(path, "a+b", buffering=0) as file:
        old_size = file.seek(0, os.SEEK_END)
        file.seek(max(old_size - 1, 0))
        if file.read(1) not in (b"", b"\n"):  # an editor may have dropped the last line break
            data = b"\n" + data
        try:
            while data:
                bytes_written = file.write(data)
                data = data[bytes_written:]
            _flush_to_disk(file)
        except OSError:
            file.truncate(old_size)
            raise


def _flush_to_disk(file: BinaryIO) -> None:
    file.flush()
    try:
        os.fsync(file.fileno())
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # not every file system has fsync
            raise


@contextmanager
def _temporary_file(target: str) -> Iterator[BinaryIO]:
    """Yield a new file beside `target`, and delete it afterwards unless it was renamed."""
    name = f"{target}.{os.urandom(4).hex()}.tmp"
    try:
        with open(name, "xb") as file:
            yield file
    finally:
        _remove(name)


def _temporary_files(target: str) -> list[str]:
    eight_hex_digits = "[0-9a-f]" * 8
    return glob.glob(f"{glob.escape(target)}.{eight_hex_digits}.tmp")


def _remove(path: FilePath) -> None:
    with suppress(OSError):
        os.unlink(path)


@contextmanager
def reporting_write_errors(path: FilePath) -> Iterator[None]:
    """Turn a failed write into an InputError, or a BrokenPipeError if the reader has gone."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        if sys.platform == "win32" and error.errno == errno.EINVAL and is_stream(path):
            raise BrokenPipeError from None  # this is how Windows reports a closed pipe
        name = "to standard output" if path == STANDARD_OUTPUT else path
        raise InputError(f"cannot write {name}: {error.strerror or error}") from None
