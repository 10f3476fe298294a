"""`check`: referee a log of hands."""

from ...files import FilePath
from ...game.checking import LogChecks, checking_work
from ...runs.work import Command, Work
from ..logs.referee import carry_totals, referee
from ..rules.settings import Rules, RulesSource
from ..rules.state import has_unseen_cards


@Command
def check(file: FilePath, *, encoding: str | None = None, rules: RulesSource = None) -> Work:
    """A row for each hand of a log that breaks the rules, with its first fault."""
    return checking_work(
        file,
        LogChecks(referee, "scores", "match", "totals", carry_totals, has_unseen_cards),
        Rules.load(rules),
        encoding,
    )
