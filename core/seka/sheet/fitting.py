"""Fitting a sheet to a solution's observed decisions.

A section starts as one row, or as one for small bets and one for large. Rows are then split
greedily, as a classification tree is grown (CART: Breiman, Friedman, Olshen and Stone, 1984), so
they never overlap and leave no gap. The split that saves most disagreement comes first, until the
page is full or no split is worth a row. Unlike CART's, a leaf holds ranges of points (ranges.py).
"""

import math
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ..rules.hand import betting_rules_of
from ..rules.moves import FOLD
from ..rules.settings import Rules
from ..rules.situations import doublings_left
from .observing import Decisions, Invitations, Observations
from .policy import reachable_sections
from .ranges import (
    MAX_RAISING_SHARE,
    candidate_choices,
    disagreements,
    fit_ranges,
    legal_moves_by_stage,
)
from .rows import (
    POT_MULTIPLES,
    Grades,
    Joining,
    Section,
    Sheet,
    SheetRow,
    Span,
    Turn,
    bet_limits,
    blind_bets,
    has_free_calls,
    room_limits,
)

MAX_ROWS = 25  # for the turns with cards seen; with the rest, they fill one page
_MIN_SAVING = 0.0005  # that a split must bring, as a share of the weight of all the decisions
_MIN_DECISIONS = 200  # on each side of a split, so that neither is fitted to noise
_SMALL_BET = 2.5  # antes
_MAX_CONDITIONS = 3  # in a row

# The facts that may divide each section. The strategy of policy.py can tell only these apart.
_FACTS = {
    Section.NO_BET: ("seat",),
    Section.SMALLEST_BET: ("callers", "seat"),
    Section.BLIND_BET: ("seat", "opponents"),
    Section.RAISE: ("bet", "callers", "seat"),
    Section.OWN_BLIND: ("opponents", "seat"),
    Section.OWN_BLIND_RAISED: ("opponents", "bet"),
    Section.LATER: ("round", "opponents", "bet", "pot_multiple"),
    Section.LATER_OPENED: ("round", "opponents", "bet", "pot_multiple"),
    Section.REPLAY_NO_BET: ("behind",),
    Section.REPLAY_BET: ("bet", "callers", "behind"),
}


class _Cells(NamedTuple):
    """A section's decisions, summed over those that no row can tell apart."""

    facts: dict[str, Array]  # [cell], by name
    losses: Array  # [cell, grade, choice]
    weights: Array  # [cell]
    counts: Array  # [cell]
    choices: list[int]
    limits: Mapping[str, list[int]]  # by fact: the values after which a row may end


class _Leaf:
    """A row while the sheet is being fitted. `members` is a mask of its section's cells."""

    def __init__(
        self,
        sheet: Sheet,
        section: Section,
        cells: _Cells,
        conditions: Mapping[str, Span],
        members: Array,
    ) -> None:
        self._sheet = sheet
        self._cells = cells
        self._members = members
        candidates = candidate_choices(sheet, section, conditions)
        columns = [cells.choices.index(choice) for choice in candidates]
        losses = cells.losses[members].sum(axis=0)[:, columns]
        weight = float(cells.weights[members].sum())
        choices, self.loss = fit_ranges(losses, weight, candidates, sheet.grades)
        self.row = SheetRow(section, conditions, choices)

    @cached_property
    def best_split(self) -> tuple[float, tuple["_Leaf", ...]]:
        """What the best split of this row saves, and its two rows; 0 and none if it has none."""
        best: tuple[float, tuple[_Leaf, ...]] = (0.0, ())
        for lower, upper in self._splits():
            saving = self.loss - lower.loss - upper.loss
            if saving > best[0] and lower.row.choices != upper.row.choices:
                best = (saving, (lower, upper))
        return best

    def by_size_of_bet(self) -> tuple["_Leaf", ...]:
        """Return this row split into small and large bets, or alone if it cannot be.

        The solution may seldom face a large bet, but a row that hid one would mislead its reader.
        """
        limits = self._cells.limits["bet"]
        if "bet" not in self._cells.facts or not limits:
            return (self,)
        small_bet = _SMALL_BET * self._sheet.rules.ante
        nearest_first = sorted(limits, key=lambda limit: abs(math.log(limit / small_bet)))
        splits = (self._split("bet", limit) for limit in nearest_first)
        return next(filter(None, splits), (self,))

    def _splits(self) -> Iterator[tuple["_Leaf", ...]]:
        for name in self._cells.facts:
            if len({*self.row.conditions, name}) <= _MAX_CONDITIONS:
                splits = (self._split(name, limit) for limit in self._cells.limits[name])
                yield from filter(None, splits)

    def _split(self, name: str, limit: int) -> tuple["_Leaf", ...]:
        """Return the rows up to a fact's limit and above it, or none if either has little data."""
        values = self._cells.facts[name]
        below = self._members & (values <= limit)
        above = self._members & (values > limit)
        if min(self._cells.counts[side].sum() for side in (below, above)) < _MIN_DECISIONS:
            return ()
        low, high = self.row.conditions.get(name, Span())
        lower = self._part(name, Span(low, limit), below)
        return lower, self._part(name, Span(limit + 1, high), above)

    def _part(self, name: str, span: Span, members: Array) -> "_Leaf":
        conditions = {**self.row.conditions, name: span}
        return _Leaf(self._sheet, self.row.section, self._cells, conditions, members)


