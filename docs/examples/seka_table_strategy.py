"""A Seka strategy that reads the table: it plays looser in late seats, and tighter once somebody has raised.

cardodds seka compare docs/examples/seka_table_strategy.py --field odds --players 6
"""


def strategy(view, respect=2):
    """Each raise by another player counts as `respect` more opponents to beat."""
    raises = sum(move["move"] == "raise" and move["seat"] != view.seat for move in view.history)
    chance = view.beats ** (view.players_left - 1 + respect * raises)
    stay = next((move for move in ("open", "show") if move in view.legal), "stay")

    if (
        not view.bet and view.seat >= view.players - 1
    ):  # all have folded so far: try to take the antes
        return "bet"
    if chance >= 0.6 and "raise" in view.legal:
        return "raise"
    return (
        stay
        if chance >= 1.5 * max(view.to_call, view.rules.ante) / (view.pot + view.to_call)
        else "fold"
    )
