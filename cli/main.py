"""The `cardodds` program: its top-level commands, its signal handling and its exit codes."""

import atexit
import gc
import os
import signal
import sys
from contextlib import redirect_stdout, suppress
from importlib import import_module
from typing import NoReturn, TextIO, cast

import click

from cardodds import InputError, __version__
from cardodds.games import GAMES
from cardodds.runs.signals import STOP_SIGNALS

from .commands.help import SectionedGroup, examples
from .stderr import say
from .stdout import CheckedOutput

BAD_INPUT = 2
BROKEN_PIPE = 141  # as if killed by SIGPIPE
_KILLED_BY_SIGNAL = 128  # shells add the signal's number to this

# For each name that can be typed: the module in commands/, and the command in it of that name.
_MODULES = {**GAMES, "batch": "batch", "completion": "completion"}


class _LazyGroup(SectionedGroup):
    """Imports a command's module only when that command is used, to start quickly."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(dict.fromkeys(_MODULES.values()))

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name not in _MODULES:
            return None
        module = import_module(f".commands.{_MODULES[name]}", __package__)
        command: click.Command = getattr(module, _MODULES[name])
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _MODULES and not ctx.resilient_parsing:
            ctx.fail(
                f"{args[0]!r} is not a game or a command; start with golf or seka, "
                "as in: cardodds seka equity."
            )
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> None:
        try:
            super().invoke(ctx)
        except BrokenPipeError:  # caught here, before click turns it into exit code 1
            _exit_now(BROKEN_PIPE)
        except KeyboardInterrupt:
            say("Interrupted.")
            _exit_after_signal()


@click.group(
    cls=_LazyGroup,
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
    """Handle any stop signal by raising KeyboardInterrupt, and remember which one it was."""
    global _last_signal
    # A closing terminal may send SIGHUP twice, and the second must not abort the clean-up.
    is_repeated_hangup = number == _last_signal == getattr(signal, "SIGHUP", None)
    _last_signal = number
    if not is_repeated_hangup:
        raise KeyboardInterrupt


def _exit_after_signal() -> NoReturn:
    """Exit as the signal that stopped the run would have.

    A shell's loop stops only if Ctrl-C really kills the program, so on a terminal it does.
    Programs that read our output get an exit code instead.
    """
    on_terminal = sys.stdout.isatty() or sys.stderr.isatty()
    if _last_signal == signal.SIGINT and os.name == "posix" and on_terminal:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.raise_signal(signal.SIGINT)
    _exit_now(_KILLED_BY_SIGNAL + _last_signal)


def _exit_now(code: int) -> NoReturn:
    """Exit without waiting for a thread that may be in the middle of compiling."""
    with suppress(OSError, InputError):
        sys.stdout.flush()
    os._exit(code)


def _exit_with_error(message: str) -> NoReturn:
    say(f"Error: {message}")
    sys.exit(BAD_INPUT)


def _set_up_process() -> None:
    # Our own threads use the cores; BLAS's only spin, and starting them slows every command.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing NumPy and numba makes many objects and no garbage. Collecting less often, and not
    # at all on the way out, takes a fifth off a short run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # After `2>&-`, the next file to be opened would otherwise become stderr.
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    for number in STOP_SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:  # under nohup, SIGHUP stays ignored
            signal.signal(number, _stop_like_ctrl_c)


def _run_command() -> None:
    with redirect_stdout(cast(TextIO, CheckedOutput(sys.stdout))):
        try:
            # Windows must not expand wildcards: ?? is a card, not a file pattern.
            cardodds.main(prog_name="cardodds", standalone_mode=False, windows_expand_args=False)
        except click.exceptions.NoArgsIsHelpError as error:
            click.echo(error.format_message())


def main() -> None:
    """Run the command in `sys.argv`, and turn every expected failure into a one-line error."""
    _set_up_process()
    try:
        _run_command()
    except BrokenPipeError:
        _exit_now(BROKEN_PIPE)
    except click.Abort:
        _exit_after_signal()
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "cardodds"
        message = " ".join(error.format_message().split())
        _exit_with_error(f"{message} See '{command} --help'.")
    except InputError as error:
        _exit_with_error(" ".join(str(error).splitlines()))
    except (MemoryError, RuntimeError) as error:
        if isinstance(error, RuntimeError) and "start new thread" not in str(error):
            raise
        _exit_with_error("out of memory. Try fewer --threads, a smaller table or fewer samples.")
