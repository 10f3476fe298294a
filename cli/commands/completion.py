"""`cardodds completion`."""

import click
from click.shell_completion import BashComplete, FishComplete, ZshComplete

from .options import examples

_SHELLS = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}


@click.command(epilog=examples("completion bash"))
@click.argument("shell", type=click.Choice(list(_SHELLS)))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that makes Tab complete commands, flags, presets and strategies.

    \b
    Load it from the shell's start-up file:
      bash, zsh:  eval "$(cardodds completion bash)"
      fish:       cardodds completion fish | source
    """
    click.echo(
        _SHELLS[shell](context.find_root().command, {}, "cardodds", "_CARDODDS_COMPLETE").source()
    )
