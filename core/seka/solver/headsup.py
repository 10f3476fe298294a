"""The betting between two players, a move at a time."""

from typing import NamedTuple

from ..rules.lane_betting import (
    BLIND,
    FOLD,
    LOOK,
    MOVES,
    OPEN,
    RAISE,
    SIZED_MOVES,
    House,
    blind_costs,
    least_amount,
    legal_moves,
    most_amount,
    rake,
    split,
)
from ..rules.settings import Rules
from .sizes import Sizes, amounts


class Move(NamedTuple):
    move: int
    amount: int = 0  # the bet that it leaves; 0 for a fold, a look or a blind

    def __str__(self) -> str:
        return f"{MOVES[self.move]}={self.amount}" if self.move in SIZED_MOVES else MOVES[self.move]


class State(NamedTuple):
    """Seats are 0 and 1. The first five fields decide which moves can follow."""

    turn: int
    bet: int
    opener: int | None
    may_blind: bool
    folded: int | None
    paid: tuple[int, ...]
    stakes: tuple[int, ...]
    last_payment: tuple[int, ...]  # by seat: the amount if that seat paid last, else 0

    @property
    def seat(self) -> int:
        return self.turn % 2

    @property
    def is_over(self) -> bool:
        return self.folded is not None or self.opener == self.seat


def _with(pair: tuple[int, ...], seat: int, value: int) -> tuple[int, ...]:
    return (value, pair[1]) if seat == 0 else (pair[0], value)


class HeadsUp:
    def __init__(self, rules: Rules) -> None:
        self.rules, self._house, self._blinds = rules, House.of(rules), [*blind_costs(rules, 2), 0]
        self.start = State(0, 0, None, self._blinds[0] > 0, None, (rules.ante, rules.ante), (0, 0), (0, 0))

    def is_late(self, state: State) -> bool:
        return state.turn // 2 >= self.rules.rounds

    def can_double(self, state: State) -> bool:
        return 2 * state.bet <= self.rules.largest_bet

    def legal(self, state: State) -> dict[int, tuple[int, int]]:
        """Each legal move, with the least and the most that it can be for."""
        if state.may_blind:
            return {BLIND: (0, 0), LOOK: (0, 0)}
        rules, late = self.rules, self.is_late(state)
        moves = legal_moves(state.bet > 0, state.turn // 2 + 1, late, state.opener is not None, self.can_double(state))
        return {FOLD: (0, 0)} | {
            move: (
                int(least_amount(move, state.bet, rules.ante)),
                most_amount(move, state.bet, rules.largest_bet, late),
            )
            for move in moves[1:]
        }

    def moves(self, state: State, sizes: Sizes) -> list[Move]:
        return [Move(move, amount) for move, span in self.legal(state).items() for amount in amounts(sizes, *span)]

    def after(self, state: State, played: Move) -> State:
        (move, amount), seat = played, state.seat
        if move == LOOK:
            return state._replace(may_blind=False)
        if move == FOLD:
            return state._replace(folded=seat)
        cost = self._blinds[seat] if move == BLIND else amount - state.stakes[seat]
        bet = 2 * cost if move == BLIND else amount
        return State(
            state.turn + 1,
            bet,
            seat if move == OPEN else None if move == RAISE else state.opener,
            move == BLIND and self._blinds[seat + 1] > 0,
            None,
            _with(state.paid, seat, state.paid[seat] + cost),
            _with(state.stakes, seat, bet if self.rules.call == "difference" else 0),
            _with((0, 0), seat, cost) if cost else state.last_payment,
        )

    def payoffs(self, state: State) -> list[list[int]]:
        """Each seat's net chips with the worse hand, an equal one, and the better. A tie is split."""
        pot = sum(state.paid)
        if state.folded is not None:
            winner = 1 - state.folded
            pot -= rake(self._house, pot, state.last_payment[winner])
            return [[pot * (seat == winner) - paid] * 3 for seat, paid in enumerate(state.paid)]
        pot -= rake(self._house, pot, 0)
        first = int(sum(split(pot, 2)))
        return [[-paid, share - paid, pot - paid] for paid, share in zip(state.paid, (first, pot - first))]
