"""The body of each game's `outcomes`: a `simulate` whose log is kept in memory."""

import inspect
from collections.abc import Callable
from typing import Any, ParamSpec

from ..engine.arrays import Array
from ..errors import InputError
from ..report import Report
from ..runs.work import Work, first_step
from .hand_arrays import HandArrays

P = ParamSpec("P")

# The arguments of `simulate` that cannot be changed: the value that each must keep, and why.
_FIXED_ARGUMENTS = {
    "log": (None, "writes no file"),
    "checkpoint": (None, "needs every hand, and a checkpoint keeps none"),
    "device": ("cpu", "needs the processor"),
    "method": ("sample", "gives sampled hands"),
}


def outcomes_of(simulate: Callable[P, Report], doc: str) -> Callable[P, dict[str, Array]]:
    """Return a function that takes the arguments of `simulate`, and returns its hands as arrays."""

    def outcomes(*arguments: P.args, **keywords: P.kwargs) -> dict[str, Array]:
        for name, (value, reason) in _FIXED_ARGUMENTS.items():
            given = str(keywords.get(name, value)).lower()
            if name in signature.parameters and given != str(value).lower():
                raise InputError(f"outcomes {reason}; leave out {name}")
        hands = HandArrays()
        prepare: Callable[..., Work] = first_step(simulate)
        work = prepare(*arguments, **keywords | {"log": hands})
        if "precision" not in work.options:
            # This comes before any strategy is solved. The first chunk gives a closer figure.
            hands.check_fits(_fewest_rows(work.report.meta["options"]))
        work.run()
        return hands.arrays()

    signature = inspect.signature(simulate).replace(return_annotation=dict[str, Array])
    outcomes.__doc__ = inspect.cleandoc(doc)
    outcomes.__module__ = simulate.__module__
    outcomes.__qualname__ = outcomes.__name__
    vars(outcomes).update(__signature__=signature, __wrapped__=simulate)
    return outcomes


def _fewest_rows(options: dict[str, Any]) -> int:
    """Return the rows of a run with these options, if each match or session had only one hand."""
    count: int = options.get("hands") or options.get("matches") or options["sessions"]
    return count * len(options["strategies"])
