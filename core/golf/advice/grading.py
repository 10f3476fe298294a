"""Grading one seat's decisions in a hand of Golf, for `review` and for the coach of `play`."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import chain
from typing import NamedTuple

from ...errors import InputError
from ...game.review import GradedDecision, GradedHand, Ungradable, VerdictScale
from ...inputs.specs import StrategySpecs
from ...layout import SHARE, Layout
from ...report import Row
from ...runs.run import Run
from ..rules.scoring import NOT_SEEN
from ..rules.settings import SLOTS
from ..rules.state import State
from ..rules.view import UNKNOWN_CARD, View
from ..strategy.move_values import KnownPosition, TargetedMove, move_values
from .goals import ROUNDING
from .rollout_values import rollout_table, win_values
from .standings import Standing
from .wording import decision_in_words, position_code

DEFAULT_SAMPLES = 10_000  # rollouts of each move
POINTS_SCALE = VerdictScale("points", mistake=0.5, blunder=2)
WIN_SHARE_SCALE = VerdictScale(SHARE, mistake=0.02, blunder=0.08)
MAX_DECISIONS = 2 * SLOTS  # of one seat in one hand


class Decision(NamedTuple):
    """A choice that a player made. A draw and the move that follows it are two, of one step."""

    step: int  # the turn's number in its hand, from 1
    view: View
    move: TargetedMove


class Grader:
    """Grades decisions by one of the goals in goals.py.

    The goals `hand` and `match` play each move out `samples` times, with the opponents as in
    `against`. Only `match` takes a `standing`.
    """

    def __init__(
        self, goal: str, against: StrategySpecs = (), samples: int = DEFAULT_SAMPLES
    ) -> None:
        self.goal = goal
        self.samples = samples
        self._scale = POINTS_SCALE if goal == "score" else WIN_SHARE_SCALE
        self._table = cache(partial(rollout_table, against))
        # The coach grades each move as it is made, and the whole hand again when it ends.
        self._graded_in_this_hand: dict[Decision, GradedDecision] = {}

    def layout(self) -> Layout:
        """Return the layout of a review by this goal."""
        method = "lookahead" if self.goal == "score" else "exact"
        return self._scale.layout(decision_in_words, method)

    def cost_note(self) -> str:
        """Return the sentence that says what a cost measures."""
        if self.goal == "score":
            return "A cost is what the move adds to the expected score."
        return f"A cost is what the move takes off the chance of winning the {self.goal}."

    def grade_hand(
        self, states: list[State], seat: int, standing: Standing | None, run: Run
    ) -> GradedHand:
        """Grade every decision of a seat, given the states of a finished hand."""
        graded = []
        try:
            for index, decision in enumerate(decisions_of(states, seat)):
                graded.append(self.grade(decision, standing, run.subrun(index, MAX_DECISIONS)))
        finally:
            self._graded_in_this_hand.clear()
        return GradedHand(graded)

    def grade(self, decision: Decision, standing: Standing | None, run: Run) -> GradedDecision:
        """Grade one decision. The result is remembered until `grade_hand` ends the hand."""
        if decision not in self._graded_in_this_hand:
            self._graded_in_this_hand[decision] = self._grade(decision, standing, run)
        return self._graded_in_this_hand[decision]

    def _grade(self, decision: Decision, standing: Standing | None, run: Run) -> GradedDecision:
        step, view, move = decision
        if self.goal == "score":
            scores = move_values(KnownPosition.of(view))
            best = next(iter(scores))
            cost = scores[move] - scores[best]
            error = 0.0
        else:
            row, *_ = self.win_values(view, standing, run, played=move)
            best = (row["move"], row["target"])
            cost = row["value"]
            error = row["value_se"] or 0.0
        if cost <= ROUNDING:
            best = move
            cost = error = 0.0
        verdict = self._scale.verdict(cost, error)
        return GradedDecision(
            step, _move_code(move), _move_code(best), cost, error, verdict, position_code(view)
        )

    def win_values(
        self, view: View, standing: Standing | None, run: Run, played: TargetedMove | None = None
    ) -> Iterator[Row]:
        """Return the rows of `rollout_values.win_values` for a player's view."""
        if NOT_SEEN in chain(view.pile, *view.opponents):
            raise Ungradable(
                f"--goal {self.goal} needs every card that was face up, and one is xx; "
                "--goal score does not"
            )
        position = KnownPosition.of(view)
        totals = None
        if standing:
            position = replace(position, rules=standing.rules)
            totals = standing.totals_from(view.seat)
        table = self._table(view.rules.for_strategies(), view.players)
        return win_values(position, totals, table, run, self.samples, played)


def decisions_of(states: list[State], seat: int) -> Iterator[Decision]:
    """Yield a seat's decisions in order, given the states of a finished hand."""
    before_turns = [state for state in states if not state.drawn]
    for before, turn in zip(before_turns, states[-1].turns):
        if turn.seat != seat:
            continue
        state = before
        if turn.drawn:
            yield decision_at(state, "draw", None)
            state = state.after(("draw", turn.drawn))
        yield decision_at(state, turn.move, turn.slot)


def decision_at(state: State, move: str, slot: int | None) -> Decision:
    """Return the decision to make that move in a state. A draw has no slot."""
    try:
        view = state.view()
    except InputError as error:  # a card that the player saw is logged as xx
        raise Ungradable(str(error)) from None
    target = None if slot is None else known_card_in(state, slot)
    return Decision(len(state.turns) + 1, view, (move, target))


def known_card_in(state: State, slot: int) -> str:
    """Return the rank in a face-down slot of the seat to move, or `unknown` if it does not know."""
    seat = state.seat or 0
    return state.cards[seat - 1][slot - 1] if slot in state.remembered(seat) else UNKNOWN_CARD


def _move_code(move: TargetedMove) -> str:
    word, target = move
    return f"{word} {target}" if target else word
