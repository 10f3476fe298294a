"""Whole Seka hands, a block at a time: the deal, the showdown, replays and the payout."""

from typing import Any

from ...engine.arrays import Array
from ...engine.dealing import address, deal, draw, happens, make_keys
from ...engine.jit import helper, i32, i64, kernel, u8, u16
from ...engine.lanes import LANES, Block, copy, fill, look_up, pick
from ..rules import lane_betting as betting
from ..rules.settings import HAND_SIZE, LARGEST_REPLAYED_POT
from ..showdown.lanes import find_winners
from .block import CAPPED, FOLDED, MOVES_MADE, NOBODY, POT, RAKE, SHOWDOWN, SHOWN, TIE, UNCONTESTED, Log, Outcome, Setup
from .turns import JOINING, bet_out, note_payment

_ONE_THIRD = u16(pow(3, -1, 2**16))  # divides a multiple of 3 exactly, even one that has wrapped round

rake, buy_in_price, split = helper(betting.rake), helper(betting.buy_in_price), helper(betting.split)


@kernel
def play(setup: Setup, lineup: Array, numbers: Array, blocks: Array, outcome: Outcome, log: Log) -> None:
    block, players, keeps_figures = blocks[0], len(lineup), len(outcome.figures) > 0
    for first in range(0, len(numbers), LANES):
        make_keys(setup.seed, numbers[first:], block.key)
        pay_antes(block, setup.stakes.ante, players)
        for replay in range(setup.stakes.replays + 1):
            deal(block, replay, setup.deck, HAND_SIZE * players, block.cards)
            look_at_cards(block, setup, lineup, replay, log)
            bet_out(block, setup, lineup, replay, keeps_figures, log)
            find_winners(block.strength[:players], block.best, block.winners)
            if replay == 0:
                _report_first_deal(block, players, outcome, first)
            if replay == setup.stakes.replays or not _buy_in(block, setup, lineup, replay + 1, log):
                break
        _pay_out(block, setup, players, outcome, first)


@helper
def pay_antes(block: Block, ante: int, players: int) -> None:
    for seat in range(players):
        fill(block.paid[seat], i32(ante))
        fill(block.dealt_in[seat], u8(1))
    fill(block.pot, i32(ante * players))
    fill(block.left, u8(players))
    fill(block.replaying, u8(1))
    fill(block.last_payer, u8(NOBODY))
    fill(block.figures[MOVES_MADE], i32(0))
    fill(block.figures[CAPPED], i32(0))


@helper
def look_at_cards(block: Block, setup: Setup, lineup: Array, replay: int, log: Log) -> None:
    """Lanes with no replay to play keep the strengths of their last deal."""
    for seat in range(len(lineup)):
        number_hand(block, setup.gap, seat)
        hand, strength = block.hand[seat], block.strength[seat]
        seen, dealt_in = block.seen[seat], block.dealt_in[seat]
        look_up(setup.strategies.seen[lineup[seat]], hand, seen)
        for i in range(LANES):
            strength[i] = pick(block.replaying[i] != 0, u8(seen[i] * dealt_in[i]), strength[i])
        if len(log.move):
            copy(hand, log.hand[replay, seat])
            copy(dealt_in, log.dealt_in[replay, seat])
    copy(block.replaying, block.betting)


@helper
def number_hand(block: Block, gap: int, seat: int) -> None:
    cards, hand, gap = block.cards[HAND_SIZE * seat :], block.hand[seat], u8(gap)
    for i in range(LANES):
        hand[i] = _hand_number(_past(gap, cards[0, i]), _past(gap, cards[1, i]), _past(gap, cards[2, i]))


@helper
def _past(gap: Any, place: Any) -> Any:
    return u8(place + u8(place >= gap))


@helper
def _hand_number(a: Any, b: Any, c: Any) -> Any:
    """The row of `Deck.hands` that holds three cards: C(high, 3) + C(middle, 2) + low."""
    low, high = min(a, b, c), max(a, b, c)
    middle = u8(a ^ b ^ c ^ low ^ high)
    triples = u16(u16(_pairs(high) * u16(high - 2)) * _ONE_THIRD)
    return u16(triples + _pairs(middle) + low)


