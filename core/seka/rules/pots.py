"""Who gets the chips: side pots, the rake, and ties. Kernels compile these functions, as they do betting.py's."""

from .betting import rounded_up
from .hand import UNLIMITED_CHIPS, BettingRules, HandState
from .seats import bit_count, has_bit, lowest_bit, several_bits
from .settings import MAX_REPLAYED_POT, MAX_REPLAYS


def rake(stakes: BettingRules, chips: int, taken: int) -> int:
    """The house's part of some chips, when it has `taken` so much from the hand already."""
    if not stakes.rake.numerator:
        return 0
    return min(chips * stakes.rake.numerator // stakes.rake.denominator, stakes.rake_cap - taken)


def settle(hand: HandState, stakes: BettingRules) -> None:
    """Pay out a deal whose betting is over. A tie to be replayed stays as the `pot`, and the others are `invited`."""
    hand.is_dealt = 0
    if not several_bits(hand.live):
        hand.winners = hand.live
        uncalled = hand.last_payment if hand.last_payer == lowest_bit(hand.live) else 0
        _pay_out(hand, stakes, hand.live, hand.pot, max(hand.pot - uncalled, 0))
        return
    carried, bottom, contenders = hand.pot, 0, hand.live
    for seat in range(hand.players):
        carried -= hand.wagered[seat]
    while contenders:  # a pot at a time, lowest first
        top, capped = next_side_pot(hand, contenders)
        chips, payers = _between(hand, bottom, UNLIMITED_CHIPS if capped == contenders else top)
        winners, is_lowest = _best(hand, contenders), contenders == hand.live
        if is_lowest:
            hand.winners, chips = winners, chips + carried
        if not (is_lowest and _is_replayed(hand, stakes, chips)):
            _pay_out(
                hand,
                stakes,
                winners,
                chips,
                chips if several_bits(payers) or (is_lowest and carried) else 0,
            )
        bottom, contenders = top, contenders & ~capped
    if hand.pot:
        _invite(hand, stakes)


def next_side_pot(hand: HandState, contenders: int) -> tuple[int, int]:
    """The least that a contender with no chips has wagered, and the seats that can win no pot above that."""
    top, capped = UNLIMITED_CHIPS, contenders
    for seat in range(hand.players if contenders & ~hand.funded else 0):
        if has_bit(contenders & ~hand.funded, seat) and hand.wagered[seat] <= top:
            capped = (capped if hand.wagered[seat] == top else 0) | 1 << seat
            top = hand.wagered[seat]
    return top, capped


def _between(hand: HandState, bottom: int, top: int) -> tuple[int, int]:
    """The chips wagered between two cuts, and the seats that they came from."""
    chips = payers = 0
    for seat in range(hand.players):
        part = max(min(hand.wagered[seat], top) - bottom, 0)
        chips += part
        payers |= (part > 0) << seat
    return chips, payers


def _best(hand: HandState, contenders: int) -> int:
    best = winners = 0
    for seat in range(hand.players):
        strength = (hand.strength[seat] + 1) * has_bit(contenders, seat)
        winners = (0 if strength > best else winners) | (strength >= best) << seat
        best = max(best, strength)
    return winners


def _is_replayed(hand: HandState, stakes: BettingRules, chips: int) -> bool:
    return (
        stakes.replays_ties
        and several_bits(hand.winners)
        and hand.replay < MAX_REPLAYS
        and chips <= MAX_REPLAYED_POT
    )


def _pay_out(hand: HandState, stakes: BettingRules, winners: int, chips: int, raked: int) -> None:
    """Odd chips go one each to the earliest seats."""
    kept = rake(stakes, raked, hand.rake)
    hand.rake += kept
    hand.pot -= chips
    share, odd = (
        divmod(chips - kept, bit_count(winners)) if several_bits(winners) else (chips - kept, 0)
    )
    while winners:
        seat, prize = lowest_bit(winners), share + (odd > 0)
        hand.chips[seat] += prize
        hand.won[seat] += prize
        winners, odd = winners & winners - 1, odd - 1


def _invite(hand: HandState, stakes: BettingRules) -> None:
    sharers = bit_count(hand.winners) if stakes.buy_in_is_shared else 1
    hand.buy_in = (rounded_up(stakes.buy_in, hand.pot) + sharers - 1) // sharers
    hand.live, hand.invited = hand.winners, hand.dealt_in & ~hand.winners
    hand.seat = lowest_bit(hand.invited)
    hand.replay += 1
    for seat in range(hand.players):
        hand.wagered[seat] = 0
