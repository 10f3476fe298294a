"""`batch`: run every cell of a plan, and report them as one table."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any, Unpack

import numpy as np

from .. import stored
from ..errors import InputError
from ..files import FilePath
from ..layout import Column, Layout, lineup_in_words, seated_strategies
from ..report import Progress, Row, report_with_layout
from ..version import VERSION
from .checkpoint import KEPT_SEATS, stored_identity
from .plan_values import Changes, read_changes
from .plans import Cell, SweepPlan, json_values, read_plan
from .run import OUTDATED, Run
from .work import DirectRows, RunOptions, Work, command, read_run_options

MAX_NOTES = 40
MAX_CELLS_IN_A_NOTE = 10


@command
def batch(
    plan: FilePath | Mapping[str, Any],
    *,
    set: Changes = (),
    dry_run: bool = False,
    device: str = "cpu",
    **running: Unpack[RunOptions],
) -> Work:
    """Run every combination that a plan sweeps. The plan is a TOML file, or a dictionary like one.

    `set` changes some of its keys, as in `{"hands": "10k"}` or `["hands=10k"]`. `seed` and
    `precision` override the plan's own.
    """
    options = read_run_options(running, device)
    changes = read_changes(set)
    sweep_plan = _with_overrides(read_plan(plan, changes), options)
    progress = options.get("progress", lambda share: None)
    sweep = _check_cells(sweep_plan, progress, options.get("threads"))
    notices = list(_cell_notes(sweep.notices, len(sweep.cells)))
    fixed_seats = _resumed_with_fixed_seats(sweep, options.get("checkpoint"), progress)
    sweep = fixed_seats or sweep
    arguments: dict[str, Any] = {"plan": sweep_plan.path}
    if changes:
        arguments["set"] = json_values(changes)
    meta = {
        "command": "batch",
        "options": arguments,
        "version": VERSION,
        "cells": len(sweep.cells),
        "runs": sweep.command,
        "swept": sweep.columns,
        "plan": sweep.plan.as_json(),
        "cell_rules": list(sweep.rules),
    }
    swept = tuple(
        Column(name, "setting", about=sweep_plan.axis_label(key))
        for name, key in zip(sweep.columns, sweep_plan.sweep)
    )
    if dry_run:
        report = report_with_layout(Layout("cell", swept, footer="{rules}"), meta)
        report.notes += notices[:MAX_NOTES]
        if len(notices) > MAX_NOTES:
            report.note(f"The plan needs {len(notices) - MAX_NOTES:,} more such solves.")
        return Work(report, DirectRows(sweep.list_cells), inputs=sweep.inputs)
    if "seed" in sweep_plan.options:
        options["seed"] = sweep.seed
    report = report_with_layout(_sweep_layout(swept, sweep.layouts), meta)
    report.layout.subject = sweep.subject
    if fixed_seats:
        report.note(KEPT_SEATS)
    return Work(report, sweep.produce, options, {"plan": sweep.digest}, sweep.inputs)


def _with_overrides(plan: SweepPlan, options: dict[str, Any]) -> SweepPlan:
    """Return the plan with the seed, the precision and the device that `batch` was given."""
    overrides = {key: options[key] for key in ("seed", "precision") if key in options}
    for key in overrides:
        if key in plan.sweep:
            raise InputError(f"{plan.name} sweeps {key}, so --{key} cannot be given too")
    return replace(plan, options=plan.options | overrides, device=options.get("device"))


@dataclass
class _Findings:
    """What the cells have shown so far, from which the sweep's notes are made."""

    # The numbers of the cells that gave each note.
    cells_by_note: defaultdict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    # The rows of cells that differ only in their strategies, by the settings that they share.
    comparable_rows: defaultdict[str, list[Row]] = field(default_factory=lambda: defaultdict(list))
    # A digest of each finished cell's figures.
    digests: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _CheckedPlan:
    """A plan whose cells have all been checked."""

    plan: SweepPlan
    cells: list[Cell]
    command: str  # such as "golf simulate"
    columns: list[str]  # the column for each swept name
    layouts: list[Layout]  # the distinct layouts of the cells' reports
    rules: Collection[str]  # the distinct descriptions of the cells' rules
    inputs: set[FilePath]
    digest: str  # identifies the whole sweep in a checkpoint
    seed: int | None  # the last cell's, which is every cell's unless it is swept
    subject: str  # who plays and at what table, as far as every cell is alike
    notices: Mapping[str, list[int]]  # the numbers of the cells that need each long solve

    def swept_values(self, cell: Cell) -> Row:
        return dict(zip(self.columns, self.plan.display_values(cell).values()))

    def list_cells(self) -> Iterator[Row]:
        for number, cell in enumerate(self.cells, 1):
            yield {"cell": number, **self.swept_values(cell)}

    def produce(self, run: Run) -> Iterator[Row]:
        """Yield the rows of every cell. The notes are added even if the run is interrupted."""
        findings = _Findings()
        try:
            for index in range(len(self.cells)):
                yield from self._run_cell(index, run, findings)
            findings.cells_by_note.update(_idle_settings(findings.digests, self.plan.sweep))
        finally:
            cell_notes = _cell_notes(findings.cells_by_note, len(self.cells))
            notes = [*self._summaries(findings), *cell_notes]
            run.report.notes += notes[:MAX_NOTES]
            if len(notes) > MAX_NOTES:
                run.report.note(
                    f"There are {len(notes) - MAX_NOTES:,} more notes; "
                    "run a cell's own command to see its notes."
                )

    def _run_cell(self, index: int, run: Run, findings: _Findings) -> Iterator[Row]:
        cell = self.cells[index]
        work = self.plan.prepare(index + 1, cell)
        swept = self.swept_values(cell)
        figures = []
        for row in _cell_rows(work, run.subrun(index, len(self.cells))):
            figures += [str(value) for value in row.values() if isinstance(value, Real)]
            if row.get("seed") is not None and "seed" not in swept:
                run.report.meta["seed"] = run.seed
            if self.layouts[-1].summarize_sweep:
                findings.comparable_rows[self._settings_besides_strategies(cell)].append(row)
            yield row | {name: value for name, value in swept.items() if row.get(name) is None}
        for note in work.report.notes:
            findings.cells_by_note[note].append(index + 1)
        findings.digests.append(stored.json_digest(figures))

    def _settings_besides_strategies(self, cell: Cell) -> str:
        """Describe a cell's swept values that do not pick strategies, as in "players 4"."""
        return ", ".join(
            f"{column} {value}"
            for key, (column, value) in zip(cell, self.swept_values(cell).items())
            if not self.plan.picks_strategies(key)
        )

    def _summaries(self, findings: _Findings) -> Iterator[str]:
        """Yield what the command says about each group of rows, such as which strategy is best."""
        summarize = self.layouts[-1].summarize_sweep
        if not summarize:
            return
        for settings, rows in findings.comparable_rows.items():
            for note in summarize(rows):
                yield f"With {settings}: {note}" if settings else note


