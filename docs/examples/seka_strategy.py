"""A Seka strategy: raise the best hands, stay in at the right price, and bluff as often as you ask.

cardodds seka compare docs/examples/seka_strategy.py:bluff=0.1 threshold
"""


def strategy(view, strong=0.85, bluff=0.0):
    """`strong` is the chance from which it raises; `bluff` is how often it raises a hand it would fold."""
    chance = view.beats ** (
        view.players_left - 1
    )  # reading the cards means that it never bets blind
    stay = "open" if "open" in view.legal else "stay"
    press = ("raise", "min") if "raise" in view.legal else stay

    if chance >= strong:
        return press
    if chance >= max(1.5 * view.price, 1 / view.players_left):
        return stay
    return {"fold": 1 - bluff, press: bluff}
