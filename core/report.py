"""The `Report` that every command returns, and helpers that build its columns and rows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from .layout import PROVENANCE as PROVENANCE
from .layout import Column, Layout
from .phrases import counted

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

Row = dict[str, Any]
Progress = Callable[[float], None]  # is called with the share of the work done, from 0 to 1

Z95 = 1.959963984540054  # standard errors in half of a 95% confidence interval


@dataclass(repr=False)
class Report:
    """The rows of a command's CSV, and what people need in order to read them.

    `meta` holds what is needed to run the command again. `details` are further tables, by title,
    and `notes` are remarks in words. `carried` names the columns that come from the user's file.
    `str(report)` is the command's own table, which Jupyter shows as HTML.
    """

    columns: tuple[str, ...]
    meta: dict[str, Any]
    rows: list[Row] = field(default_factory=list)
    details: dict[str, list[Row]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    carried: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        # These control how the report is shown. They are not fields, as they are not results.
        self.layout = Layout(self.columns)
        self.answer = ""  # a sentence to print above the table
        self.brief: dict[str, list[Row]] | None = None  # tables to print in place of `details`
        self.needs_bom = False  # whether a CSV file needs a byte-order mark, to match the input

    def note(self, text: str) -> None:
        """Add a note, unless the report already has it."""
        if text not in self.notes:
            self.notes.append(text)

    def __repr__(self) -> str:
        rows = counted(len(self.rows), "row")
        partial = ", partial" if self.meta.get("complete") is False else ""
        command = self.meta.get("command", "results")
        return f"<Report of {command}: {rows}, {len(self.columns)} columns{partial}>"

    # The renderers are imported on use: they import this module, and most runs need only one.

    def __str__(self) -> str:
        from .render.page import as_text

        return as_text(self)

    def _repr_html_(self) -> str:
        from .render.page import as_notebook_html

        return as_notebook_html(self)

    def to_pandas(self) -> "DataFrame":
        """Return the rows as a data frame with the CSV's columns. It needs the extra `pandas`."""
        from .render.frames import data_frame

        return data_frame(self)

    def plot(self, title: str | None = None, size: tuple[float, float] | None = None) -> "Figure":
        """Return the chart that `--plot` draws, as a matplotlib figure of `size` inches.

        It needs the extra `plot`. Jupyter shows the figure, and its `savefig` writes a file.
        """
        from .render.plots import figure_of, read_size

        return figure_of(self, title, None if size is None else read_size(size, "size"))


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a run. `report` holds what had been finished."""

    def __init__(self, report: Report) -> None:
        super().__init__()
        self.report = report


def report_with_layout(layout: Layout, meta: dict[str, Any]) -> Report:
    """Return an empty report that has the layout's columns."""
    report = Report(layout.names, meta)
    report.layout = layout
    return report


def with_standard_errors(*figures: str | Column) -> tuple[str | Column, ...]:
    """Return the columns, each followed by the column `NAME_se` for its standard error."""
    columns: list[str | Column] = []
    for figure in figures:
        name = figure if isinstance(figure, str) else figure.name
        columns += [figure, f"{name}_se"]
    return tuple(columns)


def method_of(row: Row) -> str:
    """Return how a row was computed. With no `method` cell, a row that has a seed was sampled."""
    return row.get("method") or ("exact" if row.get("seed") is None else "sample")


def frequency_rows(groups: list[tuple[Row, int]], is_ranked: bool = True) -> Iterator[Row]:
    """Yield rows of exact probabilities, given each row's first cells and its number of hands.

    `cumulative` reads as "this row or better", so it is empty unless the rows are ranked.
    """
    total = sum(hands for _, hands in groups)
    so_far = 0
    for cells, hands in groups:
        so_far += hands
        cumulative = so_far / total if is_ranked else None
        yield {**cells, "hands": hands, "probability": hands / total, "cumulative": cumulative}
