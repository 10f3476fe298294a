"""Grading one seat's decisions in a hand, as `advise` values them, and the luck of its cards."""

from collections.abc import Hashable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...game.checking import LoggedHand
from ...game.review import GradedDecision, GradedHand, Ungradable, VerdictScale, players_of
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
from ..simulator.jobs import HandsJob
from ..simulator.simulator import Simulator
from ..solver.registry import REGISTRY
from ..strategy.bet_sizes import BetSizes, abstract_moves
from ..strategy.tabular import TabularPolicy
from .opponents import TRANSLATED_MOVE_NOTE, Opposition, caveats
from .spots import Opponent, Spot
from .values import MoveValues, move_values

SAMPLE_SIZES = (
    5_000,
    40_000,
)  # deals for a decision among many; the second where the first leaves the verdict unclear
MISTAKE, BLUNDER = 0.2, 1  # antes
_REMEMBERED = 20_000  # decisions
_LUCK_HANDS = 400_000


class SeatHistory(NamedTuple):
    """A hand as one seat knows it."""

    line: Sequence[Position]
    seat: int
    held: Sequence[int | None]  # its hand in each deal
    others: Mapping[int, int]  # each other seat's place among the named opponents


def verdict_scale(rules: Rules) -> VerdictScale:
    return VerdictScale("chips", MISTAKE * rules.ante, BLUNDER * rules.ante)


@lru_cache(maxsize=32)
def luck_of(strategy: str, rules: Rules, players: int, threads: int) -> Array:
    """[seat, hand]: what a table of that strategy wins with the hand in that seat, less the seat's average."""
    ranking = ranking_of(rules)
    numbers = {(each.kind, each.points): number for number, each in enumerate(ranking.holdings)}
    policy = REGISTRY.resolve(strategy, rules, players).build(lambda share: None, threads)
    simulator = Simulator(rules, players, [strategy] * players, (policy,) * players, seed=0)
    job = HandsJob(simulator, stacks=None, rotate=False, by="hand")
    worth = np.zeros((players, len(numbers)))
    for row in job.rows(job.run(0, _LUCK_HANDS), _LUCK_HANDS):
        worth[row["player"] - 1, numbers[row["kind"], row["points"]]] = row["mean_net"]
    by_hand = worth[:, ranking.holding]
    return np.asarray(by_hand - by_hand[:, ranking.deck.dealt].mean(axis=1, keepdims=True))


