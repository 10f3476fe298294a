"""The rules of betting, in the order of docs/seka.md. phases.py tells how they make up a hand.

Kernels compile these functions, so they use only whole numbers and loops. The processor would guess wrongly at
most branches on the move, so truth values are joined with `&` and `|`, and `chips * condition` is 0 unless it holds.
"""

from .hand import BY_CALL, BY_OPEN, NOBODY, BettingRules, HandState, Ratio
from .moves import ALL_IN, BET, BLIND, CALL, DECLINE, FOLD, JOIN, LOOK, OPEN, RAISE, SHOW, is_sized
from .seats import bit_count, bit_if, bits_above, has_bit, lowest_bit, several_bits


def rounded_up(part: Ratio, chips: int) -> int:
    return (chips * part.numerator + part.denominator - 1) // part.denominator


def pay_antes(hand: HandState, stakes: BettingRules) -> None:
    """Begin a hand, given its `players` and their `chips`."""
    hand.replay = hand.pot = hand.rake = hand.invited = hand.winners = hand.is_dealt = 0
    hand.dealt_in = hand.live = (1 << hand.players) - 1
    for seat in range(hand.players):
        ante = min(stakes.ante, hand.chips[seat])
        hand.chips[seat] -= ante
        hand.paid[seat] = hand.wagered[seat] = ante
        hand.won[seat] = 0
        hand.pot += ante
    hand.seat = hand.last_payer = NOBODY


def start_betting(hand: HandState, stakes: BettingRules) -> None:
    """Call it once the cards of a deal are out."""
    hand.dealt_in, hand.is_dealt = hand.live, 1
    hand.bet = hand.unanswered = hand.winners = hand.funded = 0
    for seat in range(hand.players):
        hand.stake[seat] = 0
        hand.funded |= hand.live & bit_if(seat, hand.chips[seat] > 0)
    hand.blind = 0 if hand.replay else rounded_up(stakes.first_blind, stakes.ante)
    hand.round, hand.seat, hand.closer = 1, NOBODY, NOBODY
    _pass_turn(hand, stakes)


def price(hand: HandState, stakes: BettingRules) -> int:
    """What the cheapest way to stay in costs the seat whose turn it is."""
    return max(hand.bet, stakes.ante) - hand.stake[hand.seat]


def is_past_raising(hand: HandState, stakes: BettingRules) -> bool:
    return hand.round > stakes.rounds


def open_stands(hand: HandState, stakes: BettingRules) -> bool:
    return stakes.showdown == BY_OPEN and hand.closer != NOBODY


def legal_moves(hand: HandState, stakes: BettingRules) -> int:
    """The moves allowed now, as a mask."""
    if hand.invited:
        return (hand.chips[hand.seat] >= hand.buy_in) << JOIN | 1 << DECLINE
    if hand.blind:
        return 1 << BLIND | 1 << LOOK
    if hand.chips[hand.seat] < price(hand, stakes):
        return 1 << FOLD | 1 << ALL_IN
    if not hand.bet:
        return 1 << FOLD | 1 << BET
    if not several_bits(hand.funded):
        return 1 << FOLD | 1 << CALL
    will_close = hand.closer != NOBODY
    may_call = will_close | (not is_past_raising(hand, stakes))
    may_raise = max_amount(hand, stakes, RAISE) >= min_amount(hand, stakes, RAISE)
    may_ask = (hand.round > 1) & (not will_close)
    return (
        1 << FOLD
        | may_call << CALL
        | may_raise << RAISE
        | may_ask << (OPEN if stakes.showdown == BY_OPEN else SHOW)
    )


def min_amount(hand: HandState, stakes: BettingRules, move: int) -> int:
    """The smallest bet that a bet, call, raise, open or show can leave."""
    return max(hand.bet << (move == RAISE), stakes.ante)


def max_amount(hand: HandState, stakes: BettingRules, move: int) -> int:
    may_add = is_sized(move) & (not is_past_raising(hand, stakes))
    return max(
        hand.bet, min(stakes.max_bet, hand.chips[hand.seat] + hand.stake[hand.seat]) * may_add
    )


def cheapest_stay(moves: int) -> int:
    """Of some legal moves. Where a call is not among them, just one other move stays in at its price."""
    return CALL if has_bit(moves, CALL) else lowest_bit(moves & ~(1 << FOLD))


