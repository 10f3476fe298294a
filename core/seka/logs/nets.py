"""Which nets a seat can have had, given only the public history of a hand."""

from collections.abc import Iterator
from itertools import product

from ..rules.history import History
from ..rules.phases import END, SHOWDOWN
from ..rules.position import Position
from ..rules.seats import has_bit

_WEAKER, _EQUAL, _STRONGER = range(3)
_LATE_TURNS = 2  # the turns that a seat can have after the last round of raising


def why_impossible(net: int, history: History, seat: int) -> str | None:
    """Return what the history allows if it rules out this net for the seat, and otherwise None."""
    end = history.line[-1]
    known = history.net(seat)
    if known is not None:
        if net == known:
            return None
        allowed = f"gives {known:,}"
    elif end.phase == SHOWDOWN:
        nets = set()
        for possible in _showdown_nets(end, seat):
            if possible == net:
                return None
            nets.add(possible)
        allowed = "gives " + " or ".join(f"{possible:,}" for possible in sorted(nets))
    else:
        least, most = _net_bounds(end, seat)
        if least <= net <= most:
            return None
        allowed = f"allows {least:,} to {most:,}"
    if end.rules.ties == "replay" and end.phase != END:
        return f"the history {allowed}, unless it leaves out a replay"
    return f"the history {allowed}"


def _showdown_nets(end: Position, seat: int) -> Iterator[int]:
    """Yield the seat's net for each way that the other live hands can compare with its own.

    Showdowns that lead to a replay are skipped, as the history would continue through the replay.
    """
    players = end.hand.players
    rivals = [other for other in range(players) if other != seat and has_bit(end.hand.live, other)]
    for comparisons in product((_WEAKER, _EQUAL, _STRONGER), repeat=len(rivals)):
        strengths = [_EQUAL] * players
        for rival, comparison in zip(rivals, comparisons):
            # Stronger hands differ from each other, so that they do not force a replay.
            strengths[rival] = _STRONGER + rival if comparison == _STRONGER else comparison
        settled = end.settled(strengths)
        if settled.phase == END:
            yield settled.net[seat]


def _net_bounds(end: Position, seat: int) -> tuple[int, int]:
    """Return the least and the most that the seat can net, where the betting is not finished."""
    hand = end.hand
    most_to_pay = hand.buy_in + (end.rules.rounds + _LATE_TURNS) * end.rules.largest_bet
    still_to_pay = {
        other: min(hand.chips[other], most_to_pay)
        for other in range(hand.players)
        if has_bit(hand.live | hand.invited, other)
    }
    own_risk = still_to_pay.pop(seat)
    so_far = end.net[seat]
    return so_far - own_risk, so_far + hand.pot + sum(still_to_pay.values())
