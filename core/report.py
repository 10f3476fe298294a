"""What every command returns."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from .layout import PROVENANCE as PROVENANCE
from .layout import Column, Layout

Row = dict[str, Any]
Progress = Callable[[float], None]  # is told the share done

Z95 = 1.959963984540054  # standard errors in half a 95% interval


@dataclass
class Report:
    """The rows of a command's CSV, and what people need to read them.

    `meta` holds what is needed to run the command again. `details` are further tables, by title,
    and `notes` are remarks in words.
    """

    columns: tuple[str, ...]
    meta: dict[str, Any]
    rows: list[Row] = field(default_factory=list)
    details: dict[str, list[Row]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    carried: tuple[str, ...] = ()  # the columns that come from the user's own file

    def __post_init__(self) -> None:
        self.layout = Layout(
            self.columns
        )  # for showing it; not a field, as it is no part of the results
        self.answer = ""  # people read it first
        self.brief: dict[str, list[Row]] | None = (
            None  # people see these tables in place of the details
        )

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a run. `report` holds what had been finished."""

    def __init__(self, report: Report) -> None:
        super().__init__()
        self.report = report


def report_with_layout(layout: Layout, meta: dict[str, Any]) -> Report:
    report = Report(layout.names, meta)
    report.layout = layout
    return report


def with_standard_errors(*figures: str | Column) -> tuple[str | Column, ...]:
    return tuple(
        each for one in figures for each in (one, f"{one if isinstance(one, str) else one.name}_se")
    )


def method_of(row: Row) -> str:
    return row.get("method") or ("exact" if row.get("seed") is None else "sample")


def frequency_rows(groups: list[tuple[Row, int]]) -> Iterator[Row]:
    """Rows of exact odds, from the first cells of each row and its number of hands."""
    total, so_far = sum(hands for _, hands in groups), 0
    for cells, hands in groups:
        so_far += hands
        yield {**cells, "hands": hands, "probability": hands / total, "cumulative": so_far / total}
