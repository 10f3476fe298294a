"""The moves of one row of a sheet: a few ranges of points, each bolder than the one below.

The ranges are those that disagree least with the solution's observed moves, found by dynamic
programming over the grades. A disagreement about folding counts most, and one about the size of a
bet least.
"""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ..rules.hand import betting_rules_of
from ..rules.moves import (
    BET,
    CALL,
    FOLD,
    OPEN,
    RAISE,
    SHOW,
    amount_of,
    is_sized,
    move_code,
    move_of,
)
from ..rules.settings import Rules
from ..rules.situations import doublings_left
from ..strategy.bet_sizes import BetSizes
from ..strategy.choices import legal_move
from ..strategy.stages import stages
from .rows import LONE_ACE, Grades, Section, Sheet, Span, bet_limits, blind_bets

MAX_RANGES = 4  # in a row, apart from a bluff
NEVER_FOLDED = 0.05  # a grade that only this share of the hands can beat always stays in
MAX_RAISING_SHARE = 0.5  # a grade that more of the hands beat never raises, as that is a bluff

# How much two moves disagree, where folding against staying in is 1.
_RAISING_DIFFERS = 0.5
_SHOWDOWN_DIFFERS = 0.2  # one asks for a showdown, and the other does not
_PER_DOUBLING = 0.1  # between the bets that they leave

# These are shares of a row's weight.
_RANGE_PENALTY = 0.002  # what one more range must save
_BLUFF_PENALTY = 0.004
_PRIOR_WEIGHT = 0.01  # of the belief that decides the grades which hardly ever come to the row
_PRIOR_STAYS = 0.2  # that belief is that this share of the hands stay in


class FittedRanges(NamedTuple):
    """A choice for each grade, and how much they disagree with the solution, with penalties."""

    choices: tuple[int, ...]
    loss: float


def sheet_amounts(rules: Rules, sizes: BetSizes, stacks: Sequence[int] | None) -> tuple[int, ...]:
    """Return the few amounts that a sheet may name: the solution's nearest to each bet limit."""
    solved = [int(size) for size in sizes if size.isdigit()]
    if "max" in sizes and rules.max_bet is not None:
        solved.append(rules.max_bet)
    affordable = max(stacks) - rules.ante if stacks else rules.largest_bet
    amounts = set()
    for limit in (*bet_limits(rules), rules.largest_bet):
        if solved and limit >= min(2 * rules.ante, rules.largest_bet):
            nearest = min(solved, key=lambda amount: abs(math.log(amount / limit)))
            amounts.add(min(nearest, affordable))
    return tuple(sorted(amount for amount in amounts if amount > rules.ante))


def candidate_choices(
    sheet: Sheet, section: Section, conditions: Mapping[str, Span] | None = None
) -> list[int]:
    """Return the choices that a row may hold, from the fold to the boldest.

    Each move is legal in some of the row's turns, and its amount is legal wherever the move is.
    With no `conditions`, return all that any row of the section may hold.
    """
    rules = sheet.rules
    if section in (Section.NO_BET, Section.REPLAY_NO_BET):
        bets = [move_code(BET, amount) for amount in (rules.ante, *sheet.amounts)]
        return [move_code(FOLD), *bets]
    lowest_bet = highest_bet = rules.ante
    first_round = 1 if section.is_first_round else 2
    if conditions is not None:
        lowest_bet, highest_bet = _bets_in_row(sheet, section, conditions)
        first_round = conditions.get("round", Span()).low or first_round
    room = doublings_left(lowest_bet, betting_rules_of(rules))
    moves = legal_moves_by_stage(rules)[first_round, section == Section.LATER_OPENED, room, True]
    may_add = first_round <= rules.rounds
    choices = [move_code(move) for move in (FOLD, OPEN, SHOW, CALL, RAISE) if move in moves]
    for amount in sheet.amounts:
        if OPEN in moves and may_add and amount >= highest_bet:
            choices.append(move_code(OPEN, amount))
        if RAISE in moves and amount >= min(2 * highest_bet, rules.largest_bet):
            choices.append(move_code(RAISE, amount))
    return choices


def _bets_in_row(sheet: Sheet, section: Section, conditions: Mapping[str, Span]) -> tuple[int, int]:
    """Return bounds on the bet that a row's turns face."""
    rules = sheet.rules
    if section == Section.SMALLEST_BET:
        return rules.ante, rules.ante
    if section in (Section.BLIND_BET, Section.OWN_BLIND):
        bets = blind_bets(rules, sheet.players)
        return bets[0], bets[-1]
    low, high = conditions.get("bet", Span())
    return low or rules.ante, high or rules.largest_bet


@lru_cache(maxsize=4)
def legal_moves_by_stage(rules: Rules) -> dict[tuple[int, bool, int, bool], list[int]]:
    """Return the legal moves by the round, a standing open, the room and whether there is a bet."""
    return {
        (stage.round, stage.open_stands, stage.room, stage.has_bet): stage.legal
        for stage in stages(rules)
    }


