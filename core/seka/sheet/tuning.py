"""Improving a fitted sheet by playing it.

Imitation can go wrong, because a row always makes a move that the solution makes only sometimes, or
only after some of the row's histories. So this is one step of policy iteration, from the last row
to the first. The deals that come to a row are played again with each choice that the row could
make, and a range changes only where that clearly wins more.
"""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ..rules.moves import BLIND, DECLINE, JOIN, LOOK
from ..simulator.buffers import DEALT
from ..strategy.tabular import TabularPolicy
from .fitting import with_equal_rows_merged
from .policy import policy_with_map
from .ranges import best_columns, candidate_choices, is_sensible, with_bluff
from .rows import Sheet, SheetRow, Span
from .tables import SheetTable

TUNING_HANDS = 300_000  # in all the seats together
_FIRST_HAND = 2**41  # far from the hands that are observed, and those that measure the sheet
_MAX_DEALS = 2_000  # that are played again, for one grade in one row
_MIN_DEALS = 10  # with fewer, a gain is not believed
_GRADES_BELOW = 2  # how far below its weakest range a row is tried

# A change must win more than so many standard errors, and so many antes each time that it applies.
_STANDARD_ERRORS = 1.0
_MARGIN = 0.03
_RANGE_PENALTY = 0.02  # antes that one more range must win, each time that its row is used


class _Arrivals(NamedTuple):
    """The turns at which the sheet was used. Every array has an entry for each."""

    number: Array  # of the hand
    seat: Array
    row: Array
    grade: Array


def tune_sheet(table: SheetTable, sheet: Sheet, opponents: Sequence[TabularPolicy]) -> Sheet:
    """Return the sheet with its ranges adjusted to win more from some opponents."""
    tuner = _Tuner(table, sheet, opponents)
    rows = list(sheet.rows)
    for row in sorted(range(len(rows)), key=lambda row: _tuning_order(rows[row])):
        rows[row] = rows[row]._replace(choices=tuner.tune_row(row))
    return with_equal_rows_merged(sheet._replace(rows=tuple(rows)))


def _tuning_order(row: SheetRow) -> tuple[bool, int, int]:
    """Return a key that sorts a row before those that lead to it, as far as that is possible."""
    first_round = row.conditions.get("round", Span()).low or 0
    return row.section.is_first_round, -first_round, -row.section


class _Tuner:
    """A table at which the sheet can be changed between two plays of the same deals."""

    def __init__(self, table: SheetTable, sheet: Sheet, opponents: Sequence[TabularPolicy]) -> None:
        self._sheet = sheet
        self._seatings = list(table.seatings())
        self._candidates = [
            candidate_choices(sheet, row.section, row.conditions) for row in sheet.rows
        ]
        self._choices = [row.choices for row in sheet.rows]
        policy, self._map = policy_with_map(sheet, chain(*self._candidates))
        self._simulator = table.simulator([policy, *opponents])
        # Packing the opponents' tables again for each change would take longer than the play. So
        # the changes are written to the line-up, in which this policy's entries come first.
        entries = self._simulator.setup.lineup.entries[: len(policy.policy.entries)]
        self._entries = entries.reshape(len(self._map.sheet_row), -1)
        self._arrivals = self._find_arrivals()

    def _find_arrivals(self) -> _Arrivals:
        hands = TUNING_HANDS // len(self._seatings)
        found = []
        for seat, (seating, stacks) in enumerate(self._seatings):
            dealt = _FIRST_HAND + seat * hands + np.arange(hands)
            for steps, numbers, _ in self._simulator.traced_steps(dealt, seating, stacks):
                own = np.flatnonzero(steps["seat"] == seat)
                own = own[~np.isin(steps["move"][own], (BLIND, LOOK, JOIN, DECLINE, DEALT))]
                rows = self._map.sheet_row[steps["row"][own]]
                found.append((numbers[own], steps["seat"][own], rows, steps["bucket"][own]))
        return _Arrivals(*map(np.concatenate, zip(*found)))

    def tune_row(self, row: int) -> tuple[int, ...]:
        """Return the improved choices of a row, which are also played from then on."""
        grades = self._sheet.grades
        ante = self._sheet.rules.ante
        candidates = self._candidates[row]
        choices = self._sheet.rows[row].choices
        columns = np.array([candidates.index(choice) for choice in choices])
        highest_fold = int(np.flatnonzero(columns == 0).max(initial=-1))
        lowest_tried = max(highest_fold + 1 - _GRADES_BELOW, 0)
        deals, counts = self._deals_at(row, lowest_tried)
        if not len(deals.number):
            return choices

        losses = np.zeros((len(columns), len(candidates)))
        losses[:lowest_tried, 1:] = np.inf
        current_nets = self._nets(deals)
        tried = np.bincount(deals.grade, minlength=len(columns))
        for column, is_allowed in enumerate(is_sensible(candidates, grades).T):
            differs = columns != column
            chosen = (differs & is_allowed)[deals.grade]
            self._set_row(row, [candidates[column]] * len(columns))
            gains = self._nets(_selected(deals, chosen)) - current_nets[chosen]
            total = np.bincount(deals.grade[chosen], gains, len(columns))
            error = np.sqrt(np.bincount(deals.grade[chosen], gains**2, len(columns)))
            sure_gain = (total - _STANDARD_ERRORS * error) * counts / np.maximum(tried, 1)
            sure_gain[(tried < _MIN_DEALS) & (sure_gain > 0)] = 0
            losses[:, column] += _MARGIN * ante * (counts + 1) * differs - sure_gain

        best = best_columns(losses, _RANGE_PENALTY * ante * counts.sum(), candidates, grades)
        has_bluff = columns[: highest_fold + 1].any()
        if has_bluff:
            best = with_bluff(best, candidates, grades)
        choices = tuple(candidates[column] for column in best)
        self._set_row(row, choices)
        return choices

    def _deals_at(self, row: int, lowest_grade: int) -> tuple[_Arrivals, Array]:
        """Return a sample of the deals that come to a row, and how many came with each grade."""
        arrivals = self._arrivals
        here = np.flatnonzero((arrivals.row == row) & (arrivals.grade >= lowest_grade))
        here = here[np.unique(arrivals.number[here], return_index=True)[1]]
        counts = np.bincount(arrivals.grade[here], minlength=len(self._sheet.grades.names))
        # The hands are in order of seat, so a sample takes every so-many of them.
        sample = [
            here[arrivals.grade[here] == grade][:: count // _MAX_DEALS + 1]
            for grade, count in enumerate(counts)
        ]
        return _selected(arrivals, np.concatenate(sample)), counts

    def _set_row(self, row: int, choices: Sequence[int]) -> None:
        self._choices[row] = tuple(choices)
        is_changed = self._map.sheet_row == row
        changed = self._map._replace(
            sheet_row=self._map.sheet_row[is_changed], never_folds=self._map.never_folds[is_changed]
        )
        self._entries[is_changed] = changed.entries(self._choices)

    def _nets(self, deals: _Arrivals) -> Array:
        """Play some deals, and return the sheet's net in each."""
        nets = np.zeros(len(deals.number))
        for seat, (seating, stacks) in enumerate(self._seatings):
            here = deals.seat == seat
            if here.any():
                outcomes = self._simulator.play_by_rules(deals.number[here], seating, stacks)
                nets[here] = outcomes.net()[seat]
        return nets


def _selected(arrivals: _Arrivals, chosen: Array) -> _Arrivals:
    return _Arrivals(*(field[chosen] for field in arrivals))
