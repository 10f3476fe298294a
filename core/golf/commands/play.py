"""`golf play`: a match of Golf at the keyboard, against strategies and with a coach."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Unpack

from ...errors import InputError
from ...files import FilePath
from ...game.checking import LoggedHand, Record
from ...game.play import (
    YOU,
    Console,
    action_clause,
    action_sentence,
    complete_word,
    opponents_of,
    passed_deal,
    play_work,
    player_in_words,
    player_name,
    sentence,
)
from ...game.review import GradedDecision, GradedHand
from ...inputs.cards import JOKER_RANK
from ...inputs.specs import StrategySpec, StrategySpecs
from ...inputs.validators import Count
from ...intervals import rate_bound
from ...layout import share_column
from ...phrases import counted, listed
from ...render.cells import format_column
from ...report import Row
from ...runs.run import Run
from ...runs.work import RunOptions, Work, new_report, read_run_options
from ..advice.goals import GOAL
from ..advice.grading import Grader, decision_at, known_card_in
from ..advice.standings import Standing
from ..advice.wording import card_in_words, card_with_article, move_in_words
from ..rules.settings import MAX_MATCH_HANDS, PLAYERS, SLOTS, Rules, RulesSource, match_is_over
from ..rules.state import Move, State
from ..simulator.probabilities import move_probabilities
from ..strategy.expert_tables import ExpertPolicy
from ..strategy.move_values import KnownPosition, TargetedMove, move_values
from ..strategy.registry import REGISTRY, GolfTable, checked_table
from ..strategy.winner_tables import WinnerPolicy
from .policy import policy

# The Russian and Ukrainian words for each move.
_MOVES_IN_ENGLISH = {
    **dict.fromkeys(("тяну", "тянуть", "колода", "тягну", "тягнути"), "draw"),
    **dict.fromkeys(("беру", "взять", "взяти"), "take"),
    **dict.fromkeys(("открываю", "открыть", "перевернуть", "відкриваю", "відкрити"), "flip"),
    **dict.fromkeys(("оставляю", "оставить", "залишаю", "залишити"), "keep"),
    **dict.fromkeys(("сбрасываю", "сбросить", "скинуть", "скидаю", "скинути"), "reject"),
}
HOW_TO_PLAY = (
    "Your cards lie in slots 1 to 4. [9] is face down, and [?] is one that you do not know. "
    "'take 3' puts the pile's card in slot 3, and 'flip 3' turns that card up. Or 'draw', and then "
    "'keep 3' puts the new card there, while 'reject 3' throws it away and turns that card up."
)
# What may come between a move and its slot: `take 3`, `take=3` and `take3` are the same.
_SLOT_SEPARATOR = re.compile(r" ?= ?| |(?=\d)")


def play(
    console: Console,
    *,
    against: StrategySpecs = (),
    players: int | str | None = None,
    hands: Count | None = None,
    coach: str = "warn",
    goal: str = "match",
    log: FilePath | None = None,
    rules: RulesSource = None,
    **running: Unpack[RunOptions],
) -> Work:
    """Play a match as player 1, and report its review. The coach judges moves by `goal`."""
    rules = Rules.load(rules)
    options = read_run_options(running)
    specs = opponents_of(against, players, PLAYERS, "winner")
    table = checked_table(specs, rules, len(specs) + 1)
    grader = Grader(GOAL.read("goal", goal), _opponent_models(specs, table))
    arguments = {"against": table.labels, "players": table.players, "goal": grader.goal}
    report = new_report("play", grader.layout(), rules, **arguments)
    report.note(grader.cost_note())
    host = _Host(table, specs, grader)
    return play_work(report, host, console, coach=coach, hands=hands, log=log, options=options)


def _opponent_models(specs: Sequence[StrategySpec], table: GolfTable) -> list[StrategySpec]:
    """Return how the coach expects each opponent to play.

    Strategies that read the table are too slow to play out at a prompt, so the default stands in.
    """
    return [
        REGISTRY.default if strategy.reads_table else spec
        for spec, strategy in zip(specs, table.strategies)
    ]


class _Host:
    """Golf's `PlayHost`, which documents the methods. `specs` are for player 2 onwards."""

    next_seating = staticmethod(passed_deal)

    def __init__(self, table: GolfTable, specs: Sequence[StrategySpec], grader: Grader) -> None:
        self.table = table
        self._rules = table.rules
        self._specs = specs
        self._grader = grader
        self._totals = [0] * table.players  # by player
        self._hands_played = 0
        if self._rules.holes:
            ending = f"after {counted(self._rules.holes, 'hand')}"
        else:
            ending = f"once somebody reaches {self._rules.target}"
        self.about = f"The lowest total wins, {ending}. {HOW_TO_PLAY}"
        if self._rules.jokers:
            jokers = self._rules.joker_count(table.players)
            self.about += (
                f" Jokers in play: {jokers}. {self._joker_legend}; a pair of them cancels."
            )

    @property
    def _joker_legend(self) -> str:
        return f"{JOKER_RANK} is a joker, worth {self._rules.values[JOKER_RANK]}"

    @property
    def _match_is_over(self) -> bool:
        if self._hands_played >= MAX_MATCH_HANDS:
            return True
        return match_is_over(self._rules, self._hands_played, max(self._totals))

    def _standing(self, state: State) -> Standing | None:
        """Return how the match stood at the start of a state's hand, if the goal needs it."""
        if self._grader.goal != "match":
            return None
        start = state.start
        assert start.hand and start.totals
        return Standing.after(start.hand - 1, start.totals, self._rules)

    def deal(self, seed: int, number: int, players: list[int]) -> tuple[State, Record] | None:
        if self._match_is_over:
            return None
        totals = [self._totals[player - 1] for player in players]
        state = State.deal(
            seed, number, players=len(players), rules=self._rules, match=1, totals=totals
        )
        return state, {"hand": number, "match": 1, "players": players}

    def warm_up(self, run: Run) -> None:
        state = State.deal(0, players=self.table.players, rules=self._rules, totals=self._totals)
        for opponent in self.table.build_policies(run):
            if isinstance(opponent, ExpertPolicy | WinnerPolicy):  # these are compiled
                run.call(partial(move_probabilities, opponent, state))
        if self._grader.goal != "score":
            list(self._grader.win_values(state.view(), self._standing(state), run))

    def move_probabilities(self, player: int, state: State) -> Mapping[Move, float]:
        return policy(self._specs[player - 2], state)

    def events(self, before: State | None, after: State, players: list[int]) -> Iterator[str]:
        if before is None or after.drawn:
            return
        turn = after.turns[-1]
        discard = card_with_article(after.pile[-1])
        shown = card_with_article(turn.shown)
        drawn = card_with_article(turn.drawn or "")
        verb, rest = {
            "take": ("take", f"the {card_in_words(turn.top)}, discarding {discard}"),
            "flip": ("turn", f"up {shown}"),
            "keep": ("draw", f"{drawn}, keeping it and discarding {discard}"),
            "reject": ("draw", f"{drawn}, throwing it away and turning up {shown}"),
        }[turn.move]
        yield action_sentence(players[turn.seat - 1], verb, rest)

    def describe_table(self, state: State, players: list[int]) -> Iterator[str]:
        if state.drawn:
            yield f"  You draw {card_with_article(state.drawn)}."
            return
        for player in sorted(players, reverse=True):  # so that your own cards come last
            seat = players.index(player) + 1
            cards = " ".join(_cards_on_screen(state, seat, is_own=player == YOU))
            legend = f"({self._joker_legend})" if JOKER_RANK in cards else ""
            yield f"  {player_name(player):10}{cards}   {legend}".rstrip()
        slots = "".join(f"{slot:^4}" for slot in range(1, SLOTS + 1))
        yield f"  {'slot':10}{slots}  Pile: {card_in_words(state.pile[-1])}"

    def choices(self, state: State) -> str:
        slots = "/".join(_open_slots(state))
        if state.drawn:
            return f"keep {slots}, reject {slots}"
        return f"draw, take {slots}, flip {slots}"

    def read(self, text: str, state: State) -> Move:
        typed, _, slot = _SLOT_SEPARATOR.sub("=", text, count=1).partition("=")
        words = ("keep", "reject") if state.drawn else ("draw", "take", "flip")
        word = _MOVES_IN_ENGLISH.get(typed, "")
        if word not in words:
            word = complete_word(typed or text, words)
        if word == "draw":
            return word
        slots = _open_slots(state)
        if not slot and len(slots) == 1:  # the last face-down card need not be named
            slot = slots[0]
        if slot not in slots:
            raise InputError(f"Name the slot of a face-down card, as in '{word} {slots[0]}'")
        return word, int(slot)

    def hint(self, states: list[State], players: list[int], run: Run) -> Iterator[str]:
        state = states[-1]
        view = state.view()
        if self._grader.goal == "score":
            yield "The score that you can expect after each move:"
            for move, score in move_values(KnownPosition.of(view)).items():
                yield _hint_line(f"{score:.2f}", move, state)
            return
        yield f"Your chance of winning the {self._grader.goal} after each move:"
        for row in self._grader.win_values(view, self._standing(state), run):
            yield _hint_line(_win_share_text(row), (row["move"], row["target"]), state)

    def judge(self, states: list[State], players: list[int], run: Run) -> GradedDecision:
        *_, before, after = states
        if after.drawn:
            decision = decision_at(before, "draw", None)
        else:
            decision = decision_at(before, after.turns[-1].move, after.turns[-1].slot)
        graded = self._grader.grade(decision, self._standing(before), run)
        word, _, target = graded.best.partition(" ")
        return graded._replace(best=move_in_words(word, target, decision.view.card))

    def grade(self, hand: LoggedHand, seat: int, run: Run) -> GradedHand:
        return self._grader.grade_hand(hand.states, seat, self._standing(hand.states[0]), run)

    def settle(self, state: State, players: list[int]) -> Iterator[str]:
        self._hands_played += 1
        for player, cards, score in sorted(zip(players, state.cards, state.result), reverse=True):
            self._totals[player - 1] += score
            result = f"scores {score:3}, total {self._totals[player - 1]:3}"
            yield f"  {player_name(player):10} {'   '.join(cards)}   {result}"
        if self._match_is_over:
            yield self._winners_in_words()

    def outcome(self) -> str:
        lowest_first = sorted(enumerate(self._totals, 1), key=lambda entry: entry[1])
        totals = [action_clause(player, "have", str(total)) for player, total in lowest_first]
        standings = f"After {counted(self._hands_played, 'hand')}, {listed(totals)}."
        ending = self._winners_in_words() if self._match_is_over else "The match is unfinished."
        return f"{standings} {ending}"

    def _winners_in_words(self) -> str:
        lowest = min(self._totals)
        winners = [player for player, total in enumerate(self._totals, 1) if total == lowest]
        if len(winners) == 1:
            return action_sentence(winners[0], "win", "the match")
        return sentence(f"{listed(list(map(player_in_words, winners)))} share the match")


