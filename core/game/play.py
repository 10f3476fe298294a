"""`play` for any game: a person against strategies, with a coach that grades as `review` does."""

import random
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import count, islice
from typing import Any, NamedTuple, Protocol, TypeVar

from ..errors import InputError, brief_repr
from ..files import FilePath, check_writable, file_suffix
from ..inputs.specs import StrategySpec, StrategySpecs, as_specs
from ..inputs.validators import COUNT, Count, Validator, one_of_words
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
_FAULTS = ("mistake", "blunder")
_HELP = (
    "The first letters of a move will do. 'hint' shows what each move is worth, and 'quit' stops."
)


class Console(NamedTuple):
    say: Callable[[str], None]
    ask: Callable[[str], str]  # given a prompt; raises EOFError at the end of the input


class PlayHost(Protocol[S]):
    """What a game adds. `states` are those of a hand so far, and `players` gives the player in each seat."""

    table: TableSetup[Any, Any]  # its strategies are for player 2 on
    about: str  # how to read the table, and to write a move

    def deal(self, seed: int, number: int, players: list[int]) -> tuple[S, Record] | None:
        """The start of a hand and its record's first keys, or None if the evening is over."""

    def warm_up(self, run: Run) -> None:
        """Do, unseen, whatever is slow the first time, so that no turn has to wait for it."""

    def move_probabilities(self, player: int, state: S) -> Mapping[Any, float]: ...
    def events(self, before: S | None, after: S, players: list[int]) -> Iterator[str]: ...
    def describe_table(self, state: S, players: list[int]) -> Iterator[str]: ...
    def choices(self, state: S) -> str: ...
    def read(self, text: str, state: S) -> Any: ...
    def hint(self, states: list[S], players: list[int], run: Run) -> Iterator[str]: ...
    def judge(self, states: list[S], players: list[int], run: Run) -> GradedDecision:
        """The last move, with the best one in words."""

    def grade(self, hand: LoggedHand, seat: int, run: Run) -> GradedHand: ...
    def settle(self, state: S, players: list[int]) -> Iterator[str]:
        """Carry a finished hand's result on, and tell the standings."""


def opponents_of(
    against: StrategySpecs, players: int | str | None, sizes: Validator, usual: str
) -> list[StrategySpec]:
    """From player 2 on. The last fills the table."""
    return fill_lineup([usual, *(as_specs(against) or [usual])], players, sizes, usual)[1:]


def player_name(player: int) -> str:
    return "You" if player == YOU else f"Player {player}"


def action_sentence(player: int, verb: str, rest: str = "") -> str:
    """A sentence, as in `You raise to 20.` or `Player 2 raises to 20.`"""
    ending = "" if player == YOU else "es" if verb.endswith("o") else "s"
    return f"{player_name(player)} {verb}{ending} {rest}".rstrip() + "."


def complete_word(typed: str, words: Iterable[str]) -> str:
    """The one word that starts so."""
    fitting = [word for word in words if typed and word.startswith(typed)]
    if len(fitting) > 1:
        raise InputError(f"{brief_repr(typed)} could be {' or '.join(fitting)}")
    if not fitting:
        raise InputError(f"{brief_repr(typed)} is not a move that you can make now")
    return fitting[0]


