"""What a move is worth to one seat, over many deals at once, if that seat's later moves are its best.

The deals go down the betting together, and part where the others play them differently. At the seat's own turns
all of them try every move. If the deals are all that there are, with their chances, the result is exact.

If they are a sample, the move that did best on them looks better than it is, so that such a walk errs high. A
cautious walk errs low: each half of the sample plays the move that the other half found, and only if it clearly beat
the seat's usual strategy there. The value lies between the two.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...engine.dealing import draw_address, hand_key, random_bits
from ...engine.numba_ext.jit import i64, kernel_helper, scalar_kernel, u64
from ..rules import betting, pots
from ..rules.hand import NOBODY, BettingRules
from ..rules.moves import ASKER_OUT, BLIND, DECLINE, JOIN, LOOK, RIVAL_OUT, SHOW, move_code
from ..rules.seats import bit_count, has_bit, lowest_bit
from ..rules.settings import MAX_PLAYERS
from ..simulator.buffers import BLIND_PURPOSE, CHOICE_PURPOSE, JOIN_PURPOSE
from ..solver.replays import TieValues, tie_factor
from ..strategy.choices import list_choice, list_moves
from ..strategy.lineup import Lineup, blind_or_join_probability, mixed_strategy_of, policy_row
from ..strategy.position_records import advance
from ..strategy.tree import OFF_TREE, BettingTree

GIVEN_UP = 2**62  # as the work done

# A deal on its way down. Its `value` is the seat's net chips times its `weight`. Likewise `turns` counts the
# others' decisions from here on, and `ruled` those of them that a solved strategy leaves to its rule.
BRANCH = np.dtype(
    [
        *((name, np.int32) for name in ("deal", "parent", "move")),
        *((name, np.float64) for name in ("weight", "value", "first_value", "turns", "ruled")),
    ],
    align=True,
)

_CLEARLY = 1.25  # standard errors
_VISIT = 20  # the work of a position, where that of a deal in it is 1

Ask = Callable[
    [int, int, int], None
]  # fills in `asked` for a live strategy, given a depth and a run of branches


class MixedStrategies(NamedTuple):
    """Mix `m` is the choices, and their odds, from `first[m]` up to `first[m + 1]`."""

    first: Array
    choices: Array
    probabilities: Array


class Search(NamedTuple):
    """Hands that nobody tells apart are of one kind. `line`, `foresight`, `options` and `best` are by depth."""

    seat: int
    betting_rules: BettingRules
    lineup: Lineup
    tree: BettingTree
    ties: TieValues
    sizes: Array  # rising, with LEAST and MOST
    is_exact: bool
    is_cautious: bool
    fewest_deals: int  # of a sample, to choose a move on
    solved: int  # the seats whose strategies fall back on a rule
    seed: Any  # a uint64
    most_work: int
    kinds: Array  # [deal, seat]
    sight: Array  # [deal]: twice what the seat can tell it by, plus its half of a cautious walk's sample
    level: Array  # [kind]
    bucket: Array  # [seat, kind]
    line: Array  # of places
    foresight: Array  # how many more of its own moves the seat may choose
    stack: Array  # of branches
    options: Array
    best: Array  # [sight]: how much better than the first move the best so far has done
    gains: Array  # [2, sight]: a sum, and a sum of squares
    meant: Array  # the moves that a choice stands for
    asked: MixedStrategies  # by kind
    work: Array


@scalar_kernel
def search(walk: Search, ask: Ask, depth: int, start: int, end: int, top: int) -> None:
    """Value the branches from `start` to `end`. The stack is free from `top`. At depth 0 the only option is set."""
    at, stack = walk.line[depth], walk.stack
    walk.work[0] += _VISIT + end - start
    if at.seat == NOBODY or not has_bit(at.live | at.invited, walk.seat):
        _settle(walk, depth, start, end)
        return
    chooses = at.seat == walk.seat and (
        walk.is_exact or (walk.foresight[depth] > 0 and end - start >= walk.fewest_deals)
    )
    options = (
        1
        if depth == 0
        else list_moves(at, walk.betting_rules, walk.sizes, walk.options[depth])
        if chooses
        else 0
    )
    first_option = (
        0 if depth == 0 or (chooses and not walk.is_cautious) else -1
    )  # -1 is to follow the seat's strategy
    for option in range(first_option, options):
        if option < 0 and walk.lineup.players[at.seat].is_callback:
            ask(depth, start, end)
        if walk.work[0] > walk.most_work:
            return
        going, last = top, _branch(walk, depth, option, start, end, top)
        walk.foresight[depth + 1] = walk.foresight[depth] - (depth > 0 and at.seat == walk.seat)
        while going < last:
            split = _gather(stack, going, last)
            advance(
                walk.lineup, walk.tree, walk.betting_rules, walk.line, depth, i64(stack[going].move)
            )
            search(walk, ask, depth + 1, going, split, last)
            going = split
        if option == first_option:
            _add_up(stack, start, end, top, last)
        else:
            _keep_better(walk, walk.best[depth], option == first_option + 1, top, last)
    if at.seat != walk.seat:
        _count_turn(walk, at, start, end)


@kernel_helper
def _count_turn(walk: Search, at: Any, start: int, end: int) -> None:
    is_ruled = has_bit(walk.solved, at.seat) and at.node[at.seat] == OFF_TREE and not at.invited
    for place in range(start, end):
        branch = walk.stack[place]
        branch.turns += branch.weight
        branch.ruled += branch.weight * is_ruled


@kernel_helper
def _branch(walk: Search, depth: int, option: int, start: int, end: int, top: int) -> int:
    """Stack the moves of some branches: every one that they may make or, in a sample, one each. Returns the top."""
    at, stack = walk.line[depth], walk.stack
    if option >= 0:
        for parent in range(start, end):
            top = _push(walk, depth, parent, walk.options[depth, option], 1.0, top)
        return top
    player, is_unseen = walk.lineup.players[at.seat], at.invited != 0 or at.blind != 0
    is_looked_up = not (player.is_callback or is_unseen)
    if is_unseen and not player.is_callback:
        _ask_unseen(walk, at)
    choices = walk.lineup.choices if is_looked_up else walk.asked.choices
    odds = walk.lineup.probabilities if is_looked_up else walk.asked.probabilities
    row = policy_row(player, at.node[at.seat], at, walk.betting_rules) if is_looked_up else 0
    purpose = JOIN_PURPOSE if at.invited else BLIND_PURPOSE if at.blind else CHOICE_PURPOSE
    turn = draw_address(
        0, purpose, at.round * at.players + at.seat
    )  # the same luck, whatever the seat has tried
    spelled, ways = -1, 0
    for parent in range(start, end):
        deal = stack[parent].deal
        kind = walk.kinds[deal, at.seat]
        if is_looked_up:
            mix = player.first_choice + player.width * mixed_strategy_of(
                walk.lineup, player, row, walk.bucket[at.seat, kind]
            )
            end_of_mix = mix + player.width
        else:
            mix, end_of_mix = (
                walk.asked.first[kind * player.is_callback],
                walk.asked.first[kind * player.is_callback + 1],
            )
        luck = float(random_bits(hand_key(walk.seed, deal), turn) >> u64(11)) / 2.0**53
        for column in range(mix, end_of_mix):
            if odds[column] > 0 if walk.is_exact else 0 <= luck < odds[column]:
                if choices[column] != spelled:
                    spelled = i64(choices[column])
                    ways = list_choice(at, walk.betting_rules, spelled, walk.sizes, walk.meant)
                for way in range(ways if walk.is_exact else 0):
                    top = _push(walk, depth, parent, walk.meant[way], odds[column] / ways, top)
                if not walk.is_exact:
                    top = _push(
                        walk,
                        depth,
                        parent,
                        walk.meant[min(int(luck / odds[column] * ways), ways - 1)],
                        1.0,
                        top,
                    )
            luck -= odds[column]
    return top


@kernel_helper
def _ask_unseen(walk: Search, at: Any) -> None:
    """Make the first of the mixes `asked` that of a blind, or of joining."""
    asked = walk.asked
    asked.first[0], asked.first[1] = 0, 2
    asked.choices[0], asked.choices[1] = (JOIN, DECLINE) if at.invited else (BLIND, LOOK)
    asked.probabilities[0] = blind_or_join_probability(
        walk.tree, walk.lineup.players[at.seat], at.node[at.seat], at
    )
    asked.probabilities[1] = 1 - asked.probabilities[0]


@kernel_helper
def _push(walk: Search, depth: int, parent: int, move: int, chance: float, top: int) -> int:
    if top == len(walk.stack):
        walk.work[0] = GIVEN_UP
        return top
    branch, deal = walk.stack[top], walk.stack[parent].deal
    branch.deal, branch.parent, branch.move, branch.weight = (
        deal,
        parent,
        move,
        walk.stack[parent].weight * chance,
    )
    at = walk.line[depth]
    if move == SHOW and betting.show_rival(at) != NOBODY:
        after = _with_cards(walk, depth, deal)
        betting.apply_move(after, walk.betting_rules, SHOW, 0)
        branch.move = move_code(SHOW, RIVAL_OUT if has_bit(after.live, at.seat) else ASKER_OUT)
    return top + 1


@kernel_helper
def _with_cards(walk: Search, depth: int, deal: int) -> Any:
    """A copy of the position, one deeper."""
    walk.line[depth + 1] = walk.line[depth]
    after = walk.line[depth + 1]
    for seat in range(after.players):
        after.strength[seat] = walk.level[walk.kinds[deal, seat]]
    return after


@kernel_helper
def _gather(stack: Array, front: int, last: int) -> int:
    """Bring the branches with the first one's move to the front, and return where they end."""
    split = front + 1
    for place in range(split, last):
        one, other = stack[split], stack[place]
        if other.move == stack[front].move:
            one.deal, other.deal, one.parent, other.parent = (
                other.deal,
                one.deal,
                other.parent,
                one.parent,
            )
            one.move, other.move, one.weight, other.weight = (
                other.move,
                one.move,
                other.weight,
                one.weight,
            )
            split += 1
    return split


