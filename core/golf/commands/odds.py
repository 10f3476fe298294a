"""`odds`: how often each score is dealt."""

from collections import Counter
from collections.abc import Iterator
from math import comb, prod
from typing import Any

from ...inputs.validators import one_of_words
from ...layout import FREQUENCY_COLUMNS, Column, Layout
from ...report import Row, frequency_rows
from ...runs.work import Command, DirectRows, Work, new_report
from ..rules.positions import multisets
from ..rules.scoring import KINDS, hand_kind, score_table
from ..rules.settings import SLOTS, Rules, RulesSource


@Command
def odds(*, by: str = "score", rules: RulesSource = None) -> Work:
    """The exact odds of each dealt score, lowest first, or of each kind of hand."""
    rules, by = Rules.load(rules), one_of_words("score", "kind").read("by", by)

    @DirectRows
    def produce() -> Iterator[Row]:
        ways: Counter[Any] = Counter()
        for hand, points in zip(multisets(SLOTS).tolist(), score_table(rules).tolist()):
            suits = prod(comb(rules.copies(2), held) for held in Counter(hand).values())
            ways[points if by == "score" else hand_kind(hand)] += suits
        order = sorted(ways) if by == "score" else KINDS.values()
        return frequency_rows([({by: key}, ways[key]) for key in order])

    layout = Layout(Column(by, "outcome"), FREQUENCY_COLUMNS, chart="probability")
    return Work(new_report("odds", layout, rules, by=by), produce)
