"""The compiled search that values a move for one seat, the *player*, over many deals at once.

It is a best response to fixed opponents: an expectimax search of the public betting tree, in which
the player's choices are made for whole information sets. It differs from the usual form, which
passes one range per opponent down the tree, by passing a list of weighted deals. That keeps card
removal exact at any table size, and lets the same code search every deal or only a sample.

The search is depth first, and each call of `search` handles one position:

1. At the end of the deal, or once the player is out, each deal is paid its result.
2. At an opponent's turn, each deal makes the move that the opponent's strategy plays with those
   cards. The deals are grouped by move, and each group is searched one level deeper.
3. At the player's turn, all the deals try every move in turn. Deals that the player cannot tell
   apart share a *sight*, and keep the values of the move that did best for them together.

A deal on its way down is a *branch*. Kernels cannot allocate, so all branches are in one array,
which is used as a stack. A position owns a run of it. Its children are pushed on the top, each
with the index of its parent, and are dropped once their values have been passed back:

    | the deals | their children, by move | the children of one of those groups | free ...

If the deals are all the possible ones, with their probabilities, the result is exact. A mixed
strategy then splits a branch into one child for each move. In a sample, a branch draws one move.

The move that did best on a sample looks better than it is, so a plain search of a sample errs
high. A *cautious* search errs low. It is a cross-validation: each half of the sample plays the move
that the other half found, and only if that move clearly beat the player's default strategy there.
The true value lies between the two.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...engine.dealing import draw_address, hand_key, random_bits
from ...engine.numba_ext.jit import i64, kernel_helper, scalar_kernel
from ..rules import betting, pots
from ..rules.hand import NOBODY, BettingRules
from ..rules.moves import ASKER_OUT, BLIND, DECLINE, JOIN, LOOK, RIVAL_OUT, SHOW, move_code
from ..rules.seats import bit_count, has_bit, lowest_bit
from ..rules.settings import MAX_PLAYERS
from ..simulator.buffers import BLIND_PURPOSE, CHOICE_PURPOSE, JOIN_PURPOSE
from ..solver.multiway.beliefs import uniform
from ..solver.replays import TieValues, tie_factor
from ..strategy.choices import list_choice, list_moves
from ..strategy.lineup import Lineup, blind_or_join_probability, mixed_strategy_of, policy_row
from ..strategy.position_records import advance
from ..strategy.tree import OFF_TREE, BettingTree

GIVEN_UP = 2**62  # the work is set to this, which is over any limit, to stop a search

# The last four fields are results. Each is multiplied by `weight`, so that they can be summed.
BRANCH = np.dtype(
    [
        ("deal", np.int32),  # its row in `Search.kinds`
        ("parent", np.int32),  # the index in the stack of the branch that it came from
        ("move", np.int32),  # the code of the move that led from that branch
        ("weight", np.float64),  # of the deal, times the probability of the moves so far
        ("value", np.float64),  # the player's net chips since the root
        ("baseline", np.float64),  # the value of the first option, which the others must beat
        ("turns", np.float64),  # the opponents' decisions from here on
        ("fallback_turns", np.float64),  # those that a solved strategy leaves to its fallback
    ],
    align=True,
)

# An *option* is one way to go on from a position. One from 0 up is a move of the player's, as an
# index into `Search.options`. This one is that the seat to move plays by its strategy.
FOLLOW_STRATEGY = -1
POSITION_WORK = 20  # the work of visiting a position, where each branch in it counts 1

_CLEAR_GAIN = 1.25  # the standard errors by which a move must win, in a cautious search

# Fills in `Search.answers` for a callback policy. It takes a depth, and the start and end of the
# branches there.
AskCallback = Callable[[int, int, int], None]


class MixedStrategies(NamedTuple):
    """Mixed strategies end to end. Number `n` runs from `first[n]` up to `first[n + 1]`."""

    first: Array
    choices: Array  # move codes
    probabilities: Array


class Search(NamedTuple):
    """The question that a search answers, and its working memory."""

    # The game.
    seat: int  # the player's
    betting_rules: BettingRules
    lineup: Lineup  # each seat's strategy; the player's own is their default strategy
    tree: BettingTree  # the trees of those strategies
    solved_seats: int  # a mask of the opponents that have a fallback policy for leaving their trees
    ties: TieValues  # what a tie that would be replayed is worth
    sizes: Array  # the amounts to try, rising, with MIN_AMOUNT and MAX_AMOUNT for min and max

    # The method.
    is_exact: bool
    is_cautious: bool
    min_deals: int  # with fewer sampled deals than this, the player follows their default strategy
    seed: Any  # a uint64, for the moves that sampled deals draw
    max_work: int

    # The deals. Hands that neither the rules nor any strategy tell apart are of one *kind*,
    # which has nothing to do with the kind of a holding.
    kinds: Array  # [deal, seat]
    sight: Array  # [deal]: twice the player's information set, plus its half if `is_cautious`
    level: Array  # [kind]: its strength at a showdown
    bucket: Array  # [seat, kind]: its bucket in that seat's strategy

    # Working memory.
    line: Array  # [depth]: the position records from the root to the current position
    foresight: Array  # [depth]: how many more moves the player may choose, in a sample
    stack: Array  # of BRANCH
    options: Array  # [depth, option]: the codes of the player's moves
    best_gain: Array  # [depth, sight]: by how much the best option so far beats the baseline
    gain: Array  # [sight]: by how much the latest option beats the baseline
    gain_squares: Array  # [sight]: the sum over the branches of their squared gains
    choice_moves: Array  # the codes of the legal moves that one choice of a strategy stands for
    answers: MixedStrategies  # a callback's by kind or, for a blind or a join, just one
    work: Array  # [1]: done so far


@scalar_kernel
def search(state: Search, ask: AskCallback, depth: int, start: int, end: int, top: int) -> None:
    """Fill in the results of the branches from `start` up to `end`, at `state.line[depth]`.

    The stack is free from `top`. At depth 0, the caller has put the move to value in
    `state.options`. If the work ends up over `state.max_work`, the results mean nothing.
    """
    position = state.line[depth]
    state.work[0] += POSITION_WORK + end - start
    if position.seat == NOBODY or not has_bit(position.live | position.invited, state.seat):
        _settle(state, depth, start, end)
        return
    is_later_own_turn = depth > 0 and position.seat == state.seat
    first_option, end_of_options = list_options(state, depth, end - start)
    for option in range(first_option, end_of_options):
        if option == FOLLOW_STRATEGY and state.lineup.players[position.seat].is_callback:
            ask(depth, start, end)
        if state.work[0] > state.max_work:
            return
        end_of_children = push_children(state, depth, option, start, end, top)
        state.foresight[depth + 1] = state.foresight[depth] - (1 if is_later_own_turn else 0)
        group = top
        while group < end_of_children:
            end_of_group = gather_same_move(state.stack, group, end_of_children)
            move = i64(state.stack[group].move)
            advance(state.lineup, state.tree, state.betting_rules, state.line, depth, move)
            search(state, ask, depth + 1, group, end_of_group, end_of_children)
            group = end_of_group
        if option == first_option:
            _sum_into_parents(state.stack, start, end, top, end_of_children)
        else:
            is_first_challenger = option == first_option + 1
            _keep_if_better(
                state, state.best_gain[depth], is_first_challenger, top, end_of_children
            )
    if position.seat != state.seat:
        _count_turn(state, position, start, end)


@kernel_helper
def list_options(state: Search, depth: int, branches: int) -> tuple[int, int]:
    """Return the first option to try, and one past the last, and list the player's moves.

    The first is the baseline for the others. An opponent has only FOLLOW_STRATEGY, as has a player
    who may not choose here.
    """
    if depth == 0:
        return 0, 1
    position = state.line[depth]
    can_choose = state.is_exact or (state.foresight[depth] > 0 and branches >= state.min_deals)
    if position.seat != state.seat or not can_choose:
        return FOLLOW_STRATEGY, 0
    moves = list_moves(position, state.betting_rules, state.sizes, state.options[depth])
    return (FOLLOW_STRATEGY if state.is_cautious else 0), moves


@kernel_helper
def is_fallback_turn(state: Search, position: Any) -> bool:
    """Return whether the seat to move is a solved opponent that has left its tree."""
    is_off_tree = position.node[position.seat] == OFF_TREE and not position.invited
    return bool(is_off_tree and has_bit(state.solved_seats, position.seat))


@kernel_helper
def _count_turn(state: Search, position: Any, start: int, end: int) -> None:
    """Add an opponent's decision to the counts of some branches."""
    is_fallback = is_fallback_turn(state, position)
    for index in range(start, end):
        branch = state.stack[index]
        branch.turns += branch.weight
        if is_fallback:
            branch.fallback_turns += branch.weight


