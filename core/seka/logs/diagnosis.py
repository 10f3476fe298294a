"""Telling the cause of a fault in a logged hand, and not only its symptom."""

from ...errors import InputError, brief_repr
from ...game.checking import Record, wrong_seats
from ...game.faults import Fault
from ..rules import betting
from ..rules.moves import OPEN, RAISE
from ..rules.seats import lowest_bit, seat_names, several_bits
from ..rules.state import State, is_undecided, position_of


def diagnose(state: State, error: InputError) -> InputError:
    """A move that cannot be made, or is not there, may show that the server missed something earlier."""
    _, stakes, hand, steps = position_of(state)
    if hand.invited:
        tied = " and ".join(seat_names(hand.winners))
        told = f"seats {tied} tied, and seat {hand.seat + 1}'s join or decline is missing or wrong"
        return Fault(f"{told}: {error}", "replay")
    asks = [step for step in steps if step.replay == hand.replay and step.move in (OPEN, RAISE)]
    opens = [place for place, step in enumerate(asks) if step.move == OPEN]
    is_a_slip = isinstance(error, Fault) and error.kind in ("amount", "format")
    if opens and not (state.is_over or is_a_slip or betting.open_stands(hand, stakes)):
        opener, raiser = asks[opens[-1]].seat + 1, asks[opens[-1] + 1].seat + 1
        return Fault.of(
            error, "move", f"seat {raiser}'s raise cancelled seat {opener}'s open, and "
        )
    return error


def check_payout(record: Record, last: State) -> None:
    """A wrong rake makes the winners' nets wrong too, so it is looked for first."""
    hand, right = position_of(last).hand, position_of(last).net
    wrong = wrong_seats(record, "net", [None] * hand.players if is_undecided(last) else right)
    if is_undecided(last):
        return
    if record.get("rake") not in (None, hand.rake):
        raise Fault(
            f"the rake should be {hand.rake}, not {brief_repr(record['rake'])}: {_rake_in_words(last)}",
            "rake",
        )
    if not wrong:
        return
    if all(hand.won[seat] and type(record["net"][seat]) in (int, float) for seat in wrong):
        kept = -sum(record["net"])
        if kept >= 0 and kept != hand.rake:
            raise Fault(
                f"the rake should be {hand.rake}, and the nets leave {kept}: {_rake_in_words(last)}",
                "rake",
            )
    told = f"seat {wrong[0] + 1}'s should be {right[wrong[0]]}, not {brief_repr(record['net'][wrong[0]])}"
    raise Fault(f"net: {told}", "net")


def _rake_in_words(last: State) -> str:
    rules, hand = last.rules, position_of(last).hand
    if not rules.rake_percent:
        return "these rules have none"
    pots = f"the pot of {sum(hand.paid)}"
    if not several_bits(hand.live) and hand.last_payer == lowest_bit(hand.live):
        pots += f" less the uncalled {hand.last_payment}"
    elif hand.live != hand.funded:
        pots = "each pot that two paid into"
    return f"{rules.rake_percent}% of {pots}, rounded down" + f", at most {rules.rake_cap}" * (
        rules.rake_cap is not None
    )
