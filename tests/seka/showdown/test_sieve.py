"""The sieve agrees with enumeration and with sampling."""

from random import Random

import pytest
from generated import scoring_rules
from hypothesis import example, given, settings
from hypothesis import strategies as st

from cardodds import seka
from cardodds.seka.rules.scoring import ranking_of
from cardodds.seka.showdown.enumeration import Enumeration
from cardodds.seka.showdown.matchup import Matchup
from cardodds.seka.showdown.notation import read_players
from cardodds.seka.showdown.player import RANDOM_PLAYER
from cardodds.seka.showdown.sieve import Sieve
from helpers import near


def exact(hands, **options):
    rows = seka.equity(hands, method="exact", fractions=True, **options).rows
    return [(row["win"], row["tie"], row["equity"]) for row in rows]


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
