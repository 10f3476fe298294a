"""Grading one seat's decisions in a hand, as `advise` values them, and the luck of its cards."""

from collections.abc import Hashable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...game.checking import LoggedHand
from ...game.review import Decision, Graded, LeftOut, Scale, players_of
from ...inputs.specs import StrategySpecs, as_specs, label
from ...report import Report
from ...runs.run import Run
from ..advice.spots import Opponent, Spot
from ..advice.values import Values, values_of
from ..rules.deck import NOT_SEEN
from ..rules.isomorphism import hand_classes
from ..rules.moves import Move
from ..rules.position import Position
from ..rules.scoring import ranking_of
from ..rules.settings import MOST_PLAYERS, Rules
from ..rules.state import State
from ..solver.sizes import Sizes, offered
from ..strategy.tabulated import Tabulated
from .opponents import REINTERPRETED, Opposition, caveats
from .simulate import simulate

EFFORTS = (5_000, 40_000)  # deals for a decision among many; the second where the first leaves the verdict unclear
MISTAKE, BLUNDER = 0.2, 1  # antes
_REMEMBERED = 20_000  # decisions
_LUCK_HANDS = 400_000


class Told(NamedTuple):
    """A hand as one seat knows it."""

    line: Sequence[Position]
    seat: int
    held: Sequence[int | None]  # its hand in each deal
    others: Mapping[int, int]  # each other seat's place among the named opponents


def scale_of(rules: Rules) -> Scale:
    return Scale("chips", MISTAKE * rules.ante, BLUNDER * rules.ante)


@lru_cache(maxsize=32)
def luck_of(strategy: str, rules: Rules, players: int, threads: int) -> Array:
    """[seat, hand]: what a table of that strategy wins with the hand in that seat, less the seat's average."""
    ranking = ranking_of(rules)
    numbers = {(each.kind, each.points): number for number, each in enumerate(ranking.holdings)}
    played = simulate(strategy, players=players, by="hand", hands=_LUCK_HANDS, rules=rules, seed=0, threads=threads)
    worth = np.zeros((players, len(numbers)))
    for row in played.rows:
        worth[row["player"] - 1, numbers[row["kind"], row["points"]]] = row["mean_net"]
    by_hand = worth[:, ranking.holding]
    return np.asarray(by_hand - by_hand[:, ranking.deck.dealt].mean(axis=1, keepdims=True))


