"""A report's chart as a matplotlib figure, and `--plot`, which saves it as PNG, SVG or PDF."""

import math
import os
import re
import textwrap
import warnings
from collections.abc import Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, NamedTuple

from ..errors import InputError, brief_repr, missing_extra_error
from ..files import atomic_write, check_writable, file_suffix
from ..inputs.validators import from_numpy, number_between
from ..report import Report, method_of
from . import cheat_sheet
from .chart_spec import ChartSpec, chart_spec_of
from .panels import MAX_PANELS_ACROSS, Artists, draw_bands, draw_heat_map, draw_series

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DEFAULT_INCHES = (9, 5)
DOTS_PER_INCH = 110
MAX_LEGEND_ENTRIES = 32
MAX_RULES_IN_CAPTION = 3

_INCHES = number_between(2, 40)

# With no date and a fixed salt, the same results give the same bytes.
_METADATA: dict[str, Any] = {"png": None, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
_FILE_SETTINGS: dict[Any, Any] = {
    "svg.hashsalt": "cardodds",
    "svg.fonttype": "none",  # text stays text
}
# A $ in a user's text is a $.
_PLAIN_TEXT: dict[Any, Any] = {"text.parse_math": False, "axes.formatter.use_mathtext": False}


class Plot(NamedTuple):
    """Where a chart goes, and the title and size that the user chose, if any."""

    path: str
    title: str | None
    inches: tuple[float, float] | None

    @classmethod
    def of(
        cls, plot: str | None = None, plot_title: str | None = None, plot_size: str | None = None
    ) -> "Plot":
        """Check the flags, and that the chart can be drawn and written, before any work starts."""
        if plot is None:
            raise InputError("--plot-title and --plot-size go with --plot FILE")
        if file_suffix(plot) not in _METADATA:
            raise InputError(f"the plot {plot} must end in .png, .svg or .pdf")
        inches = read_size(plot_size, "--plot-size") if plot_size else None
        if find_spec("matplotlib") is None:
            raise missing_extra_error("--plot", "plot")
        check_writable(plot)
        return cls(plot, plot_title, inches)

    def draw(self, report: Report) -> None:
        """Draw the report's chart and write the file.

        The user's own matplotlib settings are ignored, as some would spoil or stop the chart. So
        are warnings, such as those about a letter that the font lacks.
        """
        os.environ.pop("MPLBACKEND", None)
        import matplotlib

        with matplotlib.rc_context(), warnings.catch_warnings(action="ignore"):
            matplotlib.rcdefaults()
            matplotlib.rcParams.update(_FILE_SETTINGS | _PLAIN_TEXT)
            figure = figure_of(report, self.title, self.inches)
            file_type = file_suffix(self.path)
            with atomic_write(self.path) as file:
                figure.savefig(file, format=file_type, metadata=_METADATA[file_type])


def figure_of(report: Report, title: str | None, inches: tuple[float, float] | None) -> "Figure":
    """Return the report's chart in matplotlib's current style, with its own title unless given."""
    layout = report.layout
    if not (layout.chart or layout.bands or layout.cheat_sheet) or not report.rows:
        raise InputError(f"these results of {report.meta['command']} have no chart")
    if find_spec("matplotlib") is None:
        raise missing_extra_error("plot()", "plot")
    import matplotlib

    from .figure import ChartFigure

    default_inches = cheat_sheet.PAGE if layout.cheat_sheet else DEFAULT_INCHES
    with matplotlib.rc_context(_PLAIN_TEXT):
        figure = ChartFigure(inches or default_inches, dpi=DOTS_PER_INCH, layout="constrained")
        if layout.cheat_sheet:
            cheat_sheet.fill(figure, report, title)
        else:
            _fill(figure, report, title)
    return figure


def read_size(size: object, name: str) -> tuple[float, float]:
    """Return a chart's width and height in inches, from a pair or a text such as 9x5."""
    sides = size.lower().split("x") if isinstance(size, str) else from_numpy(size)
    if not isinstance(sides, Sequence) or len(sides) != 2:
        raise InputError(
            f"{name} is a width and a height in inches, such as 9x5, not {brief_repr(size)}"
        )
    width, height = (_INCHES.read(f"each side of {name}, in inches,", side) for side in sides)
    return width, height


def _fill(figure: Any, report: Report, title: str | None) -> None:
    """Draw a chart's panels, legend, title and caption on an empty figure."""
    chart = chart_spec_of(report)
    artists = _draw_panels(figure, report, chart)
    caption = _caption(report, chart) + chart.remark
    if len(artists) > MAX_LEGEND_ENTRIES:
        caption += f" The {len(artists)} lines are too many for a legend."
    elif len(artists) > 1:
        _add_legend(figure, artists)
    # Text is wrapped at so many characters to the inch, which depends on its font size.
    width = figure.get_figwidth()
    title_lines = (chart.title if title is None else title).split("\n")
    figure.suptitle("\n".join(textwrap.fill(line, int(10 * width)) for line in title_lines))
    figure.supxlabel(textwrap.fill(caption, int(14 * width)), fontsize="small", color="dimgray")


def _draw_panels(figure: Any, report: Report, chart: ChartSpec) -> Artists:
    bands = report.layout.bands
    count = len(chart.panels)
    across = 2 if count == 4 else min(count, MAX_PANELS_ACROSS)
    down = math.ceil(count / across)
    artists: Artists = {}
    for number, rows in enumerate(chart.panels, 1):
        axes = figure.add_subplot(down, across, number)
        if bands:
            artists |= draw_bands(axes, rows, bands)
            if number > 1:
                axes.sharey(figure.axes[0])
        elif chart.heat_map_y:
            draw_heat_map(axes, rows, report.layout, chart)
        else:
            artists |= draw_series(axes, rows, report.layout, chart)
        panel_width = figure.get_figwidth() / across
        panel_height = axes.get_position().height * figure.get_figheight()
        axes.set_xlabel(textwrap.fill(axes.get_xlabel(), int(9 * panel_width)))
        axes.set_ylabel(textwrap.fill(axes.get_ylabel(), int(10 * panel_height)))
        axes.set_axisbelow(True)
        axes.spines[["top", "right"]].set_visible(False)
    return artists


def _add_legend(figure: Any, artists: Artists) -> None:
    # matplotlib drops a label that starts with an underscore, so the labels are set afterwards.
    legend = figure.legend(
        artists.values(),
        ["."] * len(artists),
        loc="outside right center",
        fontsize="small" if len(artists) < 25 else "x-small",
        frameon=False,
    )
    for text, label in zip(legend.get_texts(), artists):
        text.set_text(label)


def _caption(report: Report, chart: ChartSpec) -> str:
    """Return the sentences that give the rules and the method."""
    sentences = [f"Rules: {_rules_in_words(report)}."]
    if "sample" in map(method_of, report.rows):
        sampled = f"Sampled with seed {report.meta.get('seed', 'as swept')}"
        if chart.heat_map_y:
            sampled += "; ± is a 95% interval"
        elif not report.layout.bands:
            sampled += "; error bars are 95% intervals"
        sentences.append(f"{sampled}.")
    elif any(row.get(f"{chart.y}_se") for row in report.rows):  # the hands of a log
        sentences.append("Error bars are 95% intervals.")
    else:
        sentences.append(f"Method: {report.layout.method}.")
    if report.meta.get("complete") is False:
        sentences.append("Partial results.")
    return " ".join(sentences)


def _rules_in_words(report: Report) -> str:
    """Return the distinct rules of the rows, without the swept settings that the chart shows."""
    swept = "|".join(map(re.escape, report.meta.get("swept", ())))
    descriptions = report.meta.get("cell_rules") or [report.meta["rules"]]
    distinct = list(dict.fromkeys(re.sub(rf" ({swept})=\S+", "", text) for text in descriptions))
    if len(distinct) > MAX_RULES_IN_CAPTION:
        distinct = [*distinct[:MAX_RULES_IN_CAPTION], "and others"]
    return "; ".join(distinct)
