"""What the commands of every game have in common: rules flags, output flags, and delivering the work."""

from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from importlib import import_module
from typing import TYPE_CHECKING, Any

import click

from cardodds.files import STANDARD_OUTPUT
from cardodds.inputs.settings import Settings
from cardodds.report import Progress

from . import options
from .options import Decorator, examples

if TYPE_CHECKING:
    from cardodds.runs.work import Work

_OUTPUT_FLAGS = ("format", "output", "decimal_comma", "bom", "plot", "plot_title", "plot_size")


def given(arguments: dict[str, Any]) -> dict[str, Any]:
    """The arguments that the user set. The library holds the defaults."""
    return {name: value for name, value in arguments.items() if value is not None}


def delivering(prepare: Callable[..., "Work"]) -> Callable[..., None]:
    """Turn a function that prepares work into one that also does it and writes the results."""

    @wraps(prepare)
    def run(**arguments: Any) -> None:
        from ..delivery import deliver
        from ..output import Destination

        if "format" in arguments:
            flags = {name: arguments.pop(name) for name in _OUTPUT_FLAGS if name in arguments}
            destination = Destination.of(arguments, **flags)
        else:
            arguments["output"] = (
                STANDARD_OUTPUT if arguments["output"] == "-" else arguments["output"]
            )
            destination = Destination.for_notes(arguments["output"])
        if arguments.get("log"):
            arguments["decimal_comma"] = destination.decimal_comma

        def prepared(progress: Progress) -> "Work":
            work = prepare(
                **given(arguments), **({"progress": progress} if "threads" in arguments else {})
            )
            work.inputs = [*work.inputs, *filter(None, [arguments.get("rules")])]
            return work

        deliver(prepared, destination)

    return run


class _Command(click.Command):
    """Lists the rules apart from the command's own options."""

    rule_names: tuple[str, ...] = ()

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, are_rules in (("Options", False), ("Rules", True)):
            wanted = (
                each for each in self.get_params(ctx) if (each.name in self.rule_names) == are_rules
            )
            if records := [record for each in wanted if (record := each.get_help_record(ctx))]:
                with formatter.section(title):
                    formatter.write_dl(records)


class GameGroup(click.Group):
    def __init__(self, rules: type[Settings], help: str, *usage: str) -> None:
        super().__init__(rules.game, help=help, epilog=examples(*usage))
        self._rules, self.api = rules, import_module(f"cardodds.{rules.game}")
        self._settings = tuple(each.name for each in fields(rules))

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def does(self, *usage: str, document: bool = False) -> Callable[[Callable[..., "Work"]], None]:
        """Add a command, from a function that takes its flags and the rules, and prepares the work.

        With `document` it is given `output` and writes that file itself, and only its notes are printed.
        """

        def add(prepare: Callable[..., "Work"]) -> None:
            self._add(
                delivering(self._with_rules(prepare)),
                usage,
                True,
                options.DOCUMENT if document else options.OUTPUT,
            )

        return add

    def talks(self, *usage: str) -> Callable[[Callable[..., None]], None]:
        """Add a command that makes no report, and reads and writes for itself."""

        def add(function: Callable[..., None]) -> None:
            with_rules = self._with_rules(function)
            self._add(
                wraps(function)(lambda **flags: with_rules(**given(flags))),
                usage,
                True,
                options.combined(),
            )

        return add

    def play(self, decimal_comma: bool = False, **arguments: Any) -> "Work":
        """The library has no public `play`, as it needs a console."""
        from ..console import console

        work: Work = import_module(f"cardodds.{self.name}.commands.play").play(
            console(), **arguments
        )
        return work

    def lists_rules_and_strategies(self, *usage: str) -> None:
        def rules(format: str | None, output: str | None, **arguments: Any) -> None:
            """Print the rules in force, as a TOML file to edit."""
            from ..output import deliver_rules

            self._with_rules(deliver_rules)(format=format, output=output, **given(arguments))

        def strategies() -> Any:
            """List the built-in strategies and their parameters."""
            return self.api.strategies.prepare()

        self._add(rules, usage, True, options.OUTPUT)
        self._add(delivering(strategies), ("strategies",), False, options.OUTPUT)

    def _add(
        self,
        function: Callable[..., None],
        usage: tuple[str, ...],
        has_rules: bool,
        output: Decorator,
    ) -> None:
        command = click.command(
            cls=_Command, epilog=examples(*(f"{self.name} {each}" for each in usage))
        )(function)
        options.combined(*self._rule_flags() if has_rules else (), output)(command)
        command.rule_names = ("rules", *self._settings)
        self.add_command(command)

    def _with_rules(self, function: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(function)
        def call(rules: str | None = None, **arguments: Any) -> Any:
            changes = {name: arguments.pop(name) for name in self._settings if name in arguments}
            return function(rules=self._rules.load(rules, **changes), **arguments)

        return call

    def _rule_flags(self) -> list[Decorator]:
        presets = ", ".join(self._rules.presets)
        complete = options.names_or_files(lambda _: self._rules.presets)
        flags = [
            click.option(
                "--rules",
                metavar="PRESET|FILE",
                shell_complete=complete,
                help=f"{presets}, or a TOML file.",
            )
        ]
        for each, usual in zip(fields(self._rules), self._rules().to_dict().values()):
            name, about, accepts = (
                each.name.replace("_", "-"),
                each.metadata["about"],
                each.metadata["validator"].accepts,
            )
            if isinstance(usual, bool):
                flags.append(click.option(f"--{name}/--no-{name}", default=None, help=about))
            elif isinstance(usual, dict):
                flags.append(options.list_option(f"--{name}", metavar="RANK=N,...", help=about))
            else:
                metavar = (
                    "N"
                    if "number" in accepts
                    else accepts.replace(" or ", "|").replace("a card", "CARD")
                )
                flags.append(
                    click.option(f"--{name}", metavar=metavar, help=f"{about}  [default: {usual}]")
                )
        return flags[
            ::-1
        ]  # options added to a finished command are appended, and `together` runs backwards
