"""How a report is shown to people. Commands declare it, so that tables and charts know no command."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, NamedTuple

PROVENANCE = ("seed", "rules", "version", "complete")
SHARE = "%"  # the unit of a figure from 0 to 1, which people see as a percentage

Role = Literal[
    "plain",
    "who",  # whose row it is: a series in a chart, or a bar if nothing else varies
    "outcome",  # what happened: the axis of a distribution
    "setting",  # what the row was run with: the axis of a chart, where it varies
    "key",  # names its row, as those three do, but plays no part in a chart
    "noted",  # a note gives it, so only a sweep's table shows it
    "hidden",  # for programs
]


class UnitBy(NamedTuple):
    """A unit that depends on another cell of the row."""

    column: str
    units: Mapping[str, str]


class Column(NamedTuple):
    name: str
    role: Role = "plain"
    unit: str | UnitBy = ""
    about: str = ""  # for the axis of a chart, where the name says too little
    bar: bool = False  # a table draws its size beside it
    decimals: int | None = None  # the most that an exact figure gets, where the usual are too few
    wraps: bool = False  # words that may take several lines
    lead: str | None = None  # goes before its value in a chart's labels, in place of a comma
    title: str = ""  # for people, where the name is jargon
    explanation: str = ""  # a sentence that explains it, under a table
    is_amount: bool = False  # it is a gain or a loss and no rate, even if its unit is SHARE

    @property
    def is_key(self) -> bool:
        return self.role in ("who", "outcome", "setting", "key")

    def unit_in(self, row: Mapping[str, Any]) -> str:
        return (
            self.unit
            if isinstance(self.unit, str)
            else self.unit.units.get(row.get(self.unit.column, ""), "")
        )


class Pivot(NamedTuple):
    """People see `value` alone, with a line for each `down` and a column for each `across`."""

    down: tuple[str, ...]
    across: str  # a column's title, filled in from its rows, as in "{players} players"
    value: str


class PercentileBands(NamedTuple):
    """A chart of percentiles over time. Its table is in `details`, and is not printed."""

    table: str
    x: str
    percentiles: tuple[str, ...]  # columns, lowest first, with the median in the middle
    panel: str  # a panel's title, filled in from its rows, as in "player {player}"
    about: str
    unit: str


class Layout:
    """A report's columns in order; one given as a bare name is plain. A tuple of columns may stand for them all.

    `details` declares any further columns of the report's details. `chart` is the column that `--plot` draws,
    and `subject` ends its title. `bands` is drawn instead, except in a sweep, and so is a `cheat_sheet`: the title of a
    table of moves in the details, which is not printed. `method` names how rows that used no chance were found.
    `arrange` changes the rows for people. `footer` may use the sentences {rules} and {method}. A
    sweep gives `summarize_sweep`
    the rows of cells that differ only in their strategies, and makes notes of what it says.
    """

    def __init__(
        self,
        *columns: "str | Column | tuple[str | Column, ...]",
        details: Iterable[Column] = (),
        chart: str | None = None,
        subject: str = "",
        bands: PercentileBands | None = None,
        cheat_sheet: str | None = None,
        method: str = "exact",
        grid: Pivot | None = None,
        arrange: Callable[[list[dict[str, Any]]], Iterable[dict[str, Any]]] | None = None,
        footer: str = "{rules} {method}",
        summarize_sweep: Callable[[list[dict[str, Any]]], Iterable[str]] | None = None,
    ) -> None:
        flat = [
            each
            for group in columns
            for each in ([group] if isinstance(group, str | Column) else group)
        ]
        listed = list(map(_column, flat))
        self.names = tuple(dict.fromkeys(each.name for each in listed))
        self.declared = {each.name: each for each in (*details, *listed)}
        self.chart, self.subject, self.bands, self.method = chart, subject, bands, method
        self.grid, self.arrange, self.footer = grid, arrange, footer
        self.summarize_sweep, self.cheat_sheet = summarize_sweep, cheat_sheet

    def __getitem__(self, name: str) -> Column:
        return self.declared.get(name) or _column(name)

    def names_with_role(self, role: Role) -> tuple[str, ...]:
        return tuple(name for name in self.names if self[name].role == role)

    def visible_columns(self, names: Iterable[str], rows: list[dict[str, Any]]) -> list[Column]:
        """Those that people need. A method that every row shares is left to the footer."""
        return [
            self[name]
            for name in names
            if self[name].role not in ("hidden", "noted")
            and any(row.get(name) is not None for row in rows)
            and (name != "method" or len({row.get(name) for row in rows}) > 1)
        ]


def _column(given: str | Column) -> Column:
    """A standard error is shown beside its figure, and the provenance in the footer."""
    if isinstance(given, Column):
        return given
    return Column(given, "hidden" if given.endswith("_se") or given in PROVENANCE else "plain")


def share_column(name: str, about: str = "") -> Column:
    return Column(name, unit=SHARE, about=about)


def amount_column(name: str, unit: str, about: str = "") -> Column:
    return Column(name, unit=unit, about=about, is_amount=True)


def prose_column(name: str) -> Column:
    return Column(name, wraps=True)


def subject_columns(*names: str) -> tuple[Column, ...]:
    return tuple(Column(name, "who") for name in names)


def key_columns(*names: str) -> tuple[Column, ...]:
    return tuple(Column(name, "key") for name in names)


def hidden_columns(*names: str) -> tuple[Column, ...]:
    return tuple(Column(name, "hidden") for name in names)


PLAYER_COLUMNS = subject_columns("player", "strategy")
TABLE_SIZE = Column("players", "setting", about="players at the table")
PROBABILITY = Column("probability", unit=SHARE, bar=True)
WIN_SHARE = share_column("win_share", "share of wins")
FREQUENCY_COLUMNS = ("hands", PROBABILITY._replace(decimals=4), share_column("cumulative"))
