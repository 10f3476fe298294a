"""Replaying a logged hand of Seka to find its first fault, and following a session's stacks.

A record is one deal, followed by a further deal in `replays` for each tie that was played again.
Cards may be xx. A showdown of such cards has no known winner, so the referee searches for a
ranking of the unseen hands under which the rest of the record is legal.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from ...errors import InputError, brief_repr
from ...game.checking import (
    LoggedHand,
    Record,
    check_players,
    required_list,
    states_after,
    unfinished_fault,
)
from ...game.faults import Fault, faults_of_kind
from ...game.ledger import Balances, LedgerRules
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

MAX_RANKINGS = 4096  # tried for the unseen cards of one hand; enough for a dozen winners


def referee(record: Record, rules: Rules) -> list[State]:
    """Return the state before each move of a finished hand and the last, or raise its fault.

    The moves of its replays are included.
    """
    return replay_record(record, rules, partial(_check_last_state, record))


def quick_referee(record: Record, rules: Rules) -> list[State]:
    """Judge a hand as `referee` does, but return a list that may hold only the last state.

    It makes no states on the way. A hand that fails, or has a showdown of unseen cards, is played
    again by `referee`, which says where any fault is.
    """
    first = first_state(record, rules)
    moves = [move for deal in logged_deals(record) for move in required_list(deal, "moves")]
    if set(map(type, moves)) <= {dict}:
        with suppress(InputError):
            last = after_moves(first, moves)
            if not is_undecided(last):
                _check_last_state(record, last)
                return [last]
    return referee(record, rules)


def logged_deals(record: Record) -> list[Record]:
    """Return the record itself and then its replays. Each should have `dealt` and `moves`."""
    if record.get("replays") is None:
        return [record]
    return [record, *required_list(record, "replays")]


def first_state(record: Record, rules: Rules) -> State:
    """Return the state before a record's first move. It holds the cards of the replays too."""
    dealt, *replays = [required_list(deal, "dealt") for deal in logged_deals(record)]
    stacks = None if record.get("stacks") is None else required_list(record, "stacks")
    if stacks is not None and len(stacks) != len(dealt):
        raise Fault(
            f"stacks must give the chips of each of {len(dealt)} seats, and gives {len(stacks)}",
            "stacks",
        )
    with faults_of_kind("cards"):
        state = State.of(dealt, replays=replays, stacks=stacks, rules=rules)
    if record.get("rebuys") is not None:
        _check_rebuys(required_list(record, "rebuys"), starting_stacks(state))
    return state


def _check_rebuys(rebuys: list[Any], stacks: Sequence[int] | None) -> None:
    """Raise a fault unless `rebuys` gives each seat some of the chips in its stack, or none."""
    if not all(type(chips) is int and chips >= 0 for chips in rebuys):
        raise Fault(f"rebuys must be whole numbers of chips, from 0, not {brief_repr(rebuys)}")
    if not stacks:
        if any(rebuys):
            raise Fault("a hand with rebuys must give its stacks", "stacks")
        return
    if len(rebuys) != len(stacks):
        raise Fault(
            f"rebuys must give the chips of each of {len(stacks)} seats, and gives {len(rebuys)}",
            "stacks",
        )
    for seat, (bought, stack) in enumerate(zip(rebuys, stacks), 1):
        if bought > stack:
            raise Fault(
                f"stacks: seat {seat} bought {brief_repr(bought)}, but starts with only {stack}; "
                "a stack includes its rebuy",
                "stacks",
            )