def _check_cells(plan: SweepPlan, progress: Progress, threads: int | None = None) -> _CheckedPlan:
    """Prepare every cell, so that a bad one is found before any is run.

    The work is not kept, and is prepared again when its turn comes, so that memory stays flat.
    """
    cells = list(plan.cells())
    inputs: set[FilePath] = {plan.path} if plan.path else set()
    identities = []
    layouts: dict[object, Layout] = {}
    rules: dict[str, None] = {}  # an ordered set
    table_sizes = set()
    lineups: dict[tuple[str, ...], None] = {}  # another
    notices = defaultdict(list)
    for index, cell in enumerate(cells):
        progress(index / len(cells))
        work = plan.prepare(index + 1, cell)
        inputs.update(work.inputs)
        identities.append(stored.json_digest([work.full_identity, plan.display_values(cell)]))
        layouts.setdefault((work.report.columns, work.report.layout.grid), work.report.layout)
        rules[work.report.meta["rules"]] = None
        for notice in work.notices(threads):
            notices[notice].append(index + 1)
        lineups[seated_strategies(work.report.meta)] = None
        players = work.identity.get("players")
        table_sizes.add(players if isinstance(players, int) else None)  # a cell may have several
    own_columns = {name for layout in layouts.values() for name in layout.names}
    return _CheckedPlan(
        plan,
        cells,
        command=work.report.meta["command"],
        columns=_swept_columns(plan.display_values(cells[0]), own_columns),
        layouts=list(layouts.values()),
        rules=rules,
        inputs=inputs,
        digest=stored.json_digest(identities)[:12],
        seed=work.options.get("seed"),
        subject=_subject(plan, list(lineups), table_sizes),
        notices=notices,
    )


def _subject(plan: SweepPlan, lineups: list[tuple[str, ...]], table_sizes: set[int | None]) -> str:
    """Return the end of the chart's title, given the cells' distinct line-ups and table sizes."""
    if len(lineups) == 1 and lineups[0]:
        return lineup_in_words(lineups[0])
    phrases = []
    if lineups[0] and not {"strategy", "strategies"} & set(plan.sweep):
        named = plan.named("strategies") or lineups[0][:1]
        phrases.append(" v ".join(re.sub(r"\{\w+\}", "…", label) for label in named))
    opponents = plan.named("hands" if plan.options.get("all") else "against")
    if opponents:
        phrases.append(f"against {', '.join(opponents)}")
    if len(table_sizes) == 1 and None not in table_sizes:
        phrases.append(f"at a table of {table_sizes.pop()}")
    return " ".join(phrases)


