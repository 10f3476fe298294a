"""Replaying a logged hand of Golf to find its first fault, and following a match's totals."""

from ...errors import brief_repr
from ...game.checking import (
    LoggedHand,
    Record,
    SeatFigures,
    check_players,
    required_list,
    states_after,
    unfinished_fault,
    wrong_seats,
)
from ...game.faults import Fault, faults_of_kind
from ...game.hand_order import hand_order
from ...game.ledger import Balances, LedgerRules
from ...inputs.cards import JOKER_RANK
from ..rules.scoring import read_ranks
from ..rules.settings import Rules, match_is_over
from ..rules.state import State, known_scores


def referee(record: Record, rules: Rules) -> list[State]:
    """Return the state before each turn of a finished hand and the last, or raise its fault."""
    states = replay_record(record, rules)
    last = states[-1]
    if last.seat:
        raise unfinished_fault(last.seat)
    _check_scores(record, last)
    check_players(record, last.players)
    return states


def replay_record(record: Record, rules: Rules) -> list[State]:
    """Return the states of a hand that need not be over."""
    first = first_state(record, rules)
    moves = required_list(record, "moves")
    states = [first, *states_after(first, moves)]

    # A State knows only ranks, so it cannot see that one suited card was both dealt and drawn.
    may_have_suits = len(str(record["top"])) > 1 or first.pile == JOKER_RANK
    if may_have_suits:
        drawn = [move["drawn"] for move in moves if move.get("drawn")]
        drawn_before_reshuffle = drawn[: rules.stock(first.players)]
        cards = [*record["dealt"], record["top"], *drawn_before_reshuffle]
        with faults_of_kind("cards"):
            read_ranks(cards, rules, first.players)
    return states


def first_state(record: Record, rules: Rules) -> State:
    """Return the state before a record's first turn."""
    dealt = required_list(record, "dealt")
    top = record.get("top")
    if top is None:
        raise Fault("top, the first discard, is missing")
    with faults_of_kind("cards"):
        return State.of(
            dealt, top, forgot=record.get("forgot"), totals=record.get("totals"), rules=rules
        )


def _check_scores(record: Record, last: State) -> None:
    scores = known_scores(last)
    if wrong := wrong_seats(record, "scores", scores):
        seat = wrong[0]
        logged = brief_repr(record["scores"][seat])
        raise Fault(
            f"scores: seat {seat + 1}'s should be {scores[seat]}, not {logged}, "
            f"for its final cards are {' '.join(last.cards[seat])}",
            "score",
        )


def _number_in_match(record: Record) -> int | None:
    """Return which hand of its match a record is, counted from 1, if that is known."""
    if record.get("match") is None:
        return None
    order = hand_order(record.get("hand"))
    return order.number if order else None


def _totals_of(hand: LoggedHand) -> Balances | None:
    """Return a hand's starting totals and scores, or None if it is not part of a match."""
    last = hand.states[-1]
    totals = last.start.totals
    if not totals and hand.record.get("match") is None:
        return None
    if not totals and _number_in_match(hand.record) == 1:
        totals = [0] * last.players
    return Balances(totals or None, known_scores(last))


def _fault_if_match_was_over(hand: LoggedHand, totals: SeatFigures) -> Fault | None:
    known_totals = [total for total in totals if total is not None]
    if not known_totals:
        return None
    rules = hand.rules
    number = _number_in_match(hand.record)
    if rules.holes and number and number > rules.holes:
        message = f"the match ended after {rules.holes} hands, and this is hand {number}"
        return Fault(message, "totals")
    if match_is_over(rules, 0, max(known_totals)):
        message = f"a total of {max(known_totals)} has already ended a match to {rules.target}"
        return Fault(message, "totals")
    return None


LEDGER_RULES = LedgerRules("match", "totals", _totals_of, _fault_if_match_was_over)
