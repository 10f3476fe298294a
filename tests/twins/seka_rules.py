"""Seka's settings, its deck and the worth of a hand."""

from fractions import Fraction

RANKS = "23456789TJQKA"
SUITS = "cdhs"
VALUES = dict(zip(RANKS, [2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 10, 10, 11], strict=True))
JOKER_VALUE = 11
KINDS = ["trips", "three-suited", "two-suited", "pair", "high-card"]
DEFAULTS = {
    "lowest": "7",
    "joker": "6c",
    "pair_points": {"A": 22},
    "trips_points": {},
    "joker_in_trips": "rank",
    "trips": "always",
    "ante": 10,
    "max_bet": 100,
    "call": "full",
    "blinds": True,
    "first_blind": "0.5",
    "blind_growth": "1.5",
    "showdown": "open",
    "rounds": 3,
    "rake_percent": 0,
    "rake_cap": None,
    "ties": "split",
    "buy_in": "0.5",
}
PRESETS = {
    "classic": {},
    "svara": {
        "joker": "7c",
        "joker_in_trips": "eleven",
        "trips": "never",
        "trips_points": {"7": 34},
        "pair_points": {"A": 22, "7": 23},
        "ties": "replay",
    },
    "seka36": {"lowest": "6", "joker": "7c", "trips": "never", "trips_points": {"6": 34}},
}
DOUBLING_BLINDS = {"first_blind": 1, "blind_growth": 2}
PRESETS["bulgarian"] = {
    **PRESETS["svara"],
    **DOUBLING_BLINDS,
    "showdown": "called",
    "buy_in": "share",
}
PRESETS["russian"] = {
    **PRESETS["seka36"],
    **DOUBLING_BLINDS,
    "showdown": "pairwise",
    "ties": "replay",
}


def settings(rules):
    return {**DEFAULTS, **rules}


def exact(number):
    """A setting as it was written: 1.1 is eleven tenths, not the float nearest to that."""
    return Fraction(str(number))


def deck(rules):
    rules = settings(rules)
    cards = [rank + suit for rank in RANKS[RANKS.index(rules["lowest"]) :] for suit in SUITS]
    if rules["joker"] and rules["joker"] not in cards:
        cards.append(rules["joker"])
    return cards


def holding(cards, rules):
    """(kind, points) of the best combination in three cards."""
    rules = settings(rules)
    plain = [card for card in cards if card != rules["joker"]]
    jokers = len(cards) - len(plain)
    ranks = [card[0] for card in plain]
    options = [
        ("high-card", VALUES[rank]) for rank in ranks
    ]  # The joker always does better in a suit.

    for suit in SUITS:
        suited = [VALUES[card[0]] for card in plain if card[1] == suit] + [JOKER_VALUE] * jokers
        if len(suited) >= 2:
            options.append(("three-suited" if len(suited) == 3 else "two-suited", sum(suited)))
    for rank, points in rules["pair_points"].items():
        if ranks.count(rank) + jokers >= 2:
            options.append(("pair", points))
    if len(set(ranks)) == 1:
        value = VALUES[ranks[0]]
        third = JOKER_VALUE if jokers and rules["joker_in_trips"] == "eleven" else value
        trips = ("trips", rules["trips_points"].get(ranks[0], 2 * value + third))
        if rules["trips"] == "always":
            return trips
        options.append(trips)
    return max(options, key=lambda option: (option[1], -KINDS.index(option[0])))


def strength(cards, rules):
    """Greater wins a showdown; equal ties."""
    kind, points = holding(cards, rules)
    trips = kind == "trips"
    orders = {"always": (trips, points), "tiebreak": (points, trips), "never": (points,)}
    return orders[settings(rules)["trips"]]
