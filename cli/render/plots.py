"""The natural chart of a report."""

import textwrap
from collections import defaultdict
from importlib.util import find_spec
from typing import Any

from cardodds import InputError, Report
from cardodds.charts import Axes, chart_of, label
from cardodds.errors import missing_extra
from cardodds.files import check_writable, replacing, suffix
from cardodds.layout import SHARE, Bands, Layout
from cardodds.report import Z95, Row, method_of

MOST_NAMED_SERIES = 32
COLOURS, MARKERS = 10, "os^D"
MOST_TICKS = 45


def check_plot(path: str) -> None:
    if suffix(path) not in ("png", "svg"):
        raise InputError(f"the plot {path} must end in .png or .svg")
    if find_spec("matplotlib") is None:
        raise missing_extra("--plot", "plot")
    check_writable(path)


def _draw_panel(axes: Any, rows: list[Row], layout: Layout, chart: Axes) -> None:
    y = layout[chart.y]
    scale = 100 if y.unit_in(rows[0]) == SHARE else 1
    first = layout[chart.x[0]]
    numeric = len(chart.x) == 1 and first.role != "who" and all(type(row[first.name]) in (int, float) for row in rows)
    ticks = {name: place for place, name in enumerate(dict.fromkeys(label(layout, row, chart.x) for row in rows))}
    series = defaultdict(list)
    for row in rows:
        x = row[first.name] if numeric else ticks[label(layout, row, chart.x)]
        series[label(layout, row, chart.series)].append(
            (x, scale * float(row[y.name]), scale * Z95 * (row.get(f"{y.name}_se") or 0))
        )
    for number, (name, points) in enumerate(series.items()):
        x, height, error = zip(*sorted(points))
        errors, one_each = error if any(error) else None, len(set(x)) == len(x)  # a holding may have several hands
        if len(series) == 1 and one_each and (y.bar or not numeric):
            axes.bar(x, height, yerr=errors, capsize=3)
        else:
            style = MARKERS[number // COLOURS % len(MARKERS)] + "-" * (one_each and bool(chart.series or numeric))
            axes.errorbar(x, height, yerr=errors, fmt=style, markersize=4, capsize=3, label=name)
    if numeric:
        axes.xaxis.get_major_locator().set_params(integer=all(isinstance(row[first.name], int) for row in rows))
    else:
        shown, tilted = list(ticks)[:: -(-len(ticks) // MOST_TICKS)], sum(map(len, ticks)) > 70
        axes.set_xticks(
            [ticks[name] for name in shown], shown, rotation=45 * tilted, ha="right" if tilted else "center"
        )
    named = rows[0][y.unit.column] if not isinstance(y.unit, str) and y.unit.column not in chart.x else chart.about
    axes.set(xlabel=", ".join(chart.x), ylabel=named + (f" ({unit})" if (unit := y.unit_in(rows[0])) else ""))


def _draw_bands(axes: Any, rows: list[Row], bands: Bands) -> None:
    x, *lines = ([row[name] for row in rows] for name in (bands.x, *bands.percentiles))
    names, middle = [name.replace("_", " ") for name in bands.percentiles], len(lines) // 2
    for low in range(middle):
        name = f"{names[low]} to {names[-1 - low]}"
        axes.fill_between(x, lines[low], lines[-1 - low], color="C0", alpha=0.2 + 0.1 * low, linewidth=0, label=name)
    axes.plot(x, lines[middle], color="C0", label=names[middle])
    axes.set(xlabel=bands.x.replace("_", " "), ylabel=f"{bands.about} ({bands.unit})")
    axes.set_title(bands.panel.format_map(rows[0]), fontsize="medium")


def _caption(report: Report) -> str:
    rules = report.meta.get("cell_rules") or [report.meta["rules"]]
    if "sample" in map(method_of, report.rows):
        method = f"Sampled with seed {report.meta.get('seed', 'as swept')}; error bars are 95% intervals."
    else:
        method = f"Method: {report.layout.method}."
    partial = " Partial results." if report.meta.get("complete") is False else ""
    return f"Rules: {'; '.join(rules[:3])}{'; and others' * (len(rules) > 3)}. {method}{partial}"


def draw(report: Report, path: str) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    chart, bands = chart_of(report), report.layout.bands
    with rc_context({"text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": "cardodds"}):
        figure, across = Figure(figsize=(9, 5), dpi=110, layout="constrained"), min(len(chart.panels), 3)
        for place, panel in enumerate(chart.panels, 1):
            axes = figure.add_subplot(-(-len(chart.panels) // across), across, place)
            _draw_bands(axes, panel, bands) if bands else _draw_panel(axes, panel, report.layout, chart)
            axes.grid(axis="y", alpha=0.3)
            axes.set_axisbelow(True)
            axes.spines[["top", "right"]].set_visible(False)
        remark = chart.remark
        if 1 < len((series := axes.get_legend_handles_labels())[0]) <= MOST_NAMED_SERIES:
            size = "small" if len(series[0]) < 25 else "x-small"
            figure.legend(*series, loc="outside right center", fontsize=size, frameon=False)
        elif len(series[0]) > MOST_NAMED_SERIES:
            remark += f" Its {len(series[0])} lines are too many to name."
        figure.suptitle(chart.title)
        figure.supxlabel(textwrap.fill(_caption(report) + remark, 130), fontsize="small", color="dimgray")
        with replacing(path) as file:
            figure.savefig(file, format=suffix(path), metadata={"Date": None} if suffix(path) == "svg" else None)
