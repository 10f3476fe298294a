"""Reading a plan: a command, its options, and what to sweep."""

import inspect
import json
import math
import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, fields
from decimal import Decimal
from importlib import import_module
from itertools import product
from typing import Any

from ..errors import InputError, brief_repr, error_context, unknown_name_error
from ..files import FilePath
from ..games import GAMES
from ..inputs.specs import RelativeSpec
from ..inputs.toml import read_toml, tidy_keys
from .work import Command, Work, read_run_options

PLAN_FORMAT = 1
MAX_CELLS = 100_000
MAX_FILLED = 1_000_000  # characters that placeholders may add to a cell
COMMANDS = ("simulate", "compare", "equity", "odds", "solve")

_ALIASES = {"strategy": "strategies", "hand": "hands"}
_NOT_IN_PLANS = (
    "log",
    "decimal_comma",
    "save",
    "efg",
    "file",
    "columns",
    "encoding",
    "progress",
    "device",
    "running",
)
_STRATEGY_KEYS = ("strategy", "strategies")
_PLACEHOLDER = re.compile(r"\{(\w+)\}")

Cell = dict[str, Any]  # a value for each swept name


@dataclass(frozen=True)
class SweepPlan:
    path: FilePath
    command: Command[...]
    rules_type: Any
    options: dict[str, Any]
    sweep: dict[str, list[Any]]
    device: str | None = None  # None for the processor

    @property
    def settings(self) -> list[str]:
        return [each.name for each in fields(self.rules_type)]

    @property
    def arguments(self) -> list[str]:
        own = [
            name
            for name in inspect.signature(self.command.prepare).parameters
            if name not in _NOT_IN_PLANS
        ]
        return [*own, "seed", "precision"]

    def is_option(self, key: str) -> bool:
        return _ALIASES.get(key, key) in (*self.arguments, *self.settings)

    def picks_strategies(self, key: str) -> bool:
        """Whether a swept name changes who plays, and nothing else."""
        others = {
            name: value
            for name, value in (self.options | self.sweep).items()
            if name not in _STRATEGY_KEYS
        }
        return key in _STRATEGY_KEYS or not (
            self.is_option(key) or f"{{{key}}}" in repr(others).lower()
        )

    def about(self, key: str) -> str:
        """What a swept name sets, for the axis of a chart."""
        placeholder = re.escape(f"{{{key}}}")
        if use := re.search(
            rf"([^'\"/:]+):[^'\"]*?(\w+)={placeholder}", repr(self.options), re.IGNORECASE
        ):
            return f"{use[1]}'s {use[2]}"
        if users := [
            name
            for name, value in self.options.items()
            if re.search(f"(?i){placeholder}", repr(value))
        ]:
            return f"{users[0]} ({key})".replace("_", " ")
        meanings = {
            each.name: each.metadata["about"].split(". ")[0].rstrip(".")
            for each in fields(self.rules_type)
        }
        return (
            f"{key.replace('_', ' ')}: {meanings[key][0].lower()}{meanings[key][1:]}"
            if key in meanings
            else ""
        )

    def cells(self) -> Iterator[Cell]:
        return (dict(zip(self.sweep, values)) for values in product(*self.sweep.values()))

    def shown(self, cell: Cell) -> dict[str, Any]:
        """A cell's swept values, as the first columns of its rows."""
        return {
            "lineup" if _ALIASES.get(key, key) == "strategies" else key: _plain(
                _filled(value, cell)
            )
            for key, value in cell.items()
        }

    def prepare(self, number: int, cell: Cell) -> Work:
        place = ", ".join(f"{key} = {brief_repr(value)}" for key, value in self.shown(cell).items())
        with error_context(f"{self.path}, cell {number} ({place})" if cell else f"{self.path}"):
            given = {
                _ALIASES.get(key, key): _filled(value, cell)
                for key, value in (self.options | cell).items()
                if self.is_option(key)
            }
            settings = {key: given.pop(key) for key in self.settings if key in given}
            source = given.get("rules", "classic")
            if isinstance(source, dict):
                settings = source | settings
                source = "classic"
            elif str(source).lower() not in self.rules_type.presets:
                source = self._beside(str(source))
            given["rules"] = self.rules_type.load(source, **settings)
            if "strategies" in self.arguments:
                given.setdefault("strategies", [])
            parameters = inspect.signature(self.command.prepare).parameters
            if self.device:
                if "device" not in parameters:
                    raise InputError(
                        "--device serves only simulate, compare and equity; leave it out"
                    )
                given["device"] = self.device
            if "running" not in parameters:  # it never uses chance
                read_run_options({"seed": given.get("seed"), "precision": given.get("precision")})
                given = {
                    key: value for key, value in given.items() if key not in ("seed", "precision")
                }
            work = self.command.prepare(**given | self._located(given))
            work.inputs = [*work.inputs, source]
            return work

    def as_json(self) -> dict[str, Any]:
        plan: dict[str, Any] = json.loads(
            json.dumps({**self.options, "sweep": self.sweep}, default=_plain)
        )
        return plan

    def _beside(self, path: str) -> str:
        return os.path.join(os.path.dirname(self.path), path)

    def _located(self, given: dict[str, Any]) -> dict[str, Any]:
        def locate(spec: object) -> object:
            if isinstance(spec, list):
                return list(map(locate, spec))
            return RelativeSpec(spec, os.path.dirname(self.path)) if isinstance(spec, str) else spec

        return {key: locate(given[key]) for key in ("strategies", "field") if key in given}


