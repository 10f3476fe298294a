"""Asking a user's strategy function for its moves, and explaining what goes wrong.

A function is normally asked about every position once, and its answers become a table. One that
reads more than a table can hold raises `NeedsCallback`, and is wrapped in a `CallbackPolicy` to be
asked during play. Either way a `FunctionCaller` does the asking.
"""

import hashlib
import inspect
import logging
import math
import os
import random
import sys
import threading
import traceback
import types
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from numbers import Real
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from ..errors import InputError, brief_repr
from ..inputs.specs import strategy_label

ASK_TWICE_EVERY = 37  # often enough to catch most functions that draw their own random numbers
_MIXED_STRATEGY_HINT = "for a mixed strategy, return {move: probability}"
_MAX_ERROR_LENGTH = 300  # characters

StrategyFunction = Callable[..., Any]


def error_line(error: BaseException, path: str) -> int | None:
    """Return the last line of the file `path` that an error passed through, if there is one."""
    if isinstance(error, SyntaxError) and error.filename == path:
        return error.lineno
    lines = [
        line
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename == path
    ]
    return lines[-1] if lines else None


def error_summary(error: BaseException) -> str:
    """Return an error's type and message on one short line."""
    message = " ".join(str(error).split())
    return f"{type(error).__name__}: {message[:_MAX_ERROR_LENGTH]}"


class IllegalMove(Exception):
    """A strategy answered with something that it may not play."""


class NeedsCallback(BaseException):
    """A function that is being tabulated read a field that no table can hold.

    It does not derive from `Exception`, so that an `except` in the function cannot swallow it.
    """


class FunctionCaller:
    """Asks a user's function about one position after another, and explains the first error."""

    def __init__(self, function: StrategyFunction) -> None:
        self._function = function
        self._last_view: object = None
        self._questions = 0

    def ask(self, view: object) -> Any:
        """Return the answer in hashable form: a move, or a frozenset of (move, probability)."""
        self._last_view = view
        answer = self._function(view)
        self._questions += 1
        if self._questions % ASK_TWICE_EVERY == 0 and self._function(view) != answer:
            raise IllegalMove(f"it answered differently when asked again; {_MIXED_STRATEGY_HINT}")
        if type(answer) is str or type(answer) is tuple:
            return answer  # the common case, spared the slow test for a Mapping
        if isinstance(answer, Mapping):
            return frozenset(answer.items())
        return tuple(answer) if isinstance(answer, list) else answer

    @contextmanager
    def reporting_errors(self) -> Iterator[None]:
        """Turn any error in the block into an `InputError` that gives its line and position.

        It is also an error if the block uses the global random number generators.
        """
        code = _code_of(self._function)
        source = code.co_filename if code else "the strategy"
        random_state = _global_random_state()
        with redirect_stdout(sys.stderr):  # a print in the function must not end up in the results
            try:
                yield
            except (Exception, SystemExit) as error:
                if code:
                    line = error_line(error, code.co_filename) or self._line_of_return(code)
                    source += f", line {line}"
                cause = str(error) if isinstance(error, IllegalMove) else error_summary(error)
                raise InputError(f"{source}: {cause}. The position was {self._last_view}") from None
        if random_state and _global_random_state() not in (random_state, None):
            raise InputError(
                f"{source}: it draws random numbers, which --seed does not govern; "
                f"{_MIXED_STRATEGY_HINT}"
            )

    def _line_of_return(self, code: types.CodeType) -> int:
        """Ask again under a profiler, to find which `return` gave the bad answer."""
        lines = [code.co_firstlineno]

        def record_return(frame: types.FrameType, event: str, _: object) -> None:
            if event == "return" and frame.f_code is code:
                lines.append(frame.f_lineno)

        previous_profiler = sys.getprofile()
        sys.setprofile(record_return)
        try:
            self._function(self._last_view)
        except (Exception, SystemExit):
            pass  # the call itself was at fault, so the `def` line is the place to look
        finally:
            sys.setprofile(previous_profiler)
        return lines[-1]


