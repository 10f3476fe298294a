"""Strategies by name: `NAME[:key=value,...]`, `FILE.py[:function][,key=value,...]` or `FILE.json`."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from ..errors import InputError, brief_repr
from .validators import Validator, from_numpy

StrategySpec = str | os.PathLike[str] | Callable[..., Any]
StrategySpecs = StrategySpec | Sequence[StrategySpec]

_FILE = re.compile(r"(.+?\.(?:py|json))(?::(.*))?", re.IGNORECASE | re.DOTALL)


class RelativeSpec(str):
    """A spec whose file is to be found from a folder, and which keeps its own words as its label."""

    folder: str

    def __new__(cls, text: str, folder: str) -> Self:
        spec = super().__new__(cls, text)
        spec.folder = folder
        return spec


class ParsedSpec(NamedTuple):
    name: str  # of a built-in or a file
    function: str | None
    options: dict[str, str]

    @property
    def file_type(self) -> str | None:
        return self.name.rsplit(".", 1)[-1].lower() if _FILE.fullmatch(self.name) else None


def parse_spec(text: str, folder: str = "") -> ParsedSpec:
    if file := _FILE.fullmatch(text.strip()):
        name, rest = os.path.join(folder, file[1]), file[2] or ""
    else:
        name, _, rest = text.strip().partition(":")
    parts = [part.strip() for part in re.split("[,:]", rest)] if rest else []
    function = (
        parts.pop(0) if name.lower().endswith(".py") and parts and "=" not in parts[0] else None
    )
    options: dict[str, str] = {}
    for part in parts:
        key, equals, value = (piece.strip() for piece in part.partition("="))
        if not (key and equals and value):
            raise InputError(
                f"strategy {brief_repr(text)}: write each parameter as key=value, not {brief_repr(part)}"
            )
        if key in options:
            raise InputError(f"strategy {brief_repr(text)} sets {brief_repr(key)} twice")
        options[key] = value
    return ParsedSpec(name, function, options)


def as_specs(strategies: StrategySpecs) -> list[StrategySpec]:
    given = from_numpy(strategies)
    return list(given) if isinstance(given, list | tuple) else [given]


def strategy_label(spec: StrategySpec) -> str:
    """What reports call a strategy."""
    if callable(spec):
        return str(getattr(getattr(spec, "func", spec), "__name__", "function"))
    if not isinstance(spec, str | os.PathLike):
        raise InputError(f"a strategy is a name, a file or a function, not {brief_repr(spec)}")
    return os.fspath(spec).strip()


def strategy_files_of(specs: Sequence[StrategySpec]) -> list[str]:
    return [
        spec.name
        for each in specs
        if not callable(each) and (spec := parse_spec(strategy_label(each))).file_type
    ]


class Parameter(NamedTuple):
    default: object
    validator: Validator
    about: str


@dataclass(frozen=True)
class Builtin:
    """`build(rules, players, **parameters)` tabulates the strategy.

    One that takes seconds has a `check`, which takes the same arguments and refuses quickly whatever could
    not be built. Its `build` is also given `progress`, and `threads`, which is None for all the cores.

    One that releases may improve has an `edition`, which takes the same arguments and changes whenever its play does.
    """

    about: str
    build: Callable[..., Any]
    parameters: Mapping[str, Parameter] = field(default_factory=dict)
    check: Callable[..., object] | None = None
    edition: Callable[..., str] | None = None
    reads_table: bool = False
