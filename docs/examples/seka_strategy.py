"""A Seka strategy: raise the best hands, stay in at the right price, and bluff as often as you ask.

cardodds seka compare docs/examples/seka_strategy.py:bluff=0.1 threshold
"""


def strategy(view, strong=0.85, bluff=0.0):
    """Return a move, or the probability of each move.

    It raises when its chance of winning is at least `strong`. `bluff` is how often it raises with
    a hand that it would otherwise fold.
    """
    # Reading `beats` looks at the cards, so this strategy never bets blind.
    opponents = view.players_left - 1
    win_chance = view.beats**opponents

    stay = "open" if "open" in view.legal else "stay"
    raise_or_stay = ("raise", "min") if "raise" in view.legal else stay

    if win_chance >= strong:
        return raise_or_stay
    if win_chance >= max(1.5 * view.price, 1 / view.players_left):
        return stay
    return {"fold": 1 - bluff, raise_or_stay: bluff}
