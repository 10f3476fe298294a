"""The recommendation of `advise` and of the coach, and the runner-up that it names."""

import pytest

from cardodds import seka


@pytest.mark.parametrize(
    ("cards", "history", "start", "runner_up"),
    [
        ("31", "", "Bet ", "bet "),
        ("trips 33", "bet=10", "", "raise to|call"),
        ("31", "bet=100", "Call. ", "Your hand is too good to fold."),
        ("21", "", "Bet ", "bet "),
        ("21", "bet=100", "Call", "fold"),
        ("11", "", "", "fold"),
        ("9", "bet=100", "", "fold"),
    ],
)
def test_the_runner_up_is_a_move_that_somebody_might_make(cards, history, start, runner_up):
    answer = seka.advise(cards, history=history, against="random", threads=1).answer
    assert answer.startswith(start)
    assert any(words in answer[3:] for words in runner_up.split("|")), answer
    if runner_up != "fold":
        assert "fold" not in answer.replace("too good to fold", "")
