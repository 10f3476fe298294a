"""`odds`: how often each holding is dealt."""

from collections import Counter
from collections.abc import Iterator
from typing import Unpack

from ...errors import InputError
from ...inputs.values import Count, choice
from ...layout import FREQUENCIES, Layout
from ...report import Row, frequency_rows
from ...runs.work import Command, Direct, RunOptions, Work, checked, new_report
from ..rules.scoring import KINDS, ranking_of
from ..rules.settings import Rules, RulesSource
from ..showdown.matchup import METHOD
from .columns import HOLDING, KIND


@Command
def odds(
    *,
    by: str = "points",
    players: int | str | None = None,
    method: str = "auto",
    samples: Count | None = None,
    rules: RulesSource = None,
    **running: Unpack[RunOptions],
) -> Work:
    """The odds of being dealt each holding, best first; with `players`, of its being the best at the table."""
    rules, by, options = Rules.load(rules), choice("points", "kind").read("by", by), checked(running)
    method = METHOD.read("method", method)
    named = HOLDING if by == "points" else (KIND,)
    if players is not None:
        from ..showdown.best_holding import best_holding_odds

        return best_holding_odds(rules, by, named, players, method, samples, options)
    if method == "sample":
        raise InputError("the odds of a dealt hand are always exact; --method sample needs --players")
    holdings = ranking_of(rules).holdings[::-1]

    @Direct
    def produce() -> Iterator[Row]:
        if by == "points":
            return frequency_rows([({"kind": each.kind, "points": each.points}, each.hands) for each in holdings])
        hands: Counter[str] = Counter()
        for each in holdings:
            hands[each.kind] += each.hands
        return frequency_rows([({"kind": kind}, hands[kind]) for kind in KINDS[::-1] if hands[kind]])

    return Work(new_report("odds", Layout(named, FREQUENCIES, chart="probability"), rules, by=by), produce)
