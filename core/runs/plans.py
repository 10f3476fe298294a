"""Reading a plan for `batch`: a command, its options and what to sweep.

A plan is a TOML file or a dictionary. A cell is one combination of the swept values. A swept name
is either an option of the command, or a placeholder that fills `{name}` in other options' text.
"""

import inspect
import json
import math
import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, fields
from decimal import Decimal
from importlib import import_module
from itertools import product
from typing import Any

from ..errors import InputError, brief_repr, error_context, unknown_name_error
from ..files import FilePath
from ..games import GAMES
from ..inputs.settings import Settings
from ..inputs.specs import RelativeSpec, strategy_label
from ..inputs.toml import read_toml, tidy_keys, without_format
from ..report import Report
from .plan_values import MAX_CELLS, SWEEP_PREFIX, as_plan_value, check_one_value, range_values
from .work import Work, first_step, read_run_options

PLAN_FORMAT = 1
MAX_FILLED = 1_000_000  # characters that placeholders may add to a cell
COMMANDS = ("simulate", "compare", "equity", "odds", "solve", "stats")

_ALIASES = {"strategy": "strategies", "hand": "hands"}
_NOT_IN_PLANS = (
    "log",
    "decimal_comma",
    "save",
    "efg",
    "sheet",
    "progress",
    "device",
    "threads",
    "checkpoint",
    "scheduler",
)
_FILE_ARGUMENTS = ("file", "columns", "encoding")  # only for a command that must have a file
_BATCH_FLAGS = ("threads", "checkpoint", "scheduler", "device", "output", "plot")
_LINEUP_KEYS = ("strategy", "strategies")
_STRATEGY_ARGUMENTS = ("strategies", "field", "against")  # these may name files
_DICTIONARY_NAME = "plan"  # what errors call a plan that has no file
_PLACEHOLDER = re.compile(r"\{(\w+)\}")

Cell = dict[str, Any]  # a value for each swept name


