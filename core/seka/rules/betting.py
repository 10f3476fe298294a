"""The rules of betting, in the order of docs/seka.md. phases.py says how they make up a hand.

Kernels compile these functions, so they use only whole numbers and loops. They are also mostly
branch-free, because the processor would mispredict a branch on the move: truth values are joined
with `&` and `|`, and `chips * condition` is 0 unless the condition holds. A kernel must read
a field of the hand again after each write to one of its lists, so the hottest functions read the
fields first and write the lists last.
"""

from .hand import BY_CALL, BY_OPEN, NOBODY, BettingRules, HandState, Ratio
from .moves import ALL_IN, BET, BLIND, CALL, DECLINE, FOLD, JOIN, LOOK, OPEN, RAISE, SHOW, is_sized
from .seats import bit_count, bit_if, bits_above, has_bit, lowest_bit, several_bits


def rounded_up(ratio: Ratio, chips: int) -> int:
    """Return `ratio` times `chips`, rounded up to a whole chip."""
    return (chips * ratio.numerator + ratio.denominator - 1) // ratio.denominator


def pay_antes(hand: HandState, rules: BettingRules) -> None:
    """Begin a hand. Only `hand.players` and `hand.chips` need to be set beforehand."""
    hand.replay = hand.rake = hand.invited = hand.winners = hand.is_dealt = 0
    hand.dealt_in = hand.live = (1 << hand.players) - 1
    pot = 0
    for seat in range(hand.players):
        ante = min(rules.ante, hand.chips[seat])
        hand.chips[seat] -= ante
        hand.paid[seat] = hand.wagered[seat] = ante
        hand.won[seat] = 0
        pot += ante
    hand.pot = pot
    hand.seat = hand.last_payer = NOBODY
    hand.last_payment = 0


def start_betting(hand: HandState, rules: BettingRules) -> None:
    """Start the betting of a deal, once the `live` seats have their cards."""
    with_chips = 0
    for seat in range(hand.players):
        hand.stake[seat] = 0
        with_chips |= bit_if(seat, hand.chips[seat] > 0)
    hand.dealt_in = hand.live
    hand.funded = hand.live & with_chips
    hand.is_dealt = 1
    hand.bet = hand.unanswered = hand.winners = 0
    hand.blind = 0 if hand.replay else rounded_up(rules.first_blind, rules.ante)
    hand.round = 1
    hand.seat = hand.closer = NOBODY
    _pass_turn(hand, rules)


def price(hand: HandState, rules: BettingRules) -> int:
    """Return what the cheapest way to stay in costs the seat to move."""
    return max(hand.bet, rules.ante) - hand.stake[hand.seat]


def is_past_raising(hand: HandState, rules: BettingRules) -> bool:
    """Return whether the rounds in which players may raise are over."""
    return hand.round > rules.rounds


def open_stands(hand: HandState, rules: BettingRules) -> bool:
    """Return whether somebody has opened, and no raise has cancelled the open since."""
    return rules.showdown == BY_OPEN and hand.closer != NOBODY


def legal_moves(hand: HandState, rules: BettingRules) -> int:
    """Return the legal moves of the seat to move, as a bit mask."""
    if hand.invited:
        may_join = hand.chips[hand.seat] >= hand.buy_in
        return may_join << JOIN | 1 << DECLINE
    if hand.blind:
        return 1 << BLIND | 1 << LOOK
    if hand.chips[hand.seat] < price(hand, rules):
        return 1 << FOLD | 1 << ALL_IN
    if not hand.bet:
        return 1 << FOLD | 1 << BET
    if not several_bits(hand.funded):
        return 1 << FOLD | 1 << CALL
    will_close = hand.closer != NOBODY
    may_call = will_close | (not is_past_raising(hand, rules))
    may_raise = max_amount(hand, rules, RAISE) >= min_amount(hand, rules, RAISE)
    may_ask_to_see = (hand.round > 1) & (not will_close)
    ask_to_see = OPEN if rules.showdown == BY_OPEN else SHOW
    return 1 << FOLD | may_call << CALL | may_raise << RAISE | may_ask_to_see << ask_to_see


def min_amount(hand: HandState, rules: BettingRules, move: int) -> int:
    """Return the smallest bet that a bet, call, raise, open or show can leave."""
    doublings = move == RAISE
    return max(hand.bet << doublings, rules.ante)


def max_amount(hand: HandState, rules: BettingRules, move: int) -> int:
    """Return the largest bet that a bet, call, raise, open or show can leave."""
    may_add = is_sized(move) & (not is_past_raising(hand, rules))
    affordable = hand.chips[hand.seat] + hand.stake[hand.seat]
    return max(hand.bet, min(rules.max_bet, affordable) * may_add)


def cheapest_stay(moves: int) -> int:
    """Return the cheapest move that stays in the hand, from a mask of legal moves.

    Where a call is not legal, just one other move stays in at the price of a call.
    """
    return CALL if has_bit(moves, CALL) else lowest_bit(moves & ~(1 << FOLD))