@helper
def _pairs(count: Any) -> Any:
    return u16(u16(u16(count) * u16(count - 1)) >> 1)


@helper
def _report_first_deal(block: Block, players: int, outcome: Outcome, first: int) -> None:
    for seat in range(players):
        fate, strength = outcome.fate[seat][first : first + LANES], block.strength[seat]
        for i in range(len(fate)):
            fate[i] = pick(strength[i] == 0, u8(FOLDED), pick(block.left[i] > u8(1), u8(SHOWN), u8(UNCONTESTED)))
    for seat in range(len(outcome.hands)):
        copy(block.hand[seat], outcome.hands[seat][first:])
    if len(outcome.figures):
        for i in range(LANES):
            block.figures[SHOWDOWN, i], block.figures[TIE, i] = block.left[i] > 1, block.winners[i] > 1


@helper
def _buy_in(block: Block, setup: Setup, lineup: Array, replay: int, log: Log) -> bool:
    """Seat the players of each tied hand's replay. Returns whether any lane has one."""
    anywhere = False
    for i in range(LANES):
        tied = (block.winners[i] > 1) & (block.pot[i] <= LARGEST_REPLAYED_POT)
        block.replaying[i], block.tied_pot[i] = tied, block.pot[i]
        block.left[i] = pick(tied, block.winners[i], block.left[i])
        anywhere |= tied
    for seat in range(len(lineup) if anywhere else 0):
        chances, where = setup.strategies.join[lineup[seat]], address(replay, JOINING, seat)
        for i in range(LANES):
            block.cost[i] = 0
            if not block.replaying[i]:
                block.dealt_in[seat, i] = 0
            elif block.dealt_in[seat, i] and block.strength[seat, i] != block.best[i]:
                block.figures[MOVES_MADE, i] += 1
                joins = happens(draw(block.key[i], where), chances[block.winners[i], block.left[i] - block.winners[i]])
                block.dealt_in[seat, i] = joins
                block.left[i] += joins
                block.cost[i] = joins * buy_in_price(setup.stakes.buy_in, i64(block.tied_pot[i]))
                block.pot[i] += block.cost[i]
                block.paid[seat, i] += block.cost[i]
                if len(log.move):
                    log.move[replay, seat, i], log.paid[replay, seat, i] = 1, block.cost[i]
        note_payment(block, seat)
    return anywhere


@helper
def _pay_out(block: Block, setup: Setup, players: int, outcome: Outcome, first: int) -> None:
    copy(block.pot, block.figures[POT])
    fill(block.figures[RAKE], i32(0))
    if setup.stakes.house.share.numerator:
        for i in range(LANES):
            payer = block.last_payer[i]
            uncalled = block.left[i] == 1 and payer != NOBODY and block.strength[payer, i] != 0
            block.figures[RAKE, i] = rake(setup.stakes.house, i64(block.pot[i]), block.last_payment[i] * uncalled)
            block.pot[i] -= block.figures[RAKE, i]
    for i in range(LANES):
        block.share[i], block.odd_chips[i] = split(block.pot[i], i32(block.winners[i]))
    for seat in range(players):
        net, sharers = outcome.net[seat][first : first + LANES], outcome.sharers[seat][first:]
        strength, paid = block.strength[seat], block.paid[seat]
        for i in range(len(net)):
            wins, odd = strength[i] == block.best[i], block.odd_chips[i]
            won = pick(wins, i32(block.share[i] + min(odd, u8(1))), i32(0))
            block.odd_chips[i] = pick(wins, u8(max(odd, u8(1)) - u8(1)), odd)
            net[i], sharers[i] = won - paid[i], pick(wins, block.winners[i], u8(0))
    for figure in range(len(outcome.figures)):
        copy(block.figures[figure], outcome.figures[figure][first:])