@kernel_helper
def push_children(state: Search, depth: int, option: int, start: int, end: int, top: int) -> int:
    """Push the children that some branches have under an option, and return the new top."""
    if option == FOLLOW_STRATEGY:
        return _push_strategy_moves(state, depth, start, end, top)
    for parent in range(start, end):
        top = _push(state, depth, parent, state.options[depth, option], 1.0, top)
    return top


@kernel_helper
def _push_strategy_moves(state: Search, depth: int, start: int, end: int, top: int) -> int:
    """Push each move that the mover's strategy may make or, in a sample, one drawn move."""
    position = state.line[depth]
    mover = state.lineup.players[position.seat]
    # A decision with cards is read from the line-up's table. A callback's answers, and a decision
    # without cards, are read from `state.answers`.
    is_unseen = position.invited != 0 or position.blind != 0
    is_in_table = not (mover.is_callback or is_unseen)
    if is_unseen and not mover.is_callback:
        _answer_blind_or_join(state, position)
    choices = state.lineup.choices if is_in_table else state.answers.choices
    probabilities = state.lineup.probabilities if is_in_table else state.answers.probabilities
    row = 0
    if is_in_table:
        row = policy_row(mover, position.node[position.seat], position, state.betting_rules)
    address = _address_of_draw(position)
    listed_choice = -1  # the one in `state.choice_moves`; the next branch often has it too
    moves = 0
    for parent in range(start, end):
        deal = state.stack[parent].deal
        kind = state.kinds[deal, position.seat]
        if is_in_table:
            mixed = mixed_strategy_of(state.lineup, mover, row, state.bucket[position.seat, kind])
            first_column = mover.first_choice + mover.width * mixed
            end_of_columns = first_column + mover.width
        else:
            answer = kind if mover.is_callback else 0
            first_column = state.answers.first[answer]
            end_of_columns = state.answers.first[answer + 1]
        draw = uniform(random_bits(hand_key(state.seed, deal), address))
        for column in range(first_column, end_of_columns):
            probability = probabilities[column]
            is_played = probability > 0 if state.is_exact else 0 <= draw < probability
            if is_played and choices[column] != listed_choice:
                listed_choice = i64(choices[column])
                moves = list_choice(
                    position, state.betting_rules, listed_choice, state.sizes, state.choice_moves
                )
            if is_played and state.is_exact:
                for index in range(moves):
                    move = state.choice_moves[index]
                    top = _push(state, depth, parent, move, probability / moves, top)
            elif is_played:
                # Where the draw fell within this choice's share picks one of its amounts.
                index = min(int(draw / probability * moves), moves - 1)
                top = _push(state, depth, parent, state.choice_moves[index], 1.0, top)
            draw -= probability
    return top


