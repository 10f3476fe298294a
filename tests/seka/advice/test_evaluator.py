"""Opponents that are asked during the search."""

import gc
import tracemalloc
from itertools import combinations

import pytest
from advice_tools import (
    OWN,
    SMALL,
    TWENTY_CARDS,
    TWIN,
    by_move,
    likes_hearts,
    plainly,
    watcher,
)

from cardodds import InputError, seka
from cardodds.seka.rules.scoring import ranking_of
from helpers import near
from twins import seka_advice as twin


@pytest.mark.slow
def test_a_function_that_reads_its_cards():
    """It is sampled, once it turns out to play hands of one class apart."""
    rules = seka.Rules(**TWENTY_CARDS)
    rest = [name for name in ranking_of(rules).deck.names if name not in OWN]
    weighted = [
        (seka.State.of([OWN, cards], rules=rules).after("look"), 1)
        for cards in combinations(rest, 3)
    ]
    expected = twin.values(weighted, [None, plainly(likes_hearts)])
    for move, row in by_move(
        seka.advise(OWN, against=likes_hearts, rules=rules, samples=1500, **TWIN)
    ).items():
        assert row["method"] == "sample" and near(row, "value", expected[move]), row


def test_a_search_keeps_no_memory():
    seka.advise("AhKh7d", history="bet", against="caller")  # compiling while tracing is very slow
    gc.disable()
    tracemalloc.start()
    try:
        seka.advise("AhKh7d", history="bet", against=watcher, rules=seka.Rules(**SMALL))
        largest = max(trace.size for trace in tracemalloc.take_snapshot().traces)
    finally:
        tracemalloc.stop()
        gc.enable()
    assert largest < 4e6


def test_a_fault_in_a_function_is_reported():
    def fails_late(view):
        return "stay" if len(view.history) < 3 else 1 / 0

    with pytest.raises(InputError, match="ZeroDivisionError"):
        seka.advise("AhKh7d", history="bet", against=fails_late)
