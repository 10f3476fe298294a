"""A strategy file as release 1.0.0 documented them."""


def strategy(view, take=3, unknown=5.5):
    """`take` is the most that it takes from the pile; `unknown` is its guess at a card it has not seen."""
    held = view.up + view.known
    costs = {"unknown": unknown} if view.unknown else {}
    for rank in view.known:
        costs[rank] = 0 if rank == view.card or held.count(rank) > 1 else view.values[rank]
    worst = max(costs, key=costs.get)

    offered = -1 if view.card in held else view.values[view.card]
    if not view.drawn:
        return ("take", worst) if offered <= take and offered < costs[worst] else "draw"
    if offered < costs[worst]:
        return ("keep", worst)
    return ("reject", min(costs, key=costs.get))
