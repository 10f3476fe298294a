"""Compiling several kernels at once, to shorten a first run.

numba compiles one function at a time in a process. So a second process compiles some of the
kernels into the cache on the disk, from which this one loads them. The two start at opposite ends
of the list. Neither waits for the other: whatever the second has not stored in time, or cannot,
is compiled here.

Run as a program, this module is that second process.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pkgutil import resolve_name
from tempfile import TemporaryFile
from typing import Any, NamedTuple

from numba import typeof

from .kernel_cache import KernelCache


class KernelCall(NamedTuple):
    """A kernel, and arguments of the types with which a run will call it."""

    kernel: Any
    arguments: tuple[Any, ...]


def compile_side_by_side(calls: Sequence[KernelCall]) -> None:
    """Compile the kernels that the cache lacks, in two processes. List the slowest first."""
    missing = []
    for kernel, arguments in calls:
        if isinstance(kernel._cache, KernelCache) and not kernel.signatures:
            signature = tuple(map(typeof, arguments))
            if kernel._cache.is_missing(signature, kernel.targetctx):
                missing.append((kernel, signature))
    if len(missing) < 2:
        return
    with _second_process(missing[:0:-1]):
        for kernel, signature in missing:
            kernel.compile(signature)


@contextmanager
def _second_process(kernels: Sequence[tuple[Any, tuple[Any, ...]]]) -> Iterator[None]:
    """Have another process compile each kernel for its signature, until the block ends."""
    named = [(f"{kernel.__module__}:{kernel.__name__}", types) for kernel, types in kernels]
    with ExitStack() as stack:
        with suppress(OSError), TemporaryFile() as request:
            pickle.dump(named, request)
            request.seek(0)
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=request,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            )
            stack.enter_context(process)
            stack.callback(process.kill)
        yield


def _compile_the_request() -> None:
    for name, signature in pickle.load(sys.stdin.buffer):
        resolve_name(name).compile(signature)


if __name__ == "__main__":
    _compile_the_request()
