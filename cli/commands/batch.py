"""The flags and help of `cardodds batch`."""

from typing import Any

import click

import cardodds
from cardodds.runs.work import Work, first_step

from . import options
from .game import delivering
from .help import examples


def _checked_changes(_: click.Context, __: object, changes: tuple[str, ...]) -> tuple[str, ...]:
    """Check `--set` before click finds the stray arguments that an unquoted range leaves."""
    if changes:
        from cardodds.runs.plan_values import read_changes

        read_changes(changes)
    return changes


@click.command(
    epilog=examples(
        "batch plan.toml --dry-run",
        "batch plan.toml --set hands=10k --plot sweep.png",
        "batch plan.toml --set 'sweep.players=[2,4]' --set 'take={from=1,to=6}'",
        "batch plan.toml --checkpoint plan.json -o sweep.csv",
    )
)
@click.argument("plan", metavar="PLAN.toml", type=options.FILE)
@options.option(
    "--set",
    "KEY=VALUE",
    "Change a key of the plan; repeat for more. Use sweep.KEY to sweep it.",
    multiple=True,
    callback=_checked_changes,
)
@options.flag("--dry-run", "Check the plan and list its combinations, without running them.")
@options.RUN
@options.DEVICE
@options.PLOT
@options.OUTPUT
@delivering
def batch(**arguments: Any) -> Work:
    """Run a command for every combination of some settings.

    \b
    A plan names the command, its options and what to sweep:
      command = "golf simulate"
      strategy = ["threshold:take={take}", "lookahead"]
      [sweep]
      players = [2, 4, 6]
      take = { from = 1, to = 6, step = 0.5 }
    """
    return first_step(cardodds.batch)(**arguments)
