"""`play` for any game: a person against strategies, with a coach that grades as `review` does.

The screen calls everybody by their player number, which they keep all evening. It never gives a
seat's number, because the seats change whenever the deal passes.
"""

import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count, islice
from typing import Any, NamedTuple, Protocol, TypeVar

from ..errors import InputError, brief_repr
from ..files import FilePath, check_writable, file_suffix
from ..inputs.specs import StrategySpec, StrategySpecs, as_specs
from ..inputs.validators import COUNT, Count, Validator, one_of_words
from ..layout import SHARE
from ..phrases import listed
from ..report import Report, Row
from ..runs.run import Run
from ..runs.work import Work
from .bot import sample_move
from .checking import LoggedHand, Record
from .play_log import PlayLog, open_play_log
from .registry import TableSetup
from .review import GradedDecision, GradedHand, review_rows
from .seating import fill_lineup

S = TypeVar("S")  # a game's State

YOU = 1  # the person's number among the players
COACH = one_of_words("warn", "tell", "off")
_VERDICTS_TO_WARN_OF = ("mistake", "blunder")
_IRREGULAR_VERBS = {"be": "is", "go": "goes", "have": "has"}  # and their third persons
# The other words for what a person may type besides a move, with the Russian and Ukrainian ones.
_COMMANDS_IN_ENGLISH = {
    **dict.fromkeys(("да", "так"), "yes"),
    **dict.fromkeys(("нет", "ні"), "no"),
    **dict.fromkeys(("exit", "stop", "выход", "стоп", "хватит", "вихід", "досить"), "quit"),
    **dict.fromkeys(("помощь", "допомога"), "help"),
    **dict.fromkeys(("подсказка", "підказка"), "hint"),
}
_HELP = (
    "The first letters of a move will do. 'hint' shows what each move is worth, and 'quit' stops."
)


class Console(NamedTuple):
    """The screen and the keyboard."""

    say: Callable[[str], None]  # shows a line
    ask: Callable[[str], str]  # takes a prompt; raises EOFError at the end of the input


class PlayHost(Protocol[S]):
    """What a game supplies to `play_work`.

    In its methods, `states` are the states of a hand so far, and `players` gives the player in
    each seat. The methods that yield strings yield lines for the screen.
    """

    table: TableSetup[Any, Any]  # its strategies are for player 2 onwards
    about: str  # how to read the table, and how to type a move

    def deal(self, seed: int, number: int, players: list[int]) -> tuple[S, Record] | None:
        """Return the start of a hand and the first keys of its record, or None if play is over."""

    def next_seating(self, players: list[int]) -> list[int]:
        """Return the seating after a settled hand: the deal passes, and some players may leave."""

    def warm_up(self, run: Run) -> None:
        """Do whatever is slow the first time, so that no turn has to wait for it."""

    def move_probabilities(self, player: int, state: S) -> Mapping[Any, float]:
        """Return the probability of each move of an opponent whose turn it is."""

    def events(self, before: S | None, after: S, players: list[int]) -> Iterator[str]:
        """Describe what happened between two states. `before` is None at the deal."""

    def describe_table(self, state: S, players: list[int]) -> Iterator[str]:
        """Describe what the person can see when it is their turn."""

    def choices(self, state: S) -> str:
        """Return the legal moves, for the prompt."""

    def read(self, text: str, state: S) -> Any:
        """Return the legal move that was typed, or raise an InputError."""

    def hint(self, states: list[S], players: list[int], run: Run) -> Iterator[str]:
        """Describe what each legal move is worth."""

    def judge(self, states: list[S], players: list[int], run: Run) -> GradedDecision:
        """Grade the move that led to the last state. The result's `best` is in words."""

    def grade(self, hand: LoggedHand, seat: int, run: Run) -> GradedHand:
        """Grade a seat's decisions in a finished hand, as `review` would."""

    def settle(self, state: S, players: list[int]) -> Iterator[str]:
        """Add a finished hand's result to the totals or stacks, and describe the standings."""

    def outcome(self) -> str:
        """Return how the game ended or, if it was cut short, how it stands."""


