"""`check`: referee a log of hands."""

from ...errors import InputError
from ...files import FilePath
from ...game.checking import Record, check_ending, checking_work, list_at, states_after
from ...runs.work import Command, Work
from ..rules.scoring import read_ranks
from ..rules.settings import Rules, RulesSource
from ..rules.state import State


@Command
def check(file: FilePath, *, encoding: str | None = None, rules: RulesSource = None) -> Work:
    """A row for each hand of a log that breaks the rules, with its first fault."""
    return checking_work(file, referee, Rules.load(rules), encoding, "scores")


def referee(record: Record, rules: Rules) -> list[State]:
    """The state before each of a record's turns, and the last."""
    dealt, moves, top = list_at(record, "dealt"), list_at(record, "moves"), record.get("top")
    if top is None:
        raise InputError("top, the first discard, is missing")
    states = [State.of(dealt, top, forgot=record.get("forgot"), totals=record.get("totals"), rules=rules)]
    states += states_after(states[0], moves)
    if len(str(top)) > 1:  # a State knows only ranks, so with suits a card could be both dealt and drawn
        drawn = [move["drawn"] for move in moves if move.get("drawn")]
        read_ranks([*dealt, top, *drawn[: len(states[0].stock)]], rules.copies(len(dealt)))
    check_ending(record, states[-1], "scores")
    return states
