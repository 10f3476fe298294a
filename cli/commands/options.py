"""Flags that several commands share. Values go to the library as text, and it checks them."""

from collections.abc import Callable, Iterable
from importlib import import_module
from typing import Any

import click
from click.shell_completion import CompletionItem

Decorator = Callable[[Any], Any]

FORMATS = ("table", "csv", "json", "markdown", "html")
FILE = click.Path(readable=False)  # checks nothing; it makes shells complete file names


def names_or_files(
    names: Callable[[click.Context], Iterable[str]],
) -> Callable[..., list[CompletionItem]]:
    """Completes those names, and file names once none of them fits."""

    def complete(context: click.Context, _: object, typed: str) -> list[CompletionItem]:
        fitting = [CompletionItem(name) for name in names(context) if name.startswith(typed)]
        return fitting or [CompletionItem(typed, type="file")]

    return complete


@names_or_files
def complete_strategy(context: click.Context) -> Iterable[str]:
    game = import_module(f"cardodds.{context.parent and context.parent.command.name}")
    return dict.fromkeys(row["strategy"] for row in game.strategies().rows)


def examples(*commands: str) -> str:
    return "\b\nExamples:\n" + "\n".join(f"  cardodds {command}" for command in commands)


def combined(*decorators: Decorator) -> Decorator:
    def apply(function: Any) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def option(*names: str, metavar: str, help: str, **more: Any) -> Decorator:
    if metavar.startswith("FILE"):
        more["type"] = FILE
    if metavar == "STRATEGY":
        more["shell_complete"] = complete_strategy
    return click.option(*names, metavar=metavar, help=help, **more)


def list_option(name: str, metavar: str, help: str, joint: str = ",") -> Decorator:
    """A flag whose value is a list. Repeating it adds to the list."""
    return option(
        name,
        metavar=metavar,
        help=help,
        multiple=True,
        callback=lambda _, __, texts: _joined(texts, joint),
    )


def _joined(texts: tuple[str, ...], joint: str) -> str | None:
    return joint.join(filter(None, texts)) if texts else None


def choice_option(name: str, *words: str, help: str) -> Decorator:
    return click.option(name, type=click.Choice(words, case_sensitive=False), help=help)


def flag(name: str, help: str) -> Decorator:
    return click.option(name, is_flag=True, help=help)


OUTPUT = combined(
    choice_option(
        "--format", *FORMATS, help="How to write the results.  [default: table, or as -o ends]"
    ),
    option("-o", "--output", metavar="FILE", help="Write the results here; - is the screen."),
    flag("--decimal-comma", "CSV with semicolons and decimal commas."),
    flag("--bom", "Start a CSV with a byte-order mark, which Excel needs to show Cyrillic."),
)
DOCUMENT = option(
    "-o", "--output", metavar="FILE", required=True, help="Write it here; - is the screen."
)
SEED = option(
    "--seed", metavar="N", help="Repeat a run.  [default: a fresh one, which is reported]"
)
THREADS = option("--threads", metavar="N", help="Threads to use.  [default: all cores]")
RUN = combined(
    SEED,
    option("--precision", metavar="X", help="Run until the headline figure is within X, at 95%."),
    THREADS,
    option("--checkpoint", metavar="FILE", help="Save progress here, and resume from it."),
    option("--scheduler", metavar="ADDRESS", help="Run on the workers of this Dask scheduler."),
)
DEVICE = choice_option(
    "--device",
    "cpu",
    "cuda",
    help="cuda plays on an NVIDIA GPU, with the same results.  [default: cpu]",
)
ENCODING = option(
    "--encoding", metavar="NAME", help="The file's encoding, such as cp1251.  [default: detected]"
)
PLOT = combined(
    option("--plot", metavar="FILE", help="Draw a chart, as .png, .svg or .pdf."),
    option("--plot-title", metavar="TEXT", help="The chart's title."),
    option("--plot-size", metavar="WxH", help="The chart's size in inches.  [default: 9x5]"),
)
HAND_FILE = combined(
    option(
        "--file", metavar="FILE", help="Read a list or a spreadsheet's export; - is standard input."
    ),
    list_option(
        "--columns", metavar="NAMES", help="The file's columns that hold cards, by name or number."
    ),
    ENCODING,
)
LOG_TO_READ = combined(click.argument("file", type=FILE, metavar="FILE"), ENCODING)
STRATEGY = click.argument("strategy", metavar="STRATEGY", shell_complete=complete_strategy)
TABLE_SIZE = option("--players", metavar="N", help="Table size.  [default: 2]")
EXPORT = combined(STRATEGY, TABLE_SIZE, THREADS)
BOT = combined(
    STRATEGY,
    option(
        "--players",
        metavar="N",
        help="Build the strategy for this table at the start.  [default: 2]",
    ),
    THREADS,
)
REVIEWED = combined(
    option("--seat", metavar="K", help="Review whoever sits in this seat."),
    option("--player", metavar="K", help="Review this player, wherever they sit."),
    option("--hands", metavar="COUNT", help="Review only so many hands, from the start."),
)
LOG = option("--log", metavar="FILE", help="Write every hand to a .jsonl or .csv file.")
HANDS = option(
    "--hands", metavar="COUNT", help="Hands to play, such as 250k or 10M.  [default: 1M]"
)
HAND_NUMBER = option(
    "--hand", metavar="K", help="Which hand of the simulation, from 1.  [default: 1]"
)
PLAY = combined(
    option(
        "--against",
        metavar="STRATEGY",
        multiple=True,
        help="Once for each opponent.  [default: the strongest]",
    ),
    option("--players", metavar="N", help="Table size; the last opponent fills it.  [default: 2]"),
    choice_option(
        "--coach",
        "warn",
        "tell",
        "off",
        help="warn asks before a mistake; tell grades each move.  [default: warn]",
    ),
    option("--hands", metavar="COUNT", help="Stop after so many hands."),
    option("--log", metavar="FILE", help="Write every finished hand to this .jsonl file."),
    SEED,
    THREADS,
)
CONTEST = combined(
    click.argument("strategies", nargs=-1, metavar="STRATEGY...", shell_complete=complete_strategy),
    option("--field", metavar="STRATEGY", help="Seat each strategy at a table of this one."),
    option("--players", metavar="N", help="The size of that table.  [default: 2]"),
    option("--deals", metavar="COUNT", help="Deals, each played from every seat.  [default: 1M]"),
)


def line_up(usual: str) -> Decorator:
    about = f"NAME[:key=value,...] or a file, once for each player.  [default: {usual}]"
    return combined(
        option("-s", "--strategy", "strategies", metavar="STRATEGY", multiple=True, help=about),
        option(
            "--players", metavar="N", help="Table size; the last strategy fills it.  [default: 2]"
        ),
        flag("--rotate", "Move the deal on one seat after each hand."),
    )
