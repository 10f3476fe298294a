"""The natural chart of a report."""

import re
import textwrap
from collections import defaultdict
from importlib.util import find_spec
from typing import Any, NamedTuple

from cardodds import InputError, Report
from cardodds.errors import missing_extra
from cardodds.files import check_writable, replacing, suffix
from cardodds.report import Z95, Row

from .cells import is_share

MOST_NAMED_SERIES = 32
COLOURS, MARKERS = 10, "os^D"
MOST_TICKS = 45

_FIGURES = {
    "probability": "probability",
    "equity": "equity",
    "edge": "edge, of the first named over the second",
    "mean_score": "mean score, in points a hand",
    "mean_net": "mean net, in chips a hand",
    "win_share": "share of wins",
    "value": "mean, a hand",
    "loss": "loss, in points a hand",
}
_NAMES = ("strategy", "opponent", "rules")


class Layout(NamedTuple):
    """The columns that go along each axis, and those that tell the series apart."""

    x: tuple[str, ...]
    y: str
    series: tuple[str, ...]


def check_plot(path: str, arguments: dict[str, Any]) -> None:
    if suffix(path) not in ("png", "svg"):
        raise InputError(f"the plot {path} must end in .png or .svg")
    if arguments.get("file") or arguments.get("dry_run"):
        raise InputError("--plot has nothing to draw with --file or --dry-run; leave one out")
    if find_spec("matplotlib") is None:
        raise missing_extra("--plot", "plot")
    check_writable(path)


def check_drawable(report: Report) -> None:
    if "move" in report.columns:
        raise InputError("--plot has no chart for the moves of each holding; leave it out")


def _layout(report: Report, rows: list[Row]) -> Layout:
    def varying(*names: str) -> tuple[str, ...]:
        return tuple(name for name in dict.fromkeys(names) if len({row.get(name) for row in rows}) > 1)

    swept = varying(*report.meta.get("swept", ()))
    y = next(name for name in _FIGURES if name in report.columns)
    who = varying("player", "hand") if y == "equity" else varying("player", "strategy", "opponent")
    if outcome := varying("score", "kind", "points"):
        return Layout(outcome, y, varying(*swept, "players", *(who if y != "equity" else ())))
    if along := varying(*swept, "players"):
        numeric = [name for name in along if all(isinstance(row[name], int | float) for row in rows)]
        x = max(numeric or along, key=lambda name: len({row[name] for row in rows}))
        return Layout((x,), y, tuple(name for name in (*along, *who) if name != x))
    named = tuple(name for name in ("strategy", "opponent") if name in report.columns)
    return Layout(who or named or report.columns[:1], y, ())


def _rows_to_draw(report: Report) -> list[Row]:
    """Over several table sizes, leave out the players who only fill the larger ones."""
    rows = report.rows
    if "player" in report.columns and len({row.get("players") for row in rows}) > 1:
        seats = min(int(row["players"]) for row in rows)
        rows = [
            row
            for row in rows
            if row["player"] == 1 or (1 < (row["player"] or 0) <= seats and row.get("hand") != "random")
        ]
    if swept := report.meta.get("swept"):  # names that repeat a swept value would split each line into dots
        filled = [*zip(swept, swept), *re.findall(r"(\w+)=\{(\w+)\}", repr(report.meta["plan"]).lower())]
        rows = [row | {name: _unswept(row, name, filled) for name in _NAMES if row.get(name)} for row in rows]
    return rows


def _unswept(row: Row, name: str, filled: list[tuple[str, str]]) -> str:
    """`filled` pairs each key with the swept name that gives its value."""
    parts = "|".join(re.escape(f"{key}={row.get(swept)}".lower()) for key, swept in filled)
    return re.sub(rf"[:, ]({parts})(\.0)?(?=$|[, ])", "", row[name])


def _name(row: Row, names: tuple[str, ...]) -> str:
    if "opponent" in names:
        return " v ".join(str(row[name]) for name in names)
    bare = ("kind", "points", "hand", "figure", "lineup", *_NAMES)
    joint = " " if names == ("kind", "points") else ", "
    return joint.join(str(row[name]) if name in bare else f"{name} {row[name]}" for name in names)


