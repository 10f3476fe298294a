"""Strategy specs, which are how a user names a strategy, and the record of a built-in strategy.

A spec is `NAME[:key=value,...]`, `FILE.py[:function][,key=value,...]` or `FILE.json`. In Python
it may also be a function.
"""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from ..errors import InputError, brief_repr
from .validators import Validator, from_numpy

StrategySpec = str | os.PathLike[str] | Callable[..., Any]
StrategySpecs = StrategySpec | Sequence[StrategySpec]

_FILE_SPEC = re.compile(r"(?P<path>.+?\.(?:py|json))(?::(?P<rest>.*))?", re.IGNORECASE | re.DOTALL)


class RelativeSpec(str):
    """A spec whose file is relative to `folder`. Reports still show the spec as it was written."""

    folder: str

    def __new__(cls, text: str, folder: str) -> Self:
        """Return a string equal to `text`, which also remembers the folder."""
        spec = super().__new__(cls, text)
        spec.folder = folder
        return spec


class ParsedSpec(NamedTuple):
    """The parts of a spec that was given as text."""

    name: str  # of a built-in strategy or a file
    function: str | None  # in a Python file, if the spec names one
    options: dict[str, str]

    @property
    def file_type(self) -> str | None:
        """Either "py" or "json", or None for a built-in strategy."""
        return self.name.rsplit(".", 1)[-1].lower() if _FILE_SPEC.fullmatch(self.name) else None


def parse_spec(text: str, folder: str = "") -> ParsedSpec:
    """Split a spec into its parts. A file's path is joined to `folder`."""
    if file := _FILE_SPEC.fullmatch(text.strip()):
        name = os.path.join(folder, file["path"])
        rest = file["rest"] or ""
    else:
        name, _, rest = text.strip().partition(":")
    parts = [part.strip() for part in re.split("[,:]", rest)] if rest else []
    function = None
    if name.lower().endswith(".py") and parts and "=" not in parts[0]:
        function = parts.pop(0)
    options: dict[str, str] = {}
    for part in parts:
        key, equals, value = map(str.strip, part.partition("="))
        if not (key and equals and value):
            raise InputError(
                f"strategy {brief_repr(text)}: "
                f"write each parameter as key=value, not {brief_repr(part)}"
            )
        if key in options:
            raise InputError(f"strategy {brief_repr(text)} sets {brief_repr(key)} twice")
        options[key] = value
    return ParsedSpec(name, function, options)


def as_specs(strategies: StrategySpecs) -> list[StrategySpec]:
    """Return one spec, or any sequence of specs, as a list."""
    given = from_numpy(strategies)
    return list(given) if isinstance(given, list | tuple) else [given]


def strategy_label(spec: StrategySpec) -> str:
    """Return what reports call a strategy: the text of its spec, or its function's name."""
    if callable(spec):
        function = getattr(spec, "func", spec)  # looks inside a functools.partial
        return str(getattr(function, "__name__", "function"))
    if not isinstance(spec, str | os.PathLike):
        raise InputError(f"a strategy is a name, a file or a function, not {brief_repr(spec)}")
    return os.fspath(spec).strip()


def strategy_files_of(specs: Sequence[StrategySpec]) -> list[str]:
    """Return the paths of the files that the specs name."""
    parsed = [parse_spec(strategy_label(spec)) for spec in specs if not callable(spec)]
    return [spec.name for spec in parsed if spec.file_type]


class Parameter(NamedTuple):
    """A parameter of a built-in strategy. `about` describes it in the list of strategies."""

    default: object
    validator: Validator
    about: str


@dataclass(frozen=True)
class Builtin:
    """A built-in strategy. `build(rules, players, **parameters)` returns its policy.

    A strategy that takes seconds to build has a `check`, which takes the same arguments and
    quickly refuses whatever could not be built. Its `build` is then also given `progress`, and
    `threads`, which is None for all the cores.

    A strategy that later releases may improve has an `edition`, which takes the same arguments.
    The text that it returns changes whenever the policy does.

    A strategy that may keep the user waiting has a `notice`, which takes the rules, the players and
    the threads. It returns a sentence that says for how long, or None if the strategy is ready.

    `reads_table` marks compiled code that looks at the other players' cards. A GPU cannot run it.
    """

    about: str
    build: Callable[..., Any]
    parameters: Mapping[str, Parameter] = field(default_factory=dict)
    check: Callable[..., object] | None = None
    edition: Callable[..., str] | None = None
    notice: Callable[[Any, int, int | None], str | None] | None = None
    reads_table: bool = False