@kernel_helper
def _settle(walk: Search, depth: int, start: int, end: int) -> None:
    """What the seat wins depends only on who beats it and who ties, so most deals need no settling of their own."""
    at, root, own = walk.line[depth], walk.line[0], walk.seat
    known, prize, cost = -1, 0.0, at.paid[own] - root.paid[own]
    for place in range(start, end):
        branch, stronger, tied = walk.stack[place], 0, 0
        for seat in range(at.players):
            lead = (
                walk.level[walk.kinds[branch.deal, seat]] - walk.level[walk.kinds[branch.deal, own]]
            )
            stronger, tied = stronger | (lead > 0) << seat, tied | (lead == 0) << seat
        wins_nothing = not has_bit(at.live, own) or stronger & at.funded != 0
        rivals = (stronger & at.live) << MAX_PLAYERS | tied & at.live
        if not wins_nothing and rivals != known:
            after = _with_cards(walk, depth, branch.deal)
            pots.settle(after, walk.betting_rules)
            known, prize = rivals, float(after.won[own] - at.won[own])
            if bit_count(tied & at.live) == 2:
                prize *= tie_factor(walk.ties, at, own, lowest_bit(tied & at.live & ~(1 << own)))
        branch.value = branch.weight * (prize * (not wins_nothing) - cost)
        branch.turns = branch.ruled = 0


