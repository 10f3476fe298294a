"""`check`: referee a log of hands."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from ...errors import InputError
from ...files import FilePath
from ...game.checking import Checks, LoggedHand, Record, check_players, checking_work, list_at, states_after, unfinished
from ...game.faults import Fault, faults_of
from ...game.following import Ledger
from ...runs.work import Command, Work
from ..rules.settings import Rules, RulesSource
from ..rules.state import State
from .causes import check_payout, with_cause

MOST_RANKINGS = 4096  # that are tried for the unseen cards of one hand; enough for a dozen winners


@Command
def check(file: FilePath, *, encoding: str | None = None, rules: RulesSource = None) -> Work:
    """A row for each hand of a log that breaks the rules, with its first fault."""
    return checking_work(file, Checks(_quick_referee, "net", "session", "stacks", _follow), Rules.load(rules), encoding)


def referee(record: Record, rules: Rules) -> list[State]:
    """The state before each of a record's moves, those of its replays included, and the last."""
    return played(record, rules, partial(_check_last_state, record))


def _quick_referee(record: Record, rules: Rules) -> list[State]:
    """Only the last state. A faulty hand is played again by `referee`, which says where the fault is."""
    state, moves = first_state(record, rules), [move for deal in deals_of(record) for move in list_at(deal, "moves")]
    with suppress(InputError):
        if {dict}.issuperset(map(type, moves)) and not (last := state._after_all(moves))._is_undecided:
            _check_last_state(record, last)
            return [last]
    return referee(record, rules)


def deals_of(record: Record) -> list[Record]:
    return [record] if record.get("replays") is None else [record, *list_at(record, "replays")]


def first_state(record: Record, rules: Rules) -> State:
    dealt, *replays = [list_at(deal, "dealt") for deal in deals_of(record)]
    stacks = None if record.get("stacks") is None else list_at(record, "stacks")
    if stacks is not None and len(stacks) != len(dealt):
        raise Fault(f"stacks must give the chips of each of {len(dealt)} seats, and gives {len(stacks)}", "stacks")
    with faults_of("cards"):
        return State.of(dealt, replays=replays, stacks=stacks, rules=rules)


def played(record: Record, rules: Rules, check_last: Callable[[State], None] = lambda last: None) -> list[State]:
    """The states of a hand that need not be over. Unseen hands are ranked in whichever way the log bears out."""
    deals, faults = deals_of(record), list[InputError]()

    def played_on(states: list[State], number: int) -> list[State]:
        if number == len(deals):
            check_last(states[-1])
            return states
        place = f"replay {number}, " if number else ""
        *earlier, last = states + states_after(states[-1], list_at(deals[number], "moves"), place, with_cause)
        for levels in _rankings(last, deals):
            try:
                return played_on([*earlier, last._decided(levels) if levels else last], number + 1)
            except InputError as fault:
                faults.append(fault)
            if len(faults) > MOST_RANKINGS:
                break
        raise faults[0]

    return played_on([first_state(record, rules)], 0)


def _rankings(last: State, deals: list[Record]) -> Iterator[list[int] | None]:
    """The levels that may fit what the log tells after a showdown with cards that are xx, or else just None."""
    hand, strengths, net = last._position.hand, last._strengths, deals[0].get("net")
    if last._is_undecided and hand.replay + 1 < len(deals):
        has_side_pots = hand.live != hand.funded
        return strengths.tied(_tied_seats(deals[hand.replay + 1])).rankings(hand, 0, hand.live * has_side_pots)
    if last._is_undecided and type(net) is list:
        winners = sum(1 << seat for seat, (got, had) in enumerate(zip(net, last._position.net)) if got != had)
        return strengths.rankings(hand, winners, 0)
    return iter([None])


def _tied_seats(replay: Record) -> int:
    """Those who have cards in a replay without having joined it."""
    joined = [
        move.get("seat") for move in list_at(replay, "moves") if type(move) is dict and move.get("move") == "join"
    ]
    if None in joined:
        raise Fault("after a tie with cards that are xx, each join needs its seat", "replay")
    return sum(1 << seat for seat, cards in enumerate(replay["dealt"]) if cards and seat + 1 not in joined)


def _check_last_state(record: Record, last: State) -> None:
    if last.seat:
        raise with_cause(last, unfinished(last.seat))
    if record.get("replays"):
        _check_replays(record["replays"], last.record.get("replays", []))
    check_payout(record, last)
    check_players(record, last._position.hand.players)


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


def _follow(hand: LoggedHand, ledger: Ledger) -> None:
    last = hand.states[-1]
    if last._stacks and not last._is_undecided:
        ledger.carry(hand.record, last._stacks, last.result)