def fit_sheet(
    rules: Rules, players: int, amounts: tuple[int, ...], observed: Observations
) -> Sheet:
    """Return the sheet that comes closest to what was observed, and names only those amounts."""
    blind_seats = len(blind_bets(rules, players))
    blinds = tuple(bool(probability > 0.5) for probability in observed.blinds[:blind_seats])
    # A later seat is offered a blind only if an earlier one is all in with its ante.
    blinds += blinds[-1:] * (players - blind_seats)
    has_invitations = rules.ties == "replay" and players > 2
    joining = _fit_joining(observed.invitations, players) if has_invitations else None
    sheet = Sheet(rules, players, Grades.of(rules), amounts, blinds, (), joining)
    return sheet._replace(rows=_fit_rows(sheet, observed.decisions))


def _fit_rows(sheet: Sheet, decisions: Decisions) -> tuple[SheetRow, ...]:
    """Return the rows for a sheet, by section. The two halves of a split stay together."""
    decisions = _without_bluff_raises(decisions, sheet.grades)
    leaves: list[_Leaf] = []
    for section in reachable_sections(sheet.rules, sheet.players):
        cells = _cells_of(sheet, section, decisions)
        whole = _Leaf(sheet, section, cells, {}, np.ones(len(cells.weights), bool))
        leaves += whole.by_size_of_bet()
    min_saving = _MIN_SAVING * decisions.weight.sum()
    while len(leaves) < MAX_ROWS:
        index = max(range(len(leaves)), key=lambda index: leaves[index].best_split[0])
        saving, parts = leaves[index].best_split
        if saving <= min_saving:
            break
        leaves[index : index + 1] = parts
    return tuple(leaf.row for leaf in leaves)


def with_equal_rows_merged(sheet: Sheet) -> Sheet:
    """Return the same strategy, with one row for any two halves of a split that play alike."""
    rows: list[SheetRow] = []
    for row in sheet.rows:
        while rows and (merged := _merged(rows[-1], row)):
            rows.pop()
            row = merged
        rows.append(row)
    return sheet._replace(rows=tuple(rows))


def _merged(lower: SheetRow, upper: SheetRow) -> SheetRow | None:
    """Return one row for two with the same moves, if they are neighbours in just one fact."""
    is_alike = (lower.section, lower.choices) == (upper.section, upper.choices)
    if not is_alike or lower.conditions.keys() != upper.conditions.keys():
        return None
    differing = [name for name, span in lower.conditions.items() if span != upper.conditions[name]]
    if len(differing) != 1:
        return None
    (name,) = differing
    below = lower.conditions[name]
    above = upper.conditions[name]
    if below.high is None or above.low != below.high + 1:
        return None
    conditions = {**lower.conditions, name: Span(below.low, above.high)}
    if conditions[name] == Span():
        del conditions[name]
    return lower._replace(conditions=conditions)


def _without_bluff_raises(decisions: Decisions, grades: Grades) -> Decisions:
    """Count a raise with a weak hand as a fold, which is nearer to it than paying to see is."""
    bet = decisions.turn.bet
    is_weak = grades.stronger[decisions.grade] > MAX_RAISING_SHARE
    is_bluff = is_weak & (bet > 0) & (decisions.amount > bet)
    return decisions._replace(move=np.where(is_bluff, FOLD, decisions.move))