@kernel_helper
def _add_up(stack: Array, start: int, end: int, front: int, last: int) -> None:
    for parent in range(start, end):
        stack[parent].value = stack[parent].first_value = stack[parent].turns = stack[
            parent
        ].ruled = 0
    for place in range(front, last):
        parent = stack[stack[place].parent]
        parent.value = parent.first_value = parent.value + stack[place].value
        parent.turns += stack[place].turns
        parent.ruled += stack[place].ruled


@kernel_helper
def _keep_better(walk: Search, best: Array, is_first_rival: bool, front: int, last: int) -> None:
    stack, gain, squares = walk.stack, walk.gains[0], walk.gains[1]
    for sight in range(len(best)):
        gain[sight] = squares[sight] = 0
        best[sight] *= not is_first_rival
    for place in range(front, last):
        sight, change = (
            walk.sight[stack[place].deal],
            stack[place].value - stack[stack[place].parent].first_value,
        )
        gain[sight] += change
        squares[sight] += change * change * walk.is_cautious
    for sight in range(len(best)):
        gain[sight] -= _CLEARLY * math.sqrt(squares[sight])
    for place in range(front, last):
        branch, parent = stack[place], stack[stack[place].parent]
        judge = walk.sight[branch.deal] ^ walk.is_cautious
        if gain[judge] > best[judge]:
            parent.value, parent.turns, parent.ruled = branch.value, branch.turns, branch.ruled
    for sight in range(len(best)):
        best[sight] = max(best[sight], gain[sight])
