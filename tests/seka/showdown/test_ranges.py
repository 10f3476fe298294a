"""The terms, weights and patterns of a range, against brute force."""

import re
from fractions import Fraction
from itertools import combinations, permutations
from math import prod

import pytest
from generated import scoring_rules
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from cardodds import InputError, seka
from cardodds.seka.rules.scoring import KINDS
from helpers import near, twin_rules
from twins import seka as twin

FIGURES = ("win", "tie", "equity")


def listed(text, rules, live):
    """{hand: weight} of the hands among the cards `live`."""
    hands, weights = [frozenset(cards) for cards in combinations(live, 3)], {}
    for part in text.removeprefix("range=").split(","):
        term, _, weight = part.partition(":")
        if re.fullmatch("([2-9TJQKAx][cdhsx]){3}", term):
            pattern = term.replace("x", ".")
            chosen = [
                hand
                for hand in hands
                if any(re.fullmatch(pattern, "".join(each)) for each in permutations(hand))
            ]
        else:
            chosen = twin.in_range(term, rules).keys() & hands
        weights |= dict.fromkeys(chosen, Fraction(weight or 1))
    return {hand: weight for hand, weight in weights.items() if weight}


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_is_a_term_of_a_range(kind):
    for text in (kind, f"trips,{kind}:0.5", f"{kind.upper()},trips"):
        assert [row["hand"] for row in seka.equity(["9h8h7d", text]).rows] == [
            "9h 8h 7d",
            text.lower(),
        ]


@pytest.mark.parametrize(
    "text", ["21+,15-20:0,5", "21+,15-20:0,25", "15-20:1,000", "15+,22:0,25", "15-20,21+:1,25"]
)
def test_a_comma_in_a_weight_is_not_taken_for_another_term(text):
    with pytest.raises(InputError, match=f"the weight {text.partition(':')[2]} has a comma"):
        seka.equity(["AhKh7d", text])


def test_a_whole_weight_may_be_followed_by_points():
    assert seka.equity(["AhKh7d", "21+,22:0,20:2,19"]).rows[1]["hand"] == "21+,22:0,20:2,19"


@pytest.mark.slow
@settings(max_examples=15)
@given(scoring_rules(lowest="7776"), st.integers(2, 4), st.randoms(use_true_random=True))
def test_exact_and_sampled_agree_with_brute_force(rules, players, random):
    theirs = twin_rules(rules)
    deck = random.sample(twin.deck(theirs), rules.deck_size)
    live, dead = deck[: 3 * players + 3], deck[3 * players + 3 :]

    def term():
        cards = [
            random.choice([card, card[0] + "x", "x" + card[1], "x" + card[1], "xx"])
            for card in random.sample(live, 3)
        ]
        name = random.choice(["".join(cards)] * 4 + ["".join(random.sample(live, 3)), "20+"])
        return name + random.choice(["", "", ":0.5", ":0.000001", ":999.999999", ":0"])

    hands = [
        "range=" + ",".join(term() for _ in range(random.randint(1, 4))) for _ in range(players)
    ]
    hands[-1] = random.choice([hands[-1], "random", live[0] + "xxxx"])
    options = [listed(text.replace("random", "xxxxxx"), theirs, live) for text in hands]
    assume(prod(map(len, options)) < 200_000)
    if (expected := twin.equity(options, dead, theirs)) is None:
        with pytest.raises(InputError, match=r"no deal|holds no hand"):
            seka.equity(hands, dead=dead, rules=rules)
        return
    rows = seka.equity(hands, dead=dead, rules=rules, method="exact", fractions=True).rows
    assert [tuple(row[name] for name in FIGURES) for row in rows] == expected
    if "0.000001" not in "".join(hands):  # beside such weights a sample's error bar is rough
        rows = seka.equity(
            hands, dead=dead, rules=rules, method="sample", samples=20_000, seed=1
        ).rows
        assert all(
            near(row, *pair, 4.5, 2e-3)
            for row, true in zip(rows, expected)
            for pair in zip(FIGURES, true)
        )


def test_a_listed_range_is_not_merged_by_suit():
    """With nothing dead, the first players' hands look alike; to these ranges they are not."""
    hands, live = (
        ["range=9x9x9x", "range=KxKxKx", "range=AhKxxh", "range=9sQxxs:0.333333,AdKdxx"],
        twin.deck({}),
    )
    rows = seka.equity(hands, method="exact", fractions=True, rules=seka.Rules(trips="never")).rows
    expected = twin.equity([listed(text, {}, live) for text in hands], [], {"trips": "never"})
    assert [tuple(row[name] for name in FIGURES) for row in rows] == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("range=", "unknown term ''"),
        ("range=As9s", "'As9s' is 2"),
        ("range=As9s9d8c", "is 4"),
        ("range=AsAs9d", "As appears twice"),
        ("range=As9s2d", "2d is not in the deck"),
        ("range=2xxxxx", "no card of the deck fits 2x"),
        ("range=AKQ", "needs a suit"),
        ("range=As9s9d,tirps", "Did you mean trips"),
        ("range=As9s9d:0", "holds no hand"),
        ("range=6x6xxx", "holds no hand"),
        ("Axxxxx", "starts with range="),
    ],
)
def test_bad_ranges(text, message):
    with pytest.raises(InputError, match=message):
        seka.equity(["AhKh7d", text])
