"""Ranges that list hands and patterns, against brute force."""

import re
import tracemalloc
from fractions import Fraction
from itertools import combinations, permutations
from math import prod

import pytest
from generated import scoring_rules
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from cardodds import InputError, seka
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
    "hands",
    [
        "AhKh7d range=As9s9d,Qxxsxx:0.5,27+",
        "AhKh7d,RANGE=as 9s 9d, qx xs ??:0.5, 27+",
        ["Тч Кч 7б", "range=[Тп 9п 9б],[Дх хп хх]:0.5,27+"],
    ],
)
def test_ways_to_write_one_range(hands):
    assert [row["hand"] for row in seka.equity(hands).rows] == [
        "Ah Kh 7d",
        "range=As9s9d,Qxxsxx:0.5,27+",
    ]


def test_the_prefix_changes_no_seeded_result_and_a_space_ends_the_range():
    one, other = (
        [
            row["equity"]
            for row in seka.equity(
                f"{prefix}21+,15-20:0.5 AhKh7d", method="sample", samples=999, seed=1
            ).rows
        ]
        for prefix in ("", "range=")
    )
    assert one == other and len(one) == 2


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


@pytest.mark.parametrize(
    ("text", "players", "is_noted"),
    [
        ("As9s9d,QsJs8s", 3, True),
        ("AsKs9d,21+", 3, True),
        ("As 9s 9d, Qs Js 8s", 3, True),
        ("As,9s,9d Qs,Js,8s", 3, False),
        ("21+,trips", 2, False),
        ("range=As9s9d,QsJs8s", 2, False),
    ],
)
def test_hands_joined_by_commas_are_players_with_a_note(text, players, is_noted):
    report = seka.equity(["AhKh7d", text])
    assert (len(report.rows), any("range=" in note for note in report.notes)) == (players, is_noted)


def test_the_value_of_a_call_says_that_replayed_ties_count_as_splits():
    replays = seka.Rules(ties="replay")
    call = {"pot": 60, "to_call": 20}
    assert seka.equity("AhKh7d", rules=replays).notes == []
    assert "split" not in str(seka.equity("AhKh7d", **call).notes)
    assert "count a tie as a split" in str(seka.equity("AhKh7d", rules=replays, **call).notes)


def test_a_chart_against_a_listed_range_tells_suits_apart():
    rules, villain = seka.Rules(lowest="T", joker=None), "range=AhKhQh,JsJdTc"
    chart = {row["hand"]: row["equity"] for row in seka.equity(villain, all=True, rules=rules).rows}
    assert len(chart) == 1140 - 2 * 9 - 14 * 9  # less the hands that block both
    assert (chart["Kd Qd Jd"], chart["Kh Qh Jh"]) == (0, 1)


def test_a_chart_keeps_no_plan_for_later():
    tracemalloc.start()
    seka.equity.prepare(all=True, samples=1000, rules=seka.Rules(lowest=2))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 100e6
