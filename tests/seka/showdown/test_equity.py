"""Enumeration, the sieve, sampling and brute force must all agree."""

from fractions import Fraction
from itertools import combinations
from math import prod
from random import Random

import pytest
from generated import scoring_rules
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

from cardodds import InputError, batch, seka
from cardodds.seka.rules.scoring import KINDS, ranking_of
from cardodds.seka.showdown.enumeration import Enumeration
from cardodds.seka.showdown.matchup import Matchup
from cardodds.seka.showdown.notation import read_players
from cardodds.seka.showdown.player import RANDOM_PLAYER
from cardodds.seka.showdown.sieve import Sieve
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


@pytest.mark.slow
@settings(max_examples=10)
@example(seka.Rules.load("seka36"), 0, Random(1))  # with few dead cards a case takes seconds
@given(scoring_rules(lowest="7776"), st.integers(9, 14), st.randoms(use_true_random=True))
def test_the_sieve_agrees_with_enumeration(rules, dead, random):
    ranking = ranking_of(rules)
    cards = random.sample(ranking.deck.cards, 3 + dead)
    (hero,) = read_players([ranking.deck.write(cards[:3])], ranking)
    table = Matchup(ranking, (hero, RANDOM_PLAYER, RANDOM_PLAYER, RANDOM_PLAYER), tuple(cards[3:]))
    sieved = Sieve(ranking, table.taken, 3).chances(
        ranking.holding_of(hero.known).level, 1, [3], True, map
    )
    assert sieved[3] == Enumeration(table, 60).chances(lambda _: None)[:2]


def test_tied_known_hands_against_many_random_ones():
    hands = ["AhKh7d", "AsQs8d", "9c9d7s"]
    rows = seka.equity(
        hands, players=8, method="sample", samples="500k", seed=1, rules="svara"
    ).rows
    for row, chances in zip(rows, exact(hands, players=8, rules="svara")):
        assert all(
            near(row, name, chance) for name, chance in zip(("win", "tie", "equity"), chances)
        )


def test_a_tie_among_losers_is_no_tie_for_the_pot():
    assert exact(["AhAdAs", "KhQh7d", "KsQs7c"]) == [(1, 0, 1), (0, 0, 0), (0, 0, 0)]


@pytest.mark.parametrize(
    "hands", [["trips"] * 6, ["22", *["trips"] * 5], ["trips,32:5", "30+", "22", "trips"]]
)
def test_sampling_is_unbiased_where_few_deals_fit(hands):
    rows = seka.equity(hands, method="sample", samples="200k", seed=3).rows
    assert all(near(row, "equity", chances[2]) for row, chances in zip(rows, exact(hands)))


@pytest.mark.parametrize("method", ["auto", "sample"])
@pytest.mark.parametrize("hands", [["trips"] * 9, ["33+", "33+"], ["AhAdAs", "33+"], ["30-32"] * 9])
def test_an_impossible_table_is_an_error(hands, method):
    with pytest.raises(InputError, match="no deal"):
        seka.equity(hands, method=method)


def test_a_sampled_table_is_not_changed_by_the_one_before_it(tmp_path):
    """The larger deck's cards must not stay in the rows where the next table has known ones."""
    plan, hands = tmp_path / "plan.toml", [["random"] * 3, ["random", "AhKhxx"]]
    sweep = f'[sweep]\nhands = {hands}\nlowest = ["2", "T"]'
    plan.write_text(f'command = "seka equity"\nmethod = "sample"\nsamples = 5000\n{sweep}')
    swept = batch(plan, seed=1, threads=1).rows[-2:]
    alone = seka.equity(
        hands[1], method="sample", samples=5000, seed=1, rules=seka.Rules(lowest="T")
    ).rows
    assert [row["equity"] for row in swept] == [row["equity"] for row in alone] == [0.2279, 0.7721]


def test_auto_samples_what_exact_refuses():
    with pytest.raises(InputError, match="--method sample"):
        seka.equity.prepare(["15+"] * 6, method="exact")
    assert {row["method"] for row in seka.equity(["15+"] * 6, samples=1000).rows} == {"sample"}
    assert {
        (row["method"], row["seed"], row["equity_se"])
        for row in seka.equity(["21+", "15+", "random"]).rows
    } == {("exact", None, 0)}


@pytest.mark.parametrize(
    "hands",
    [
        ["Ah", "Kh", "7d", "21+"],
        "Ah Kh 7d 21+",
        ["ah,kh,7D", "21+, trips"],
        "AhKh7d vs 21+",
        ["AhKh7d", "vs", "21+"],
    ],
)
def test_ways_to_write_one_showdown(hands):
    assert exact(hands)[0][2] == Fraction(419, 1752)


