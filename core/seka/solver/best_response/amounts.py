"""The amounts that a best response tries against a strategy, when the user has listed none.

A solved strategy reads every amount between two thresholds as one of its own sizes (action
translation). The amounts that it misreads most are those on either side of a threshold, and they
are the ones that win most from it.
"""

from ...rules.moves import BET, amount_of, move_of
from ...rules.position import Position
from ...strategy.bet_sizes import BetSizes, bet_abstraction, coarse_sizes, every_size, sorted_sizes
from ...strategy.tabular import AnyPolicy, TabularPolicy
from ...strategy.tree import OFF_TREE, root_of

_WHOLE_HALVINGS = range(1, 5)


def sizes_against(policy: AnyPolicy, start: Position, has_stacks: bool, limit: int) -> BetSizes:
    """Return at most `limit` sizes: the general bet abstraction, and the policy's thresholds.

    Where they are too many, the sizes that decide how many doublings are left come first, and
    then the ends of the widest ranges that the policy reads as one size.
    """
    rules = start.rules
    general = every_size(rules, has_stacks)
    essential = [general[-1], *coarse_sizes(rules), *bet_abstraction(rules, _WHOLE_HALVINGS)]
    # The widest range has the lowest ratio of its ends.
    ranges = sorted(_ranges_read_alike(policy, start), key=lambda ends: ends[0] / ends[1])
    misread = [str(end) for ends in ranges for end in ends if rules.ante < end < rules.largest_bet]
    by_importance = list(dict.fromkeys([*essential, *misread, *general]))
    return sorted_sizes(by_importance[:limit])


def _ranges_read_alike(policy: AnyPolicy, start: Position) -> list[tuple[int, int]]:
    """Return the least and the most of each range of first bets that the policy reads as one."""
    if not isinstance(policy, TabularPolicy):
        return []
    tree = policy.tree
    root = root_of(tree.roots, start.hand, (start.seat + 1) % start.hand.players)
    if root == OFF_TREE or tree.roots[root]["node"] == OFF_TREE:
        return []
    node = tree.roots[root]["node"]
    first, end = tree.nodes["first_edge"][node : node + 2]
    limits = tree.edges["limit"][first:end]
    largest = start.rules.largest_bet
    tops = [min(top, largest) for top in amount_of(limits[move_of(limits) == BET]).tolist()]
    return list(zip([start.rules.ante, *(top + 1 for top in tops)], tops))
