"""Solved strategies: their file, their cache, and their form at the table."""

import logging
import math
from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ... import cache, stored
from ...engine.arrays import Array
from ...engine.policy import Policy
from ...errors import InputError
from ...files import FilePath
from ...report import Progress
from ..rules.isomorphism import hand_classes
from ..rules.moves import CALL, LOOK, SIZED
from ..rules.scoring import ranking_of
from ..rules.settings import Rules
from ..strategy.choices import MOVE_BITS, code
from ..strategy.tabulated import Tabulated, Translation
from .exact.cfr import normalised
from .exact.convergence import PARTS, Solution, solve_game
from .exact.tree import Node, Tree, check_size, whole_tree
from .sizes import Sizes, read_sizes

KIND = "solved strategy"
FORMAT = 1


class Solved(NamedTuple):
    rules: Rules
    sizes: Sizes
    tree: Tree
    parts: Array  # [node, class], as in Solution

    @property
    def strategy(self) -> Array:
        return normalised(self.tree.game, self.parts.astype(float))


def _hand_names(rules: Rules) -> list[str]:
    ranking = ranking_of(rules)
    return [ranking.deck.write_hand(hand) for hand in hand_classes(ranking).example]


def _key(node: Node) -> str:
    return " ".join(map(str, node.history))


def save(path: FilePath, rules: Rules, sizes: Sizes, tree: Tree, solution: Solution) -> None:
    content = {
        "rules": rules.to_dict(),
        "sizes": list(sizes),
        "value": solution.assessment.values[0],
        "exploitability": solution.assessment.exploitability,
        "hands": _hand_names(rules),
        "parts": PARTS,
        "strategy": {_key(node): row for node, row in zip(tree.nodes[1:], solution.parts[1:].tolist())},
    }
    stored.save(path, KIND, FORMAT, content)


def read(content: dict[str, Any]) -> Solved:
    """Of a loaded file, under `stored.well_formed`."""
    rules = Rules.load(**content["rules"])
    sizes = read_sizes(content["sizes"], rules)
    tree, names = whole_tree(rules, sizes), _hand_names(rules)
    rows = [[PARTS] * len(names), *(content["strategy"][_key(node)] for node in tree.nodes[1:])]
    parts = np.array(rows, np.int32)[:, [content["hands"].index(name) for name in names]]
    return Solved(rules, sizes, tree, np.ascontiguousarray(parts))


def same_game(rules: Rules) -> Rules:
    """The solver splits ties, so the settings of replays make no difference to it."""
    return Rules.load(rules, ties="split", buy_in=Rules.buy_in)


def check_equilibrium(rules: Rules, players: int, sizes: Sizes) -> None:
    if players != 2:
        raise InputError(f"a solved strategy plays heads-up only, and this table has {players} players; try expert")
    check_size(rules, read_sizes(sizes, rules))


def equilibrium(rules: Rules, players: int, sizes: Sizes, tolerance: float, progress: Progress) -> Tabulated:
    def with_progress(step: Callable[[], Solution | None], share: float) -> Solution | None:
        progress(share)
        return step()

    rules, sizes = same_game(rules), read_sizes(sizes, rules)
    path = cache.solution(f"equilibrium-{stored.digest([rules.to_dict(), sizes, tolerance])[:16]}.json")
    if path:
        with suppress(InputError), stored.well_formed():  # missing or damaged: solve it again
            return as_play(read(stored.load(path, KIND, FORMAT)))
    tree = whole_tree(rules, sizes)
    log = logging.getLogger("cardodds")
    log.info("Solving the equilibrium of these rules (%s nodes). It happens once.", f"{len(tree.nodes):,}")
    for solution in solve_game(tree.game, tolerance, with_progress):
        reached = solution.assessment.exploitability
    if reached > tolerance:
        log.warning("The equilibrium stopped at an exploitability of %.3g chips a hand.", reached)
    if path:
        with suppress(InputError):
            save(path, rules, sizes, tree, solution)
    return as_play(Solved(rules, sizes, tree, solution.parts))


def as_play(solved: Solved) -> Tabulated:
    """Row 0 is the first decision with cards seen. A last row, for when the tree is lost, calls down."""
    tree, strategy = solved.tree, solved.strategy
    deciding = [index for index, node in enumerate(tree.nodes) if node.children and not node.state.may_blind]
    deciding.sort(key=lambda index: bool(tree.nodes[index].told))
    width, classes = max(len(tree.nodes[index].children) for index in deciding), strategy.shape[1]
    moves = np.full((len(deciding) + 1, classes, width), code(CALL), np.int32)
    odds = np.zeros(moves.shape)
    odds[-1, :, 0] = 1
    for row, index in enumerate(deciding):
        node = tree.nodes[index]
        moves[row, :, : len(node.children)] = [
            code(move, amount * (move in SIZED)) for move, amount in tree.moves(node)
        ]
        odds[row, :, : len(node.children)] = strategy[node.children].T
    policy = Policy(np.arange(len(moves) * classes), moves.reshape(-1, width), odds.reshape(-1, width))
    blind = np.zeros(2)
    for node in tree.nodes:
        if node.state.may_blind:
            blind[node.state.seat] = strategy[node.children[0], 0]
    group = hand_classes(ranking_of(solved.rules)).of_hand
    return Tabulated(policy, group, blind, np.zeros((2, 2)), _translation(solved, deciding))


def _translation(solved: Solved, deciding: list[int]) -> Translation:
    nodes, lost, sizes = solved.tree.nodes, len(deciding), len(solved.sizes)
    row_of = {index: row for row, index in enumerate(deciding)}
    for index, node in enumerate(nodes):
        if node.state.may_blind:  # looking is not a move, so it stays on the row of the decision that follows
            row_of[index] = row_of[node.children[1]]
    limit = np.full((lost + 1, 1 << MOVE_BITS, sizes), 2**31 - 1, np.int32)
    next_row = np.full(limit.shape, lost, np.uint32)
    for index, row in row_of.items():
        offered = list(zip(solved.tree.moves(nodes[index]), nodes[index].children))
        for move in {each.move for each, _ in offered} - {LOOK}:
            amounts, children = zip(*((each.amount, child) for each, child in offered if each.move == move))
            next_row[row, move, : len(children)] = [row_of.get(child, lost) for child in children]
            limit[row, move, : len(children) - 1] = [_boundary(*pair, solved.rules) for pair in pairwise(amounts)]
    return Translation(lost, sizes, limit.ravel(), next_row.ravel(), np.zeros((3, 2), np.int64))


def _boundary(smaller: int, larger: int, rules: Rules) -> int:
    """The largest amount read as `smaller`: the nearer by ratio, but never a size that leaves fewer raises."""
    doublings = (rules.largest_bet // larger).bit_length() - 1
    return max(math.isqrt(smaller * larger), rules.largest_bet >> doublings + 1)
