"""A cheat sheet: a table of moves, drawn as one page to print.

The first cell of each row names a situation. Each other cell is a move, such as `raise=20`.
Neighbouring cells with the same move are drawn as one box.
"""

import textwrap
from itertools import groupby
from typing import Any

from ..report import Report

PAGE = (11, 8.25)  # inches; it fits both A4 and Letter

_TITLE = "Cheat sheet"
_MARGIN = 0.4  # inches; a printer cannot reach the edge
_MIN_LINES = 12  # a shorter table leaves the rest of the page empty

# The colours go from light to dark, so that they also differ when printed in grey.
_FOLD_COLOUR = "white"
_STAY_COLOUR = "#cfe3f5"
_BET_COLOUR_MAP = "Oranges"
_REFUSALS = ("fold", "look", "stay out")  # the moves that pay nothing
_BOX_STYLE = {"edgecolor": "dimgray", "linewidth": 0.5, "clip_on": False}


def fill(figure: Any, report: Report, title: str | None) -> None:
    """Draw a report's cheat sheet on an empty matplotlib figure."""
    rows = report.details.get(str(report.layout.cheat_sheet))
    if not rows:
        figure.suptitle("The run was interrupted before its cheat sheet was made.")
        return
    width = figure.get_figwidth()
    scale = width / PAGE[0]
    figure.get_layout_engine().set(w_pad=_MARGIN * scale, h_pad=_MARGIN * scale / 2)
    axes = figure.add_subplot()

    label_column, *columns = rows[0]
    _draw_moves(axes, [[row[name] for name in columns] for row in rows], scale)
    axes.set(xlim=(0, len(columns)), ylim=(max(len(rows), _MIN_LINES) - 0.5, -0.5), frame_on=False)
    centres = [index + 0.5 for index in range(len(columns))]
    axes.set_xticks(centres, columns)
    axes.set_yticks(range(len(rows)), [row[label_column] for row in rows])
    fills_page = len(rows) >= _MIN_LINES
    axes.tick_params(length=0, labelsize=7 * scale, labeltop=True, labelbottom=fills_page)

    figure.suptitle(textwrap.fill(_TITLE if title is None else title, int(10 * width)))
    caption = f"{report.layout.subject} Rules: {report.meta['rules']}."
    figure.supxlabel(textwrap.fill(caption, int(14 * width)), fontsize="small", color="dimgray")


def _draw_moves(axes: Any, lines: list[list[str]], scale: float) -> None:
    amounts = sorted({_amount(move) for moves in lines for move in moves} - {0})
    for line, moves in enumerate(lines):
        start = 0
        for move, run in groupby(moves):
            length = len(list(run))
            axes.barh(line, length, 1, start, color=_colour(move, amounts), **_BOX_STYLE)
            is_narrow = length == 1
            axes.text(
                start + length / 2,
                line,
                move.replace("=", " "),
                ha="center",
                va="center",
                size=(5 if is_narrow else 8) * scale,
            )
            start += length


def _amount(move: str) -> int:
    return int(move.partition("=")[2] or 0)


def _colour(move: str, amounts: list[int]) -> Any:
    """Return a move's colour. The larger a bet is among `amounts`, the darker."""
    from matplotlib import colormaps

    if amount := _amount(move):
        rank = amounts.index(amount) / max(len(amounts) - 1, 1)
        return colormaps[_BET_COLOUR_MAP](0.25 + 0.3 * rank)
    if move == "double":
        return colormaps[_BET_COLOUR_MAP](0.25)
    return _FOLD_COLOUR if move.startswith(_REFUSALS) else _STAY_COLOUR
