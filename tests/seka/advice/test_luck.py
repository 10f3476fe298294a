"""The luck of a deal."""

import numpy as np
import pytest

from cardodds import seka
from cardodds.seka.advice.luck import luck as luck_of
from cardodds.seka.rules.position import Position
from cardodds.seka.rules.scoring import ranking_of
from cardodds.seka.rules.stacks import read_stacks
from helpers import read_log

SMALL = seka.Rules(max_bet=40, rounds=2)


def test_luck_averages_nothing_and_explains_part_of_the_net(tmp_path):
    seka.simulate("odds", hands=3000, seed=1, log=tmp_path / "hands.jsonl", rules=SMALL)
    hands, deck = read_log(tmp_path / "hands.jsonl"), ranking_of(SMALL).deck
    held = [deck.number_of(deck.read_hand(hand["dealt"][1])) for hand in hands]
    luck = np.array([luck_of("odds", Position.start(SMALL, 2), 1, cards, 1) for cards in held])
    net = np.array([hand["net"][1] for hand in hands])
    assert abs(luck.mean()) < 1 and np.polyfit(luck, net, 1)[0] == pytest.approx(1, abs=0.1)
    [summary] = seka.review(tmp_path / "hands.jsonl", seat=2, hands=9, against="odds").details[
        "Summary"
    ]
    assert (summary["net"], summary["luck"]) == (net[:9].sum(), round(luck[:9].sum()))


@pytest.mark.parametrize(("stack", "most"), [(20, 40), ("35,200,200", 70), (5, 10)])
def test_cards_are_worth_no_more_than_the_stacks_let_them_win(stack, most):
    stacks = read_stacks(stack, 3, SMALL.ante)
    deck = ranking_of(SMALL).deck
    aces = deck.number_of(deck.read_hand("AhAdAs"))
    assert 0.4 * most < luck_of("odds", Position.start(SMALL, 3, stacks), 0, aces, 1) < most + 2


def test_a_review_measures_luck_with_the_stacks_of_the_hand():
    table = {"players": 3, "stack": 20, "against": "odds"}
    report = seka.review("AhAdAs", seat=1, history="bet call call", **table)
    assert 20 < report.details["Summary"][0]["luck"] <= 40
