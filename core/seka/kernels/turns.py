"""One turn of a hand: what the strategy chooses, and the move. `table` is that of hands.py.

A turn makes no move if it has left a question for a live strategy.
"""

from typing import Any

from ...engine.arrays import Array
from ...engine.dealing import address, below, draw
from ...engine.jit import helper, i64, u64
from ...engine.lanes import pick
from ..rules import betting
from ..rules.hand import NOBODY, Stakes
from ..rules.moves import ANY, BLIND, DECLINE, FOLD, JOIN, LOOK, SHOW, amount_of, code, move_of
from ..rules.seats import has, just
from ..strategy.choices import legal_amount, legal_move
from ..strategy.tree import Tree
from .answers import Answers, look_up_answer
from .layout import BLINDING, CERTAIN, CHOOSING, FORCED, JOINING, NO_ROW, OFF_THE_GRAPH, SIZING, Setup, Trail
from .lineup import cells_of, follow_move, mix_of, row_of, unseen_chance


@helper
def move_unseen(hand: Any, table: Any, setup: Setup, answers: Answers | None, tree: Tree | None, trail: Trail) -> None:
    """Bet blind or look; join or decline."""
    stakes, player = setup.stakes, setup.lineup.players[u64(table.strategy[hand.seat])]
    moves, step = betting.legal(hand, stakes), trail.steps[u64(table.steps)]
    if answers is not None and player.is_live:
        chance = look_up_answer(answers, hand, table, moves, trail)
        if table.question:
            return
    else:
        chance = i64(unseen_chance(tree, player, table.node[hand.seat], hand) * CERTAIN)
    purpose, yes, no = (JOINING, JOIN, DECLINE) if hand.invited else (BLINDING, BLIND, LOOK)
    step.side = i64(draw(u64(table.key), address(hand.replay, purpose, hand.seat)) >> u64(32)) >= chance
    step.width, step.column, step.cut, step.row = 1, 0, chance, NO_ROW
    step.draw = FORCED
    if 0 < chance < CERTAIN:
        step.draw = OFF_THE_GRAPH if hand.invited else BLINDING << 16 | hand.seat
    move = yes if has(moves, yes) and not step.side else no
    _make_move(hand, table, stakes, tree, trail, code(move, 0))


@helper
def move_seen(hand: Any, table: Any, setup: Setup, answers: Answers | None, tree: Tree | None, trail: Trail) -> None:
    stakes, player = setup.stakes, setup.lineup.players[u64(table.strategy[hand.seat])]
    moves, step = betting.legal(hand, stakes), trail.steps[u64(table.steps)]
    turn = (hand.round - 1) * hand.players + hand.seat
    bits = draw(u64(table.key), address(hand.replay, CHOOSING, turn))
    step.draw, step.strategy, step.group = CHOOSING << 16 | turn, table.strategy[hand.seat], table.group[hand.seat]
    if answers is not None and player.is_live:
        step.row, mix = NO_ROW, look_up_answer(answers, hand, table, moves, trail)
        mixes = answers.mixes
        if table.question:
            return
    else:
        step.row = row_of(player, table.node[hand.seat], hand, stakes)
        mix, mixes = cells_of(player, mix_of(setup.lineup, player, step.row, step.group)), setup.lineup.cells
    step.choice = choice = _choose(mixes, mix, bits, step)
    move = legal_move(moves, choice)
    amount = legal_amount(hand, stakes, move, choice)
    if player.picks_any_amount:
        least, bits = betting.least(hand, stakes, move), draw(u64(table.key), address(hand.replay, SIZING, turn))
        is_any = choice == code(move, ANY)
        amount, step.draw = (
            pick(is_any, least + below(bits, amount - least + 1), amount),
            pick(is_any, OFF_THE_GRAPH, step.draw),
        )
    table.capped |= betting.is_late(hand, stakes) & (hand.replay == 0)
    _make_move(hand, table, stakes, tree, trail, code(move, amount))


@helper
def _make_move(hand: Any, table: Any, stakes: Stakes, tree: Tree | None, trail: Trail, made: int) -> None:
    step, move, was_invited = trail.steps[u64(table.steps)], move_of(made), hand.invited
    step.seat, rival = hand.seat, betting.rival(hand) if move == SHOW else NOBODY
    if rival != NOBODY and hand.replay == 0:
        table.compared |= 1 << hand.seat | 1 << rival
    step.paid = betting.play(hand, stakes, move, amount_of(made))
    if tree is not None and not was_invited:
        follow_move(tree, table.node, hand, step.seat, move)
    table.moves += move != LOOK
    table.folded |= just(step.seat, (move == FOLD) & (hand.replay == 0))
    if trail.is_kept:
        step.replay, step.move, step.bet, step.loser = hand.replay, move, hand.bet, NOBODY
        if rival != NOBODY:
            step.rival, step.loser = rival, rival if has(hand.live, step.seat) else step.seat
            own, other = hand.strength[step.seat], hand.strength[rival]
            step.order = i64(own > other) - i64(own < other)
        table.steps += 1


@helper
def _choose(mixes: Array, mix: int, bits: Any, step: Any) -> int:
    width = i64(mixes[u64(mix)])
    column = i64(below(bits, width))
    cell = u64(mix + 1 + 3 * column)
    cut = 2 * i64(mixes[cell])
    side = i64(bits >> u64(32)) >= cut
    choice = pick(side, mixes[cell + u64(2)], mixes[cell + u64(1)])
    step.width, step.column, step.cut, step.side = width, column, cut, side
    return int(i64(choice))
