"""A crib: a table of moves as one page to print. Each row's first cell names it, and the others are moves."""

import textwrap
from itertools import groupby
from typing import Any

from ..errors import InputError
from ..report import Report

PAGE = (11, 8.25)  # inches; it fits both A4 and Letter

_MARGIN = 0.4  # inches; a printer cannot reach the edge
_FOLDS, _STAYS, _SIZED = (
    "white",
    "#cfe3f5",
    "Oranges",
)  # light to dark, so that they differ in grey too


def fill(figure: Any, report: Report, title: str | None) -> None:
    heading, width = str(report.layout.cheat_sheet), figure.get_figwidth()
    rows, axes, scale = report.details[heading], figure.add_subplot(), width / PAGE[0]
    if not rows:
        raise InputError(
            "--plot has no chart to draw, as hardly a move is made with the cards seen"
        )
    side, *columns = rows[0]
    figure.get_layout_engine().set(w_pad=_MARGIN * scale, h_pad=_MARGIN * scale / 2)
    amounts = sorted(
        {amount for row in rows for name in columns if (amount := _amount(row[name] or ""))}
    )
    for line, row in enumerate(rows):
        start = 0
        for move, run in groupby(row[name] for name in columns):
            length = len(list(run))
            if move:
                look = {
                    "color": _colour(move, amounts),
                    "edgecolor": "dimgray",
                    "linewidth": 0.5,
                    "clip_on": False,
                }
                axes.barh(line, length, 1, start, **look)
                text, size = (
                    (move.replace("=", " "), 8) if length > 1 else (move.replace("=", "\n"), 6)
                )
                axes.text(
                    start + length / 2,
                    line,
                    text,
                    ha="center",
                    va="center",
                    size=size * scale,
                    linespacing=0.9,
                )
            start += length
    axes.set(xlim=(0, len(columns)), ylim=(max(len(rows), 12) - 0.5, -0.5), frame_on=False)
    axes.set_xticks(
        [place + 0.5 for place in range(len(columns))],
        [name.replace(" ", "\n") for name in columns],
    )
    axes.set_yticks(range(len(rows)), [row[side] for row in rows])
    axes.tick_params(length=0, labelsize=7 * scale, labeltop=True, labelbottom=len(rows) >= 12)
    figure.suptitle(textwrap.fill(heading if title is None else title, int(10 * width)))
    caption = f"{report.layout.subject} Rules: {report.meta['rules']}."
    caption += " Partial results." * (report.meta.get("complete") is False)
    figure.supxlabel(textwrap.fill(caption, int(13 * width)), fontsize="small", color="dimgray")


def _amount(move: str) -> int:
    return int(move.partition("=")[2] or 0)


def _colour(move: str, amounts: list[int]) -> Any:
    from matplotlib import colormaps

    if amount := _amount(move):
        return colormaps[_SIZED](0.25 + 0.3 * amounts.index(amount) / max(len(amounts) - 1, 1))
    return _FOLDS if move == "fold" else _STAYS
