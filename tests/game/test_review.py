"""Verdicts and summaries, whatever the game."""

import pytest

from cardodds import Report
from cardodds.game.review import ROWS_SHOWN, GradedDecision, GradedHand, VerdictScale, review_rows


def test_a_cost_within_its_error_is_no_mistake():
    scale = VerdictScale("points", 0.5, 2)
    verdicts = [
        scale.verdict(*pair)
        for pair in [(0, 0), (3, 2), (0.4, 0.1), (1, 0.1), (3, 1), (3, 0.1), (0, 1)]
    ]
    assert verdicts == ["best", "unclear", "slight", "mistake", "mistake", "blunder", "unclear"]


@pytest.mark.parametrize(("mistakes", "notes"), [(ROWS_SHOWN, 0), (ROWS_SHOWN + 1, 1)])
def test_a_note_comes_only_when_the_table_leaves_mistakes_out(mistakes, notes):
    best = GradedDecision(1, "draw", "draw", 0.0, 0.0, "best", "")
    mistake = best._replace(cost=1.0, verdict="mistake")
    hands = [({}, GradedHand([best, mistake]))] * mistakes
    report = Report((), {})
    assert len(list(review_rows(hands, report))) == 2 * mistakes
    assert len(report.notes) == notes