def _draw_panel(axes: Any, rows: list[Row], layout: Layout, measure: str) -> None:
    scale = 100 if is_share(layout.y, rows[0]) else 1
    numeric = (
        len(layout.x) == 1 and layout.x != ("player",) and all(type(row[layout.x[0]]) in (int, float) for row in rows)
    )
    ticks = {label: place for place, label in enumerate(dict.fromkeys(_name(row, layout.x) for row in rows))}
    series = defaultdict(list)
    for row in rows:
        x = row[layout.x[0]] if numeric else ticks[_name(row, layout.x)]
        series[_name(row, layout.series)].append(
            (x, scale * float(row[layout.y]), scale * Z95 * (row.get(f"{layout.y}_se") or 0))
        )
    for number, (label, points) in enumerate(series.items()):
        x, y, error = zip(*sorted(points))
        errors, one_each = error if any(error) else None, len(set(x)) == len(x)  # a holding may have several hands
        if len(series) == 1 and one_each and (layout.y == "probability" or (not numeric and layout.y != "mean_score")):
            axes.bar(x, y, yerr=errors, capsize=3)
        else:
            style = MARKERS[number // COLOURS % len(MARKERS)] + "-" * (one_each and bool(layout.series or numeric))
            axes.errorbar(x, y, yerr=errors, fmt=style, markersize=4, capsize=3, label=label)
    if numeric:
        axes.xaxis.get_major_locator().set_params(integer=all(isinstance(row[layout.x[0]], int) for row in rows))
    else:
        shown, tilted = list(ticks)[:: -(-len(ticks) // MOST_TICKS)], sum(map(len, ticks)) > 70
        axes.set_xticks(
            [ticks[label] for label in shown], shown, rotation=45 * tilted, ha="right" if tilted else "center"
        )
    title = ("figure" not in layout.x and rows[0].get("figure")) or measure
    axes.set(xlabel=", ".join(layout.x), ylabel=title + " (%)" * (scale > 1))
    axes.grid(axis="y", alpha=0.3)
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)


def _caption(report: Report) -> str:
    rules = report.meta.get("cell_rules") or [report.meta["rules"]]
    if any(row.get("seed") is not None for row in report.rows):
        method = f"Sampled with seed {report.meta.get('seed', 'as swept')}; error bars are 95% intervals."
    else:
        method = "Solved by discounted CFR." if "exploitability" in report.columns else "Exact."
    partial = " Partial results." if report.meta.get("complete") is False else ""
    return f"Rules: {'; '.join(rules[:3])}{'; and others' * (len(rules) > 3)}. {method}{partial}"


def draw(report: Report, path: str) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    rows = _rows_to_draw(report)
    layout = _layout(report, rows)
    panels = defaultdict(list)  # shares stand apart from amounts, and in a sweep each figure has its own panel
    for row in rows:
        if row[layout.y] is not None:  # a sweep over --by has rows of several shapes
            panels[is_share(layout.y, row) if layout.x == ("figure",) else row.get("figure")].append(row)
    hands = report.meta["options"].get("hands")
    subject = f" of {' v '.join(hands)}" if isinstance(hands, list) and hands else ""
    game = report.meta.get("runs", report.meta["command"]).split()[0].capitalize()
    left_out = " Players who only fill a table are not drawn." * (len(rows) < len(report.rows))
    measure = "value for seat 1, in chips a hand" if "exploitability" in report.columns else _FIGURES[layout.y]
    with rc_context({"text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": "cardodds"}):
        figure, across = Figure(figsize=(9, 5), dpi=110, layout="constrained"), min(len(panels), 3)
        for place, panel in enumerate(panels.values(), 1):
            _draw_panel(axes := figure.add_subplot(-(-len(panels) // across), across, place), panel, layout, measure)
        if 1 < len((series := axes.get_legend_handles_labels())[0]) <= MOST_NAMED_SERIES:
            figure.legend(
                *series,
                loc="outside right center",
                fontsize="small" if len(series[0]) < 25 else "x-small",
                frameon=False,
            )
        elif len(series[0]) > MOST_NAMED_SERIES:
            left_out += f" Its {len(series[0])} lines are too many to name."
        figure.suptitle(f"{game}: {measure.split(',')[0]}{subject} by {' and '.join(layout.x)}")
        figure.supxlabel(textwrap.fill(_caption(report) + left_out, 130), fontsize="small", color="dimgray")
        with replacing(path) as file:
            figure.savefig(file, format=suffix(path), metadata={"Date": None} if suffix(path) == "svg" else None)
