"""`audit`: test a log's shuffle, and its players for peeking."""

from ...files import FilePath
from ...game.audit import audit_work
from ...runs.work import Command, Work
from ..logs.audit import observe_hand
from ..rules.settings import Rules, RulesSource

_PEEKING_TESTS = ["peeking", "peeking-stock"]


@Command
def audit(file: FilePath, *, encoding: str | None = None, rules: RulesSource = None) -> Work:
    """Return a row for each test of the shuffle or of a player, with its verdict.

    `rules` apply to the hands that do not name their own.
    """
    return audit_work(file, observe_hand, _PEEKING_TESTS, Rules.load(rules), encoding)
