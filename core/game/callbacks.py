"""Asking a user's strategy function for its moves, and explaining what goes wrong."""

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

ASK_TWICE_EVERY = 37  # often enough to catch most functions that roll dice of their own
HOW_TO_MIX = "to mix moves, return {move: chance}"

StrategyFunction = Callable[..., Any]


def error_line(error: BaseException, path: str) -> int | None:
    if isinstance(error, SyntaxError) and error.filename == path:
        return error.lineno
    lines = [
        line
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename == path
    ]
    return lines[-1] if lines else None


def error_summary(error: BaseException) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"


class IllegalMove(Exception):
    """A strategy answered with something that it may not play."""


class NeedsCallback(BaseException):
    """A function that is being tabulated read a field that no table can hold, so it must be `CallbackPolicy`.

    It is no Exception, so that nothing in the function swallows it.
    """


def _shared_dice() -> object:
    """The state of Python's and NumPy's own generators, or None if another thread could be using them."""
    if not all(
        each is threading.main_thread() or each.name.startswith("cardodds")
        for each in threading.enumerate()
    ):
        return None
    return random.getstate(), [
        part.tobytes() if isinstance(part, np.ndarray) else part for part in np.random.get_state()
    ]


class FunctionCaller:
    """Asks a user's function about one position after another, and explains the first that goes wrong."""

    def __init__(self, function: StrategyFunction) -> None:
        self._function = function
        self._view: object = None
        self._asked = 0

    def ask(self, view: object) -> Any:
        """The answer in hashable form: a move, or a frozenset of (move, probability) pairs."""
        self._view = view
        answer = self._function(view)
        self._asked += 1
        if self._asked % ASK_TWICE_EVERY == 0 and self._function(view) != answer:
            raise IllegalMove(f"it answered differently when asked again; {HOW_TO_MIX}")
        if type(answer) is str or type(answer) is tuple:
            return answer
        if isinstance(answer, Mapping):
            return frozenset(answer.items())
        return tuple(answer) if isinstance(answer, list) else answer

    @contextmanager
    def reporting_errors(self) -> Iterator[None]:
        code = _code_of(self._function)
        place, dice = code.co_filename if code else "the strategy", _shared_dice()
        with redirect_stdout(sys.stderr):  # a print in the function must not end up in the results
            try:
                yield
            except (Exception, SystemExit) as error:
                if code:
                    place += f", line {error_line(error, code.co_filename) or self._returning_line(code)}"
                cause = str(error) if isinstance(error, IllegalMove) else error_summary(error)
                raise InputError(f"{place}: {cause}. The position was {self._view}") from None
        if dice and _shared_dice() not in (dice, None):
            raise InputError(
                f"{place}: it draws random numbers, which --seed does not govern; {HOW_TO_MIX}"
            )

    def _returning_line(self, code: types.CodeType) -> int:
        """Ask again under a profiler, to see which `return` gave the bad answer."""
        lines = [code.co_firstlineno]

        def watch(frame: types.FrameType, event: str, _: object) -> None:
            if event == "return" and frame.f_code is code:
                lines.append(frame.f_lineno)

        previous = sys.getprofile()
        sys.setprofile(watch)
        try:
            self._function(self._view)
        except (Exception, SystemExit):
            pass  # the call itself was at fault, so the `def` line is the place to look
        finally:
            sys.setprofile(previous)
        return lines[-1]


def _code_of(function: StrategyFunction) -> types.CodeType | None:
    return getattr(inspect.unwrap(getattr(function, "func", function)), "__code__", None)


class CallbackPolicy:
    """A function that reads the table, so that it is asked while the hands are played."""

    _one_at_a_time = threading.RLock()  # users' code need not be safe on threads

    def __init__(self, function: StrategyFunction) -> None:
        self.name, self.digest = strategy_label(function), _fingerprint(function)
        self._caller, self._has_said_why = FunctionCaller(function), False
        self._place = (
            f" in {os.path.basename(code.co_filename)}" if (code := _code_of(function)) else ""
        )

    @contextmanager
    def calling(self) -> Iterator[FunctionCaller]:
        """Entering takes some microseconds, so ask many questions at a time."""
        with self._one_at_a_time, self._caller.reporting_errors():
            yield self._caller

    def warn_of_slowness(self, reason: str) -> None:
        if not self._has_said_why:
            self._has_said_why = True
            logging.getLogger("cardodds").warning(
                f"{self.name}{self._place} {reason}, so it is asked in Python and plays more slowly."
            )

    def __reduce__(self) -> NoReturn:
        raise InputError(
            f"{self.name} reads the table during play, so it cannot go to a cluster; leave out --scheduler"
        )


def _fingerprint(function: StrategyFunction) -> str:
    """Changes with the function's code, its parameters, the numbers that it can see, and the modules beside it."""
    plain = inspect.unwrap(getattr(function, "func", function))
    code = getattr(plain, "__code__", None) or type(plain).__call__.__code__
    scope = (
        {**inspect.getclosurevars(plain).nonlocals, **plain.__globals__}
        if inspect.isfunction(plain)
        else vars(plain)
    )
    scope = {**scope, **getattr(function, "keywords", {})}
    numbers = {
        name: x
        for name, x in scope.items()
        if isinstance(x, Real | str) and not name.startswith("__")
    }
    files = [
        Path(code.co_filename),
        *(Path(vars(x).get("__file__") or "") for x in scope.values() if inspect.ismodule(x)),
    ]
    texts = [
        file.read_bytes()
        for file in files
        if file.parent.resolve() == files[0].parent.resolve() and file.is_file()
    ]
    return hashlib.sha256(repr([code.co_name, numbers, texts or code.co_code]).encode()).hexdigest()


def answer_probabilities(answer: object, encode: Callable[[Any], int]) -> dict[int, float]:
    """An answer of `FunctionCaller.ask` as a probability for each move's code."""
    pairs = list(answer) if isinstance(answer, frozenset) else [(answer, 1.0)]
    odds: dict[int, float] = {}
    for move, chance in sorted(pairs, key=repr):  # a set's order differs from run to run
        if not isinstance(chance, Real) or not 0 <= float(chance) <= 1:
            raise IllegalMove(
                f"the probability of {brief_repr(move)} must be from 0 to 1, not {brief_repr(chance)}"
            )
        if chance:
            code = encode(move)
            odds[code] = odds.get(code, 0.0) + float(chance)
    if not math.isclose(total := sum(odds.values()), 1, abs_tol=1e-6):
        raise IllegalMove(f"the probabilities add up to {total:g}, not 1")
    return odds
