"""What the tests of Seka's advice share: small rules, and opponents written as functions."""

from collections import Counter

SMALL = {"max_bet": 40, "rounds": 2}
TWENTY_CARDS = {"lowest": "T", "joker": None, **SMALL}
OWN = ["Ah", "Kh", "Td"]
TWIN = {"sizes": "min,max", "seed": 1}  # the twin tries only these amounts


def by_move(report):
    return {
        (row["move"], row["target"]) if row["target"] else row["move"]: row for row in report.rows
    }


def bluffer(view):
    if "look" in view.legal:
        return {"blind": 0.4, "look": 0.6}
    presses = next((move for move in ("raise", "show", "open") if move in view.legal), "stay")
    if view.points >= 22:
        return presses
    return "stay" if view.points >= 20 else {"fold": 0.75, presses: 0.25}


def watcher(view):
    """It plays as `bluffer` does, but has to be asked during the search."""
    return bluffer(view) if view.seat else None


def likes_hearts(view):
    return "stay" if "look" not in view.legal and "h" in "".join(view.cards) else bluffer(view)


def plainly(function):
    """Return a function as a strategy of the twin."""

    def strategy(state):
        answer, odds = function(state.view()), Counter()
        stay = next((move for move in ("call", *state.legal[1:]) if move in state.legal), None)
        for move, chance in answer.items() if isinstance(answer, dict) else [(answer, 1)]:
            odds[stay if move == "stay" else move] += chance
        return odds

    return strategy
