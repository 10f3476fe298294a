"""The public part of a hand, as an immutable value.

The solvers and advice work on positions. `State` adds the cards.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from . import betting, phases, pots
from .hand import NOBODY, UNLIMITED_CHIPS, BettingRules, HandState, betting_rules_of
from .moves import DECLINE, JOIN, LOOK, MOVE_NAMES, PRICED_MOVES, SHOW, Move, Step, moves_in_mask
from .seats import lowest_bit
from .settings import Rules


def make_step(hand: HandState, rules: BettingRules, move: int, amount: int) -> Step:
    """Make a legal move in place, and return its step."""
    seat = hand.seat
    live_before = hand.live
    paid = betting.apply_move(hand, rules, move, amount)
    loser = lowest_bit(live_before & ~hand.live) if move == SHOW else NOBODY
    # This is twice as quick as calling Step().
    return tuple.__new__(Step, (hand.replay, seat, move, paid, hand.bet, loser))


class Position(NamedTuple):
    """What everybody at the table knows. Seats count from 0."""

    rules: Rules
    betting_rules: BettingRules
    hand: HandState  # never changed: each move makes a copy
    steps: tuple[Step, ...] = ()  # every move of the hand so far, looks included

    @classmethod
    def start(cls, rules: Rules, players: int, stacks: Sequence[int] | None = None) -> "Position":
        """Return the position after the antes. With no stacks, chips are unlimited."""
        betting_rules = betting_rules_of(rules)
        hand = HandState.with_chips(list(stacks or [UNLIMITED_CHIPS] * players))
        betting.pay_antes(hand, betting_rules)
        betting.start_betting(hand, betting_rules)
        return cls(rules, betting_rules, hand)

    @property
    def seat(self) -> int:
        """The seat to move, or NOBODY."""
        return self.hand.seat

    @property
    def is_over(self) -> bool:
        """Whether nobody is to move: the betting has ended, or the joining of a replay has."""
        return self.hand.seat == NOBODY

    @property
    def phase(self) -> int:
        """What comes next, as phases.py names it."""
        return phases.next_phase(self.hand)

    @property
    def may_blind(self) -> bool:
        """Whether the seat to move has yet to choose between a blind and a look."""
        return self.hand.blind > 0

    @property
    def legal(self) -> dict[int, tuple[int, int]]:
        """The `amount_range` of each legal move."""
        if self.is_over:
            return {}
        moves = moves_in_mask(betting.legal_moves(self.hand, self.betting_rules))
        return {move: self.amount_range(move) for move in moves}

    def amount_range(self, move: int) -> tuple[int, int]:
        """Return the smallest and largest bet that a move can leave, or zeros if it meets none."""
        if move not in PRICED_MOVES:
            return 0, 0
        least = betting.min_amount(self.hand, self.betting_rules, move)
        most = betting.max_amount(self.hand, self.betting_rules, move)
        return least, most

    @property
    def after_looking(self) -> "Position":
        """The position once the seat to move has seen its cards, which may be this one."""
        return self.after(Move(LOOK)) if self.may_blind else self

    @property
    def legal_in_words(self) -> str:
        """The legal moves before and after looking, such as `fold, call, raise=20..100`."""
        words = []
        for move, (least, most) in (self.legal | self.after_looking.legal).items():
            smallest = str(Move(move, least))
            words.append(f"{smallest}..{most}" if most > least else smallest)
        return ", ".join(words)

    def after(self, played: Move, strength: list[int] | None = None) -> "Position":
        """Return the position after a legal move. Only a show reads each seat's `strength`."""
        hand = self.hand.copy()
        hand.strength = strength or hand.strength
        step = make_step(hand, self.betting_rules, *played)
        return Position(self.rules, self.betting_rules, hand, (*self.steps, step))

    def successors(self, played: Move) -> list["Position"]:
        """Return the positions that a move can lead to.

        A private show has two: first with the asker out, and then with the rival out.
        """
        if played.move != SHOW or betting.show_rival(self.hand) == NOBODY:
            return [self.after(played)]
        asker_loses = [0] * self.hand.players
        asker_wins = asker_loses.copy()
        asker_wins[self.seat] = 1
        return [self.after(played, asker_loses), self.after(played, asker_wins)]

    def settled(self, strength: list[int]) -> "Position":
        """Return the position after the pots are paid, given each seat's strength."""
        hand = self.hand.copy()
        hand.strength = strength
        pots.settle(hand, self.betting_rules)
        return Position(self.rules, self.betting_rules, hand, self.steps)

    def dealt_again(self) -> "Position":
        """Return the start of a replay's betting, from the DEAL phase."""
        hand = self.hand.copy()
        betting.start_betting(hand, self.betting_rules)
        return Position(self.rules, self.betting_rules, hand, self.steps)

    @property
    def net(self) -> list[int]:
        """What each seat has won so far, less what it has paid."""
        return [won - paid for won, paid in zip(self.hand.won, self.hand.paid)]

    @property
    def betting_steps(self) -> list[Step]:
        """The moves of this deal's betting, without looks and the answers to a replay."""
        return [
            step
            for step in self.steps
            if step.replay == self.hand.replay and step.move not in (LOOK, JOIN, DECLINE)
        ]

    @property
    def history(self) -> tuple[dict[str, Any], ...]:
        """The moves so far, as the log writes them."""
        return tuple(step.logged() for step in self.steps if step.move != LOOK)

    @property
    def history_text(self) -> str:
        """The moves so far, as users write them."""
        return " ".join(_step_as_word(step) for step in self.steps if step.move != LOOK)


def _step_as_word(step: Step) -> str:
    if step.loser == NOBODY:
        return str(step.as_move)
    return f"{MOVE_NAMES[SHOW]}={step.loser + 1}"
