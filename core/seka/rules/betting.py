"""The rules of betting. A hand is played so, with `settle` from pots.py:

    pay_antes, then for each deal: set `strength`, start_betting, play until `seat` is NOBODY, settle.
    A replay follows if `has_replay`, once the seats that `settle` invited have played too.

Kernels compile these functions, so they use only whole numbers and loops. A branch on the move would be
guessed wrongly at most turns, so there they use `&`, `|` and products with truth values instead.
"""

from .hand import BY_CALL, BY_OPEN, NOBODY, Hand, Part, Stakes
from .moves import ALL_IN, BET, BLIND, CALL, DECLINE, FOLD, JOIN, LOOK, OPEN, RAISE, SHOW, SIZED
from .seats import count, first, has, several

_SIZED, _LEADING = sum(1 << move for move in SIZED), 1 << BLIND | 1 << RAISE


def rounded_up(part: Part, chips: int) -> int:
    return (chips * part.numerator + part.denominator - 1) // part.denominator


def pay_antes(hand: Hand, stakes: Stakes) -> None:
    """Begin a hand, given its `players` and their `chips`."""
    hand.replay = hand.pot = hand.rake = hand.invited = hand.winners = 0
    hand.dealt_in = hand.live = (1 << hand.players) - 1
    for seat in range(hand.players):
        ante = min(stakes.ante, hand.chips[seat])
        hand.chips[seat] -= ante
        hand.paid[seat] = hand.wagered[seat] = ante
        hand.won[seat] = 0
        hand.pot += ante
    hand.seat = hand.last_payer = NOBODY


def start_betting(hand: Hand, stakes: Stakes) -> None:
    hand.dealt_in = hand.live
    hand.bet = hand.unanswered = hand.winners = hand.funded = 0
    for seat in range(hand.players):
        hand.stake[seat] = 0
        hand.funded |= hand.live & (hand.chips[seat] > 0) << seat
    hand.blind = 0 if hand.replay else rounded_up(stakes.first_blind, stakes.ante)
    hand.round, hand.seat, hand.closer = 1, NOBODY, NOBODY
    _pass_turn(hand, stakes)


def price(hand: Hand, stakes: Stakes) -> int:
    """What the cheapest way to stay in costs the seat whose turn it is."""
    return max(hand.bet, stakes.ante) - hand.stake[hand.seat]


def is_late(hand: Hand, stakes: Stakes) -> bool:
    return hand.round > stakes.rounds


def open_stands(hand: Hand, stakes: Stakes) -> bool:
    return stakes.showdown == BY_OPEN and hand.closer != NOBODY


def legal(hand: Hand, stakes: Stakes) -> int:
    """The moves allowed now, as a mask."""
    if hand.invited:
        return (hand.chips[hand.seat] >= hand.buy_in) << JOIN | 1 << DECLINE
    if hand.blind:
        return 1 << BLIND | 1 << LOOK
    if hand.chips[hand.seat] < price(hand, stakes):
        return 1 << FOLD | 1 << ALL_IN
    if not hand.bet:
        return 1 << FOLD | 1 << BET
    if not several(hand.funded):
        return 1 << FOLD | 1 << CALL
    will_close = hand.closer != NOBODY
    may_call = will_close | (not is_late(hand, stakes))
    may_raise = most(hand, stakes, RAISE) >= least(hand, stakes, RAISE)
    may_ask = (hand.round > 1) & (not will_close)
    return 1 << FOLD | may_call << CALL | may_raise << RAISE | may_ask << (OPEN if stakes.showdown == BY_OPEN else SHOW)


def least(hand: Hand, stakes: Stakes, move: int) -> int:
    """The smallest bet that a bet, call, raise, open or show can leave."""
    return max(hand.bet << (move == RAISE), stakes.ante)


def most(hand: Hand, stakes: Stakes, move: int) -> int:
    may_add = has(_SIZED, move) & (not is_late(hand, stakes))
    return max(hand.bet, min(stakes.max_bet, hand.chips[hand.seat] + hand.stake[hand.seat]) * may_add)


def cheapest_stay(moves: int) -> int:
    """Of some legal moves. Where a call is not among them, just one other move stays in at its price."""
    return CALL if has(moves, CALL) else first(moves & ~(1 << FOLD))


def play(hand: Hand, stakes: Stakes, move: int, amount: int) -> int:
    """Make a legal move, and return its cost. Only a bet, raise or open reads `amount`: the bet that it leaves."""
    if move == LOOK:
        hand.blind = 0
        return 0
    if hand.invited:
        return _answer_invitation(hand, move == JOIN)
    seat, were_funded, stays, is_blind = hand.seat, hand.funded, move != FOLD, move == BLIND
    leads = has(_LEADING, move) | stays & (hand.bet == 0)
    hand.bet = max(hand.bet, stakes.ante * stays, amount * has(_SIZED, move), 2 * hand.blind)
    cost = hand.blind if is_blind else min(hand.bet - hand.stake[seat], hand.chips[seat]) * stays
    _pay(hand, cost)
    hand.wagered[seat] += cost
    hand.stake[seat] = hand.bet * stakes.pays_difference
    hand.live &= ~((not stays) << seat)
    hand.funded &= hand.live & ~((hand.chips[seat] == 0) << seat)
    hand.blind = rounded_up(stakes.blind_growth, cost) if is_blind else 0
    hand.unanswered = (hand.unanswered | hand.live * (leads | (move == OPEN))) & ~(1 << seat)
    will_close = (move == OPEN) | leads & (stakes.showdown == BY_CALL)
    hand.closer = seat if will_close else NOBODY if leads else hand.closer
    if move == SHOW:
        if count(were_funded) == 2:
            hand.seat = NOBODY
            return cost
        _compare_in_private(hand)
    _pass_turn(hand, stakes)
    return cost


def _pay(hand: Hand, cost: int) -> None:
    hand.chips[hand.seat] -= cost
    hand.paid[hand.seat] += cost
    hand.pot += cost
    hand.last_payer = hand.seat if cost else hand.last_payer
    hand.last_payment = cost or hand.last_payment


def _compare_in_private(hand: Hand) -> None:
    other = hand.seat
    while other == hand.seat or not has(hand.funded, other):
        other = (other or hand.players) - 1
    hand.live &= ~(1 << (other if hand.strength[other] < hand.strength[hand.seat] else hand.seat))
    hand.funded &= hand.live


def _pass_turn(hand: Hand, stakes: Stakes) -> None:
    """To the next seat that has cards and chips, or to NOBODY if the betting is over."""
    is_contested = several(hand.funded) or (several(hand.live) and hand.funded & hand.unanswered != 0)
    stops = hand.funded | 1 << hand.closer + 1 >> 1  # NOBODY shifts out
    later = stops & -(1 << hand.seat + 1)
    hand.seat = first(later or stops)
    if not is_contested or hand.seat == hand.closer:
        hand.seat, hand.blind = NOBODY, 0
        return
    hand.round += later == 0
    if not hand.blind:
        return
    too_dear = 2 * hand.blind > stakes.max_bet or hand.blind > hand.chips[hand.seat]
    if too_dear or hand.round > 1 or not several(hand.funded):
        hand.blind = 0


def _answer_invitation(hand: Hand, joins: bool) -> int:
    cost = hand.buy_in * joins
    _pay(hand, cost)
    hand.live |= joins << hand.seat
    hand.invited &= ~(1 << hand.seat)
    hand.seat = first(hand.invited)
    return cost
