"""`golf odds`: how often each score, or each kind of hand, is dealt."""

from collections import Counter
from collections.abc import Iterator
from math import comb, prod
from typing import Any, Unpack

from ...inputs.validators import one_of_words
from ...layout import DEALT, FREQUENCY_COLUMNS, Column, Layout
from ...report import Row, frequency_rows
from ...runs.work import DirectRows, Work, command, new_report
from ..rules.keywords import RuleKeywords
from ..rules.positions import multisets
from ..rules.scoring import KINDS, hand_kind, score_table
from ..rules.settings import SLOTS, Rules, RulesSource


@command
def odds(
    *, by: str = "score", rules: RulesSource = None, **_settings: Unpack[RuleKeywords]
) -> Work:
    """Report the exact odds of each dealt score, the lowest first, or of each kind of hand."""
    rules = Rules.load(rules)
    by = one_of_words("score", "kind").read("by", by)
    copies = rules.rank_counts(players=2)  # so `decks = auto` means one deck

    @DirectRows
    def produce() -> Iterator[Row]:
        hands: Counter[Any] = Counter()
        every_hand = multisets(SLOTS, len(copies)).tolist()
        for ranks, score in zip(every_hand, score_table(rules).tolist()):
            outcome = score if by == "score" else hand_kind(ranks)
            hands[outcome] += prod(comb(copies[rank], ranks.count(rank)) for rank in set(ranks))
        possible = [outcome for outcome in hands if hands[outcome]]  # some need too many jokers
        outcomes = sorted(possible) if by == "score" else KINDS.values()
        counted = [({by: outcome}, hands[outcome]) for outcome in outcomes]
        return frequency_rows(counted, is_ranked=by == "score")  # the kinds overlap in score

    layout = Layout(
        Column(by, "outcome"), FREQUENCY_COLUMNS, chart="probability", chart_title=DEALT
    )
    return Work(new_report("odds", layout, rules, by=by), produce)