def replay_record(
    record: Record, rules: Rules, check_last: Callable[[State], None] = lambda last: None
) -> list[State]:
    """Return the states of a hand that need not be over.

    Rankings of unseen hands are tried depth first, until one makes every later move legal and
    passes `check_last`. If none does, the first fault that was met is raised.
    """
    deals = logged_deals(record)
    faults: list[InputError] = []

    def play_from(deal_index: int, states: list[State]) -> list[State]:
        if deal_index == len(deals):
            check_last(states[-1])
            return states
        prefix = f"replay {deal_index}, " if deal_index else ""
        moves = required_list(deals[deal_index], "moves")
        *earlier, last = states + states_after(states[-1], moves, prefix, diagnose)
        for levels in _candidate_rankings(last, deals):
            try:
                settled = after_showdown(last, levels) if levels else last
                return play_from(deal_index + 1, [*earlier, settled])
            except InputError as fault:
                faults.append(fault)
            if len(faults) > MAX_RANKINGS:
                break
        raise faults[0]

    return play_from(0, [first_state(record, rules)])


def _candidate_rankings(last: State, deals: list[Record]) -> Iterator[list[int] | None]:
    """Return lists of each seat's level that may fit the log, after a showdown of unseen cards.

    A replay shows who tied, and otherwise the nets show who won. Where there is no such showdown,
    or the log shows neither, the one candidate is None.
    """
    if not is_undecided(last):
        return iter([None])
    position = position_of(last)
    hand = position.hand
    strengths = strengths_of(last)

    if hand.replay + 1 < len(deals):
        tied = _tied_seats(deals[hand.replay + 1])
        has_side_pots = hand.live != hand.funded
        possible_winners = hand.live if has_side_pots else 0
        return strengths.tied(tied).rankings(hand, 0, possible_winners)

    logged_net = deals[0].get("net")
    if type(logged_net) is not list:
        return iter([None])
    winners = 0
    for seat, (logged, before_payout) in enumerate(zip(logged_net, position.net)):
        if logged != before_payout:
            winners |= 1 << seat
    return strengths.rankings(hand, winners, 0)


def _tied_seats(replay: Record) -> int:
    """Return the mask of the seats that have cards in a replay without having joined it."""
    joined = [
        move.get("seat")
        for move in required_list(replay, "moves")
        if type(move) is dict and move.get("move") == "join"
    ]
    if None in joined:
        raise Fault("after a tie with cards that are xx, each join needs its seat", "replay")
    tied = 0
    for seat, cards in enumerate(replay["dealt"]):
        if cards and seat + 1 not in joined:
            tied |= 1 << seat
    return tied


def _check_last_state(record: Record, last: State) -> None:
    """Raise a fault unless the hand is over, and the rest of the record agrees with its end."""
    if last.seat:
        raise diagnose(last, unfinished_fault(last.seat))
    if record.get("replays"):
        _check_replays(record["replays"], last.record.get("replays", []))
    check_payout(record, last)
    check_players(record, position_of(last).hand.players)


def _check_replays(logged_replays: list[Record], played_replays: list[Record]) -> None:
    """Check that each logged replay happened, with its own moves and only its players' cards."""
    if len(logged_replays) != len(played_replays):
        message = f"the hand has {len(played_replays)} replays, not {len(logged_replays)}"
        raise Fault(message, "replay")
    for number, (logged, played) in enumerate(zip(logged_replays, played_replays), 1):
        logged_moves = [move for move in logged["moves"] if move["move"] != "look"]
        if len(logged_moves) != len(played["moves"]):
            raise Fault(
                f"replay {number} has {len(played['moves'])} moves, with joins and declines, "
                f"not {len(logged_moves)}",
                "replay",
            )
        for seat, (logged_cards, cards) in enumerate(zip(logged["dealt"], played["dealt"]), 1):
            if logged_cards and not cards:
                raise Fault(f"replay {number} deals to seat {seat}, which is out", "replay")


def _stacks_of(hand: LoggedHand) -> Balances | None:
    """Return a hand's starting stacks, nets and rebuys, or None if its chips are unlimited."""
    last = hand.states[-1]
    stacks = starting_stacks(last)
    if not stacks:
        return None
    nets = [None] * len(stacks) if is_undecided(last) else last.result
    return Balances(stacks, nets, hand.record.get("rebuys"))


LEDGER_RULES = LedgerRules("session", "stacks", _stacks_of, purchase_key="rebuys")