def show_rival(hand: HandState) -> int:
    """With whom a show would compare cards in private, or NOBODY if it would end the betting."""
    if bit_count(hand.funded) == 2:
        return NOBODY
    other = hand.seat
    while other == hand.seat or not has_bit(hand.funded, other):
        other = (other or hand.players) - 1
    return other


def apply_move(hand: HandState, stakes: BettingRules, move: int, amount: int) -> int:
    """Make a legal move, and return its cost. Only a bet, raise or open reads `amount`: the bet that it leaves."""
    if move == LOOK:
        hand.blind = 0
        return 0
    if hand.invited:
        return _answer_invitation(hand, move == JOIN)
    other = show_rival(hand) if move == SHOW else NOBODY
    _note_who_must_answer(hand, stakes, move)
    cost = _meet_the_bet(hand, stakes, move, amount)
    _put_out(hand, bit_if(hand.seat, move == FOLD))
    if move == SHOW:
        if other == NOBODY:
            _end_betting(hand)
            return cost
        is_stronger = (
            hand.strength[hand.seat] > hand.strength[other]
        )  # of equal hands, the asker's is out
        _put_out(hand, 1 << (other if is_stronger else hand.seat))
    _pass_turn(hand, stakes)
    return cost


def _note_who_must_answer(hand: HandState, stakes: BettingRules, move: int) -> None:
    """A blind, a first bet or a raise takes the lead, and cancels an open."""
    leads = (move == BLIND) | (move == RAISE) | (move != FOLD) & (hand.bet == 0)
    asked = hand.live * (leads | (move == OPEN))
    hand.unanswered = (hand.unanswered | asked) & ~(1 << hand.seat)
    closes = (move == OPEN) | leads & (stakes.showdown == BY_CALL)
    hand.closer = hand.seat if closes else NOBODY if leads else hand.closer


def _meet_the_bet(hand: HandState, stakes: BettingRules, move: int, amount: int) -> int:
    """Set the bet that a move leaves, and pay for it. A player who is all in pays what they have."""
    seat, stays, is_blind = hand.seat, move != FOLD, move == BLIND
    hand.bet = max(hand.bet, stakes.ante * stays, amount * is_sized(move), 2 * hand.blind)
    cost = hand.blind if is_blind else min(hand.bet - hand.stake[seat], hand.chips[seat]) * stays
    _pay(hand, cost)
    hand.wagered[seat] += cost
    hand.stake[seat] = hand.bet * stakes.pays_difference
    hand.funded &= ~bit_if(seat, hand.chips[seat] == 0)
    hand.blind = rounded_up(stakes.blind_growth, cost) if is_blind else 0
    return cost


def _pay(hand: HandState, cost: int) -> None:
    hand.chips[hand.seat] -= cost
    hand.paid[hand.seat] += cost
    hand.pot += cost
    hand.last_payer = hand.seat if cost else hand.last_payer
    hand.last_payment = cost or hand.last_payment


def _put_out(hand: HandState, seats: int) -> None:
    hand.live &= ~seats
    hand.funded &= ~seats


def _end_betting(hand: HandState) -> None:
    hand.seat, hand.blind = NOBODY, 0


def _pass_turn(hand: HandState, stakes: BettingRules) -> None:
    """The turn goes to the next seat that has cards and chips, unless it first comes back to the closer."""
    is_contested = several_bits(hand.funded) or (
        several_bits(hand.live) and hand.funded & hand.unanswered != 0
    )
    stops = hand.funded | bit_if(max(hand.closer, 0), hand.closer != NOBODY)
    later = bits_above(stops, hand.seat)
    hand.seat = lowest_bit(later or stops)
    if not is_contested or hand.seat == hand.closer:
        _end_betting(hand)
        return
    hand.round += later == 0  # the turn has passed the last seat
    if hand.blind and not _may_bet_blind(hand, stakes):
        hand.blind = 0


def _may_bet_blind(hand: HandState, stakes: BettingRules) -> bool:
    is_affordable = 2 * hand.blind <= stakes.max_bet and hand.blind <= hand.chips[hand.seat]
    return is_affordable and hand.round == 1 and several_bits(hand.funded)


def _answer_invitation(hand: HandState, joins: bool) -> int:
    cost = hand.buy_in * joins
    _pay(hand, cost)
    hand.live |= bit_if(hand.seat, joins)
    hand.invited &= ~(1 << hand.seat)
    hand.seat = lowest_bit(hand.invited)
    return cost