class Judge:
    """`efforts` are the numbers of deals to try in turn, until a verdict is clear."""

    def __init__(self, against: StrategySpecs, sizes: Sizes, efforts: Sequence[int | None], report: Report) -> None:
        self._against, self._sizes, self._efforts, self._report = as_specs(against), sizes, efforts, report
        self._oppositions: dict[Hashable, Opposition] = {}
        self._values: dict[Hashable, tuple[Values, float]] = {}
        self._roster: dict[str, int] = {}
        self._largest = 0  # table so far
        self._graded, self._by_rule, self._caveats = 0, 0.0, list[str]()
        self._foresight: int | None = None
        whom = ", ".join(map(label, self._against)) or "equilibrium heads-up, and expert at a larger table"
        report.note(f"A cost is in chips, against {whom}.")

    def logged(self, hand: LoggedHand, seat: int, run: Run, by_player: bool = True) -> Graded:
        """A hand of a log. Opponents keep to their seats, unless they are named `by_player`."""
        last, names = hand.states[-1], players_of(hand)
        others = self.places(names if by_player else range(1, len(names) + 1), seat - 1)
        net = None if last._is_undecided else last.result[seat - 1]
        return self.graded(Told(line_of(hand.states), seat - 1, held_in(last, seat - 1), others), net, run)

    def graded(self, told: Told, net: int | None, run: Run) -> Graded:
        turns = [place for place, at in enumerate(told.line[:-1]) if at.seat == told.seat and len(at.legal) > 1]
        decisions = [self.decision(told, place, run.part(done, len(turns))) for done, place in enumerate(turns)]
        start, first = told.line[0], told.held[0]
        solved = (each.label for each in self._opponents(told, run)[1].values() if each.adapts)
        sound = next(solved, "odds") if start.hand.players == self._largest else "odds"  # nothing more is solved
        luck = luck_of(sound, start.rules, start.hand.players, run.threads.count)
        return Graded(decisions, net, None if first is None else float(luck[told.seat, first]))

    def places(self, players: Sequence[object], own: int) -> dict[int, int]:
        """For each other seat, its player's place among the named opponents, whoever has left the table."""
        names = {seat: str(name) for seat, name in enumerate(players) if seat != own}
        if {*map(str, players)} <= {str(number + 1) for number in range(MOST_PLAYERS)}:
            return {seat: int(name) - 1 - (int(name) > int(str(players[own]))) for seat, name in names.items()}
        for name in sorted(names.values(), key=lambda name: (len(name), name) if name.isdigit() else (0, "")):
            self._roster.setdefault(name, len(self._roster))
        return {seat: self._roster[name] for seat, name in names.items()}

    def _opponents(self, told: Told, run: Run) -> tuple[Hashable, dict[int, Opponent]]:
        """What tells the table from others, and its opponents by seat."""
        rules, named = told.line[0].rules, self._against
        places = tuple(min(place, len(named) - 1) for place in told.others.values())
        if (table := (rules, places)) not in self._oppositions:
            specs = named and [named[place] for place in places]
            self._largest = max(self._largest, len(places) + 1)
            self._oppositions[table] = Opposition.of(specs, rules, len(places) + 1, self._sizes, self._largest)
        return table, dict(zip(told.others, self._oppositions[table].built(run.progress, run.threads.count)))

    def spot(self, told: Told, place: int, run: Run) -> Spot:
        at = told.line[place]
        cards = None if at.may_blind or at.hand.invited else told.held[at.hand.replay]
        if cards is None and not (at.may_blind or at.hand.invited):
            raise LeftOut(f"seat {told.seat + 1}'s own cards are not known")
        return Spot(told.line[: place + 1], cards, self._opponents(told, run)[1], self._sizes)

    def decision(self, told: Told, place: int, run: Run) -> Decision:
        """The move that was made at that place in the line."""
        spot, played = self.spot(told, place, run), told.line[place + 1].steps[-1].played
        at, table = spot.position, self._opponents(told, run)[0]
        values = self._valued(spot, played, table, run)
        best, cost, error = values.cost(played)
        if error and (values.is_thin(played) or values.is_thin(best)):
            self._report.note("The sample is too thin to settle some later moves, so a wide ± on a cost is a range.")
        seen = "unseen" if spot.cards is None else ranking_of(at.rules).deck.write_hand(spot.cards)
        where = f"{seen} after '{at.told}'" if at.told else f"{seen}, first to play"
        verdict = scale_of(at.rules).verdict(cost, error)
        return Decision(len(at.history) + 1, str(played), str(best), cost, error, verdict, where)

    def _valued(self, spot: Spot, played: Move, table: Hashable, run: Run) -> Values:
        """The same decisions come up again and again in a log."""
        at, moves, cards = spot.position, sorted({*offered(spot.position, self._sizes), played}), spot.cards
        if cards is not None and all(isinstance(each.play, Tabulated) for each in spot.opponents.values()):
            cards = int(hand_classes(ranking_of(at.rules)).of_hand[cards])
        if len(self._values) >= _REMEMBERED:
            self._values.clear()
        for samples in self._efforts:
            key = table, tuple(spot.line[0].hand.chips), at.steps, repr(at.hand.chips), cards, samples, *moves
            if key not in self._values:
                if spot.is_outside or any(each.surprise for each in spot.readings.values()):
                    self._report.note(REINTERPRETED)
                values = values_of(spot, moves, run, samples)
                self._values[key] = values, spot.share_by_rule(values.turns, values.ruled)
            values, by_rule = self._values[key]
            if scale_of(at.rules).verdict(*values.cost(played)[1:]) != "unclear":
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


def line_of(states: Sequence[State]) -> list[Position]:
    """Each position, with those after a look that the log leaves out."""
    line = [states[0]._position]
    for state in states[1:]:
        if len(state._position.steps) > len(line[-1].steps) + 1:
            line.append(line[-1].looked)
        line.append(state._position)
    return line


def held_in(state: State, seat: int) -> list[int | None]:
    deck = ranking_of(state.rules).deck
    return [deck.number_of(deal[seat]) if deal[seat] and NOT_SEEN not in deal[seat] else None for deal in state._deals]
