"""The public part of a hand, as a value. The solvers and advice work on this; `State` adds the cards."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from . import betting, phases, pots
from .hand import NOBODY, UNLIMITED_CHIPS, BettingRules, HandState, betting_rules_of
from .moves import DECLINE, JOIN, LOOK, MOVE_NAMES, PRICED_MOVES, SHOW, Move, Step, moves_in_mask
from .seats import lowest_bit
from .settings import Rules

Spans = dict[int, tuple[int, int]]


def step(hand: HandState, stakes: BettingRules, move: int, amount: int) -> Step:
    """Make a legal move in place."""
    seat, live = hand.seat, hand.live
    paid = betting.apply_move(hand, stakes, move, amount)
    loser = lowest_bit(live & ~hand.live) if move == SHOW else NOBODY
    return tuple.__new__(
        Step, (hand.replay, seat, move, paid, hand.bet, loser)
    )  # twice as quick as Step()


class Position(NamedTuple):
    rules: Rules
    betting_rules: BettingRules
    hand: HandState  # never changed: each move makes a copy
    steps: tuple[Step, ...] = ()

    @classmethod
    def start(cls, rules: Rules, players: int, stacks: Sequence[int] | None = None) -> "Position":
        hand, stakes = (
            HandState.with_chips(list(stacks or [UNLIMITED_CHIPS] * players)),
            betting_rules_of(rules),
        )
        betting.pay_antes(hand, stakes)
        betting.start_betting(hand, stakes)
        return cls(rules, stakes, hand)

    @property
    def seat(self) -> int:
        return self.hand.seat

    @property
    def is_over(self) -> bool:
        """Whether the betting is over or, once it is settled, the joining of a replay."""
        return self.hand.seat == NOBODY

    @property
    def phase(self) -> int:
        return phases.next_phase(self.hand)

    @property
    def may_blind(self) -> bool:
        return self.hand.blind > 0

    @property
    def legal(self) -> Spans:
        """Each legal move, with the least and the most that it can be for."""
        return {
            move: self.amount_range(move)
            for move in moves_in_mask(
                0 if self.is_over else betting.legal_moves(self.hand, self.betting_rules)
            )
        }

    def amount_range(self, move: int) -> tuple[int, int]:
        if move not in PRICED_MOVES:
            return 0, 0
        return betting.min_amount(self.hand, self.betting_rules, move), betting.max_amount(
            self.hand, self.betting_rules, move
        )

    @property
    def after_looking(self) -> "Position":
        return self.after(Move(LOOK)) if self.may_blind else self

    @property
    def legal_in_words(self) -> str:
        spans = (self.legal | self.after_looking.legal).items()
        return ", ".join(
            f"{Move(move, least)}" + f"..{most}" * (most > least) for move, (least, most) in spans
        )

    def after(self, played: Move, strength: list[int] | None = None) -> "Position":
        """The move must be legal. Only a show reads each seat's `strength`."""
        hand = self.hand.copy()
        hand.strength = strength or hand.strength
        return Position(
            self.rules,
            self.betting_rules,
            hand,
            (*self.steps, step(hand, self.betting_rules, *played)),
        )

    def successors(self, played: Move) -> list["Position"]:
        """The one position after a move or, after a private show, that with the asker out and then the other."""
        if played.move != SHOW or betting.show_rival(self.hand) == NOBODY:
            return [self.after(played)]
        seats = range(self.hand.players)
        return [
            self.after(played, [wins * (seat == self.seat) for seat in seats]) for wins in (0, 1)
        ]

    def settled(self, strength: list[int]) -> "Position":
        hand = self.hand.copy()
        hand.strength = strength
        pots.settle(hand, self.betting_rules)
        return Position(self.rules, self.betting_rules, hand, self.steps)

    def dealt_again(self) -> "Position":
        hand = self.hand.copy()
        betting.start_betting(hand, self.betting_rules)
        return Position(self.rules, self.betting_rules, hand, self.steps)

    @property
    def net(self) -> list[int]:
        return [won - paid for won, paid in zip(self.hand.won, self.hand.paid)]

    @property
    def betting_steps(self) -> list[Step]:
        """The moves of this deal's betting."""
        return [
            each
            for each in self.steps
            if each.replay == self.hand.replay and each.move not in (LOOK, JOIN, DECLINE)
        ]

    @property
    def history(self) -> tuple[dict[str, Any], ...]:
        return tuple(step.logged() for step in self.steps if step.move != LOOK)

    @property
    def history_text(self) -> str:
        """The history as users write it."""
        return " ".join(
            str(step.as_move) if step.loser == NOBODY else f"{MOVE_NAMES[SHOW]}={step.loser + 1}"
            for step in self.steps
            if step.move != LOOK
        )
