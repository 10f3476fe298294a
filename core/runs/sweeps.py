"""`batch`: every cell of a plan, as one table."""

import json
import os
from collections.abc import Iterator
from dataclasses import replace
from typing import Unpack

from .. import stored
from ..errors import InputError
from ..files import FilePath
from ..report import Report, Row
from ..version import VERSION
from .plans import Cell, Plan, read_plan
from .session import Session
from .work import Command, Direct, RunOptions, Work, checked


@Command
def batch(plan: FilePath, *, dry_run: bool = False, **run: Unpack[RunOptions]) -> Work:
    """Run every combination that a plan sweeps. `seed` and `precision` win over the plan's own."""
    options, read = checked(run), read_plan(plan)
    overriding = {key: options[key] for key in ("seed", "precision") if key in options}
    if swept := sorted(set(overriding) & set(read.sweep)):
        raise InputError(f"{plan} sweeps {swept[0]}, so --{swept[0]} cannot be given too")
    read = replace(read, options=read.options | overriding)
    cells = list(read.cells())
    identities, columns = [], dict.fromkeys(read.shown(cells[0]))
    for number, cell in enumerate(cells, 1):  # prepared again when its turn comes, so that memory stays flat
        work = read.prepare(number, cell)
        identities.append(stored.digest([work.full_identity, read.shown(cell)]))
        columns |= dict.fromkeys(work.report.columns)
    meta = {"command": "batch", "options": {"plan": os.fspath(plan)}, "version": VERSION, "cells": len(cells)}
    meta |= {"runs": work.report.meta["command"], "swept": list(read.shown(cells[0])), "plan": read.as_json()}
    if dry_run:
        rows = [{"cell": number, **read.shown(cell)} for number, cell in enumerate(cells, 1)]
        return Work(Report(tuple(rows[0]), meta), Direct(lambda: rows))
    if "seed" in read.options:
        options["seed"] = work.options["seed"]

    def produce(session: Session) -> Iterator[Row]:
        for index, cell in enumerate(cells):
            yield from _run_cell(read, index, cell, session.part(index, len(cells)))

    return Work(Report(tuple(columns), meta), produce, options, {"plan": stored.digest(identities)[:12]})


def _run_cell(plan: Plan, index: int, cell: Cell, session: Session) -> Iterator[Row]:
    shown, work = plan.shown(cell), plan.prepare(index + 1, cell)
    own = replace(
        session,
        report=work.report,
        seed=work.options.get("seed", session.seed),
        precision=work.options.get("precision"),
    )
    key = f"{session.key} {stored.digest([work.report.meta['options'], own.precision])[:12]}"
    finished = []
    for row in session.checkpoint.result(key) or work.rows(own):
        finished.append(row)
        if row.get("seed") is not None and "seed" not in plan.sweep:
            session.report.meta["seed"] = session.seed
        yield shown | row
    if all(row.get("seed") is None for row in finished):  # sampled work is in the checkpoint already, as tallies
        session.checkpoint.record_result(key, json.loads(json.dumps(finished, default=str)))
