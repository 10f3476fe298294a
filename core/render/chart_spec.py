"""What goes where in a report's chart, worked out from the roles of its columns."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from ..layout import Column, Layout, UnitBy, lineup_in_words, seated_strategies
from ..report import Report, Row

MAX_HEAT_MAPS = 6


class ChartSpec(NamedTuple):
    """A chart, described without reference to matplotlib. Columns are given by name."""

    x: tuple[str, ...]  # the columns along the bottom
    y: str  # the column whose values are drawn; empty for percentile bands
    series: tuple[str, ...]  # the columns that distinguish the series
    panels: list[list[Row]]  # the rows of each panel
    about: str  # what the values are, in words
    title: str
    remark: str = ""  # sentences for the end of the caption
    heat_map_y: str = ""  # in a heat map, the setting up the side; each panel then has one series


def chart_spec_of(report: Report) -> ChartSpec:
    """Return the chart that the report's layout asks for."""
    layout = report.layout
    command = report.meta.get("runs", report.meta["command"])  # a batch names what it runs
    game = command.split()[0].capitalize()
    if bands := layout.bands:
        panels = _grouped(report.details[bands.table], bands.panel.format_map)
        title = f"{game}: {bands.about} after each {column_in_words(bands.x)}\n{_subject(report)}"
        return ChartSpec((bands.x,), "", (), panels, bands.about, title.strip())

    y = layout[layout.chart or ""]
    remark = ""
    rows = _without_fillers(report.rows)
    if len(rows) < len(report.rows):
        remark += " Players who are only at the larger tables are not shown."
    # Some cells of a sweep may not report this column.
    rows = [row for row in _without_swept_values(report, rows) if row[y.name] is not None]
    x, series = _x_and_series(layout, rows)

    panels = [rows]
    about = y.about or column_in_words(y.name)
    quantity = layout.chart_title or y.title or column_in_words(y.name)
    if isinstance(y.unit, UnitBy):
        figure_column = y.unit.column
        series = tuple(name for name in series if name != figure_column)
        panels = _panels_by_unit(rows, y, figure_column, x)
        if report.meta.get("swept"):
            panels, unchanged = _changing_panels(panels, y.name, figure_column)
            if unchanged:
                remark += f" Unchanged: {', '.join(unchanged)}."
        is_one_figure = len(panels) == 1 and figure_column not in x
        quantity = panels[0][0][figure_column] if is_one_figure else about

    heat_map_y, heat_maps = _heat_maps(layout, panels, x, series)
    axes = " and ".join([*x, heat_map_y] if heat_map_y else x)
    title = f"{game}: {quantity} by {column_in_words(axes)}"
    if subtitle := _subtitle(layout, rows, x, _subject(report)):
        title += f"\n{subtitle}"
    series = tuple(name for name in series if name != heat_map_y)
    return ChartSpec(x, y.name, series, heat_maps or panels, about, title, remark, heat_map_y)


def column_in_words(name: str) -> str:
    """Return a column's name as it appears in a chart."""
    return name.replace("_", " ")


def series_label(layout: Layout, row: Row, names: Iterable[str]) -> str:
    """Return the label of a series or a tick from some cells, as in "players 3, odds v caller"."""
    label = ""
    for name in names:
        if row[name] is None:
            continue
        column = layout[name]
        is_self_explanatory = isinstance(row[name], str) and column.role != "setting"
        prefix = ", " if is_self_explanatory else f", {column_in_words(name)} "
        label += f"{column.lead or prefix}{row[name]}"
    return label.lstrip(", ")


