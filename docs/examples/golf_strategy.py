"""A Golf strategy: go for pairs and low cards, and give up the costliest face-down card.

cardodds golf compare docs/examples/golf_strategy.py:take=2 threshold
"""


def strategy(view, take=3, unknown=5.5):
    """Return a move.

    `take` is the highest value to take from the pile. `unknown` is the value assumed for a
    face-down card that the player has not seen.
    """
    held = view.up + view.known

    # What each face-down card is expected to score. A pair scores nothing.
    costs = {"unknown": unknown} if view.unknown else {}
    for rank in view.known:
        is_paired = rank == view.card or held.count(rank) > 1
        costs[rank] = 0 if is_paired else view.values[rank]
    worst = max(costs, key=costs.get)
    best = min(costs, key=costs.get)

    # A card that makes a pair is better than any other.
    offered = -1 if view.card in held else view.values[view.card]
    improves = offered < costs[worst]
    if view.drawn:
        return ("keep", worst) if improves else ("reject", best)
    if improves and offered <= take:
        return ("take", worst)
    return "draw"
