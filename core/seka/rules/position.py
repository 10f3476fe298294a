"""The public part of a hand, as a value. The solvers and advice work on this; `State` adds the cards."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from . import betting, course, pots
from .hand import ENDLESS, NOBODY, Hand, Stakes, stakes_of
from .moves import DECLINE, JOIN, LOOK, NAMES, PRICED, SHOW, Move, Step, listed
from .seats import first
from .settings import Rules

Spans = dict[int, tuple[int, int]]


def step(hand: Hand, stakes: Stakes, move: int, amount: int) -> Step:
    """Make a legal move in place."""
    seat, live = hand.seat, hand.live
    paid = betting.play(hand, stakes, move, amount)
    loser = first(live & ~hand.live) if move == SHOW else NOBODY
    return tuple.__new__(Step, (hand.replay, seat, move, paid, hand.bet, loser))  # twice as quick as Step()


class Position(NamedTuple):
    rules: Rules
    stakes: Stakes
    hand: Hand  # never changed: each move makes a copy
    steps: tuple[Step, ...] = ()

    @classmethod
    def start(cls, rules: Rules, players: int, stacks: Sequence[int] | None = None) -> "Position":
        hand, stakes = Hand.with_chips(list(stacks or [ENDLESS] * players)), stakes_of(rules)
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
    def next_up(self) -> int:
        return course.next_up(self.hand)

    @property
    def may_blind(self) -> bool:
        return self.hand.blind > 0

    @property
    def legal(self) -> Spans:
        """Each legal move, with the least and the most that it can be for."""
        return {move: self.span(move) for move in listed(0 if self.is_over else betting.legal(self.hand, self.stakes))}

    def span(self, move: int) -> tuple[int, int]:
        if move not in PRICED:
            return 0, 0
        return betting.least(self.hand, self.stakes, move), betting.most(self.hand, self.stakes, move)

    @property
    def looked(self) -> "Position":
        return self.after(Move(LOOK)) if self.may_blind else self

    @property
    def legal_in_words(self) -> str:
        spans = (self.legal | self.looked.legal).items()
        return ", ".join(f"{Move(move, least)}" + f"..{most}" * (most > least) for move, (least, most) in spans)

    def after(self, played: Move, strength: list[int] | None = None) -> "Position":
        """The move must be legal. Only a show reads each seat's `strength`."""
        hand = self.hand.copy()
        hand.strength = strength or hand.strength
        return Position(self.rules, self.stakes, hand, (*self.steps, step(hand, self.stakes, *played)))

    def ways_after(self, played: Move) -> list["Position"]:
        """The one position after a move or, after a private show, that with the asker out and then the other."""
        if played.move != SHOW or betting.rival(self.hand) == NOBODY:
            return [self.after(played)]
        seats = range(self.hand.players)
        return [self.after(played, [wins * (seat == self.seat) for seat in seats]) for wins in (0, 1)]

    def settled(self, strength: list[int]) -> "Position":
        hand = self.hand.copy()
        hand.strength = strength
        pots.settle(hand, self.stakes)
        return Position(self.rules, self.stakes, hand, self.steps)

    def dealt_again(self) -> "Position":
        hand = self.hand.copy()
        betting.start_betting(hand, self.stakes)
        return Position(self.rules, self.stakes, hand, self.steps)

    @property
    def net(self) -> list[int]:
        return [won - paid for won, paid in zip(self.hand.won, self.hand.paid)]

    @property
    def betting_steps(self) -> list[Step]:
        """The moves of this deal's betting."""
        return [
            each for each in self.steps if each.replay == self.hand.replay and each.move not in (LOOK, JOIN, DECLINE)
        ]

    @property
    def history(self) -> tuple[dict[str, Any], ...]:
        return tuple(step.logged() for step in self.steps if step.move != LOOK)

    @property
    def told(self) -> str:
        """The history as users write it."""
        return " ".join(
            str(step.played) if step.loser == NOBODY else f"{NAMES[SHOW]}={step.loser + 1}"
            for step in self.steps
            if step.move != LOOK
        )
