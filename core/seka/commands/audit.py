"""`audit`: test a log's shuffle, and its players for peeking."""

from typing import Unpack

from ...files import FilePath
from ...game.audit import LATER_PEEKING, audit_work
from ...runs.work import Work, command
from ..logs.audit import observe_hand
from ..rules.keywords import RuleKeywords
from ..rules.settings import Rules, RulesSource

_PEEKING_TESTS = ["peeking", LATER_PEEKING]


@command
def audit(
    file: FilePath,
    *,
    encoding: str | None = None,
    rules: RulesSource = None,
    **_settings: Unpack[RuleKeywords],
) -> Work:
    """Return a row for each test of the shuffle or of a player, with its verdict.

    `rules` apply to the hands that do not name their own.
    """
    return audit_work(file, observe_hand, _PEEKING_TESTS, Rules.load(rules), encoding)