def opponents_of(
    against: StrategySpecs, players: int | str | None, sizes: Validator, default: str
) -> list[StrategySpec]:
    """Return the strategies of player 2 onwards. The last one named, or `default`, fills in."""
    named = as_specs(against) or [default]
    placeholder = default  # for the person's own seat
    return fill_lineup([placeholder, *named], players, sizes, default)[1:]


def player_name(player: int) -> str:
    """Return what the screen calls a player."""
    return "You" if player == YOU else f"Player {player}"


def player_in_words(player: int) -> str:
    """Return what the screen calls a player in the middle of a sentence."""
    return player_name(player).lower()


def action_clause(player: int, verb: str, rest: str = "") -> str:
    """Return a clause such as `you raise to 20` or `player 2 raises to 20`."""
    if player == YOU:
        verb = "are" if verb == "be" else verb
    elif verb in _IRREGULAR_VERBS:
        verb = _IRREGULAR_VERBS[verb]
    else:
        verb += "s"
    return f"{player_in_words(player)} {verb} {rest}".rstrip()


def action_sentence(player: int, verb: str, rest: str = "") -> str:
    """Return a sentence such as `You raise to 20.` or `Player 2 raises to 20.`"""
    return sentence(action_clause(player, verb, rest))


def sentence(clause: str) -> str:
    """Return a clause with a capital letter and a full stop."""
    return f"{clause[0].upper()}{clause[1:]}."


def passed_deal(players: list[int]) -> list[int]:
    """Return the next seating where nobody leaves: the player who moved first deals, from last."""
    return players[1:] + players[:1]


def complete_word(typed: str, words: Iterable[str]) -> str:
    """Return the only one of `words` that starts with what was typed, or raise an InputError."""
    matches = [word for word in words if typed and word.startswith(typed)]
    if len(matches) > 1:
        raise InputError(f"{brief_repr(typed)} could be {' or '.join(matches)}")
    if not matches:
        raise InputError(f"{brief_repr(typed)} is not a move that you can make now")
    return matches[0]


def play_work(
    report: Report,
    host: PlayHost[Any],
    console: Console,
    *,
    coach: str,
    hands: Count | None,
    log: FilePath | None,
    options: dict[str, Any],
) -> Work:
    """Return the work of playing at a console. Its rows are the review of the finished hands."""
    coach = COACH.read("coach", coach)
    max_hands = None if hands is None else COUNT.read("hands", hands)
    if log is not None:
        if file_suffix(log) != "jsonl":
            raise InputError(f"the log {log} must end in .jsonl")
        check_writable(log)

    report.layout.declared["seat"] = report.layout["seat"]._replace(role="hidden")
    outcome: list[str] = []  # empty until a hand has been finished

    def graded_hands(run: Run, play_log: PlayLog | None) -> Iterator[tuple[Row, GradedHand]]:
        report.meta["seed"] = run.seed
        host.table.build_policies(run)
        host.warm_up(run)
        run.progress(1)
        quiet_run = replace(run, on_progress=lambda share: None)  # a bar would spoil the prompt
        session = _Session(host, console, coach, report.layout["cost"].unit_in({}), quiet_run)
        try:
            for hand in islice(session.hands(), max_hands):
                try:
                    if play_log:
                        play_log.append(hand.record)
                except InputError as error:
                    run.failures.append(error)
                outcome[:] = [host.outcome()]
                seat = hand.record["players"].index(YOU) + 1
                graded = host.grade(hand, seat, quiet_run)
                is_sampled = any(decision.cost_se for decision in graded.decisions)
                seed = run.seed if is_sampled else None
                yield {"hand": hand.line, "seat": seat, "seed": seed}, graded
                if run.failures:  # the log is full: stop, but still show the review
                    break
        except EOFError:  # the person quit
            pass
        finally:
            console.say("")

    def produce(run: Run) -> Iterator[Row]:
        try:
            with open_play_log(log) as play_log:
                yield from review_rows(graded_hands(run, play_log), report)
        finally:
            # The review is long, so the result comes again below it.
            report.notes += outcome
            run.throughput.clear()  # the coach's speed is no part of the result

    return host.table.work(report, produce, options)


