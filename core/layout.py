"""How a report is shown to people.

Each command declares a `Layout`, so the code that draws tables and charts knows no command.
"""

from collections.abc import Callable, Iterable, Mapping
from itertools import groupby
from typing import Any, Literal, NamedTuple

PROVENANCE = ("seed", "rules", "version", "complete")  # columns that say how a row was obtained
SHARE = "%"  # the unit of a figure from 0 to 1, which is shown as a percentage
DEALT = "probability of the dealt hand"  # the title of a chart of a game's plain odds

Role = Literal[
    "plain",
    "who",  # whose row it is: a series in a chart, or a bar if nothing else varies
    "outcome",  # what happened: the axis of a distribution
    "setting",  # what the row was run with: the axis of a chart, where it varies
    "key",  # identifies its row, as the three above do, but is not used in a chart
    "noted",  # a note states it, so only a sweep's table shows it
    "hidden",  # only in CSV and JSON
]

_Rows = list[dict[str, Any]]


class UnitBy(NamedTuple):
    """A unit that depends on another cell of the row. `units` is keyed by that cell's value."""

    column: str
    units: Mapping[str, str]


class Column(NamedTuple):
    """A column of a report. `name` is its key in each row, and its heading in CSV."""

    name: str
    role: Role = "plain"
    unit: str | UnitBy = ""
    about: str = ""  # the label of a chart's axis, where the name says too little
    bar: bool = False  # whether a text table draws a bar for each value
    decimals: int | None = None  # the most that an exact figure gets, if the default is too few
    wraps: bool = False  # whether its text may take several lines
    lead: str | None = None  # goes before its value in a chart's labels, in place of a comma
    title: str = ""  # its heading in a table, where the name is jargon
    explanation: str = ""  # a sentence that explains it, under a table
    is_amount: bool = False  # whether it is a gain or a loss, and so not a rate even as a SHARE

    @property
    def is_key(self) -> bool:
        """Whether the column helps to identify its row."""
        return self.role in ("who", "outcome", "setting", "key")

    def unit_in(self, row: Mapping[str, Any]) -> str:
        """Return the unit of this column's cell in a row, or "" if it has none."""
        if isinstance(self.unit, str):
            return self.unit
        return self.unit.units.get(row.get(self.unit.column, ""), "")


class Pivot(NamedTuple):
    """A pivot table of the column `value`, which is shown in place of the rows."""

    down: tuple[str, ...]  # the columns that identify a line of the table
    across: str  # a template for each column's title, as in "{players} players"
    value: str


class PercentileBands(NamedTuple):
    """A chart of percentiles over time."""

    table: str  # the title of its rows in the report's details, which are not printed
    x: str  # the column along the bottom
    percentiles: tuple[str, ...]  # columns, lowest first, with the median in the middle
    panel: str  # a template for each panel's title, as in "player {player}"
    about: str  # what the percentiles are of
    unit: str


