"""`check`: referee a log of hands."""

from typing import Unpack

from ...files import FilePath
from ...game.check_report import LogChecks, checking_work
from ...runs.work import Work, command
from ..logs.referee import LEDGER_RULES, referee
from ..rules.keywords import RuleKeywords
from ..rules.settings import Rules, RulesSource
from ..rules.state import has_unseen_cards

_CHECKS = LogChecks(referee, "scores", LEDGER_RULES, has_unseen_cards)


@command
def check(
    file: FilePath,
    *,
    encoding: str | None = None,
    rules: RulesSource = None,
    **_settings: Unpack[RuleKeywords],
) -> Work:
    """Return a row for each hand of a log that breaks the rules, with its first fault.

    `rules` apply to the hands that do not name their own.
    """
    return checking_work(file, _CHECKS, Rules.load(rules), encoding)
