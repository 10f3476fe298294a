"""`golf solve`."""

import pytest

from cardodds import golf
from helpers import near


@pytest.mark.slow
def test_following_the_printed_chart_loses_what_it_says():
    """A twin of the chart, written from its printed instructions alone."""
    report = golf.solve(deals="300k", seed=1)
    rows = {row["give_up"].removesuffix(" or less"): row for row in report.rows}
    turns = [
        {name: rows["unknown"][f"{name}_{n}"] for name in ("give_up_from", "turn_up_to")}
        for n in (1, 2, 3, 4)
    ]
    assert [[{"turn": n, **turn} for n, turn in enumerate(turns, 1)]] == list(
        report.details.values()
    )
    assert "leave out the card that you would give up" in report.notes[0]

    def cost(view, rank, beside):
        return view.values[rank] * {0: 1, 1: -1}.get(beside.count(rank), 0)

    def without(cards, rank):
        return (
            [*cards[: cards.index(rank)], *cards[cards.index(rank) + 1 :]]
            if rank in cards
            else cards
        )

    def reader(view):
        held, limits = [*view.up, *view.known], turns[view.turn - 1]
        costs = {rank: cost(view, rank, [*without(held, rank), view.card]) for rank in view.known}
        worst = max(costs, key=costs.get, default=None)
        if worst is None or (view.unknown and costs[worst] < limits["give_up_from"]):
            worst = "unknown"
        row, move = (
            rows[worst if worst == "unknown" else str(max(costs[worst], 0))],
            "keep" if view.drawn else "take",
        )
        if cost(view, view.card, without(held, worst)) <= row[f"{move}_{view.turn}"]:
            return (move, worst)
        alone = {rank: cost(view, rank, without(held, rank)) for rank in view.known}
        best = min(alone, key=alone.get, default=None)
        shows = (
            "unknown"
            if best is None or (view.unknown and alone[best] > limits["turn_up_to"])
            else best
        )
        return ("reject", shows) if view.drawn else "draw"

    (trial,) = golf.compare(reader, field="lookahead", deals="300k", seed=1).rows
    assert trial["edge"] == -report.rows[0]["loss"]
    assert near(report.rows[0], "loss", 0.13)
