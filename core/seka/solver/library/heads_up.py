"""The library's subgames for two players, which the exact solver learns far better than sampling.

Hands are in the multiway solver's buckets, so that one policy can hold both kinds of solution.

An opponent may bet any amount, and wins most with one that lies far from the solution's sizes. So
the main subgame has about twice the usual number of sizes.

An equilibrium spreads its play over dozens of those sizes. A stored strategy mixes only a few
moves, and just dropping the others would give its hand away. So a first, short solve chooses the
few moves of each node, and each seat is then solved with only those, against an opponent who has
them all.
"""

from collections.abc import Sequence

import numpy as np

from ....engine.arrays import Array
from ...rules.moves import Move
from ...rules.position import Position
from ...rules.scoring import ranking_of
from ...rules.settings import Rules
from ...strategy.bet_sizes import abstract_moves, bet_abstraction
from ..heads_up.cfr import LEAF, HeadsUpGame, HeadsUpSolver, Mapper, assess, evaluate
from ..heads_up.equilibrium import heads_up_solved_tree, replay_values
from ..heads_up.tree import MAX_CELLS, build_tree
from ..multiway.card_removal import buckets_of, pair_counts
from ..rounding import MAX_MIXED
from ..solved_tree import SolvedTree
from ..subgames import Subgame
from ..working_tree import children_of, sibling_batches

# The steps must be even, so that twice a size is a size. Otherwise, after an odd bet, the seat's
# own smallest raise could be read as another of its sizes, which it plays with other hands.
_FINE_HALVINGS = [step / 6 for step in range(1, 19)]
_MAX_CELLS = 20 * MAX_CELLS  # the limit counts hand classes, and buckets are far fewer

# Iterations to choose the moves, and to solve each seat with them.
_MAIN_ITERATIONS = (150, 600)
_OTHER_ITERATIONS = (80, 200)

_PROHIBITIVE_LOSS = 1e6  # chips
_MIN_REACH = 1e-9  # so that moves are chosen at a node that the seat never comes to
_WEIGHT_UNITS = 1000


def solve_heads_up(subgame: Subgame, replays: Sequence[SolvedTree], mapper: Mapper) -> SolvedTree:
    """Return a subgame's solution. The main subgame values its ties by the solved `replays`."""
    start = subgame.start
    sizes = bet_abstraction(start.rules, _FINE_HALVINGS) if subgame.is_main else subgame.sizes

    def moves_at(node: int, position: Position) -> list[Move]:
        return abstract_moves(position, sizes)

    ties = replay_values(start, replays) if subgame.is_main else None
    tree = build_tree(start, moves_at, ties, _MAX_CELLS)
    game = _in_buckets(tree.game, start.rules)
    choosing, solving = _MAIN_ITERATIONS if subgame.is_main else _OTHER_ITERATIONS
    unrestricted = _solved(game, choosing, mapper)
    strategy = unrestricted.copy()
    for seat in (0, 1):
        restricted = _with_few_moves(game, seat, unrestricted)
        # The lines after a dropped move keep the first solve's strategy. The seat can still come
        # to them, where an opponent's odd amount has moved the smallest legal raise.
        is_solved = evaluate(restricted, np.ones_like(strategy), seat).is_reached
        _, own_moves = children_of(game.children[:, 0], _arity_of(restricted, seat) * is_solved)
        strategy[own_moves] = _solved(restricted, solving, mapper)[own_moves]

    roots = subgame.root.copy()
    if start.hand.replay:
        roots["worth"][0, :2] = np.divide(assess(game, strategy).values, start.hand.pot)
    weights = np.rint(strategy * _WEIGHT_UNITS).astype(np.int16)
    return heads_up_solved_tree(tree._replace(game=game), weights)._replace(roots=roots)


def _in_buckets(game: HeadsUpGame, rules: Rules) -> HeadsUpGame:
    ranking = ranking_of(rules)
    buckets = buckets_of(ranking)
    ways = pair_counts(ranking.deck, buckets.of_hand)
    level = ranking.level[buckets.example]
    return HeadsUpGame.of(game.actor, game.children, game.cardless, game.payoff, ways, level)


def _solved(game: HeadsUpGame, iterations: int, mapper: Mapper) -> Array:
    solver = HeadsUpSolver(game)
    for _ in range(iterations):
        solver.iterate(mapper)
    return solver.average()


def _arity_of(game: HeadsUpGame, seat: int) -> Array:
    """Return the number of moves at each of a seat's nodes, and 0 at the other nodes."""
    first, end = game.children.T
    return np.where(game.actor == seat, end - first, 0)


def _with_few_moves(game: HeadsUpGame, seat: int, strategy: Array) -> HeadsUpGame:
    """Return the game in which a seat can only fold, or make the moves that it plays most.

    Each of its other moves ends the hand at a prohibitive loss.
    """
    own_reach = evaluate(game, strategy, 1 - seat).reach + _MIN_REACH
    held = own_reach * game.deals.sum(axis=1)
    is_dropped = np.zeros(len(game.actor), bool)
    for parents, children in sibling_batches(game.children[:, 0], _arity_of(game, seat)):
        use = (strategy[children] * held[parents, None]).sum(axis=2)
        use[:, 0] = np.inf  # the fold
        least_used = np.argsort(-use, axis=1, kind="stable")[:, MAX_MIXED:]
        is_dropped[np.take_along_axis(children, least_used, axis=1)] = True
    payoff = game.payoff.copy()
    payoff[is_dropped, seat] = -_PROHIBITIVE_LOSS
    return game._replace(
        actor=np.where(is_dropped, LEAF, game.actor),
        children=np.where(is_dropped[:, None], 0, game.children),
        payoff=payoff,
    )
