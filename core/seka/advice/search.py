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
from ...engine.dealing import address, draw, key_of
from ...engine.jit import helper, i64, scalar_kernel, u64
from ..kernels.compiled import HAND
from ..kernels.layout import BLINDING, CHOOSING, JOINING
from ..rules import betting, pots
from ..rules.hand import NOBODY, Stakes
from ..rules.moves import ALL_IN, BET, BLIND, DECLINE, JOIN, LOOK, OPEN, RAISE, SHOW
from ..rules.seats import count, has
from ..rules.settings import MOST_PLAYERS
from ..rules.situations import situation
from ..strategy.choices import ANY, LEAST, MOST, code, follow, legal_amount, legal_move, skips_turns
from .lineup import Lineup, Mixes

AMOUNT_SHIFT = 4  # a move here is `amount << AMOUNT_SHIFT | move`; a show's amount is the seats that it leaves in
GIVEN_UP = 2**62  # as the work done

# `move` leads to the position, and the seat may choose `foresight` more of its own moves.
PLACE = np.dtype([*HAND.descr, ("row", np.int64, (MOST_PLAYERS,)), ("move", np.int64), ("foresight", np.int64)])
# A deal on its way down. Its `value` is the seat's net chips times its `weight`. Likewise `turns` counts the
# others' decisions from here on, and `ruled` those of them that a solved strategy leaves to its rule.
BRANCH = np.dtype(
    [
        *((name, np.int32) for name in ("deal", "parent", "move")),
        *((name, np.float64) for name in ("weight", "value", "first_value", "turns", "ruled")),
    ],
    align=True,
)

_MOVE = (1 << AMOUNT_SHIFT) - 1
_CLEARLY = 1.25  # standard errors
_VISIT = 20  # the work of a position, where that of a deal in it is 1

Ask = Callable[[int, int, int], None]  # fills in `asked` for a live strategy, given a depth and a run of branches


class Walk(NamedTuple):
    """Hands that nobody tells apart are of one kind. `line`, `options` and `best` have a row for each depth."""

    seat: int
    stakes: Stakes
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
    group: Array  # [seat, kind]
    unseen: Array  # [seat, players in the replay, or 0]: the chance that it joins, or bets blind
    line: Array
    stack: Array  # of branches
    options: Array
    best: Array  # [sight]: how much better than the first move the best so far has done
    gains: Array  # [2, sight]: a sum, and a sum of squares
    amounts: Array
    asked: Mixes  # by kind
    work: Array


@scalar_kernel
def search(walk: Walk, lineup: Lineup, ask: Ask, depth: int, start: int, end: int, top: int) -> None:
    """Value the branches from `start` to `end`. The stack is free from `top`. At depth 0 the only option is set."""
    at, stack = walk.line[depth], walk.stack
    walk.work[0] += _VISIT + end - start
    if at.seat == NOBODY or not has(at.live | at.invited, walk.seat):
        _settle(walk, depth, start, end)
        return
    chooses = at.seat == walk.seat and (walk.is_exact or (at.foresight > 0 and end - start >= walk.fewest_deals))
    options = 1 if depth == 0 else _list_options(walk, at, walk.options[depth]) if chooses else 0
    first_option = 0 if depth == 0 or (chooses and not walk.is_cautious) else -1  # -1 is to follow the seat's strategy
    for option in range(first_option, options):
        if option < 0 and lineup.seats[at.seat].is_live:
            ask(depth, start, end)
        if walk.work[0] > walk.most_work:
            return
        first, last = top, _branch(walk, lineup, depth, option, start, end, top)
        while first < last:
            split = _gather(stack, first, last)
            _advance(walk, lineup, depth, stack[first])
            search(walk, lineup, ask, depth + 1, first, split, last)
            first = split
        if option == first_option:
            _add_up(stack, start, end, top, last)
        else:
            _keep_better(walk, walk.best[depth], option == first_option + 1, top, last)
    if at.seat != walk.seat:
        _count_turn(walk, lineup, at, start, end)


@helper
def _count_turn(walk: Walk, lineup: Lineup, at: Any, start: int, end: int) -> None:
    is_ruled = has(walk.solved, at.seat) and (at.row[at.seat] == lineup.seats[at.seat].rows or skips_turns(at))
    for place in range(start, end):
        branch = walk.stack[place]
        branch.turns += branch.weight
        branch.ruled += branch.weight * is_ruled


