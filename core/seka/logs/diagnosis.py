"""Naming the cause of a fault in a logged hand of Seka, and not only its symptom."""

from ...errors import InputError, brief_repr
from ...game.checking import Record, wrong_seats
from ...game.faults import Fault
from ..rules import betting
from ..rules.moves import OPEN, RAISE
from ..rules.position import Position
from ..rules.seats import lowest_bit, seat_names, several_bits
from ..rules.state import State, is_undecided, position_of


def diagnose(state: State, error: InputError) -> InputError:
    """Return the error for an illegal or missing move, with its likely cause if there is one.

    `state` is the last good one. A server may have missed a tie, or that a raise cancels an open.
    """
    position = position_of(state)
    hand = position.hand
    if hand.invited:
        tied = " and ".join(seat_names(hand.winners))
        cause = f"seats {tied} tied, and seat {hand.seat + 1}'s join or decline is missing or wrong"
        return Fault(f"{cause}: {error}", "replay")

    is_only_miswritten = isinstance(error, Fault) and error.kind in ("amount", "format")
    if state.is_over or is_only_miswritten:
        return error
    if seats := _cancelled_open(position):
        opener, raiser = seats
        return Fault.of(
            error, "move", f"seat {raiser}'s raise cancelled seat {opener}'s open, and "
        )
    return error


def _cancelled_open(position: Position) -> tuple[int, int] | None:
    """Return the seats, from 1, that made this deal's last open and cancelled it, if any did."""
    if betting.open_stands(position.hand, position.betting_rules):
        return None
    opens_and_raises = [step for step in position.betting_steps if step.move in (OPEN, RAISE)]
    opens = [index for index, step in enumerate(opens_and_raises) if step.move == OPEN]
    if not opens:
        return None
    last_open = opens[-1]
    return opens_and_raises[last_open].seat + 1, opens_and_raises[last_open + 1].seat + 1


def check_payout(record: Record, last: State) -> None:
    """Raise a fault if a finished hand's `rake` or `net` is wrong.

    A wrong rake makes the winners' nets wrong too, so the rake is looked at first.
    """
    position = position_of(last)
    hand = position.hand
    if is_undecided(last):
        wrong_seats(record, "net", [None] * hand.players)  # only its form can be checked
        return

    wrong = wrong_seats(record, "net", position.net)
    if record.get("rake") not in (None, hand.rake):
        raise _rake_fault(last, f"not {brief_repr(record['rake'])}")
    if not wrong:
        return

    net = record["net"]
    only_winners_are_wrong = all(
        hand.won[seat] and type(net[seat]) in (int, float) for seat in wrong
    )
    if only_winners_are_wrong:
        implied_rake = -sum(net)
        if implied_rake >= 0 and implied_rake != hand.rake:
            raise _rake_fault(last, f"and the nets leave {implied_rake}")
    seat = wrong[0]
    raise Fault(
        f"net: seat {seat + 1}'s should be {position.net[seat]}, not {brief_repr(net[seat])}", "net"
    )


def _rake_fault(last: State, what_was_logged: str) -> Fault:
    rake = position_of(last).hand.rake
    return Fault(f"the rake should be {rake}, {what_was_logged}: {_explain_rake(last)}", "rake")


def _explain_rake(last: State) -> str:
    """Return how a finished hand's rake is worked out, in words."""
    rules = last.rules
    hand = position_of(last).hand
    if not rules.rake_percent:
        return "these rules have none"
    raked = f"the pot of {sum(hand.paid)}"
    if not several_bits(hand.live) and hand.last_payer == lowest_bit(hand.live):
        raked += f" less the uncalled {hand.last_payment}"
    elif hand.live != hand.funded:
        raked = "each pot that two paid into"
    explanation = f"{rules.rake_percent}% of {raked}, rounded down"
    if rules.rake_cap is not None:
        explanation += f", at most {rules.rake_cap}"
    return explanation
