"""`cardodds batch`."""

from typing import Any

import click

import cardodds
from cardodds.runs.work import Work

from . import options
from .game import delivering


@click.command(
    epilog=options.examples(
        "batch plan.toml --dry-run", "batch plan.toml --checkpoint plan.json -o sweep.csv"
    )
)
@click.argument("plan", metavar="PLAN.toml", type=options.FILE)
@options.flag("--dry-run", "Check the plan and list its cells.")
@options.RUN
@options.DEVICE
@options.PLOT
@options.OUTPUT
@delivering
def batch(**arguments: Any) -> Work:
    """Run a sweep of commands as one table.

    \b
    A plan names a command, its options and what to sweep:
      command = "golf simulate"
      strategy = ["threshold:take={take}", "lookahead"]
      [sweep]
      players = [2, 4, 6]
      take = [2, 3, 4, 5]
    """
    return cardodds.batch.prepare(**arguments)
