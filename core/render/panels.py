"""Drawing one panel of a chart on matplotlib axes: bars or lines, a heat map, or percentile bands.

Functions that draw series return their matplotlib artists by label, for the legend.
"""

import math
import re
import textwrap
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from ..intervals import margin_of_error
from ..layout import SHARE, Column, Layout, PercentileBands, UnitBy
from ..report import Row
from .chart_spec import ChartSpec, column_in_words, series_label

MAX_TICKS = 45
MAX_HEAT_MAP_TICKS = 12
MAX_UPRIGHT_TICK_TEXT = 70  # characters in all; longer labels are tilted
MAX_BARS_ABREAST = 4  # along a numeric axis
MAX_GROUPED_BARS = 80  # in all, over categories; more are drawn as points
MAX_ERROR_BARS = 100  # along a line; more would hide it
MAX_HEAT_MAP_LABELS = 120  # cells with their value written in, over all the maps
MAX_PANELS_ACROSS = 3

_COLOURS = 10  # in matplotlib's cycle; when they repeat, the marker changes
_MARKERS = "os^D"

Artists = dict[str, Any]


class _Series(NamedTuple):
    """Points in order of x. A share has been scaled to a percentage."""

    x: Sequence[float]
    y: Sequence[float]
    margins: Sequence[float] | None  # half of each 95% interval; None if all values are exact

    @property
    def is_function(self) -> bool:
        """Whether each x has one point. A holding, say, may have several hands."""
        return len(set(self.x)) == len(self.x)


def draw_series(axes: Any, rows: list[Row], layout: Layout, chart: ChartSpec) -> Artists:
    """Draw each series as bars, a line or points."""
    y = layout[chart.y]
    x_column = layout[chart.x[0]]
    is_numeric = (
        len(chart.x) == 1
        and x_column.role != "who"
        and x_column.name != "seed"
        and all(type(row[x_column.name]) in (int, float) for row in rows)
    )
    if is_numeric:
        positions = [row[x_column.name] for row in rows]
    else:
        labels = [series_label(layout, row, chart.x) for row in rows]
        ticks = {label: index for index, label in enumerate(dict.fromkeys(labels))}
        positions = [ticks[label] for label in labels]

    all_series = _collect_series(rows, positions, layout, chart)
    count = len(all_series)
    if is_numeric:
        use_bars = y.bar and count <= MAX_BARS_ABREAST
    else:
        use_bars = count == 1 or len(rows) <= MAX_GROUPED_BARS
    artists = {}
    for index, (label, series) in enumerate(all_series.items()):
        # A line says that there are values between its points, so it never joins categories.
        is_line = series.is_function and is_numeric
        is_dense = series.margins is not None and len(series.x) > MAX_ERROR_BARS
        if series.is_function and use_bars and count <= _COLOURS:
            artists[label] = _draw_bars(axes, series, index, count)
        elif is_line and is_dense:
            artists[label] = _draw_line_with_band(axes, series)
        else:
            artists[label] = _draw_points(axes, series, index, is_line, _steps(y))

    values = [row[chart.y] for row in rows]
    if min(values) < 0 < max(values):
        axes.axhline(0, color="dimgray", linewidth=0.8)
    if is_numeric:
        are_integers = all(isinstance(position, int) for position in positions)
        axes.xaxis.get_major_locator().set_params(integer=are_integers)
    else:
        _label_categories(axes, list(ticks))
    axes.set(xlabel=_axis_label(layout, *chart.x), ylabel=_value_label(rows[0], layout, chart))
    axes.grid(axis="y", alpha=0.3)
    return artists


def _collect_series(
    rows: list[Row], positions: list[float], layout: Layout, chart: ChartSpec
) -> dict[str, _Series]:
    column = layout[chart.y]
    scale = _scale(column, rows[0])
    points = defaultdict(list)
    for row, position in zip(rows, positions):
        point = (position, scale * float(row[chart.y]), scale * margin_of_error(row, column))
        points[series_label(layout, row, chart.series)].append(point)
    all_series = {}
    for label, unsorted in points.items():
        x, y, margins = zip(*sorted(unsorted))
        all_series[label] = _Series(x, y, margins if any(margins) else None)
    return all_series


