"""`batch`: every cell of a plan, as one table."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from numbers import Real
from typing import Any, Unpack

import numpy as np

from .. import stored
from ..errors import InputError
from ..files import FilePath
from ..layout import Column, Layout
from ..report import Row, report_with_layout
from ..version import VERSION
from .plans import read_plan
from .run import OUTDATED, Run
from .work import Command, DirectRows, RunOptions, Work, read_run_options

MAX_NOTES = 40


@Command
def batch(
    plan: FilePath, *, dry_run: bool = False, device: str = "cpu", **running: Unpack[RunOptions]
) -> Work:
    """Run every combination that a plan sweeps. `seed` and `precision` win over the plan's own."""
    options, read = read_run_options(running, device), read_plan(plan)
    overriding = {key: options[key] for key in ("seed", "precision") if key in options}
    if both := sorted(set(overriding) & set(read.sweep)):
        raise InputError(f"{plan} sweeps {both[0]}, so --{both[0]} cannot be given too")
    read = replace(read, options=read.options | overriding, device=options.get("device"))
    cells = list(read.cells())
    inputs, progress = {plan}, options.get("progress", lambda share: None)
    identities, layouts, rules, sizes = [], dict[object, Layout](), dict[str, None](), set()
    for number, cell in enumerate(
        cells, 1
    ):  # prepared again when its turn comes, so that memory stays flat
        progress((number - 1) / len(cells))
        work = read.prepare(number, cell)
        inputs.update(work.inputs)
        sizes.add(work.identity.get("players"))
        rules[work.report.meta["rules"]] = None
        identities.append(stored.json_digest([work.full_identity, read.shown(cell)]))
        layouts.setdefault((work.report.columns, work.report.layout.grid), work.report.layout)
    swept = _swept_columns(
        list(read.shown(cells[0])), {name for each in layouts.values() for name in each.names}
    )
    meta = {
        "command": "batch",
        "options": {"plan": os.fspath(plan)},
        "version": VERSION,
        "cells": len(cells),
    }
    meta |= {
        "runs": work.report.meta["command"],
        "swept": swept,
        "plan": read.as_json(),
        "cell_rules": list(rules),
    }
    settings = tuple(
        Column(name, "setting", about=read.about(key)) for name, key in zip(swept, read.sweep)
    )
    if dry_run:
        rows = [
            {"cell": number, **dict(zip(swept, read.shown(cell).values()))}
            for number, cell in enumerate(cells, 1)
        ]
        return Work(
            report_with_layout(Layout("cell", settings, footer="{rules}"), meta),
            DirectRows(lambda: rows),
            inputs=inputs,
        )
    if "seed" in read.options:
        options["seed"] = work.options.get("seed")

    summarize_sweep = work.report.layout.summarize_sweep

    def produce(run: Run) -> Iterator[Row]:
        noted: defaultdict[str, list[int]] = defaultdict(list)
        alike: defaultdict[str, list[Row]] = defaultdict(
            list
        )  # the rows of cells that differ only in who plays
        outcomes: list[str] = []  # a digest of each cell's figures
        try:
            for index, cell in enumerate(cells):
                work, first = (
                    read.prepare(index + 1, cell),
                    dict(zip(swept, read.shown(cell).values())),
                )
                figures = []
                for row in _cell_rows(work, run.subrun(index, len(cells))):
                    figures += [str(value) for value in row.values() if isinstance(value, Real)]
                    if row.get("seed") is not None and "seed" not in swept:
                        run.report.meta["seed"] = run.seed
                    if summarize_sweep:
                        held = (
                            f"{name} {first[name]}"
                            for name, key in zip(swept, cell)
                            if not read.picks_strategies(key)
                        )
                        alike[", ".join(held)].append(row)
                    yield row | {
                        name: value for name, value in first.items() if row.get(name) is None
                    }
                for note in work.report.notes:
                    noted[note].append(index + 1)
                outcomes.append(stored.json_digest(figures))
            noted.update(_idle_settings(outcomes, read.sweep))
        finally:
            notes = [
                f"With {place}: {note}" if place else note
                for place, rows in alike.items()
                for note in (summarize_sweep(rows) if summarize_sweep else ())
            ]
            notes += _notes(noted, len(cells))
            run.report.notes += notes[:MAX_NOTES]
            if more := len(notes[MAX_NOTES:]):
                run.report.note(
                    f"There are {more:,} more notes; run a cell's own command to see its notes."
                )

    report = report_with_layout(_sweep_layout(settings, list(layouts.values())), meta)
    if len(sizes) == 1 and isinstance(size := sizes.pop(), int):
        report.layout.subject = f"at a table of {size}"
    return Work(report, produce, options, {"plan": stored.json_digest(identities)[:12]}, inputs)


