"""What every command returns."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

Row = dict[str, Any]
Progress = Callable[[float], None]  # is told the share done

PROVENANCE = ("seed", "rules", "version", "complete")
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

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a run. `report` holds what had been finished."""

    def __init__(self, report: Report) -> None:
        super().__init__()
        self.report = report


def with_errors(*names: str) -> tuple[str, ...]:
    return tuple(column for name in names for column in (name, f"{name}_se"))


def frequency_rows(groups: list[tuple[Row, int]]) -> Iterator[Row]:
    """Rows of exact odds, from the first cells of each row and its number of hands."""
    total, so_far = sum(hands for _, hands in groups), 0
    for cells, hands in groups:
        so_far += hands
        yield {**cells, "hands": hands, "probability": hands / total, "cumulative": so_far / total}
