"""Enumeration, the sieve, sampling and brute force all agree."""

from fractions import Fraction
from math import prod

import pytest
from generated import scoring_rules
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from cardodds import InputError, seka
from helpers import near, twin_rules
from twins import seka as twin

KNOWN = {
    2: (0.7842364532, 0.1032019704, Fraction(6787, 8120)),
    3: (0.6065251989, 0.1789125511, Fraction(24743471, 35626500)),
    4: (0.4612795261, 0.2318172557, Fraction(1968463609, 3433716000)),
    6: (0.2492756130, 0.2848749629, Fraction(1243404498859669, 3260725387920000)),
    11: (0.0137291611, 0.2417955413, Fraction(94495437076091347, 863488389764000000)),
}


HANDS = ["random", "21+", "17-20", "trips,22:0.25", "10-11,19+:0.333333,two-suited:2", 1, 2, 3]


def exact(hands, **options):
    rows = seka.equity(hands, method="exact", fractions=True, **options).rows
    return [(row["win"], row["tie"], row["equity"]) for row in rows]


def test_the_known_equities_at_every_table_size():
    rows = seka.equity("Ah Kh 7d", players="2-max", method="exact", fractions=True).rows
    for players, (win, tie, equity) in KNOWN.items():
        table = [row for row in rows if row["players"] == players]
        assert (table[0]["win"], table[0]["tie"]) == pytest.approx((win, tie), abs=1e-10)
        assert (table[0]["equity"], sum(row["equity"] for row in table), len(table)) == (
            equity,
            1,
            players,
        )
    assert exact(["AhKh7d", "21+"])[0][2] == Fraction(419, 1752)


@pytest.mark.slow
@settings(max_examples=25)
@given(
    scoring_rules(lowest="776"),
    st.lists(st.sampled_from(HANDS), min_size=2, max_size=4),
    st.randoms(use_true_random=True),
)
def test_exact_and_sampled_agree_with_brute_force(rules, wanted, random):
    theirs = twin_rules(rules)
    deck = random.sample(twin.deck(theirs), rules.deck_size)
    live = min(14, 3 * len(wanted) + 3)
    dead, unused = deck[live:], deck[:live]
    hands = [
        "".join(unused.pop() for _ in range(each)) + "xx" * (3 - each)
        if each in (1, 2, 3)
        else each
        for each in wanted
    ]
    options = [
        {hand: w for hand, w in twin.in_range(text, theirs).items() if hand.isdisjoint(dead)}
        for text in hands
    ]
    assume(prod(map(len, options)) < 300_000)
    if (expected := twin.equity(options, dead, theirs)) is None:
        for method in ("exact", "sample"):
            with pytest.raises(InputError, match=r"no deal|holds no hand"):
                seka.equity(hands, dead=dead, rules=rules, method=method)
        return
    assert exact(hands, dead=dead, rules=rules) == expected
    for row, chances in zip(
        seka.equity(hands, dead=dead, rules=rules, method="sample", samples=20_000, seed=1).rows,
        expected,
    ):
        assert all(
            near(row, name, chance, 4.5, 5e-4)
            for name, chance in zip(("win", "tie", "equity"), chances)
        )


def test_a_tie_among_losers_is_no_tie_for_the_pot():
    assert exact(["AhAdAs", "KhQh7d", "KsQs7c"]) == [(1, 0, 1), (0, 0, 0), (0, 0, 0)]


@pytest.mark.parametrize("method", ["auto", "sample"])
@pytest.mark.parametrize("hands", [["trips"] * 9, ["33+", "33+"], ["AhAdAs", "33+"], ["30-32"] * 9])
def test_an_impossible_table_is_an_error(hands, method):
    with pytest.raises(InputError, match="no deal"):
        seka.equity(hands, method=method)


def test_auto_samples_what_exact_refuses():
    with pytest.raises(InputError, match="--method sample"):
        seka.equity.prepare(["15+"] * 6, method="exact")
    assert {row["method"] for row in seka.equity(["15+"] * 6, samples=1000).rows} == {"sample"}
    assert {
        (row["method"], row["seed"], row["equity_se"])
        for row in seka.equity(["21+", "15+", "random"]).rows
    } == {("exact", None, 0)}
