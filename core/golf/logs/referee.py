"""Replaying a logged hand of Golf, to find its first fault."""

from typing import Any

from ...errors import brief_repr
from ...game import checking
from ...game.checking import LoggedHand, Record, required_list, states_after
from ...game.faults import Fault, faults_of_kind
from ...game.ledger import Ledger
from ..rules.scoring import read_ranks
from ..rules.settings import Rules, match_is_over
from ..rules.state import State, known_scores


def referee(record: Record, rules: Rules) -> list[State]:
    """The state before each of a record's turns, and the last."""
    states = replay_record(record, rules)
    if (last := states[-1]).seat:
        raise checking.unfinished_fault(last.seat)
    for seat in checking.wrong_seats(record, "scores", scores := known_scores(last)):
        told = (
            f"seat {seat + 1}'s should be {scores[seat]}, not {brief_repr(record['scores'][seat])}"
        )
        raise Fault(
            f"scores: {told}, for its final cards are {' '.join(last.cards[seat])}", "score"
        )
    checking.check_players(record, last.players)
    return states


def replay_record(record: Record, rules: Rules) -> list[State]:
    """The states of a hand that need not be over."""
    first, moves = first_state(record, rules), required_list(record, "moves")
    states = [first, *states_after(first, moves)]
    if (
        len(str(record["top"])) > 1
    ):  # a State knows only ranks, so with suits a card could be both dealt and drawn
        drawn = [move["drawn"] for move in moves if move.get("drawn")][: rules.stock(first.players)]
        with faults_of_kind("cards"):
            read_ranks([*record["dealt"], record["top"], *drawn], rules.copies(first.players))
    return states


def first_state(record: Record, rules: Rules) -> State:
    dealt, top = required_list(record, "dealt"), record.get("top")
    if top is None:
        raise Fault("top, the first discard, is missing")
    with faults_of_kind("cards"):
        return State.of(
            dealt, top, forgot=record.get("forgot"), totals=record.get("totals"), rules=rules
        )


def carry_totals(hand: LoggedHand, ledger: Ledger) -> None:
    last, rules = hand.states[-1], hand.rules
    number: Any = hand.record.get("hand") if hand.record.get("match") is not None else None
    given = last.start.totals or ([0] * last.players if number == 1 else None)
    totals = [
        each for each in ledger.carry(hand.record, given, known_scores(last)) if each is not None
    ]
    if totals and rules.holes and type(number) is int and number > rules.holes:
        raise Fault(
            f"the match ended after {rules.holes} hands, and this is hand {number}", "totals"
        )
    if totals and match_is_over(rules, 0, max(totals)):
        raise Fault(
            f"a total of {max(totals)} has already ended a match to {rules.target}", "totals"
        )