@helper
def _list_options(walk: Walk, at: Any, options: Array) -> int:
    legal, listed = betting.legal(at, walk.stakes), 0
    for move in range(ALL_IN + 1):
        for size in range(_list_amounts(walk, at, move) if has(legal, move) else 0):
            options[listed], listed = walk.amounts[size] << AMOUNT_SHIFT | move, listed + 1
    return listed


@helper
def _list_amounts(walk: Walk, at: Any, move: int) -> int:
    """As `sizes.amounts` does. A move with no amount to choose gets one of 0."""
    least, most = betting.least(at, walk.stakes, move), betting.most(at, walk.stakes, move)
    listed = amount = walk.amounts[0] = 0
    if not _is_sized(move):
        return 1
    for size in walk.sizes:
        amount = least if size == LEAST else most if size == MOST else size
        if least <= amount <= most and (not listed or amount > walk.amounts[listed - 1]):
            walk.amounts[listed], listed = amount, listed + 1
    walk.amounts[0] = walk.amounts[0] or min(max(amount, least), most)
    return max(listed, 1)


@helper
def _is_sized(move: int) -> bool:
    return move == BET or move == RAISE or move == OPEN


@helper
def _branch(walk: Walk, lineup: Lineup, depth: int, option: int, start: int, end: int, top: int) -> int:
    """Stack the moves of some branches: every one that they may make or, in a sample, one each. Returns the top."""
    at, stack = walk.line[depth], walk.stack
    if option >= 0:
        for parent in range(start, end):
            top = _push(walk, depth, parent, walk.options[depth, option], 1.0, top)
        return top
    player, legal, is_unseen = lineup.seats[at.seat], betting.legal(at, walk.stakes), at.invited != 0 or at.blind != 0
    mixes, row = walk.asked if player.is_live or is_unseen else lineup.mixes, at.row[at.seat]
    if is_unseen and not player.is_live:
        mixes.first[0], mixes.first[1], mixes.choices[0], mixes.choices[1] = 0, 2, BLIND, LOOK
        mixes.odds[0] = walk.unseen[at.seat, count(at.live) if at.invited else 0]
        mixes.odds[1] = 1 - mixes.odds[0]
    elif player.knows_situations and (row == player.rows or skips_turns(at)):
        row = player.rows + situation(at, walk.stakes, player.players)
    elif skips_turns(at):
        row = player.rows
    purpose = JOINING if at.invited else BLINDING if at.blind else CHOOSING
    turn = address(0, purpose, at.round * at.players + at.seat)  # the same luck, whatever the seat has tried
    for parent in range(start, end):
        deal = stack[parent].deal
        mix = i64(walk.kinds[deal, at.seat]) if player.is_live or not is_unseen else 0
        if not (player.is_live or is_unseen):
            mix = player.first_mix + lineup.entries[player.first_entry + row * player.groups + walk.group[at.seat, mix]]
        luck = float(draw(key_of(walk.seed, deal), turn) >> u64(11)) / 2.0**53
        for column in range(mixes.first[mix], mixes.first[mix + 1]):
            choice, move, sizes = mixes.choices[column], legal_move(legal, mixes.choices[column]), 1
            if at.invited:
                move = JOIN if choice == BLIND and has(legal, JOIN) else DECLINE
            walk.amounts[0] = legal_amount(at, walk.stakes, move, choice) * _is_sized(move)
            if choice == code(move, ANY):
                sizes = _list_amounts(walk, at, move)
            for size in range(sizes):
                chance, played = mixes.odds[column] / sizes, walk.amounts[size] << AMOUNT_SHIFT | move
                if chance > 0 if walk.is_exact else 0 <= luck < chance:
                    top = _push(walk, depth, parent, played, chance if walk.is_exact else 1.0, top)
                luck -= chance
    return top


@helper
def _push(walk: Walk, depth: int, parent: int, move: int, chance: float, top: int) -> int:
    if top == len(walk.stack):
        walk.work[0] = GIVEN_UP
        return top
    branch, deal = walk.stack[top], walk.stack[parent].deal
    branch.deal, branch.parent, branch.move, branch.weight = deal, parent, move, walk.stack[parent].weight * chance
    if move & _MOVE == SHOW:
        after = _with_cards(walk, depth, deal)
        betting.play(after, walk.stakes, SHOW, 0)
        branch.move = after.live << AMOUNT_SHIFT | SHOW
    return top + 1


