"""The `cardodds` program, and how it ends."""

import atexit
import gc
import os
import signal
import sys
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

import click

from cardodds import InputError, __version__
from cardodds.games import GAMES
from cardodds.runs.signals import STOP_SIGNALS

from .commands.options import examples
from .stderr import say

BAD_INPUT, BROKEN_PIPE = 2, 141
_HOMES = {**GAMES, "batch": "batch", "completion": "completion"}


class _Commands(click.Group):
    """Each command is defined in the module of its name, which loads only when it is wanted."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(dict.fromkeys(_HOMES.values()))

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        return (
            getattr(import_module(f".commands.{_HOMES[name]}", __package__), _HOMES[name])
            if name in _HOMES
            else None
        )

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _HOMES and not ctx.resilient_parsing:
            ctx.fail(
                f"{args[0]!r} is not a game or a command; start with golf or seka, as in: cardodds seka equity."
            )
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> None:
        try:
            super().invoke(ctx)
        except BrokenPipeError:  # caught here, before click turns it into exit code 1
            _exit_now(BROKEN_PIPE)
        except KeyboardInterrupt:
            say("Interrupted.")
            _end_by_signal()


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=examples(
        "golf simulate -s lookahead -s threshold --hands 10M", "seka equity AhKh7d --players 2-6"
    ),
)
@click.version_option(__version__, prog_name="cardodds", message="%(prog)s %(version)s")
def cardodds() -> None:
    """Odds and simulations for Ukrainian Poker (four-card Golf) and Seka."""


_last_signal: int = signal.SIGINT


def _stop_like_ctrl_c(number: int, _: object) -> None:
    global _last_signal
    is_echo = (
        number == _last_signal == getattr(signal, "SIGHUP", None)
    )  # a closing terminal may send it twice
    _last_signal = number
    if not is_echo:
        raise KeyboardInterrupt


def _end_by_signal() -> NoReturn:
    """A shell's loop stops only if Ctrl-C kills the program. Programs that read our output get the exit code."""
    if (
        _last_signal == signal.SIGINT
        and os.name == "posix"
        and (sys.stdout.isatty() or sys.stderr.isatty())
    ):
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.raise_signal(signal.SIGINT)
    _exit_now(128 + _last_signal)


def _fill_closed_streams() -> None:
    """After `2>&-`, the next file to be opened would otherwise become stderr."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115


def _exit_now(code: int) -> NoReturn:
    """Leave without waiting for a thread that may be in the middle of compiling."""
    with suppress(OSError):
        sys.stdout.flush()
    os._exit(code)


def main() -> None:
    # Our own threads use the cores; BLAS's only spin, and starting them slows every command.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing NumPy and numba makes many objects and no garbage. Collecting less often, and not at all
    # on the way out, takes a fifth off a short run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    _fill_closed_streams()
    for number in STOP_SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, _stop_like_ctrl_c)
    try:
        cardodds.main(
            prog_name="cardodds", standalone_mode=False, windows_expand_args=False
        )  # ?? is a card, not a file
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.Abort:
        _end_by_signal()
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "cardodds"
        say(f"Error: {' '.join(error.format_message().split())} See '{command} --help'.")
        sys.exit(BAD_INPUT)
    except InputError as error:
        say(f"Error: {' '.join(str(error).splitlines())}")
        sys.exit(BAD_INPUT)
    except (MemoryError, RuntimeError) as error:
        if isinstance(error, RuntimeError) and "start new thread" not in str(error):
            raise
        say("Error: out of memory. Fewer --threads, a smaller table or fewer samples need less.")
        sys.exit(BAD_INPUT)
