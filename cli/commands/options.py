"""Flags that several commands share, and helpers for declaring flags.

Values go to the library as text, and it checks them. A flag that is left out is None, so that
the library's default applies. The `default` of a helper here is only what `--help` shows.
"""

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
    """Return a completer that offers these names, or file names if none of them matches."""

    def complete(context: click.Context, _: object, typed: str) -> list[CompletionItem]:
        matches = [CompletionItem(name) for name in names(context) if name.startswith(typed)]
        return matches or [CompletionItem(typed, type="file")]

    return complete


@names_or_files
def _complete_strategy(context: click.Context) -> Iterable[str]:
    assert context.parent is not None  # the game's group
    game = import_module(f"cardodds.{context.parent.command.name}")
    return dict.fromkeys(row["strategy"] for row in game.strategies().rows)


def combined(*decorators: Decorator) -> Decorator:
    """Return one decorator that acts like all of these, stacked in this order."""

    def apply(function: Any) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def with_default(help: str, default: str | None) -> str:
    """Return the help text, followed by the default in click's own style."""
    return help if default is None else f"{help}  [default: {default}]"


def option(
    names: str, metavar: str, help: str, default: str | None = None, **more: Any
) -> Decorator:
    """Return a flag that takes a value. `names` are click's declarations, separated by spaces.

    The metavars FILE and STRATEGY also set up Tab completion.
    """
    if metavar.startswith("FILE"):
        more["type"] = FILE
    if metavar == "STRATEGY":
        more["shell_complete"] = _complete_strategy
    return click.option(*names.split(), metavar=metavar, help=with_default(help, default), **more)


def list_option(
    name: str, metavar: str, help: str, default: str | None = None, separator: str = ","
) -> Decorator:
    """Return a flag whose value is a list. If it is repeated, its values are joined."""

    def join(context: object, parameter: object, texts: tuple[str, ...]) -> str | None:
        return separator.join(filter(None, texts)) if texts else None

    return option(name, metavar, help, default, multiple=True, callback=join)


def choice_option(name: str, choices: str, help: str, default: str | None = None) -> Decorator:
    """Return a flag that takes one of the words in `choices`, which are separated by spaces."""
    words = click.Choice(choices.split(), case_sensitive=False)
    return click.option(name, type=words, help=with_default(help, default))


def flag(name: str, help: str) -> Decorator:
    """Return a flag that takes no value."""
    return click.option(name, is_flag=True, help=help)


OUTPUT = combined(
    choice_option("--format", " ".join(FORMATS), "Output format.", "by -o's extension, or table"),
    option("-o --output", "FILE", "Write the results to this file; - is standard output."),
    flag("--decimal-comma", "Write CSV with semicolons and decimal commas."),
    flag("--bom", "Start CSV with a byte-order mark, which Excel needs to show Cyrillic."),
)
DOCUMENT = option("-o --output", "FILE", "The file to write; - is standard output.", required=True)
SEED = option("--seed", "N", "Random seed, to repeat a run.", "random, and reported")
THREADS = option("--threads", "N", "Number of threads.", "all cores")
RUN = combined(
    SEED,
    option("--precision", "X", "Run until the main result's 95% confidence interval is +/- X."),
    THREADS,
    option("--checkpoint", "FILE", "Save progress to this file, and resume from it."),
    option("--scheduler", "ADDRESS", "Run on the workers of this Dask scheduler."),
)
DEVICE = choice_option(
    "--device", "cpu cuda", "Use cuda to run on an NVIDIA GPU, with the same results.", "cpu"
)
ENCODING = option("--encoding", "NAME", "The input file's encoding, such as cp1251.", "detected")
PLOT = combined(
    option("--plot", "FILE", "Save a chart as .png, .svg or .pdf."),
    option("--plot-title", "TEXT", "The chart's title."),
    option("--plot-size", "WxH", "The chart's size in inches.", "9x5"),
)
HAND_FILE = combined(
    option("--file", "FILE", "Read hands from a text, CSV or .xlsx file; - is standard input."),
    list_option("--columns", "NAMES", "The file's columns that hold cards, by heading or number."),
    option("--sheet", "NAME", "The workbook's sheet, if several hold cards."),
    ENCODING,
)
LOG_TO_READ = combined(click.argument("file", type=FILE, metavar="FILE"), ENCODING)
STRATEGY = click.argument("strategy", metavar="STRATEGY", shell_complete=_complete_strategy)
TABLE_SIZE = option("--players", "N", "Number of players.", "2")
EXPORT = combined(STRATEGY, TABLE_SIZE, THREADS)
BOT = combined(
    STRATEGY,
    option("--players", "N", "The table size to prepare for at start-up; give your largest.", "2"),
    THREADS,
)
REVIEWED = combined(
    option("--seat", "K", "Review whoever sits in seat K."),
    option("--player", "K", "Review player K, wherever they sit."),
    option("--hands", "COUNT", "Review only the first COUNT hands."),
)
LOG = option("--log", "FILE", "Write every hand to a .jsonl, .csv or .parquet file.")
HANDS = option("--hands", "COUNT", "Number of hands to play, such as 250k or 10M.", "1M")
HAND_NUMBER = option("--hand", "K", "Which hand of the simulation to show, counting from 1.", "1")
PLAY = combined(
    option(
        "--against",
        "STRATEGY",
        "An opponent's strategy; repeat for each opponent.",
        "the strongest",
        multiple=True,
    ),
    option("--players", "N", "Number of players; the last opponent fills the other seats.", "2"),
    choice_option(
        "--coach",
        "warn tell off",
        "warn asks before you make a mistake; tell grades every move.",
        "warn",
    ),
    option("--hands", "COUNT", "Stop after this many hands."),
    option("--log", "FILE", "Append each finished hand to this .jsonl file."),
    SEED,
    THREADS,
)
COMPARISON = combined(
    click.argument(
        "strategies", nargs=-1, metavar="STRATEGY...", shell_complete=_complete_strategy
    ),
    option("--field", "STRATEGY", "Play each strategy against a table of this one, not in pairs."),
    option("--players", "N", "Number of players, with --field.", "2"),
    option("--deals", "COUNT", "Number of deals; each is played from every seat.", "1M"),
)


def lineup(default_strategy: str) -> Decorator:
    """Return the flags that say who plays in a simulation."""
    return combined(
        option(
            "-s --strategy strategies",
            "STRATEGY",
            "NAME[:key=value,...] or a file; repeat for each player.",
            default_strategy,
            multiple=True,
        ),
        option("--players", "N", "Number of players; the last strategy fills the rest.", "2"),
        click.option(
            "--rotate/--no-rotate",
            default=None,
            help="Pass the deal after each hand, or keep the seats."
            "  [default: pass it if the strategies differ]",
        ),
    )
