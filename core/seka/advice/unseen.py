"""The exact search for a heads-up player who has not yet looked at their cards.

It is search.py's search, except that the player's own hand is left open. A branch is just a kind of
hand for the opponent, and each position has a result for every class of hand that the player may
turn out to hold. Pairs of hands thus meet only in one short loop, where a branch for each pair
would make every step of the search over a hundred times as long.

The blind or look is the move to value, at the root. The player has seen their cards by any later
turn, so each class chooses its own moves.
"""

from typing import Any, NamedTuple

from ...engine.arrays import Array
from ...engine.numba_ext.jit import i64, kernel, kernel_helper, scalar_kernel
from ..rules.hand import NOBODY
from ..strategy.position_records import advance
from .search import (
    FOLLOW_STRATEGY,
    POSITION_WORK,
    AskCallback,
    Search,
    gather_same_move,
    is_fallback_turn,
    list_options,
    prize_of,
    push_children,
)

RESULTS = VALUE, TURNS, FALLBACK_TURNS = range(3)  # as the fields of these names in search.BRANCH

_WORSE, _EQUAL, _BETTER = range(3)  # the player's hand, against the opponent's
_PAIRS_PER_WORK = 8  # so many pairs of hands take about as long as a branch of search.py


class OwnClasses(NamedTuple):
    """The classes of hand that the player may hold, and the search's results for them."""

    probability: Array  # [kind, class]: given that the opponent holds that kind
    level: Array  # [class]: its strength at a showdown
    results: Array  # [depth, one of RESULTS, class]: weighted, and summed over the branches


@scalar_kernel
def search_unseen(
    state: Search, own: OwnClasses, ask: AskCallback, depth: int, start: int, end: int, top: int
) -> None:
    """Fill in `own.results[depth]`. The other arguments are those of `search.search`."""
    position = state.line[depth]
    results = own.results[depth]
    state.work[0] += POSITION_WORK + (end - start) * len(own.level) // _PAIRS_PER_WORK
    for result in range(len(results)):
        for hand_class in range(len(own.level)):
            results[result, hand_class] = 0
    if position.seat == NOBODY:
        worse = _net(state, depth, _WORSE)
        equal = _net(state, depth, _EQUAL)
        better = _net(state, depth, _BETTER)
        _add_over_pairs(state, own, start, end, (worse, equal, better), results[VALUE])
        return
    first_option, end_of_options = list_options(state, depth, end - start)
    for option in range(first_option, end_of_options):
        if option == FOLLOW_STRATEGY and state.lineup.players[position.seat].is_callback:
            ask(depth, start, end)
        if state.work[0] > state.max_work:
            return
        end_of_children = push_children(state, depth, option, start, end, top)
        group = top
        while group < end_of_children:
            end_of_group = gather_same_move(state.stack, group, end_of_children)
            move = i64(state.stack[group].move)
            advance(state.lineup, state.tree, state.betting_rules, state.line, depth, move)
            search_unseen(state, own, ask, depth + 1, group, end_of_group, end_of_children)
            if option == first_option:
                _add(results, own.results[depth + 1])
            else:
                _keep_if_better(results, own.results[depth + 1])
            group = end_of_group
    if position.seat != state.seat:
        _add_over_pairs(state, own, start, end, (1.0, 1.0, 1.0), results[TURNS])
        if is_fallback_turn(state, position):
            _add_over_pairs(state, own, start, end, (1.0, 1.0, 1.0), results[FALLBACK_TURNS])


@kernel_helper
def _net(state: Search, depth: int, comparison: int) -> float:
    """Return the player's net chips since the root, if the deal ends here with that comparison."""
    position = state.line[depth]
    state.line[depth + 1] = state.line[depth]
    showdown = state.line[depth + 1]
    showdown.strength[state.seat] = comparison
    showdown.strength[1 - state.seat] = _EQUAL
    tied = position.live if comparison == _EQUAL else 0
    cost = position.paid[state.seat] - state.line[0].paid[state.seat]
    return float(prize_of(state, position, showdown, tied) - cost)


@kernel_helper
def _add_over_pairs(
    state: Search, own: OwnClasses, start: int, end: int, amounts: Any, sums: Array
) -> None:
    """Add to `sums[class]` a weighted amount for each branch, by how the two hands compare."""
    for index in range(start, end):
        branch = state.stack[index]
        kind = state.kinds[branch.deal, 1 - state.seat]
        _add_branch(
            own.probability[kind], own.level, state.level[kind], branch.weight, amounts, sums
        )


@kernel
def _add_branch(
    probability: Array, own_level: Array, other_level: int, weight: float, amounts: Any, sums: Array
) -> None:
    """Add one branch to the sums. As a kernel of its own, this loop is vectorised."""
    worse, equal, better = amounts
    for hand_class in range(len(sums)):
        amount = better if own_level[hand_class] > other_level else equal
        amount = worse if own_level[hand_class] < other_level else amount
        sums[hand_class] += weight * probability[hand_class] * amount


@kernel_helper
def _add(results: Array, child: Array) -> None:
    for result in range(len(results)):
        for hand_class in range(results.shape[1]):
            results[result, hand_class] += child[result, hand_class]


@kernel_helper
def _keep_if_better(results: Array, option: Array) -> None:
    """Take the results of one of the player's options, for each class that does better by it."""
    for hand_class in range(results.shape[1]):
        if option[VALUE, hand_class] > results[VALUE, hand_class]:
            for result in range(len(results)):
                results[result, hand_class] = option[result, hand_class]
