"""The rules of betting. A hand is played so, with `settle` from pots.py:

    pay_antes, then for each deal: set `strength`, start_betting, play until `seat` is NOBODY, settle.
    A replay follows if `has_replay`, once the seats that `settle` invited have played too.

Kernels compile these functions, so they use only whole numbers and loops.
"""

from .hand import BY_CALL, BY_OPEN, NOBODY, Hand, Part, Stakes
from .moves import ALL_IN, BET, BLIND, CALL, DECLINE, FOLD, JOIN, LOOK, OPEN, RAISE, SHOW


def has(seats: int, seat: int) -> bool:
    return seats >> seat & 1 != 0


def several(seats: int) -> bool:
    return seats & seats - 1 != 0


def count(seats: int) -> int:
    found = 0
    while seats:  # compiles to one instruction
        seats &= seats - 1
        found += 1
    return found


def first(seats: int) -> int:
    return count((seats & -seats) - 1) if seats else NOBODY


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
    return 2 * hand.bet if move == RAISE else max(hand.bet, stakes.ante)


def most(hand: Hand, stakes: Stakes, move: int) -> int:
    if move == CALL or move == SHOW or is_late(hand, stakes):
        return hand.bet
    return min(stakes.max_bet, hand.chips[hand.seat] + hand.stake[hand.seat])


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
    seat, cost, were_funded = hand.seat, 0, hand.funded
    leads = move == BLIND or move == RAISE or (move != FOLD and not hand.bet)
    if move == FOLD:
        put_out(hand, seat)
    elif move == BLIND:
        cost, hand.bet = hand.blind, 2 * hand.blind
    elif move == ALL_IN:
        cost, hand.bet = hand.chips[seat], max(hand.bet, stakes.ante)
    else:
        hand.bet = hand.bet if move == CALL or move == SHOW else amount
        cost = hand.bet - hand.stake[seat]
    _pay(hand, cost)
    hand.wagered[seat] += cost
    hand.stake[seat] = hand.bet if stakes.pays_difference else 0
    hand.funded &= ~((hand.chips[seat] == 0) << seat)
    hand.blind = rounded_up(stakes.blind_growth, cost) if move == BLIND else 0
    hand.unanswered = (hand.live if leads or move == OPEN else hand.unanswered) & ~(1 << seat)
    if move == OPEN or (leads and stakes.showdown == BY_CALL):
        hand.closer = seat
    elif leads:
        hand.closer = NOBODY
    if move == SHOW:
        if count(were_funded) == 2:
            hand.seat = NOBODY
            return cost
        _compare_in_private(hand)
    _pass_turn(hand, stakes)
    return cost


def put_out(hand: Hand, seat: int) -> None:
    hand.live &= ~(1 << seat)
    hand.funded &= hand.live


def _pay(hand: Hand, cost: int) -> None:
    hand.chips[hand.seat] -= cost
    hand.paid[hand.seat] += cost
    hand.pot += cost
    if cost:
        hand.last_payer, hand.last_payment = hand.seat, cost


def _compare_in_private(hand: Hand) -> None:
    other = hand.seat
    while other == hand.seat or not has(hand.funded, other):
        other = (other or hand.players) - 1
    put_out(hand, other if hand.strength[other] < hand.strength[hand.seat] else hand.seat)


def _pass_turn(hand: Hand, stakes: Stakes) -> None:
    """To the next seat that has cards and chips, or to NOBODY if the betting is over."""
    is_contested = several(hand.funded) or (several(hand.live) and hand.funded & hand.unanswered != 0)
    stops = hand.funded | (0 if hand.closer == NOBODY else 1 << hand.closer)
    later = stops & -(1 << hand.seat + 1)
    hand.seat = first(later or stops)
    if not is_contested or hand.seat == hand.closer:
        hand.seat, hand.blind = NOBODY, 0
        return
    hand.round += later == 0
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