@kernel_helper
def _address_of_draw(position: Any) -> Any:
    """Return where the mover's draw is in a deal's random stream.

    It depends on the round and the seat, and not on the moves so far. All of the player's options
    thus meet the same draws (common random numbers), and compare with less noise.
    """
    purpose = CHOICE_PURPOSE
    if position.invited:
        purpose = JOIN_PURPOSE
    elif position.blind:
        purpose = BLIND_PURPOSE
    return draw_address(0, purpose, position.round * position.players + position.seat)


@kernel_helper
def _answer_blind_or_join(state: Search, position: Any) -> None:
    """Write the mover's strategy for a decision without cards, as the first of `state.answers`."""
    answers = state.answers
    mover = state.lineup.players[position.seat]
    yes = blind_or_join_probability(state.tree, mover, position.node[position.seat], position)
    answers.first[0] = 0
    answers.first[1] = 2
    answers.choices[0] = JOIN if position.invited else BLIND
    answers.choices[1] = DECLINE if position.invited else LOOK
    answers.probabilities[0] = yes
    answers.probabilities[1] = 1 - yes


@kernel_helper
def _push(state: Search, depth: int, parent: int, move: int, probability: float, top: int) -> int:
    """Push one child of a branch, and return the new top. A full stack stops the search."""
    if top == len(state.stack):
        state.work[0] = GIVEN_UP
        return top
    child = state.stack[top]
    child.deal = state.stack[parent].deal
    child.parent = parent
    child.move = move
    child.weight = state.stack[parent].weight * probability
    position = state.line[depth]
    if move == SHOW and betting.show_rival(position) != NOBODY:
        # Everyone sees who loses a private show, so its two outcomes are different moves.
        after = _copy_with_cards(state, depth, child.deal)
        betting.apply_move(after, state.betting_rules, SHOW, 0)
        child.move = move_code(SHOW, RIVAL_OUT if has_bit(after.live, position.seat) else ASKER_OUT)
    return top + 1


@kernel_helper
def _copy_with_cards(state: Search, depth: int, deal: int) -> Any:
    """Return a scratch copy of a position, with the strength of each seat's cards in a deal."""
    state.line[depth + 1] = state.line[depth]
    copy = state.line[depth + 1]
    for seat in range(copy.players):
        copy.strength[seat] = state.level[state.kinds[deal, seat]]
    return copy


