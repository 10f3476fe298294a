"""Small solutions by the multiway solver, for the tests of what is built on it."""

from cardodds import seka
from cardodds.seka.rules.moves import Move
from cardodds.seka.rules.scoring import ranking_of
from cardodds.seka.solver.multiway.card_removal import buckets_of
from cardodds.seka.solver.multiway.cfr import MultiwaySolver
from cardodds.seka.solver.multiway.seka_game import SekaGame
from cardodds.seka.solver.solved_tree import SolvedTree, root_at
from cardodds.seka.solver.subgames import multiway_policy
from cardodds.seka.strategy.heuristics import fallback_policy
from cardodds.seka.strategy.probabilities import node_of

RULES = seka.Rules(max_bet=25, rounds=1)


def solve(**options):
    """Return the report of a quick `solve`, by default at a table of four."""
    defaults = {"players": 4, "rules": RULES, "sizes": "min,max", "iterations": 8}
    return seka.solve(**defaults | {"by": "hand", "threads": 1} | options)


def solver_after(start, sizes, iterations):
    buckets = buckets_of(ranking_of(start.rules))
    fallbacks = [fallback_policy(start.rules, start.hand.players)] * start.hand.players
    solver = MultiwaySolver(SekaGame.of(start, sizes, fallbacks, buckets.example), buckets.deals)
    for _ in range(iterations):
        solver.iterate()
    return solver


def solution_of(start, sizes, iterations):
    """Return a solved tree, and the policy that plays it."""
    solved = SolvedTree.of(solver_after(start, sizes, iterations), root_at(start))
    fallback = fallback_policy(start.rules, start.hand.players)
    return solved, multiway_policy([solved], start.rules, sizes, fallback)


def node_at(policy, position):
    return node_of(policy, position, position.seat)


def played(position, *moves):
    for move in moves:
        position = position.after(Move(*move))
    return position
