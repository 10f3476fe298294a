"""Who gets the chips: side pots, the rake and ties.

Kernels compile these functions. As in betting.py, the loops over seats are branch-free.
"""

from .betting import rounded_up
from .hand import UNLIMITED_CHIPS, BettingRules, HandState
from .seats import bit_count, has_bit, lowest_bit, several_bits
from .settings import MAX_REPLAYED_POT, MAX_REPLAYS


def rake(rules: BettingRules, chips: int, taken: int) -> int:
    """Return the house's cut of some chips, when it has already `taken` so much from the hand."""
    if not rules.rake.numerator:
        return 0
    return min(chips * rules.rake.numerator // rules.rake.denominator, rules.rake_cap - taken)


def settle(hand: HandState, rules: BettingRules) -> None:
    """Pay out a deal whose betting is over.

    A tied pot that is to be replayed stays in `hand.pot`, and the other players are `invited`.
    """
    hand.is_dealt = 0
    if not several_bits(hand.live):
        hand.winners = hand.live
        uncalled = hand.last_payment if hand.last_payer == lowest_bit(hand.live) else 0
        _pay_out(hand, rules, hand.live, hand.pot, max(hand.pot - uncalled, 0))
        return
    # In a replay, the pot that stayed and the buy-ins belong to the lowest pot.
    carried = hand.pot
    for seat in range(hand.players):
        carried -= hand.wagered[seat]
    # One pot at a time, lowest first. Each takes what was wagered between `bottom` and `top`.
    bottom = 0
    contenders = hand.live
    while contenders:
        top, capped = next_side_pot(hand, contenders)
        is_highest = capped == contenders
        is_lowest = contenders == hand.live
        chips, payers = _wagered_between(hand, bottom, UNLIMITED_CHIPS if is_highest else top)
        winners = _strongest(hand, contenders)
        if is_lowest:
            hand.winners = winners
            chips += carried
        if not (is_lowest and _is_replayed(hand, rules, chips)):
            is_raked = several_bits(payers) or (is_lowest and carried != 0)
            _pay_out(hand, rules, winners, chips, chips if is_raked else 0)
        bottom = top
        contenders &= ~capped
    if hand.pot:
        _invite_to_replay(hand, rules)


def next_side_pot(hand: HandState, contenders: int) -> tuple[int, int]:
    """Return the top of the lowest pot among some seats, and the seats that can win none above it.

    The top is the least that an all-in contender has wagered. If none is all in, it is
    UNLIMITED_CHIPS, and this pot is the last for all the contenders.
    """
    top = UNLIMITED_CHIPS
    capped = contenders
    all_in = contenders & ~hand.funded
    for seat in range(hand.players if all_in else 0):
        if has_bit(all_in, seat) and hand.wagered[seat] <= top:
            capped = (capped if hand.wagered[seat] == top else 0) | 1 << seat
            top = hand.wagered[seat]
    return top, capped


def _wagered_between(hand: HandState, bottom: int, top: int) -> tuple[int, int]:
    """Return the chips wagered between two levels, and the seats that they came from."""
    chips = payers = 0
    for seat in range(hand.players):
        share = max(min(hand.wagered[seat], top) - bottom, 0)
        chips += share
        payers |= (share > 0) << seat
    return chips, payers


def _strongest(hand: HandState, contenders: int) -> int:
    """Return the seats, among the contenders, that hold the best hand."""
    best = winners = 0
    for seat in range(hand.players):
        strength = (hand.strength[seat] + 1) * has_bit(contenders, seat)
        winners = (0 if strength > best else winners) | (strength >= best) << seat
        best = max(best, strength)
    return winners


def _is_replayed(hand: HandState, rules: BettingRules, chips: int) -> bool:
    return (
        rules.replays_ties
        and several_bits(hand.winners)
        and hand.replay < MAX_REPLAYS
        and chips <= MAX_REPLAYED_POT
    )


def _pay_out(hand: HandState, rules: BettingRules, winners: int, chips: int, raked: int) -> None:
    """Share out a pot of `chips`, of which `raked` are subject to the rake.

    Odd chips go one each to the earliest seats.
    """
    house_cut = rake(rules, raked, hand.rake)
    hand.rake += house_cut
    hand.pot -= chips
    share = chips - house_cut
    odd_chips = 0
    if several_bits(winners):  # most pots have one winner, and a division is slow
        share, odd_chips = divmod(share, bit_count(winners))
    while winners:
        seat = lowest_bit(winners)
        prize = share + (odd_chips > 0)
        hand.chips[seat] += prize
        hand.won[seat] += prize
        winners &= winners - 1
        odd_chips -= 1


def _invite_to_replay(hand: HandState, rules: BettingRules) -> None:
    """Keep the tied seats in, set the buy-in, and give the turn to the first of the others."""
    sharers = bit_count(hand.winners) if rules.buy_in_is_shared else 1
    hand.buy_in = (rounded_up(rules.buy_in, hand.pot) + sharers - 1) // sharers
    hand.live = hand.winners
    hand.invited = hand.dealt_in & ~hand.winners
    hand.seat = lowest_bit(hand.invited)
    hand.replay += 1
    for seat in range(hand.players):
        hand.wagered[seat] = 0