def _resumed_with_fixed_seats(
    sweep: _CheckedPlan, checkpoint: FilePath | None, progress: Progress
) -> _CheckedPlan | None:
    """Return the sweep with `rotate = false`, if it omits that key and its checkpoint had it so."""
    plan = sweep.plan
    if not sweep.command.endswith(" simulate") or "rotate" in plan.options | plan.sweep:
        return None
    saved_digest = stored_identity(checkpoint).get("plan")
    if saved_digest in (None, sweep.digest):
        return None
    fixed_seats = _check_cells(replace(plan, options=plan.options | {"rotate": False}), progress)
    return fixed_seats if fixed_seats.digest == saved_digest else None


def _swept_columns(names: Iterable[str], own_columns: Collection[str]) -> list[str]:
    """Return the column for each swept name.

    A name shares one of the command's own columns only where the two mean the same. Otherwise
    it gets the prefix `swept_`.
    """
    same_meaning = {"players", "seed", "rules", "matches", "deals", "samples", "sessions"}
    if "score" not in own_columns and "points" not in own_columns:
        same_meaning.add("hands")  # beside a score or points, it counts only that row's hands
    clashing = set(own_columns) - same_meaning
    return [f"swept_{name}" if name in clashing else name for name in names]


def _sweep_layout(swept: tuple[Column, ...], layouts: list[Layout]) -> Layout:
    """Return a layout with the swept columns, followed by the columns of every cell."""
    first = layouts[0]
    is_uniform = len(layouts) == 1
    swept_names = [column.name for column in swept]
    columns = {}
    for layout in layouts:
        for name in layout.names:
            column = layout[name]
            if column.role == "noted":  # a cell's details are not kept, so the table shows it
                column = column._replace(role="plain")
            if name not in swept_names:
                columns[name] = column
    grid = first.grid if is_uniform else None
    if grid:
        not_across = [name for name in swept_names if f"{{{name}}}" not in grid.across]
        grid = grid._replace(down=(*not_across, *grid.down))
    return Layout(
        swept,
        *columns.values(),
        chart=first.chart if all(layout.chart for layout in layouts) else None,
        chart_title=first.chart_title,
        method=first.method,
        grid=grid,
        arrange=first.arrange if is_uniform else None,
    )


def _cell_rows(work: Work, run: Run) -> Iterator[Row]:
    """Yield a cell's rows.

    Work that keeps no tallies in the checkpoint, such as a solve, is saved there as finished rows.
    """
    precision = work.options.get("precision")
    key = f"{run.key} {stored.json_digest([work.report.meta['options'], precision])[:12]}"
    editions = work.identity.get("editions", {})
    if saved := run.checkpoint.result(key):
        saved_rows, work.report.notes = saved
        if changed := run.checkpoint.outdated(key, editions):
            work.report.note(OUTDATED.format(changed))
        yield from saved_rows
        return
    seed = work.options.get("seed", run.seed)
    cell_run = replace(run, report=work.report, seed=seed, precision=precision, in_sweep=True)
    produced: Iterable[Row] = work.rows(cell_run)
    if not work.has_complete_column:
        produced = list(produced)  # all or nothing, since a partial row could not be marked
    rows = []
    for row in produced:
        rows.append(row)
        yield row
    if not run.checkpoint.has_tallies(run.key):
        run.checkpoint.record_result(key, rows, work.report.notes, editions)


def _idle_settings(
    digests: list[str], sweep: dict[str, list[Any]]
) -> Iterator[tuple[str, list[int]]]:
    """Yield a note for each swept name that made no difference, and the cells where it did not."""
    grid = np.reshape(digests, [len(values) for values in sweep.values()])
    for axis, (name, values) in enumerate(sweep.items()):
        is_idle = (grid == grid.take([0], axis)).all(axis, keepdims=True)
        if len(values) > 1 and is_idle.any():
            cell_numbers = np.flatnonzero(np.broadcast_to(is_idle, grid.shape)) + 1
            yield f"Sweeping {name} changed no figure.", cell_numbers.tolist()


def _cell_notes(cells_by_note: Mapping[str, list[int]], cell_count: int) -> Iterator[str]:
    """Yield each note once, with the numbers of its cells unless every cell gave it."""
    for note, numbers in cells_by_note.items():
        if len(numbers) == cell_count:
            yield note
            continue
        listed = ", ".join(map(str, numbers[:MAX_CELLS_IN_A_NOTE]))
        if len(numbers) > MAX_CELLS_IN_A_NOTE:
            listed += f" and {len(numbers) - MAX_CELLS_IN_A_NOTE:,} more"
        noun = "Cells" if len(numbers) > 1 else "Cell"
        yield f"{noun} {listed}: {note}"