def _open_slots(state: State) -> list[str]:
    """Return the face-down slots of the seat to move, as they are typed."""
    return [str(slot) for slot in state.face_down(state.seat or 0)]


def _cards_on_screen(state: State, seat: int, is_own: bool) -> Iterator[str]:
    """Yield a seat's cards as the person sees them, with the face-down ones in brackets."""
    face_down = state.face_down(seat)
    remembered = state.remembered(seat) if is_own else []
    for slot, card in enumerate(state.cards[seat - 1], 1):
        if slot not in face_down:
            yield f" {card} "
        else:
            yield f"[{card}]" if slot in remembered else "[?]"


def _win_share_text(row: Row) -> str:
    """Return a move's share of wins, or a bound if every sample or none was won."""
    column = share_column("value")
    if rate_bound(row, column):
        return format_column(column, [row], "±").texts[0]
    return f"{row['value']:.1%}"


def _hint_line(value: str, move: TargetedMove, state: State) -> str:
    """Return a move's value, what to type for the move, and its meaning."""
    word, target = move
    if target is None:
        return f"  {value:>6}  {word}"
    view = state.view()
    slot = next(slot for slot in state.face_down(view.seat) if known_card_in(state, slot) == target)
    typed = f"{word} {slot}"
    return f"  {value:>6}  {typed:10}{move_in_words(word, target, view.card)}"
