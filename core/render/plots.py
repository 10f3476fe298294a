"""The natural chart of a report."""

import math
import os
import re
import textwrap
import warnings
from collections import defaultdict
from importlib.util import find_spec
from typing import Any, NamedTuple

from ..errors import InputError, brief_repr, missing_extra_error
from ..files import atomic_write, check_writable, file_suffix
from ..inputs.validators import number_between
from ..intervals import margin_of_error
from ..layout import SHARE, Layout, PercentileBands
from ..report import Report, Row, method_of
from . import cheat_sheet
from .chart_spec import ChartSpec, chart_spec_of, column_in_words, series_label

MAX_NAMED_SERIES = 32
COLOURS, MARKERS = 10, "os^D"
MAX_TICKS = 45
MAX_BARS_ABREAST = 4
MAX_ERROR_BARS = 100  # along a line; more would hide it
MAX_FIGURES_IN_A_MAP = 120
INCHES = number_between(2, 40)

_UNDATED: dict[str, Any] = {
    "png": None,
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}  # for the same bytes


class Plot(NamedTuple):
    path: str
    title: str | None
    inches: tuple[float, float] | None

    @classmethod
    def of(
        cls, plot: str | None = None, plot_title: str | None = None, plot_size: str | None = None
    ) -> "Plot":
        if plot is None:
            raise InputError("--plot-title and --plot-size go with --plot FILE")
        if file_suffix(plot) not in _UNDATED:
            raise InputError(f"the plot {plot} must end in .png, .svg or .pdf")
        if len(sides := (plot_size or "9x5").lower().split("x")) != 2:
            raise InputError(
                f"--plot-size is a width and a height in inches, such as 9x5, not {brief_repr(plot_size)}"
            )
        width, height = (INCHES.read("each side of --plot-size", side) for side in sides)
        if find_spec("matplotlib") is None:
            raise missing_extra_error("--plot", "plot")
        check_writable(plot)
        return cls(plot, plot_title, (width, height) if plot_size else None)

    def draw(self, report: Report) -> None:
        """The user's own matplotlib settings are for other work, and some of them would spoil or stop this."""
        os.environ.pop("MPLBACKEND", None)
        import matplotlib
        from matplotlib.figure import Figure

        with (
            matplotlib.rc_context(),
            warnings.catch_warnings(action="ignore"),
        ):  # such as of a letter the font lacks
            matplotlib.rcdefaults()
            matplotlib.rcParams.update(
                {"text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": "cardodds"}
            )
            fill, inches = (
                (cheat_sheet.fill, cheat_sheet.PAGE)
                if report.layout.cheat_sheet
                else (_fill, (9, 5))
            )
            figure = Figure(figsize=self.inches or inches, dpi=110, layout="constrained")
            fill(figure, report, self.title)
            with atomic_write(self.path) as file:
                figure.savefig(
                    file, format=file_suffix(self.path), metadata=_UNDATED[file_suffix(self.path)]
                )


