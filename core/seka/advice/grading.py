"""Grading one seat's decisions in a hand, by the values that `advise` gives them."""

from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

from ...game.checking import LoggedHand, players_of
from ...game.review import GradedDecision, GradedHand, Ungradable, VerdictScale
from ...inputs.specs import StrategySpecs, as_specs, strategy_label
from ...report import Report
from ...runs.run import Run
from ..rules.deck import NOT_SEEN
from ..rules.isomorphism import hand_classes
from ..rules.moves import Move
from ..rules.position import Position
from ..rules.scoring import ranking_of
from ..rules.settings import MAX_PLAYERS, Rules
from ..rules.state import State, dealt_cards, is_undecided, position_of
from ..strategy.bet_sizes import BetSizes, abstract_moves
from ..strategy.tabular import TabularPolicy
from .luck import luck
from .opponents import DEFAULT_OPPONENT, Opposition
from .spots import Opponent, Spot
from .values import MoveValues, move_values

# Deals to sample for one decision among many. The second is for a verdict that is still unclear.
SAMPLE_SIZES = (5_000, 40_000)
MISTAKE_ANTES = 0.2
BLUNDER_ANTES = 1

_MAX_CACHED_DECISIONS = 20_000
_NUMBERED_PLAYERS = {str(number + 1) for number in range(MAX_PLAYERS)}


class SeatHistory(NamedTuple):
    """A hand as one seat knows it."""

    line: Sequence[Position]
    seat: int
    held: Sequence[int | None]  # its hand in each deal
    others: Mapping[int, int]  # each other seat's index among the named opponents


def verdict_scale(rules: Rules) -> VerdictScale:
    """Return the costs, in chips, from which a move is a mistake and a blunder."""
    return VerdictScale("chips", MISTAKE_ANTES * rules.ante, BLUNDER_ANTES * rules.ante)


