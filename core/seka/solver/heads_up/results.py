"""The exact results of two strategies heads-up.

Every line of betting that the two can play is listed, with each seat's reach probability for each
class of hands. A line's figures are then weighted by the probability of the deals that lead to it.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ....engine.arrays import Array
from ....errors import InputError
from ....game.callbacks import CallbackPolicy
from ...rules.betting import is_past_raising
from ...rules.isomorphism import hand_classes
from ...rules.moves import LOOK, Move
from ...rules.position import Position
from ...rules.scoring import ranking_of
from ...rules.seats import bit_count, has_bit, several_bits
from ...rules.settings import Rules
from ...strategy.probabilities import move_probabilities
from ...strategy.tabular import AnyPolicy
from .tree import deal_counts

MAX_POSITIONS = 60_000

# A seat's figures: its net chips and their square, its share of the win, whether it is out of the
# hand at the end, and whether there was a showdown.
_SEAT_FIGURES = 5
NET, SQUARE, WIN_SHARE, FOLDED, SHOWN = range(_SEAT_FIGURES)

_SAMPLE_INSTEAD = "leave out --method exact"
_LINES_AT_ONCE = 1024


class ExactResults(NamedTuple):
    """The means of one hand's figures, over all deals and all moves."""

    seats: Array  # [seat, figure]: NET to SHOWN
    table: Array  # [figure]: the simulator's TABLE_FIGURES
    by_holding: Array  # [seat, holding]: the mean net chips with that holding
    gap_square: float  # the mean square of the difference between the seats' net chips


class _Line(NamedTuple):
    """A sequence of moves from the start of the hand."""

    position: Position  # after its last move
    is_capped: bool  # whether its last move came after the rounds in which players may raise
    reach: tuple[Array, ...]  # [seat][class]: the probability that the seat makes its own moves


def check_exact(rules: Rules, players: int) -> None:
    """Refuse a table whose results cannot be computed exactly."""
    if players != 2:
        raise InputError(
            f"exact figures are for two players, and this table has {players}; {_SAMPLE_INSTEAD}"
        )
    if rules.ties == "replay":
        raise InputError(
            f"exact figures cannot follow replayed ties; add --ties split, or {_SAMPLE_INSTEAD}"
        )


def exact_results(
    rules: Rules, policies: Sequence[AnyPolicy], labels: Sequence[str], stacks: Sequence[int] | None
) -> ExactResults:
    """Return the results of one seating. The policies, their labels and the stacks are by seat."""
    ranking = ranking_of(rules)
    examples = hand_classes(ranking).example
    counts = deal_counts(ranking)
    deals = counts / counts.sum()  # [seat 1's class, seat 2's class]: the probability
    levels = ranking.level[examples]
    comparison = np.sign(levels[:, None] - levels)
    deals_by_showdown = [deals * (comparison == sign) for sign in (-1, 0, 1)]

    lines = list(_finished_lines(Position.start(rules, 2, stacks), policies, labels))
    means = 0
    class_nets = np.zeros((2, len(levels)))  # [seat, class], weighted by the class's probability
    for start in range(0, len(lines), _LINES_AT_ONCE):
        batch = lines[start : start + _LINES_AT_ONCE]
        first_reach = np.array([line.reach[0] for line in batch])
        second_reach = np.array([line.reach[1] for line in batch])
        for showdown, matchups in enumerate(deals_by_showdown):
            figures = np.array([_figures(line, showdown) for line in batch], float)
            # [seat][line, class]: the probability of that line and showdown, with that class held.
            weights = (
                first_reach * (second_reach @ matchups.T),
                second_reach * (first_reach @ matchups),
            )
            means += weights[0].sum(axis=1) @ figures
            for seat in (0, 1):
                class_nets[seat] += figures[:, seat * _SEAT_FIGURES + NET] @ weights[seat]

    holdings = ranking.holding[examples]
    holding_probabilities = np.bincount(holdings, deals.sum(axis=1))
    by_holding = [np.bincount(holdings, nets) / holding_probabilities for nets in class_nets]
    seats, table, [gap_square] = np.split(means, [2 * _SEAT_FIGURES, -1])
    return ExactResults(seats.reshape(2, -1), table, np.array(by_holding), gap_square)


def _finished_lines(
    start: Position, policies: Sequence[AnyPolicy], labels: Sequence[str]
) -> Iterator[_Line]:
    """Yield every line that the policies may play to the end of the hand, breadth first."""
    certain = np.ones(len(hand_classes(ranking_of(start.rules)).size))
    lines = [_Line(start, False, (certain, certain))]
    for line in lines:  # the list grows as it is read
        position = line.position
        if position.is_over:
            yield line
            continue
        seat = position.seat
        is_capped = is_past_raising(position.hand, position.betting_rules)
        by_move = _class_probabilities(policies[seat], labels[seat], position, line.reach[seat])
        for move, probabilities in by_move.items():
            reach = list(line.reach)
            reach[seat] = reach[seat] * probabilities
            if reach[seat].any():
                lines.append(_Line(position.after(move), is_capped, tuple(reach)))
        if len(lines) > MAX_POSITIONS:
            raise InputError(
                f"{' and '.join(labels)} can reach more than {MAX_POSITIONS:,} positions, "
                "which is the limit for exact figures; "
                f"lower --max-bet or --rounds, or {_SAMPLE_INSTEAD}"
            )


def _class_probabilities(
    policy: AnyPolicy, label: str, position: Position, reach: Array
) -> dict[Move, Array]:
    """Return the probability of each move, for each class of hands.

    A callback policy may read its cards, so it is asked about every hand that can get here, and
    is refused if it plays two hands of one class differently.
    """
    ranking = ranking_of(position.rules)
    classes = hand_classes(ranking)
    if not isinstance(policy, CallbackPolicy):
        return move_probabilities(policy, position, classes.example)
    hands = np.flatnonzero(ranking.deck.dealt & (reach[classes.of_hand] > 0))
    their_classes = classes.of_hand[hands]
    by_move = {}
    for move, by_hand in move_probabilities(policy, position, hands).items():
        by_class = np.zeros(len(reach))
        by_class[their_classes] = by_hand
        if (by_class[their_classes] != by_hand).any():
            raise InputError(
                f"{label} plays hands of equal worth differently, so it has no exact figures; "
                f"{_SAMPLE_INSTEAD}"
            )
        by_move[move] = by_class
    return by_move


def _figures(line: _Line, showdown: int) -> list[float]:
    """Return seat 1's figures at the end of a line, then seat 2's, the table's and the gap's.

    `showdown` is 0 if seat 1 has the worse hand, 1 if the hands tie, and 2 if it has the better.
    """
    end = line.position.settled([showdown, 1])
    hand = end.hand
    is_shown_down = several_bits(hand.live)
    figures: list[float] = []
    for seat, net in enumerate(end.net):
        win_share = 1 / bit_count(hand.winners) if has_bit(hand.winners, seat) else 0
        has_folded = not has_bit(hand.live, seat)
        figures += [net, net * net, win_share, has_folded, is_shown_down]
    pot = sum(hand.paid)
    moves = sum(step.move != LOOK for step in end.steps)
    is_tie = several_bits(hand.winners)
    gap_square = (end.net[0] - end.net[1]) ** 2
    return [*figures, pot, moves, hand.rake, is_shown_down, is_tie, line.is_capped, gap_square]
