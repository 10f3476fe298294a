"""A sheet as a strategy that the simulator plays.

The rows for later rounds depend only on the situation (rules/situations.py). The others depend on
seats and blinds, which a situation leaves out. So the strategy also has a small betting tree, which
follows round 1 and the next turn of each player who bet blind, and then ends.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, product
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...engine.policy import PolicyTable
from ..rules.moves import (
    ALL_IN,
    ASKER_OUT,
    BET,
    BLIND,
    CALL,
    FOLD,
    LOOK,
    MAX_AMOUNT,
    OPEN,
    RAISE,
    RIVAL_OUT,
    SHOW,
    move_code,
)
from ..rules.settings import Rules
from ..rules.situations import PRICE_BANDS, situations_shape
from ..strategy.stages import stages
from ..strategy.tabular import TabularPolicy
from ..strategy.tree import EDGE, NO_LIMIT, NODE, OFF_TREE, ROOT, BettingTree
from .rows import POT_MULTIPLES, Section, Sheet, Turn, bet_limits, blind_bets, has_free_calls

_CHEAPEST_BAND = 1  # of the price: the pot is over the last of POT_MULTIPLES times a call
_WORTHLESS = 1e-9  # a share of a replay's pot that never covers the buy-in; 0 would mean unknown


class _Node(NamedTuple):
    """A turn in the tree. Players are named by their order among those dealt in."""

    waiting: tuple[int, ...]  # those whose turns the tree still has in this round, the mover first
    dealt_in: int  # how many players were
    live: int  # how many are still in
    is_replay: bool
    round: int = 1
    bet: int = 0  # exact while it is unraised, and then the largest that no row can tell from it
    blinds: tuple[int, ...] = ()  # those who have bet blind
    may_blind: bool = False


class _Tree:
    """The turns of a table's tree, numbered as they are found, and the edges from each."""

    def __init__(self, rules: Rules, players: int) -> None:
        self._unraised_bets = [rules.ante, *blind_bets(rules, players)]  # by the number of blinds
        self._limits = sorted({*bet_limits(rules), rules.largest_bet})
        self.nodes = [_Node(tuple(range(players)), players, players, False, may_blind=True)]
        if rules.ties == "replay":
            sizes = range(2, players + 1)
            self.nodes += [_Node(tuple(range(size)), size, size, True) for size in sizes]
        self.roots = self.nodes.copy()
        self.edges: list[list[tuple[int, int]]] = []  # by node: each edge's limit and next node
        numbers = {node: number for number, node in enumerate(self.nodes)}
        for node in self.nodes:  # the list grows meanwhile
            edges = []
            for limit, moved in self._moves(node):
                child = _next_turn(moved)
                if child is not None and child not in numbers:
                    numbers[child] = len(self.nodes)
                    self.nodes.append(child)
                edges.append((limit, OFF_TREE if child is None else numbers[child]))
            self.edges.append(edges)

    def _moves(self, node: _Node) -> Iterator[tuple[int, _Node]]:
        """Yield the limit of each edge, and the node as that move leaves it. Not all are legal."""
        # A seat that has no chips is skipped by the first edge, so that one changes nothing.
        yield move_code(LOOK), node
        blinds = len(node.blinds)
        if node.may_blind and blinds + 1 < len(self._unraised_bets):
            bet = max(node.bet, self._unraised_bets[blinds + 1])
            blind = node._replace(bet=bet, blinds=(*node.blinds, node.waiting[0]))
            yield move_code(BLIND, MAX_AMOUNT), blind
        looked = node._replace(may_blind=False)
        stayed = looked._replace(bet=max(node.bet, self._unraised_bets[0]))
        yield move_code(FOLD, MAX_AMOUNT), looked._replace(live=node.live - 1)
        for move in (CALL, ALL_IN):
            yield move_code(move, MAX_AMOUNT), stayed
        higher = [limit for limit in self._limits if limit > stayed.bet]
        for move, bet in product((BET, RAISE, OPEN), (stayed.bet, *higher)):
            yield move_code(move, bet), looked._replace(bet=bet)
        # The rival of a show has either moved in this round, or is the last to have a turn in it.
        for outcome in (ASKER_OUT, RIVAL_OUT):
            yield move_code(SHOW, outcome), stayed._replace(live=node.live - 1)

    def turn_at(self, node: _Node) -> Turn:
        """Return what a row may know of a node."""
        behind = node.dealt_in - node.waiting[0] - 1
        return Turn(
            section=self._section_at(node),
            seat=node.waiting[0] + 1,
            callers=node.live - behind - 1,
            behind=behind,
            opponents=node.live - 1,
            round=node.round,
            bet=node.bet,
            pot_multiple=0,  # no row of these sections depends on it
        )

    def is_free(self, node: _Node) -> bool:
        """Return whether the bet at a node is the one that the mover's own blind set."""
        mover = node.waiting[0]
        if mover not in node.blinds:
            return False
        return node.bet == self._unraised_bets[node.blinds.index(mover) + 1]

    def _section_at(self, node: _Node) -> Section:
        is_raised = node.bet > self._unraised_bets[len(node.blinds)]
        if node.round > 1:
            return Section.OWN_BLIND_RAISED if is_raised else Section.OWN_BLIND
        if node.is_replay:
            return Section.REPLAY_BET if node.bet else Section.REPLAY_NO_BET
        if is_raised:
            return Section.RAISE
        if node.blinds:
            return Section.BLIND_BET
        return Section.SMALLEST_BET if node.bet else Section.NO_BET