def _global_random_state() -> object:
    """Return the state of Python's and NumPy's global generators, in a form that compares.

    It is None if a thread that is not ours could be using them.
    """
    for thread in threading.enumerate():
        if thread is not threading.main_thread() and not thread.name.startswith("cardodds"):
            return None
    numpy_state = [
        item.tobytes() if isinstance(item, np.ndarray) else item for item in np.random.get_state()
    ]
    return random.getstate(), numpy_state


def _unwrapped(function: StrategyFunction) -> Any:
    """Return the user's own callable, from under any `partial` and decorators."""
    return inspect.unwrap(getattr(function, "func", function))


def _code_of(function: StrategyFunction) -> types.CodeType | None:
    return getattr(_unwrapped(function), "__code__", None)


class CallbackPolicy:
    """A user's function that reads the table, and so is asked while the hands are played."""

    _one_at_a_time = threading.RLock()  # users' code need not be thread-safe

    def __init__(self, function: StrategyFunction) -> None:
        self.name = strategy_label(function)
        self.digest = _fingerprint(function)
        self._caller = FunctionCaller(function)
        self._has_warned = False
        self._name_and_file = self.name
        if code := _code_of(function):
            self._name_and_file += f" in {os.path.basename(code.co_filename)}"

    @contextmanager
    def calling(self) -> Iterator[FunctionCaller]:
        """Lend the caller to one thread. Entering takes microseconds, so ask in batches."""
        with self._one_at_a_time, self._caller.reporting_errors():
            yield self._caller

    def warn_of_slowness(self, reason: str) -> None:
        """Log why the function plays slowly, once. `reason` follows its name in the sentence."""
        if not self._has_warned:
            self._has_warned = True
            logging.getLogger("cardodds").warning(
                f"{self._name_and_file} {reason}, so it is asked in Python and plays more slowly."
            )

    def __reduce__(self) -> NoReturn:
        """Refuse to be pickled, which happens only on the way to a cluster."""
        raise InputError(
            f"{self.name} reads the table during play, so it cannot go to a cluster; "
            "leave out --scheduler"
        )


def _fingerprint(function: StrategyFunction) -> str:
    """Return a digest of whatever is likely to decide a function's moves.

    That is its file, the modules beside it that it imports, its parameters, and the numbers and
    strings in its scope. Checkpoints store the digest, so the way that it is made must not change.
    """
    unwrapped = _unwrapped(function)
    code = getattr(unwrapped, "__code__", None) or type(unwrapped).__call__.__code__
    if inspect.isfunction(unwrapped):
        scope = {**inspect.getclosurevars(unwrapped).nonlocals, **unwrapped.__globals__}
    else:
        scope = dict(vars(unwrapped))
    scope |= getattr(function, "keywords", {})
    constants = {
        name: value
        for name, value in scope.items()
        if isinstance(value, Real | str) and not name.startswith("__")
    }

    own_file = Path(code.co_filename)
    modules = [value for value in scope.values() if inspect.ismodule(value)]
    module_files = [Path(vars(module).get("__file__") or "") for module in modules]
    sources = [
        file.read_bytes()
        for file in [own_file, *module_files]
        if file.parent.resolve() == own_file.parent.resolve() and file.is_file()
    ]
    # A function typed at a prompt has no file, so its bytecode stands in.
    description = repr([code.co_name, constants, sources or code.co_code])
    return hashlib.sha256(description.encode()).hexdigest()


def answer_probabilities(answer: object, encode: Callable[[Any], int]) -> dict[int, float]:
    """Return an answer of `FunctionCaller.ask` as a probability for each move's code.

    `encode` returns a move's code, or raises `IllegalMove`.
    """
    pairs = list(answer) if isinstance(answer, frozenset) else [(answer, 1.0)]
    probabilities: dict[int, float] = {}
    for move, probability in sorted(pairs, key=repr):  # a set's order differs from run to run
        if not isinstance(probability, Real) or not 0 <= float(probability) <= 1:
            raise IllegalMove(
                f"the probability of {brief_repr(move)} must be from 0 to 1, "
                f"not {brief_repr(probability)}"
            )
        if probability:
            code = encode(move)
            probabilities[code] = probabilities.get(code, 0.0) + float(probability)
    total = sum(probabilities.values())
    if not math.isclose(total, 1, abs_tol=1e-6):
        raise IllegalMove(f"the probabilities add up to {total:g}, not 1")
    return probabilities