@pytest.mark.parametrize(
    ("hands", "message"),
    [
        (["AhKh", "QsQd", "Js9s"], "'AhKh' is 2"),
        (["Ah", "Kh", "random"], "'Ah Kh' is 2"),
        (["AhKh7d", "AhQsJs"], "Ah appears twice"),
        (["21+junk"], "unknown term '21\\+junk'"),
        (["QsQdJs,21+,trips"], "ambiguous"),
        (["21+,"], "whole range"),
        (["21+:"], "weight"),
        (["21+:-1"], "weight"),
        (["20-17"], "backwards"),
        (["tirps"], "Did you mean trips"),
        (["23"], "holds no hand"),
        (["random"] * 12, "room for 11"),
    ],
)
def test_bad_hands_are_refused(hands, message):
    with pytest.raises(InputError, match=message):
        seka.equity(hands)


def test_the_price_of_a_call():
    hero, villain = seka.equity(
        "AhKh7d", pot=60, to_call=20, fractions=True, rules=seka.Rules(rake_percent=5)
    ).rows
    assert (hero["break_even"], hero["call_value"]) == (
        Fraction(20, 76),
        Fraction(6787, 8120) * 76 - 20,
    )
    assert villain["call_value"] is None


@pytest.mark.parametrize(("by", "rows"), [("hand", 143), ("holding", 27)])
def test_the_chart_of_all_hands_averages_to_a_fair_share(by, rows):
    chart = seka.equity(all=True, by=by, players=3, fractions=True).rows
    assert (len(chart), sum(row["equity"] * row["hands"] for row in chart)) == (
        rows,
        Fraction(5456, 3),
    )


def test_the_best_holding_at_a_table_by_every_method():
    ranking = ranking_of(seka.Rules.load("svara"))
    sieved = Sieve(ranking, ranking.deck.gap, 3).best_holdings([3], map)[3]
    assert sieved == Enumeration(Matchup(ranking, (RANDOM_PLAYER,) * 3), 60).best_holdings(
        lambda _: None
    )
    sampled = seka.odds(players=7, method="sample", samples="400k", seed=1).rows
    rows = seka.odds(players=7, method="exact").rows
    assert all(
        near(row, "probability", true["probability"], slack=1e-5)
        for row, true in zip(sampled, rows)
    )
    assert rows[-1]["cumulative"] == sampled[-1]["cumulative"] == 1


def test_the_best_holding_heads_up_by_brute_force():
    order = ["high-card", "pair", "two-suited", "three-suited", "trips"]
    hands = {
        frozenset(hand): (twin.strength(hand, {}), order.index(twin.holding(hand, {})[0]))
        for hand in combinations(twin.deck({}), 3)
    }
    pairs = [hand for hand in hands if twin.holding(hand, {}) == ("pair", 22)]
    deals = sum(
        1 + (hands[other] < hands[hand])
        for hand in pairs
        for other in hands
        if hand.isdisjoint(other) and hands[other] <= hands[hand]
    )
    (row,) = (row for row in seka.odds(players=2).rows if row["kind"] == "pair")
    assert row["probability"] == deals / (5456 * 4060)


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


def test_a_chart_leaves_out_the_hands_that_block_the_opponent():
    chart = seka.equity("32", all=True)
    assert (
        0 < len(seka.equity(all=True).rows) - len(chart.rows) < 60 and "left out" in chart.notes[0]
    )
    assert not any(
        "6c" in row["hand"] for row in chart.rows
    )  # 32 is the joker with an ace and a ten
    with pytest.raises(InputError, match="hand: 32 / 32 compete"):
        seka.equity(["32", "32"], all=True)


@pytest.mark.parametrize(
    ("lowest", "joker"), [("8", "Tc"), ("9", "6c"), ("9", "Kh"), ("T", "Tc"), ("T", None)]
)
def test_the_sieve_on_small_decks(lowest, joker):
    ranking = ranking_of(seka.Rules(lowest=lowest, joker=joker))
    (hero,) = read_players(["AhQhTd"], ranking)
    table = Matchup(ranking, (hero, RANDOM_PLAYER, RANDOM_PLAYER, RANDOM_PLAYER))
    sieved = Sieve(ranking, table.taken, 3).chances(
        ranking.holding_of(hero.known).level, 1, [3], True, map
    )
    assert sieved[3] == Enumeration(table, 60).chances(lambda _: None)[:2]
    best = Sieve(ranking, ranking.deck.gap, 3).best_holdings([3], map)[3]
    assert best == Enumeration(Matchup(ranking, (RANDOM_PLAYER,) * 3), 60).best_holdings(
        lambda _: None
    )
