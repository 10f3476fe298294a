"""`check`: referee a log of hands."""

from ...files import FilePath
from ...game.check_report import LogChecks, checking_work
from ...runs.work import Command, Work
from ..logs.referee import LEDGER_RULES, referee
from ..rules.settings import Rules, RulesSource
from ..rules.state import has_unseen_cards

_CHECKS = LogChecks(referee, "scores", LEDGER_RULES, has_unseen_cards)


@Command
def check(file: FilePath, *, encoding: str | None = None, rules: RulesSource = None) -> Work:
    """Return a row for each hand of a log that breaks the rules, with its first fault.

    `rules` apply to the hands that do not name their own.
    """
    return checking_work(file, _CHECKS, Rules.load(rules), encoding)
