"""Measuring a shipped solution: each seat's value, and what a best response gains there."""

from pathlib import Path

import numpy as np

from ....engine.arrays import Array
from ....runs.run import Run
from ...rules.isomorphism import hand_classes
from ...rules.moves import Move
from ...rules.position import Position
from ...rules.scoring import ranking_of
from ...rules.settings import Rules
from ...strategy.bet_sizes import BetSizes, every_size
from ...strategy.heuristics import fallback_policy
from ...strategy.probabilities import move_probabilities
from ...strategy.tabular import TabularPolicy
from ..best_response.exploitability import EXACT, SeatExploitability, measure_exploitability
from ..best_response.two_players import FixedOpponent
from ..blueprints import policy_of_blueprints
from ..heads_up.cfr import evaluate
from ..heads_up.tree import MAX_CELLS, ReplayValues, build_tree
from ..replays import replay_starts
from .shipped import Entry

SAMPLES = 800_000


def measure_entry(entry: Entry, folder: Path, run: Run) -> list[SeatExploitability]:
    """Return the figures by seat, with deep stacks, against a response that bets every size."""
    rules = Rules.load(entry.preset)
    tables = range(2, entry.players + 1)
    blueprints = [Entry(entry.preset, players).read(folder) for players in tables]
    policy = policy_of_blueprints(blueprints, fallback_policy(rules, entry.players))
    start = Position.start(rules, entry.players)
    if entry.players == 2:
        return measure_heads_up(policy, start, every_size(rules))
    return list(measure_exploitability(start, every_size(rules), policy, SAMPLES, run))


def measure_heads_up(
    policy: TabularPolicy, start: Position, sizes: BetSizes
) -> list[SeatExploitability]:
    """Return the exact figures by seat, against a response that bets the sizes."""
    replays = {
        position.hand.pot: _self_play_values(policy, position, {})
        for position, _ in replay_starts(start)
    }
    opponent = FixedOpponent(policy, start.rules, sizes)
    figures = []
    for seat, value in enumerate(_self_play_values(policy, start, replays)):
        other = 1 - seat
        exploited_replays = opponent.replays_against(other, start)
        tree, strategy = opponent.tree_with_strategy(other, start, exploited_replays)
        best = evaluate(tree.game, strategy, seat, respond=True).total
        figures.append(SeatExploitability(EXACT, value, max(best - value, 0)))
    return figures


def _self_play_values(policy: TabularPolicy, root: Position, replays: ReplayValues) -> list[float]:
    """Return each seat's exact chips per hand when both play the policy."""
    hands = hand_classes(ranking_of(root.rules)).example
    strategy: list[Array] = [np.ones(len(hands))]  # by node: the probability of the move to it

    def moves_at(node: int, position: Position) -> list[Move]:
        played = move_probabilities(policy, position, hands)
        moves = [move for move in played if played[move].any()]
        strategy.extend(played[move] for move in moves)
        return moves

    tree = build_tree(root, moves_at, replays, max_cells=10 * MAX_CELLS)
    probabilities = np.array(strategy)
    return [evaluate(tree.game, probabilities, seat).total for seat in (0, 1)]
