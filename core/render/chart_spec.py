"""What goes where in a report's chart, worked out from the roles of its columns."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from ..layout import Layout
from ..report import Report, Row

MAX_MAPS = 6


class ChartSpec(NamedTuple):
    x: tuple[str, ...]
    y: str
    series: tuple[str, ...]  # the columns that tell the series apart
    panels: list[list[Row]]
    about: str
    title: str
    remark: str = ""
    up: str = ""  # in a heat map, the setting that goes up the side; each panel then has one series


def chart_spec_of(report: Report) -> ChartSpec:
    layout, game = (
        report.layout,
        report.meta.get("runs", report.meta["command"]).split()[0].capitalize(),
    )
    if bands := layout.bands:
        panels = _grouped(report.details[bands.table], bands.panel.format_map)
        return ChartSpec(
            (bands.x,),
            "",
            (),
            panels,
            bands.about,
            f"{game}: {bands.about} by {column_in_words(bands.x)}",
        )
    y = layout[layout.chart or ""]
    drawn = _without_fillers(report.rows)
    rows = [
        row for row in _unswept(report, drawn) if row[y.name] is not None
    ]  # a sweep may have several shapes
    x, series = _sides(layout, rows)
    if isinstance(y.unit, str):
        panels = [rows]
    else:  # units stand apart, and in a sweep each figure has its own panel
        by = y.unit.column
        panels = _grouped(rows, y.unit_in if by in x else lambda row: row[by])
        series = tuple(name for name in series if name != by)
    remark = " Players who only fill a table are not drawn." * (len(drawn) < len(report.rows))
    moved = [panel for panel in panels if len({row[y.name] for row in panel}) > 1]
    if report.meta.get("swept") and 0 < len(moved) < len(panels) and not isinstance(y.unit, str):
        remark += f" Unchanged: {', '.join(panel[0][y.unit.column] for panel in panels if panel not in moved)}."
        panels = moved
    up, maps = _heat_maps(layout, panels, x, series)
    about = y.about or column_in_words(y.name)
    titled = y.title or column_in_words(y.name)
    figures = (
        titled
        if isinstance(y.unit, str)
        else about
        if len(panels) > 1 or by in x
        else panels[0][0][by]
    )
    fixed = [
        name
        for name in layout.names_with_role("who")
        if name not in x and isinstance(rows[0][name], str)
    ]
    fixed = [
        name
        for name in fixed
        if len({row[name] for row in rows}) == 1 and rows[0][name] not in layout.subject
    ]
    title = f"{game}: {figures} by {column_in_words(' and '.join(filter(None, [*x, up])))}"
    title += f"\n{series_label(layout, rows[0], fixed)} {layout.subject}".replace(
        "\n ", "\n"
    ).rstrip()
    return ChartSpec(
        x,
        y.name,
        tuple(name for name in series if name != up),
        maps or panels,
        about,
        title,
        remark,
        up,
    )


def column_in_words(name: str) -> str:
    return name.replace("_", " ")


def _heat_maps(
    layout: Layout, panels: list[list[Row]], x: tuple[str, ...], series: tuple[str, ...]
) -> tuple[str, list[list[Row]]]:
    """Where two settings vary: the second, and the rows of each map, if those are few and each has every cell."""
    settings = [name for name in (*x, *series) if layout[name].role == "setting"]
    if len(settings) != 2 or settings[0] != x[0]:
        return "", []
    others = [name for name in series if name not in settings]
    maps = [
        each
        for panel in panels
        for each in _grouped(panel, lambda row: series_label(layout, row, others))
    ]
    across, up = (len({row[name] for panel in panels for row in panel}) for name in settings)
    is_whole = all(
        len(each) == len({series_label(layout, row, settings) for row in each}) == across * up
        for each in maps
    )
    return (settings[1], maps) if is_whole and len(maps) <= MAX_MAPS else ("", [])


def series_label(layout: Layout, row: Row, names: Iterable[str]) -> str:
    """Names a series or a place on an axis, as in "players 3, odds v caller"."""

    def lead(name: str) -> str:
        speaks_for_itself = isinstance(row[name], str) and layout[name].role != "setting"
        return layout[name].lead or (", " if speaks_for_itself else f", {column_in_words(name)} ")

    return "".join(f"{lead(name)}{row[name]}" for name in names if row[name] is not None).lstrip(
        ", "
    )


def _grouped(rows: list[Row], key: Callable[[Row], object]) -> list[list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return list(groups.values())


def _sides(layout: Layout, rows: list[Row]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The columns that go along the bottom, and those that tell the series apart."""

    def values(name: str) -> int:
        return len({row.get(name) for row in rows})

    settings, who, outcome = (
        tuple(name for name in layout.names_with_role(role) if values(name) > 1)
        for role in ("setting", "who", "outcome")
    )
    if outcome:
        return outcome, (*settings, *who)
    if settings:
        numeric = [
            name for name in settings if all(isinstance(row[name], int | float) for row in rows)
        ]
        x = max(numeric or settings, key=values)
        return (x,), tuple(name for name in (*settings, *who) if name != x)
    return who or layout.names_with_role("who") or layout.names[:1], ()


def _without_fillers(rows: list[Row]) -> list[Row]:
    """Over several table sizes, leave out the players who only fill the larger ones."""
    if "player" not in rows[0] or len(sizes := {row.get("players") for row in rows}) == 1:
        return rows
    seats = min(map(int, filter(None, sizes)))
    return [
        row
        for row in rows
        if row["player"] == 1 or (1 < (row["player"] or 0) <= seats and row.get("hand") != "random")
    ]


def _unswept(report: Report, rows: list[Row]) -> list[Row]:
    """Names that repeat a swept value, as "threshold:take=4" does, would split each line into dots."""
    if not (swept := report.meta.get("swept")):
        return rows
    filled = [
        *zip(swept, swept),
        *re.findall(r"(\w+)=\{(\w+)\}", repr(report.meta["plan"]).lower()),
    ]

    def bare(row: Row) -> Row:
        parts = "|".join(re.escape(f"{key}={row.get(name)}".lower()) for key, name in filled)
        names = [
            name
            for name in (*report.layout.names_with_role("who"), "rules", "lineup")
            if isinstance(row.get(name), str)
        ]
        return row | {
            name: re.sub(rf"[:, ]({parts})(\.0)?(?=$|[, ])", "", row[name]) for name in names
        }

    return list(map(bare, rows))
