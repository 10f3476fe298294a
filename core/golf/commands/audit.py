"""`audit`: test a log's shuffle, and its players for peeking."""

from ...files import FilePath
from ...game.audit import audit_work
from ...runs.work import Command, Work
from ..logs.audit import observe_hand
from ..rules.settings import Rules, RulesSource


@Command
def audit(file: FilePath, *, encoding: str | None = None, rules: RulesSource = None) -> Work:
    """A row for each test of the shuffle or of a player, with its verdict."""
    return audit_work(file, observe_hand, ["peeking", "peeking-stock"], Rules.load(rules), encoding)