@helper
def _with_cards(walk: Walk, depth: int, deal: int) -> Any:
    """A copy of the position, one deeper."""
    walk.line[depth + 1] = walk.line[depth]
    after = walk.line[depth + 1]
    for seat in range(after.players):
        after.strength[seat] = walk.level[walk.kinds[deal, seat]]
    return after


@helper
def _gather(stack: Array, first: int, last: int) -> int:
    """Bring the branches with the first one's move to the front, and return where they end."""
    split = first + 1
    for place in range(split, last):
        one, other = stack[split], stack[place]
        if other.move == stack[first].move:
            one.deal, other.deal, one.parent, other.parent = other.deal, one.deal, other.parent, one.parent
            one.move, other.move, one.weight, other.weight = other.move, one.move, other.weight, one.weight
            split += 1
    return split


@helper
def _advance(walk: Walk, lineup: Lineup, depth: int, branch: Any) -> None:
    after, move = _with_cards(walk, depth, branch.deal), i64(branch.move) & _MOVE
    after.move = branch.move
    after.foresight -= depth > 0 and after.seat == walk.seat
    betting.play(after, walk.stakes, move, i64(branch.move) >> AMOUNT_SHIFT)
    if move == JOIN or move == DECLINE:
        if after.seat == NOBODY:
            betting.start_betting(after, walk.stakes)
        return
    for seat in range(after.players):
        player = lineup.seats[seat]
        if after.row[seat] < player.rows and has(after.live, seat):
            limit, next_row = lineup.limit[player.first_edge :], lineup.next_row[player.first_edge :]
            after.row[seat] = follow(limit, next_row, player.rows, player.sizes, after.row[seat], move, after.bet)


@helper
def _settle(walk: Walk, depth: int, start: int, end: int) -> None:
    """What the seat wins depends only on who beats it and who ties, so most deals need no settling of their own."""
    at, root, own = walk.line[depth], walk.line[0], walk.seat
    known, prize, cost = -1, 0, at.paid[own] - root.paid[own]
    for place in range(start, end):
        branch, stronger, tied = walk.stack[place], 0, 0
        for seat in range(at.players):
            lead = walk.level[walk.kinds[branch.deal, seat]] - walk.level[walk.kinds[branch.deal, own]]
            stronger, tied = stronger | (lead > 0) << seat, tied | (lead == 0) << seat
        wins_nothing = not has(at.live, own) or stronger & at.funded != 0
        rivals = (stronger & at.live) << MOST_PLAYERS | tied & at.live
        if not wins_nothing and rivals != known:
            after = _with_cards(walk, depth, branch.deal)
            pots.settle(after, walk.stakes)
            known, prize = rivals, after.won[own] - at.won[own]
        branch.value = branch.weight * (prize * (not wins_nothing) - cost)
        branch.turns = branch.ruled = 0


@helper
def _add_up(stack: Array, start: int, end: int, first: int, last: int) -> None:
    for parent in range(start, end):
        stack[parent].value = stack[parent].first_value = stack[parent].turns = stack[parent].ruled = 0
    for place in range(first, last):
        parent = stack[stack[place].parent]
        parent.value = parent.first_value = parent.value + stack[place].value
        parent.turns += stack[place].turns
        parent.ruled += stack[place].ruled


@helper
def _keep_better(walk: Walk, best: Array, is_first_rival: bool, first: int, last: int) -> None:
    stack, gain, squares = walk.stack, walk.gains[0], walk.gains[1]
    for sight in range(len(best)):
        gain[sight] = squares[sight] = 0
        best[sight] *= not is_first_rival
    for place in range(first, last):
        sight, change = walk.sight[stack[place].deal], stack[place].value - stack[stack[place].parent].first_value
        gain[sight] += change
        squares[sight] += change * change * walk.is_cautious
    for sight in range(len(best)):
        gain[sight] -= _CLEARLY * math.sqrt(squares[sight])
    for place in range(first, last):
        branch, parent = stack[place], stack[stack[place].parent]
        judge = walk.sight[branch.deal] ^ walk.is_cautious
        if gain[judge] > best[judge]:
            parent.value, parent.turns, parent.ruled = branch.value, branch.turns, branch.ruled
    for sight in range(len(best)):
        best[sight] = max(best[sight], gain[sight])
