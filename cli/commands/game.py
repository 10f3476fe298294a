"""What every game's commands share: the flags for rules and output, and delivering the work.

Whatever is needed only to run a command is imported inside a function, so that `--help` and Tab
completion start quickly.
"""

from collections.abc import Callable
from dataclasses import Field, fields
from functools import wraps
from importlib import import_module
from typing import TYPE_CHECKING, Any

import click

from cardodds.files import STANDARD_OUTPUT
from cardodds.inputs.settings import Settings
from cardodds.report import Progress

from . import options
from .help import CommandWithRules, SectionedGroup, examples
from .options import Decorator

if TYPE_CHECKING:
    from cardodds.runs.work import Work

_OUTPUT_FLAGS = ("format", "output", "decimal_comma", "bom", "plot", "plot_title", "plot_size")


def _without_unset(arguments: dict[str, Any]) -> dict[str, Any]:
    """Drop the flags that the user left out, so that the library's defaults apply."""
    return {name: value for name, value in arguments.items() if value is not None}


def delivering(prepare: Callable[..., "Work"]) -> Callable[..., None]:
    """Turn a function that prepares work into a command that does it and writes the results."""

    @wraps(prepare)
    def run(**arguments: Any) -> None:
        from ..delivery import deliver
        from ..output import Destination

        if "format" in arguments:
            flags = {name: arguments.pop(name) for name in _OUTPUT_FLAGS if name in arguments}
            destination = Destination.of(arguments, **flags)
        else:  # the command writes its own document
            if arguments["output"] == "-":
                arguments["output"] = STANDARD_OUTPUT
            destination = Destination.for_notes(arguments["output"])
        if arguments.get("log"):
            arguments["decimal_comma"] = destination.decimal_comma

        def prepare_with(progress: Progress) -> "Work":
            if "threads" in arguments:  # only such commands are slow enough to report progress
                arguments["progress"] = progress
            work = prepare(**_without_unset(arguments))
            if arguments.get("rules"):
                work.inputs = [*work.inputs, arguments["rules"]]
            return work

        deliver(prepare_with, destination)

    return run


class GameGroup(SectionedGroup):
    """A game's commands. Each gets a flag for every rule, and is called with the loaded `rules`.

    `usage`, here and in the methods, gives the examples for `--help`.
    """

    def __init__(self, rules_type: type[Settings], help: str, *usage: str) -> None:
        super().__init__(rules_type.game, help=help, epilog=examples(*usage))
        self.api = import_module(f"cardodds.{rules_type.game}")
        self._rules_type = rules_type
        self._setting_names = tuple(setting.name for setting in fields(rules_type))
        # Every command has these, and making them again for each would slow every start.
        self._rule_options = _parameters(*self._rule_flags())
        self._output_options = _parameters(options.OUTPUT)

    def report_command(
        self, *usage: str, document: bool = False
    ) -> Callable[[Callable[..., "Work"]], None]:
        """Return a decorator that adds a command, from a function that prepares its work.

        With `document`, the function is given `output` and its work writes that file itself.
        Only the report's notes are then printed.
        """
        output_options = _parameters(options.DOCUMENT) if document else self._output_options

        def add(prepare: Callable[..., "Work"]) -> None:
            function = delivering(self._loading_rules(prepare))
            self._add(function, usage, output_options + self._rule_options)

        return add

    def plain_command(self, *usage: str) -> Callable[[Callable[..., None]], None]:
        """Return a decorator that adds a command which has no report, and does its own output."""

        def add(function: Callable[..., None]) -> None:
            self._add(self._loading_rules(function), usage, self._rule_options)

        return add

    def prepare_play(self, decimal_comma: bool = False, **arguments: Any) -> "Work":
        """Prepare `play`, which needs a console and so is not in the public API.

        `decimal_comma` is dropped, because this command's log is never CSV.
        """
        from ..console import console

        module = import_module(f"cardodds.{self.name}.commands.play")
        work: Work = module.play(console(), **arguments)
        return work

    def add_rules_and_strategies(self, *rules_usage: str) -> None:
        """Add the commands `rules` and `strategies`."""

        def rules(
            rules: Settings,
            decimal_comma: bool,
            bom: bool,
            format: str | None = None,
            output: str | None = None,
        ) -> None:
            """Print the rules as a TOML file, to edit and pass to --rules."""
            from ..output import deliver_rules

            deliver_rules(rules, format, output, decimal_comma, bom)

        def strategies() -> Any:
            """List the built-in strategies and their parameters."""
            from cardodds.runs.work import first_step

            return first_step(self.api.strategies)()

        rules_options = self._output_options + self._rule_options
        self._add(self._loading_rules(rules), rules_usage, rules_options)
        self._add(delivering(strategies), ("strategies",), self._output_options)

    def _add(
        self, function: Callable[..., None], usage: tuple[str, ...], shared: list[click.Parameter]
    ) -> None:
        """Add a command with the shared options, after those that already decorate the function."""
        epilog = examples(*(f"{self.name} {example}" for example in usage))
        command = click.command(cls=CommandWithRules, epilog=epilog)(function)
        command.params += shared
        command.rule_names = ("rules", *self._setting_names)
        self.add_command(command)

    def _loading_rules(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """Wrap a function so that it gets one `rules` object in place of the settings' flags."""

        @wraps(function)
        def call(rules: str | None = None, **arguments: Any) -> Any:
            arguments = _without_unset(arguments)
            changes = {key: arguments.pop(key) for key in self._setting_names if key in arguments}
            return function(rules=self._rules_type.load(rules, **changes), **arguments)

        return call

    def _rule_flags(self) -> list[Decorator]:
        presets = self._rules_type.presets
        source = click.option(
            "--rules",
            metavar="PRESET|FILE",
            shell_complete=options.names_or_files(lambda _: presets),
            help=f"A preset ({', '.join(presets)}) or a TOML file. The flags below override it.",
        )
        defaults = self._rules_type().all_settings()
        settings = fields(self._rules_type)
        return [source, *(_setting_flag(setting, defaults[setting.name]) for setting in settings)]


def _parameters(*flags: Decorator) -> list[click.Parameter]:
    """Return the parameters that these decorators would give a command."""
    return click.command()(options.combined(*flags)(lambda: None)).params


def _setting_flag(setting: Field[Any], default: object) -> Decorator:
    """Return the flag for one rule, from its declared description and validator."""
    name = setting.name.replace("_", "-")
    about = setting.metadata["about"]
    if isinstance(default, bool):
        help = options.with_default(about, name if default else f"no-{name}")
        return click.option(f"--{name}/--no-{name}", default=None, help=help)
    if isinstance(default, dict):
        return options.list_option(f"--{name}", "RANK=N,...", about)
    accepts = setting.metadata["validator"].accepts  # such as "split or replay"
    metavar = "N" if "number" in accepts else accepts.replace(" or ", "|").replace("a card", "CARD")
    return options.option(f"--{name}", metavar, about, default=str(default))
