"""`cardodds completion`, which prints click's script for Tab completion."""

import click
from click.shell_completion import BashComplete, FishComplete, ZshComplete

from .help import examples

_SHELLS = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}


@click.command(epilog=examples("completion bash"))
@click.argument("shell", type=click.Choice(list(_SHELLS)))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print a shell script for Tab completion.

    \b
    Load it in your shell's start-up file:
      bash:  eval "$(cardodds completion bash)"
      zsh:   eval "$(cardodds completion zsh)"
      fish:  cardodds completion fish | source
    """
    completer = _SHELLS[shell](context.find_root().command, {}, "cardodds", "_CARDODDS_COMPLETE")
    click.echo(completer.source())