@dataclass(frozen=True)
class _Evening:
    host: PlayHost[Any]
    console: Console
    coach: str
    run: Run

    def hands(self) -> Iterator[LoggedHand]:
        players, dice = list(range(1, self.host.table.players + 1)), random.Random(self.run.seed)
        self._say([self.host.about, _HELP])
        for number in count(1):
            if (dealt := self.host.deal(self.run.seed, number, players)) is None:
                return
            states, players = [dealt[0]], dealt[1]["players"]
            self._say(
                [
                    "",
                    f"--- Hand {number}: you are in seat {players.index(YOU) + 1} of {len(players)} ---",
                ]
            )
            self._say(self.host.events(None, states[0], players))
            while not (state := states[-1]).is_over:
                if (player := players[state.seat - 1]) == YOU:
                    states.append(self._own_turn(states, players))
                else:
                    states.append(
                        state.after(sample_move(self.host.move_probabilities(player, state), dice))
                    )
                    self._say(self.host.events(state, states[-1], players))
            self._say(self.host.settle(state, players))
            yield LoggedHand(number, dealt[1] | state.record, states, None)
            players = players[1:] + players[:1]

    def _own_turn(self, states: list[Any], players: list[int]) -> Any:
        """The coach speaks before the move reveals anything. To make a doubted move again is to be sure of it."""
        state, doubted = states[-1], None
        self._say(self.host.describe_table(state, players))
        while True:
            if (move := self._asked(states, players, doubted)) is None:
                doubted = None
                continue
            after = state.after(move)
            graded = (
                None
                if self.coach == "off"
                else self.host.judge([*states, after], players, self.run)
            )
            if graded and self.coach == "warn" and graded.verdict in _FAULTS and move != doubted:
                self._say([f"Coach: that looks like a {graded.verdict}."])
                doubted = move
                continue
            self._say([_verdict_in_words(graded)] if graded and self.coach == "tell" else [])
            self._say(self.host.events(state, after, players))
            return after

    def _asked(self, states: list[Any], players: list[int], doubted: Any) -> Any:
        """A move, or None if the player thinks better of the doubted one."""
        prompt = "Are you sure? (yes or no)" if doubted else f"{self.host.choices(states[-1])}?"
        while True:
            if not (typed := " ".join(self.console.ask(prompt).lower().split())):
                continue
            if "quit".startswith(typed) or typed == "exit":
                raise EOFError
            if doubted and ("yes".startswith(typed) or "no".startswith(typed)):
                return doubted if typed[0] == "y" else None
            if typed == "?" or "help".startswith(typed):
                self._say([self.host.about, _HELP, *self.host.describe_table(states[-1], players)])
            elif "hint".startswith(typed):
                self._say(self.host.hint(states, players, self.run))
            else:
                try:
                    return self.host.read(typed, states[-1])
                except InputError as error:
                    self._say([f"{error}; try again."])

    def _say(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.console.say(line)


def _verdict_in_words(graded: GradedDecision) -> str:
    if graded.verdict == "best":
        return "Coach: the best move."
    if graded.verdict == "unclear":
        return "Coach: no other move is clearly better."
    fault = "slight slip" if graded.verdict == "slight" else graded.verdict
    return f"Coach: a {fault}, which costs {graded.cost:.2f}. Better was to {graded.best}."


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
    """The rows are those that `review` gives for the finished hands."""
    coach, most = COACH.read("coach", coach), None if hands is None else COUNT.read("hands", hands)
    if log is not None:
        if file_suffix(log) != "jsonl":
            raise InputError(f"the log {log} must end in .jsonl")
        check_writable(log)

    def graded(run: Run, play_log: PlayLog | None) -> Iterator[tuple[Row, GradedHand]]:
        report.meta["seed"] = run.seed
        host.table.build_policies(run)
        host.warm_up(run)
        run.progress(1)
        evening = _Evening(host, console, coach, replace(run, on_progress=lambda share: None))
        try:
            for hand in islice(evening.hands(), most):
                try:
                    if play_log:
                        play_log.append(hand.record)
                except InputError as error:
                    run.failures.append(error)
                seat = hand.record["players"].index(YOU) + 1
                result = host.grade(hand, seat, evening.run)
                is_sampled = any(each.cost_se for each in result.decisions)
                seed = run.seed if is_sampled else None
                yield {"hand": hand.line, "seat": seat, "seed": seed}, result
                if run.failures:  # the log is full: stop, but still show the review
                    break
        except EOFError:
            pass
        finally:
            console.say("")

    def produce(run: Run) -> Iterator[Row]:
        with open_play_log(log) as play_log:
            yield from review_rows(graded(run, play_log), report)

    return host.table.work(report, produce, options)