@dataclass(frozen=True)
class SweepPlan:
    """A plan as read from a file or a dictionary, with any changes from `--set`."""

    path: str | None  # None for a dictionary
    command: Callable[..., Report]
    rules_type: Any  # the game's Rules class
    options: dict[str, Any]  # the keys that are the same in every cell
    sweep: dict[str, list[Any]]  # the values of each swept name
    changed: Collection[str]  # the arguments that `--set` gave
    device: str | None = None  # None for the processor

    @property
    def name(self) -> str:
        """What errors call the plan."""
        return self.path or _DICTIONARY_NAME

    def named(self, argument: str) -> list[str]:
        """Return the strategies or hands in an argument, as written. A swept argument has none."""
        for key, written in self.options.items():
            if _argument_name(key) == argument:
                return list(map(_as_text, written if isinstance(written, list) else [written]))
        return []

    @property
    def settings(self) -> list[str]:
        """The names of the game's rule settings."""
        return [setting.name for setting in fields(self.rules_type)]

    @property
    def arguments(self) -> list[str]:
        """The names of the command's arguments that a plan may set."""
        left_out: tuple[str, ...] = (*_NOT_IN_PLANS, *self.settings, "seed", "precision")
        if not self._needs_file:
            left_out += _FILE_ARGUMENTS
        own = [name for name in self._parameters if name not in left_out]
        return [*own, "seed", "precision"]

    @property
    def _parameters(self) -> Collection[str]:
        return inspect.signature(self.command).parameters

    @property
    def _needs_file(self) -> bool:
        file = inspect.signature(self.command).parameters.get("file")
        return file is not None and file.default is file.empty

    def is_option(self, key: str) -> bool:
        """Return whether a key is an argument or a rule setting, rather than a placeholder."""
        return _argument_name(key) in (*self.arguments, *self.settings)

    def picks_strategies(self, key: str) -> bool:
        """Return whether a swept name changes the line-up and nothing else."""
        if key in _LINEUP_KEYS:
            return True
        if self.is_option(key):
            return False
        everything = self.options | self.sweep
        others = [value for name, value in everything.items() if name not in _LINEUP_KEYS]
        return f"{{{key}}}" not in repr(others).lower()

    def axis_label(self, key: str) -> str:
        """Describe what a swept name sets, for the axis of a chart. It may be empty."""
        placeholder = re.escape(f"{{{key}}}")
        # A strategy's parameter, as in "threshold:take={take}".
        pattern = rf"([^'\"/:]+):[^'\"]*?(\w+)={placeholder}"
        if match := re.search(pattern, repr(self.options), re.IGNORECASE):
            strategy, parameter = match.groups()
            return f"{strategy}'s {parameter}"
        for name, value in self.options.items():
            if re.search(placeholder, repr(value), re.IGNORECASE):
                return f"{name} ({key})".replace("_", " ")
        for setting in fields(self.rules_type):
            if setting.name == key:
                sentence = setting.metadata["about"].split(". ")[0].rstrip(".")
                return f"{key.replace('_', ' ')}: {sentence[0].lower()}{sentence[1:]}"
        return ""

    def cells(self) -> Iterator[Cell]:
        """Yield every cell. The last swept name changes fastest."""
        for values in product(*self.sweep.values()):
            yield dict(zip(self.sweep, values))

    def display_values(self, cell: Cell) -> dict[str, Any]:
        """Return a cell's swept values as they appear in the first columns of its rows."""
        values = {}
        for key, value in cell.items():
            name = "lineup" if key in _LINEUP_KEYS else key
            values[name] = _as_scalar(_fill_placeholders(value, cell))
        return values

    def prepare(self, number: int, cell: Cell) -> Work:
        """Check a cell and return its work. An error names the cell by its `number`."""
        with error_context(self._location(number, cell)):
            arguments = {
                _argument_name(key): _fill_placeholders(value, cell)
                for key, value in (self.options | cell).items()
                if self.is_option(key)
            }
            settings = {key: arguments.pop(key) for key in self.settings if key in arguments}
            source = arguments.get("rules", "classic")
            if isinstance(source, dict):
                settings = source | settings
                source = "classic"
            elif source is None or isinstance(source, Settings):
                source = self.rules_type.load(source)
            elif str(source).lower() not in self.rules_type.presets:
                source = os.path.join(self._folder("rules"), str(source))
            arguments["rules"] = self.rules_type.load(source, **settings)
            work = first_step(self.command)(**self._adapted(arguments))
            if isinstance(source, str):
                work.inputs = [*work.inputs, source]
            return work

    def _location(self, number: int, cell: Cell) -> str:
        if not cell:
            return self.name
        values = self.display_values(cell)
        listed = ", ".join(f"{key} = {brief_repr(value)}" for key, value in values.items())
        return f"{self.name}, cell {number} ({listed})"

    def _adapted(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """Return a cell's arguments as the command takes them."""
        arguments = dict(arguments)
        if "strategies" in self._parameters:
            arguments.setdefault("strategies", [])
        for key in _STRATEGY_ARGUMENTS:
            if key in arguments:
                arguments[key] = _relative_to(self._folder(key), arguments[key])
        if self._needs_file:
            if not isinstance(arguments.get("file"), str | os.PathLike):
                raise InputError('the key file must name a log, as in file = "hands.jsonl"')
            arguments["file"] = os.path.join(self._folder("file"), arguments["file"])
        if self.device:
            if "device" not in self._parameters:
                raise InputError("--device serves only simulate, compare and equity; leave it out")
            arguments["device"] = self.device
        if "seed" not in self._parameters:
            # The command never uses chance, but a bad seed or precision is still an error.
            seed = arguments.pop("seed", None)
            precision = arguments.pop("precision", None)
            read_run_options({"seed": seed, "precision": precision})
        return arguments

    def _folder(self, argument: str) -> str:
        """Return the folder of an argument's paths: the plan's, unless they came from `--set`."""
        if self.path is None or argument in self.changed:
            return ""
        return os.path.dirname(self.path)

    def as_json(self) -> dict[str, Any]:
        """Return the plan's keys, with only values that JSON can hold."""
        return json_values({**self.options, "sweep": self.sweep})


def json_values(keys: dict[str, Any]) -> dict[str, Any]:
    """Return some keys of a plan, with only values that JSON can hold."""
    converted: dict[str, Any] = json.loads(json.dumps(keys, default=_as_scalar))
    return converted


def _relative_to(folder: str, strategies: object) -> object:
    if isinstance(strategies, list):
        return [_relative_to(folder, strategy) for strategy in strategies]
    if isinstance(strategies, str):
        return RelativeSpec(strategies, folder)
    return strategies


def _argument_name(key: str) -> str:
    return _ALIASES.get(key, key)


def _fill_placeholders(value: Any, cell: Cell) -> Any:
    if isinstance(value, list):
        return [_fill_placeholders(item, cell) for item in value]
    if isinstance(value, dict):
        return {key: _fill_placeholders(item, cell) for key, item in value.items()}
    if isinstance(value, str):
        return _PLACEHOLDER.sub(lambda match: _as_text(cell[match[1].lower()]), value)
    return value


def _as_scalar(value: Any) -> Any:
    """Return a plan's value as a number, a boolean or text, to fit one column."""
    if isinstance(value, list):
        return " vs ".join(map(_as_text, value))
    if isinstance(value, dict):
        return ",".join(f"{key}={_as_text(item)}" for key, item in value.items())
    if isinstance(value, Decimal):
        return float(value) if value.is_finite() else str(value)
    if isinstance(value, Settings):
        return value.describe()
    if callable(value):
        return strategy_label(value)
    if value is None:
        return "none"
    return value if isinstance(value, str | int) else str(value)


def _as_text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(_as_scalar(value))


def read_plan(
    source: FilePath | Mapping[str, Any], changes: dict[str, Any] | None = None
) -> SweepPlan:
    """Read a plan, change some of its keys, and check them all.

    Their values are checked as each cell is prepared.
    """
    if isinstance(source, Mapping):
        path = None
        table = tidy_keys(as_plan_value(source), _DICTIONARY_NAME)
        options = without_format(table, _DICTIONARY_NAME, PLAN_FORMAT)
    elif isinstance(source, str | os.PathLike):
        path = os.fspath(source)
        options = read_toml(path, PLAN_FORMAT)
    else:
        raise InputError(f"a plan is a TOML file or a dictionary, not {brief_repr(source)}")
    with error_context(path or _DICTIONARY_NAME):
        sweep = options.pop("sweep", {})
        if not isinstance(sweep, dict):
            raise InputError(
                "sweep must be a table: a line [sweep], and under it lines such as players = [2, 4]"
            )
        sweep = tidy_keys(sweep, "sweep")
        changes = tidy_keys(changes or {}, "--set")
        changed = [_change(options, sweep, key, value) for key, value in changes.items()]
        command, rules_type = _find_command(options.pop("command", None))
        plan = SweepPlan(path, command, rules_type, options, _with_ranges_listed(sweep), changed)
        _check_sweep(plan)
        placeholders = _check_placeholders(plan)
        _check_keys(plan, placeholders)
    return plan


def _change(options: dict[str, Any], sweep: dict[str, Any], written: str, value: Any) -> str:
    """Give a key a new value in `options` or in `sweep`, and return the name of its argument.

    A swept key stays swept, if only over one value. Another key becomes swept if it is written
    as `sweep.KEY`, or is given a range.
    """
    argument = _argument_name(written.removeprefix(SWEEP_PREFIX))
    spellings = [key for key in (*sweep, *options) if _argument_name(key) == argument]
    key = spellings[0] if spellings else written.removeprefix(SWEEP_PREFIX)
    if key in sweep or written.startswith(SWEEP_PREFIX) or _is_range(value):
        check_one_value(key, value)
        options.pop(key, None)
        sweep[key] = value if isinstance(value, list) or _is_range(value) else [value]
    else:
        options[key] = value
    return argument


def _is_range(value: object) -> bool:
    return isinstance(value, dict) and bool({"from", "to", "step"} & set(value))


def _with_ranges_listed(sweep: dict[str, Any]) -> dict[str, Any]:
    listed = dict(sweep)
    for key, values in sweep.items():
        if _is_range(values):
            with error_context(f"sweep.{key}"):
                listed[key] = range_values(values)
    return listed


def _find_command(written: object) -> tuple[Callable[..., Report], Any]:
    """Return the command that a plan names, and the Rules class of its game."""
    if written is None:
        raise InputError(
            'the key command is missing; write a line such as command = "golf simulate"'
        )
    known = {}
    for game_name, package in GAMES.items():
        game = import_module(f"..{package}", __package__)
        for command in COMMANDS:
            if command in game.__all__:
                known[f"{game_name} {command}"] = (game, command)
    name = " ".join(str(written).lower().split())
    if name not in known:
        raise unknown_name_error("command", written, known)
    game, command = known[name]
    return getattr(game, command), game.Rules


def _check_sweep(plan: SweepPlan) -> None:
    for key, values in plan.sweep.items():
        if not isinstance(values, list) or not values:
            raise InputError(
                f"sweep.{key} must be a list of one value or more, or a range such as "
                f"{{ from = 1, to = 6 }}, not {brief_repr(values)}"
            )
    cells = math.prod(map(len, plan.sweep.values()))
    if cells > MAX_CELLS:
        raise InputError(
            f"the sweep has {cells:,} cells, and the limit is {MAX_CELLS:,}; split the plan"
        )


def _check_placeholders(plan: SweepPlan) -> Collection[str]:
    """Check that every placeholder is swept and none is too long, and return their names."""
    found = _PLACEHOLDER.findall(repr([plan.options, plan.sweep]))
    uses = Counter(name.lower() for name in found)
    if missing := sorted(set(uses) - set(plan.sweep)):
        swept = [f"{{{key}}}" for key in plan.sweep]
        raise unknown_name_error("swept name", f"{{{missing[0]}}}", swept)
    characters = 0
    for name, times_used in uses.items():
        characters += times_used * max(len(_as_text(value)) for value in plan.sweep[name])
    if characters > MAX_FILLED:
        raise InputError(
            f"its placeholders stand for more than the limit of {MAX_FILLED:,} characters"
        )
    return uses


def _check_keys(plan: SweepPlan, placeholders: Collection[str]) -> None:
    arguments = [name.replace("strategies", "strategy") for name in plan.arguments]
    seen: set[str] = set()
    for key in [*plan.options, *plan.sweep]:
        value = plan.options.get(key)
        if _is_range(value):
            raise InputError(f"{key} is a range, so it belongs under [sweep]")
        if key in _BATCH_FLAGS:
            raise InputError(f"{key} does not belong in a plan; give --{key} to the batch command")
        is_placeholder = key in placeholders and key not in plan.options
        if not (plan.is_option(key) or is_placeholder):
            raise unknown_name_error("key", key, [*arguments, *plan.settings])
        if isinstance(value, list) and key in ("seed", *plan.settings):
            raise InputError(
                f"{key} takes one value; to try several, put it under [sweep] or set sweep.{key}"
            )
        if _argument_name(key) in seen:
            raise InputError(f"{key} is set twice, or both set and swept; keep one")
        seen.add(_argument_name(key))