def _draw_bars(axes: Any, series: _Series, index: int, count: int) -> Any:
    width = 0.8 / count
    offset = width * (index - (count - 1) / 2)
    centres = [x + offset for x in series.x]
    return axes.bar(centres, series.y, width, yerr=series.margins, error_kw={"elinewidth": 1})


def _draw_line_with_band(axes: Any, series: _Series) -> Any:
    [line] = axes.plot(series.x, series.y, linewidth=1)
    lower = [y - margin for y, margin in zip(series.y, series.margins or ())]
    upper = [y + margin for y, margin in zip(series.y, series.margins or ())]
    axes.fill_between(series.x, lower, upper, color=line.get_color(), alpha=0.15, linewidth=0)
    return line


def _steps(column: Column) -> str | None:
    """Return matplotlib's style for a distribution's line, which is flat between its outcomes."""
    if column.bar:
        return "steps-mid"
    return "steps-post" if column.name == "cumulative" else None


def _draw_points(axes: Any, series: _Series, index: int, is_joined: bool, steps: str | None) -> Any:
    marker = _MARKERS[index // _COLOURS % len(_MARKERS)]
    style: dict[str, Any] = {"fmt": f"{marker}-" if is_joined else marker}
    if is_joined and steps:
        style |= {"drawstyle": steps, "markersize": 0}
    else:
        style |= {"markersize": 4, "capsize": 3}
    return axes.errorbar(series.x, series.y, yerr=series.margins, **style)


def _label_categories(axes: Any, labels: list[str]) -> None:
    positions = _thinned(len(labels), MAX_TICKS)
    shown = [labels[position] for position in positions]
    if sum(map(len, labels)) > MAX_UPRIGHT_TICK_TEXT:
        axes.set_xticks(positions, shown, rotation=45, ha="right")
    else:
        axes.set_xticks(positions, shown)


def draw_heat_map(axes: Any, rows: list[Row], layout: Layout, chart: ChartSpec) -> None:
    """Draw one of the chart's panels as a heat map. Maps of the same figure share a colour bar."""
    scale = _scale(layout[chart.y], rows[0])
    x_name = chart.x[0]
    x_values = _in_order([row[x_name] for row in rows])
    y_values = _in_order([row[chart.heat_map_y] for row in rows])
    values = {(row[x_name], row[chart.heat_map_y]): scale * float(row[chart.y]) for row in rows}
    grid = [[values[x, y] for x in x_values] for y in y_values]

    label = _value_label(rows[0], layout, chart)
    alike = [panel for panel in chart.panels if _value_label(panel[0], layout, chart) == label]
    colours = _colour_scale([scale * float(row[chart.y]) for panel in alike for row in panel])
    image = axes.imshow(grid, origin="lower", aspect="auto", **colours)
    if rows is alike[-1]:
        _add_colour_bar(image, label, chart.panels, alike)
    if len(values) * len(chart.panels) <= MAX_HEAT_MAP_LABELS:
        _write_values(image, grid)

    for axis, ticks in ((axes.xaxis, x_values), (axes.yaxis, y_values)):
        positions = _thinned(len(ticks), MAX_HEAT_MAP_TICKS)
        axis.set_ticks(positions, [str(ticks[position]) for position in positions])
    title = series_label(layout, rows[0], chart.series)
    if margin := scale * max(margin_of_error(row, layout[chart.y]) for row in rows):
        title += f"\nmargin of error up to ± {margin:.2g}"
    is_one_row = len(chart.panels) <= MAX_PANELS_ACROSS
    axes.set_title(title.strip(), fontsize="medium" if is_one_row else "small")
    if len(chart.panels) == 1:
        axes.set(xlabel=_axis_label(layout, x_name), ylabel=_axis_label(layout, chart.heat_map_y))
    else:  # there is no room to explain the settings on every map
        axes.set(xlabel=column_in_words(x_name), ylabel=column_in_words(chart.heat_map_y))


def _in_order(values: list[Any]) -> list[Any]:
    """Return the distinct values: sorted if they are numbers, and otherwise as they first come."""
    if all(type(value) in (int, float) for value in values):
        return sorted(set(values))
    return list(dict.fromkeys(values))


def _colour_scale(values: list[float]) -> dict[str, Any]:
    """Return arguments for `imshow`. Gains and losses get two colours, which meet at 0."""
    low = min(values)
    high = max(values)
    if low < 0 < high:
        extent = max(high, -low)
        return {"cmap": "RdBu", "vmin": -extent, "vmax": extent}
    return {"cmap": "Blues", "vmin": low, "vmax": high}


def _add_colour_bar(
    image: Any, label: str, panels: list[list[Row]], alike: list[list[Row]]
) -> None:
    """Put one colour bar beside the maps of `alike`, which have all been drawn."""
    figure = image.axes.figure
    maps = [axes for axes in figure.axes if axes.images]
    beside = [axes for axes, panel in zip(maps, panels) if panel in alike]
    is_full_height = len(panels) <= MAX_PANELS_ACROSS or len(alike) > MAX_PANELS_ACROSS
    label = textwrap.fill(label, 45 if is_full_height else 22)
    figure.colorbar(image, ax=beside, label=label).outline.set_visible(False)


def _write_values(image: Any, grid: list[list[float]]) -> None:
    """Write each cell's value in it, with three digits of the largest."""
    largest = max(map(abs, image.get_clim())) or 1
    decimals = max(0, 2 - math.floor(math.log10(largest)))
    for y, line in enumerate(grid):
        for x, value in enumerate(line):
            is_dark = sum(image.to_rgba(value)[:3]) < 1.6
            colour = "white" if is_dark else "black"
            text = f"{value:z,.{decimals}f}"
            image.axes.text(x, y, text, ha="center", va="center", color=colour, fontsize="small")


def draw_bands(axes: Any, rows: list[Row], bands: PercentileBands) -> Artists:
    """Draw the median as a line, inside a band for each pair of percentiles."""
    x = [row[bands.x] for row in rows]
    lines = [[row[name] for row in rows] for name in bands.percentiles]
    median = len(lines) // 2
    artists = {}
    for low in range(median):
        high = len(lines) - 1 - low
        label = _band_label(bands.percentiles[low], bands.percentiles[high])
        artists[label] = axes.fill_between(
            x, lines[low], lines[high], color="C0", alpha=0.2 + 0.2 * low, linewidth=0
        )
    [artists["median"]] = axes.plot(x, lines[median], color="C0")
    axes.set(xlabel=column_in_words(bands.x), ylabel=f"{bands.about} ({bands.unit})")
    axes.grid(axis="y", alpha=0.3)
    axes.set_title(bands.panel.format_map(rows[0]), fontsize="medium")
    return artists


def _band_label(low: str, high: str) -> str:
    """Return the legend's entry for a band, as in "percentiles 5 to 95" for p05 and p95."""
    label = f"{column_in_words(low)} to {column_in_words(high)}"
    numbers, count = re.subn(r"\bp0?(\d+)\b", r"\1", label)
    return f"percentiles {numbers}" if count else label


def _scale(column: Column, row: Row) -> int:
    return 100 if column.unit_in(row) == SHARE else 1


def _thinned(count: int, most: int) -> range:
    """Return at most `most` evenly spaced positions out of `count`."""
    return range(0, count, math.ceil(count / most))


def _axis_label(layout: Layout, *names: str) -> str:
    return ", ".join(layout[name].about or column_in_words(name) for name in names)


def _value_label(row: Row, layout: Layout, chart: ChartSpec) -> str:
    """Return the name and the unit of the values in the panel that holds this row."""
    y = layout[chart.y]
    name = chart.about
    if isinstance(y.unit, UnitBy) and y.unit.column not in chart.x:
        name = row[y.unit.column]
    unit = y.unit_in(row)
    return name if unit in ("", name) else f"{name} ({unit})"