def _draw_panel(axes: Any, rows: list[Row], layout: Layout, chart: ChartSpec) -> dict[str, Any]:
    """Returns what it drew for each series, by name."""
    y = layout[chart.y]
    scale = 100 if y.unit_in(rows[0]) == SHARE else 1
    first = layout[chart.x[0]]
    numeric = (
        len(chart.x) == 1
        and first.role != "who"
        and all(type(row[first.name]) in (int, float) for row in rows)
    )
    ticks = {
        name: place
        for place, name in enumerate(
            dict.fromkeys(series_label(layout, row, chart.x) for row in rows)
        )
    }
    series = defaultdict(list)
    for row in rows:
        x = row[first.name] if numeric else ticks[series_label(layout, row, chart.x)]
        series[series_label(layout, row, chart.series)].append(
            (x, scale * float(row[y.name]), scale * margin_of_error(row, y))
        )
    drawn, are_bars = (
        {},
        (y.bar and len(series) <= MAX_BARS_ABREAST) or (len(series) == 1 and not numeric),
    )
    for number, (name, points) in enumerate(series.items()):
        x, height, error = zip(*sorted(points))
        errors, one_each = (
            error if any(error) else None,
            len(set(x)) == len(x),
        )  # a holding may have several hands
        if are_bars and one_each:
            width = 0.8 / len(series)
            places = [each + width * (number - (len(series) - 1) / 2) for each in x]
            drawn[name] = axes.bar(places, height, width, yerr=errors, error_kw={"elinewidth": 1})
        elif numeric and one_each and errors and len(x) > MAX_ERROR_BARS:
            [drawn[name]] = axes.plot(x, height, linewidth=1)
            edges = (
                [middle + side * half for middle, half in zip(height, error)] for side in (-1, 1)
            )
            axes.fill_between(x, *edges, color=drawn[name].get_color(), alpha=0.15, linewidth=0)
        else:
            style = MARKERS[number // COLOURS % len(MARKERS)] + "-" * (
                one_each and bool(chart.series or numeric)
            )
            look = (
                {"drawstyle": "steps-mid", "markersize": 0}
                if y.bar and one_each
                else {"markersize": 4, "capsize": 3}
            )
            drawn[name] = axes.errorbar(x, height, yerr=errors, fmt=style, **look)
    if numeric:
        axes.xaxis.get_major_locator().set_params(
            integer=all(isinstance(row[first.name], int) for row in rows)
        )
    else:
        shown, tilted = list(ticks)[:: -(-len(ticks) // MAX_TICKS)], sum(map(len, ticks)) > 70
        axes.set_xticks(
            [ticks[name] for name in shown],
            shown,
            rotation=45 * tilted,
            ha="right" if tilted else "center",
        )
    axes.set(xlabel=_axis_name(layout, *chart.x), ylabel=_figure_name(rows[0], layout, chart))
    axes.grid(axis="y", alpha=0.3)
    return drawn


def _axis_name(layout: Layout, *names: str) -> str:
    return ", ".join(layout[name].about or column_in_words(name) for name in names)


def _figure_name(row: Row, layout: Layout, chart: ChartSpec) -> str:
    y = layout[chart.y]
    named: str = (
        row[y.unit.column]
        if not isinstance(y.unit, str) and y.unit.column not in chart.x
        else chart.about
    )
    return named + (f" ({unit})" if (unit := y.unit_in(row)) not in ("", named) else "")


def _in_order(values: list[Any]) -> list[Any]:
    return (
        sorted(set(values)) if {*map(type, values)} <= {int, float} else list(dict.fromkeys(values))
    )


def _draw_map(axes: Any, rows: list[Row], layout: Layout, chart: ChartSpec) -> dict[str, Any]:
    """Maps of one figure share their colours, and gains and losses get two that meet at 0."""
    scale = 100 if layout[chart.y].unit_in(rows[0]) == SHARE else 1
    across, up = (_in_order([row[name] for row in rows]) for name in (chart.x[0], chart.up))
    cells = {
        (across.index(row[chart.x[0]]), up.index(row[chart.up])): scale * float(row[chart.y])
        for row in rows
    }
    name = _figure_name(rows[0], layout, chart)
    alike = [panel for panel in chart.panels if _figure_name(panel[0], layout, chart) == name]
    low, high = (
        scale * float(end(row[chart.y] for panel in alike for row in panel)) for end in (min, max)
    )
    cmap, low, high = (
        ("RdBu", min(low, -high), max(high, -low)) if low < 0 < high else ("Blues", low, high)
    )
    grid = [[cells[x, y] for x in range(len(across))] for y in range(len(up))]
    image = axes.imshow(grid, origin="lower", aspect="auto", cmap=cmap, vmin=low, vmax=high)
    if rows is alike[-1]:
        maps = [each for each in axes.figure.axes if each.images]
        beside = [each for each, panel in zip(maps, chart.panels) if panel in alike]
        name = textwrap.fill(name, 45 if len(chart.panels) <= 3 or len(alike) > 3 else 22)
        axes.figure.colorbar(image, ax=beside, label=name).outline.set_visible(False)
    decimals = max(0, 2 - math.floor(math.log10(max(high, -low) or 1)))
    for place, value in (
        cells.items() if len(cells) * len(chart.panels) <= MAX_FIGURES_IN_A_MAP else ()
    ):
        ink = "white" if sum(image.to_rgba(value)[:3]) < 1.6 else "black"
        axes.text(
            *place, f"{value:z,.{decimals}f}", ha="center", va="center", color=ink, fontsize="small"
        )
    for axis, values in ((axes.xaxis, across), (axes.yaxis, up)):
        places = range(0, len(values), -(-len(values) // 12))
        axis.set_ticks(places, [str(values[place]) for place in places])
    error = max(scale * margin_of_error(row, layout[chart.y]) for row in rows)
    told = [series_label(layout, rows[0], chart.series), f"each within ± {error:.2g}" * bool(error)]
    axes.set_title(
        "\n".join(filter(None, told)), fontsize="medium" if len(chart.panels) <= 3 else "small"
    )
    axes.set(xlabel=_axis_name(layout, chart.x[0]), ylabel=_axis_name(layout, chart.up))
    return {}


def _draw_bands(axes: Any, rows: list[Row], bands: PercentileBands) -> dict[str, Any]:
    x, *lines = ([row[name] for row in rows] for name in (bands.x, *bands.percentiles))
    names, middle = [name.replace("_", " ") for name in bands.percentiles], len(lines) // 2
    drawn = {
        f"{names[low]} to {names[-1 - low]}": axes.fill_between(
            x, lines[low], lines[-1 - low], color="C0", alpha=0.2 + 0.2 * low, linewidth=0
        )
        for low in range(middle)
    }
    axes.set(xlabel=bands.x.replace("_", " "), ylabel=f"{bands.about} ({bands.unit})")
    axes.grid(axis="y", alpha=0.3)
    axes.set_title(bands.panel.format_map(rows[0]), fontsize="medium")
    return drawn | {names[middle]: axes.plot(x, lines[middle], color="C0")[0]}


def _caption(report: Report, chart: ChartSpec) -> str:
    swept = rf" ({'|'.join(map(re.escape, report.meta.get('swept', ())))})=\S+"  # the chart itself shows those
    rules = list(
        {
            re.sub(swept, "", each): 0
            for each in report.meta.get("cell_rules") or [report.meta["rules"]]
        }
    )
    if "sample" in map(method_of, report.rows):
        bars = (
            "; ± is a 95% interval"
            if chart.up
            else "; error bars are 95% intervals" * (not report.layout.bands)
        )
        method = f"Sampled with seed {report.meta.get('seed', 'as swept')}{bars}."
    else:
        method = f"Method: {report.layout.method}."
    partial = " Partial results." if report.meta.get("complete") is False else ""
    return f"Rules: {'; '.join(rules[:3])}{'; and others' * (len(rules) > 3)}. {method}{partial}"


def _fill(figure: Any, report: Report, title: str | None) -> None:
    chart, bands = chart_spec_of(report), report.layout.bands
    draw = _draw_map if chart.up else _draw_panel
    across, remark, width = (
        min(len(chart.panels), 2 if len(chart.panels) == 4 else 3),
        chart.remark,
        figure.get_figwidth(),
    )
    series: dict[str, Any] = {}
    for place, panel in enumerate(chart.panels, 1):
        axes = figure.add_subplot(-(-len(chart.panels) // across), across, place)
        series |= (
            _draw_bands(axes, panel, bands) if bands else draw(axes, panel, report.layout, chart)
        )
        axes.set_xlabel(textwrap.fill(axes.get_xlabel(), int(9 * width / across)))
        axes.set_ylabel(
            textwrap.fill(
                axes.get_ylabel(), int(10 * axes.get_position().height * figure.get_figheight())
            )
        )
        axes.set_axisbelow(True)
        axes.spines[["top", "right"]].set_visible(False)
        if bands and place > 1:
            axes.sharey(figure.axes[0])
    if 1 < len(series) <= MAX_NAMED_SERIES:
        size = "small" if len(series) < 25 else "x-small"
        legend = figure.legend(
            series.values(),
            "." * len(series),
            loc="outside right center",
            fontsize=size,
            frameon=False,
        )
        for text, name in zip(legend.get_texts(), series):
            text.set_text(
                name
            )  # only now, as matplotlib drops a name that starts with an underscore
    elif len(series) > MAX_NAMED_SERIES:
        remark += f" Its {len(series)} lines are too many to name."
    lines = (chart.title if title is None else title).split("\n")
    figure.suptitle("\n".join(textwrap.fill(line, int(10 * width)) for line in lines))
    figure.supxlabel(
        textwrap.fill(_caption(report, chart) + remark, int(14 * width)),
        fontsize="small",
        color="dimgray",
    )
