"""Playing a blueprint at another ante, with the limit and stacks in proportion.

It is the same game but for rounding. What rounding must not change is how many doublings a bet
leaves, since that decides how often it can be raised.
"""

import numpy as np

from ....engine.arrays import Array
from ...rules.moves import MAX_AMOUNT, amount_of, is_sized, move_code, move_of
from ...rules.settings import Rules
from ...strategy.bet_sizes import BetSizes, sorted_sizes
from ...strategy.tree import NO_LIMIT
from ..blueprints import Blueprint


def scaled(blueprint: Blueprint, solved_for: Rules, rules: Rules) -> Blueprint:
    """Return the blueprint with every amount of chips changed from one ante to the other."""
    if rules.ante == solved_for.ante:
        return blueprint
    amounts, limits = _conversions(solved_for, rules)
    edges = blueprint.tree.edges.copy()
    edges["limit"] = _converted_codes(edges["limit"], limits)
    roots = blueprint.tree.roots.copy()
    for field in ("stacks", "pot"):
        chips = roots[field]
        is_limited = chips < NO_LIMIT
        chips[is_limited] = chips[is_limited] * rules.ante // solved_for.ante
    return blueprint._replace(
        tree=blueprint.tree._replace(edges=edges, roots=roots),
        sizes=[_converted_sizes(sizes, amounts) for sizes in blueprint.sizes],
        moves=_converted_codes(blueprint.moves, amounts),
    )


def _conversions(solved_for: Rules, rules: Rules) -> tuple[Array, Array]:
    """Return two tables by the old amount: the new amount of a bet, and the new limit of an edge.

    An edge's limit is the largest amount that it takes, so it also covers the new amounts that lie
    between the old limit and the next old amount.
    """
    old = np.arange(solved_for.largest_bet + 1)
    doublings_left = np.frexp(solved_for.largest_bet // np.maximum(old, 1))[1] - 1
    # The new amounts from `least` to `most` are those that leave the same number of doublings.
    most = rules.largest_bet >> doublings_left
    least = (most >> 1) + 1

    nearest = (2 * old * rules.ante + solved_for.ante) // (2 * solved_for.ante)
    amounts = np.clip(nearest, least, most)
    below_next = ((old + 1) * rules.ante - 1) // solved_for.ante
    limits = np.clip(below_next, amounts, most)
    return amounts, limits


def _converted_codes(codes: Array, table: Array) -> Array:
    """Return the codes with each amount looked up in `table`. One that means `max` stays."""
    move = move_of(codes)
    amount = amount_of(codes)
    has_chips = is_sized(move) & (amount != MAX_AMOUNT)
    amount[has_chips] = table[amount[has_chips]]
    return np.asarray(move_code(move, amount))


def _converted_sizes(sizes: BetSizes, amounts: Array) -> BetSizes:
    return sorted_sizes(amounts[int(size)] if size.isdigit() else size for size in sizes)