def _sweep_layout(settings: tuple[Column, ...], layouts: list[Layout]) -> Layout:
    """The swept settings, then every cell's columns. A cell's details are not kept, so people see its rows."""
    first, is_uniform, swept = layouts[0], len(layouts) == 1, [each.name for each in settings]
    columns = {name: each[name] for each in layouts for name in each.names if name not in swept}
    grid = first.grid if is_uniform else None
    if grid:
        grid = grid._replace(
            down=(*(name for name in swept if f"{{{name}}}" not in grid.across), *grid.down)
        )
    return Layout(
        settings,
        *(
            each._replace(role="plain") if each.role == "noted" else each
            for each in columns.values()
        ),
        chart=first.chart if all(each.chart for each in layouts) else None,
        method=first.method,
        grid=grid,
        arrange=first.arrange if is_uniform else None,
    )


def _swept_columns(names: list[str], columns: Collection[str]) -> list[str]:
    """A swept option shares a column of the command's only where the two mean the same."""
    same = {"players", "seed", "rules", "matches", "deals", "samples", "sessions"}
    if "score" not in columns and "points" not in columns:
        same.add("hands")
    return [f"swept_{name}" if name in columns and name not in same else name for name in names]


def _cell_rows(work: Work, run: Run) -> Iterator[Row]:
    """Work that keeps no tallies in the checkpoint, such as a solve, goes into it as finished rows."""
    seed, precision = work.options.get("seed", run.seed), work.options.get("precision")
    key = f"{run.key} {stored.json_digest([work.report.meta['options'], precision])[:12]}"
    editions = work.identity.get("editions", {})
    if result := run.checkpoint.result(key):
        rows, work.report.notes = result
        if changed := run.checkpoint.outdated(key, editions):
            work.report.note(OUTDATED.format(changed))
        yield from rows
        return
    rows, made = (
        [],
        work.rows(replace(run, report=work.report, seed=seed, precision=precision, in_sweep=True)),
    )
    for row in (
        made if work.has_complete_column else list(made)
    ):  # an unfinished row could not say so
        rows.append(row)
        yield row
    if not run.checkpoint.has_tallies(run.key):
        run.checkpoint.record_result(key, rows, work.report.notes, editions)


def _idle_settings(
    outcomes: list[str], sweep: dict[str, list[Any]]
) -> Iterator[tuple[str, list[int]]]:
    """A note for each swept name, with the cells whose figures are the same for all of its values."""
    grid = np.reshape(outcomes, [len(values) for values in sweep.values()])
    for axis, (name, values) in enumerate(sweep.items()):
        is_idle = (grid == grid.take([0], axis)).all(axis, keepdims=True)
        if len(values) > 1 and is_idle.any():
            note = f"Sweeping {name} changed no figure here. It may still matter with other strategies or rules."
            yield note, (np.flatnonzero(np.broadcast_to(is_idle, grid.shape)) + 1).tolist()


def _notes(noted: dict[str, list[int]], cells: int) -> Iterator[str]:
    for note, numbers in noted.items():
        listed = ", ".join(map(str, numbers[:10])) + (
            f" and {len(numbers) - 10:,} more" if numbers[10:] else ""
        )
        yield note if len(numbers) == cells else f"Cell{'s' * (len(numbers) > 1)} {listed}: {note}"