class Grader:
    """`efforts` are the numbers of deals to try in turn, until a verdict is clear."""

    def __init__(
        self, against: StrategySpecs, sizes: BetSizes, efforts: Sequence[int | None], report: Report
    ) -> None:
        self._against, self._sizes, self._efforts, self._report = (
            as_specs(against),
            sizes,
            efforts,
            report,
        )
        self._oppositions: dict[Hashable, Opposition] = {}
        self._values: dict[Hashable, tuple[MoveValues, float]] = {}
        self._roster: dict[str, int] = {}
        self._largest = 0  # table so far
        self._graded, self._by_rule, self._caveats = 0, 0.0, list[str]()
        self._foresight: int | None = None
        whom = (
            ", ".join(map(strategy_label, self._against))
            or "equilibrium heads-up, and expert at a larger table"
        )
        report.note(f"A cost is in chips, against {whom}.")

    def grade_logged(
        self, hand: LoggedHand, seat: int, run: Run, by_player: bool = True
    ) -> GradedHand:
        """A hand of a log. Opponents keep to their seats, unless they are named `by_player`."""
        last, names = hand.states[-1], players_of(hand)
        others = self.opponent_indexes(names if by_player else range(1, len(names) + 1), seat - 1)
        net = None if is_undecided(last) else last.result[seat - 1]
        return self.grade(
            SeatHistory(positions_of(hand.states), seat - 1, hands_held(last, seat - 1), others),
            net,
            run,
        )

    def grade(self, told: SeatHistory, net: int | None, run: Run) -> GradedHand:
        turns = [
            place
            for place, at in enumerate(told.line[:-1])
            if at.seat == told.seat and len(at.legal) > 1
        ]
        decisions = [
            self.decision(told, place, run.subrun(done, len(turns)))
            for done, place in enumerate(turns)
        ]
        start, first = told.line[0], told.held[0]
        solved = (each.label for each in self._opponents(told, run)[1].values() if each.adapts)
        sound = (
            next(solved, "odds") if start.hand.players == self._largest else "odds"
        )  # nothing more is solved
        luck = luck_of(sound, start.rules, start.hand.players, run.threads.count)
        return GradedHand(decisions, net, None if first is None else float(luck[told.seat, first]))

    def opponent_indexes(self, players: Sequence[object], own: int) -> dict[int, int]:
        """For each other seat, its player's place among the named opponents, whoever has left the table."""
        names = {seat: str(name) for seat, name in enumerate(players) if seat != own}
        if {*map(str, players)} <= {str(number + 1) for number in range(MAX_PLAYERS)}:
            return {
                seat: int(name) - 1 - (int(name) > int(str(players[own])))
                for seat, name in names.items()
            }
        for name in sorted(
            names.values(), key=lambda name: (len(name), name) if name.isdigit() else (0, "")
        ):
            self._roster.setdefault(name, len(self._roster))
        return {seat: self._roster[name] for seat, name in names.items()}

    def _opponents(self, told: SeatHistory, run: Run) -> tuple[Hashable, dict[int, Opponent]]:
        """What tells the table from others, and its opponents by seat."""
        rules, named = told.line[0].rules, self._against
        places = tuple(min(place, len(named) - 1) for place in told.others.values())
        if (table := (rules, places)) not in self._oppositions:
            specs = named and [named[place] for place in places]
            self._largest = max(self._largest, len(places) + 1)
            self._oppositions[table] = Opposition.of(
                specs, rules, len(places) + 1, self._sizes, self._largest
            )
        return table, dict(
            zip(
                told.others,
                self._oppositions[table].build_policies(run.progress, run.threads.count),
            )
        )

    def spot(self, told: SeatHistory, place: int, run: Run) -> Spot:
        at = told.line[place]
        cards = None if at.may_blind or at.hand.invited else told.held[at.hand.replay]
        if cards is None and not (at.may_blind or at.hand.invited):
            raise Ungradable(f"seat {told.seat + 1}'s own cards are not known")
        return Spot(told.line[: place + 1], cards, self._opponents(told, run)[1], self._sizes)

    def decision(self, told: SeatHistory, place: int, run: Run) -> GradedDecision:
        """The move that was made at that place in the line."""
        spot, played = self.spot(told, place, run), told.line[place + 1].steps[-1].as_move
        at, table = spot.position, self._opponents(told, run)[0]
        values = self._valued(spot, played, table, run)
        best, cost, error = values.cost(played)
        if error and (values.is_undersampled(played) or values.is_undersampled(best)):
            self._report.note(
                "The sample is too thin to settle some later moves, so a wide ± on a cost is a range."
            )
        seen = "unseen" if spot.cards is None else ranking_of(at.rules).deck.write_hand(spot.cards)
        where = f"{seen} after '{at.history_text}'" if at.history_text else f"{seen}, first to play"
        verdict = verdict_scale(at.rules).verdict(cost, error)
        return GradedDecision(
            len(at.history) + 1, str(played), str(best), cost, error, verdict, where
        )

    def _valued(self, spot: Spot, played: Move, table: Hashable, run: Run) -> MoveValues:
        """The same decisions come up again and again in a log."""
        at, moves, cards = (
            spot.position,
            sorted({*abstract_moves(spot.position, self._sizes), played}),
            spot.cards,
        )
        if cards is not None and all(
            isinstance(each.policy, TabularPolicy) for each in spot.opponents.values()
        ):
            cards = int(hand_classes(ranking_of(at.rules)).of_hand[cards])
        if len(self._values) >= _REMEMBERED:
            self._values.clear()
        for samples in self._efforts:
            key = (
                table,
                tuple(spot.line[0].hand.chips),
                at.steps,
                repr(at.hand.chips),
                cards,
                samples,
                *moves,
            )
            if key not in self._values:
                if spot.is_off_tree or any(each.surprise for each in spot.range_estimates.values()):
                    self._report.note(TRANSLATED_MOVE_NOTE)
                values = move_values(spot, moves, run, samples)
                self._values[key] = values, spot.fallback_share(values.turns, values.fallback_turns)
            values, by_rule = self._values[key]
            if verdict_scale(at.rules).verdict(*values.cost(played)[1:]) != "unclear":
                break
        if not values.is_exact:
            self._report.meta["seed"] = run.seed
        self._note_caveats(by_rule, values.foresight)
        return values

    def _note_caveats(self, by_rule: float, foresight: int | None) -> None:
        """They are brought up to date at each decision, so that an interrupted review has them too."""
        others = [note for note in self._report.notes if note not in self._caveats]
        self._graded, self._by_rule = self._graded + 1, self._by_rule + by_rule
        self._foresight = self._foresight if foresight is None else foresight
        self._caveats = caveats(self._by_rule / self._graded, self._foresight)
        self._report.notes[:] = others + self._caveats


def positions_of(states: Sequence[State]) -> list[Position]:
    """Each position, with those after a look that the log leaves out."""
    line = [position_of(states[0])]
    for state in states[1:]:
        if len(position_of(state).steps) > len(line[-1].steps) + 1:
            line.append(line[-1].after_looking)
        line.append(position_of(state))
    return line


def hands_held(state: State, seat: int) -> list[int | None]:
    deck = ranking_of(state.rules).deck
    return [
        deck.number_of(deal[seat]) if deal[seat] and NOT_SEEN not in deal[seat] else None
        for deal in dealt_cards(state)
    ]
