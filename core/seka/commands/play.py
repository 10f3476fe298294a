"""`play`: an evening of Seka at the keyboard."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Unpack

from ...errors import InputError
from ...files import FilePath
from ...game.checking import LoggedHand, Record
from ...game.play import YOU, Console, action_sentence, complete_word, opponents_of, play_work
from ...game.registry import TableSetup
from ...game.review import GradedDecision, GradedHand
from ...inputs.specs import StrategySpecs
from ...inputs.validators import Count
from ...report import Z95
from ...runs.run import Run
from ...runs.work import RunOptions, Work, new_report, read_run_options
from ..advice.deals import sample_deals
from ..advice.grading import (
    SAMPLE_SIZES,
    Grader,
    SeatHistory,
    hands_held,
    positions_of,
    verdict_scale,
)
from ..advice.values import move_values
from ..advice.wording import (
    decision_in_words,
    move_in_words,
    move_name_in_words,
    notable_moves,
    recommendation,
)
from ..logs.referee import logged_deals
from ..rules.history import read_move
from ..rules.legality import NamedMove
from ..rules.moves import LOOK, MOVE_NAMES, MOVE_NUMBERS, SHOW, SIZED_MOVES, Step
from ..rules.scoring import ranking_of
from ..rules.settings import Rules, RulesSource
from ..rules.stacks import Stacks, read_stacks, stack_option
from ..rules.state import State, position_of
from ..solver.registry import REGISTRY
from ..solver.subgames import resolve_subgame
from ..strategy.bet_sizes import ANY_SIZE, abstract_moves, read_sizes
from ..strategy.probabilities import probabilities_in_state
from ..strategy.solved_stacks import check_solved_stacks
from ..strategy.tabular import AnyPolicy


def play(
    console: Console,
    *,
    against: StrategySpecs = (),
    players: int | str | None = None,
    stack: Stacks = None,
    hands: Count | None = None,
    coach: str = "warn",
    log: FilePath | None = None,
    sizes: str = ANY_SIZE,
    rules: RulesSource = None,
    **running: Unpack[RunOptions],
) -> Work:
    """You are player 1, and the deal moves on. Whoever has no chips leaves the table."""
    rules, options = Rules.load(rules), read_run_options(running)
    specs = opponents_of(against, players, rules.table_sizes, "expert")
    table = REGISTRY.table(specs, rules, len(specs) + 1)
    stacks = read_stacks(stack, table.players, rules.ante)
    check_solved_stacks(table.strategies, stacks)
    shape = {"against": table.labels, "players": table.players, **stack_option(stacks)}
    report = new_report("play", verdict_scale(rules).layout(decision_in_words), rules, **shape)
    new_judge = partial(Grader, against, read_sizes(sizes, rules), SAMPLE_SIZES)
    judges = new_judge(report), new_judge(new_report("play", (), rules))
    host = _Host(
        rules, table, *judges, dict(enumerate(stacks or [0] * table.players, 1)), stacks is not None
    )
    joker = [f"The joker is {rules.joker}."] * bool(rules.joker)
    host.about = " ".join([host.about, *joker])
    return play_work(report, host, console, coach=coach, hands=hands, log=log, options=options)


@dataclass
class _Host:
    rules: Rules
    table: TableSetup[Rules, AnyPolicy]
    grader: Grader
    understudy: Grader  # what it notes is in no report that is shown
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

    def warm_up(self, run: Run) -> None:
        """Grade a first fold at the full table and, if it can shrink, heads-up. Then sample, and solve again."""
        for size in (self.table.players, 2) if self.has_stacks else (self.table.players,):
            start = State.deal(0, players=size, rules=self.rules)
            told = self._told([start, start.after("fold")], list(range(1, size + 1)))
            self.understudy.grade(told, None, run)
            spot = self.understudy.spot(told, 0, run)
            run.call(partial(sample_deals, spot.known(), 1, 0))
            if any(each.adapts for each in spot.opponents.values()):
                run.call(
                    partial(resolve_subgame, spot.position, spot.known().reach, ("min",), visits=1)
                )

    def move_probabilities(self, player: int, state: State) -> Mapping[NamedMove, float]:
        strategy = self.table.strategies[player - 2].for_table_size(position_of(state).hand.players)
        return probabilities_in_state(state, strategy.build(lambda share: None))

    def events(self, before: State | None, after: State, players: list[int]) -> Iterator[str]:
        steps = position_of(after).steps[len(position_of(before).steps) if before else 0 :]
        yield from (_step_in_words(step, players) for step in steps if step.move != LOOK)
        deals, begun = logged_deals(after.record), len(logged_deals(before.record)) if before else 1
        for number, deal in enumerate(deals[begun - 1 : len(deals) - (not after.is_over)], begun):
            out = {
                move.get("loser") or move["seat"] * (move["move"] == "fold")
                for move in deal["moves"]
            }
            shown = {
                seat: cards
                for seat, cards in enumerate(deal["dealt"], 1)
                if cards and seat not in out
            }
            for seat, cards in shown.items() if len(shown) > 1 else ():
                yield action_sentence(players[seat - 1], "show", self._cards_in_words(cards))
            if number < len(deals):
                yield "A tie: the pot is played for again."

    def _cards_in_words(self, cards: Sequence[str]) -> str:
        held = ranking_of(self.rules).holding_named(cards)
        return f"{' '.join(cards)} ({held if held.kind == 'trips' else held.points})"

    def describe_table(self, state: State, players: list[int]) -> Iterator[str]:
        view = state.view()
        others = ", ".join(str(players[seat - 1]) for seat in view.seats_in if seat != view.seat)
        cards = (
            f"You hold {self._cards_in_words(view.cards)}."
            if view.holding
            else "You have not seen your cards."
        )
        yield f"  The pot is {view.pot:,}. Still in: player{'s' * (',' in others)} {others}."
        cards = (
            "The cards are dealt again once everyone has answered."
            if position_of(state).hand.invited
            else cards
        )
        yield f"  {cards}" + ("" if view.chips is None else f" You have {view.chips:,} chips.")

    def choices(self, state: State) -> str:
        at, offers = position_of(state), []
        for move, (least, most) in at.legal.items():
            price = {
                "blind": at.hand.blind,
                "look": 0,
                "fold": 0,
                "decline": 0,
                "all-in": at.hand.chips[at.seat],
            }
            cost = price.get(MOVE_NAMES[move], state.view().to_call)
            amounts = (
                f" {least}" + f"-{most}" * (most > least)
                if move in SIZED_MOVES
                else f" ({cost})" * bool(cost)
            )
            offers.append(MOVE_NAMES[move] + amounts)
        return ", ".join(offers)

    def read(self, text: str, state: State) -> NamedMove:
        """A number alone bets or raises it. A betting move in place of a blind implies a look."""
        typed, _, amount = re.sub(
            r"(?: ?= ?| to | at | |)(?=\d|min$|max$)", "=", text, count=1
        ).partition("=")
        typed, looked = re.sub("^all ?in$", "all-in", typed), position_of(state).after_looking
        later = [MOVE_NAMES[move] for move in looked.legal]
        is_now = not amount and any(word.startswith(typed) for word in state.legal)
        name = complete_word(
            typed or ("bet" if "bet" in later else "raise"), state.legal if is_now else later
        )
        if MOVE_NUMBERS[name] not in SIZED_MOVES:
            return name
        if (move := read_move(name + f"={amount}" * bool(amount), looked)) is None:
            least, most = looked.amount_range(MOVE_NUMBERS[name])
            raise InputError(
                f"You can {move_name_in_words(name, least)}"
                + f", or any amount up to {most}" * (most > least)
            )
        return name, move.amount

    def _told(self, states: list[State], players: list[int]) -> SeatHistory:
        seat = players.index(YOU)
        return SeatHistory(
            positions_of(states),
            seat,
            hands_held(states[-1], seat),
            self.grader.opponent_indexes(players, seat),
        )

    def hint(self, states: list[State], players: list[int], run: Run) -> Iterator[str]:
        told = self._told(states, players)
        spot = self.grader.spot(told, len(told.line) - 1, run)
        values = move_values(
            spot, sorted(abstract_moves(spot.position, spot.sizes)), run, SAMPLE_SIZES[-1]
        )
        yield recommendation(values, verdict_scale(self.rules))
        for move in values.ranked if spot.listed_sizes else notable_moves(values):
            value, error = values.of(move)
            yield (
                f"  {move_in_words(move):14}{value:+z8.1f} chips"
                + f" ± {Z95 * error:.1f}" * bool(error)
            )

    def judge(self, states: list[State], players: list[int], run: Run) -> GradedDecision:
        told = self._told(states, players)
        graded = self.grader.decision(told, len(told.line) - 2, run)
        return graded._replace(best=move_name_in_words(*graded.best.split("=")))

    def grade(self, hand: LoggedHand, seat: int, run: Run) -> GradedHand:
        return self.grader.grade_logged(hand, seat, run)

    def settle(self, state: State, players: list[int]) -> Iterator[str]:
        for player, net in zip(players, state.result):
            self.chips[player] += net
            if net > 0 or player == YOU:
                yield action_sentence(player, "win" if net > 0 else "lose", f"{abs(net):,}")
        if not self.has_stacks:
            yield f"So far you are {'down' if self.chips[YOU] < 0 else 'up'} {abs(self.chips[YOU]):,}."
            return
        yield from (
            action_sentence(player, "go", "bust") for player in players if not self.chips[player]
        )
        others = ", ".join(f"{chips:,}" for player, chips in self.chips.items() if player != YOU)
        yield f"You have {self.chips[YOU]:,} chips, against {others}."


def _step_in_words(step: Step, players: list[int]) -> str:
    player, (verb, _, rest) = players[step.seat], move_in_words(step.as_move).partition(" ")
    if step.move == SHOW:
        loser = (
            f" {action_sentence(players[step.loser], 'lose', 'the show')}"
            if step.loser >= 0
            else ""
        )
        return action_sentence(player, "ask", f"for a show, for {step.paid}") + loser
    return action_sentence(
        player,
        verb,
        f"{rest} for {step.paid}".strip() if step.paid and step.move not in SIZED_MOVES else rest,
    )
