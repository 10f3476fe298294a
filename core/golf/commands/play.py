"""`play`: a match of Golf at the keyboard."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Unpack

from ...errors import InputError
from ...files import FilePath
from ...game.checking import LoggedHand, Record
from ...game.play import (
    YOU,
    Console,
    action_sentence,
    complete_word,
    opponents_of,
    play_work,
    player_name,
)
from ...game.review import GradedDecision, GradedHand
from ...inputs.specs import StrategySpec, StrategySpecs
from ...inputs.validators import Count
from ...runs.run import Run
from ...runs.work import RunOptions, Work, new_report, read_run_options
from ..advice.grading import (
    POINTS_SCALE,
    decision_in_words,
    grade_decision,
    grade_hand,
    known_card_in,
)
from ..advice.wording import move_in_words
from ..rules.settings import MAX_MATCH_HANDS, PLAYERS, SLOTS, Rules, RulesSource, match_is_over
from ..rules.state import Move, State
from ..simulator.probabilities import move_probabilities
from ..strategy.expert_tables import ExpertPolicy
from ..strategy.move_values import KnownPosition, move_values
from ..strategy.registry import GolfTable, checked_table
from ..strategy.winner_tables import WinnerPolicy
from .policy import policy


def play(
    console: Console,
    *,
    against: StrategySpecs = (),
    players: int | str | None = None,
    hands: Count | None = None,
    coach: str = "warn",
    log: FilePath | None = None,
    rules: RulesSource = None,
    **running: Unpack[RunOptions],
) -> Work:
    """You are player 1, and the deal moves on. The coach judges by the expected score."""
    rules, options = Rules.load(rules), read_run_options(running)
    specs = opponents_of(against, players, PLAYERS, "winner")
    table = checked_table(specs, rules, len(specs) + 1)
    report = new_report(
        "play",
        POINTS_SCALE.layout(decision_in_words, "lookahead"),
        rules,
        against=table.labels,
        players=table.players,
    )
    report.note("A cost is what the move adds to the expected score.")
    host = _Host(rules, table, specs, [0] * table.players)
    ending = (
        f"after {rules.holes} hands" if rules.holes else f"once somebody reaches {rules.target}"
    )
    host.about = f"The lowest total wins, {ending}. {host.about}"
    return play_work(report, host, console, coach=coach, hands=hands, log=log, options=options)


@dataclass
class _Host:
    rules: Rules
    table: GolfTable
    specs: Sequence[StrategySpec]  # from player 2 on
    totals: list[int]  # by player
    played: int = 0
    about: str = (
        "Your cards lie in places 1 to 4. [9] is face down, and [?] is one that you do not know. "
        "'take 3' puts the pile's card in place 3, and 'flip 3' turns that card up. Or 'draw', and then "
        "'keep 3' puts the new card there, while 'reject 3' throws it away and turns that card up."
    )

    @property
    def _is_over(self) -> bool:
        return self.played >= MAX_MATCH_HANDS or match_is_over(
            self.rules, self.played, max(self.totals)
        )

    def deal(self, seed: int, number: int, players: list[int]) -> tuple[State, Record] | None:
        if self._is_over:
            return None
        totals = [self.totals[player - 1] for player in players]
        state = State.deal(
            seed, number, players=len(players), rules=self.rules, match=1, totals=totals
        )
        return state, {"hand": number, "match": 1, "players": players}

    def warm_up(self, run: Run) -> None:
        state = State.deal(0, players=self.table.players, rules=self.rules)
        for play in self.table.build_policies(run):
            if isinstance(play, ExpertPolicy | WinnerPolicy):  # which are kernels
                run.call(partial(move_probabilities, play, state))

    def move_probabilities(self, player: int, state: State) -> Mapping[Move, float]:
        return policy(self.specs[player - 2], state)

    def events(self, before: State | None, after: State, players: list[int]) -> Iterator[str]:
        if before is None or after.drawn:
            return
        seat, move, _, drawn, top, shown = after.turns[-1]
        verb, rest = {
            "take": ("take", f"the {top}, discarding {after.pile[-1]}"),
            "flip": ("turn", f"up {shown}"),
            "keep": ("draw", f"{drawn}, keeping it and discarding {after.pile[-1]}"),
            "reject": ("draw", f"{drawn}, throwing it away and turning up {shown}"),
        }[move]
        yield action_sentence(players[seat - 1], verb, rest)

    def describe_table(self, state: State, players: list[int]) -> Iterator[str]:
        if state.drawn:
            yield f"  You draw {state.drawn}."
            return
        for seat in sorted(range(1, len(players) + 1), key=lambda seat: -players[seat - 1]):
            down, known = (
                state.face_down(seat),
                state.remembered(seat) if players[seat - 1] == YOU else [],
            )
            cards = (
                f"[{card if slot in known else '?'}]" if slot in down else f" {card} "
                for slot, card in enumerate(state.cards[seat - 1], 1)
            )
            yield f"  {player_name(players[seat - 1]):10}{' '.join(cards)}".rstrip()
        places = "".join(f"{slot:^4}" for slot in range(1, SLOTS + 1))
        yield f"  {'place':10}{places}  Pile: {state.pile[-1]}"

    def choices(self, state: State) -> str:
        slots = "/".join(map(str, state.face_down(state.seat or 0)))
        return (
            f"keep {slots}, reject {slots}" if state.drawn else f"draw, take {slots}, flip {slots}"
        )

    def read(self, text: str, state: State) -> Move:
        """The last face-down card need not be named."""
        typed, _, place = re.sub(r" ?= ?| |(?=\d)", "=", text, count=1).partition("=")
        word = complete_word(
            typed or text, ("keep", "reject") if state.drawn else ("draw", "take", "flip")
        )
        slots = [str(slot) for slot in state.face_down(state.seat or 0)]
        if word == "draw":
            return word
        if (place := place or slots[0] * (len(slots) == 1)) not in slots:
            raise InputError(f"Name the place of a face-down card, as in '{word} {slots[0]}'")
        return word, int(place)

    def hint(self, states: list[State], players: list[int], run: Run) -> Iterator[str]:
        state, view = states[-1], states[-1].view()
        slots = {known_card_in(state, slot): slot for slot in reversed(state.face_down(view.seat))}
        yield "The score that you can expect after each move:"
        for (move, target), value in move_values(KnownPosition.of(view)).items():
            typed = f"{move} {slots[target]}" if target else move
            yield f"  {value:6.2f}  {typed:10}{move_in_words(move, target, view.card) if target else ''}".rstrip()

    def judge(self, states: list[State], players: list[int], run: Run) -> GradedDecision:
        *_, before, after = states
        move = (
            ("draw", None)
            if after.drawn
            else (after.turns[-1].move, known_card_in(before, after.turns[-1].slot))
        )
        graded = grade_decision(len(before.turns) + 1, before.view(), move)
        word, _, target = graded.best.partition(" ")
        return graded._replace(best=move_in_words(word, target, before.view().card))

    def grade(self, hand: LoggedHand, seat: int, run: Run) -> GradedHand:
        return grade_hand(hand, seat, run)

    def settle(self, state: State, players: list[int]) -> Iterator[str]:
        self.played += 1
        for player, cards, score in sorted(zip(players, state.cards, state.result), reverse=True):
            self.totals[player - 1] += score
            yield (
                f"  {player_name(player):10} {'   '.join(cards)}   scores {score:3}, in all {self.totals[player - 1]:3}"
            )
        winners = [
            player for player, total in enumerate(self.totals, 1) if total == min(self.totals)
        ]
        for player in winners if self._is_over else ():
            yield action_sentence(player, "win" if len(winners) == 1 else "share", "the match")
