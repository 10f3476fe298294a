"""A Golf strategy that reads the table: it will not hand the next player a pair, and gambles when it is behind.

cardodds golf compare docs/examples/golf_table_strategy.py threshold --matches 2k
"""


def strategy(view):
    held, following = view.up + view.known, view.opponents[0]
    behind = view.totals is not None and view.totals[0] > min(view.totals) + 15
    costs = {"unknown": 4.5 if behind else 5.5} if view.unknown else {}
    for rank in view.known:
        costs[rank] = 0 if rank == view.card or held.count(rank) > 1 else view.values[rank]

    def gift(rank):
        """The points that the next player could cancel with this card."""
        return view.values[rank] if len(following) < 4 and following.count(rank) == 1 else 0

    worst = max(costs, key=lambda rank: costs[rank] - gift(rank))
    offered = -1 if view.card in held else view.values[view.card]
    if not view.drawn:
        return ("take", worst) if offered <= 2 and offered < costs[worst] else "draw"
    if offered + gift(worst) < costs[worst] + gift(view.card):
        return ("keep", worst)
    return ("reject", min(costs, key=costs.get))
