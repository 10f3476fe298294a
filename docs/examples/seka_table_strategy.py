"""A Seka strategy that reads the table: looser in late seats, and tighter after a raise.

cardodds seka compare docs/examples/seka_table_strategy.py --field odds --players 6
"""


def strategy(view, respect=2):
    """Return a move. Each raise by another player counts as `respect` more opponents to beat."""
    raises = sum(move["move"] == "raise" and move["seat"] != view.seat for move in view.history)
    opponents = view.players_left - 1 + respect * raises
    win_chance = view.beats**opponents

    if not view.bet and view.seat >= view.players - 1:
        return "bet"  # everybody before has folded, so try to take the antes
    if win_chance >= 0.6 and "raise" in view.legal:
        return "raise"

    pot_odds = max(view.to_call, view.rules.ante) / (view.pot + view.to_call)
    if win_chance < 1.5 * pot_odds:
        return "fold"
    for move in ("open", "show"):  # either brings the showdown sooner
        if move in view.legal:
            return move
    return "stay"
