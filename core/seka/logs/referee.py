"""Replaying a logged hand of Seka, to find its first fault."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from ...errors import InputError
from ...game.checking import (
    LoggedHand,
    Record,
    check_players,
    required_list,
    states_after,
    unfinished_fault,
)
from ...game.faults import Fault, faults_of_kind
from ...game.ledger import Ledger
from ..rules.settings import Rules
from ..rules.state import (
    State,
    after_moves,
    after_showdown,
    is_undecided,
    position_of,
    starting_stacks,
    strengths_of,
)
from .diagnosis import check_payout, diagnose

MAX_RANKINGS = 4096  # that are tried for the unseen cards of one hand; enough for a dozen winners


def referee(record: Record, rules: Rules) -> list[State]:
    """The state before each of a record's moves, those of its replays included, and the last."""
    return replay_record(record, rules, partial(_check_last_state, record))


def quick_referee(record: Record, rules: Rules) -> list[State]:
    """Only the last state. A faulty hand is played again by `referee`, which says where the fault is."""
    state, moves = (
        first_state(record, rules),
        [move for deal in logged_deals(record) for move in required_list(deal, "moves")],
    )
    with suppress(InputError):
        if {dict}.issuperset(map(type, moves)) and not is_undecided(
            last := after_moves(state, moves)
        ):
            _check_last_state(record, last)
            return [last]
    return referee(record, rules)


def logged_deals(record: Record) -> list[Record]:
    return (
        [record] if record.get("replays") is None else [record, *required_list(record, "replays")]
    )


def first_state(record: Record, rules: Rules) -> State:
    dealt, *replays = [required_list(deal, "dealt") for deal in logged_deals(record)]
    stacks = None if record.get("stacks") is None else required_list(record, "stacks")
    if stacks is not None and len(stacks) != len(dealt):
        raise Fault(
            f"stacks must give the chips of each of {len(dealt)} seats, and gives {len(stacks)}",
            "stacks",
        )
    with faults_of_kind("cards"):
        return State.of(dealt, replays=replays, stacks=stacks, rules=rules)


def replay_record(
    record: Record, rules: Rules, check_last: Callable[[State], None] = lambda last: None
) -> list[State]:
    """The states of a hand that need not be over. Unseen hands are ranked in whichever way the log bears out."""
    deals, faults = logged_deals(record), list[InputError]()

    def played_on(states: list[State], number: int) -> list[State]:
        if number == len(deals):
            check_last(states[-1])
            return states
        place = f"replay {number}, " if number else ""
        *earlier, last = states + states_after(
            states[-1], required_list(deals[number], "moves"), place, diagnose
        )
        for levels in _rankings(last, deals):
            try:
                return played_on(
                    [*earlier, after_showdown(last, levels) if levels else last], number + 1
                )
            except InputError as fault:
                faults.append(fault)
            if len(faults) > MAX_RANKINGS:
                break
        raise faults[0]

    return played_on([first_state(record, rules)], 0)


def _rankings(last: State, deals: list[Record]) -> Iterator[list[int] | None]:
    """The levels that may fit what the log tells after a showdown with cards that are xx, or else just None."""
    hand, strengths, net = position_of(last).hand, strengths_of(last), deals[0].get("net")
    if is_undecided(last) and hand.replay + 1 < len(deals):
        has_side_pots = hand.live != hand.funded
        return strengths.tied(_tied_seats(deals[hand.replay + 1])).rankings(
            hand, 0, hand.live * has_side_pots
        )
    if is_undecided(last) and type(net) is list:
        winners = sum(
            1 << seat
            for seat, (got, had) in enumerate(zip(net, position_of(last).net))
            if got != had
        )
        return strengths.rankings(hand, winners, 0)
    return iter([None])


def _tied_seats(replay: Record) -> int:
    """Those who have cards in a replay without having joined it."""
    joined = [
        move.get("seat")
        for move in required_list(replay, "moves")
        if type(move) is dict and move.get("move") == "join"
    ]
    if None in joined:
        raise Fault("after a tie with cards that are xx, each join needs its seat", "replay")
    return sum(
        1 << seat for seat, cards in enumerate(replay["dealt"]) if cards and seat + 1 not in joined
    )


def _check_last_state(record: Record, last: State) -> None:
    if last.seat:
        raise diagnose(last, unfinished_fault(last.seat))
    if record.get("replays"):
        _check_replays(record["replays"], last.record.get("replays", []))
    check_payout(record, last)
    check_players(record, position_of(last).hand.players)


def _check_replays(logged: list[Record], played: list[Record]) -> None:
    """Each must have happened, with its own moves and with cards for those who were in it."""
    if len(logged) != len(played):
        raise Fault(f"the hand has {len(played)} replays, not {len(logged)}", "replay")
    for number, (theirs, ours) in enumerate(zip(logged, played), 1):
        if (moves := sum(move["move"] != "look" for move in theirs["moves"])) != len(ours["moves"]):
            told = f"replay {number} has {len(ours['moves'])} moves, with joins and declines, not {moves}"
            raise Fault(told, "replay")
        for seat, (cards, held) in enumerate(zip(theirs["dealt"], ours["dealt"]), 1):
            if cards and not held:
                raise Fault(f"replay {number} deals to seat {seat}, which is out", "replay")


def carry_stacks(hand: LoggedHand, ledger: Ledger) -> None:
    last = hand.states[-1]
    if starting_stacks(last) and not is_undecided(last):
        ledger.carry(hand.record, starting_stacks(last), last.result)