def show_rival(hand: HandState) -> int:
    """Return the seat with which a show would compare cards, or NOBODY if it would end the betting.

    The rival is the nearest earlier seat that is still in and has chips.
    """
    if bit_count(hand.funded) == 2:
        return NOBODY
    rival = hand.seat
    while rival == hand.seat or not has_bit(hand.funded, rival):
        rival = (rival or hand.players) - 1
    return rival


def apply_move(hand: HandState, rules: BettingRules, move: int, amount: int) -> int:
    """Make a legal move, and return what it cost.

    `amount` is the bet that the move leaves. Only a bet, raise or open reads it.
    """
    if move == LOOK:
        hand.blind = 0
        return 0
    if hand.invited:
        return _answer_invitation(hand, move == JOIN)
    rival = show_rival(hand) if move == SHOW else NOBODY
    _note_who_must_answer(hand, rules, move)
    _put_out(hand, bit_if(hand.seat, move == FOLD))
    cost = _meet_the_bet(hand, rules, move, amount)
    if move == SHOW:
        if rival == NOBODY:
            _end_betting(hand)
            return cost
        # Of equal hands, the asker's is out.
        asker_wins = hand.strength[hand.seat] > hand.strength[rival]
        loser = rival if asker_wins else hand.seat
        _put_out(hand, 1 << loser)
    _pass_turn(hand, rules)
    return cost


def _note_who_must_answer(hand: HandState, rules: BettingRules, move: int) -> None:
    """Update `unanswered` and `closer`.

    A blind, a first bet or a raise takes the lead, and cancels an open.
    """
    seat = hand.seat
    closer = hand.closer
    is_first_bet = (move != FOLD) & (hand.bet == 0)
    leads = (move == BLIND) | (move == RAISE) | is_first_bet
    must_answer = hand.live * (leads | (move == OPEN))
    hand.unanswered = (hand.unanswered | must_answer) & ~(1 << seat)
    closes = (move == OPEN) | leads & (rules.showdown == BY_CALL)
    # The mover if it closes; otherwise NOBODY after a lead; otherwise as before.
    closer += (NOBODY - closer) * leads
    hand.closer = closer + (seat - closer) * closes


def _meet_the_bet(hand: HandState, rules: BettingRules, move: int, amount: int) -> int:
    """Set the bet that a move leaves, pay for it, and return the cost.

    A player who is all in pays what they have.
    """
    seat = hand.seat
    blind = hand.blind
    chips = hand.chips[seat]
    stays = move != FOLD
    is_blind = move == BLIND
    hand.bet = bet = max(hand.bet, rules.ante * stays, amount * is_sized(move), 2 * blind)
    cost_of_staying = min(bet - hand.stake[seat], chips)
    cost = blind if is_blind else cost_of_staying * stays
    hand.funded &= ~bit_if(seat, cost == chips)
    hand.blind = rounded_up(rules.blind_growth, cost) if is_blind else 0
    _pay(hand, seat, cost)
    hand.wagered[seat] += cost
    hand.stake[seat] = bet * rules.pays_difference
    return cost


def _pay(hand: HandState, seat: int, cost: int) -> None:
    # A free move leaves the last payer and payment as they were.
    is_free = cost == 0
    hand.last_payer = seat + (hand.last_payer - seat) * is_free
    hand.last_payment = cost + hand.last_payment * is_free
    hand.pot += cost
    hand.chips[seat] -= cost
    hand.paid[seat] += cost


def _put_out(hand: HandState, seats: int) -> None:
    hand.live &= ~seats
    hand.funded &= ~seats


def _end_betting(hand: HandState) -> None:
    hand.seat = NOBODY
    hand.blind = 0


def _pass_turn(hand: HandState, rules: BettingRules) -> None:
    """Give the turn to the next seat that has cards and chips, or end the betting.

    The betting ends when the turn reaches the closer, or when nobody is left to bet against.
    """
    is_contested = several_bits(hand.funded) or (
        several_bits(hand.live) and hand.funded & hand.unanswered != 0
    )
    # The turn stops at the closer even if the closer has no chips.
    stops = hand.funded | bit_if(max(hand.closer, 0), hand.closer != NOBODY)
    later_stops = bits_above(stops, hand.seat)
    hand.seat = lowest_bit(later_stops or stops)
    if not is_contested or hand.seat == hand.closer:
        _end_betting(hand)
        return
    has_passed_last_seat = later_stops == 0
    hand.round += has_passed_last_seat
    if hand.blind and not _may_bet_blind(hand, rules):
        hand.blind = 0


def _may_bet_blind(hand: HandState, rules: BettingRules) -> bool:
    is_affordable = 2 * hand.blind <= rules.max_bet and hand.blind <= hand.chips[hand.seat]
    return is_affordable and hand.round == 1 and several_bits(hand.funded)


def _answer_invitation(hand: HandState, joins: bool) -> int:
    """Join or decline a replay, pass the turn to the next invited seat, and return the cost."""
    cost = hand.buy_in * joins
    _pay(hand, hand.seat, cost)
    hand.live |= bit_if(hand.seat, joins)
    hand.invited &= ~(1 << hand.seat)
    hand.seat = lowest_bit(hand.invited)
    return cost
