"""A Golf strategy that reads the table: it tries not to hand the next player a pair, and gambles when it is behind.

cardodds golf compare docs/examples/golf_table_strategy.py threshold --matches 2k
"""


def strategy(view):
    held, card, values, totals = view.up + view.known, view.card, view.values, view.totals
    following = view.opponents[0]
    wanted = (
        following if len(following) < 4 else ()
    )  # the ranks that the next player could still pair

    costs = {
        rank: 0 if rank == card or held.count(rank) > 1 else values[rank] for rank in view.known
    }
    if view.unknown:
        costs["unknown"] = 4.5 if totals and totals[0] > min(totals) + 15 else 5.5
    worst = max(costs, key=costs.get)
    gain = costs[worst] - (-1 if card in held else values[card])
    if worst in wanted:
        gain -= values[worst]

    if not view.drawn:
        return ("take", worst) if gain > 0 and (card in held or values[card] <= 2) else "draw"
    if card in wanted:
        gain += values[card]
    return ("keep", worst) if gain > 0 else ("reject", min(costs, key=costs.get))
