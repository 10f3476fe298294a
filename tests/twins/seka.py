"""Seka, written to be read.

Seats count from 1, and lists by seat from 0. `rules` overrides DEFAULTS.
"""

import re
from fractions import Fraction
from itertools import combinations, product
from math import prod

from twins.seka_betting import Betting
from twins.seka_log import replay, session
from twins.seka_rules import (
    DEFAULTS,
    KINDS,
    PRESETS,
    RANKS,
    SUITS,
    deck,
    holding,
    settings,
    strength,
)

__all__ = [
    "DEFAULTS",
    "PRESETS",
    "Betting",
    "replay",
    "session",
]  # Here for the tests; not used below.


def in_range(text, rules):
    """{hand: weight} for "random", "AhKh7d", "AhKhxx" or a range such as "21+,15-20:0.5"."""
    hands = [frozenset(cards) for cards in combinations(deck(rules), 3)]
    if text == "random":
        return dict.fromkeys(hands, 1)
    if re.fullmatch(f"([{RANKS}][{SUITS}]|xx){{3}}", text):
        named = [card for card in re.findall("..", text) if card != "xx"]
        assert len(set(named)) == len(named), f"a card is named twice: {text}"
        return {hand: 1 for hand in hands if hand.issuperset(named)}
    weights = {}
    for part in text.split(","):
        term, _, weight = part.strip().partition(":")
        weights.update(dict.fromkeys(matching(term, hands, rules), Fraction(weight or 1)))
    return {hand: weight for hand, weight in weights.items() if weight}


def matching(term, hands, rules):
    """The hands that one term of a range names."""
    held = {hand: holding(hand, rules) for hand in hands}
    if term in KINDS:
        return [hand for hand, (kind, _) in held.items() if kind == term]
    if term.endswith("+"):
        enough = [
            strength(hand, rules) for hand, (_, points) in held.items() if points >= int(term[:-1])
        ]
        weakest = min(enough, default=None)
        return [hand for hand in hands if enough and strength(hand, rules) >= weakest]
    low, _, high = term.partition("-")
    trips_apart = settings(rules)["trips"] == "always"
    return [
        hand
        for hand, (kind, points) in held.items()
        if int(low) <= points <= int(high or low) and not (trips_apart and kind == "trips")
    ]


def equity(hands, dead, rules):
    """[(win, tie, equity)] by player, each given as {hand: weight}; None when no deal fits."""
    strengths = {hand: strength(hand, rules) for player in hands for hand in player}
    dead = set(dead)
    tallies = [[Fraction(0)] * 3 for _ in hands]
    total = 0
    for deal in product(*hands):
        if len(dead.union(*deal)) < len(dead) + 3 * len(deal):
            continue
        weight = prod(Fraction(player[hand]) for player, hand in zip(hands, deal, strict=True))
        total += weight
        best = max(strengths[hand] for hand in deal)
        winners = [player for player, hand in enumerate(deal) if strengths[hand] == best]
        for player in winners:
            tallies[player][0 if len(winners) == 1 else 1] += weight
            tallies[player][2] += weight / len(winners)
    return [tuple(value / total for value in tally) for tally in tallies] if total else None
