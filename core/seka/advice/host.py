"""Seka's side of `play`: the dealer, the opponents and the coach. game/play.py has the dialogue."""

from collections.abc import Iterator, Mapping
from functools import partial

from ...game.checking import LoggedHand, Record
from ...game.play import (
    YOU,
    action_clause,
    action_sentence,
    passed_deal,
    sentence,
)
from ...game.registry import TableSetup
from ...game.review import GradedDecision, GradedHand
from ...phrases import counted, listed
from ...report import Z95, Row
from ...runs.run import Run
from ..rules.legality import NamedMove
from ..rules.settings import Rules
from ..rules.state import State, position_of
from ..simulator.sessions import next_seating
from ..solver.subgames import resolve_subgame
from ..strategy.bet_sizes import abstract_moves
from ..strategy.probabilities import probabilities_in_state
from ..strategy.tabular import AnyPolicy
from . import table_talk, typed_moves
from .grading import SAMPLE_SIZES, Grader, SeatHistory, hands_held, positions_of
from .sampling import sample_deals
from .values import move_values
from .wording import move_in_words, move_name_in_words, notable_moves, recommendation


class SekaHost:
    """The `PlayHost` for Seka, which says what each method does. It keeps the players' chips.

    `warm_up_grader` grades the made-up hands of `warm_up`, which must not reach the report.
    """

    events = staticmethod(table_talk.events)
    describe_table = staticmethod(table_talk.describe_table)
    choices = staticmethod(table_talk.legal_moves_in_words)
    read = staticmethod(typed_moves.read_typed_move)

    def __init__(
        self,
        rules: Rules,
        table: TableSetup[Rules, AnyPolicy],
        stacks: tuple[int, ...] | None,
        grader: Grader,
        warm_up_grader: Grader,
    ) -> None:
        self.table = table
        self.about = table_talk.instructions(rules)
        self._rules = rules
        self._has_stacks = stacks is not None
        # By player. Without stacks, these are their winnings so far.
        self._chips = dict(enumerate(stacks or [0] * table.players, 1))
        self._seatings: list[list[int]] = []  # of each finished hand
        self._grader = grader
        self._warm_up_grader = warm_up_grader

    def deal(self, seed: int, number: int, players: list[int]) -> tuple[State, Record] | None:
        """Deal a hand, unless the person has no chips or no opponents left."""
        if not self._has_stacks:
            state = State.deal(seed, number, players=len(players), rules=self._rules)
            return state, {"hand": number, "players": players}
        if YOU not in players or len(players) < 2:
            return None
        stacks = [self._chips[player] for player in players]
        state = State.deal(seed, number, players=len(players), stacks=stacks, rules=self._rules)
        return state, {"hand": number, "session": 1, "players": players}

    def next_seating(self, players: list[int]) -> list[int]:
        """Seat the players as a simulated session would."""
        if not self._has_stacks:
            return passed_deal(players)
        seated = next_seating([player - 1 for player in players], list(self._chips.values()))
        return [player + 1 for player in seated]

    def warm_up(self, run: Run) -> None:
        """Use every kernel once, at the full table and, if that can shrink, heads-up."""
        run.call(partial(self.next_seating, list(self._chips)))
        table_sizes = [self.table.players, 2] if self._has_stacks else [self.table.players]
        for size in table_sizes:
            start = State.deal(0, players=size, rules=self._rules)
            history = self._history([start, start.after("fold")], list(range(1, size + 1)))
            self._warm_up_grader.grade(history, None, run)
            spot = self._warm_up_grader.spot(history, 0, run)
            known = spot.known()
            run.call(partial(sample_deals, known, count=1, seed=0))
            if any(opponent.adapts for opponent in spot.opponents.values()):
                run.call(partial(resolve_subgame, spot.position, known.reach, ("min",), visits=1))

    def move_probabilities(self, player: int, state: State) -> Mapping[NamedMove, float]:
        """Return an opponent's mixed strategy, for the table as it is now."""
        strategy = self.table.strategies[player - 2]  # they start at player 2
        strategy = strategy.for_table_size(position_of(state).hand.players)
        return probabilities_in_state(state, strategy.build(lambda share: None))

    def _history(self, states: list[State], players: list[int]) -> SeatHistory:
        seat = players.index(YOU)
        others = self._grader.opponent_indexes(players, seat)
        return SeatHistory(positions_of(states), seat, hands_held(states[-1], seat), others)

    def hint(self, states: list[State], players: list[int], run: Run) -> Iterator[str]:
        """Yield the recommendation, and then the moves and values that `advise` would show."""
        history = self._history(states, players)
        spot = self._grader.spot(history, len(history.line) - 1, run)
        moves = sorted(abstract_moves(spot.position, spot.sizes))
        values = move_values(spot, moves, run, SAMPLE_SIZES[-1])
        yield recommendation(spot, values)
        for move in values.ranked if spot.listed_sizes else notable_moves(values):
            value, error = values.of(move)
            margin = f" ± {Z95 * error:.1f}" if error else ""
            yield f"  {move_in_words(move):14}{value:+z8.1f} chips{margin}"

    def judge(self, states: list[State], players: list[int], run: Run) -> GradedDecision:
        """Grade the person's last move, and give the best move in words."""
        history = self._history(states, players)
        graded = self._grader.decision(history, len(history.line) - 2, run)
        return graded._replace(best=move_name_in_words(*graded.best.split("=")))

    def grade(self, hand: LoggedHand, seat: int, run: Run) -> GradedHand:
        """Grade a finished hand. Decisions that the coach has judged are not valued again."""
        return self._grader.grade_logged(hand, seat, run)

    def settle(self, state: State, players: list[int]) -> Iterator[str]:
        """Move the chips, and yield who won and how everybody stands."""
        self._seatings.append(players)
        for player, net in zip(players, state.result):
            self._chips[player] += net
        yield from table_talk.payout(state, players)
        if not self._has_stacks:
            yield f"So far, {self._standings()}."
            return
        for player in players:
            if not self._chips[player]:
                yield action_sentence(player, "go", "bust")
        if any(self._chips.values()):  # the rake may take them all
            yield sentence(self._standings())

    def outcome(self) -> str:
        """Return everybody's chips or winnings, and why the game is over if it is."""
        after = f"After {counted(len(self._seatings), 'hand')}"
        with_chips = [player for player, chips in self._chips.items() if chips]
        if self._has_stacks and YOU not in with_chips:
            return f"{after}, you are bust."
        if self._has_stacks and with_chips == [YOU]:
            return f"{after}, {self._standings()}, and everybody else is bust."
        return f"{after}, {self._standings()}."

    def _standings(self) -> str:
        """Return a clause with the chips of each player who has any, or else their winnings."""
        clauses: list[str] = []
        for player, chips in self._chips.items():
            if not self._has_stacks:
                clauses.append(action_clause(player, "be", _up_or_down(chips)))
            elif chips:
                amount = f"{chips:,}" if clauses else counted(chips, "chip")
                clauses.append(action_clause(player, "have", amount))
        return listed(clauses)

    def decision_in_words(self, row: Row) -> str:
        """Return a row of the final review in the words of the screen."""
        return table_talk.reviewed_decision(row, self._rules, self._seatings[row["hand"] - 1])


def _up_or_down(winnings: int) -> str:
    if not winnings:
        return "even"
    return f"up {winnings:,}" if winnings > 0 else f"down {-winnings:,}"