def _next_turn(moved: _Node) -> _Node | None:
    """Return the turn after the one that a node's mover has just taken, if the tree has it."""
    if moved.live < 2:
        return None
    if len(moved.waiting) > 1:
        return moved._replace(waiting=moved.waiting[1:])
    if moved.round == 1 and moved.blinds:
        return moved._replace(waiting=moved.blinds, round=2, may_blind=False)
    return None


def reachable_sections(rules: Rules, players: int) -> list[Section]:
    """Return the sections that a sheet needs under some rules, in order."""
    tree = _Tree(rules, players)
    sections = {tree.turn_at(node).section for node in tree.nodes}
    if rules.showdown != "called" or rules.largest_bet >= 2 * rules.ante:
        sections.add(Section.LATER)
    if rules.showdown == "open":
        sections.add(Section.LATER_OPENED)
    return sorted(sections)


class RowMap(NamedTuple):
    """How the rows of a strategy's table follow those of its sheet."""

    sheet_row: Array  # [table's row]: the index of the sheet's row
    never_folds: Array  # [table's row]: whether staying in is too cheap to fold
    codes: list[int]  # rising: the choice that each entry of the table stands for

    def entries(self, choices: Sequence[Sequence[int]]) -> Array:
        """Return the table's entries by [row, grade], given choices by [sheet's row, grade]."""
        chosen = np.array(choices)[self.sheet_row]
        chosen[self.never_folds[:, None] & (chosen == move_code(FOLD))] = move_code(CALL)
        return np.searchsorted(self.codes, chosen).astype(np.uint32)


def sheet_policy(sheet: Sheet) -> TabularPolicy:
    """Return the strategy that follows a sheet."""
    return policy_with_map(sheet, ())[0]


def policy_with_map(sheet: Sheet, spare_choices: Iterable[int]) -> tuple[TabularPolicy, RowMap]:
    """Return a sheet's strategy and its map. Its table can also hold the `spare_choices`."""
    tree = _Tree(sheet.rules, sheet.players)
    tree_rows = [sheet.row_for(tree.turn_at(node)) for node in tree.nodes]
    situation_rows = _situation_rows(sheet)
    is_cheap = np.zeros(situation_rows.shape, bool)
    is_cheap[..., _CHEAPEST_BAND] = True
    never_folds = np.concatenate([list(map(tree.is_free, tree.nodes)), is_cheap.ravel()])
    choices = [row.choices for row in sheet.rows]
    row_map = RowMap(
        sheet_row=np.concatenate([tree_rows, situation_rows.ravel()]),
        never_folds=never_folds & has_free_calls(sheet.rules),
        codes=sorted({move_code(CALL), *spare_choices, *chain(*choices)}),
    )
    table = PolicyTable.of(row_map.entries(choices), [{code: 1.0} for code in row_map.codes])

    blind = np.zeros(sheet.players)
    blind[: len(sheet.blinds)] = sheet.blinds
    join = np.zeros((sheet.players, sheet.players))
    if sheet.joining:
        join[: sheet.joining.max_tied + 1] = 1
    betting_tree = _betting_tree(sheet, tree, blind)
    return TabularPolicy(table, sheet.grades.of_hand, blind, join, betting_tree), row_map


def _situation_rows(sheet: Sheet) -> Array:
    """Return the index of the sheet's row for each situation. Round 1 is left to the tree."""
    rules = sheet.rules
    rows = np.zeros(situations_shape(rules.rounds, sheet.players), int)
    sections = {row.section for row in sheet.rows}
    for stage in stages(rules):
        section = Section.LATER_OPENED if stage.open_stands else Section.LATER
        if stage.round == 1 or section not in sections:
            continue
        bet = rules.largest_bet >> stage.room
        for opponents, band in product(range(1, sheet.players), range(PRICE_BANDS)):
            price_share = (band + 0.5) / PRICE_BANDS  # of the pot with the price in it
            exceeded = [times for times in POT_MULTIPLES if 1 - price_share > times * price_share]
            turn = Turn(section, 0, 0, 0, opponents, stage.round, bet, max(exceeded, default=0))
            rows[stage.cells][opponents - 1, band] = sheet.row_for(turn)
    return rows


def _betting_tree(sheet: Sheet, tree: _Tree, blind: Array) -> BettingTree:
    nodes = np.zeros(len(tree.nodes) + 1, NODE)
    nodes["first_edge"][1:] = np.cumsum([len(edges) for edges in tree.edges])
    nodes["mover"][:-1] = [node.waiting[0] for node in tree.nodes]
    nodes["blind"] = blind[nodes["mover"]]
    edges = np.array([edge for edges in tree.edges for edge in edges], EDGE)
    roots = np.zeros(len(tree.roots), ROOT)
    roots["node"] = np.arange(len(roots))
    roots["stacks"] = NO_LIMIT
    for root, node in zip(roots, tree.roots):
        root["players"] = node.dealt_in
        root["orders"] = (1 << node.dealt_in) - 1
        root["pot"] = NO_LIMIT if node.is_replay else 0
        if node.is_replay and sheet.joining and sheet.joining.only_as_last:
            root["worth"][: node.dealt_in - 1] = _WORTHLESS
    return BettingTree(nodes, edges, roots)
