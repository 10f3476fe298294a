"""How often each holding is the best at a table."""

from itertools import combinations

from cardodds import seka
from cardodds.seka.rules.scoring import ranking_of
from cardodds.seka.showdown.enumeration import Enumeration
from cardodds.seka.showdown.matchup import Matchup
from cardodds.seka.showdown.player import RANDOM_PLAYER
from cardodds.seka.showdown.sieve import Sieve
from helpers import near
from twins import seka as twin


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
