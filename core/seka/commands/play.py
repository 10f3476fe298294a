"""`play`: an evening of Seka at the keyboard."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Unpack

from ...errors import InputError
from ...files import FilePath
from ...game.checking import LoggedHand, Record
from ...game.play import YOU, Console, completed, doing, opponents_of, play_work
from ...game.registry import Table
from ...game.review import Decision, Graded
from ...inputs.specs import StrategySpecs
from ...inputs.values import Count
from ...report import Z95
from ...runs.run import Run
from ...runs.work import RunOptions, Work, checked, new_report
from ..advice.deals import some_deals
from ..advice.values import values_of
from ..rules.history import read_move
from ..rules.legality import Played
from ..rules.moves import LOOK, NAMES, NUMBERS, SHOW, SIZED, Step
from ..rules.scoring import ranking_of
from ..rules.settings import Rules, RulesSource
from ..rules.stacks import Stacks, read_stacks, stack_option
from ..rules.state import State
from ..solver.sizes import USUAL_SIZES, offered, read_sizes
from ..solver.solving import solve_from
from ..strategy.tabulated import Play
from .check import deals_of
from .grading import EFFORTS, Judge, Told, held_in, line_of, scale_of
from .policy import odds_in
from .registry import REGISTRY
from .wording import answer, doubts, in_words, said, spoken


def play(
    console: Console,
    *,
    against: StrategySpecs = (),
    players: int | str | None = None,
    stack: Stacks = None,
    hands: Count | None = None,
    coach: str = "warn",
    log: FilePath | None = None,
    rules: RulesSource = None,
    **running: Unpack[RunOptions],
) -> Work:
    """You are player 1, and the deal moves on. Whoever has no chips leaves the table."""
    rules, options = Rules.load(rules), checked(running)
    specs = opponents_of(against, players, rules.table_sizes, "expert")
    table = REGISTRY.table(specs, rules, len(specs) + 1)
    stacks = read_stacks(stack, table.players, rules.ante)
    shape = {"against": table.labels, "players": table.players, **stack_option(stacks)}
    report = new_report("play", scale_of(rules).layout(in_words), rules, **shape)
    new_judge = partial(Judge, against, read_sizes(USUAL_SIZES, rules), EFFORTS)
    judges = new_judge(report), new_judge(new_report("play", (), rules))
    host = _Host(rules, table, *judges, dict(enumerate(stacks or [0] * table.players, 1)), stacks is not None)
    joker = [f"The joker is {rules.joker}."] * bool(rules.joker)
    host.about = " ".join([host.about, *joker])
    return play_work(report, host, console, coach=coach, hands=hands, log=log, options=options)


@dataclass
class _Host:
    rules: Rules
    table: Table[Rules, Play]
    grader: Judge
    understudy: Judge  # what it notes is in no report that is shown
    chips: dict[int, int]  # by player; without stacks, their winnings
    has_stacks: bool
    about: str = "Write a move as in: fold, call, raise 40. With no amount, a bet, raise or open is the smallest."

    def deal(self, seed: int, number: int, players: list[int]) -> tuple[State, Record] | None:
        left = [player for player in players if self.chips[player] or not self.has_stacks]
        if YOU not in left or len(left) < 2:
            return None
        stacks = [self.chips[player] for player in left] if self.has_stacks else None
        state = State.deal(seed, number, players=len(left), stacks=stacks, rules=self.rules)
        return state, {"hand": number, **({"session": 1} if stacks else {}), "players": left}

    def rehearse(self, run: Run) -> None:
        """Grade a first fold at the full table and, if it can shrink, heads-up. Then sample, and solve again."""
        for size in (self.table.players, 2) if self.has_stacks else (self.table.players,):
            start = State.deal(0, players=size, rules=self.rules)
            told = self._told([start, start.after("fold")], list(range(1, size + 1)))
            self.understudy.graded(told, None, run)
            spot = self.understudy.spot(told, 0, run)
            run.call(partial(some_deals, spot.known(), 1, 0))
            if any(each.adapts for each in spot.opponents.values()):
                run.call(partial(solve_from, spot.position, spot.known().reach, ("min",), visits=1))

    def odds(self, player: int, state: State) -> Mapping[Played, float]:
        strategy = self.table.strategies[player - 2].with_only(state._position.hand.players)
        return odds_in(state, strategy.build(lambda share: None))

    def events(self, before: State | None, after: State, players: list[int]) -> Iterator[str]:
        steps = after._position.steps[len(before._position.steps) if before else 0 :]
        yield from (_step_in_words(step, players) for step in steps if step.move != LOOK)
        deals, begun = deals_of(after.record), len(deals_of(before.record)) if before else 1
        for number, deal in enumerate(deals[begun - 1 : len(deals) - (not after.is_over)], begun):
            out = {move.get("loser") or move["seat"] * (move["move"] == "fold") for move in deal["moves"]}
            shown = {seat: cards for seat, cards in enumerate(deal["dealt"], 1) if cards and seat not in out}
            for seat, cards in shown.items() if len(shown) > 1 else ():
                yield doing(players[seat - 1], "show", self._cards_in_words(cards))
            if number < len(deals):
                yield "A tie: the pot is played for again."

    def _cards_in_words(self, cards: Sequence[str]) -> str:
        held = ranking_of(self.rules).holding_named(cards)
        return f"{' '.join(cards)} ({held if held.kind == 'trips' else held.points})"

    def picture(self, state: State, players: list[int]) -> Iterator[str]:
        view = state.view()
        others = ", ".join(str(players[seat - 1]) for seat in view.seats_in if seat != view.seat)
        cards = f"You hold {self._cards_in_words(view.cards)}." if view.holding else "You have not seen your cards."
        yield f"  The pot is {view.pot:,}. Still in: player{'s' * (',' in others)} {others}."
        cards = "The cards are dealt again once everyone has answered." if state._position.hand.invited else cards
        yield f"  {cards}" + ("" if view.chips is None else f" You have {view.chips:,} chips.")

    def choices(self, state: State) -> str:
        at, offers = state._position, []
        for move, (least, most) in at.legal.items():
            price = {"blind": at.hand.blind, "look": 0, "fold": 0, "decline": 0, "all-in": at.hand.chips[at.seat]}
            cost = price.get(NAMES[move], state.view().to_call)
            amounts = f" {least}" + f"-{most}" * (most > least) if move in SIZED else f" ({cost})" * bool(cost)
            offers.append(NAMES[move] + amounts)
        return ", ".join(offers)

    def read(self, text: str, state: State) -> Played:
        """A number alone bets or raises it. A betting move in place of a blind implies a look."""
        typed, _, amount = re.sub(r"(?: ?= ?| to | at | |)(?=\d|min$|max$)", "=", text, count=1).partition("=")
        typed, looked = re.sub("^all ?in$", "all-in", typed), state._position.looked
        later = [NAMES[move] for move in looked.legal]
        is_now = not amount and any(word.startswith(typed) for word in state.legal)
        name = completed(typed or ("bet" if "bet" in later else "raise"), state.legal if is_now else later)
        if NUMBERS[name] not in SIZED:
            return name
        if (move := read_move(name + f"={amount}" * bool(amount), looked)) is None:
            least, most = looked.span(NUMBERS[name])
            raise InputError(f"You can {said(name, least)}" + f", or any amount up to {most}" * (most > least))
        return name, move.amount

    def _told(self, states: list[State], players: list[int]) -> Told:
        seat = players.index(YOU)
        return Told(line_of(states), seat, held_in(states[-1], seat), self.grader.places(players, seat))

    def hint(self, states: list[State], players: list[int], run: Run) -> Iterator[str]:
        told = self._told(states, players)
        spot = self.grader.spot(told, len(told.line) - 1, run)
        values = values_of(spot, sorted(offered(spot.position, spot.sizes)), run, EFFORTS[-1])
        yield answer(values, scale_of(self.rules))
        for move in values.ranked:
            value, error = values.of(move)
            yield f"  {spoken(move):14}{value:+z8.1f} chips" + f" ± {Z95 * error:.1f}" * bool(error)
        yield from doubts(spot, values)

    def judge(self, states: list[State], players: list[int], run: Run) -> Decision:
        told = self._told(states, players)
        graded = self.grader.decision(told, len(told.line) - 2, run)
        return graded._replace(best=said(*graded.best.split("=")))

    def grade(self, hand: LoggedHand, seat: int, run: Run) -> Graded:
        return self.grader.logged(hand, seat, run)

    def settle(self, state: State, players: list[int]) -> Iterator[str]:
        for player, net in zip(players, state.result):
            self.chips[player] += net
            if net > 0 or player == YOU:
                yield doing(player, "win" if net > 0 else "lose", f"{abs(net):,}")
        if not self.has_stacks:
            yield f"So far you are {'down' if self.chips[YOU] < 0 else 'up'} {abs(self.chips[YOU]):,}."
            return
        yield from (doing(player, "go", "bust") for player in players if not self.chips[player])
        others = ", ".join(f"{chips:,}" for player, chips in self.chips.items() if player != YOU)
        yield f"You have {self.chips[YOU]:,} chips, against {others}."


def _step_in_words(step: Step, players: list[int]) -> str:
    player, (verb, _, rest) = players[step.seat], spoken(step.played).partition(" ")
    if step.move == SHOW:
        loser = f" {doing(players[step.loser], 'lose', 'the show')}" if step.loser >= 0 else ""
        return doing(player, "ask", f"for a show, for {step.paid}") + loser
    return doing(player, verb, f"{rest} for {step.paid}".strip() if step.paid and step.move not in SIZED else rest)