def _introduction(labels: Sequence[str]) -> str:
    """Return who is at the table, given the strategy of player 2 onwards."""
    if len(labels) > 1 and len(set(labels)) == 1:
        joint = "and" if len(labels) == 2 else "to"
        opponents = f"players 2 {joint} {len(labels) + 1} ({labels[0]})"
    else:
        opponents = listed([f"player {player} ({label})" for player, label in enumerate(labels, 2)])
    return f"You are player {YOU}, against {opponents}."


@dataclass(frozen=True)
class _Session:
    """The dialogue with the person. Any method that asks raises EOFError if they quit."""

    host: PlayHost[Any]
    console: Console
    coach: str  # one of COACH
    cost_unit: str  # chips, points, or SHARE for a share of wins
    run: Run

    def hands(self) -> Iterator[LoggedHand]:
        """Play hands until the host ends the game, and yield each one as it finishes."""
        players = list(range(1, self.host.table.players + 1))
        generator = random.Random(self.run.seed)  # for the opponents' mixed strategies
        self._say([_introduction(self.host.table.labels), self.host.about, _HELP])
        for number in count(1):
            dealt = self.host.deal(self.run.seed, number, players)
            if dealt is None:
                return
            start, record = dealt
            order = ", ".join(map(player_in_words, players))
            self._say(["", f"--- Hand {number} ---", f"Order of play: {order}."])
            states = self._play_hand(start, players, generator)
            self._say(self.host.settle(states[-1], players))
            yield LoggedHand(number, record | states[-1].record, states, None)
            players = self.host.next_seating(players)

    def _play_hand(self, state: Any, players: list[int], generator: random.Random) -> list[Any]:
        """Play a hand from its first state, and return all its states."""
        states = [state]
        self._say(self.host.events(None, state, players))
        while not state.is_over:
            player = players[state.seat - 1]
            if player == YOU:
                after = self._own_turn(states, players)
            else:
                move = sample_move(self.host.move_probabilities(player, state), generator)
                after = state.after(move)
            self._say(self.host.events(state, after, players))
            states.append(after)
            state = after
        return states

    def _own_turn(self, states: list[Any], players: list[int]) -> Any:
        """Return the state after the person's move.

        The coach speaks before the move reveals anything. After a warning, typing the same move
        again confirms it.
        """
        self._say(self.host.describe_table(states[-1], players))
        questioned = None  # the move that the coach has just warned of
        while True:
            move = self._ask_for_move(states, players, questioned)
            if move is None:
                questioned = None
                continue
            after = states[-1].after(move)
            if self.coach == "off" or move == questioned:
                return after
            graded = self.host.judge([*states, after], players, self.run)
            if self.coach == "tell":
                self._say([self._verdict_in_words(graded)])
                return after
            if graded.verdict not in _VERDICTS_TO_WARN_OF:
                return after
            self._say([f"Coach: that looks like a {graded.verdict}."])
            questioned = move

    def _ask_for_move(self, states: list[Any], players: list[int], questioned: Any) -> Any:
        """Return the move that the person types, or None if they withdraw the questioned one."""
        state = states[-1]
        prompt = "Are you sure? (yes or no)" if questioned else f"{self.host.choices(state)}?"
        while True:
            typed = " ".join(self.console.ask(prompt).lower().split())
            if not typed:
                continue
            command = _COMMANDS_IN_ENGLISH.get(typed, typed)
            if "quit".startswith(command):
                raise EOFError
            if questioned and "yes".startswith(command):
                return questioned
            if questioned and "no".startswith(command):
                return None
            if command == "?" or "help".startswith(command):
                self._say([self.host.about, _HELP, *self.host.describe_table(state, players)])
            elif "hint".startswith(command):
                self._say(self.host.hint(states, players, self.run))
            else:
                try:
                    return self.host.read(typed, state)
                except InputError as error:
                    self._say([f"{error}; try again."])

    def _verdict_in_words(self, graded: GradedDecision) -> str:
        if graded.verdict == "best":
            return "Coach: the best move."
        if graded.verdict == "unclear":
            return "Coach: no other move is clearly better."
        fault = "slight slip" if graded.verdict == "slight" else graded.verdict
        if self.cost_unit == SHARE:
            cost = f"{graded.cost:.1%}"
        else:
            cost = f"{graded.cost:.2f} {self.cost_unit}"
        return f"Coach: a {fault}, which costs {cost}. Better was to {graded.best}."

    def _say(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.console.say(line)
