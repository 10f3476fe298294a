"""`check`: referee a log of hands."""

from contextlib import suppress

from ...errors import InputError
from ...files import FilePath
from ...game.checking import Record, check_ending, check_figure, checking_work, list_at, states_after
from ...runs.work import Command, Work
from ..rules.settings import Rules, RulesSource
from ..rules.state import State


@Command
def check(file: FilePath, *, encoding: str | None = None, rules: RulesSource = None) -> Work:
    """A row for each hand of a log that breaks the rules, with its first fault."""
    return checking_work(file, _quick_referee, Rules.load(rules), encoding, "net")


def referee(record: Record, rules: Rules) -> list[State]:
    """The state before each of a record's moves, those of its replays included, and the last."""
    states = [_first_state(record, rules)]
    for number, deal in enumerate(_deals(record)):
        states += states_after(states[-1], list_at(deal, "moves"), f"replay {number}, " if number else "")
    _check_last_state(record, states[-1])
    return states


def _quick_referee(record: Record, rules: Rules) -> list[State]:
    """Only the last state. A faulty hand is played again by `referee`, which says where the fault is."""
    state, moves = _first_state(record, rules), [move for deal in _deals(record) for move in list_at(deal, "moves")]
    with suppress(InputError):
        if {dict}.issuperset(map(type, moves)):
            _check_last_state(record, last := state._after_all(moves))
            return [last]
    return referee(record, rules)


def _deals(record: Record) -> list[Record]:
    return [record] if record.get("replays") is None else [record, *list_at(record, "replays")]


def _first_state(record: Record, rules: Rules) -> State:
    dealt, *replays = [list_at(deal, "dealt") for deal in _deals(record)]
    stacks = None if record.get("stacks") is None else list_at(record, "stacks")
    if stacks is not None and len(stacks) != len(dealt):
        raise InputError(f"stacks must give the chips of each of {len(dealt)} seats, and gives {len(stacks)}")
    return State.of(dealt, replays=replays, stacks=stacks, rules=rules)


def _check_last_state(record: Record, last: State) -> None:
    if record.get("replays") and last.is_over:
        _check_replays(record["replays"], last.record.get("replays", []))
    check_ending(record, last, "net")
    if "rake" in record:
        check_figure(record, "rake", -sum(last.result))


def _check_replays(logged: list[Record], played: list[Record]) -> None:
    """Each must have happened, with its own moves and with cards for those who were in it."""
    if len(logged) != len(played):
        raise InputError(f"the hand has {len(played)} replays, not {len(logged)}")
    for number, (theirs, ours) in enumerate(zip(logged, played), 1):
        if (moves := sum(move["move"] != "look" for move in theirs["moves"])) != len(ours["moves"]):
            raise InputError(f"replay {number} has {len(ours['moves'])} moves, with joins and declines, not {moves}")
        for seat, (cards, held) in enumerate(zip(theirs["dealt"], ours["dealt"]), 1):
            if cards and not held:
                raise InputError(f"replay {number} deals to seat {seat}, which is out")