@kernel_helper
def gather_same_move(stack: Array, start: int, end: int) -> int:
    """Bring the branches that have the first one's move to the front, and return where they end.

    They have no results yet, so only their other fields are swapped.
    """
    end_of_group = start + 1
    for index in range(start + 1, end):
        found = stack[index]
        if found.move == stack[start].move:
            displaced = stack[end_of_group]
            found.deal, displaced.deal = displaced.deal, found.deal
            found.parent, displaced.parent = displaced.parent, found.parent
            found.move, displaced.move = displaced.move, found.move
            found.weight, displaced.weight = displaced.weight, found.weight
            end_of_group += 1
    return end_of_group


@kernel_helper
def _settle(state: Search, depth: int, start: int, end: int) -> None:
    """Give some branches their results, at the end of the deal or with the player out of it."""
    position = state.line[depth]
    own = state.seat
    cost = position.paid[own] - state.line[0].paid[own]
    # The player's prize depends only on who beats them and who ties with them. It is kept for as
    # long as those stay the same, so most deals need no settling of their own.
    settled_rivals = -1
    prize = 0.0
    for index in range(start, end):
        branch = state.stack[index]
        stronger, tied = _compare_with_player(state, branch.deal, position.players)
        # A stronger seat that is all in leaves a side pot to win. One with chips left does not.
        may_win = has_bit(position.live, own) and stronger & position.funded == 0
        rivals = (stronger & position.live) << MAX_PLAYERS | tied & position.live
        if may_win and rivals != settled_rivals:
            settled_rivals = rivals
            showdown = _copy_with_cards(state, depth, branch.deal)
            prize = prize_of(state, position, showdown, tied & position.live)
        branch.value = branch.weight * ((prize if may_win else 0.0) - cost)
        branch.turns = 0
        branch.fallback_turns = 0


@kernel_helper
def _compare_with_player(state: Search, deal: int, players: int) -> tuple[int, int]:
    """Return masks of the seats that beat the player, and of those that tie, the player included.

    The loop is branch-free.
    """
    own_level = state.level[state.kinds[deal, state.seat]]
    stronger = 0
    tied = 0
    for seat in range(players):
        level = state.level[state.kinds[deal, seat]]
        stronger |= (level > own_level) << seat
        tied |= (level == own_level) << seat
    return stronger, tied


@kernel_helper
def prize_of(state: Search, position: Any, showdown: Any, tied: int) -> float:
    """Return what the player takes from the pot, by settling a copy of the position with cards.

    `tied` is the mask of the seats still in that tie with the player, the player included. A tie
    of two is scaled by what its replay is worth.
    """
    own = state.seat
    pots.settle(showdown, state.betting_rules)
    prize = float(showdown.won[own] - position.won[own])
    if bit_count(tied) == 2:
        prize *= tie_factor(state.ties, position, own, lowest_bit(tied & ~(1 << own)))
    return prize


@kernel_helper
def _sum_into_parents(stack: Array, start: int, end: int, first_child: int, top: int) -> None:
    """Give the branches from `start` up to `end` the sums of their children's results."""
    for index in range(start, end):
        parent = stack[index]
        parent.value = 0
        parent.baseline = 0
        parent.turns = 0
        parent.fallback_turns = 0
    for index in range(first_child, top):
        child = stack[index]
        parent = stack[child.parent]
        parent.value += child.value
        parent.baseline = parent.value
        parent.turns += child.turns
        parent.fallback_turns += child.fallback_turns


@kernel_helper
def _keep_if_better(
    state: Search, best_gain: Array, is_first_challenger: bool, first_child: int, top: int
) -> None:
    """Pass an option's results to the parents of each sight for which it is the best so far.

    Under one of the player's options, each parent has just one child. The first challenger is the
    option that follows the baseline, and it resets `best_gain`. In a cautious search a sight's gain
    is first lowered by _CLEAR_GAIN standard errors, and then decides for the sight's other half.
    """
    stack = state.stack
    gain = state.gain
    for sight in range(len(best_gain)):
        gain[sight] = 0
        state.gain_squares[sight] = 0
        if is_first_challenger:
            best_gain[sight] = 0
    for index in range(first_child, top):
        child = stack[index]
        sight = state.sight[child.deal]
        change = child.value - stack[child.parent].baseline
        gain[sight] += change
        if state.is_cautious:
            state.gain_squares[sight] += change * change
    for sight in range(len(best_gain)):
        gain[sight] -= _CLEAR_GAIN * math.sqrt(state.gain_squares[sight])
    other_half = 1 if state.is_cautious else 0  # flips the lowest bit of a sight
    for index in range(first_child, top):
        child = stack[index]
        judge = state.sight[child.deal] ^ other_half
        if gain[judge] > best_gain[judge]:
            parent = stack[child.parent]
            parent.value = child.value
            parent.turns = child.turns
            parent.fallback_turns = child.fallback_turns
    for sight in range(len(best_gain)):
        best_gain[sight] = max(best_gain[sight], gain[sight])