def disagreements(
    choices: Sequence[int], rules: Rules, legal: int, bet: int, move: int, amount: int
) -> list[float]:
    """Return how much each choice differs from an observed move that left the bet at `amount`.

    `legal` is the mask of the moves that were legal, and `bet` is the bet before the move. A
    choice that is not legal there counts as a little worse than the move that replaces it.
    """
    least = max(bet, rules.ante)
    losses = []
    for choice in choices:
        played = legal_move(legal, choice)
        wanted = amount_of(choice) if played == move_of(choice) and is_sized(played) else 0
        left = max(wanted, 2 * least if played == RAISE else least)
        if FOLD in (played, move):
            losses.append(float(played != move))
            continue
        loss = _PER_DOUBLING * abs(math.log2(left / amount))
        if (left > least) != (amount > least):
            loss += _RAISING_DIFFERS
        if (played in (OPEN, SHOW)) != (move in (OPEN, SHOW)):
            loss += _SHOWDOWN_DIFFERS
        if played != move_of(choice):
            loss += _RANGE_PENALTY
        losses.append(loss)
    return losses


def fit_ranges(
    losses: Array, weight: float, choices: Sequence[int], grades: Grades
) -> FittedRanges:
    """Return the best ranges, given the disagreement by [grade, choice] and the row's weight."""
    weight = max(weight, 1.0)
    losses = losses + weight * _PRIOR_WEIGHT * _prior_losses(grades, len(choices))
    columns = best_columns(losses, weight * _RANGE_PENALTY, choices, grades)
    loss = weight * _RANGE_PENALTY * len(set(columns))
    bluffing = with_bluff(columns, choices, grades)
    if _total(losses, columns) - _total(losses, bluffing) > weight * _BLUFF_PENALTY:
        columns = bluffing
        loss += weight * _BLUFF_PENALTY
    fitted = tuple(choices[column] for column in columns)
    return FittedRanges(fitted, loss + _total(losses, columns))


def best_columns(
    losses: Array, penalty: float, choices: Sequence[int], grades: Grades
) -> list[int]:
    """Return the index of each grade's choice, in the sensible ranges that have the least loss.

    `losses` is [grade, choice], and each range after the first that stays in costs `penalty`.
    """
    losses = np.where(is_sensible(choices, grades), losses, np.inf)
    columns = _cheapest_path(losses, penalty)
    while len(set(columns)) > MAX_RANGES:
        penalty *= 2
        columns = _cheapest_path(losses, penalty)
    return columns


def is_sensible(choices: Sequence[int], grades: Grades) -> Array:
    """Return [grade, choice]: whether a range may make that choice."""
    is_allowed = np.ones((len(grades.names), len(choices)), bool)
    is_allowed[grades.stronger <= NEVER_FOLDED, 0] = False
    for column, choice in enumerate(choices):
        is_smallest_bet = column == 1 and move_of(choice) == BET
        if move_of(choice) == RAISE or (amount_of(choice) and not is_smallest_bet):
            is_allowed[grades.stronger > MAX_RAISING_SHARE, column] = False
    return is_allowed


def with_bluff(columns: list[int], choices: Sequence[int], grades: Grades) -> list[int]:
    """Return the same ranges, with a lone ace making the smallest first bet as a bluff.

    Nothing changes if the row faces a bet, or if the ace is not between grades that fold.
    """
    if move_of(choices[1]) != BET or LONE_ACE not in grades.names[:-1]:
        return columns
    ace = grades.names.index(LONE_ACE)
    if columns[ace + 1]:
        return columns
    return [*columns[:ace], 1, *columns[ace + 1 :]]


def _total(losses: Array, columns: list[int]) -> float:
    return float(losses[np.arange(len(columns)), columns].sum())


def _prior_losses(grades: Grades, choices: int) -> Array:
    """Return losses by [grade, choice] that favour folding weak hands, and staying with strong."""
    losses = np.zeros((len(grades.names), choices))
    is_weak = grades.stronger > _PRIOR_STAYS
    losses[is_weak, 1:] = grades.shares[is_weak, None]
    losses[~is_weak, 0] = grades.shares[~is_weak]
    return losses


def _cheapest_path(losses: Array, penalty: float) -> list[int]:
    """Return a column for each grade, never falling, with the least sum of losses and penalties.

    Each move to another column costs the penalty, except the first move out of column 0, the fold.
    """
    grades, columns = losses.shape
    totals = [0.0] * columns  # of the best path so far that ends in each column
    sources = []
    for by_column in losses.tolist():
        came_from = list(range(columns))
        best_earlier = 0
        best_total = totals[0]
        new_totals = [totals[0] + by_column[0]]
        for column in range(1, columns):
            if best_total < totals[column]:
                came_from[column] = best_earlier
            new_totals.append(min(best_total, totals[column]) + by_column[column])
            if totals[column] + penalty < best_total:
                best_earlier = column
                best_total = totals[column] + penalty
        totals = new_totals
        sources.append(came_from)
    path = [totals.index(min(totals))]
    for grade in reversed(range(1, grades)):
        path.append(sources[grade][path[-1]])
    return path[::-1]