class Layout:
    """A report's columns in order, and how its tables and chart are drawn.

    A column may be given as a bare name, and several may be given as a tuple. The options are:

    - `details`: any further columns that the report's details have.
    - `chart`: the column that `--plot` draws. `chart_title` says what it shows, where the
      column's name does not, and `subject` ends the title.
    - `bands`: a chart that is drawn instead, except in a sweep.
    - `cheat_sheet`: the title of a table of moves in the details, which is drawn instead of a
      chart and is not printed.
    - `method`: how the rows that were not sampled were computed.
    - `grid`: a pivot table to print instead of the rows.
    - `arrange`: selects or rewrites the rows before they are printed.
    - `footer`: a template, which may use the sentences {rules} and {method}.
    - `summarize_sweep`: returns notes on the rows of a sweep's cells that differ only in their
      strategies.
    """

    def __init__(
        self,
        *columns: str | Column | tuple[str | Column, ...],
        details: Iterable[Column] = (),
        chart: str | None = None,
        chart_title: str = "",
        subject: str = "",
        bands: PercentileBands | None = None,
        cheat_sheet: str | None = None,
        method: str = "exact",
        grid: Pivot | None = None,
        arrange: Callable[[_Rows], Iterable[dict[str, Any]]] | None = None,
        footer: str = "{rules} {method}",
        summarize_sweep: Callable[[_Rows], Iterable[str]] | None = None,
    ) -> None:
        listed: list[Column] = []
        for given in columns:
            group = [given] if isinstance(given, str | Column) else given
            listed += map(_as_column, group)
        self.names = tuple(dict.fromkeys(column.name for column in listed))
        self.declared = {column.name: column for column in (*details, *listed)}
        self.chart = chart
        self.chart_title = chart_title
        self.subject = subject
        self.bands = bands
        self.cheat_sheet = cheat_sheet
        self.method = method
        self.grid = grid
        self.arrange = arrange
        self.footer = footer
        self.summarize_sweep = summarize_sweep

    def __getitem__(self, name: str) -> Column:
        return self.declared.get(name) or _as_column(name)

    def names_with_role(self, role: Role) -> tuple[str, ...]:
        """Return the names of the main table's columns that have a role, in order."""
        return tuple(name for name in self.names if self[name].role == role)

    def visible_columns(self, names: Iterable[str], rows: _Rows) -> list[Column]:
        """Return the columns that a table of these rows shows.

        An empty column is left out, and a method that every row shares is left to the footer.
        """
        visible = []
        for name in names:
            is_empty = all(row.get(name) is None for row in rows)
            is_in_footer = name == "method" and len({row.get(name) for row in rows}) == 1
            if self[name].role not in ("hidden", "noted") and not is_empty and not is_in_footer:
                visible.append(self[name])
        return visible


def _as_column(given: str | Column) -> Column:
    """Return a bare name as a column.

    A standard error is hidden, as it is shown beside its figure. So is the provenance, which is
    shown in the footer.
    """
    if isinstance(given, Column):
        return given
    return Column(given, "hidden" if given.endswith("_se") or given in PROVENANCE else "plain")


def seated_strategies(meta: Mapping[str, Any]) -> tuple[str, ...]:
    """Return each player's strategy if `meta` is of a simulation, and otherwise nothing."""
    if not meta["command"].endswith(" simulate"):
        return ()
    return tuple(meta["options"]["strategies"])


def lineup_in_words(strategies: Iterable[str]) -> str:
    """Return the players' strategies in brief, with a count before each that is repeated."""
    phrases = []
    for strategy, neighbours in groupby(strategies):
        count = len(list(neighbours))
        phrases.append(f"{count} × {strategy}" if count > 1 else strategy)
    return " v ".join(phrases)


def share_column(name: str, about: str = "") -> Column:
    """Return a column of probabilities or rates, which are shown as percentages."""
    return Column(name, unit=SHARE, about=about)


def amount_column(name: str, unit: str, about: str = "") -> Column:
    """Return a column of amounts in a unit, such as chips or points."""
    return Column(name, unit=unit, about=about, is_amount=True)


def prose_column(name: str) -> Column:
    """Return a column of sentences, which wrap to fit the table."""
    return Column(name, wraps=True)


def subject_columns(*names: str) -> tuple[Column, ...]:
    """Return columns that say whose row it is."""
    return tuple(Column(name, "who") for name in names)


def key_columns(*names: str) -> tuple[Column, ...]:
    """Return columns that identify a row, and are repeated if a wide table is split."""
    return tuple(Column(name, "key") for name in names)


def hidden_columns(*names: str) -> tuple[Column, ...]:
    """Return columns that appear only in CSV and JSON."""
    return tuple(Column(name, "hidden") for name in names)


PLAYER_COLUMNS = subject_columns("player", "strategy")
TABLE_SIZE = Column("players", "setting", about="players at the table")
PROBABILITY = Column("probability", unit=SHARE, bar=True)
WIN_SHARE = share_column("win_share", "share of wins")
FREQUENCY_COLUMNS = ("hands", PROBABILITY._replace(decimals=4), share_column("cumulative"))
