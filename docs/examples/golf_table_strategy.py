"""A Golf strategy that reads the table.

It avoids giving the next player a pair, and gambles on its unknown cards when it is far behind.

cardodds golf compare docs/examples/golf_table_strategy.py threshold --matches 2k
"""


def strategy(view):
    """Return a move. It reads `opponents` and `totals`, so it is called during play."""
    card = view.card
    values = view.values
    held = view.up + view.known

    # The ranks that the next player could still pair.
    next_face_up = view.opponents[0]
    wanted = next_face_up if len(next_face_up) < 4 else ()

    # What each face-down card is expected to score. A pair scores nothing.
    costs = {}
    for rank in view.known:
        is_paired = rank == card or held.count(rank) > 1
        costs[rank] = 0 if is_paired else values[rank]
    if view.unknown:
        is_far_behind = view.totals and view.totals[0] > min(view.totals) + 15
        costs["unknown"] = 4.5 if is_far_behind else 5.5
    worst = max(costs, key=costs.get)
    best = min(costs, key=costs.get)

    # The points gained by swapping the offered card for the worst one, which is discarded.
    offered = -1 if card in held else values[card]
    gain = costs[worst] - offered
    if worst in wanted:
        gain -= values[worst]

    if view.drawn:
        if card in wanted:  # rejecting it would give it to the next player
            gain += values[card]
        return ("keep", worst) if gain > 0 else ("reject", best)
    if gain > 0 and offered <= 2:
        return ("take", worst)
    return "draw"
