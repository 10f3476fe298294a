"""Moves that a named opponent would never make."""

from itertools import combinations
from math import log2
from random import Random

import pytest
from advice_tools import OWN, SMALL, TWENTY_CARDS, TWIN, bluffer, by_move, plainly
from logged_hands import played, write_log

from cardodds import seka
from cardodds.seka.rules.scoring import ranking_of
from cardodds.seka.rules.state import position_of
from twins import seka_advice as twin

RULES = seka.Rules(**TWENTY_CARDS)
RANKING = ranking_of(RULES)
EVERY_HAND = list(combinations(RANKING.deck.names, 3))


def always_stays(view):
    return "look" if "look" in view.legal else "stay"


def slipping(strategy):
    """Return the weights of a player's past moves, with the allowance for slips."""
    every_beats = [RANKING.holding_named(cards).beats for cards in EVERY_HAND]
    means = {power: sum(0.05 + beats**power for beats in every_beats) for power in (2, 4)}

    def weights(state):
        if "look" in state.legal:
            return {"look": 1, "blind": 1}
        beats = RANKING.holding_named(state.view().cards).beats
        usual = plainly(strategy)(state)

        def slip(power):
            return 0.003 * (0.05 + beats**power) * len(EVERY_HAND) / means[power]

        by_move = {"call": usual["call"] + slip(2)}
        for move in ("bet", "raise"):
            for amount in state.amounts(move):
                doublings = log2(amount / state.amounts(move)[0])
                tilt = 0.05 + beats**doublings if doublings else 1
                by_move[move, amount] = usual[move] * tilt + slip(4)
        return by_move

    return weights


@pytest.mark.parametrize(
    ("strategy", "seat", "moves", "slip"),
    [
        (always_stays, 2, ["look", ("bet", 40)], "bet=40 at the start"),
        (bluffer, 2, ["look", ("bet", 15)], "bet=15 at the start"),
        (always_stays, 1, ["look", ("bet", 10), ("raise", 20)], "raise=20 after 'bet=10'"),
        (always_stays, 2, ["blind", "look", "call", "call"], "blind at the start"),
    ],
)
def test_values_after_a_slip_against_brute_force(strategy, seat, moves, slip):
    others = [list(cards) for cards in EVERY_HAND if not set(cards) & set(OWN)]
    deals = [[OWN, cards] if seat == 1 else [cards, OWN] for cards in others]
    past = [None if player == seat else slipping(strategy) for player in (1, 2)]
    future = [None if player == seat else plainly(strategy) for player in (1, 2)]
    weighted = list(twin.after_history(deals, [(move, 0) for move in moves], past, rules=RULES))
    history = position_of(weighted[0][0]).history_text

    report = seka.advise(OWN, history=history, against=strategy, rules=RULES, **TWIN)
    found = {move: row["value"] for move, row in by_move(report).items()}
    assert found == pytest.approx(twin.values(weighted, future))
    assert sum(f"never play {slip}, so that is read as a slip" in n for n in report.notes) == 1


@pytest.mark.parametrize("against", ["caller", "threshold", "aggressive:bluff=0.6"])
def test_the_larger_an_unusual_bet_the_stronger_it_is_read(against):
    def beats_you(amount):
        report = seka.advise("21", history=f"bet={amount}", against=against)
        assert ("slip" in str(report.notes)) == (amount > 10)
        return int(report.brief[""][1]["seat 1"].rstrip("%"))

    usual, double, largest = map(beats_you, (10, 20, 100))
    assert usual < double < largest
    assert largest > usual + 10


def test_only_the_opponent_who_slipped_is_named():
    report = seka.advise("AhKh7d", history="bet raise", players=3, against="caller")
    (note,) = [note for note in report.notes if "slip" in note or "seldom" in note]
    assert note.startswith("caller in seat 2 would never play raise=20 after 'bet=10'")


@pytest.mark.parametrize("settings", [{}, {"showdown": "pairwise", "ties": "replay"}])
def test_review_takes_any_legal_history(tmp_path, settings):
    rules = seka.Rules(**SMALL, **settings)
    starts = [seka.State.deal(1, hand, players=3, rules=rules) for hand in range(1, 9)]
    log = write_log(tmp_path, [played(state, Random(n)).record for n, state in enumerate(starts)])
    report = seka.review(log, seat=3, against=["caller", "threshold"], sizes="min", samples=250)
    assert report.details["Summary"][0]["hands"] == len(starts)
    assert "Moves that caller would never make are read as slips." in report.notes