class Grader:
    """Grades decisions against the same opponents, and remembers the ones that it has valued.

    `sizes` are the amounts to weigh, or None for any. `efforts` are the numbers of deals to sample
    in turn, until a verdict is clear.
    """

    def __init__(
        self,
        against: StrategySpecs,
        sizes: BetSizes | None,
        efforts: Sequence[int | None],
        report: Report,
    ) -> None:
        self._against = as_specs(against)
        self._sizes = sizes
        self._efforts = efforts
        self._report = report
        self._oppositions: dict[Hashable, Opposition] = {}
        self._values: dict[Hashable, tuple[MoveValues, float]] = {}
        self._index_of_name: dict[str, int] = {}
        self._largest_table = 0
        self._decisions = 0
        self._fallback_shares = 0.0  # summed over the decisions
        opponents = ", ".join(map(strategy_label, self._against)) or DEFAULT_OPPONENT
        report.note(f"A cost is in chips, against {opponents}.")

    def grade_logged(
        self, hand: LoggedHand, seat: int, run: Run, by_player: bool = True
    ) -> GradedHand:
        """Grade a seat, counted from 1, in a hand of a log.

        The named opponents keep to their seats, unless they are matched `by_player`.
        """
        own = seat - 1
        last = hand.states[-1]
        names = players_of(hand)
        others = self.opponent_indexes(names if by_player else range(1, len(names) + 1), own)
        history = SeatHistory(positions_of(hand.states), own, hands_held(last, own), others)
        return self.grade(history, None if is_undecided(last) else last.result[own], run)

    def grade(self, history: SeatHistory, net: int | None, run: Run) -> GradedHand:
        """Grade each turn at which the seat had a choice, and measure its first cards' luck."""
        turns = [
            index
            for index, position in enumerate(history.line[:-1])
            if position.seat == history.seat and len(position.legal) > 1
        ]
        decisions = [
            self.decision(history, index, run.subrun(done, len(turns)))
            for done, index in enumerate(turns)
        ]
        strategy = self._strategy_for_luck(history, run)
        cards = history.held[0]
        if cards is None:
            return GradedHand(decisions, net)
        chips = luck(strategy, history.line[0], history.seat, cards, run.threads.count)
        return GradedHand(decisions, net, chips)

    def _strategy_for_luck(self, history: SeatHistory, run: Run) -> str:
        """Return the best strategy for this table that needs no further solving."""
        opponents = self._opponents(history, run).values()
        solved = [opponent.label for opponent in opponents if opponent.adapts]
        is_full = history.line[0].hand.players == self._largest_table
        return solved[0] if solved and is_full else "odds"

    def opponent_indexes(self, players: Sequence[object], own: int) -> dict[int, int]:
        """Return each other seat's index among the named opponents, whoever has left the table."""
        names = {seat: str(name) for seat, name in enumerate(players) if seat != own}
        if set(map(str, players)) <= _NUMBERED_PLAYERS:
            own_number = int(str(players[own]))
            numbers = sorted(set(map(int, _NUMBERED_PLAYERS)) - {own_number})
            return {seat: numbers.index(int(name)) for seat, name in names.items()}
        for name in sorted(names.values(), key=_numbers_last):
            self._index_of_name.setdefault(name, len(self._index_of_name))
        return {seat: self._index_of_name[name] for seat, name in names.items()}

    def _table_key(self, history: SeatHistory) -> tuple[Rules, tuple[int, ...]]:
        """Return the rules, and which of the named opponents is in each other seat."""
        last = len(self._against) - 1
        return history.line[0].rules, tuple(min(index, last) for index in history.others.values())

    def _opponents(self, history: SeatHistory, run: Run) -> dict[int, Opponent]:
        key = self._table_key(history)
        if key not in self._oppositions:
            rules, indexes = key
            players = len(indexes) + 1
            specs = [self._against[index] for index in indexes] if self._against else []
            self._largest_table = max(self._largest_table, players)
            self._oppositions[key] = Opposition.of(specs, rules, players, self._largest_table)
        opponents = self._oppositions[key].build_policies(run.progress, run.threads.count)
        return dict(zip(history.others, opponents))

    def spot(self, history: SeatHistory, index: int, run: Run) -> Spot:
        """Return the decision at that index of the line."""
        position = history.line[index]
        cards = None
        if not (position.may_blind or position.hand.invited):
            cards = history.held[position.hand.replay]
            if cards is None:
                raise Ungradable(f"seat {history.seat + 1}'s own cards are not known")
        return Spot(history.line[: index + 1], cards, self._opponents(history, run), self._sizes)

    def decision(self, history: SeatHistory, index: int, run: Run) -> GradedDecision:
        """Grade the move that was made at that index of the line."""
        spot = self.spot(history, index, run)
        position = spot.position
        played = history.line[index + 1].steps[-1].as_move
        values = self._values_of(spot, played, self._table_key(history), run)
        best, cost, error = values.cost(played)
        deck = ranking_of(position.rules).deck
        cards = "unseen" if spot.cards is None else deck.write_hand(spot.cards)
        when = f" after '{position.history_text}'" if position.history_text else ", first to play"
        verdict = verdict_scale(position.rules).verdict(cost, error)
        step = len(position.history) + 1
        return GradedDecision(step, str(played), str(best), cost, error, verdict, cards + when)

    def _values_of(self, spot: Spot, played: Move, table: Hashable, run: Run) -> MoveValues:
        """Value the moves, or look them up: the same decisions come up often in a log."""
        if len(self._values) >= _MAX_CACHED_DECISIONS:
            self._values.clear()
        moves = sorted({*abstract_moves(spot.position, spot.sizes), played})
        scale = verdict_scale(spot.position.rules)
        for samples in self._efforts:
            key = (table, _decision_key(spot), samples, *moves)
            if key not in self._values:
                values = move_values(spot, moves, run, samples)
                self._values[key] = values, spot.fallback_share(values.turns, values.fallback_turns)
                self._note_slips(spot)
            values, fallback_share = self._values[key]
            _, cost, error = values.cost(played)
            if scale.verdict(cost, error) != "unclear":
                break
        self._record(values, fallback_share, run)
        return values

    def _note_slips(self, spot: Spot) -> None:
        for seat in spot.slips:
            label = spot.opponents[seat].label
            self._report.note(f"Moves that {label} would never make are read as slips.")

    def _record(self, values: MoveValues, fallback_share: float, run: Run) -> None:
        """Bring the report's `meta` up to date, so that an interrupted review has it too."""
        meta = self._report.meta
        if not values.is_exact:
            meta["seed"] = run.seed
        if values.foresight is not None:
            meta["foresight"] = min(values.foresight, meta.get("foresight", values.foresight))
        self._decisions += 1
        self._fallback_shares += fallback_share
        meta["fallback_share"] = float(self._fallback_shares / self._decisions)


def _numbers_last(name: str) -> tuple[int, str]:
    """Sort names that are numbers by size, after the others, which keep their order."""
    return (len(name), name) if name.isdigit() else (0, "")


def _decision_key(spot: Spot) -> Hashable:
    """Return what tells a decision from others. Tabular opponents treat a class of hands alike."""
    position = spot.position
    cards = spot.cards
    policies = [opponent.policy for opponent in spot.opponents.values()]
    if cards is not None and all(isinstance(policy, TabularPolicy) for policy in policies):
        cards = int(hand_classes(ranking_of(position.rules)).of_hand[cards])
    return tuple(spot.line[0].hand.chips), position.steps, tuple(position.hand.chips), cards


def positions_of(states: Sequence[State]) -> list[Position]:
    """Return the position of each state, and those after a look, which a log leaves out."""
    line = [position_of(states[0])]
    for state in states[1:]:
        if len(position_of(state).steps) > len(line[-1].steps) + 1:
            line.append(line[-1].after_looking)
        line.append(position_of(state))
    return line


def hands_held(state: State, seat: int) -> list[int | None]:
    """Return a seat's hand in each deal so far, or None where it is not known."""
    deck = ranking_of(state.rules).deck
    return [
        deck.number_of(deal[seat]) if deal[seat] and NOT_SEEN not in deal[seat] else None
        for deal in dealt_cards(state)
    ]