def _grouped(rows: list[Row], key: Callable[[Row], object]) -> list[list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return list(groups.values())


def _distinct(rows: Iterable[Row], name: str) -> int:
    return len({row.get(name) for row in rows})


def _x_and_series(layout: Layout, rows: list[Row]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the columns that go along the bottom, and those that distinguish the series."""
    settings, subjects, outcomes = (
        tuple(name for name in layout.names_with_role(role) if _distinct(rows, name) > 1)
        for role in ("setting", "who", "outcome")
    )
    if outcomes:
        return outcomes, (*settings, *subjects)
    if settings:
        numeric = [
            name for name in settings if all(isinstance(row[name], int | float) for row in rows)
        ]
        x = max(numeric or settings, key=lambda name: _distinct(rows, name))
        return (x,), tuple(name for name in (*settings, *subjects) if name != x)
    return subjects or layout.names_with_role("who") or layout.names[:1], ()


def _panels_by_unit(
    rows: list[Row], y: Column, figure_column: str, x: Sequence[str]
) -> list[list[Row]]:
    """Return a panel for each unit if the figures are along the bottom, or else for each figure."""
    if figure_column in x:
        return _grouped(rows, y.unit_in)
    return _grouped(rows, lambda row: row[figure_column])


def _changing_panels(
    panels: list[list[Row]], y: str, figure_column: str
) -> tuple[list[list[Row]], list[str]]:
    """Return the panels whose values vary, or all if none does, and the figures left out."""
    changing = [panel for panel in panels if _distinct(panel, y) > 1]
    if not changing:
        return panels, []
    return changing, [panel[0][figure_column] for panel in panels if panel not in changing]


def _heat_maps(
    layout: Layout, panels: list[list[Row]], x: tuple[str, ...], series: tuple[str, ...]
) -> tuple[str, list[list[Row]]]:
    """Return the setting up the side and the rows of each heat map, or nothing if maps do not suit.

    They suit where exactly two settings vary, the maps are few, and each has every cell once.
    """
    settings = [name for name in (*x, *series) if layout[name].role == "setting"]
    if len(settings) != 2 or settings[0] != x[0]:
        return "", []
    others = [name for name in series if name not in settings]
    maps = []
    for panel in panels:
        maps += _grouped(panel, lambda row: series_label(layout, row, others))
    if len(maps) > MAX_HEAT_MAPS:
        return "", []
    every_row = [row for panel in panels for row in panel]
    cell_count = _distinct(every_row, settings[0]) * _distinct(every_row, settings[1])
    for rows in maps:
        cells = {series_label(layout, row, settings) for row in rows}
        if not len(rows) == len(cells) == cell_count:
            return "", []
    return settings[1], maps


def _subject(report: Report) -> str:
    """Return the layout's subject or, if it has none, the line-up, the log or the table size."""
    if report.layout.subject:
        return report.layout.subject
    if strategies := seated_strategies(report.meta):
        return lineup_in_words(strategies)
    options = report.meta["options"]
    if options.get("file"):
        return f"in {os.path.basename(options['file'])}"
    players = options.get("players")
    return f"at a table of {players}" if str(players).isdigit() else ""


def _subtitle(layout: Layout, rows: list[Row], x: Sequence[str], subject: str) -> str:
    """Return the strategies that every row shares, followed by the subject."""
    first = rows[0]
    shared = [
        name
        for name in layout.names_with_role("who")
        if name not in x
        and isinstance(first[name], str)
        and first[name] not in subject
        and _distinct(rows, name) == 1
    ]
    return f"{series_label(layout, first, shared)} {subject}".strip()


def _without_fillers(rows: list[Row]) -> list[Row]:
    """Where table sizes vary, leave out the players who only fill the larger tables."""
    sizes = {row.get("players") for row in rows}
    if "player" not in rows[0] or len(sizes) == 1:
        return rows
    smallest = min(map(int, filter(None, sizes)))

    def is_kept(row: Row) -> bool:
        player = row["player"] or 0
        return player == 1 or (1 < player <= smallest and row.get("hand") != "random")

    return list(filter(is_kept, rows))


def _without_swept_values(report: Report, rows: list[Row]) -> list[Row]:
    """Return the rows with swept values cut from their labels.

    A label such as "threshold:take=4" differs at each point, and would split a line into dots.
    """
    swept = report.meta.get("swept")
    if not swept:
        return rows
    # Each key that a label may have, and the swept column that fills it, as in "bluff={b}".
    placeholders = re.findall(r"(\w+)=\{(\w+)\}", repr(report.meta["plan"]).lower())
    keys_and_columns = [*zip(swept, swept), *placeholders]
    label_columns = (*report.layout.names_with_role("who"), "rules", "lineup")

    def shortened(row: Row) -> Row:
        assignments = (f"{key}={row.get(column)}".lower() for key, column in keys_and_columns)
        pattern = rf"[:, ]({'|'.join(map(re.escape, assignments))})(\.0)?(?=$|[, ])"
        labels = {
            name: re.sub(pattern, "", row[name])
            for name in label_columns
            if isinstance(row.get(name), str)
        }
        return row | labels

    return list(map(shortened, rows))