def _fit_joining(invitations: Invitations, players: int) -> Joining:
    """Return the rule that agrees with most answers. Of equal rules, it joins least."""

    def agreement(rule: Joining) -> float:
        joins = invitations.tied <= rule.max_tied
        if rule.only_as_last:
            joins &= invitations.is_last
        return float((invitations.probability[joins] - 0.5).sum())

    rules = [Joining(0, only_as_last=False)]
    for max_tied in range(2, players):
        rules += [Joining(max_tied, only_as_last=True), Joining(max_tied, only_as_last=False)]
    return max(rules, key=agreement)


def _cells_of(sheet: Sheet, section: Section, decisions: Decisions) -> _Cells:
    rules = sheet.rules
    is_kept = decisions.turn.section == section
    if has_free_calls(rules):  # the cheapest calls say nothing about when to fold
        is_kept &= (decisions.turn.pot_multiple < POT_MULTIPLES[-1]) | section.is_first_round
    kept = np.flatnonzero(is_kept)
    turn = Turn(*(facts[kept] for facts in decisions.turn))
    limits = _limits(section, rules, sheet.players)
    bands = [np.searchsorted(limits[name], getattr(turn, name)) for name in _FACTS[section]]
    examples, cell = _distinct(bands)

    choices = candidate_choices(sheet, section)
    losses = _losses(decisions, kept, choices, rules) * decisions.weight[kept, None]
    shape = (len(examples), len(sheet.grades.names))
    places = np.ravel_multi_index((cell, decisions.grade[kept]), shape)
    by_choice = [np.bincount(places, column, shape[0] * shape[1]) for column in losses.T]
    return _Cells(
        facts={name: getattr(turn, name)[examples] for name in _FACTS[section]},
        losses=np.stack(by_choice, axis=1).reshape(*shape, len(choices)),
        weights=np.bincount(cell, decisions.weight[kept]),
        counts=np.bincount(cell),
        choices=choices,
        limits=limits,
    )


def _limits(section: Section, rules: Rules, players: int) -> dict[str, list[int]]:
    """Return, for each fact, the values after which one of a section's rows may end."""
    is_later = section in (Section.LATER, Section.LATER_OPENED)
    return {
        "seat": list(range(1, players)),
        "callers": list(range(1, players - 1)),
        "behind": list(range(players - 1)),
        "opponents": list(range(1, players - 1)),
        "round": list(range(2, rules.rounds + 1)),
        "bet": room_limits(rules) if is_later else bet_limits(rules),
        "pot_multiple": [multiple - 1 for multiple in POT_MULTIPLES],
    }


def _losses(decisions: Decisions, kept: Array, choices: list[int], rules: Rules) -> Array:
    """Return [decision, choice]: how much each choice disagrees with some of the decisions."""
    legal_at = legal_moves_by_stage(rules)
    betting_rules = betting_rules_of(rules)
    columns = [
        np.minimum(decisions.turn.round[kept], rules.rounds + 1),
        decisions.is_opened[kept],
        decisions.turn.bet[kept],
        decisions.move[kept],
        decisions.amount[kept],
    ]
    examples, kind = _distinct(columns)
    losses = np.zeros((len(examples), len(choices)))
    for number, example in enumerate(examples):
        round_number = columns[0][example]
        decision = kept[example]
        bet = int(decisions.turn.bet[decision])
        room = doublings_left(bet, betting_rules)
        legal = legal_at[round_number, decisions.is_opened[decision], room, bet > 0]
        mask = sum(1 << move for move in legal)
        move = int(decisions.move[decision])
        amount = int(decisions.amount[decision])
        losses[number] = disagreements(choices, rules, mask, bet, move, amount)
    return losses[kind]


def _distinct(columns: list[Array]) -> tuple[Array, Array]:
    """Return the index of one entry for each distinct combination, and each entry's combination."""
    sizes = [int(column.max(initial=0)) + 1 for column in columns]
    keys = np.ravel_multi_index([column.astype(np.int64) for column in columns], sizes)
    _, examples, combination = np.unique(keys, return_index=True, return_inverse=True)
    return examples, combination