def _filled(value: Any, cell: Cell) -> Any:
    if isinstance(value, list):
        return [_filled(each, cell) for each in value]
    if isinstance(value, dict):
        return {key: _filled(each, cell) for key, each in value.items()}
    if isinstance(value, str):
        return _PLACEHOLDER.sub(lambda match: _text(_plain(cell[match[1].lower()])), value)
    return value


def _text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return " vs ".join(_text(_plain(each)) for each in value)
    if isinstance(value, dict):
        return ",".join(f"{key}={_text(_plain(each))}" for key, each in value.items())
    if isinstance(value, Decimal):
        return float(value) if value.is_finite() else str(value)
    return value if isinstance(value, str | int) else str(value)


def read_plan(path: FilePath) -> SweepPlan:
    options = read_toml(path, PLAN_FORMAT)
    with error_context(os.fspath(path)):
        command, rules_type = _find_command(options.pop("command", None))
        sweep = options.pop("sweep", {})
        if not isinstance(sweep, dict):
            raise InputError(
                "sweep must be a table: a line [sweep], and under it lines such as players = [2, 4]"
            )
        plan = SweepPlan(path, command, rules_type, options, tidy_keys(sweep, "sweep"))
        _check_sweep(plan)
        _check_keys(plan)
    return plan


def _find_command(written: object) -> tuple[Command[...], Any]:
    known = {
        f"{name} {command}": (game, command)
        for name, package in GAMES.items()
        for game in [import_module(f"..{package}", __package__)]
        for command in COMMANDS
        if command in game.__all__
    }
    if written is None:
        raise InputError(
            'the key command is missing; write a line such as command = "golf simulate"'
        )
    if (found := known.get(" ".join(str(written).lower().split()))) is None:
        raise unknown_name_error("command", written, known)
    return getattr(*found), found[0].Rules


def _check_sweep(plan: SweepPlan) -> None:
    for key, values in plan.sweep.items():
        if not isinstance(values, list) or not values:
            raise InputError(
                f"sweep.{key} must be a list of one value or more, not {brief_repr(values)}"
            )
    if (cells := math.prod(map(len, plan.sweep.values()))) > MAX_CELLS:
        raise InputError(
            f"the sweep has {cells:,} cells, and the limit is {MAX_CELLS:,}; split the plan"
        )


def _check_keys(plan: SweepPlan) -> None:
    accepted = [
        *(name.replace("strategies", "strategy") for name in plan.arguments),
        *plan.settings,
    ]
    used = Counter(name.lower() for name in _PLACEHOLDER.findall(repr([plan.options, plan.sweep])))
    if missing := sorted(set(used) - set(plan.sweep)):
        raise unknown_name_error(
            "swept name", f"{{{missing[0]}}}", [f"{{{key}}}" for key in plan.sweep]
        )
    if (
        sum(
            uses * max(len(_text(_plain(x))) for x in plan.sweep[name])
            for name, uses in used.items()
        )
        > MAX_FILLED
    ):
        raise InputError(
            f"its placeholders stand for more than the limit of {MAX_FILLED:,} characters"
        )
    seen: set[str] = set()
    for key in [*plan.options, *plan.sweep]:
        if key in ("threads", "checkpoint", "scheduler", "device", "output", "plot"):
            raise InputError(f"{key} does not belong in a plan; give --{key} to the batch command")
        if not plan.is_option(key) and not (
            key in plan.sweep and key in used and key not in plan.options
        ):
            raise unknown_name_error("key", key, accepted)
        if (name := _ALIASES.get(key, key)) in seen:
            raise InputError(f"{key} is set twice, or both set and swept; keep one")
        seen.add(name)
