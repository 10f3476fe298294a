"""From a solution to its sheet, and what following that sheet wins or loses."""

from dataclasses import replace
from typing import NamedTuple

from ...runs.run import Run
from ..solver.expert import expert
from ..solver.library.shipped import largest_shipped_table
from ..solver.solutions import Figure, Solution, SolveRequest
from .fitting import fit_sheet
from .observing import observe
from .policy import sheet_policy
from .ranges import sheet_amounts
from .rows import Sheet
from .tables import SheetTable, Trial, try_sheet
from .tuning import tune_sheet


class MeasuredSheet(NamedTuple):
    """A sheet and its results, in chips per hand."""

    sheet: Sheet
    # What `expert` wins in the sheet's place at a table of experts, less what the sheet wins. Where
    # no `expert` is ready, the solution stands in for it, unless that is for named opponents.
    loss: Figure | None
    has_expert: bool
    against_named: Trial | None  # beside the solution


def make_sheet(request: SolveRequest, solution: Solution, run: Run) -> MeasuredSheet:
    """Return a solution's sheet, tuned against the named opponents or else against `expert`."""
    rules = request.rules
    players = request.players
    policy = solution.policy()
    named = solution.seatings[0].policies[1:] if solution.seatings else ()
    table = SheetTable(rules, players, request.stacks, named, solution.seed or 0)
    if not request.is_shipped:  # the solver has filled the progress bar
        run = replace(run, span=(sum(run.span), 0))

    has_expert = players <= largest_shipped_table(rules)
    reference = policy
    if has_expert and not request.is_shipped:
        reference = expert(rules, players, run.progress)
    references = [reference] * (players - 1)

    observed = run.call(lambda: observe(table, policy))
    amounts = sheet_amounts(rules, request.sizes, request.stacks)
    fitted = fit_sheet(rules, players, amounts, observed)
    sheet = run.call(lambda: tune_sheet(table, fitted, named or references), 0.3)
    played = sheet_policy(sheet)
    loss = None
    if has_expert or not named:
        loss = run.call(lambda: try_sheet(table, played, reference, references), 0.7).loss
    against_named = None
    if named:
        against_named = run.call(lambda: try_sheet(table, played, policy, named), 0.7)
    return MeasuredSheet(sheet, loss, has_expert, against_named)
