"""Grading one seat's decisions in a hand of Golf."""

import re
from collections.abc import Iterator

from ...errors import InputError
from ...game.checking import LoggedHand
from ...game.review import GradedDecision, GradedHand, Ungradable, VerdictScale
from ...layout import SHARE
from ...report import Row
from ...runs.run import Run
from ..rules.state import State
from ..rules.view import UNKNOWN_CARD, View
from ..strategy.move_values import KnownPosition, TargetedMove, move_values
from .wording import move_in_words

POINTS_SCALE, WIN_SHARE_SCALE = VerdictScale("points", 0.5, 2), VerdictScale(SHARE, 0.02, 0.08)


def grade_hand(hand: LoggedHand, seat: int, run: Run) -> GradedHand:
    return GradedHand([grade_decision(*each) for each in decisions_of(hand.states, seat)])


def grade_decision(step: int, view: View, move: TargetedMove) -> GradedDecision:
    values = move_values(KnownPosition.of(view))
    best = next(iter(values))
    return graded_decision(step, view, move, (best, values[move] - values[best], 0.0), POINTS_SCALE)


def graded_decision(
    step: int,
    view: View,
    move: TargetedMove,
    lead: tuple[TargetedMove, float, float],
    scale: VerdictScale,
) -> GradedDecision:
    """`lead` is the best move, by how much it beats this one, and the error of that."""
    best, cost, error = lead if lead[1] > 1e-9 else (move, 0.0, 0.0)
    down = "".join(view.known) + "?" * view.unknown
    where = f"{''.join(view.up)}/{down}, {'drew' if view.drawn else 'top'} {view.card}"
    return GradedDecision(
        step, _words(move), _words(best), cost, error, scale.verdict(cost, error), where
    )


def decisions_of(states: list[State], seat: int) -> Iterator[tuple[int, View, TargetedMove]]:
    """A draw and what follows it are two decisions of one step."""
    between_turns = [state for state in states if not state.drawn]
    for step, (state, turn) in enumerate(zip(between_turns, states[-1].turns), 1):
        if turn.seat == seat:
            if turn.drawn:
                yield step, _view(state), ("draw", None)
            holding = state.after(("draw", turn.drawn)) if turn.drawn else state
            yield step, _view(holding), (turn.move, known_card_in(state, turn.slot))


def _view(state: State) -> View:
    try:
        return state.view()
    except InputError as error:  # a card that the player saw is logged as xx
        raise Ungradable(str(error)) from None


def known_card_in(state: State, slot: int) -> str:
    """What the seat to move knows of one of its face-down cards."""
    seat = state.seat or 0
    return state.cards[seat - 1][slot - 1] if slot in state.remembered(seat) else UNKNOWN_CARD


def _words(move: TargetedMove) -> str:
    return " ".join(filter(None, move))


def decision_in_words(row: Row) -> str:
    up, down, source, card = re.split("/|, | ", row["position"])
    move, best = (move_in_words(*row[name].split()) for name in ("move", "best"))
    held = f"{' '.join(up)} up and " * bool(up) + f"{' '.join(down)} down"
    story = f"With {held}, you {'drew' if source == 'drew' else 'were offered'} {card} and chose to {move}."
    return story + f" Better: {best}." * (best != move)
